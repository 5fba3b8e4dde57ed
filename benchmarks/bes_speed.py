"""BES-ELM beside mealpy's BES with a NumPy `pinv` per candidate, in CPU time on simulated rows and one thread.

python benchmarks/bes_speed.py
"""

import time
from statistics import median

import numpy as np
from mealpy import BES, FloatVar
from threadpoolctl import threadpool_limits

from forecast_cli.models.elm.bes_elm import BesElm

ROWS, INPUTS = 84, 12
MODEL = BesElm(hidden=20, eagles=30, iterations=100, ridge=0)


def ours(inputs, targets, seed):
    MODEL.train(inputs, targets, np.random.default_rng(seed))
    return MODEL.eagles * (1 + 3 * MODEL.iterations)


def mealpy(inputs, targets, seed):
    seen, evaluations = ROWS - round(MODEL.validation * ROWS), 0

    def cost(position):
        nonlocal evaluations
        evaluations += 1
        layer = position.reshape(INPUTS + 1, MODEL.hidden)
        units = 1 / (1 + np.exp(-(inputs @ layer[:-1] + layer[-1])))
        output = np.linalg.pinv(units[:seen]) @ targets[:seen]
        return np.mean((units[seen:] @ output - targets[seen:]) ** 2)

    ones = np.ones(MODEL.hidden * (INPUTS + 1))
    problem = {"obj_func": cost, "bounds": FloatVar(lb=-ones, ub=ones), "minmax": "min", "log_to": None}
    BES.OriginalBES(epoch=MODEL.iterations, pop_size=MODEL.eagles).solve(problem, seed=seed)
    return evaluations


def main():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (ROWS, INPUTS))
    targets = np.tanh(inputs[:, :3].sum(axis=1, keepdims=True)) + rng.normal(0, 0.1, (ROWS, 1))
    times, evaluations = {mealpy: [], ours: []}, {}
    for seed in range(5):
        for job, taken in times.items():
            start = time.process_time()
            evaluations[job] = job(inputs, targets, seed)
            taken.append(time.process_time() - start)
    print("| | evaluations | time | times faster | target |\n|---|---|---|---|---|")
    for job, taken in times.items():
        verdict = f"{median(times[mealpy]) / median(taken):.1f} | 15" if job is ours else " | "
        print(f"| {job.__name__} | {evaluations[job]:,} | {1000 * median(taken):,.0f} ms | {verdict} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
