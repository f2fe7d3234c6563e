"""Scores pyRiemann's classifiers over five folds: compare.py X.npy y.npy."""

import sys

import numpy as np
from pyriemann.classification import MDM
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline

x, y = np.load(sys.argv[1]), np.load(sys.argv[2])
folds = StratifiedKFold(5, shuffle=True, random_state=0)
for name, method in {
    "mdm": MDM(),
    "tangent": make_pipeline(TangentSpace(), LogisticRegression()),
}.items():
    r = cross_validate(method, x, y, cv=folds)
    accuracy, train, test = (r[k].mean() for k in ("test_score", "fit_time", "score_time"))
    print(f"{name}\t{100 * accuracy:.2f}\t{train:.2f}\t{test:.2f}")
