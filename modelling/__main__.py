"""python -m modelling [fingerprints]"""

import sys

from brinell.analysis.speed import dump_speed_model
from brinell.detectors.bearing.model import dump_kinematic
from brinell.detectors.fingerprint.model_file import dump_model
from threadpoolctl import threadpool_limits

from modelling import cards, fingerprints, kinematic
from modelling.corpus import ROOT


def write(name: str, file: bytes, card: str) -> None:
    (ROOT / "models" / f"{name}.safetensors").write_bytes(file)
    (ROOT / "models" / f"{name}.md").write_text(card)
    print(f"models/{name}.safetensors: {len(file)} bytes")


if __name__ == "__main__":
    threadpool_limits(1)
    for name, model in fingerprints.build().items():
        write(name, dump_model(model), cards.fingerprint_card(name, model))
    if sys.argv[1:] == ["fingerprints"]:
        sys.exit()
    fitted = kinematic.fit(kinematic.training_rows())
    write("speed", dump_speed_model(fitted.speed), cards.speed_card())
    write("kinematic", dump_kinematic(fitted.bearing), cards.kinematic_card())
