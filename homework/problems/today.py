"""Problems on part three of the book: nearest neighbours today."""

from itertools import combinations
from math import cos, log, pi, sqrt
from statistics import fmean

from homework.problem import Values, clearly_less, problem, quantile, require, round_up, steps


@problem(
    "12-embeddings", d=[256, 384, 512, 768], common=steps(0.5, 0.9, 0.02), C=steps(0.3, 0.8, 0.05)
)
def is_it_similar(d: int, common: float, C: float) -> Values:
    r"""Is this cosine large?

    A model turns each text into a vector of length 1, in $d = <<d>>$ dimensions. One text has the
    cosine $C = <<C>>$ with a query.

    Q: Find the Euclidean distance between the two vectors. If unrelated texts had uniformly random
    directions, how many standard deviations above their mean cosine would $C$ be?
    A: The distance is $\sqrt{2 - 2C} = <<distance>>$. [1] Random cosines have mean 0 and variance
    $1/d$, so the answer is $C\sqrt{d} = <<score>>$. [1]

    Q: In fact the model's vectors have a mean $\mu$ of length $<<common>>$. Find the mean cosine
    of two independent texts. Are our text and query more similar than this?
    A: By independence, $\mathbb{E}(X_1 \cdot X_2) = \|\mu\|^2 = <<baseline>>$. [1] <<verdict>> [1]

    Q: A blog says: "With any model, a cosine above 0.7 means that two texts match." Explain what is
    wrong, and how you would choose a threshold.
    A: The cosine of unrelated texts depends on the model and on the collection, and it can itself
    be above 0.7. [1] Measure the cosines of random pairs, or of known matches and non-matches, in
    your own collection, and set the threshold from them. [1]
    """
    above = clearly_less(common**2, C)
    return {
        "distance": sqrt(2 - 2 * C),
        "score": C * sqrt(d),
        "baseline": common**2,
        "verdict": "Yes: their cosine is higher." if above else "No: their cosine is lower.",
    }


@problem("12-embeddings", b=range(128, 513, 32), h=range(25, 161, 3), goal=[1.5, 1.2, 0.8])
def angle_from_bits(b: int, h: int, goal: float) -> Values:
    r"""An angle from bits.

    Each vector is stored as $b = <<b>>$ bits. A bit says on which side of a random hyperplane
    through the origin the vector lies, and the hyperplanes are independent. The strings of two
    vectors differ in $<<h>>$ bits.

    Q: Estimate the angle between the vectors, in degrees, and its cosine.
    A: A bit differs with probability $p = \theta/180$, and we estimate $p$ by
    $<<h>>/<<b>> = <<p>>$. So $\theta$ is about $<<angle>>$ degrees. [1] The cosine is
    $<<cosine>>$. [1]

    Q: Estimate the standard deviation of your estimated angle, in degrees. About how many bits
    would bring it down to $<<goal>>$ degrees?
    A: The count is binomial, so the standard deviation is $180 \sqrt{p(1 - p)/b} = <<sd>>$ degrees.
    [1] It falls like $1/\sqrt{b}$, so we need about $<<b>> \times (<<sd>>/<<goal>>)^2 = <<bits>>$
    bits. [1]

    Q: The angles from a query to its 20 nearest rows are all within 1 degree of the angle that you
    estimated, and the other rows are much farther away. What can the $<<b>>$ bits do well, and what
    not? How would you find the nearest row?
    A: They can separate the 20 from the rest. They cannot order the 20, because the gaps are
    smaller than the error. [1] Make a shortlist with the bits, and rank it with the full
    vectors. [1]
    """
    p = h / b
    require(0.12 < p < 0.35)
    sd = 180 * sqrt(p * (1 - p) / b)
    return {
        "p": p,
        "angle": 180 * p,
        "cosine": cos(pi * p),
        "sd": sd,
        "bits": b * (sd / goal) ** 2,
    }


