"""National Instruments' TDMS."""

import io
import logging
import struct
from typing import Any

from nptdms import TdmsFile
from nptdms.log import log_manager
from nptdms.scaling import get_scaling

from brinell.recordings.acquisition import Fields, described
from brinell.recordings.axes import with_axes
from brinell.recordings.channels import CUT_SHORT, MIN_LENGTH, SPECTRUM, Channel, check_size

_LEAD_IN_BYTES, _BIG_ENDIAN = 28, 1 << 6
log_manager.set_level(logging.CRITICAL)  # What it would print is said in the answer.


def read_tdms(data: bytes) -> list[Channel]:
    loss = None if _is_whole(data) else CUT_SHORT
    channels = []
    with TdmsFile.open(io.BytesIO(data)) as file:
        found = [(group, channel) for group in file.groups() for channel in group.channels()]
        check_size(4 * sum(len(channel) for _, channel in found))
        for group, channel in found:
            if len(channel) >= MIN_LENGTH and channel.dtype.kind in "fiuM":
                stated = _stated(channel.properties, group.properties, file.properties)
                values = channel[:]
                if values.dtype.kind == "M":
                    values = (values - values[0]).astype("m8[ns]").astype(float)
                    stated |= {"unit": "ns", "is_axis": True}
                channels.append(
                    Channel(f"{group.name}/{channel.name}", values, loss=loss, **stated)
                )
    return with_axes(channels)


def _is_whole(data: bytes) -> bool:
    """Each segment's lead-in says where the next begins."""
    place = 0
    while place + _LEAD_IN_BYTES <= len(data):
        order = ">" if data[place + 4] & _BIG_ENDIAN else "<"
        place += _LEAD_IN_BYTES + struct.unpack_from(f"{order}Q", data, place + 12)[0]
    return place == len(data)


def _stated(own: dict[str, Any], *above: dict[str, Any]) -> Fields:
    axis, step_unit = str(own.get("wf_xname", "")).lower(), str(own.get("wf_xunit_string", "s"))
    # unit_string names the values as they are scaled, and so goes before any other key.
    keys = sorted(own, key=lambda key: key != "unit_string")
    settings = [
        (f"dt {step_unit}".strip() if key == "wf_increment" else key, own[key]) for key in keys
    ]
    stated = described(settings, *(each.items() for each in above))
    is_raw = any(
        each.get("NI_Scaling_Status") != "scaled"
        and any(key.endswith("_Scale_Type") for key in each)
        for each in (own, *above)
    )
    if "freq" in axis or "hz" in step_unit.lower():
        stated["refusal"] = SPECTRUM
    elif is_raw and get_scaling(own, *above) is None:
        stated["refusal"] = "its values are raw, and its scale is of a kind that cannot be applied"
    return stated
