"""Problems on part one of the book: the curse."""

from itertools import combinations
from math import comb, exp, factorial, log, pi, sqrt
from statistics import fmean, pvariance

from homework.problem import Values, clearly_less, problem, quantile, require, round_up, steps


@problem("01-preliminaries", d=range(60, 401, 10), gap=range(40, 121, 5))
def alarm(d: int, gap: int) -> Values:
    r"""An alarm on a machine.

    A healthy machine sends $d = <<d>>$ independent standard normal readings. Let $D$ be the sum of
    their squares. An alarm rings if $D \ge <<limit>>$. For a standard normal $Z$,
    $\mathbb{E} Z^4 = 3$.

    Q: Find the mean and the variance of $D$.
    A: Each square has mean 1, so $\mathbb{E} D = <<d>>$. [1] Each has variance $3 - 1 = 2$, and
    independent variances add, so $\operatorname{Var} D = <<variance>>$. [1]

    Q: Bound the probability of a false alarm, first by Markov's inequality, and then by
    Chebyshev's.
    A: Markov gives $<<d>>/<<limit>> = <<markov>>$. [1] An alarm needs a deviation of at least
    $<<gap>>$ from the mean, so Chebyshev gives $<<variance>>/<<gap>>^2 = <<chebyshev>>$. [1]

    Q: One day all the readings are almost 0. An engineer says: "The density is highest there, so
    this is a typical day." How many standard deviations is $D = 0$ from the mean? Explain the
    engineer's mistake.
    A: It is $<<d>>/\sqrt{<<variance>>} = <<score>>$ standard deviations below the mean. [1]
    Probability is density times volume. There is almost no volume near the origin, so typical
    days lie in a shell of radius about $\sqrt{d}$. [1]
    """
    variance = 2 * d
    require(variance / gap**2 < 0.3)
    return {
        "limit": d + gap,
        "variance": variance,
        "markov": d / (d + gap),
        "chebyshev": variance / gap**2,
        "score": d / sqrt(variance),
    }


@problem("01-preliminaries", d=range(200, 1001, 50), m=range(4, 11), N=range(3, 13))
def ratings(d: int, m: int, N: int) -> Values:
    r"""Adding up ratings.

    A robot rates $d = <<d>>$ films at random. The ratings are independent, and each is uniform on
    the whole numbers from 1 to $m = <<m>>$, so its variance is $(m^2 - 1)/12$. Their sum is $T$.

    Q: Find the mean and the standard deviation of $T$.
    A: The mean is $d(m + 1)/2 = <<mean>>$. [1] The variance is $d(m^2 - 1)/12 = <<variance>>$, so
    the standard deviation is $<<sd>>$. [1]

    Q: There are $<<N>>$ such robots, which may influence each other. Use Chebyshev's inequality to
    bound the probability that at least one of their sums is 10% or more away from its mean.
    A: For one robot the bound is $<<variance>>/(0.1 \times <<mean>>)^2 = <<one>>$. [1] The union
    bound needs no independence, and gives $<<N>> \times <<one>> = <<union>>$. [1]

    Q: A lazy robot draws one rating, and gives it to every film. Find the standard deviation of
    its sum, divided by the mean. Does this sum concentrate as $d \to \infty$? Say why.
    A: The sum is $d$ times one rating, so $d$ cancels, and the ratio is that of one rating:
    $<<single>>/<<middle>> = <<lazy>>$. [1] No. The ratio does not fall with $d$, because the sum
    depends on one random input, and not a little on each of many. [1]
    """
    middle, single = (m + 1) / 2, sqrt((m**2 - 1) / 12)
    one = d * single**2 / (0.1 * d * middle) ** 2
    require(N * one < 0.7)
    return {
        "mean": d * middle,
        "variance": d * single**2,
        "sd": sqrt(d) * single,
        "one": one,
        "union": N * one,
        "middle": middle,
        "single": single,
        "lazy": single / middle,
    }


