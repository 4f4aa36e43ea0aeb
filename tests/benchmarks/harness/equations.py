"""Typed equations and fits."""

from .programs import EXAMPLES, Bench
from .rows import Row, verdict


def fit(bench: Bench, seconds: int, goal: int, needed: int) -> Row:
    file = EXAMPLES / "gene-circuit-fit.toml"
    data = f"--data=circuit={bench.circuit('dm_hkgn53_wls_5_003')}"
    bench.compile(file, data)
    yield None
    costs = sorted(
        bench.run(file, data, "--seconds", seconds, "--seed", seed).result["best"]["objective"]
        for seed in range(1, 11)
    )
    reached = sum(cost < goal for cost in costs)
    work = f"Gene-circuit fits of {seconds} s that end under {goal:,}"
    found = f"{reached} of 10: {costs[0]:,.0f} to {costs[-1]:,.0f}"
    yield work, found, "", "", verdict(f"{needed} of 10", reached >= needed)


def rows(bench: Bench) -> dict[str, Row]:
    return {"fit-5s": fit(bench, 5, 94_161, 8), "fit-60s": fit(bench, 60, 90_000, 5)}
