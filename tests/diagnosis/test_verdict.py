import pytest
from brinell.diagnosis.verdict import decide
from brinell.findings.kinds import KINDS, kind_for_label
from brinell.findings.report import Finding, Report
from brinell.mechanics.bearings import PARTS
from hypothesis import given
from hypothesis import strategies as st


def finding(kind, detector="d", **more):
    return Finding(kind=kind, detector=detector, **({"score": 0.9, "evidence": "Seen."} | more))


def labelled(label):
    kind = kind_for_label(label)
    denies = set(PARTS) - {kind} if kind in PARTS else ()
    return Report("fingerprint", [finding(kind, "fingerprint", label=label)], denies=denies)


def found(*kinds, **more):
    return Report("d", [finding(kind, **more) for kind in kinds])


HEALTHY = Report("fingerprint", assurance="normal", denies=PARTS, remark="It matches normal.")
MIXED = Report("fingerprint", [finding("mixed", "fingerprint")], denies=PARTS)
SEARCHED = Report("kinematic", assurance="no_fault_found")
UNCHANGED = Report("baseline", assurance="normal")


@pytest.mark.parametrize(
    ("reports", "condition", "faults", "kinds"),
    [
        ([HEALTHY, found("ball")], "abnormal", [], ["disagreement", "ball"]),
        ([labelled("Inner race"), found("ball")], "abnormal", [], ["disagreement", "ball"]),
        ([MIXED, found("ball")], "abnormal", [], ["mixed", "ball"]),
        ([labelled("ball"), SEARCHED, UNCHANGED], "fault", ["ball"], ["ball"]),
        ([labelled("ball"), found("inner_race", "ball")], "fault", ["ball", "inner_race"], None),
        ([labelled("combination"), found("ball")], "fault", ["combination", "ball"], None),
        ([labelled("Imbalance")], "fault", ["imbalance"], ["imbalance"]),
        ([labelled("change")], "fault", ["change"], ["known_condition"]),
        ([found("change", "ball")], "fault", ["ball"], ["ball", "change"]),
        ([HEALTHY, SEARCHED, found("change")], "abnormal", [], ["change"]),
        ([HEALTHY, found("imbalance")], "fault", ["imbalance"], ["imbalance"]),
        ([UNCHANGED, found("high_velocity")], "abnormal", [], ["high_velocity"]),
        ([labelled("ball"), found("impacts", frequency_hz=90)], "fault", ["ball"], ["ball"]),
        ([found("imbalance", "impacts")], "fault", ["imbalance"], ["imbalance", "impacts"]),
        ([UNCHANGED, found("ball", accepted=True)], "normal", [], ["ball"]),
        ([HEALTHY], "normal", [], []),
        ([SEARCHED, UNCHANGED], "normal", [], []),
        ([SEARCHED], "no_fault_found", [], []),
        ([Report("rotor")], "undetermined", [], []),
    ],
)
def test_the_verdict(reports, condition, faults, kinds):
    verdict = decide(reports)
    assert (verdict.condition, verdict.faults) == (condition, faults)
    assert kinds is None or [each.kind for each in verdict.findings] == kinds


@given(
    st.lists(st.sampled_from(sorted(KINDS)), min_size=1, max_size=4, unique=True),
    st.lists(st.sampled_from([HEALTHY, MIXED, labelled("ball")]), max_size=1),
)
def test_no_assurance_outweighs_a_finding(kinds, fingerprint):
    verdict = decide([*fingerprint, found(*kinds), SEARCHED, UNCHANGED])
    assert verdict.condition == ("fault" if verdict.faults else "abnormal")


@pytest.mark.parametrize("label", ["Inner race", "inner - race", "INNER__RACE", "inner\u00a0race"])
def test_every_spelling_that_a_training_takes_as_one_label_is_one_kind(label):
    assert kind_for_label(label) == "inner_race"
