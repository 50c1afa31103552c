"""Prints the figures that core/src/figures/stats/tests.rs expects, from statsmodels, SciPy and lifelines.

Least squares with one dummy per stratum weighs each stratum by A*H/(A+H), as Mantel-Haenszel does.
"""

import math
from collections.abc import Callable

import pandas as pd
import statsmodels.formula.api as smf
from lifelines import KaplanMeierFitter
from scipy import optimize, stats
from statsmodels.stats.proportion import confint_proportions_2indep

NUDGE = 1e-6


def commits() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "stratum": n % 4,
            "author": n * n % 11,
            "week": n // 10,
            "month": n // 20,
            "time": n / 16,
            "agent": int(n * 7 % 5 < 2),
            "weight": 1 + n * 37 % 200,
            "loss": n * 13 % 17 / 20 + (0.1 if n * n % 11 == 3 else 0),
        }
        for n in range(80)
    )


def gap(data: pd.DataFrame) -> float:
    return float(smf.wls("loss ~ agent + C(stratum)", data, weights=data.weight).fit().params["agent"])


def slope_gap(data: pd.DataFrame) -> float:
    model = smf.wls("loss ~ time + time:agent + C(stratum):C(agent)", data, weights=data.weight)
    return float(model.fit().params["time:agent"])


def agent_loss_less(times: float) -> Callable[[pd.DataFrame], float]:
    """The agent rate less so many times the other, which is zero at their ratio."""
    return lambda data: gap(data.assign(loss=data.loss.where(data.agent == 1, data.loss * times)))


def ratio_figures(data: pd.DataFrame) -> list[float]:
    """The ratio, and the ends of Fieller's interval, found by search."""

    def beyond_margin(times: float) -> float:
        return abs(agent_loss_less(times)(data)) - jackknife_margin(data, "author", agent_loss_less(times))

    ratio = float(optimize.brentq(lambda times: agent_loss_less(times)(data), 0, 100))
    return [ratio, *(float(optimize.brentq(beyond_margin, ratio, end)) for end in (0, 100))]


def detectable_gap(data: pd.DataFrame) -> float:
    alarm, power = stats.t.ppf([0.975, 0.8], data.author.nunique() - 1)
    return float(jackknife_margin(data, "author") * (1 + power / alarm))


def jackknife_margin(data: pd.DataFrame, cluster: str, estimate: Callable[[pd.DataFrame], float] = gap) -> float:
    gaps = pd.Series([estimate(data[data[cluster] != left_out]) for left_out in data[cluster].unique()])
    return float(stats.t.ppf(0.975, len(gaps) - 1) * math.sqrt((len(gaps) - 1) * gaps.var(ddof=0)))


def exits() -> pd.DataFrame:
    return pd.DataFrame(
        {"age": n * 7 % 23, "lines": float(1 + n % 6), "lost": n % 3 == 0, "week": n % 5} for n in range(60)
    )


def survival(data: pd.DataFrame, age: int) -> float:
    return float(KaplanMeierFitter().fit(data.age, data.lost, weights=data.lines).predict(age))


def band(data: pd.DataFrame, age: int) -> float:
    """From each week's influence, taken numerically."""
    weeks = data.week.unique()
    nudged = (data.assign(lines=data.lines * (1 + NUDGE * (data.week == week))) for week in weeks)
    variance = sum(((survival(other, age) - survival(data, age)) / NUDGE) ** 2 for other in nudged)
    return float(stats.t.ppf(0.975, len(weeks) - 1) * math.sqrt(variance * len(weeks) / (len(weeks) - 1)))


def main() -> None:
    print("gap", gap(commits()))
    print("margins", {cluster: jackknife_margin(commits(), cluster) for cluster in ("author", "week")})
    print("ratio", ratio_figures(commits()), "detectable", detectable_gap(commits()))
    slope_margins = [jackknife_margin(commits(), cluster, slope_gap) for cluster in ("author", "week", "month")]
    print("gap in slopes", slope_gap(commits()), max(slope_margins))
    print("Poisson", float(2 * stats.poisson.sf(8, 3)))
    print("t", [float(stats.t.ppf(0.975, freedom)) for freedom in (1, 4, 30)])
    print("survival", [(survival(exits(), age), band(exits(), age)) for age in (0, 7, 20)])
    print("two-proportion", confint_proportions_2indep(56, 100, 75, 120, method="wald"))


if __name__ == "__main__":
    main()
