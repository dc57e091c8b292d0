"""Units as files and people spell them."""

import re
import unicodedata
from typing import Any

_LENGTH = r"(?:[u\u03bc]m|mm|cm|m|in|ft)"
# These cannot be anything but a unit, wherever in a name they stand.
_PER_SECOND = re.compile(
    rf"(?i)(?<![^\W\d_]){_LENGTH}"
    r"(?:(?:\s?/\s?|_|p)s(?:ec)?(?:\^?2|\*\*2|/s)?|[ .*\u00b7]?s\^?[-\u2212]?2)(?![a-z\d])"
)
_BRACKETED = re.compile(r"[(\[]([^)\]]*)[)\]]")
_LAST_WORD = re.compile(r"(?i)(?:\s*/\s*|_| in | )(m?g|m?v|volts?|counts|[mun]?s|hz)$")
_NO_UNIT = re.compile(r"(?i:(?:\b|\d)(?:m?v|counts?|lsb|pc)\s*/\s*|\b\d+ )m?g$| G$")
"""A sensor's sensitivity or range, or a bearing's letter."""
_WITH_A_FACTOR = re.compile(r"(?i)^[x\u00d7*]?\s*\d.*[ *\u00b7\d](m?g|\w{1,2}/s\S*)$")

ACCELERATIONS = {
    "g": ("g", 1),
    "mg": ("mg", 1),
    "ug": ("mg", 1e-3),
    "m/s2": ("m/s2", 1),
    "cm/s2": ("m/s2", 1e-2),
    "mm/s2": ("m/s2", 1e-3),
    "um/s2": ("m/s2", 1e-6),
    "in/s2": ("m/s2", 0.0254),
    "ft/s2": ("m/s2", 0.3048),
}
"""Each as a unit of a request, and the factor to that."""
_SPELLINGS = {"gs": "g", "g's": "g", "gn": "g", "millig": "mg", "microg": "ug", "gal": "cm/s2"}
RAW = re.compile(r"m?v|(milli)?volts?|counts?|lsb|adc|raw|eu")
OTHER = re.compile(rf"{_LENGTH}(/s)?|ips|mils?|k?n|k?pa|db.*|rpm|m?a|\u00b0c")
SECONDS = {
    name: factor
    for names, factor in {
        "s sec secs second seconds": 1,
        "ms msec millis millisecond milliseconds": 1e-3,
        "us usec micros microsecond microseconds": 1e-6,
        "ns nsec nanos nanosecond nanoseconds": 1e-9,
        "min minute minutes": 60,
        "h hour hours": 3600,
    }.items()
    for name in names.split()
}
HERTZ = {"hz": 1, "khz": 1e3, "s/s": 1, "ks/s": 1e3, "sps": 1, "ksps": 1e3, "ks": 1e3}


def spell_unit(unit: Any) -> Any:
    """Bring the usual spellings of a unit to one."""
    if not isinstance(unit, str):
        return unit
    plain = unicodedata.normalize("NFKC", unit[:40]).lower().strip(" ()[]").replace("\u03bc", "u")
    if _PER_SECOND.fullmatch(plain):
        length = re.sub(r"[^a-z]", "", re.split(r"p?s", plain)[0])
        return f"{length}/s{'2' if plain.endswith('2') or plain.count('/s') == 2 else ''}"
    return _SPELLINGS.get(plain.replace("-", ""), plain)


def is_unit(text: str) -> bool:
    unit = spell_unit(text)
    listed = unit in ACCELERATIONS or unit in SECONDS or unit in ("hz", "khz", "cpm")
    return listed or bool(
        RAW.fullmatch(unit) or OTHER.fullmatch(unit) or _WITH_A_FACTOR.match(unit)
    )


def split_unit(name: str) -> tuple[str, str | None]:
    """A column's name without its unit, and that unit. The bracket of "Pump (DE)" is none."""
    name = unicodedata.normalize("NFKC", name[:200])
    brackets = [each for each in _BRACKETED.finditer(name) if is_unit(each[1]) and each[1] != "H"]
    bracket = brackets[-1] if brackets else None
    last_word = None if _NO_UNIT.search(name) else _LAST_WORD.search(name)
    if not (match := bracket or _PER_SECOND.search(name) or last_word):
        return name, None
    bare = re.sub(r"(\s+in)?[\s_/(\[]*$", "", name[: match.start()])
    return bare, match[match.lastindex or 0].strip()