@problem(
    "13-approximate-search",
    angle=range(20, 51, 5),
    b=range(8, 15),
    T=range(4, 21, 2),
    N=[50000, 200000],
)
def hashing(angle: int, b: int, T: int, N: int) -> Values:
    r"""Tuning a hash index.

    An index has $T = <<T>>$ independent tables. Each uses $b = <<b>>$ random hyperplanes. A row is
    a *candidate* if it shares all $b$ bits with the query in at least one table. The true match is
    at $<<angle>>$ degrees from the query, and $<<N>>$ strangers are at 90 degrees.

    Q: Find the probability that the match is a candidate, and the expected number of strangers
    that are candidates.
    A: One bit agrees with probability $p = 1 - <<angle>>/180 = <<p>>$. So the match is a candidate
    with probability $1 - (1 - p^b)^T = <<found>>$. [1] For a stranger $p = 1/2$, and the same
    formula, multiplied by $<<N>>$, gives $<<strangers>>$. [1]

    Q: What is the smallest number of tables that finds the match with probability at least 0.95?
    A: One table finds it with probability $p^b = <<one>>$, so we need $(1 - p^b)^T \le 0.05$. [1]
    This means $T \ge \log 0.05/\log(1 - p^b)$, which first holds at $T = <<tables>>$. [1]

    Q: On another data set, even the nearest row is at 88 degrees. Explain why no practical choice
    of $b$ and $T$ gives both a high recall and few candidates.
    A: A bit agrees with probability 0.51 for the nearest row, and 0.50 for a stranger. [1] So their
    chances to be a candidate are almost the same, unless $b$ and $T$ are huge. To find the nearest
    row we must accept a large share of all the rows. [1]
    """
    p = 1 - angle / 180
    found = 1 - (1 - p**b) ** T
    require(0.2 < found < 0.9)
    return {
        "p": p,
        "one": p**b,
        "found": found,
        "strangers": N * (1 - (1 - 0.5**b) ** T),
        "tables": round_up(log(0.05) / log(1 - p**b)),
    }


@problem(
    "13-approximate-search",
    N=range(200000, 1000001, 200000),
    c=[200, 400, 500, 1000],
    s=range(3, 9),
    q=[44, 46, 48],
    left=[32, 36, 41],
    right=[52, 55, 59],
)
def cells(N: int, c: int, s: int, q: int, left: int, right: int) -> Values:
    r"""Searching in cells.

    An index puts each row in the cell of its nearest centre. A query measures its distance to
    every centre, and then to every row in the $s$ cells with the nearest centres.

    Q: There are $<<N>>$ rows in $<<c>>$ cells of equal size, and $s = <<s>>$. How many distances
    does a query compute? How many times fewer is that than in a full scan?
    A: It computes $<<c>> + <<s>> \times <<size>> = <<cost>>$ distances. [1] A scan computes
    $<<saving>>$ times as many. [1]

    Q: In a small example on a line, the centres are at 0 and 100. The rows are at
    $10,\ <<left>>,\ <<right>>$ and $90$, and the query is at $<<q>>$. Which row does the index
    return with $s = 1$? Is it the true nearest neighbour?
    A: The border is at 50. The query opens the left cell, and returns the row at $<<left>>$. [1]
    That row is at distance $<<inside>>$, and the row at $<<right>>$ is at distance $<<outside>>$.
    <<verdict>> [1]

    Q: Explain why, for the same $s$, the recall is much lower on high-dimensional noise than on
    well-separated clusters that have one centre each.
    A: With clusters, a query and its neighbours lie deep inside the same cell. [1] With noise, the
    query is almost equally far from many centres. It is near many borders, so its neighbours are
    spread over many cells. [1]
    """
    cost = c + s * N // c
    exact = clearly_less(q - left, right - q)
    return {
        "size": N // c,
        "cost": cost,
        "saving": N / cost,
        "inside": q - left,
        "outside": right - q,
        "verdict": "So the index is right." if exact else "So the index misses the nearest row.",
    }


