"""The verdicts of `diagnose` on tables whose truth is known, and its figures against others'."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.datasets import load_diabetes, load_iris, make_blobs
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from lib import lab
from lib.datasets import load
from lib.diagnosis import Measures, diagnose, findings, scoring, suspects
from lib.diagnosis.prepare import prepare
from lib.neighbours import hubness, intrinsic_dimension, nearest, relative_contrast

seeded = np.random.default_rng


def people(R, count, each, noise, d=10):
    """Repeated measurements in order, a coin toss for each person, and who is who."""
    who = np.arange(count * each) // each
    X = R.normal(size=(count, d))[who] + noise * R.normal(size=(len(who), d))
    return X, R.integers(2, size=count)[who], who


def tight_classes(R):
    X, _, who = people(R, 50, 10, 0.7, d=32)
    return X, who


def sorted_digits(R):
    X, y = load("digits")
    rows = np.concatenate([np.flatnonzero(y == digit)[:12] for digit in range(10)])
    return X[rows], y[rows]


def subjects_in_far_classes(R):
    X, _, who = people(R, 100, 5, 0.1)
    return X + 5 * (who[:, None] >= 50), who >= 50


def blobs(R):
    return make_blobs(400, centers=40, n_features=50, random_state=R.integers(1000))


def income(R):
    pay = R.integers(20000, 120000, 300)
    return pd.DataFrame(R.normal(size=(300, 4))).assign(income=pay), pay > 70000


def dummies(R):
    kinds = pd.DataFrame(R.integers(6, size=(200, 2))).astype(str)
    return pd.get_dummies(kinds).assign(z=R.normal(size=200)), kinds[0] < "3"


def survey(R):
    X = R.integers(2, size=(600, 4))
    return X, (X[:, 0] ^ X[:, 1]) == (R.random(600) < 0.9)


def sorted_by_y(R):
    X = R.normal(size=(300, 5))
    y = X[:, 0] + 0.5 * R.normal(size=300)
    return X[y.argsort()], np.sort(y)


def sorted_by_age(R):
    X = np.c_[np.sort(R.integers(20, 70, 300)), R.normal(size=(300, 4))]
    return X, X[:, 0] + R.normal(0, 5, 300)


def sorted_by_class_and_then_a_column(R):
    y = R.integers(2, size=300)
    X = R.normal(size=(300, 2)) + np.outer(y, [2, 0])
    order = np.lexsort((X[:, 0], y))
    return X[order], y[order]


def opening_hours(R):
    hour = R.integers(24, size=600)
    return np.c_[hour, R.integers(2, size=600)], (hour > 7) & (hour < 19)


def classes_named_in_a_column(R):
    X, y = tight_classes(R)
    return pd.DataFrame(X).assign(name=[None, *(f"kind {i}" for i in y[1:])]), y


def born_and_aged(R):
    age = R.uniform(20, 80, 300)
    born = (pd.Timestamp("2024") - pd.to_timedelta((365 * age).round(), "D")).astype(str)
    table = pd.DataFrame({"born": born, "age": age.astype(int), "mass": R.normal(70, 9, 300)})
    return table, age + R.normal(0, 15, 300) > 50


def sorted_by_grade(R):
    grade = np.sort(R.integers(4, size=200))
    return np.c_[grade, R.normal(size=200)], grade + R.normal(0, 0.5, 200)


def numbered_survey(R):
    X, y = survey(R)
    return pd.DataFrame(X).assign(row=range(600)), y


def walks(R):
    W = R.normal(size=(600, 6)).cumsum(axis=0)
    return pd.DataFrame(W[:, :5]).assign(year=1970 + np.arange(600) // 12), W[:, 5]


def walks_among_noise(R):
    X, y = walks(R)
    return X.assign(**{name: R.normal(size=600) for name in "abcde"}), y


def blurred_walks(R):
    W = R.normal(size=(600, 5)).cumsum(axis=0)
    return W[:, :4] / 8 + R.normal(0, 1.5, (600, 4)), W[:, 4]


def monthly_walks(R):
    X, y = walks_among_noise(R)
    return X.drop(columns="year").assign(month=np.arange(600) % 12), y


def short_walks(R):
    W = R.normal(size=(96, 6)).cumsum(axis=0)
    return W[:, :5], W[:, 5]


def patients(R):
    X, y, who = people(R, 100, 5, 0.4)
    order = R.permutation(500)
    return pd.DataFrame(X[order]).assign(patient_id=who[order]), y[order]


def patients_by_name(R):
    X, y = patients(R)
    return X.drop(columns="patient_id").assign(name=[f"P{i}" for i in X["patient_id"]]), y


def patients_by_number(R):
    X, y = patients(R)
    return X.rename(columns={"patient_id": "nr"}), y


def few_subjects(R):
    X, y, who = people(R, 16, 20, 0.5)
    order = R.permutation(320)
    return pd.DataFrame(X[order]).assign(Subject=[f"S{i}" for i in who[order]]), y[order]


def three_ill_patients(R):
    X, _ = patients(R)
    return X, X["patient_id"] < 3


def panel_by_year(R):
    W = R.normal(size=(20, 40, 5)).cumsum(axis=0).reshape(800, 5)
    year, state = np.divmod(np.arange(800), 40)
    return pd.DataFrame(W[:, :4]).assign(year=year, state=[f"s{i}" for i in state]), W[:, 4]


def shuffled_days(R):
    W = R.normal(size=(400, 6)).cumsum(axis=0)
    table = pd.DataFrame(W).assign(date=pd.date_range("2020", periods=400).astype(str))
    return table.sample(frac=1, random_state=R), 5


def people_in_order(R):
    return people(R, 20, 30, 0.5)[:2]


def noisy_people_by_number(R):
    X, y, who = people(R, 20, 30, 1.5)
    return pd.DataFrame(X).assign(nr=who), y


def noisy_people_by_subject(R):
    X, y = noisy_people_by_number(R)
    return X.rename(columns={"nr": "subject"}), y


def numbered(R):
    return pd.DataFrame(R.normal(size=(200, 10))).assign(record=range(200)), np.arange(200) < 100


def numbered_and_doubled(R):
    X, y = numbered(R)
    return pd.concat([X, X]), np.tile(y, 2)


def numbered_and_shuffled(R):
    X, y = numbered(R)
    rows = R.permutation(200)[:170]
    return X.iloc[rows], y[rows]


def numbered_by_day(R):
    X, y = numbered(R)
    return X.assign(record=X["record"] // 10), y


def near_copies(R):
    return lab.mystery_table(), "label"


def twenty_copies(R):
    X, y, _ = people(R, 30, 20, 0.01)
    order = R.permutation(600)
    return X[order], y[order]


def oversampled(R):
    rows = R.permutation(np.r_[np.arange(300), np.arange(10).repeat(29)])
    return R.normal(size=(300, 5))[rows], rows < 10


def graded(R):
    y = R.integers(3, size=200)
    grade = np.array(["low", "medium", "high"])[y]
    return pd.DataFrame(R.normal(size=(200, 3))).assign(grade=grade), y


def y_in_other_units(R):
    X = R.normal(size=(200, 3))
    return X, np.exp(-X[:, 2])


def y_rounded(R):
    y = R.lognormal(12, 0.5, 400)
    return pd.DataFrame(R.normal(size=(400, 5))).assign(thousands=(y / 1000).round()), y


def with_gaps(table):
    def with_gaps(R):
        X, y = table(R)
        return pd.DataFrame(X).mask(R.random(X.shape) < 0.1), y

    return with_gaps


def reason_for_leaving(R):
    left = R.random(400) < 0.5
    reason = np.where(left, R.choice(["price", "service", "moved"], 400), None)
    return pd.DataFrame(R.normal(size=(400, 5))).assign(reason=reason), left


HONEST = [tight_classes, sorted_digits, subjects_in_far_classes, blobs, income, dummies]
HONEST += [survey, numbered_survey, sorted_by_y, sorted_by_age]
HONEST += [sorted_by_class_and_then_a_column, opening_hours, classes_named_in_a_column]
HONEST += [born_and_aged, sorted_by_grade]
LEAKY = {
    walks: "row order",
    short_walks: "row order",
    walks_among_noise: "row order",
    people_in_order: "row order",
    noisy_people_by_number: "row order",
    noisy_people_by_subject: "groups='subject'",
    patients: "groups='patient_id'",
    three_ill_patients: "groups='patient_id'",
    patients_by_name: "groups='name'",
    patients_by_number: "groups='nr'",
    few_subjects: "groups='Subject'",
    panel_by_year: "groups='state'",
    shuffled_days: "sort the table by 'date'",
    numbered_by_day: "keep=['record']",
    numbered: "keep=['record']",
    numbered_and_doubled: "keep=['record']",
    numbered_and_shuffled: "keep=['record']",
    near_copies: "near copies",
    twenty_copies: "near copies",
    oversampled: "own copies",
    graded: "keep=['grade']",
    y_in_other_units: "keep=[2]",
    y_rounded: "keep=['thousands']",
    with_gaps(graded): "keep=['grade']",
    with_gaps(y_in_other_units): "keep=[2]",
    reason_for_leaving: "keep=['reason']",
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("table", HONEST)
def test_an_honest_table_is_useful_and_is_measured_whole(table, seed):
    X, y = table(seeded(seed))
    report = diagnose(X, y, rng=seed)
    assert (report.useful.verdict, report.rows_used) == ("yes", len(y))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("table", LEAKY)
def test_a_leak_gives_depends_and_is_named(table, seed):
    useful = diagnose(*table(seeded(seed)), rng=seed).useful
    assert useful.verdict == "depends" and LEAKY[table] in useful.text + useful.next_step


@pytest.mark.parametrize("table", [walks, people_in_order, patients, numbered, near_copies])
def test_sampling_a_long_table_hides_no_leak(table):
    report = diagnose(*table(seeded(0)), max_rows=100)
    assert (report.useful.verdict, report.rows_used) == ("depends", 100)
    assert LEAKY[table] in report.useful.text + report.useful.next_step


def test_a_sample_is_scored_against_the_whole_table():
    X, y = load("digits")
    assert diagnose(X, y, max_rows=100).raw.accuracy.value > 0.96


def test_a_rare_class_keeps_its_signal_in_a_sample():
    R = seeded(0)
    y = R.random(20_000) < 0.005
    assert (
        diagnose(R.normal(size=(20_000, 4)) + 1.2 * y[:, None], y).useful.verdict != "no evidence"
    )


def test_the_advised_argument_settles_the_verdict():
    R = seeded(1)
    assert diagnose(*patients(R), groups="patient_id").useful.verdict == "no evidence"
    assert diagnose(*patients(R), groups=range(500)).useful.verdict == "yes"
    assert diagnose(*numbered(R), keep=["record"]).useful.verdict == "yes"
    assert diagnose(*graded(R), keep=["grade"]).useful.verdict == "yes"
    assert diagnose(*patients_by_name(R), groups="name").useful.verdict == "no evidence"
    assert diagnose(*few_subjects(R), keep=["Subject"]).useful.verdict == "yes"
    days = shuffled_days(R)[0].sort_values("date")
    assert diagnose(days, 5, groups=days["date"].str[:7]).useful.verdict == "no evidence"


def test_a_coin_toss_for_each_group_is_no_evidence_however_few_the_groups():
    for seed in range(15):
        X, y, who = people(seeded(seed), 12, 15, 0.5)
        assert diagnose(X, y, groups=who).useful.verdict == "no evidence"


@pytest.mark.parametrize(
    ("table", "periods"),
    [(walks, 5), (walks, 25), (walks_among_noise, 25), (blurred_walks, 120), (monthly_walks, 50)],
)
def test_unrelated_walks_are_no_evidence_when_grouped_by_period(table, periods):
    for seed in range(20):
        X, y = table(seeded(seed))
        report = diagnose(X, y, groups=np.arange(600) * periods // 600)
        assert report.useful.verdict == "no evidence"


@pytest.mark.parametrize("seed", range(3))
def test_a_walk_that_does_drive_y_is_useful_when_grouped_by_period(seed):
    R = seeded(seed)
    X = R.normal(size=(300, 2)).cumsum(axis=0)
    y = X[:, 0] + R.normal(size=300)
    assert diagnose(X, y, groups=np.arange(300) // 60).useful.verdict == "yes"


def test_short_walks_that_drift_together_by_luck_still_depend_on_their_order():
    useful = diagnose(*short_walks(seeded(100)), rng=100).useful
    assert useful.verdict == "depends" and "row order" in useful.text


@pytest.mark.parametrize("seed", range(3))
def test_sites_in_runs_of_one_class_are_useful_when_grouped(seed):
    R = seeded(seed)
    site = np.arange(400) // 10
    y = site // 10 % 2
    X = R.normal(size=(400, 3)) + 1.5 * y[:, None]
    assert diagnose(X, y, groups=site).useful.verdict == "yes"


@pytest.mark.parametrize("seed", range(3))
def test_a_curve_that_every_subject_follows_is_useful_when_grouped(seed):
    subject, hour = np.divmod(np.arange(132), 11)
    y = np.sin(np.pi * hour / 10) + seeded(seed).normal(0, 0.2, 132)
    assert diagnose(hour[:, None], y, groups=subject).useful.verdict == "yes"


def test_a_column_with_one_odd_row_is_no_give_away_and_does_not_sort_the_table():
    X, _, who = people(seeded(0), 20, 30, 1.5)
    y = who + seeded(1).normal(0, 9, 600)
    report = diagnose(np.c_[X, y == y.max(), np.arange(600) == 0], y)
    assert not report.faults.target_columns and "Adjacent rows held out" in report.readings


@pytest.mark.parametrize(("notes", "flagged"), [(19, ()), (20, ("note",))])
def test_a_column_needs_twenty_cells_to_count_as_a_give_away(notes, flagged):
    y = np.arange(200) % 2
    table = pd.DataFrame(seeded(0).normal(size=(200, 3))).assign(note=pd.Series(y[:notes]))
    assert diagnose(table, y).faults.target_columns == flagged


def test_counts_that_fail_as_classes_are_advised_to_be_read_as_numbers():
    X = seeded(0).normal(size=(100, 3))
    assert "target='numbers'" in diagnose(X, np.arange(100) % 5).useful.next_step


def test_a_series_is_useful_for_rows_that_are_mixed_in_among_its_own():
    assert diagnose(*walks(seeded(0)), groups=range(600)).useful.verdict == "yes"


@pytest.mark.parametrize(("count", "verdict"), [(10, "yes"), (8, "no evidence")])
def test_groups_of_one_class_are_evidence_if_luck_sorts_them_under_twice_in_100(count, verdict):
    # Luck splits them rightly in 2 of 252 ways, or in 2 of 70.
    for seed in range(3):
        X, _, who = people(seeded(seed), count, 15, 1.5)
        y = who % 2
        assert diagnose(X + 5 * y[:, None], y, groups=who).useful.verdict == verdict


def test_neighbours_that_do_worse_than_a_constant_guess_are_no_evidence():
    # Most of each site's rows are of a class that no other site has. Trading sites does no better.
    site = np.arange(300) // 100
    y = np.where(np.arange(300) % 10, site, 3)
    X = seeded(0).normal(size=(300, 3)) + 1.5 * (y == 3)[:, None]
    report = diagnose(X, y, groups=site)
    assert report.readings["By the groups given"].score < 0
    assert report.useful.verdict == "no evidence"


def test_a_predictor_that_the_table_is_sorted_by_is_asked_about_and_can_be_kept():
    R = seeded(0)
    X = pd.DataFrame(R.normal(size=(300, 2))).assign(dose=np.sort(R.uniform(0, 10, 300)))
    y = X["dose"] + R.normal(size=300)
    useful = diagnose(X, y).useful
    assert useful.verdict == "depends" and "was sorted, pass keep=['dose']" in useful.next_step
    assert diagnose(X, y, keep=["dose"]).useful.verdict == "yes"


@pytest.mark.parametrize("sites", [2, 3])
def test_a_real_signal_survives_being_split_among_few_sites(sites):
    X, y = load("wine")
    assert diagnose(X, y, groups=np.arange(178) % sites).useful.verdict == "yes"


@pytest.mark.parametrize("seed", range(40))
def test_independent_noise_raises_no_alarm_and_is_never_useful(seed):
    R = seeded(seed)
    n, d = R.choice([25, 60, 300]), R.choice([1, 2, 3, 10, 100])
    X = [R.normal, R.uniform, R.exponential][seed % 3](size=(n, d))
    y = [np.arange(n) % 2, np.arange(n) < 3, R.normal(size=n), R.lognormal(0, 3, n)][seed % 4]
    report = diagnose(X, y)
    assert not report.warnings
    assert report.structure.verdict == report.useful.verdict == "no evidence"


@pytest.mark.parametrize(
    ("loss", "spread", "first", "falls"),
    [
        (0.11, 0, 0.9, True),
        (0.09, 0, 0.9, False),
        (0.06, 0, 0.1, True),
        (0.04, 0, 0.1, False),
        (0.31, 1, 0.9, True),
        (0.29, 1, 0.9, False),
    ],
)
def test_a_fall_is_a_tenth_or_half_the_score_and_three_standard_errors(loss, spread, first, falls):
    before = np.full(100, first)
    after = before - loss + spread * np.tile([1, -1], 50)
    scores = [scoring.Scored(None, None, None, None, credits) for credits in (after, before)]
    assert scores[0].falls_below(scores[1], strata=np.zeros(100, int)) == falls


def test_the_test_makes_999_shuffles_in_which_each_group_takes_the_rows_of_one_other():
    groups = seeded(0).permutation(np.arange(5).repeat([1, 2, 3, 4, 9]))
    shuffles = list(scoring._trades(groups, seeded(0)))
    assert len(shuffles) == 999
    for order in shuffles:
        pairs = np.unique(np.c_[groups, groups[order]], axis=0)
        assert sorted(pairs[:, 0]) == sorted(pairs[:, 1]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("apart", "copies"), [(0.45, ((0, 1),)), (0.6, ())])
def test_a_copy_is_under_half_the_way_to_the_next_row(apart, copies):
    X = np.eye(40)[:, 1:] * np.sqrt(0.5)  # The rows, all but the first, are 1 apart.
    X = np.c_[np.vstack([X[1], X[1:]]), np.zeros(40)]
    X[0, -1] = apart
    table = prepare(X, None, None, "auto", (), 20)
    sample = scoring.Sample(table, table.rows, 5, np.ones((2, 40)), {"metric": "euclidean"})
    groups = suspects.copies(sample, nearest(X, 21), by_chance=[2])
    assert (groups[0] == groups[1], len(set(groups))) == (bool(copies), 40 - len(copies))


@pytest.mark.parametrize(("each", "sets"), [(25, 0), (20, 30)])
def test_more_than_twenty_close_rows_are_a_cluster_and_not_copies(each, sets):
    X = people(seeded(0), 30, each, 0.01, d=50)[0]
    assert len(diagnose(X).faults.copies) == sets


@pytest.mark.parametrize(("shift", "found"), [(20, False), (22, True)])
def test_structure_needs_a_p_value_under_one_in_ten_thousand(shift, found):
    data = np.arange(170.0)
    assert (stats.mannwhitneyu(data, data + shift, alternative="less").pvalue < 1e-4) == found
    verdict = findings.structure(Measures(None, None, None, (data, data + shift))).verdict
    assert (verdict != "no evidence") == found


@pytest.mark.parametrize(("rows", "found"), [(480, True), (720, False)])
def test_identical_rows_are_copies_unless_a_quarter_of_shuffled_rows_have_one(rows, found):
    # Chance gives a copy to 1 - exp(-2 * rows / 2**12) of the shuffled rows: 21% or 30%.
    X = seeded(0).integers(2, size=(rows, 12)).repeat(2, axis=0)
    assert bool(diagnose(X).faults.copies) == found


@pytest.mark.parametrize(("lasting", "reading"), [(0.3, False), (0.5, True)])
def test_a_sorted_table_is_held_out_in_stretches_only_if_it_is_also_a_series(lasting, reading):
    R = seeded(0)
    X = people(R, 40, 20, np.sqrt(1 / lasting - 1), d=30)[0]
    report = diagnose(X, np.sort(R.normal(size=800)), max_rows=50)
    assert ("Adjacent rows held out" in report.readings) == reading


@pytest.mark.parametrize(
    ("metric", "p"), [("euclidean", 2), ("euclidean", 1), ("cosine", 2)], ids=str
)
def test_figures_for_classes_are_those_of_scikit_learn(metric, p):
    X, y = load("wine")
    report = diagnose(X, y, metric=metric, p=p)
    model = KNeighborsClassifier(1, metric="minkowski" if metric == "euclidean" else metric, p=p)
    stretch = np.concatenate([np.arange(size) * 5 // size for size in np.bincount(y)])
    for i, (measures, Z) in enumerate([(report.raw, X), (report.standardised, X / X.std(0))]):
        guess = y[model.fit(Z, y).kneighbors()[1][:, 0]]
        assert_allclose(measures.accuracy, [np.mean(guess == y), 71 / 178])
        assert_allclose(measures.balanced_accuracy, [balanced_accuracy_score(y, guess), 1 / 3])
        guess = cross_val_predict(model, Z, y, groups=stretch, cv=LeaveOneGroupOut())
        assert_allclose(report.readings["Adjacent rows held out"][i], np.mean(guess == y))
        figures = [measures.contrast.value, measures.dimension.value, measures.hubness.value]
        functions = relative_contrast, intrinsic_dimension, hubness
        assert_allclose(figures, [f(Z, metric=metric, p=p) for f in functions])
    assert_allclose(report.faults.variance_share, X.var(axis=0) / X.var(axis=0).sum())


@pytest.mark.parametrize("size", [1, 4, 150])
def test_r_squared_by_groups_is_that_of_scikit_learn(size):
    X, y = (part[:200] for part in load_diabetes(return_X_y=True))
    groups = np.arange(200) // size
    guess = cross_val_predict(KNeighborsRegressor(10), X, y, groups=groups, cv=LeaveOneGroupOut())
    assert_allclose(diagnose(X, y, groups=groups).raw.r_squared, [r2_score(y, guess), 0])


def test_the_score_is_the_weighted_share_of_matching_neighbours_above_chance():
    X, y = load("wine")
    Z, weights = X / X.std(axis=0), 1 / np.arange(1, 11)
    share = (y[cdist(Z, Z).argsort()[:, 1:11]] == y[:, None]) @ weights / weights.sum()
    chance = (np.bincount(y) - 1) / 178
    expected = (np.mean([share[y == c].mean() for c in range(3)]) - chance.mean()) / (
        1 - chance.mean()
    )
    assert_allclose(diagnose(X, y).readings["As given"].score, expected)


@pytest.mark.parametrize(("right", "verdict"), [(0.7, "weakly"), (0.75, "yes")])
def test_yes_needs_six_neighbours_in_ten_to_be_right(right, verdict):
    # Two rows on one side agree with probability 0.58 or 0.625.
    X = np.arange(2000)[:, None] % 2 + seeded(0).normal(0, 0.01, (2000, 3))
    y = (X[:, 0] > 0.5) == (np.arange(2000) // 2 % 100 < 100 * right)
    assert diagnose(X, y, groups=range(2000)).useful.verdict == verdict


@pytest.mark.parametrize(
    ("d", "verdict"), [(16, "yes"), (22, "somewhat"), (45, "somewhat"), (60, "barely")]
)
def test_noise_is_less_near_in_more_columns(d, verdict):
    assert diagnose(seeded(0).normal(size=(1000, d))).near.verdict == verdict


@pytest.mark.parametrize(("shared", "verdict"), [(0.15, "weakly"), (0.3, "yes")])
def test_a_common_factor_is_structure(shared, verdict):
    Z = seeded(0).normal(size=(500, 41))
    X = np.sqrt(shared) * Z[:, :1] + np.sqrt(1 - shared) * Z[:, 1:]
    assert diagnose(X).structure.verdict == verdict


@pytest.mark.parametrize(
    ("scales", "dominant"),
    [([11, 1, 1], (0,)), ([9, 1, 1], ()), ([100, 40, 1, 1], (0, 1)), ([100, 30, 1, 1], (0,))],
)
def test_the_dominant_columns_hold_nine_tenths_of_the_variance_and_dwarf_the_rest(scales, dominant):
    Z = seeded(0).normal(size=(100, len(scales)))
    assert diagnose(Z / Z.std(axis=0) * scales).faults.dominant_columns == dominant


@pytest.mark.parametrize("seed", range(3))
def test_independent_columns_of_text_share_no_structure(seed):
    R = seeded(seed)
    text = {"sex": R.choice(list("fm"), 300), "site": R.choice(list("abcd"), 300)}
    table = pd.DataFrame(R.normal(size=(300, 3))).assign(**text)
    assert diagnose(table).structure.verdict == "no evidence"
    assert diagnose(table.assign(town=table["site"] + "x")).structure.verdict == "yes"


def test_a_rare_class_decides_the_advised_scaling_as_much_as_a_common_one():
    R = seeded(0)
    y = R.random(2000) < 0.02
    X = R.normal(size=(2000, 3)) * [1, 1000, 1000] + np.outer(y, [2.5, 0, 0])
    assert "standardised" in diagnose(X, y).useful.next_step


def test_the_better_scaling_is_advised():
    assert "standardised" in diagnose(*load("wine")).useful.next_step
    X = seeded(0).normal(size=(200, 20)) * ([1] + [0.01] * 19)
    assert "raw" in diagnose(X, X[:, 0] > 0).useful.next_step


def test_copies_and_outliers_go_by_their_row_in_the_table_as_given():
    X = seeded(0).normal(size=(400, 20))
    X[0], X[7], X[30] = np.nan, X[3], -999
    report = diagnose(X[:, :3])
    assert (3, 7) in report.faults.copies and report.faults.duplicate_rows == 1
    assert re.search(r"pairs are \(3, 7\).*contrast: 30\.", " ".join(str(report).split()))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "hamming"])
def test_a_sparse_table_gives_the_figures_of_the_dense_one(metric):
    R = seeded(0)
    X = R.random((100, 300)) * (R.random((100, 300)) < 0.05)
    X[:, 0], X[-1, 1:] = np.arange(100), X[0, 1:]
    y = np.arange(100) < 50
    ours, theirs = (diagnose(table, y, metric=metric) for table in (sparse.csc_matrix(X), X))
    assert (ours.faults.counter_columns, ours.faults.duplicate_rows) == ((0,), 1)
    assert list(ours.readings) == list(theirs.readings)
    assert_allclose(list(ours.readings.values()), list(theirs.readings.values()))
    assert_allclose(ours.standardised.contrast.value, theirs.standardised.contrast.value)
    assert metric in str(ours).lower()


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_units_and_offsets_do_not_change_the_report(scale, offset):
    X = seeded(0).normal(size=(100, 20))
    y = X[:, 0] + X[:, 1]
    assert str(diagnose(X * scale + offset, y * scale + offset)) == str(diagnose(X, y))


def test_the_printed_report_fits_80_columns_and_gives_one_piece_of_advice():
    text = str(diagnose(*load_iris(return_X_y=True)))
    assert max(map(len, text.splitlines())) <= 80 and text.count("Next:") == 1


def test_names_cells_and_classes_stay_text_in_the_html():
    X, y = patients(seeded(0))
    X = X.rename(columns={"patient_id": "<h1>{a} & $b$ id"}).assign(note="<h1>c")
    root = ElementTree.fromstring(diagnose(X, np.where(y, "<h1>d", "e"))._repr_html_())
    text = "".join(root.itertext())
    assert all(words in text for words in ["By '<h1>{a} & $b$ id'", "'<h1>c'", "'<h1>d'"])
    assert root.find(".//h1") is None and all(th.get("scope") for th in root.iter("th"))


def test_the_plot_shows_the_distances_to_neighbour_k():
    (X, _), ax = load("wine"), Figure().subplots()
    diagnose(X).draw(ax)
    ratios = ax.lines[0].get_xdata()[1:] / np.sort(np.sort(cdist(X, X))[:, 10])
    assert_allclose(ratios, ratios[0])
    assert_allclose(np.median(ax.lines[1].get_xdata()[1:]), 1)


def test_constant_columns_and_the_dominant_share_are_reported():
    X = np.column_stack([load("wine").X, np.ones(178)])
    faults = diagnose(X).faults
    assert faults.constant_columns == (13,)
    assert_allclose(faults.dominant_share, X[:, 12].var() / X.var(axis=0).sum())
