"""Formats that state their own rate: WAV, TDMS and UFF 58."""

import io
import tempfile
from pathlib import Path

import numpy as np

from brinell.recordings.channels import MIN_LENGTH, Channel, check_size, roundest, with_axes

_UFF_TIME_FUNCTIONS = (0, 1)  # unknown, time response
_UFF_FREQUENCY_AXIS = 18


def read_wav(data: bytes) -> list[Channel]:
    import soundfile

    with soundfile.SoundFile(io.BytesIO(data)) as file:
        check_size(4 * file.frames * file.channels)
        unit = None if file.subtype in ("FLOAT", "DOUBLE") else "counts"
        frames = file.read(dtype="float32", always_2d=True)
        return [Channel("", values, 0, float(file.samplerate), unit) for values in frames.T]


def read_tdms(data: bytes) -> list[Channel]:
    from nptdms import TdmsFile

    channels = []
    with TdmsFile.open(io.BytesIO(data)) as file:
        found = [channel for group in file.groups() for channel in group.channels()]
        check_size(4 * sum(map(len, found)))
        for channel in found:
            if len(channel) < MIN_LENGTH or channel.dtype.kind not in "fiu":
                continue
            stated = channel.properties
            step = stated.get("wf_increment", 1)  # 1 is what a waveform without timing gets
            axis = f"{stated.get('wf_xname', '')} {stated.get('wf_xunit_string', '')}".lower()
            spectrum = "freq" in axis or "hz" in axis
            channels.append(
                Channel(
                    f"{channel.group_name}/{channel.name}",
                    channel[:],
                    sample_rate_hz=roundest(1 / step, 1e-7) if 0 < step < 1 else None,
                    unit=str(stated.get("unit_string", "")) or None,
                    refusal="it is a spectrum, not a waveform" if spectrum else None,
                )
            )
    return with_axes(channels)


def read_uff(data: bytes) -> list[Channel]:
    import pyuff

    with tempfile.TemporaryDirectory() as folder:  # pyuff reads only from a path
        path = Path(folder) / "file.uff"
        path.write_bytes(data)
        file = pyuff.UFF(str(path))
        sets = [file.read_sets(int(i)) for i in np.flatnonzero(file.get_set_types() == 58)]
    channels = []
    for function in sets:
        values, rate, refusal = np.asarray(function["data"]), None, None
        if (
            function["func_type"] not in _UFF_TIME_FUNCTIONS
            or function["abscissa_spec_data_type"] == _UFF_FREQUENCY_AXIS
            or values.dtype.kind == "c"
        ):
            refusal = "it is a spectrum or another derived function, not a waveform"
        elif function["abscissa_spacing"] == 1 and function["abscissa_inc"] > 0:
            rate = roundest(1 / function["abscissa_inc"], 5e-6)  # it is kept to six figures
        else:
            timed = with_axes([Channel("time", function["x"]), Channel("", values)])[1]
            rate, refusal = timed.sample_rate_hz, timed.refusal
        unit = function["ordinate_axis_units_lab"].strip()
        unit = None if unit.upper() in ("", "NONE") else unit
        channels.append(
            Channel(function["id1"].strip(), values.real, 0, rate, unit, refusal=refusal)
        )
    return channels
