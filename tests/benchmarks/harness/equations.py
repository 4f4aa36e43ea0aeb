"""Typed equations and fits."""

import re
from functools import partial
from pathlib import Path

from .card import Card
from .own_model import LORENZ_FLOP
from .programs import BENCHMARKS, EXAMPLES, Absent, Bench, Peer, sets
from .rows import Row, compared, figure, verdict

# For each state, its final value at each of 22 equally spaced values of the drawn parameter.
States = list[list[float]]


def final_states(bench: Bench, file: Path, names: str, *options: str) -> States:
    text = file.read_text().replace('model = "', f'model = "{file.parent}/')
    sweep = re.sub(r"(to = \S+)", r"\1, steps = 22", text) + '[study]\nkind = "sweep"\nsize = 1'
    points = bench.run(bench.write(sweep), *options).result["points"]
    return [[point["outputs"][name]["mean"] for point in points] for name in names]


def error(found: States, exact: States) -> float:
    """The largest, as a share of its state's largest value."""
    return max(
        abs(value - wanted) / max(map(abs, row))
        for values, row in zip(found, exact, strict=True)
        for value, wanted in zip(values, row, strict=True)
    )


def fixed_step(bench: Bench, card: Card) -> Row:
    peer = Peer.cuda("lorenz.cu", bench.folder)
    file = BENCHMARKS / "lorenz-fixed.toml"
    bench.compile(file)
    peer.await_ready()
    yield None
    rate = bench.run(file, bench.size(4e9)).rate
    theirs, limit = partial(peer.best, "runs_per_second"), card.share(rate * LORENZ_FLOP, "single")
    yield compared("Lorenz typed, RK4, runs/s, single", rate, "By hand", theirs, 0.95, limit)


def beside_diffrax(bench: Bench, case: str) -> Row:
    work, states, size, method, target = {
        "lorenz-adaptive": ("Lorenz typed, adaptive, runs/s, single", "xyz", 2e9, "Tsit5", 50),
        "robertson-stiff": ("Robertson typed, stiff, runs/s, double", "ABC", 1e8, "Kvaerno5", 0),
    }[case]
    peer = Peer.python("equations.py", case.partition("-")[0])
    file = BENCHMARKS / f"{case}.toml"
    exact = final_states(bench, file, states, "--precision=double", *sets(rtol=1e-12, atol=1e-16))
    ours = error(final_states(bench, file, states), exact)
    peer.await_ready()
    yield None
    rate = bench.run(file, bench.size(size)).rate
    yield compared(work, rate, f"Diffrax {method}", partial(peer.best, "runs_per_second"), target)
    try:
        theirs = error(peer.figures("final_states")[0]["final_states"], exact)
    except Absent:
        yield "Its largest error", figure(ours)
        return
    yield "Its largest error", figure(ours), figure(theirs), "", verdict("No more", ours <= theirs)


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


def rows(bench: Bench, card: Card) -> dict[str, Row]:
    found = {"lorenz-fixed": fixed_step(bench, card)}
    found |= {case: beside_diffrax(bench, case) for case in ("lorenz-adaptive", "robertson-stiff")}
    return found | {"fit-5s": fit(bench, 5, 94_161, 8), "fit-10s": fit(bench, 10, 90_000, 5)}
