import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from lib.datasets import load
from lib.neighbours import (
    describe,
    hubness,
    intrinsic_dimension,
    loo_accuracy,
    nearest,
    recall,
    relative_contrast,
)


def all_distances(X, p=2):
    distances = cdist(X, X, "chebyshev") if p == np.inf else cdist(X, X, "minkowski", p=p)
    np.fill_diagonal(distances, np.inf)
    return distances


def literal_distances(A, B, metric, p=2):
    if metric == "hamming":
        return (A[:, None] != B).sum(axis=2).astype(float)
    if metric == "cosine":
        return cdist(A, B, "cosine")
    return cdist(A, B, "chebyshev") if p == np.inf else cdist(A, B, "minkowski", p=p)


def assert_exact(found, X, k, p=2, scale=1):
    truth = all_distances(X, p) * scale
    assert_allclose(found.distances, np.sort(truth)[:, :k], rtol=1e-11)
    assert_allclose(np.take_along_axis(truth, found.indices, 1), found.distances, rtol=1e-11)
    assert np.diff(np.sort(found.indices)).all()


def padded(X, d=30):
    return np.pad(X, ((0, 0), (0, d - X.shape[1])))


def kept_sparse(X):
    """Enough empty columns that the table is searched as a sparse one."""
    return sparse.hstack([sparse.csr_array(X), sparse.csr_array((len(X), 30 * X.shape[1]))])


FORMS = [np.asarray, padded, kept_sparse]
FRAME = pd.DataFrame({"a": [1, 2], "b": [3, 5]})


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("offset", "dtype"), [(1e9, np.float64), (10_000, np.float32)])
def test_an_offset_does_not_change_distances(form, offset, dtype):
    X = (offset + np.array([[0], [1], [3]])).astype(dtype)
    assert_array_equal(nearest(form(X)).distances, [[1], [1], [2]])


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_integers_too_large_for_a_float_keep_their_differences(form):
    X = 1_700_000_000_000_000_000 + np.array([[0], [1], [3]])
    assert_array_equal(nearest(form(X)).distances, [[1], [1], [2]])


def test_huge_floats_on_both_sides_of_zero_keep_their_differences():
    found = nearest([[-1e20], [1e17], [1e17 + 64], [1e17 + 1024]])
    assert found.distances[1:].ravel().tolist() == [64, 64, 960]


def test_a_timestamp_sized_offset_leaves_breast_cancer_neighbours_right():
    X = load("breast cancer").X
    X[:, 0] += 1.7e9
    assert_array_equal(nearest(X, 5).indices, np.argsort(all_distances(X))[:, :5])


@pytest.mark.parametrize("form", [np.asarray, kept_sparse])
@pytest.mark.parametrize("gap", [1e3, 1e6, 1e12])
def test_far_apart_groups_have_the_neighbours_of_direct_differences(form, gap):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 30)) + gap * rng.normal(size=(3, 30))[rng.integers(3, size=600)]
    assert_array_equal(nearest(form(X), 4).indices, np.argsort(all_distances(X))[:, :4])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("p", [0.5, 1, 2, 3, np.inf])
@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e160, 1e300])
def test_distances_scale_with_the_data(form, p, scale):
    X = np.random.default_rng(0).normal(size=(60, 3))
    assert_exact(nearest(form(X * scale), 3, p=p), X, 3, p, scale)


@pytest.mark.parametrize("form", FORMS)
def test_tiny_distances_survive_beside_huge_ones(form):
    X = np.array([[0], [1e-200], [3e-200], [1e200]])
    assert_allclose(nearest(form(X)).distances.ravel(), [1e-200, 1e-200, 2e-200, 1e200])


@pytest.mark.parametrize("form", FORMS)
def test_a_copy_is_at_distance_zero_and_no_row_is_its_own_neighbour(form):
    distances, indices = nearest(form(np.array([[0.0], [-0.0], [5.0]])))
    assert_array_equal(distances.ravel(), [0, 0, 5])
    assert_array_equal(indices.ravel()[:2], [1, 0])


