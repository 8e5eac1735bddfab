"""Time and memory at a usual size, and at ten times that size."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from typing import Any

import numpy as np
from scipy import sparse

from lib import lab
from lib.concentration import simulate_beyer, triangle_sides
from lib.diagnosis import diagnose
from lib.neighbours import describe, nearest
from lib.regression import htf_error, simulate_htf


def _jobs(times: int) -> Iterator[tuple[str, Callable[[], object]]]:
    table, size = np.random.default_rng(0).standard_normal, 1000 * times
    yield "simulate_htf, d = 10, N from 1000", partial(simulate_htf, 10, size, trials=1000, rng=0)
    yield (
        "simulate_htf, N = 1000, d from 10",
        partial(simulate_htf, 10 * times, 1000, trials=1000, rng=0),
    )
    yield "htf_error, d = 10, N from 1000", partial(htf_error, 10, size)
    yield (
        "simulate_beyer, d and N from 1000",
        partial(simulate_beyer, size, size, 0.1, trials=1000, rng=0),
    )
    yield "nearest, 3 columns, rows from 20,000", partial(nearest, table((20 * size, 3)), 10)
    yield "nearest, 100 columns, rows from 3000", partial(nearest, table((3 * size, 100)), 10)
    yield "nearest, 3000 rows, columns from 100", partial(nearest, table((3000, 100 * times)), 10)
    rows = 2 * size
    X, few = table((rows, 100)), np.arange(rows) * 5 // rows
    words = sparse.random_array((rows, 50_000), density=0.001, format="csr", rng=0)
    options: dict[str, dict[str, Any]] = {
        "1000 queries": {"X": X, "queries": table((1000, 100))},
        "1000 chosen rows": {"X": X, "rows": range(1000)},
        "5 groups": {"X": X, "groups": few},
        "Hamming": {"X": X > 0, "metric": "hamming"},
        "sparse, cosine": {"X": words, "metric": "cosine"},
    }
    for name, arguments in options.items():
        yield f"nearest, {name}, rows from 2000", partial(nearest, k=10, **arguments)
    yield "describe, 100 columns, rows from 1000", partial(describe, table((size, 100)))
    triangles = partial(triangle_sides, table((1000, 10)), count=200 * size, rng=0)
    yield "triangle_sides, count from 200,000", triangles
    X = table((5 * size, 784))
    yield "diagnose, 784 columns, rows from 5000", partial(diagnose, X, X[:, 0] > 0)


def _cost(job: Callable[[], object]) -> str:
    """The job's time, and its peak of Python's and NumPy's allocations beyond its input."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.perf_counter()
    job()
    return f"{1e3 * (time.perf_counter() - start):,.1f} ms, {peak / 1e6:,.1f} MB"


def report(wanted: Callable[[str], bool]) -> None:
    print("\n| Case | Usual size | Ten times |\n|---|---|---|")
    for (name, usual), (_, large) in zip(_jobs(1), _jobs(10), strict=True):
        if wanted(name):
            print(f"| {name} | {_cost(usual)} | {_cost(large)} |", flush=True)
    # The lab's tables have one size. A wrong answer costs most, as every slip is then tried.
    for check in lab.check_knn, lab.check_contrast, lab.check_accuracy, lab.check_repair:
        if wanted(check.__name__):
            with redirect_stdout(StringIO()):
                cost = _cost(partial(check, lambda table, *_: table))
            print(f"| {check.__name__}, a wrong answer | {cost} | |", flush=True)
