import numpy as np
import pytest

from reports.analysis.history.judge import judge
from reports.analysis.history.levels import lasting_changes

pytestmark = pytest.mark.filterwarnings("error")


def quiet(runs=31, series=10, noise=0.01):
    chance = np.random.default_rng(runs * series)
    return np.geomspace(10, 1e6, series) * np.exp(chance.normal(0, noise, (runs, series)))


def newest(values, signs=-1):
    return judge(values[:-1], values[-1], np.broadcast_to(signs, values.shape[1]))


def moved(found):
    return {at: verdict for at, verdict in enumerate(found.verdicts) if verdict != "same"}


def replayed(values, signs=-1):
    """For each series and first run, the run that first confirmed its change, and the ratio."""
    found = {}
    for at in range(len(values)):
        for each in lasting_changes(values[: at + 1], np.broadcast_to(signs, values.shape[1])):
            ratio = round(each.after / (each.before or 1), 1)
            found.setdefault((each.series, at - each.runs_ago), (at, ratio))
    return found


@pytest.mark.parametrize("runs", [11, 31])
@pytest.mark.parametrize("series", [1, 2, 3, 40])
def test_a_tenth_is_found_at_once_on_a_quiet_machine(runs, series):
    values = quiet(runs, series)
    assert moved(newest(values)) == {}
    values[-1, 0] *= 1.1
    assert moved(newest(values)) == {0: "worse"}
    assert moved(newest(values, signs=1)) == {0: "better"}
    assert newest(values).whole_verdict == ("same" if series > 1 else "unknown")


@pytest.mark.parametrize(("signs", "change"), [(-1, 1.25), (1, 0.8), ([1, -1] * 5, 1.25)])
def test_what_all_series_share_is_the_whole_runs(signs, change):
    values = quiet()
    values[-1] *= 0.8 ** np.array(signs)
    found = newest(values, signs)
    assert (found.whole_verdict, moved(found)) == ("worse", {})
    assert found.whole_change == pytest.approx(change, rel=0.02)
    assert found.expected == pytest.approx(values[-1], rel=0.04)


@pytest.mark.parametrize(("slowed", "series"), [(2, 2), (2, 3), (5, 10), (7, 10)])
def test_a_regression_in_most_series_is_not_the_machines(slowed, series):
    values = quiet(series=series)
    values[-1, :slowed] *= 1.3
    assert moved(newest(values)) == dict.fromkeys(range(slowed), "worse")


def test_a_series_that_slowed_less_than_the_rest_is_not_better():
    values = quiet()
    values[-1] *= [1, 1.6, *[2] * 8]
    assert (newest(values).whole_verdict, moved(newest(values))) == ("worse", {})


def test_a_run_is_held_to_those_of_its_kind_of_machine():
    values = quiet(61)
    values[::3] *= np.linspace(1, 1.8, 10)
    assert (newest(values).whole_verdict, moved(newest(values))) == ("same", {})
    values[-2, 9] *= 1.25  # still faster than on the slow kind
    assert moved(newest(values[:-1])) == {9: "worse"}


def test_counts_do_not_shift_with_the_machine():
    values = np.hstack([quiet(), np.tile([3.0, 3, 0, 0, -5], (31, 1))])
    values[10, 12] = 1e6
    values[-1, :10] *= 1.33
    values[-1, 10:] = 4, 3, 5, 0, -4
    found = newest(values)
    assert moved(found) == {10: "worse", 12: "worse", 14: "worse"}
    assert found.expected[10:] == pytest.approx([3, 3, 0, 0, -5])


def test_rounding_is_noise():
    values = np.resize([1.0, 2, 2, 1, 1, 1, 2, 1, 1], (40, 1))
    assert {newest(values[:at]).verdicts[0] for at in range(10, 41)} == {"same"}
    assert replayed(values) == {}


def test_a_short_history_or_no_direction_is_unknown():
    values = quiet(series=4)
    values[:-5, 0] = values[::2, 1] = np.nan
    values[-1, 1] = values[-2, 1] * 2
    found = newest(values, [-1, -1, 0, -1])
    assert found.verdicts == ["unknown", "worse", "unknown", "same"]
    assert np.isnan(found.expected).tolist() == [True, False, False, False]
    assert (newest(values[-1:]).whole_change, set(newest(values[-1:]).verdicts)) == (None, {"unknown"})


@pytest.mark.parametrize("which", [0, slice(None)])
@pytest.mark.parametrize("factor", [0.8, 1.25])
def test_a_new_level_is_expected_after_three_runs(which, factor):
    values = quiet(35)
    values[30:34, which] *= factor
    found = newest(values[:34])
    assert (found.whole_verdict, moved(found)) == ("same", {})
    assert found.expected == pytest.approx(values[33], rel=0.04)
    back = newest(values)
    assert (back.verdicts[0] if which == 0 else back.whole_verdict) == ("worse" if factor < 1 else "better")


@pytest.mark.parametrize("length", [1, 2])
def test_a_spike_leaves_no_trace(length):
    values = quiet()
    values[-1 - length - 1 : -2, 0] *= 3
    assert moved(newest(values[:-1])) == replayed(values) == {}
    values[-1, 0] *= 1.1
    assert moved(newest(values)) == {0: "worse"}


@pytest.mark.parametrize(("stepped", "series"), [(1, 1), (1, 2), (1, 10), (7, 10), (10, 10)])
def test_each_step_is_confirmed_by_its_third_run(stepped, series):
    values = quiet(32, series, noise=0.005)
    values[8:18, :stepped] *= 1.1
    values[13:18, :stepped] *= 2
    steps = {8: 1.1, 13: 2, 18: 0.5}
    assert replayed(values) == {
        (at, first): (first + 2, ratio) for at in range(stepped) for first, ratio in steps.items()
    }


def test_steps_of_counts_and_across_gaps():
    values = np.tile([3.0, 0, 3, 3], (16, 1))
    values[10:] = 4.5, 5, 6, 6
    values[[9, 11], 2] = np.nan
    assert replayed(values, [-1, -1, 1, 0]) == {(0, 10): (12, 1.5), (1, 10): (12, 5), (2, 10): (13, 2)}


def test_a_step_is_found_under_a_noisy_machines_shifts():
    values = quiet(40) * quiet(40, 1, noise=0.15)
    values[30:, 3] *= 1.2
    assert replayed(values) == {(3, 30): (32, 1.2)}


def test_any_history_gives_a_band_that_holds_exactly_what_is_the_same():
    chance = np.random.default_rng(0)
    for _ in range(150):
        pool = chance.choice([np.nan, 0, -2, 1, 1, 2, 3, 1e-300, 1e300], 4)
        shape = chance.integers(1, 30), chance.integers(0, 6)
        values = chance.choice(pool, shape) * chance.normal(1, chance.choice([0, 0.1]), shape)
        values[-1] = np.nan_to_num(values[-1])
        found = newest(values)
        assert [each == "same" for each in found.verdicts] == list(
            (found.low <= values[-1]) & (values[-1] <= found.high)
        )
        assert not (found.expected < found.low).any()
        assert not (found.expected > found.high).any()
        assert all(each.before != each.after for each in lasting_changes(values, -np.ones(shape[1])))
