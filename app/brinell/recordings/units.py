"""Units as files and people spell them."""

import re
import unicodedata
from typing import Any

from brinell.errors import InvalidInputError, quote

_LENGTH = r"(?:mm|cm|m|in|ft)"
# These cannot be anything but a unit, wherever in a name they stand.
_PER_SECOND = re.compile(
    rf"(?i)(?<![a-z]){_LENGTH}"
    r"(?:(?:\s?/\s?|_|p)s(?:ec)?(?:\^?2|\*\*2|/s)?|[ .*\u00b7]?s\^?[-\u2212]?2)(?![a-z\d])"
)
_BRACKETED = re.compile(r"[(\[]([^)\]]*)[)\]]\s*$|[(\[](?i:(m?g|m?v))[)\]]")
_LAST_WORD = re.compile(r"(?i)(?:\s*/\s*|_| in | )(m?g|m?v|volts?|counts|[mun]?s|hz)$")
_TO_M_S2 = {"m/s2": 1, "mm/s2": 1e-3, "cm/s2": 1e-2, "in/s2": 0.0254, "ft/s2": 0.3048}
_OTHER_UNIT = re.compile(rf"{_LENGTH}(/s)?|ips|[u\u03bc]m(/s)?|mils?|k?n|k?pa|db.*|rpm|m?a|\u00b0c")
_OTHER_QUANTITY = re.compile(r"(?i)veloc|displace|current|pressure|torque|temperat|^vel(?![a-z])")


def spell_unit(unit: Any) -> Any:
    """Bring the usual spellings of a unit to one."""
    if not isinstance(unit, str):
        return unit
    plain = unicodedata.normalize("NFKC", unit[:40]).lower().strip()
    if _PER_SECOND.fullmatch(plain):
        length = re.sub(r"[^a-z]", "", re.split(r"p?s", plain)[0])
        return f"{length}/s{'2' if plain.endswith('2') or plain.count('/s') == 2 else ''}"
    return {"gs": "g", "g's": "g"}.get(plain, plain)


def split_unit(name: str) -> tuple[str, str | None]:
    """A column's name without its unit, and that unit."""
    name = unicodedata.normalize("NFKC", name[:200])
    match = _PER_SECOND.search(name) or _BRACKETED.search(name) or _LAST_WORD.search(name)
    if not match:
        return name, None
    bare = re.sub(r"(\s+in)?[\s_/(\[]*$", "", name[: match.start()])
    return bare, next(filter(None, match.groups()), match[0].strip("()[] ")) or None


def acceleration_unit(stated: str | None, name: str, number: int) -> tuple[str | None, float]:
    """A channel's unit and the factor that brings it there; None if nothing is said.

    Volts and counts are ``unknown``, and another quantity is refused.
    """
    unit = spell_unit(stated or "")
    if unit in ("g", "mg"):
        return unit, 1
    if unit in _TO_M_S2:
        return "m/s2", _TO_M_S2[unit]
    if _OTHER_UNIT.fullmatch(unit) or _OTHER_QUANTITY.search(name):
        raise InvalidInputError(
            f"channel {number} holds {quote(stated or name)}, which is not an acceleration; if the "
            "file is wrong, give the unit"
        )
    return "unknown" if unit or "volt" in name.lower() else None, 1
