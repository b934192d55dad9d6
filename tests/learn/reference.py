"""Writes reference.json: what scikit-learn gives for the problems that the tests in this folder solve.

pip install scikit-learn && python3 tests/learn/reference.py
"""

import json
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as k
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeRegressor

Array = NDArray[np.float64]

random = np.random.default_rng(0)


def function(x: Array) -> Array:
    values: Array = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 0] + 0.5 * x[:, 1]
    return values


# Trees compare in single precision, in which multiples of 1/256 are exact. The third column is irrelevant.
x, queries = (np.round(256 * random.uniform(-1.5, 1.5, (rows, 3))) / 256 for rows in (60, 12))
y = np.round(function(x) + random.normal(0, 0.1, len(x)), 3)


def process(kernel: k.Kernel, columns: int) -> dict[str, object]:
    prior = k.ConstantKernel(1.5) * kernel + k.WhiteKernel(0.05)
    fitted = GaussianProcessRegressor(prior, alpha=0, optimizer=None).fit(x[:, :columns], y)
    mean, deviation = fitted.predict(queries[:, :columns], return_std=True)
    return {"columns": columns, "mean": mean, "deviation": deviation, "likelihood": fitted.log_marginal_likelihood()}


def network(activation: str) -> dict[str, object]:
    fitted = MLPRegressor(
        hidden_layer_sizes=(3, 2), activation=activation, solver="lbfgs", alpha=0.1, max_iter=5000, random_state=1
    )
    fitted.fit(x, y)
    weights = np.concatenate(
        [np.r_[matrix.ravel(), biases] for matrix, biases in zip(fitted.coefs_, fitted.intercepts_)]
    )
    return {"weights": weights, "outputs": fitted.predict(queries)}


forest = RandomForestRegressor(2000, min_samples_leaf=1, oob_score=True, random_state=0).fit(x, y)
trained = MLPRegressor(
    hidden_layer_sizes=(16,), activation="tanh", learning_rate_init=0.01, max_iter=5000, random_state=0
).fit(x, y)
likeliest = GaussianProcessRegressor(k.ConstantKernel() * k.RBF() + k.WhiteKernel(), alpha=0).fit(x, y)
reference = {
    "scikit-learn": sklearn.__version__,
    "x": x.ravel(),
    "y": y,
    "queries": queries.ravel(),
    "truth": function(queries),
    "ridge_held_out": cross_val_predict(Ridge(0.5), x, y, cv=LeaveOneOut()),
    "tree": DecisionTreeRegressor(max_depth=4, min_samples_leaf=4, random_state=0).fit(x, y).predict(queries),
    "forest": forest.predict(queries),
    "forest_out_of_bag": forest.oob_prediction_,
    "forest_importances": forest.feature_importances_,
    "extra_trees": ExtraTreesRegressor(2000, random_state=0).fit(x, y).predict(queries),
    "networks": [network(activation) for activation in ("relu", "logistic", "tanh")],
    "trained_network": trained.predict(queries),
    "processes": [
        process(k.RBF(1.2), 3),
        process(k.Matern(1.2, nu=1.5), 3),
        process(k.RationalQuadratic(1.2, alpha=2.5), 3),
        # scikit-learn takes this kernel on distances, which agrees with ours in one dimension.
        process(k.ExpSineSquared(1.2, periodicity=2.5), 1),
    ],
    "likeliest_process": likeliest.log_marginal_likelihood_value_,
}
lines = (
    f'  "{name}": {json.dumps(value, default=lambda array: array.round(10).tolist())}'
    for name, value in reference.items()
)
Path(__file__).with_name("reference.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
