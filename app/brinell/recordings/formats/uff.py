"""The Universal File Format: functions (data set 58), in the units of data set 164."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from brinell.errors import InvalidInputError
from brinell.recordings.acquisition import described
from brinell.recordings.axes import with_axes
from brinell.recordings.channels import Channel
from brinell.recordings.units import SECONDS, spell_unit

_FUNCTION, _UNITS = 58, 164
_TIME_FUNCTIONS = (0, 1)  # unknown, time response
_UNSPECIFIC, _ACCELERATION, _TIME = (0, 1), 12, 17
_QUANTITIES = {8: "displacement", 9: "force", 11: "velocity", 13: "force", 15: "pressure"}


def read_uff(data: bytes) -> list[Channel]:
    if not data.rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
        raise InvalidInputError("this UFF file is cut short: its last data set has no end")
    with tempfile.TemporaryDirectory() as folder:  # pyuff reads only from a path
        path = Path(folder) / "file.uff"
        path.write_bytes(data)
        file = pyuff.UFF(str(path))
        wanted = np.flatnonzero(np.isin(file.get_dataset_types(), (_FUNCTION, _UNITS)))
        sets = [file.read_datasets(int(index)) for index in wanted]
    channels = []
    lengths_a_metre = next((each["length"] for each in sets if each["type"] == _UNITS), None)
    for each in sets:
        if each["type"] == _UNITS:
            lengths_a_metre = each["length"]
        else:
            channels.append(_channel(each, lengths_a_metre))
    return channels


def _channel(function: dict[str, Any], lengths_a_metre: float | None) -> Channel:
    count, kind = function["num_pts"], function["ordinate_spec_data_type"]
    values, is_even = np.asarray(function["data"])[:count], function["abscissa_spacing"] == 1
    step_unit = spell_unit(function["abscissa_axis_units_lab"])
    step_unit = step_unit if step_unit in SECONDS else "s"
    step = (f"dt {step_unit}", function["abscissa_inc"] * is_even)
    # pyuff reads a label as UTF-8, and so spoils the square that instruments write in Latin-1.
    label = function["ordinate_axis_units_lab"].replace("/s\ufffd", "/s2")
    stated = described([("unit", label), step])
    if kind == _ACCELERATION and "unit" not in stated and lengths_a_metre:
        values, stated["unit"] = values / lengths_a_metre, "m/s2"
    elif kind not in (*_UNSPECIFIC, _ACCELERATION):
        stated["quantity"] = _QUANTITIES.get(kind) or stated.get("unit") or f"data of type {kind}"
    if (
        function["func_type"] not in _TIME_FUNCTIONS
        or function["abscissa_spec_data_type"] not in (*_UNSPECIFIC, _TIME)
        or values.dtype.kind == "c"
    ):
        stated["refusal"] = "it is a spectrum or another derived function, not a waveform"
    elif len(values) < count:
        stated["refusal"] = f"it is cut short, with {len(values)} of its {count} values"
    channel = Channel(function["id1"].strip(), values.real, **stated)
    if is_even:
        return channel
    return with_axes([Channel("time", function["x"][:count], unit=step_unit), channel])[1]
