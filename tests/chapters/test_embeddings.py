"""The chapter on embeddings. No exact value depends on the wording of the installed docstrings."""

import re

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

from lib import datasets, neighbours
from scripts.chapters import ROOT, cells
from tests.chapters.standard_errors import errors

CHAPTER = "12-embeddings"


@pytest.fixture
def chapter(chapter_run):
    return chapter_run(CHAPTER)[0].variables


def cell_with(words):
    found = cells(ROOT / "book" / f"{CHAPTER}.ipynb")
    return next(cell.source for cell in found if cell.cell_type == "code" and words in cell.source)


def contrast(lengths):
    return np.median(lengths.mean(axis=1) / np.sort(lengths)[:, 9])


def test_sizes_are_as_quoted(chapter, quoted):
    assert (len(chapter["queries"]), len(chapter["rows"])) == (273, 2000)
    assert (chapter["queries"] @ chapter["rows"].T).max() < 0.998
    assert quoted(f"{len(chapter['X']):,}", len(chapter["questions"]), len(set(chapter["y"])))


def test_search_by_cosine_is_search_by_euclidean_distance(chapter):
    Q = np.array(list(chapter["questions"].values()))
    ours = [chapter["search"](query)[:10] for query in Q]
    np.testing.assert_array_equal(ours, cdist(Q, chapter["X"]).argsort()[:, :10])
    assert chapter["names"][ours[0][0]] == "pandas.DataFrame.drop_duplicates"


def test_embeddings_answer_most_questions_of_both_kinds(numbers):
    assert (numbers("embeddings: everyday # of 12, technical #") > 6).all()


def test_keyword_search_runs_when_the_libraries_lack_some_names(chapter, monkeypatch, capsys):
    answers = set(chapter["manuals"]["answers"])
    monkeypatch.setattr(datasets, "summary", lambda name: "" if name in answers else name)
    exec(cell_with("TfidfVectorizer("), dict(chapter))
    assert "keywords: everyday 0 of 12, technical 0 of 12" in capsys.readouterr().out


def test_only_the_real_vectors_keep_their_contrast(chapter, quoted):
    def measured(name, d, seed):
        return contrast(
            chapter["distances"](*chapter["split"](chapter["tables"][name][:, :d], seed))
        )

    assert quoted(*(f"{measured(name, 384, 0):.2f}" for name in ["real", "shuffled"]))
    for seed in range(3):
        assert measured("real", 8, seed) == pytest.approx(measured("shuffled", 8, seed), rel=0.05)
        assert measured("shuffled", 384, seed) < 1.1 < 1.27 < measured("real", 384, seed)


def test_only_shuffled_relative_variance_is_two_over_d(numbers, quoted):
    (real, shuffled), law = numbers("v = #, #, # at"), 2 / np.array([24, 96, 384])
    np.testing.assert_allclose(shuffled, law, rtol=0.08)
    assert (np.diff(real / law) > 0).all() and real[-1] > 2.5 * law[-1]
    dimension, right = numbers("real: intrinsic dimension #, same module #")[0]
    assert quoted(f"{dimension:.0f}", f"{right:.0f}%")


def test_keywords_find_the_module_almost_as_often(numbers):
    real, _, keywords = numbers("same module #").ravel()
    assert abs(real - keywords) < 15


def test_shares_of_cosines_are_as_quoted(chapter, quoted):
    C = 1 - pdist(chapter["X"], "cosine")
    assert quoted(f"{np.mean(C > 0.4):.1%}", f"{np.mean(C > 0.2):.0%}", f"{np.median(C):.2f}")


def test_exact_law_of_the_cosine_fits_random_directions(chapter):
    points = np.random.default_rng(0).standard_normal((3000, 384))
    C = points[:, 0] / np.linalg.norm(points, axis=1)
    assert stats.kstest(C, chapter["random_cosine"].cdf).pvalue > 0.01


