"""A table as people save it gives the clean table's result, or a message that names the cause."""

from io import StringIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist

from lib.diagnosis import diagnose
from lib.neighbours import loo_accuracy

R = np.random.default_rng(0)
X = R.normal(size=(100, 3))
TREES = pd.DataFrame(X * [2, 1, 300] + [8, 5, 2500], columns=["length", "width", "mass"]).round(2)
TREES["kind"] = np.where(X[:, 0] > 0, "oak", "elm")
CSV = TREES.to_csv(index=False)


def from_csv(text):
    return diagnose(pd.read_csv(StringIO(text)), "kind")


def words(report):
    return " ".join(str(report).split())


def with_cell(column, value, table=TREES):
    return table.assign(**{column: table[column].astype(object).mask(table.index == 4, value)})


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        (CSV.replace("\n", ",\n"), "Empty columns are left out (1): 'Unnamed: 4'"),
        (CSV.replace("\n", "\n,,,\n", 2), "are left out (2): 0, 2."),
        (CSV + "1,2,3,\n", "lack y are left out (1): 100."),
        (TREES.assign(remark="seen").to_csv(index=False), "one-hot coded (1): 'remark'"),
        (TREES.assign(name=[f"t{i}" for i in range(100)]).to_csv(index=False), "holds 't0'"),
        (TREES.to_csv(), "ID is not a measurement: 'Unnamed: 0'"),
        (TREES.to_csv(index_label="treeID"), "ID is not a measurement: 'treeID'"),
    ],
    ids=lambda text: text[:20],
)
def test_clutter_is_stated_and_changes_no_figure(text, stated):
    report, clean = from_csv(text), from_csv(CSV)
    assert report.readings == clean.readings and stated in words(report)
    assert report.raw.contrast.value == pytest.approx(clean.raw.contrast.value)


def test_text_is_one_hot_coded_and_gaps_get_the_median():
    soil = pd.Series(R.choice(["clay", "sand", "peat", None], 100))
    table = TREES.assign(soil=soil, width=TREES["width"].mask(TREES.index < 7))
    before = table.copy()
    by_hand = pd.get_dummies(table, columns=["soil"]).fillna({"width": table["width"].median()})
    report = diagnose(table, "kind")
    assert report.readings == diagnose(by_hand, "kind").readings
    assert f"Missing cells ({7 + soil.isna().sum()})" in words(report) and table.equals(before)


@pytest.mark.parametrize(("values", "measured"), [(20, True), (21, False)])
def test_text_of_more_than_twenty_values_is_left_out(values, measured):
    report = diagnose(TREES.assign(town=[f"t{i % values}" for i in range(100)]))
    assert ("town" in report.faults.variance_share) == measured


def test_numbers_among_many_kinds_of_text_are_codes():
    tickets = [*"abc", *map(str, range(97))]
    with pytest.raises(ValueError, match="row 0 has 'a'"):
        diagnose(TREES.assign(ticket=tickets))
    assert "left out (1): 'ticket'" in words(diagnose(TREES.assign(ticket=[*tickets[:-1], "d"])))


@pytest.mark.parametrize(
    ("name", "is_id"),
    [("id", True), ("Patient ID", True), ("userId", True), ("acid", False), ("width2", False)],
)
def test_an_id_is_known_by_its_name_and_can_be_kept(name, is_id):
    table = TREES.assign(**{name: R.permutation(100)})
    assert diagnose(table).faults.id_columns == (name,) * is_id
    assert name in diagnose(table, keep=[name]).faults.variance_share


@pytest.mark.parametrize("spelling", ["OAK", "oak.", "ｏａｋ"])
def test_classes_are_counted_so_that_a_misspelt_one_shows(spelling):
    table = with_cell("kind", spelling)
    report = words(diagnose(table, "kind"))
    assert all(f"{kind!r} ({size})" in report for kind, size in table.value_counts("kind").items())
    assert "spellings of the same word" in report


@pytest.mark.parametrize("spelling", [" ch\u00eane ", "che\u0302ne"])
@pytest.mark.parametrize("y", ["kind", "length"])
def test_text_that_looks_the_same_is_the_same(spelling, y):
    table = TREES.replace("oak", "ch\u00eane")
    retyped = with_cell("kind", spelling, table)
    assert str(diagnose(retyped, y)) == str(diagnose(with_cell("kind", "ch\u00eane", table), y))


@pytest.mark.parametrize(
    ("y", "target", "read_as"),
    [
        (np.arange(100) % 3, "auto", "3 classes"),
        (np.arange(100) % 25, "auto", "25 classes"),
        (np.arange(100) % 3, "numbers", "numbers"),
        (np.arange(100) % 3 / 2, "auto", "numbers"),
        (R.geometric(0.05, 100), "auto", "numbers"),
        (np.arange(100) % 70, "classes", "70 classes"),
        (["a", 1] * 50, "auto", "2 classes"),
        (pd.Series(["a", "b"] * 50, dtype="category"), "auto", "2 classes"),
        (pd.Series([True, False] * 50, dtype="boolean"), "auto", "2 classes"),
        (X[:, [1]] + X[:, [2]], "auto", "numbers"),
    ],
)
def test_the_report_says_how_it_read_y(y, target, read_as):
    assert f"y is read as {read_as}" in words(diagnose(X, y, target=target))


