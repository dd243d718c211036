"""Writes sensor_filter.json: a bank of statsmodels' Kalman filters, one for each set of changed directions."""

import itertools
import json
from pathlib import Path

import numpy as np
from scipy.linalg import block_diag
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

random = np.random.default_rng(1)
STEADY, CHANGED = np.array([0.04, 0.09, 0.02]), np.array([0.4, 0.9, 1.0])
CHANCE, CREEP, LAYERS = 0.1, 0.05, 6
build = np.cov(0.08 * random.normal(size=(3, 12)))
rows = 6 * random.normal(size=(8, 3))
seen = (rows @ [0.25, -0.1, 0.0])[None, :] + random.normal(size=(LAYERS, 8))

filters = []
for bits in itertools.product([0, 1], repeat=3):
    mode = np.array(bits)
    model = KalmanFilter(k_endog=8, k_states=6, design=np.hstack([rows, rows]), obs_cov=np.eye(8), transition=np.eye(6),
                         selection=np.eye(6), state_cov=np.diag([*(mode * CREEP * CHANGED) ** 2, 0, 0, 0]))
    model.bind(seen.copy())
    model.initialize_known(np.zeros(6), block_diag(np.diag(STEADY**2 + mode * CHANGED**2), build))
    filters.append((mode, model.filter()))

expected = []
for layer in range(LAYERS):
    logs = np.array([mode.sum() * np.log(CHANCE / (1 - CHANCE)) + run.llf_obs[: layer + 1].sum() for mode, run in filters])
    weights = np.exp(logs - logs.max()) / np.exp(logs - logs.max()).sum()
    expected.append({
        "changed": sum(weight * mode for weight, (mode, _) in zip(weights, filters)).tolist(),
        "mean": sum(weight * run.filtered_state[:, layer] for weight, (_, run) in zip(weights, filters)).tolist(),
        "variance": sum(weight * run.filtered_state_cov[0, 0, layer] for weight, (_, run) in zip(weights, filters)),
    })

reference = {
    "directions": [{"steady": steady, "changed": changed} for steady, changed in zip(STEADY, CHANGED)],
    "build": build.ravel().tolist(),
    "chance": CHANCE,
    "creep": CREEP,
    "information": (rows.T @ rows).ravel().tolist(),
    "scores": (seen @ rows).tolist(),
    "expected": expected,
}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
