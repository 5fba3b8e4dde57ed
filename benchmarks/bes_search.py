"""BES against random search at the same budget, on test functions whose optimum is moved off the origin.

python benchmarks/bes_search.py
"""

import numpy as np

from forecast_cli.models.optimisers.bes import minimise

DIMENSIONS, EAGLES, ITERATIONS, SEEDS = 30, 30, 100, 20


def sphere(x):
    return ((100 * x) ** 2).sum(axis=1)


def rastrigin(x):
    x = 5.12 * x
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def ackley(x):
    x = 32 * x
    bowl = np.exp(-0.2 * np.sqrt((x**2).mean(axis=1)))
    return np.maximum(0, 20 + np.e - 20 * bowl - np.exp(np.cos(2 * np.pi * x).mean(axis=1)))


def rosenbrock(x):
    x = 2.048 * x + 1
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def lowest(function, shift, method, seed):
    """Each coordinate of the optimum is drawn within `shift` of the middle of the box [-1, 1]."""
    rng = np.random.default_rng(seed)
    optimum = rng.uniform(-shift, shift, DIMENSIONS)
    return minimise(lambda x: function(x - optimum), DIMENSIONS, EAGLES, ITERATIONS, rng, method).costs[-1]


def main():
    print("| function | BES, not shifted | BES, shifted | random, shifted | BES wins, shifted |")
    print("|---|---|---|---|---|")
    for function in (sphere, rastrigin, ackley, rosenbrock):
        centred, bes, control = (
            np.array([lowest(function, shift, method, seed) for seed in range(SEEDS)])
            for shift, method in ((0, "bes"), (0.8, "bes"), (0.8, "random"))
        )
        shifted = f"{np.median(bes):,.1f} | {np.median(control):,.1f}"
        wins = f"{(bes < control).sum()} of {SEEDS}"
        print(f"| {function.__name__} | {np.median(centred):.2g} | {shifted} | {wins} |")


if __name__ == "__main__":
    main()