@pytest.mark.parametrize(
    "X",
    [
        np.array([[1], [2]], dtype=np.uint8),
        np.array([[True], [False]]),
        np.array([[1], [2]], dtype=np.float16),
        np.array([[1], [2.0]], dtype=object),
        [[1], [2]],
        sparse.coo_matrix(np.array([[1], [2]], dtype=np.uint8)),
        pd.DataFrame({"a": pd.array([1, 2], dtype="Int8"), "b": [True, True], "c": [0.5, 0.5]}),
    ],
)
def test_every_kind_of_table_gives_distance_one(X):
    assert_array_equal(nearest(X).distances, [[1], [1]])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("p", [1000, 1e300, np.inf])
@pytest.mark.parametrize("size", [1, 0.01])
def test_a_huge_order_gives_the_largest_gap(form, p, size):
    X = size * np.array([[0, 0], [3, 4]])
    assert_allclose(nearest(form(X), p=p).distances, 4 * size)


@pytest.mark.parametrize("seed", range(120))
def test_random_awkward_tables_agree_with_direct_differences(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.choice([2, 7, 90, 300, 600]), rng.choice([1, 2, 4, 9, 25])
    X = rng.standard_t(rng.choice([1, 30]), size=(n, d))
    if rng.random() < 0.4:
        X = np.round(X) * rng.choice([1, 0.1])
    if rng.random() < 0.4:
        X = X[rng.integers(n // rng.choice([2, 50]) + 1, size=n)]
    if rng.random() < 0.4:
        X += rng.integers(3, size=(n, 1)) * 10.0 ** rng.integers(12)
    k, p = min(rng.choice([1, 3, 40]), n - 1), rng.choice([0.5, 1, 2, 2, 2, 2, 3, np.inf])
    form = kept_sparse if rng.random() < 0.3 and n < 600 else np.asarray
    assert_exact(nearest(form(X), k, p=p), X, k, p)


@pytest.mark.parametrize("seed", range(120))
def test_every_metric_agrees_with_a_literal_search_for_queries_and_across_groups(seed):
    rng = np.random.default_rng(seed)
    n, d, k = rng.choice([20, 300, 800]), rng.choice([1, 3, 9, 70]), rng.choice([1, 4, 12])
    metric = ["euclidean", "cosine", "hamming"][seed % 3]
    p = rng.choice([0.5, 1, 2, 2, np.inf]) if metric == "euclidean" and d < 70 else 2
    rows = rng.normal(size=(n + 50, d))
    if metric == "hamming" or rng.random() < 0.4:
        rows = np.round(rows * rng.choice([0.5, 2, 300]))
    if rng.random() < 0.3:
        rows = rows[rng.integers(8, size=n + 50)]
    rows[~rows.any(axis=1)] = 1
    X, Q = rows[np.argsort(rows[:n, 0])], rows[n:]
    form = kept_sparse if n < 800 and rng.random() < 0.4 else np.asarray
    groups = [None, np.arange(n), np.arange(n) * 5 // n, np.arange(n) // 3][seed % 4]
    if groups is None:
        truth = literal_distances(Q, X, metric, p)
        found = nearest(form(X), k, queries=form(Q), metric=metric, p=p)
    else:
        truth = np.where(groups[:, None] == groups, np.inf, literal_distances(X, X, metric, p))
        found = nearest(form(X), k, groups=groups, metric=metric, p=p)
    close = {"rtol": 1e-11, "atol": 1e-14 * (metric == "cosine")}
    assert_allclose(found.distances, np.sort(truth)[:, :k], **close)
    assert_allclose(np.take_along_axis(truth, found.indices, 1), found.distances, **close)
    assert np.diff(np.sort(found.indices)).all()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e300])
def test_shortlists_keep_tiny_distances_beside_large_ones(form, scale):
    X = np.random.default_rng(0).normal(size=(200, 2))
    found = nearest(form(np.vstack([X * scale, [[1e301, 0]]])), 2)
    assert_allclose(found.distances[:-1], scale * np.sort(all_distances(X))[:, :2], rtol=1e-11)


def test_a_query_may_list_every_row_and_finds_its_own_copy():
    distances, indices = nearest([[0], [5]], 2, queries=sparse.csr_array([[5]]))
    assert (distances.tolist(), indices.tolist()) == ([[0, 5]], [[1, 0]])


def test_huge_integers_in_queries_are_counted_from_the_same_origin():
    distances, indices = nearest(2**62 + np.array([[0], [5]]), queries=[[2**62 + 4]])
    assert (distances.item(), indices.item()) == (1, 1)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rows", [[5, 700, 5], range(0, 800, 3), []])
def test_chosen_rows_have_the_neighbours_that_a_search_of_all_gives_them(form, rows):
    X, groups = form(np.random.default_rng(0).integers(4, size=(800, 2))), np.arange(800) // 90
    expected = np.array(nearest(X, 3, groups=groups))[:, list(rows)]
    assert_array_equal(nearest(X, 3, groups=groups, rows=rows), expected)


def test_groups_may_be_any_labels():
    X = [[0], [1], [5]]
    assert nearest(X, groups=["a", "a", "b"]).indices.ravel().tolist() == [2, 2, 1]
    assert loo_accuracy(X, [0, 0, 1], groups=pd.Series(["a", "a", "b"], dtype="category")) == 0


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_cosine_distance_ignores_length(scale):
    X = scale * np.array([[0.1, 0.7], [0.3, 2.1], [-7, 1], [-0.1, -0.7]])
    assert_allclose(nearest(X, 3, metric="cosine").distances[0], [0, 1, 2])


@pytest.mark.parametrize("n", [5, 30, 300])
@pytest.mark.parametrize(
    "options", [{}, {"p": 1}, {"p": 3}, {"p": np.inf}, {"metric": "cosine"}], ids=str
)
def test_distances_that_differ_only_by_rounding_make_no_hubs(n, options):
    E = np.eye(n if options.get("p") != 3 else min(n, 60))
    assert hubness((E - E.mean(0)) / E.std(0), k=3, **options) == 0


@pytest.mark.parametrize("n", [12, 400])
def test_the_corners_of_a_polygon_tie_as_a_tree_measures_them(n):
    angle = 2 * np.pi * np.arange(n) / n
    X = np.column_stack([np.cos(angle), np.sin(angle)])
    seat = np.random.default_rng(0).permutation(n)
    sides = (np.arange(n)[:, None] + [-1, 1]) % n
    first = ((seat[sides] - seat[:, None]) % n).argmin(axis=1)
    assert_array_equal(nearest(X).indices[:, 0], sides[np.arange(n), first])


def test_distances_that_differ_in_the_eleventh_digit_are_not_tied():
    X = [[0], [1], [-1 - 1e-11]]
    assert {nearest(X, rng=seed).indices[0, 0] for seed in range(20)} == {1}


def test_multiples_of_one_row_make_no_hubs_under_cosine():
    rng = np.random.default_rng(0)
    assert abs(hubness(rng.random((500, 1)) * rng.normal(size=7), metric="cosine")) < 0.5


@pytest.mark.parametrize("form", [np.asarray, kept_sparse])
def test_hamming_ties_follow_the_seating_plan(form):
    X = np.random.default_rng(0).integers(3, size=(700, 12))
    seat = np.random.default_rng(0).permutation(700)
    truth = literal_distances(X, X, "hamming") + 99 * np.eye(700)
    expected = np.lexsort(((seat - seat[:, None]) % 700, truth))[:, :5]
    assert_array_equal(nearest(form(X), 5, metric="hamming").indices, expected)


@pytest.mark.parametrize("d", [255, 256, 300])
def test_hamming_distance_can_reach_every_column(d):
    X = np.arange(200)[:, None] * np.ones(d)
    assert (nearest(X, groups=np.arange(200) % 2, metric="hamming").distances == d).all()


@pytest.mark.parametrize("d", [5, 12])
def test_larger_tables_are_exact_whichever_method_is_chosen(d):
    X = np.random.default_rng(d).random((2500, d)) * 0.5 ** np.arange(d)
    assert_exact(nearest(X, 3), X, 3)


@pytest.mark.parametrize("p", [1, 2, np.inf])
@pytest.mark.parametrize("levels", [2, 5])
def test_all_methods_break_ties_alike(p, levels):
    X = np.random.default_rng(0).integers(levels, size=(1000, 3))
    seat = np.random.default_rng(7).permutation(1000)
    expected = np.lexsort(((seat - seat[:, None]) % 1000, all_distances(X, p)))[:, :9]
    for form in FORMS:  # Three columns are searched by a tree, and the other forms by a scan.
        assert_array_equal(nearest(form(X), 9, p=p, rng=7).indices, expected)


@pytest.mark.parametrize("p", [0.5, 1, 2])
@pytest.mark.parametrize(
    "X", [np.eye(12), np.eye(150), 0.1 * np.eye(150) + 7, sparse.eye(400), np.ones((300, 2))]
)
def test_when_all_distances_tie_every_row_is_chosen_equally_often(X, p):
    assert set(np.bincount(nearest(X, 10, p=p).indices.ravel())) == {10}
    assert hubness(X) == 0


def test_each_tied_row_is_as_likely_as_the_next():
    star = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
    chosen = [nearest(star, rng=seed).indices[0, 0] for seed in range(400)]
    assert stats.chisquare(np.bincount(chosen)[1:]).pvalue > 0.01


@pytest.mark.parametrize("X", [np.zeros((50_000, 2)), sparse.eye(5000), sparse.eye(500, 1_000_000)])
def test_memory_stays_far_below_a_table_of_all_pairs_or_all_cells(X):
    tracemalloc.start()
    with threadpool_limits(2):  # Each thread holds a block of its own.
        nearest(X, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([1, 2, 3], {}, "X must be a table.*reshape"),
        ([[1, 2], [3]], {}, "different lengths"),
        ([[1]], {}, "too few rows"),
        ([[1, np.nan], [2, 3]], {}, "missing values in column 1.*dropna"),
        ([[1, None], [2, 3]], {}, "missing values in column 1"),
        (np.ma.masked_equal([[1, 9], [2, 3]], 9), {}, "missing values in column 1"),
        (sparse.csr_array([[0, np.inf], [2, 3]]), {}, "infinite values.*column 1"),
        (pd.DataFrame({"a": pd.array([1, None])}), {}, "missing values in column 'a'"),
        (pd.DataFrame({"a": [1, 2], "town": ["x", "y"]}), {}, "text.*'town'.*get_dummies"),
        (pd.DataFrame({"day": pd.to_datetime(["2020", "2021"])}), {}, "dates.*'day'"),
        ([[1j], [2]], {}, "real numbers in column 0"),
        ([[1], [2]], {"k": 2}, "k must be below the 2 rows"),
        ([[1], [2]], {"k": 0}, "k must be"),
        ([[1], [2]], {"p": 0}, "p must be"),
        ([[1], [2]], {"p": np.nan}, "p must be"),
        ([[1, 1], [2, 2]], {"p": 1e-4}, "overflow; raise p"),
        ([[1], [2]], {"rng": "a"}, "rng must be"),
        ([[1], [2]], {"metric": "l2"}, "metric must be 'euclidean', 'cosine' or 'hamming'"),
        ([[1], [2]], {"metric": "cosine", "p": 1}, "p goes only with"),
        ([[1], [0]], {"metric": "cosine"}, "row 1 of X is all zeros"),
        ([[1], [2]], {"metric": "cosine", "queries": [[0]]}, "row 0 of queries is all zeros"),
        ([[1], [2]], {"k": [[3]]}, "queries=Q"),
        ([[1], [2]], {"k": pd.DataFrame([[3]])}, "queries=Q"),
        ([[1], [2]], {"k": 3, "queries": [[3]]}, "k must be at most the 2 rows"),
        ([[1], [2]], {"queries": [[1, 2]]}, "X's 1 columns, not 2"),
        ([[1], [2]], {"queries": [[np.nan]]}, "queries has missing values"),
        ([[1], [2]], {"queries": [[1]], "groups": [0, 1]}, "either queries or groups"),
        (FRAME, {"queries": FRAME[["b", "a"]]}, r"column 'b', 'a'; pass queries\[X.columns\]"),
        (FRAME, {"queries": FRAME.rename(columns={"b": "c"})}, "differ in column 'c'"),
        (FRAME, {"rows": [2]}, "rows must be a whole number from 0 to 1"),
        (FRAME, {"rows": [False, True]}, "row numbers; np.flatnonzero"),
        (FRAME, {"groups": [0]}, "groups must have one value for each of the 2 rows"),
        (FRAME, {"groups": [0, None]}, "groups has missing.*row 1"),
        (FRAME, {"groups": [7, 7]}, "only 0 rows outside"),
        (FRAME, {"groups": FRAME["a"][::-1]}, "same index in a different order"),
        (pd.Series([np.ones(3)] * 2), {}, "np.stack"),
        (pd.DataFrame({"v": [np.ones(3)] * 2}), {}, "vectors.*column 'v'.*np.stack"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, options, message):
    with pytest.raises(ValueError, match=message):
        nearest(X, **options)


@pytest.mark.parametrize("k", [2, 10, 50])
@pytest.mark.parametrize("d", [1, 2, 20])
def test_dimension_of_clean_data_is_the_levina_bickel_formula(d, k):
    X = np.random.default_rng(d).normal(size=(400, d))
    T = np.sort(all_distances(X))[:, :k]
    assert_allclose(intrinsic_dimension(X, k=k), 1 / np.log(T[:, -1:] / T[:, :-1]).mean())


@pytest.mark.parametrize("jitter", [0, 1e-12, 1e-6, 1e-4, 1e-3])
@pytest.mark.parametrize(
    ("rows", "times"), [(5, 1), (100, 1), (500, 1), (500, 5), (100, 14), (1, 200)]
)
def test_repeats_leave_a_square_two_dimensional(jitter, rows, times):
    rng = np.random.default_rng(0)
    square = rng.random((500, 2))
    repeats = np.tile(square[:rows], (times, 1)) + jitter * rng.normal(size=(rows * times, 2))
    assert intrinsic_dimension(np.vstack([square, repeats])) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_rows_that_are_close_by_chance_are_not_merged(d):
    for seed in range(10):
        X = np.random.default_rng(seed).random((300, d))
        T = nearest(X, 10).distances
        assert_allclose(intrinsic_dimension(X), 1 / np.log(T[:, -1:] / T[:, :-1]).mean())


def test_near_copies_do_not_lower_the_dimension_of_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 200))
    repeated = np.vstack([X, X[:5] + 0.01 * rng.normal(size=(5, 200))])
    assert_allclose(intrinsic_dimension(repeated), intrinsic_dimension(X))


def test_a_noisy_square_looks_high_dimensional_only_up_close():
    rng = np.random.default_rng(0)
    X = padded(rng.random((1000, 2)), 50) + 0.01 * rng.normal(size=(1000, 50))
    assert intrinsic_dimension(X, k=3) > 12
    assert intrinsic_dimension(X, k=300) == pytest.approx(2.2, abs=0.2)


def test_ties_give_no_more_dimensions_than_the_rows_span():
    assert intrinsic_dimension(np.eye(30)) == pytest.approx(29)
    assert intrinsic_dimension(np.indices((20, 20)).reshape(2, -1).T, k=4) == 2
    assert 1 < intrinsic_dimension(np.random.default_rng(0).random((500, 40)) < 0.03) <= 40


def test_identical_rows_have_no_dimension_to_estimate():
    with pytest.raises(ValueError, match="too few distinct rows"):
        intrinsic_dimension(np.ones((30, 2)))


def test_hubness_is_the_skewness_of_how_often_rows_are_chosen():
    X = np.random.default_rng(0).normal(size=(300, 50))
    counts = np.bincount(np.argsort(all_distances(X))[:, :7].ravel(), minlength=300)
    assert_allclose(hubness(X, k=7), stats.skew(counts))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("p", [0.5, 1, 2, np.inf])
def test_contrast_is_the_median_of_mean_over_kth_distance(form, p):
    X = 1e9 + np.random.default_rng(0).normal(size=(100, 8))
    T = np.sort(all_distances(X, p))[:, :-1]
    assert_allclose(relative_contrast(form(X), k=4, p=p), np.median(T.mean(1) / T[:, 3]))


def test_contrast_is_infinite_among_copies_and_one_where_all_distances_tie():
    assert relative_contrast(np.eye(3).repeat(20, axis=0)) == np.inf
    assert relative_contrast(np.ones((20, 3))) == 1
    assert relative_contrast(np.outer(np.arange(1, 31) / 7, [0.3, 0.7]), metric="cosine") == 1
    assert relative_contrast(np.eye(20)) == pytest.approx(1)


@pytest.mark.parametrize("k", [1, 4, 15])
def test_accuracy_is_that_of_a_literal_vote(k):
    X, y = load("wine")
    y = np.array(["a", "b", "c"])[y]
    votes = [Counter(y[row]).most_common(1)[0][0] for row in np.argsort(all_distances(X))[:, :k]]
    assert loo_accuracy(X, y, k=k) == np.mean(votes == y)


@pytest.mark.parametrize(
    ("y", "message"),
    [([0, 1], "each of the 3 rows"), ([0, None, 1], "missing.*row 1"), ("abc", "3 rows")],
)
def test_bad_labels_are_refused_with_their_cause(y, message):
    with pytest.raises(ValueError, match=message):
        loo_accuracy([[0], [1], [2]], y)


def test_accuracy_refuses_a_y_of_measurements():
    X = np.random.default_rng(0).random((30, 2))
    with pytest.raises(ValueError, match="y holds measurements"):
        loo_accuracy(X, X[:, 0])


def test_accuracy_refuses_a_bad_y_before_it_searches(monkeypatch):
    monkeypatch.setattr(
        "lib.neighbours.measures.nearest", lambda *_, **__: pytest.fail("searched first")
    )
    with pytest.raises(ValueError, match="y must have one value"):
        loo_accuracy(np.eye(5), [0, 1])


@pytest.mark.parametrize("metric", ["cosine", "hamming"])
def test_the_measures_follow_their_formulas_under_each_metric(metric):
    X = np.random.default_rng(0).integers(1, 9, size=(200, 40))
    T = np.sort(literal_distances(X, X, metric))[:, 1:]
    assert_allclose(relative_contrast(X, metric=metric), np.median(T.mean(1) / T[:, 9]))
    lengths = np.sqrt(T) if metric == "cosine" else T
    formula = 1 / np.log(lengths[:, 9:10] / lengths[:, :9]).mean()
    assert_allclose(intrinsic_dimension(X, metric=metric), min(formula, 40))


def test_a_sphere_is_two_dimensional_under_cosine():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    assert intrinsic_dimension(X, metric="cosine") == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("options", [{}, {"p": 1}, {"metric": "cosine"}, {"metric": "hamming"}])
def test_describe_gives_what_the_separate_calls_give(options):
    X = load("digits").X[np.arange(330) % 300]
    found, *measures = describe(X, k=5, **options)
    assert_array_equal(found, nearest(X, 5, **options))
    separate = [f(X, k=5, **options) for f in (relative_contrast, intrinsic_dimension, hubness)]
    assert measures == separate


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_accuracy_across_groups_is_scikit_learns_leave_one_group_out(metric):
    X, y = load("wine")
    groups = np.arange(len(X)) % 4
    model = KNeighborsClassifier(1, metric=metric)
    predicted = cross_val_predict(model, X, y, groups=groups, cv=LeaveOneGroupOut())
    assert loo_accuracy(X, y, groups=groups, metric=metric) == np.mean(predicted == y)


def test_a_tied_vote_goes_to_the_nearest_voter():
    assert loo_accuracy([[0], [1], [10], [11]], [3, 3, 1, 1], k=2) == 1


def test_a_column_of_nullable_booleans_is_a_column_of_classes():
    assert loo_accuracy([[0], [1], [5]], pd.Series([True, True, False], dtype="boolean")) == 2 / 3


def test_recall_is_the_share_of_true_neighbours_found():
    rng = np.random.default_rng(0)
    found, truth = rng.integers(-1, 20, size=(50, 8)), rng.random((50, 20)).argsort()[:, :5]
    hits = sum(len(set(a) & set(b)) for a, b in zip(found, truth, strict=True))
    assert recall(found, truth) == hits / 250


@pytest.mark.parametrize(
    ("found", "message"),
    [([[0.5]], "whole number"), ([[0], [1]], "one row a query"), (nearest(FRAME), "indices")],
)
def test_recall_refuses_anything_but_row_numbers(found, message):
    with pytest.raises(ValueError, match=message):
        recall(found, [[0]])
