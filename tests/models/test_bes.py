import numpy as np
import pytest

from forecast_cli.models.optimisers import bes

EAGLES = np.random.default_rng(0).uniform(-1, 1, (4, 3))
BEST, MEAN = EAGLES[2], EAGLES.mean(axis=0)
SHIFT = np.random.default_rng(1).uniform(-0.8, 0.8, 10)


def sphere(positions):
    return ((positions - SHIFT) ** 2).sum(axis=1)


def rastrigin(positions):
    x = 5.12 * (positions - SHIFT)
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def moved_and_draws(move):
    return move(EAGLES, BEST, np.random.default_rng(7)), np.random.default_rng(7).random


def test_select_moves_to_around_the_best():
    moved, draw = moved_and_draws(bes.select)
    np.testing.assert_allclose(moved, [BEST + 2 * draw(3) * (MEAN - eagle) for eagle in EAGLES])


def test_search_spirals_by_the_next_eagle_and_the_mean():
    moved, draw = moved_and_draws(bes.search)
    theta = 10 * np.pi * draw(4)
    spiral = (theta + 1.5 * draw(4)) * np.exp(1j * theta)
    x, y = spiral.imag / max(abs(spiral.imag)), spiral.real / max(abs(spiral.real))
    for i, eagle in enumerate(EAGLES):
        np.testing.assert_allclose(
            moved[i], eagle + y[i] * (eagle - EAGLES[(i + 1) % 4]) + x[i] * (eagle - MEAN)
        )


def test_swoop_dives_along_a_hyperbola():
    moved, draw = moved_and_draws(bes.swoop)
    theta = 10 * np.pi * draw(4)
    x, y = (theta * shape(theta) / max(theta * shape(theta)) for shape in (np.sinh, np.cosh))
    for i, eagle in enumerate(EAGLES):
        np.testing.assert_allclose(
            moved[i], draw(3) * BEST + x[i] * (eagle - 2 * MEAN) + y[i] * (eagle - 2 * BEST)
        )


@pytest.mark.parametrize("method", ["bes", "random"])
def test_a_search_spends_its_budget_inside_the_box_and_returns_the_best_it_met(method):
    met = []
    found = bes.minimise(
        lambda x: met.append(x.copy()) or sphere(x), 10, 6, 5, np.random.default_rng(0), method
    )
    met = np.vstack(met)
    assert len(met) == 6 * (1 + 3 * 5)
    assert np.abs(met).max() <= 1
    assert sphere(found.position[None])[0] == found.costs[-1] == sphere(met).min()
    assert list(found.costs) == sorted(found.costs, reverse=True)


@pytest.mark.parametrize("function", [sphere, rastrigin])
@pytest.mark.parametrize("seed", range(5))
def test_bes_beats_random_search_when_the_optimum_is_off_the_origin(function, seed):
    by_bes, at_random = (
        bes.minimise(function, 10, 30, 60, np.random.default_rng(seed), method).costs[-1]
        for method in ("bes", "random")
    )
    assert by_bes < at_random