@problem("02-beyer", n=range(100, 901, 20), s=range(5, 16))
def loud_column(n: int, s: int) -> Values:
    r"""One loud column.

    A point has independent normal coordinates with mean 0. One has standard deviation $s = <<s>>$,
    and the other $n = <<n>>$ have standard deviation 1. Let $D$ be its squared distance from the
    origin. For a standard normal $Z$, $\operatorname{Var}(Z^2) = 2$.

    Q: Find the relative variance $v = \operatorname{Var}(D)/(\mathbb{E} D)^2$.
    A: $\mathbb{E} D = s^2 + n = <<mean>>$ and $\operatorname{Var} D = 2s^4 + 2n = <<variance>>$.
    [1] So $v = <<v>>$. [1]

    Q: How many standard normal columns would give the same $v$? The answer need not be a whole
    number. Will standardising the loud column raise or lower $v$?
    A: With $d$ equal columns $v = 2/d$, so $d = 2/v = <<equal>>$. [1] Standardising gives $n + 1$
    equal columns, which is more than this, so it lowers $v$. [1]

    Q: Let $n \to \infty$, with the number of points fixed. Does the hypothesis of Beyer's theorem
    hold if $s$ is fixed? Does it hold if $s^2 = n$? Give the limit of $v$ in each case.
    A: With $s$ fixed, $v = 2(s^4 + n)/(s^2 + n)^2 \to 0$, so it holds. [1] With $s^2 = n$,
    $v = 2(n^2 + n)/(2n)^2 \to 1/2$, so it fails. [1]
    """
    mean, variance = s**2 + n, 2 * s**4 + 2 * n
    v = variance / mean**2
    return {"mean": mean, "variance": variance, "v": v, "equal": 2 / v}


@problem("02-beyer", p=steps(0.05, 0.4, 0.05), N=range(10, 61, 5), eps=[0.2, 0.25, 0.4, 0.5, 0.6])
def baskets(p: float, N: int, eps: float) -> Values:
    r"""Shopping baskets.

    A shop sells $d$ products. A basket holds each of them independently with probability
    $p = <<p>>$. The query is the empty basket, so a basket's distance $D$ is its number of
    products. For $N$ baskets, Beyer's theorem says that $D_{\max} \le (1 + \varepsilon) D_{\min}$
    with probability at least $1 - N v_d/\delta^2$, where $\delta = \varepsilon/(2 + \varepsilon)$.

    Q: Find the relative variance $v_d$ of $D$, as a function of $d$.
    A: $D$ is binomial, with mean $dp$ and variance $dp(1 - p)$. [1] So
    $v_d = (1 - p)/(pd) = <<c>>/d$. [1]

    Q: Take $N = <<N>>$ and $\varepsilon = <<eps>>$. About how large must $d$ be for the bound to
    reach 0.9? Can you conclude that the contrast is good for smaller $d$?
    A: Here $\delta = <<delta>>$. We need $N v_d/\delta^2 \le 0.1$, so
    $d \ge 10 \times <<N>> \times <<c>>/\delta^2 = <<needed>>$. [1] No. This is only a lower bound,
    and the true probability can be near 1 much earlier. [1]

    Q: In a real shop, baskets do not grow with the number of products. Put $p = 5/d$, and let
    $d \to \infty$ with $N$ fixed. Find the limit of $v_d$. What does the theorem tell you then?
    A: $v_d = (1 - 5/d)/5 \to 1/5$. [1] The hypothesis $v_d \to 0$ fails, so the theorem tells us
    nothing, although the coordinates are independent. [1]
    """
    c, delta = (1 - p) / p, eps / (2 + eps)
    return {"c": c, "delta": delta, "needed": 10 * N * c / delta**2}


@problem(
    "03-ultrametricity",
    ring=combinations(range(11, 52, 4), 5),
    a=[26, 30, 34],
    r=[6, 8, 10],
    sd=[2, 3, 4],
)
def pivot(ring: tuple[int, ...], a: int, r: int, sd: int) -> Values:
    r"""Searching with a pivot.

    In a metric space, five points have the stored distances $<<ring>>$ to a pivot. A query is at
    distance $<<a>>$ from the pivot. You want all the points within $r = <<r>>$ of the query.

    Q: Which points can you skip, without measuring their distance to the query? Say why.
    A: By the triangle inequality, a point with stored distance $t$ is at least $|t - <<a>>|$ from
    the query. [1] This is more than $<<r>>$ for the stored distances $<<skipped>>$. [1]

    Q: In a large table, the distance between two random points has mean $<<a>>$ and standard
    deviation $<<sd>>$. Find the concentration index $\rho$. Then bound the probability of a skip by
    Chebyshev's inequality, with the same $r$, if the point, the query and the pivot are all
    independent draws from the table.
    A: $\rho = <<a>>^2/(2 \times <<sd>>^2) = <<rho>>$. [1] The difference of the two distances to
    the pivot has mean 0. Its variance is at most $2 \times <<sd>>^2$, since a shared pivot cannot
    make their covariance negative. So the probability is at most
    $2 \times <<sd>>^2/<<r>>^2 = <<bound>>$. [1]

    Q: Someone multiplies all the distances, and $r$, by 10 "to spread them out". What happens to
    $\rho$, and to the share of points that you can skip? Say why.
    A: The squared mean and the variance both grow by the factor 100, so $\rho$ is unchanged. [1]
    Both sides of the test for a skip grow by the factor 10, so the same points are skipped. [1]
    """
    skipped = tuple(t for t in ring if abs(t - a) > r)
    require(2 <= len(skipped) <= 3 and r > 2 * sd)
    return {"skipped": skipped, "rho": a**2 / (2 * sd**2), "bound": 2 * sd**2 / r**2}


