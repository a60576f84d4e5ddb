"""Each lesson's heading and right answer, checked where its sliders start and where its question sends them."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dpviz.app.learn.syllabus import LESSONS
from dpviz.charts.lessons.guessing import REPEATED_EPSILON
from dpviz.data.simulated_clinic import PATIENTS, VILLAGES
from dpviz.privacy.budget import best_guess_chance
from dpviz.study.attack import luck_band
from dpviz.study.lessons import clipping, guessing, hills, hours, leak, lottery, smoothing, spending, vanishing


def before_and_after(slug):
    lesson = LESSONS[slug]
    return lesson.start, lesson.start | dict(lesson.question.trial)


def most_that_luck_explains(epsilon):
    return luck_band(best_guess_chance(epsilon), guessing.ROUNDS)[1][-1]


def test_nobody_lives_at_the_average_and_every_village_has_a_mode():
    modes = hills.climb_everywhere(**before_and_after("modes")[0]).modes
    assert hills.homes_near(hills.average_home()) == 0
    assert len(modes) == 4
    assert cdist(VILLAGES.centres, modes).min(axis=1).max() < 0.2


def test_climbers_who_see_everything_meet_at_the_average():
    (mode,) = hills.climb_everywhere(**before_and_after("modes")[1]).modes
    assert np.linalg.norm(mode - hills.average_home()) < 0.6


def test_four_women_in_a_hundred_work_the_average_week_and_two_in_three_a_modal_one():
    average = before_and_after("hours")[1]["hours"]
    assert (len(hours.weeks()), round(hours.average_week())) == (22_272, average)
    assert round(100 * hours.share_near(average)) == 4
    assert hours.modal_weeks() == pytest.approx([0, 40], abs=1.5)
    assert hours.share_near(0) + hours.share_near(40) == pytest.approx(2 / 3, abs=0.04)


def test_a_lone_ada_is_published_and_one_in_a_crowd_is_worked_out():
    alone, in_a_crowd = (leak.leak(**values) for values in before_and_after("leak"))
    assert alone.is_own_mode
    assert np.linalg.norm(alone.modes[-1] - alone.ada) < 0.02
    assert not in_a_crowd.is_own_mode
    assert cdist([in_a_crowd.ada], in_a_crowd.modes).min() > 0.5
    assert in_a_crowd.largest_move < 0.005
    assert in_a_crowd.miss < 0.001


def test_there_is_nowhere_on_the_map_for_ada_to_hide():
    homes = [(east, north) for east in np.linspace(0, 20, 11) for north in np.linspace(0, 10, 7)]
    assert max(leak.leak(*home).miss for home in homes) < 0.001


def test_a_smaller_epsilon_widens_the_heaps_until_they_blend():
    loose, tight = (values["epsilon"] for values in before_and_after("promise"))
    apart, blended = guessing.sightings(loose).within(), guessing.sightings(tight).within()
    assert guessing.overlap(loose, apart) < 0.45
    assert guessing.overlap(tight, blended) > 0.65
    narrow, wide = (np.median(np.abs(guessing.positions(seen, False))) for seen in (apart, blended))
    assert 3 * narrow < wide < 10  # "a few metres"


def test_a_good_player_beats_a_coin_and_stays_under_the_ceiling():
    epsilon = LESSONS["game"].start["epsilon"]
    seen = guessing.sightings(epsilon).within()
    score = np.mean([guessing.guess_from_position(epsilon, one.position) == one.is_in for one in seen])
    assert 0.55 < score < best_guess_chance(epsilon)


def test_the_program_always_wins_without_noise_and_stays_under_the_ceiling_with_it():
    scores = []
    for values in before_and_after("attacker"):
        epsilon = values["epsilon"]
        seen = guessing.sightings(epsilon).within()
        scores.append(np.mean([one.attacker_is_right for one in seen]))
        assert all(guessing.exact_sighting(epsilon, is_in).attacker_is_right for is_in in (False, True))
        assert max(abs(one.loss) for one in seen) <= epsilon * (1 + 1e-6)
        assert scores[-1] <= most_that_luck_explains(epsilon)
    assert scores[1] < 0.65 < scores[0]


def test_half_the_clip_bound_halves_both_adas_pull_and_the_noise():
    steps = [(values["clip"], clipping.one_step(**values)) for values in before_and_after("clipping")]
    for clip, step in steps:
        assert np.linalg.norm(step.whole[-1]) > clip
        assert np.linalg.norm(step.clipped, axis=1).max() == pytest.approx(clip)
        assert step.totals_without.std() == pytest.approx(step.noise_sd, rel=0.25)
        assert step.totals_with.mean(axis=0) == pytest.approx(step.clipped[-1], abs=0.5 * step.noise_sd)
    (_, loose), (_, tight) = steps
    assert tight.totals_without.std() == pytest.approx(loose.totals_without.std() / 2, rel=0.05)
    assert tight.clipped_share > 0.8


def test_without_suppression_the_starts_crowd_into_the_largest_village():
    spread, crowded = (lottery.lottery(**values) for values in before_and_after("starts"))
    assert spread.villages_reached >= 3 > crowded.villages_reached
    assert np.sum(cdist(VILLAGES.centres[:1], crowded.result.starts) < 2) >= lottery.STARTS - 2


def test_every_square_has_a_chance_and_ada_hardly_changes_it():
    drawn = lottery.lottery(**LESSONS["starts"].start)
    price = drawn.result.spending.epsilon_by_stage()["starts"] / lottery.STARTS
    assert drawn.chances[0].min() > 0
    assert 0 < drawn.largest_change <= np.expm1(price) < 0.05


def test_at_the_smallest_epsilon_the_draw_is_nearly_blind():
    lesson = LESSONS["starts"]
    first = lottery.lottery(lesson.start["radius"], min(lesson.sliders[1].stops)).chances[0]
    assert first.max() < 5 * first.min()


def test_four_times_the_steps_means_four_times_the_noise_in_each():
    few, many = (spending.purchases(int(values["steps"])) for values in before_and_after("steps"))
    assert spending.typical_step(many)[1] / spending.typical_step(few)[1] == pytest.approx(4, rel=0.1)
    for bought in (few, many):
        prices = [one.epsilon for one in bought if one.is_step]
        assert prices == sorted(prices)
        assert sum(one.epsilon for one in bought) == pytest.approx(1)


def test_more_climbers_cost_accuracy_only_with_separate_noise():
    few, many = (
        spending.typical_misses(spending.races(int(v["climbers"])).within()) for v in before_and_after("sharing")
    )
    assert many[1] / few[1] == pytest.approx(1, abs=0.4)
    assert many[0] > 2 * max(few[0], many[1])


def test_the_averages_of_many_releases_come_apart():
    seen = guessing.sightings(REPEATED_EPSILON).within()
    few, many = (int(values["releases"]) for values in before_and_after("repeats"))
    assert all(len(guessing.positions(seen, is_in)) >= many for is_in in (False, True))
    early, late = guessing.margin_of_error(REPEATED_EPSILON, seen, [few, many])
    assert guessing.nudge(REPEATED_EPSILON) < 2 * early
    assert guessing.gap_after(seen, many) > 2 * late


def errors_at(bandwidth, order=2):
    return smoothing.bias_and_scatter(smoothing.answers(bandwidth, int(order)).within())


def test_a_wide_bandwidth_agrees_on_a_wrong_value_and_the_best_lies_between():
    narrow, wide = (errors_at(**values) for values in before_and_after("bandwidth"))
    assert narrow[1] > 3 * wide[1]
    assert wide[0] > max(2 * abs(narrow[0]), 5 * wide[1])
    assert np.hypot(*errors_at(3)) < min(np.hypot(*narrow), np.hypot(*wide))


def test_a_higher_order_has_less_bias_and_more_scatter():
    plain, sharpened = (errors_at(**values) for values in before_and_after("order"))
    assert abs(sharpened[0]) < 0.7 * plain[0]
    assert sharpened[1] > 1.2 * plain[1]


def shares_found(epsilon, patients=PATIENTS):
    return vanishing.times_found(vanishing.searches(epsilon, int(patients)).within()) / vanishing.RUNS


def test_the_hamlet_vanishes_while_the_villages_stay():
    loose, tight = (shares_found(**values) for values in before_and_after("small-groups"))
    assert min(*loose, *tight[:-1]) >= 0.85
    assert tight[-1] <= 0.15


def test_more_patients_bring_the_hamlet_back_at_the_same_epsilon():
    few, many = before_and_after("more-data")
    assert (many["epsilon"], many["patients"]) == (few["epsilon"], 20 * few["patients"])
    assert shares_found(**few)[-1] <= 0.15
    assert shares_found(**many).min() >= 0.85
