"""WAV. Whole-number samples are counts, as they are in any other format."""

import io
import re

import soundfile

from brinell.recordings.acquisition import described
from brinell.recordings.channels import CUT_SHORT, Channel, check_size

_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_24": 24, "PCM_32": 32}
"""Any other whole-number kind decodes to 16."""


def read_wav(data: bytes) -> list[Channel]:
    with soundfile.SoundFile(io.BytesIO(data)) as file:
        check_size(4 * file.frames * file.channels)
        if file.subtype in ("FLOAT", "DOUBLE"):
            frames = file.read(dtype="float32", always_2d=True)
        else:
            frames = file.read(dtype="int32", always_2d=True) >> 32 - _BITS.get(file.subtype, 16)
        stated = described(
            [("fs", file.samplerate), *re.findall(r"(unit)[=:] ?(\S+)", file.comment)]
        )
        sizes = re.search(r"(?m)^data : (\d+) \(should be (\d+)\)", file.extra_info)
    # A recorder that streams cannot know the size, and writes the largest.
    if sizes and int(sizes[2]) < int(sizes[1]) < 2**31 - 2**13:
        stated["loss"] = f"The file is cut short: it has {sizes[2]} of {sizes[1]} bytes of samples."
    elif data.startswith(b"RF64") and len(data) < int.from_bytes(data[20:28], "little") < 2**62:
        stated["loss"] = CUT_SHORT
    return [Channel("", values, **stated) for values in frames.T]