def test_pca_to_eight_raises_contrast_and_loses_neighbours(chapter, drawn, quoted):
    queries, rows = chapter["queries"], chapter["rows"]
    pca = PCA(8, svd_solver="covariance_eigh").fit(rows)
    short = cdist(pca.transform(queries), pca.transform(rows))
    kept = neighbours.recall(short.argsort()[:, :10], cdist(queries, rows).argsort()[:, :10])
    values, title = (
        [f"{kept:.0%}", f"{contrast(short):.2f}"],
        drawn(CHAPTER, "shrink", m=8).get_title(),
    )
    assert quoted(*values) and all(value in title for value in values)


@pytest.mark.parametrize("m", [8, 15, 40, 100])
def test_the_query_drawn_loses_about_as_many_neighbours_as_the_rest(drawn, curve, m):
    ax = drawn(CHAPTER, "shrink", m=m)
    returned, true = (curve(ax, label)[0] for label in ["returned", "true neighbour"])
    overall = int(re.search(r"recall (\d+)%", ax.get_title())[1]) / 100
    assert np.isin(true, returned).mean() == pytest.approx(overall, abs=0.15)


def test_bits_differ_exactly_when_g_points_into_a_wedge(drawn, states):
    for state in states(CHAPTER, "hyperplane"):
        ax = drawn(CHAPTER, "hyperplane", **state)
        direction = np.array([state["x"], state["y"]]) / np.hypot(state["x"], state["y"])
        one, other = (label.get_text()[-1] for label in ax.texts)
        assert (one != other) == ax.patches[0].get_path().contains_point(direction)


def test_share_of_differing_bits_is_the_angle_over_pi(drawn, curve):
    for seed in range(3):
        ax = drawn(CHAPTER, "bits", b=2000, seed=seed)
        for label in ["nearest row", "random row"]:
            angle, share = curve(ax, label)
            assert errors(share, angle / 180, 2000) < 4


def test_order_of_the_small_forms_holds_in_every_split(chapter, quoted):
    recall = chapter["results"].groupby("form")["recall"].agg(list)
    order = ["first 12", "PCA to 12", "hyperplanes", "signs", "PCA to 96", "rounded"]
    assert (np.diff(recall[order].tolist(), axis=0) > 0).all() and min(recall["rounded"]) > 0.98
    np.testing.assert_allclose(recall["PCA to 48, rounded"], recall["hyperplanes"], atol=0.03)
    signs = chapter["results"].query("form == 'signs'")
    assert quoted(f"{signs['re-ranked'].mean():.0%}", 384 * 4 // signs["bytes"].max())


def test_the_useless_match_scores_higher_than_many_right_answers(chapter, numbers, quoted):
    useless = numbers("place 1, cosine #").item()
    right = (chapter["manuals"]["Q"] * chapter["X"][chapter["answers"]]).sum(axis=1)
    assert quoted(f"{useless:.2f}") and np.mean(right < useless) > 1 / 3
    assert numbers("cosine #: numpy.any").item() > 0.97


def test_own_texts_are_searched_with_the_real_model(chapter, capsys):
    source = cell_with("my_texts = []").replace("my_texts = []", "").replace("# For example: ", "")
    exec(source, dict(chapter))
    assert capsys.readouterr().out.splitlines()[0].endswith("Bake for an hour.")


def test_a_hundred_own_texts_are_also_diagnosed(chapter, capsys):
    source = cell_with("my_texts = []").replace("my_texts = []", "my_texts = names[::22][:100]")
    exec(source, dict(chapter))
    assert "100 by 384 table, with cosine" in capsys.readouterr().out.lower()


def test_solutions_are_as_their_text_says(numbers, quoted):
    dot, distance, cosine = numbers("recall #, mean length #")
    assert dot[1] > 1.2 and distance[1] < 0.8 and max(dot[0], distance[0]) < cosine[0] == 1
    assert quoted(*(f"{numbers(f'{name}: #').item():.0f}%" for name in ["copies", "copied"]))
    for N, b in numbers("N = #: # bits"):
        middle = 5 * b / 12
        assert stats.binom.sf(middle - 1, b, 1 / 3) + N * stats.binom.cdf(middle, b, 0.5) < 0.01