@problem("03-ultrametricity", b=range(2, 12), c=range(5, 21), e=range(12, 31))
def linkage(b: int, c: int, e: int) -> Values:
    r"""A tree for four points.

    The points A, B, C and D lie on a line, at $0,\ <<b>>,\ <<c>>$ and $<<e>>$. Single linkage
    builds a tree from them. Let $u(x, y)$ be the height at which $x$ and $y$ first share a cluster.

    Q: Draw the tree, with the height of each merge. Give $u$ for all six pairs.
    A: Neighbours on the line merge at the height of their gap: AB, BC and CD at $<<gaps>>$. [1] For
    any pair, $u$ is the largest gap between them. So AC, BD and AD have $<<longer>>$. [1]

    Q: Rammal's index is the share of the total distance, over all pairs, that the tree loses.
    Find it.
    A: The six distances add up to $<<total>>$, and the six values of $u$ to $<<kept>>$. [1] The
    index is $1 - <<kept>>/<<total>> = <<index>>$. [1]

    Q: A colleague finds an index of 0.02 for 50 points in 5000 dimensions, and reports "a strong
    hierarchy". Give another explanation, and one way to check it.
    A: If distances concentrate, all the triangles are almost equilateral, so even noise is almost
    ultrametric. [1] Any one check: compare with shuffled columns, see whether all the merges are at
    almost the same height, or see whether two halves of the columns give the same large groups. A
    high correlation between their two trees is not enough. [1]
    """
    gaps = (b, c - b, e - c)
    require(min(gaps) > 0 and len(set(gaps)) == 3)
    longer = (max(gaps[:2]), max(gaps[1:]), max(gaps))
    total = sum(y - x for x, y in combinations([0, b, c, e], 2))
    kept = sum(gaps + longer)
    return {"gaps": gaps, "longer": longer, "total": total, "kept": kept, "index": 1 - kept / total}


@problem("04-hamming", d=range(200, 601, 20), eta=steps(0.2, 0.35, 0.01), N=[500, 2000, 5000])
def fingerprint(d: int, eta: float, N: int) -> Values:
    r"""Accepting a fingerprint.

    A fingerprint has $d = <<d>>$ bits. A new scan of the same finger flips each bit independently
    with probability $\eta = <<eta>>$. A stranger's bits are fair coins. A door opens if the Hamming
    distance from the stored fingerprint is at most $t$.

    Q: Choose $t$ so that the door opens for 99% of the owner's scans. Use the normal approximation
    with $\Phi(<<z>>) = 0.99$. Use no continuity correction, and do not round $t$ to a whole number.
    A: The owner's distance has mean $d\eta = <<mean>>$ and standard deviation
    $\sqrt{d\eta(1 - \eta)} = <<sd>>$. [1] So $t = <<mean>> + <<z>> \times <<sd>> = <<t>>$. [1]

    Q: By Hoeffding's inequality, a stranger's distance is at most $d/2 - k$ with probability at
    most $\exp(-2k^2/d)$. Bound the probability that any of $<<N>>$ strangers opens the door. Keep
    all the digits of $t$ in your calculator.
    A: Here $k = d/2 - t = <<k>>$, so the bound for one stranger is $<<one>>$. [1] The union bound
    multiplies it by $<<N>>$, which gives $<<union>>$. [1]

    Q: As $d$ grows, all the strangers come to be at almost the same distance. Why does that make
    this door safer, and not less safe?
    A: The gap between the two means, $(1/2 - \eta)d$, grows like $d$, but the spreads grow only
    like $\sqrt{d}$. [1] The door need not rank the strangers. It must only tell them from the
    owner, whose distance has another law. [1]
    """
    z, mean, sd = quantile(0.99), d * eta, sqrt(d * eta * (1 - eta))
    t = mean + z * sd
    k = d / 2 - t
    one = exp(-2 * k**2 / d)
    require(k > 0 and 1e-8 < N * one < 0.5)
    return {"z": z, "mean": mean, "sd": sd, "t": t, "k": k, "one": one, "union": N * one}


