"""Writes spectra.json: scipy's Welch spectra and band energies of the signals in test/support/spectra.ts."""

import json
from pathlib import Path

import numpy as np
from scipy.signal import periodogram, welch


def samples(length, sensors):
    """[sensors, length]: noise and a sawtooth on a level, a thousand times weaker with each sensor."""
    state, values = 1, []
    for index in range(length * sensors):
        state = state * 48271 % 2147483647
        values.append((3 + state / 2147483647 + index // sensors % 11 / 8) / 1000 ** (index % sensors))
    return np.float32(values).astype(float).reshape(length, sensors).T


def rounded(values):
    return [float(f"{value:.7g}") for value in values.ravel()]


def welch_case(segment, length, sensors, every):
    power = welch(samples(length, sensors), nperseg=segment)[1]
    return dict(segment=segment, length=length, sensors=sensors, every=every, power=rounded(power.ravel()[::every]))


def band_case(window, sensors, rate):
    frequencies, density = periodogram(samples(window, sensors), fs=rate)
    band = np.floor(frequencies / (rate / 40) + 1e-9)
    energies = np.stack([density[:, band == index].sum(axis=1) * rate / window for index in range(15)], axis=1)
    return dict(window=window, sensors=sensors, rate=rate, energies=rounded(energies))


WELCH = [(16, 16, 1, 1), (32, 100, 3, 1), (64, 1000, 5, 3), (512, 5000, 2, 4), (4096, 9000, 1, 32), (25, 90, 2, 1)]
BANDS = [(5000, 2, 400000), (2500, 1, 400000), (1000, 3, 44100), (4999, 1, 400000), (2018, 1, 12000), (3003, 2, 51200)]
reference = dict(welch=[welch_case(*case) for case in WELCH], bands=[band_case(*case) for case in BANDS])
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
