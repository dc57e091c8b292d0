"""A plain FastAPI service on the peer's parts: python -m benchmarks.peer_service serve"""

import os

import numpy as np
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import peers
from benchmarks.windows import labelled_windows

app = FastAPI()


class Capture(BaseModel):
    samples: list[float]
    sample_rate_hz: float
    rpm: float


@app.post("/v1/diagnose")
def diagnose(capture: Capture):
    windows = np.array(capture.samples[: len(capture.samples) // 2048 * 2048]).reshape(-1, 2048)
    labels = app.state.model.predict([peers.features(window) for window in windows]).tolist()
    return {"label": max(labels, key=labels.count)}


if __name__ == "__main__":
    windows, labels = labelled_windows("cwru/ten_class.csv", 12000, each=2)
    app.state.model = make_pipeline(StandardScaler(), SVC()).fit(
        [peers.features(w) for w in windows], labels
    )
    uvicorn.run(app, port=int(os.environ["BRINELL_PORT"]), access_log=False)
