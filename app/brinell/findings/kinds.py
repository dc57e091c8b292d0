"""The one table of the kinds of finding. The verdict, alarms, tags and console all follow it."""

from functools import lru_cache

from brinell.findings.labels import label_key
from brinell.schema import Schema


class Kind(Schema):
    name: str
    title: str
    advice: str
    is_fault: bool = False
    """Whether it names a cause. What is only seen makes a capture `abnormal`."""
    explains: tuple[str, ...] = ()
    """Kinds that are its own symptoms, and are not reported beside it."""
    counts_once_grown: bool = False
    """Whether sound machines show it too, so that at a measuring point only its growth counts."""
    tag: str | None = None
    """The tag that is 1 while it stands at a measuring point."""
    modbus_offset: int | None = None
    """Of that tag. These are public: never move one."""
    has_score_tag: bool = False


_INSPECT = "Plan an inspection of the bearing, and measure more often."
_KNOCKS = ("impacts", "cage_lines")


def _bearing_part(name: str, title: str, modbus_offset: int) -> Kind:
    return Kind(
        name=name,
        title=title,
        advice=_INSPECT,
        is_fault=True,
        explains=("bearing", *_KNOCKS),
        tag=f"fault_{name}",
        modbus_offset=modbus_offset,
        has_score_tag=True,
    )


_TO_AN_ANALYST = "Take a longer capture, and have an analyst look at it."
KNOWN_CONDITION = "known_condition"
"""Any label of a fingerprint model that is not itself a fault in this table."""
KINDS = {
    kind.name: kind
    for kind in (
        _bearing_part("outer_race", "outer race", 2),
        _bearing_part("inner_race", "inner race", 3),
        _bearing_part("ball", "ball", 4),
        Kind(
            name="bearing",
            title="bearing damage",
            advice=_INSPECT,
            is_fault=True,
            explains=_KNOCKS,
            tag="fault_bearing",
            modbus_offset=7,
        ),
        Kind(
            name=KNOWN_CONDITION,
            title="a condition that the model knows",
            advice="Have the machine inspected for that condition.",
            is_fault=True,
            explains=("bearing", *_KNOCKS),
        ),
        Kind(
            name="imbalance",
            title="imbalance",
            advice="Check the rotor for deposits, damage and loose parts, and have it balanced.",
            is_fault=True,
            tag="fault_imbalance",
            modbus_offset=28,
        ),
        Kind(
            name="high_velocity",
            title="high velocity",
            advice="Check the mounting and the coupling, and have an analyst find the cause.",
            tag="abnormal_velocity",
            modbus_offset=29,
        ),
        Kind(
            name="impacts",
            title="unexplained impacts",
            advice="Have someone listen to the machine, and find what strikes.",
            tag="abnormal_impacts",
            modbus_offset=30,
        ),
        Kind(
            name="cage_lines",
            title="lines of the cage",
            advice="Measure more often, and inspect the bearing if they grow.",
            counts_once_grown=True,
        ),
        Kind(name="disagreement", title="the detectors disagree", advice=_TO_AN_ANALYST),
        Kind(name="mixed", title="healthy and faulty windows are mixed", advice=_TO_AN_ANALYST),
        Kind(
            name="change",
            title="the vibration has changed",
            advice="Ask what has changed on the machine.",
        ),
    )
}


@lru_cache(maxsize=1024)
def kind_for_label(label: str) -> str:
    """A user's "Inner race" is the kind inner_race."""
    name = label_key(label)
    return name if name in KINDS and KINDS[name].is_fault else KNOWN_CONDITION


def name_of(kind: str, label: str | None) -> str:
    """What tells a finding from others, and what ``faults`` lists."""
    return label if kind == KNOWN_CONDITION and label else kind


def title_of(kind: str, label: str | None = None) -> str:
    return label if kind == KNOWN_CONDITION and label else KINDS[kind].title
