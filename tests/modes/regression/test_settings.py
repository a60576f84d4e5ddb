"""The budget, the user's settings and degenerate data, in both recipes."""

import numpy as np
import pytest

from dpviz.data.catalogue import load
from dpviz.errors import InputError
from dpviz.modes.result import DROPPED
from dpviz.modes.settings import Settings
from dpviz.modes.tasks import curator_for, run_task
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Pure
from dpviz.privacy.noise import SimulatedNoise
from dpviz.privacy.queries import KernelSum, Select
from dpviz.privacy.rows import Rows

pytestmark = pytest.mark.filterwarnings("error")
both_recipes = pytest.mark.parametrize("recipe", ["auto", "paper"])
SINES = load("sines")


def asked(result, kind):
    return [query for query in result.queries if isinstance(query, kind)]


class CountingNoise(SimulatedNoise):
    drawn = 0

    def laplace(self, scale, size):
        self.drawn += size
        return super().laplace(scale, size)

    def gaussian(self, scale, size):
        self.drawn += size
        return super().gaussian(scale, size)


@both_recipes
def test_no_delta_means_pure_queries_that_add_up_to_epsilon(fit, recipe):
    result = fit(SINES, recipe=recipe, epsilon=4.0, delta=0)
    assert all(isinstance(query.cost, Pure) for query in result.queries)
    assert 3.99 < sum(query.cost.epsilon for query in result.queries) <= 4.0
    assert result.spending.delta == 0
    np.testing.assert_allclose(result.modes_at(0.4), SINES.true_branches(0.4), atol=0.1)


@both_recipes
def test_starts_lie_on_the_mesh_and_move_in_y_alone_onto_their_branch(fit, recipe):
    result = fit(SINES, recipe=recipe)
    np.testing.assert_allclose(np.abs(result.starts[:, :1] - result.mesh).min(axis=1), 0, atol=1e-12)
    assert np.all(result.trajectories[:, :, 0] == result.starts[:, 0])
    assert np.all(result.step_noise[:, :, 0] == 0)
    assert np.all(result.step_noise[:, :, 1] > 0)
    kept = np.flatnonzero(result.fates != DROPPED)
    x, y = result.trajectories[-1, kept].T
    assert np.median(np.abs(result.heights(x)[np.arange(len(kept)), result.fates[kept]] - y)) < 0.01


def test_the_paper_draws_starts_in_all_slices_at_once_and_whitens_each_step(fit):
    result = fit(SINES, recipe="paper", n_starts=3, steps=4)
    assert [query.sliced for query in asked(result, Select)] == [True] * 3
    assert [(query.axes, query.mixing is not None) for query in asked(result, KernelSum)] == [((1,), True)] * 4
    assert len(result.starts) == 3 * len(result.mesh)


@both_recipes
def test_the_users_kernel_clip_and_steps_reach_every_sum(fit, recipe):
    result = fit(SINES, recipe=recipe, bandwidth=(0.03, 0.3), kernel_order=4, clip=0.7, steps=6)
    sums = asked(result, KernelSum)
    assert [(query.order, query.clip) for query in sums] == [(4, 0.7)] * 6
    assert all(np.allclose(query.bandwidths * result.box.widths, (0.03, 0.3)) for query in sums)
    np.testing.assert_allclose(result.chosen.bandwidth, (0.03, 0.3))
    np.testing.assert_allclose(result.modes_at(0.4), SINES.true_branches(0.4), atol=0.1)


def test_a_wide_bandwidth_merges_branches_and_a_narrow_one_keeps_them(fit):
    assert len(fit(SINES, bandwidth=(0.03, 1.2)).modes_at(0.4)) == 1
    assert len(fit(load("bands"), bandwidth=(0.005, 0.04)).modes_at(0.4)) == 2


@both_recipes
def test_a_small_step_size_makes_small_steps(fit, recipe):
    timid, bold = (fit(SINES, recipe=recipe, steps=2, step_size=size).step_noise.mean() for size in (0.01, 1.0))
    assert timid < bold / 5


@both_recipes
def test_the_start_share_sets_what_the_ascent_is_left(fit, recipe):
    stages = fit(SINES, recipe=recipe, start_share=0.9).spending.epsilon_by_stage()
    starts = stages["starts" if recipe == "paper" else "histogram"]
    assert starts / (starts + stages["ascent"]) == pytest.approx(0.9)


@both_recipes
@pytest.mark.parametrize("limit", [{"n_modes": 1}, {"n_starts": 1}, {"suppression_radius": 50.0}])
def test_limits_on_modes_and_starts_hold_at_every_x(fit, recipe, limit):
    result = fit(SINES, recipe=recipe, **limit)
    assert max(map(len, result.modes_along(np.linspace(0.001, 0.999, 200)))) == 1


@both_recipes
@pytest.mark.parametrize("epsilon", [0.001, 1.0, 1e9])
@pytest.mark.parametrize("values", [np.zeros((0, 2)), [[0.5, 0.0]], np.full((500, 2), np.nan), np.full((500, 2), 9.0)])
def test_no_rows_or_one_give_no_branch(fit, recipe, epsilon, values):
    result = fit(SINES, values, recipe=recipe, epsilon=epsilon)
    assert result.branches == ()
    assert result.table().shape == (0, 4)
    assert result.modes_at(0.5).shape == (0,)
    assert len(result.trajectories) == result.chosen.steps + 1


@both_recipes
@pytest.mark.parametrize("point", [(0.37, 1.234), (0.0, -2.5), (1.0, 2.5)])
def test_constant_data_gives_a_short_branch_through_it(fit, recipe, point):
    result = fit(SINES, np.tile(point, (3000, 1)), recipe=recipe)
    np.testing.assert_allclose(result.modes_at(point[0]), [point[1]], atol=0.08)
    assert not len(result.modes_at(0.7))


@both_recipes
def test_the_noise_drawn_levels_off_as_rows_grow(recipe):
    noise, settings = CountingNoise(0), Settings(recipe=recipe)
    rows = Rows(SINES.values, Box.of((SINES.low, SINES.high)), counts=np.full(len(SINES.values), 100))
    assert run_task("regression", curator_for(rows, settings, noise), settings).branches
    assert noise.drawn < 5000


def test_three_columns_are_refused_before_anything_is_spent():
    curator = curator_for(Rows(np.zeros((5, 3)), Box.of((0, 1), 3)), Settings(), SimulatedNoise(0))
    with pytest.raises(InputError, match="two columns"):
        run_task("regression", curator, Settings())
    assert curator.budget.spending.epsilon == 0


def test_the_table_lists_each_branch_heaviest_first(fit):
    result = fit(load("bands"))
    table = result.table()
    sizes = [branch.size for branch in result.branches]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) == pytest.approx(8000, rel=0.1)
    for number, branch in enumerate(result.branches):
        np.testing.assert_array_equal(table[table[:, 0] == number, 1:].T, [branch.x, branch.y, branch.radii])