@problem("04-hamming", d=range(12, 21), N=range(20, 1001, 10))
def hamming_ball(d: int, N: int) -> Values:
    r"""A small ball of strings.

    A table holds $N = <<N>>$ independent uniform strings of $d = <<d>>$ bits. The query is the
    string of zeros. A *hit* is a string within Hamming distance 2 of the query.

    Q: How many of all the possible strings are hits, and what share of them is that?
    A: Flip no bit, one bit or two bits: $1 + d + d(d - 1)/2 = <<count>>$. [1] The share is
    $p = <<count>>/2^{<<d>>} = <<p>>$. [1]

    Q: Find the expected number of hits in the table, and the probability of at least one hit.
    A: The expected number is $Np = <<hits>>$. [1] The strings miss independently, so the
    probability is $1 - (1 - p)^N = <<chance>>$. [1]

    Q: A friend says: "The string of zeros is a corner. A query with about half ones is in the
    middle, and will get more hits." Is this right? Give an argument.
    A: No. Every query has the same law of distances, $\operatorname{Bin}(d, 1/2)$. [1] A fair bit
    differs from the query's bit with probability $1/2$, whether that bit is 0 or 1. (Or: every
    string is a corner, and flipping bits maps one query to another and keeps distances.) [1]
    """
    count = 1 + d + comb(d, 2)
    p = count / 2**d
    require(0.2 < N * p < 2.5)
    return {"count": count, "p": p, "hits": N * p, "chance": 1 - (1 - p) ** N}


@problem("05-hypercube", d=range(15, 61), t=steps(0.01, 0.03, 0.005), level=[0.9, 0.98, 0.99])
def extremes(d: int, t: float, level: float) -> Values:
    r"""Nobody is normal.

    A medical check gives $d = <<d>>$ independent scores, each uniform on $[0, 1]$. A score is
    *extreme* if it is within $<<t>>$ of 0 or of 1. A person is flagged if any score is extreme.

    Q: Find the probability that a person is flagged. What is the smallest number of scores for
    which it is at least $<<level>>$?
    A: The people who are not flagged fill a cube of side $<<side>>$, so the probability is
    $1 - <<side>>^{<<d>>} = <<flagged>>$. [1] We need $d \ge \log(1 - <<level>>)/\log <<side>>$,
    which first holds at $d = <<needed>>$. [1]

    Q: Keep $d = <<d>>$. What margin should replace $<<t>>$, so that only 5% of people are flagged?
    A: The margin $t$ must satisfy $(1 - 2t)^{<<d>>} = 0.95$. [1] So
    $t = (1 - 0.95^{1/<<d>>})/2 = <<margin>>$. [1]

    Q: "For large $d$ almost every point is near a face of the cube, so almost every point is near
    a corner." Find the expected number of extreme scores with the original margin and $d = <<d>>$.
    Use it to judge this claim.
    A: It is $2 \times <<t>> \times <<d>> = <<expected>>$. [1] The claim is false. One extreme score
    puts a point near a face. Near a corner all the scores are extreme, but the expected share of
    extreme scores stays small for every $d$. [1]
    """
    side = 1 - 2 * t
    return {
        "side": side,
        "flagged": 1 - side**d,
        "needed": round_up(log(1 - level) / log(side)),
        "margin": (1 - 0.95 ** (1 / d)) / 2,
        "expected": 2 * t * d,
    }


