"""Writes trees.json: what XGBoost makes of the rows in test/support/trees.ts."""

import json
from pathlib import Path

import numpy as np
import xgboost

PAPER = dict(rounds=100, rate=0.3, depth=6, gamma=0.1, minChildWeight=1, bins=256) | {"lambda": 1}


def rows(count, width, classes, spread):
    """Each class has a corner of its own, and noise that is the sum of two uniform numbers."""
    state, features = 1, []
    for index in range(count * width):
        label, feature = index // width % classes, index % width
        first = state * 48271 % 2147483647
        state = first * 48271 % 2147483647
        features.append((label * (feature + 1)) % 3 - 1 + spread * ((first + state) / 2147483647 - 1))
    return np.float32(features).reshape(count, width), np.arange(count) % classes


def fit(features, labels, options):
    given = PAPER | options
    return xgboost.XGBClassifier(
        objective="multi:softprob",
        num_class=labels.max() + 1,
        tree_method="hist",
        n_estimators=given["rounds"],
        learning_rate=given["rate"],
        max_depth=given["depth"],
        gamma=given["gamma"],
        reg_lambda=given["lambda"],
        min_child_weight=given["minChildWeight"],
        max_bin=given["bins"],
        n_jobs=1,
    ).fit(features, labels)


def rounded(values):
    return [round(float(value), 6) for value in values.ravel()]


def exact_case(count, width, classes, options):
    """With a bin for every value, the trees must be the same."""
    features, labels = rows(count + 12, width, classes, 4)
    model = fit(features[:count], labels[:count], options)
    probabilities = model.get_booster().inplace_predict(features[count:])
    case = dict(count=count, width=width, classes=classes, options=options)
    return case | dict(probabilities=rounded(probabilities), importance=rounded(model.feature_importances_))


def accuracy_case(count, width, classes, spread):
    features, labels = rows(count + 10000, width, classes, spread)
    predicted = fit(features[:count], labels[:count], {}).get_booster().inplace_predict(features[count:]).argmax(axis=1)
    return dict(count=count, width=width, classes=classes, spread=spread, accuracy=(predicted == labels[count:]).mean())


EXACT = [
    (39, 16, 3, {}),
    (201, 3, 2, {}),
    (250, 21, 3, dict(rounds=20)),
    (230, 5, 5, dict(rounds=15, rate=0.1, depth=3, gamma=0.5, minChildWeight=4) | {"lambda": 3}),
]
ACCURACY = [(4000, 16, 3, 5), (3000, 6, 2, 3), (3000, 40, 3, 8)]
reference = dict(exact=[exact_case(*case) for case in EXACT], accuracy=[accuracy_case(*case) for case in ACCURACY])
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
