"""Writes tsne.json: how well scikit-learn's t-SNE keeps neighbours, on points that tsne.test.ts makes too."""

import json
from pathlib import Path

import numpy as np
from sklearn.manifold import TSNE, trustworthiness

# Five overlapping clusters. The fractional part of a fast sine is noise that both languages agree on.
point, dimension = np.mgrid[:400, :16]
noise = (1000 * np.sin(1 + 16 * point + dimension)) % 1
points = (0.3 * np.sin(dimension * (1 + point % 5)) + noise).astype(np.float32)

embedded = TSNE(3, perplexity=20, random_state=0).fit_transform(points)
scores = {
    "trustworthiness": trustworthiness(points, embedded, n_neighbors=10),
    "firstThreeDimensions": trustworthiness(points, points[:, :3], n_neighbors=10),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(scores, indent=2) + "\n")
