"""The console's wording and forms, drawn from the schemas where those have them."""

from functools import cache
from typing import Any, get_args

from brinell.detectors.fingerprint.plan import TrainingOptions
from brinell.detectors.fingerprint.recipes import RECIPES, SUMMARIES
from brinell.diagnosis.setup import Setup
from brinell.findings.kinds import KINDS
from brinell.mechanics.simulator import CONDITIONS
from brinell.monitoring.machines import MachineSettings
from brinell.monitoring.point import JUDGED, DataQuality, PointSettings, State
from brinell.recordings.cells import FORMATS
from brinell.schema import Schema

_HELP = {
    "bearing": "A designation such as 6205, orders such as BPFO 3.585 BPFI 5.415, or a geometry "
    "such as n=9 d=7.94mm D=39.04mm. Join several with +.",
    "scale": "For counts or volts: what multiplies them.",
    "speed_ratio": "This shaft's speed over its machine's.",
    "stale_after_s": "Left empty, it follows the captures' own pace.",
    "stopped_days": "After so long, someone must confirm a standstill.",
    "baseline_captures": "The captures that a baseline needs.",
    "baseline_hours": "The time that they must span.",
    "healthy_labels": "Split by commas.",
    "modes": "1 to 12, or auto.",
}
_PHRASES = {
    "; create it with PUT first": "",
    "give it as sample_rate_hz (--sample-rate)": "fill it in",
    " (--sample-rate)": "",
    "; without a zone it is UTC": "",
    "bearing_id": "bearing id",
}
_TONES = {
    **dict.fromkeys(["alarm", "fault", "failed"], "alarm"),
    **dict.fromkeys(["warning", "abnormal"], "warn"),
    **{
        each: "blind"
        for each in (*get_args(DataQuality), "unusable", "undetermined")
        if each not in JUDGED
    },
}
_DETECTORS = {
    "kinematic": "Bearing",
    "fingerprint": "Fingerprint",
    "rotor": "Rotor",
    "baseline": "Against its baseline",
}
_TRENDS = {
    "acceleration_rms_g": "Acceleration RMS (g)",
    "velocity_rms_mm_s": "Velocity RMS (mm/s)",
    "kurtosis": "Kurtosis",
    "baseline_deviation": "Deviation from the baseline",
    "acceleration_peak_g": "Peak acceleration (g)",
    "crest_factor": "Crest factor",
    "rpm": "Speed (rpm)",
}
_ACTIONS = {
    "acknowledge": ("Acknowledge", "Records that you have seen this. The state stays."),
    "shelve": ("Shelve", "It is still judged, but asks for no attention until the time you give."),
    "accept": ("Accept", "Takes the present condition as normal. It is raised again if it grows."),
    "repair": ("Record repair", "Clears what stands, discards the baseline and learns a new one."),
}
_ELSEWHERE = "Any other machine. It answers that it is unfamiliar; give the bearing instead."
_MODELS = {
    "cwru": ("The Case Western Reserve University rig, at its drive end.", _ELSEWHERE),
    "mfs": ("One Machinery Fault Simulator in a laboratory.", _ELSEWHERE),
    "simulated": ("Trying Brinell on its simulated examples.", "Any real machine."),
    "": (
        "The machine, sensor place and speeds that it was trained on.",
        "Other machines or speeds, and faults of which it has no recording.",
    ),
}
"""What each is for, and is not for. The last stands for a user's own."""
_SCORES = {
    "acc": (
        "Accuracy",
        "The share of windows with the right label. They come from the recordings "
        "that it learnt from, so it will do worse on another day.",
    ),
    "familiar": ("Familiar", "The share of windows that it is willing to label."),
    "wrong": ("Wrong", "The share that it labels, and labels wrongly. This is the costly mistake."),
    "ari": (
        "ARI",
        "Whether windows that belong together get one label: 1 is perfect, 0 is chance.",
    ),
    "f": ("F", "Like accuracy, but a rare label counts as much as a common one. 1 is perfect."),
    "nmi": ("NMI", "How much its label tells of the true one, from 0 to 1."),
    "unseen": (
        "Unseen bearings",
        "Accuracy on bearings that were left out of training. It is the "
        "best guide to use, and needs two bearing ids for each label.",
    ),
}


def _form(schema: type[Schema]) -> dict[str, dict[str, Any]]:
    described, form = schema.model_json_schema(), {}
    for name, field in described["properties"].items():
        kinds = [each for each in field.get("anyOf", [field]) if each.get("type") != "null"]
        form[name] = {
            "name": name,
            "label": schema.model_fields[name].title or name.replace("_", " ").capitalize(),
            "help": _HELP.get(name),
            "is_number": all(each.get("type") in ("number", "integer") for each in kinds),
            "choices": kinds[0].get("enum"),
            "default": field.get("default"),
            "required": name in described.get("required", ()),
        }
    return form


@cache
def vocabulary() -> dict[str, Any]:
    forms: dict[str, type[Schema]] = {
        "diagnosis": Setup,
        "point": PointSettings,
        "machine": MachineSettings,
        "training": TrainingOptions,
    }
    return {
        "kinds": {name: {"title": kind.title} for name, kind in KINDS.items()},
        "states": get_args(State),
        "qualities": get_args(DataQuality),
        "tones": _TONES,
        "phrases": _PHRASES,
        "forms": {name: _form(schema) for name, schema in forms.items()},
        "restarts_baseline": ["unit", "scale"],
        "formats": FORMATS,
        "examples": CONDITIONS,
        "recipes": {name: SUMMARIES[name] for name in RECIPES},
        "detectors": _DETECTORS,
        "models": _MODELS,
        "scores": _SCORES,
        "trends": _TRENDS,
        "actions": _ACTIONS,
    }