@problem(
    "05-hypercube", d=[6, 8, 10], r=steps(0.25, 0.45, 0.05), N=range(100, 3001, 100), j=[2, 3, 4]
)
def on_the_faces(d: int, r: float, N: int, j: int) -> Values:
    r"""A query on the boundary.

    There are $N = <<N>>$ independent uniform points in $[0, 1]^d$, with $d = <<d>>$. A neighbour is
    *close* if it is within $r = <<r>>$ of the query. For even $d$, the unit ball has volume
    $K_d = \pi^{d/2}/(d/2)!$.

    Q: Find the probability that the centre of the cube has a close neighbour.
    A: The ball fits inside the cube, and has volume $V = K_d r^d = <<K>> \times <<r>>^{<<d>>}$,
    which is $<<V>>$. [1] The probability is $1 - (1 - V)^N = <<centre>>$. [1]

    Q: Another query has $<<j>>$ coordinates equal to 0, and the rest equal to $1/2$. Find the
    probability that it has a close neighbour.
    A: Each of the $<<j>>$ faces cuts the ball in half, so $2^{-<<j>>} V = <<cut>>$ is left inside
    the cube. [1] The probability is $1 - (1 - 2^{-<<j>>} V)^N = <<edge>>$. [1]

    Q: Return to the centre, and keep $r$. Let $d \to \infty$, and double $N$ with each new
    dimension. Show that the probability of a close neighbour tends to 0.
    A: By the union bound it is at most $N K_d r^d$, which is a constant times $K_d (2r)^d$. [1]
    This tends to 0, because $2r < 1$ and $K_d \to 0$. (Or: the factorial in $K_d$ beats every
    exponential.) [1]
    """
    K = pi ** (d // 2) / factorial(d // 2)
    V = K * r**d
    require(0.2 < N * V < 4)
    cut = V / 2**j
    return {"K": K, "V": V, "centre": 1 - (1 - V) ** N, "cut": cut, "edge": 1 - (1 - cut) ** N}


@problem("06-htf", d=range(6, 21), N=range(100, 1001, 100), c=range(2, 7))
def peak(d: int, N: int, c: int) -> Values:
    r"""The top of a hill.

    There are $N = <<N>>$ independent uniform points in the unit ball, in $d = <<d>>$ dimensions.
    The target is $f(x) = \exp(-<<c>> \|x\|^2)$, without noise. The nearest point to the origin is
    at distance $R$, and we use its response to estimate $f(0) = 1$.

    Q: Derive a formula for $\mathbb{P}(R > r)$, where $0 \le r \le 1$. Find the median of $R$.
    A: Each point falls within $r$ with probability $r^d$, so $\mathbb{P}(R > r) = (1 - r^d)^N$. [1]
    This is $1/2$ at $r = (1 - 2^{-1/N})^{1/d} = <<median>>$. [1]

    Q: Find the median of the estimate, and justify your method.
    A: The estimate $\exp(-<<c>> R^2)$ is a decreasing function of $R$, so the median of $R$ gives
    its median. [1] It is $\exp(-<<c>> \times <<median>>^2) = <<estimate>>$. [1]

    Q: Let $d \to \infty$ with $N$ fixed. Find the limits of the bias and of the variance. Does the
    variance tell you whether the estimate is good?
    A: $R \to 1$ in probability, so the bias tends to $e^{-<<c>>} - 1 = <<bias>>$. [1] The variance
    tends to 0. It does not tell us: every training set gives almost the same wrong answer. [1]
    """
    median = (1 - 2 ** (-1 / N)) ** (1 / d)
    return {"median": median, "estimate": exp(-c * median**2), "bias": exp(-c) - 1}


@problem("06-htf", values=combinations(range(2, 13), 4), truth=range(11, 16), n=[4, 5, 10])
def averaging(values: tuple[int, ...], truth: int, n: int) -> Values:
    r"""Can averaging help?

    The true value at a query is $<<truth>>$. Depending on the training set, a nearest-neighbour
    estimate takes one of the four values $<<values>>$, each with probability $1/4$.

    Q: Find the bias and the variance of the estimate.
    A: The mean is $<<mean>>$, so the bias is $<<mean>> - <<truth>> = <<bias>>$. [1] The variance is
    the mean squared deviation from $<<mean>>$, which is $<<variance>>$. [1]

    Q: Find its mean squared error. Then find that of the average of $<<n>>$ such estimates, from
    independent training sets.
    A: Squared bias plus variance is $<<square>> + <<variance>> = <<mse>>$. [1] Averaging keeps the
    bias and divides the variance by $<<n>>$, which gives $<<averaged>>$. [1]

    Q: The target falls with the distance from the query, and there is no noise. Why is the bias
    negative? Why would it be smaller in size if you joined the training sets into one, instead of
    averaging?
    A: Every neighbour lies away from the query, so its value is too low. [1] The nearest point of
    the joined set is the nearest of all the $<<n>>$ neighbours, so its value is the highest of
    theirs, and at least their average. Averaging brings no neighbour closer. [1]
    """
    require(max(values) < truth)
    bias, variance = fmean(values) - truth, float(pvariance(values))
    return {
        "mean": fmean(values),
        "bias": bias,
        "square": bias**2,
        "variance": variance,
        "mse": bias**2 + variance,
        "averaged": bias**2 + variance / n,
    }


@problem("07-knn-regression", c=range(1, 13), h=steps(0.2, 0.8, 0.1), sigma=steps(0.5, 3, 0.5))
def choose_k(c: int, h: float, sigma: float) -> Values:
    r"""One, three or five neighbours?

    The five inputs are fixed at $0$, $\pm h$ and $\pm 2h$, with $h = <<h>>$. The target is
    $f(x) = cx^2$, with $c = <<c>>$. The responses have independent noise with mean 0 and standard
    deviation $\sigma = <<sigma>>$. We estimate $f(0)$ by kNN.

    Q: Find the bias for $k = 1$, 3 and 5.
    A: The bias is the mean of $f$ over the neighbours, minus $f(0)$. This is $0$, $2ch^2/3$ and
    $2ch^2$. [1] The values are $<<biases>>$. [1]

    Q: Find the mean squared error for each $k$. Which $k$ is the best?
    A: Add the variance $\sigma^2/k$ to the squared bias, to get $<<errors>>$. [1] The best is
    $k = <<best>>$. [1]

    Q: Now let the target be $f(x) = cx$. Which of the three $k$ is the best at the query 0, and
    why? Why does the same argument fail at the query $2h$?
    A: The neighbours lie symmetrically about 0, so there is no bias, and $k = 5$ has the least
    variance. [1] At $2h$ all the other inputs lie on one side, so the bias grows with $k$. [1]
    """
    biases = (0.0, 2 * c * h**2 / 3, 2 * c * h**2)
    errors = {k: bias**2 + sigma**2 / k for k, bias in zip([1, 3, 5], biases, strict=True)}
    best, second, _ = sorted(errors, key=errors.__getitem__)
    require(clearly_less(errors[best], errors[second]))
    return {"biases": biases, "errors": tuple(errors.values()), "best": best}


@problem("07-knn-regression", d=range(8, 21), m=[2, 3, 4], N=range(200, 901, 100), gain=[2, 3, 4])
def price_of_accuracy(d: int, m: int, N: int, gain: int) -> Values:
    r"""The price of accuracy.

    With the best $k$, suppose that the mean squared error of kNN, as an estimate of the target $f$,
    is exactly $C N^{-2/(d+2)}$ for a constant $C$. You have $N = <<N>>$ rows and $d = <<d>>$
    columns. The inputs and the query lie in a cube, and the inputs are independent and uniform.

    Q: How many rows in all do you need to divide this error by $<<gain>>$?
    A: The number of rows must grow by the factor $<<gain>>^{(d+2)/2} = <<factor>>$. [1] So we need
    $<<rows>>$ rows. [1]

    Q: An expert tells you that $f$ depends on only $<<m>>$ known columns. You drop the others, and
    keep your $<<N>>$ rows. If $C$ stays the same, by what factor is the error divided?
    A: It changes from $C N^{-2/(<<d>> + 2)} = <<before>>\, C$ to
    $C N^{-2/(<<m>> + 2)} = <<after>>\, C$. [1] So it is divided by $<<ratio>>$. [1]

    Q: The responses are noisy. To save time, someone keeps $k = 5$ while $N \to \infty$ with $d$
    fixed. Does the error tend to 0? Say what happens to the bias and to the variance, if $f$ is
    continuous.
    A: The five neighbours come closer and closer to the query, so the bias tends to 0. [1] The
    variance tends to $\sigma^2/5$, where $\sigma^2$ is that of the noise. So the error does not
    tend to 0. [1]
    """
    factor = gain ** ((d + 2) / 2)
    before, after = N ** (-2 / (d + 2)), N ** (-2 / (m + 2))
    return {
        "factor": factor,
        "rows": N * factor,
        "before": before,
        "after": after,
        "ratio": before / after,
    }
