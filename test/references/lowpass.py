"""Writes lowpass.json: what scipy's fourth-order Butterworth makes of a seeded signal."""

import json
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfilt

RATE = 400_000
signal = np.random.default_rng(1).integers(-500, 1500, 200)
outputs = {
    corner: [float(f"{value:.9g}") for value in sosfilt(butter(4, corner, fs=RATE, output="sos"), signal)]
    for corner in (150_000, 20_000, 500)
}
reference = {"rate": RATE, "signal": signal.tolist(), "outputs": outputs}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
