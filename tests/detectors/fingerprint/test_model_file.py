import json
import pickle

import numpy as np
import pytest
import safetensors.numpy
from brinell.detectors.fingerprint.model_file import dump_model, load_model
from brinell.errors import InvalidInputError
from brinell.learning import model_file
from brinell.service.models.registry import shipped_file
from hypothesis import given
from hypothesis import strategies as st

FILE = shipped_file("simulated")


def rewritten(change):
    """A file whose checksum is right, and whose content is not."""
    size = int.from_bytes(FILE[:8], "little")
    header = json.loads(json.loads(FILE[8 : 8 + size])["__metadata__"]["brinell"])
    tensors = {name: array.copy() for name, array in safetensors.numpy.load(FILE).items()}
    change(header, tensors)
    header["sha256"] = model_file._checksum(header["model"], tensors)
    return safetensors.numpy.save(tensors, {"brinell": json.dumps(header)})


def test_a_model_is_written_as_it_was_read():
    assert dump_model(load_model(FILE)) == FILE


@given(st.integers(0, len(FILE) - 1))
def test_a_truncated_file_is_refused(length):
    with pytest.raises(InvalidInputError, match="truncated"):
        load_model(FILE[:length])


@given(st.integers(len(FILE) // 2, len(FILE) - 1))
def test_a_flipped_bit_is_noticed(place):
    with pytest.raises(InvalidInputError, match="checksum"):
        load_model(FILE[:place] + bytes([FILE[place] ^ 1]) + FILE[place + 1 :])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda h, t: h.update(format=3), "format '3'"),
        (lambda h, t: t.pop("0.svm.weights"), "missing"),
        (lambda h, t: t["0.svm.starts"].__setitem__(2, 10**6), "must rise"),
        (lambda h, t: t["1.familiarity.starts"].__setitem__(-1, 10**6), "of shape"),
        (lambda h, t: t["0.svm.biases"].fill(np.nan), "not a number"),
        (lambda h, t: t["0.svm.gamma_temperature"].fill(0), "positive"),
        (lambda h, t: t.update({"0.svm.support": t["0.svm.support"].astype("f8")}), "float32"),
        (lambda h, t: h["model"]["speeds"][0]["recipe"].update(modes=5), "of shape"),
        (lambda h, t: h["model"]["speeds"][0]["recipe"].update(features=["eval"]), "features"),
        (lambda h, t: h["model"]["speeds"][0]["labels"].pop(), "inconsistent"),
        (lambda h, t: h["model"].update(channels=3), "of shape"),
        (lambda h, t: h["model"].update(speeds=[]), "speeds"),
    ],
)
def test_an_inconsistent_file_is_refused_before_any_kernel_sees_it(change, cause):
    with pytest.raises(InvalidInputError, match=cause):
        load_model(rewritten(change))


@pytest.mark.parametrize(
    "file", [pickle.dumps({"a": 1}), shipped_file("kinematic")], ids=["pickle", "kind"]
)
def test_other_files_are_refused(file):
    with pytest.raises(InvalidInputError, match="model file"):
        load_model(file)