@problem(
    "14-other-learners",
    a=steps(1.5, 2.2, 0.1),
    d=range(200, 1001, 100),
    N=range(20, 81, 10),
    level=[0.85, 0.9],
)
def linear_rule(a: float, d: int, N: int, level: float) -> Values:
    r"""Learning one direction.

    A row is $X = Y\mu + Z$. The label $Y$ is $\pm 1$, the noise $Z$ is standard normal in
    $d = <<d>>$ dimensions, and $\|\mu\| = a = <<a>>$. A linear rule predicts the sign of
    $w \cdot X$, and has accuracy $\Phi(a \cos\theta)$, where $\theta$ is the angle between $w$ and
    $\mu$. If we learn $w$ from $N$ rows, then
    $\cos\theta \approx a/\sqrt{a^2 + d/N}$. Use $\Phi(<<z>>) = <<level>>$.

    Q: Find $\cos\theta$ for $N = <<N>>$. Does the accuracy reach $<<level>>$?
    A: $\cos\theta \approx <<cosine>>$, so $a \cos\theta \approx <<margin>>$. [1] This is
    <<verdict>>. [1]

    Q: About how many rows give an accuracy of exactly $<<level>>$? How many if $d$ is doubled?
    A: With $z = <<z>>$, solve $a^2/\sqrt{a^2 + d/N} = z$ to get $d/N = a^4/z^2 - a^2 = <<ratio>>$.
    So $N \approx <<rows>>$. [1] Only $d/N$ matters, so we then need twice as many. [1]

    Q: Suppose that you knew $\mu$ exactly. Why would more columns of noise then do no harm to the
    linear rule, while they still harm kNN?
    A: The linear rule uses only $\mu \cdot X$, which holds the noise of one direction, whatever $d$
    is. [1] A distance adds up the noise of all $d$ columns, and its spread grows until it hides the
    fixed gap between the classes. [1]
    """
    z, cosine = quantile(level), a / sqrt(a**2 + d / N)
    ratio = a**4 / z**2 - a**2
    short = clearly_less(a * cosine, z)
    return {
        "z": z,
        "cosine": cosine,
        "margin": a * cosine,
        "verdict": "below the quantile, so it does not"
        if short
        else "above the quantile, so it does",
        "ratio": ratio,
        "rows": d / ratio,
    }