def test_arrow_tables_give_the_report_of_the_plain_table():
    backed = pd.read_csv(StringIO(CSV), dtype_backend="pyarrow")
    for table in backed, pa.Table.from_pandas(TREES):
        assert str(diagnose(table, "kind")) == str(diagnose(TREES, "kind"))


@pytest.mark.parametrize(
    "kind", [pa.bool_(), pa.float64(), pa.string(), pa.dictionary(pa.int8(), pa.string())], ids=str
)
def test_y_and_groups_may_have_any_of_arrows_types(kind):
    y, groups = X[:, 0] > 0, X[:, 1] > 0
    arrow = [pa.array(column).cast(getattr(kind, "value_type", kind)) for column in (y, groups)]
    theirs = [pd.Series(column.cast(kind), dtype=pd.ArrowDtype(kind)) for column in arrow]
    assert loo_accuracy(X, theirs[0], groups=theirs[1]) == loo_accuracy(X, y, groups=groups)
    assert (
        diagnose(X, theirs[0], groups=theirs[1]).readings == diagnose(X, y, groups=groups).readings
    )


def test_a_list_of_rows_and_a_masked_array_are_tables():
    assert str(diagnose(X.tolist())) == str(diagnose(X))
    mixed = with_cell("width", np.nan).set_axis(range(4), axis=1)
    assert str(diagnose(mixed.to_numpy().tolist(), 3)) == str(diagnose(mixed, 3))
    assert "Missing cells" in words(diagnose(np.ma.masked_greater(X, 2)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace(",", ";"), "read are 'length;width;mass;kind'.*sep="),
        ("Trees,,,\n" + CSV, "read are 'Trees', 'Unnamed: 1'.*skiprows="),
        (CSV.splitlines()[0], r"too few rows.*\(0, 4\)"),
        (CSV.upper(), "y='kind' names no column.*'KIND'"),
        (TREES.assign(mass=TREES["mass"].map("{:,}".format)).to_csv(), "'mass'.*row 0 has '2,"),
        (with_cell("mass", "-", with_cell("width", "?")).to_csv(), r"row 4 has '\?'.*\n.*'mass'"),
    ],
    ids=lambda text: text[:20],
)
def test_an_ambiguous_file_is_refused_with_its_cause(text, message):
    with pytest.raises(ValueError, match=message):
        from_csv(text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": cdist(X, X)}, "matrix of distances"),
        ({"X": pd.DataFrame({"vector": list(X)})}, "'vector' holds vectors.*np.stack"),
        ({"X": pd.Series(list(X))}, "np.stack"),
        ({"X": [[1, 2], [3]]}, "different lengths"),
        ({"X": TREES.assign(width=np.inf)}, "infinite values.*'width'"),
        ({"X": TREES[["mass", "mass"]]}, "more than one column named 'mass'"),
        ({"X": TREES[["kind"]], "y": "kind"}, "nothing to measure"),
        ({"X": X[:5]}, "too few rows: 5; give it at least 20"),
        ({"X": np.ones((50, 2))}, "only constant columns"),
        ({"X": X * (np.arange(100) != 77)[:, None], "metric": "cosine", "max_rows": 20}, "row 77"),
        ({"X": np.r_[[[np.nan] * 3], X, [[0] * 3]], "metric": "cosine"}, "row 101 is all zeros"),
        ({"X": with_cell("mass", "?"), "y": "mass"}, r"y holds numbers, but row 4 has '\?'"),
        ({"X": TREES[::-1], "y": TREES["kind"]}, "different order"),
        ({"y": [0, 1]}, "one value for each of the 100 rows"),
        ({"y": np.ones(100)}, "y has one value"),
        ({"y": np.full(100, np.inf)}, "y has missing or infinite"),
        ({"y": [f"t{i}" for i in range(100)]}, "two classes of two or more rows"),
        ({"y": ["a", "b"] * 50, "target": "numbers"}, "y does not hold numbers"),
        ({"y": pd.date_range("2020-01-01", periods=100)}, "y holds dates"),
        ({"groups": [None] + [1] * 99}, "groups has missing"),
        ({"y": X[:, 0], "groups": np.arange(100) < 3}, "only 3 rows outside"),
        ({"groups": "site"}, "groups='site' names no column"),
        ({"keep": ["age"]}, "keep must be a list of columns"),
        ({"target": "labels"}, "target must be"),
        ({"metric": "jaccard"}, "metric must be"),
        ({"k": 1}, "k must be"),
        ({"k": X}, "k must be"),
        ({"max_rows": 5}, "max_rows must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        diagnose(**{"X": X} | arguments)
