"""minirocket.py SEEDS TRAIN TEST...: MiniRocket's mean accuracy on each test data set, as JSON."""

import json
import sys
from pathlib import Path

import numpy
import pandas
from aeon.transformations.collection import convolution_based
from cores import CORES
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def windows_of(folder):
    """A data set's windows, [windows, sensors, length], and their labels."""
    window = json.loads((Path(folder) / "dataset.json").read_text())["rig"]["window"]
    samples = numpy.load(Path(folder) / "samples.npy", mmap_mode="r")
    tracks = pandas.read_csv(Path(folder) / "tracks.csv").itertuples()
    starts = [(at, track.label) for track in tracks for at in range(track.offset, track.offset + track.length - window + 1, window)]
    return numpy.array([samples[at : at + window].T for at, _ in starts]), [label for _, label in starts]


def transform(seed):
    # Before aeon 1.0, several sensors needed a class of their own.
    kind = getattr(convolution_based, "MiniRocketMultivariate", convolution_based.MiniRocket)
    return kind(n_jobs=CORES, random_state=seed)


if __name__ == "__main__":
    training, *tests = map(windows_of, sys.argv[2:])
    scores = []
    for seed in json.loads(sys.argv[1]):
        model = make_pipeline(transform(seed), StandardScaler(with_mean=False), RidgeClassifierCV(numpy.logspace(-3, 5, 13)))
        model.fit(*training)
        scores.append([model.score(*test) for test in tests])
    print(json.dumps(numpy.transpose(scores).tolist()))
