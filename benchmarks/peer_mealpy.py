"""mealpy's side of the benchmarks. It runs in a process of its own, and prints JSON."""

import json
import sys
import time

import numpy as np
from functions import FUNCTIONS, problem
from mealpy import DE, GWO, MFO, PSO, SCA, WOA, FloatVar
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

OPTIMIZERS = {
    "PSO": PSO.OriginalPSO,
    "SCA": SCA.OriginalSCA,
    "WOA": WOA.OriginalWOA,
    "MFO": MFO.OriginalMFO,
    "DE": DE.OriginalDE,
}


def solve(optimizer, f, bounds, seed):
    low, high = np.array(bounds, float).T
    task = {"obj_func": f, "bounds": FloatVar(lb=low, ub=high), "minmax": "min", "log_to": None}
    return optimizer.solve(task, seed=seed)


def tune(path, iterations):
    data = np.load(path)
    scaled = StandardScaler().fit_transform(data["train"])  # once, which favours the peer

    def svc(point):
        return SVC(C=2 ** point[0], gamma=2 ** point[1])

    tried = []

    def error(point):
        tried.append(point)
        return 1 - cross_val_score(svc(point), scaled, data["labels"], cv=5).mean()

    started = time.perf_counter()
    best = solve(GWO.OriginalGWO(epoch=int(iterations), pop_size=20), error, [(-10, 10)] * 2, 0)
    model = make_pipeline(StandardScaler(), svc(best.solution)).fit(data["train"], data["labels"])
    return {
        "seconds": time.perf_counter() - started,
        "fits": 5 * len(tried),
        "accuracy": model.score(data["test"], data["truth"]),
    }


def functions(runs):
    return {
        f"{name} {function} {moved}": [
            solve(optimizer(epoch=200, pop_size=40), *problem(function, moved), seed).target.fitness
            for seed in range(int(runs))
        ]
        for name, optimizer in OPTIMIZERS.items()
        for function in FUNCTIONS
        for moved in (False, True)
    }


if __name__ == "__main__":
    print(json.dumps({"tune": tune, "functions": functions}[sys.argv[1]](*sys.argv[2:])))