@problem(
    "14-other-learners", d=range(2000, 20001, 2000), N=range(50, 201, 25), b=steps(0.15, 0.35, 0.05)
)
def screening(d: int, N: int, b: float) -> Values:
    r"""Screening genes.

    A study measures one useful gene and $<<d>>$ useless ones, on $N = <<N>>$ patients. A gene's
    weight is the average of its value times the patient's label, $\pm 1$. This weight is normal
    with variance $1/N$. Its mean is $<<b>>$ for the useful gene, and 0 for the others. We keep a
    gene if its weight is above $t$. Use $\Phi(<<z>>) = 0.999$ and $\Phi(<<power>>) = 0.9$.

    Q: Choose $t$ so that a useless gene is kept with probability 0.001. How many useless genes do
    you expect to keep?
    A: $t = <<z>>/\sqrt{<<N>>} = <<t>>$. [1] We expect $0.001 \times <<d>> = <<false>>$ of them. [1]

    Q: You choose $t$ in this way for every $N$. About how many patients do you need to keep the
    useful gene with probability 0.9?
    A: Its mean must lie $<<power>>$ standard deviations above $t$, so
    $<<b>> \sqrt{N} = <<z>> + <<power>>$. [1] This gives $N \approx <<patients>>$. [1]

    Q: Before the screening, someone applies one random rotation to every row, which mixes all the
    genes. Is any information lost? What happens to the screening, and why?
    A: Nothing is lost, because the rotation can be undone. [1] But the signal is now spread thinly
    over all the columns. Every weight has a mean near 0, so we keep columns almost at random. [1]
    """
    z, power = quantile(0.999), quantile(0.9)
    patients = ((z + power) / b) ** 2
    require(patients > N)
    return {"z": z, "power": power, "t": z / sqrt(N), "false": d // 1000, "patients": patients}


@problem("15-clusters-and-maps", points=combinations(range(1, 30, 2), 5))
def lloyd(points: tuple[int, ...]) -> Values:
    r"""One step of k-means.

    Five points lie on a line, at $<<points>>$. Lloyd's algorithm starts with the two centres
    $<<start>>$.

    Q: Give each point to its nearest centre, and find the two new centres.
    A: The border is at $<<border>>$, so the groups are $\{<<left>>\}$ and $\{<<right>>\}$. [1] The
    new centres are their means, $<<centres>>$. [1]

    Q: Find the sum of the squared distances from the points to the new centres of their groups.
    Will any point change its group in the next step?
    A: The squared distances are $<<squares>>$, and their sum is $<<cost>>$. [1] The new border is
    at $<<next_border>>$. <<verdict>> [1]

    Q: On a table with 100 rows and 5000 columns, k-means stops after one step. Why is that no
    evidence of real clusters? Give one check that would be evidence.
    A: Each row pulls its own centre towards itself. With many columns this pull decides, so almost
    any split is final, even in noise. [1] Any one check: the fit is much better than on one
    Gaussian cloud with the same covariance; or new rows fall into the same groups, with a gap
    between them. Beating shuffled columns, or getting the same split from several starts, is not
    enough: one long cloud does both. [1]
    """
    start = (points[0], points[3])
    border = fmean(start)
    left, right = tuple(x for x in points if x < border), tuple(x for x in points if x > border)
    require(border not in points and len(left) >= 2)
    centres = (fmean(left), fmean(right))
    next_border = fmean(centres)
    require(all(abs(x - next_border) > 0.4 for x in points))
    squares = tuple((x - fmean(group)) ** 2 for group in [left, right] for x in group)
    final = left[-1] < next_border < right[0]
    return {
        "start": start,
        "border": border,
        "left": left,
        "right": right,
        "centres": centres,
        "cost": sum(squares),
        "squares": squares,
        "next_border": next_border,
        "verdict": "So no point changes its group." if final else "So a point changes its group.",
    }


@problem(
    "15-clusters-and-maps",
    d=range(2000, 10001, 500),
    a=steps(1.6, 2.6, 0.2),
    N=range(100, 601, 100),
)
def hidden_clouds(d: int, a: float, N: int) -> Values:
    r"""Two hidden clouds.

    A table has $N = <<N>>$ rows from two equally likely clouds in $d = <<d>>$ dimensions. Their
    centres are $\mu$ and $-\mu$, with $\|\mu\| = a = <<a>>$, and the noise is standard normal. A
    *friend* of a row comes from the same cloud, and a *stranger* from the other.

    Q: Find the mean squared distance to a friend, and to a stranger. The first has standard
    deviation $\sqrt{8d}$. How many such standard deviations lie between the two means?
    A: The means are $2d = <<friend>>$ and $2d + 4a^2 = 2d + <<gap>>$. [1] The gap is
    $<<gap>>/<<sd>> = <<score>>$ standard deviations. [1]

    Q: For large tables, the first principal component carries information about the clouds only if
    $a^4 > d/N$. Does that hold here? Why do more rows help PCA, but not a single distance?
    A: $a^4 = <<power>>$ and $d/N = <<ratio>>$, so it <<verdict>>. [1] PCA pools all the rows to
    estimate one direction, so their noise averages out. A distance uses only two rows. [1]

    Q: A t-SNE map of another table shows two islands, far apart, and one is twice as wide as the
    other. What can you conclude about the gap and the widths in the data? Give reasons.
    A: Almost nothing about the size of the gap, because t-SNE tries to keep neighbours, and not
    large distances. [1] Almost nothing about the widths, because it adapts its scale to the density
    around each point. [1]
    """
    return {
        "friend": 2 * d,
        "gap": 4 * a**2,
        "sd": sqrt(8 * d),
        "score": 4 * a**2 / sqrt(8 * d),
        "power": a**4,
        "ratio": d / N,
        "verdict": "holds" if clearly_less(d / N, a**4) else "does not hold",
    }
