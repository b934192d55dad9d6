"""Prints the seconds that the memory paper's stack takes to fit in scikit-learn, on one core.

It reads RUNS.csv from standard input, and learns the peak from the parameters p0 to p9. Every model has
scikit-learn's defaults, and is fitted once: to four fifths of the runs, with the rest for pruning and the process.
"""

import csv
import sys
import time
import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]


def fit_stack(x: Array, y: Array) -> None:
    random = np.random.default_rng(0)
    split = 4 * len(y) // 5
    predictions = []
    for seed in range(5):
        for member in (RandomForestRegressor(random_state=seed), MLPRegressor(random_state=seed)):
            sample = random.integers(split, size=split)
            predictions.append(member.fit(x[sample], y[sample]).predict(x[split:]))

    def error(members: list[Array]) -> float:
        return float(np.mean((np.mean(members, axis=0) - y[split:]) ** 2))

    ranked = sorted(predictions, key=lambda member: error([member]))
    kept = min((ranked[:count] for count in range(1, len(ranked) + 1)), key=error)
    GaussianProcessRegressor(ConstantKernel() * RBF() + WhiteKernel()).fit(np.transpose(kept), y[split:])


def main() -> None:
    rows = list(csv.DictReader(sys.stdin))
    x = scale([[float(row[f"p{n}"]) for n in range(10)] for row in rows])
    y = scale(np.log([float(row["peak_memory_bytes"]) for row in rows]))
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        start = time.perf_counter()
        fit_stack(x, y)
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
