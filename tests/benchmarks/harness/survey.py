"""Everything without a target: each model in each kind of study, odd inputs, and large results."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .programs import BENCHMARKS, EXAMPLES, Bench, Finished, finish, sets
from .rows import Line, Row, figure, share

TITLES = (
    "Case",
    "Instances",
    "A second",
    "In the kernel",
    "Running, s",
    "Whole, s",
    "Compile, s",
    "MB",
)
PRECISIONS = ("single", "double")
# With the start of the device. A run that is cut short still shows its rate.
SECONDS = 1.5


class Subject(NamedTuple):
    model: str
    fixed: str
    # Two parameters, each with its range.
    varied: dict[str, tuple[float, float]]
    objective: str
    # Ten times the instances of its example.
    large: int
    # For each point of a sweep, sensitivity study or fit.
    replicas: int = 1


SUBJECTS = {
    "gene-circuit": Subject(
        "gene-circuit", "", {"R.hb": (12, 20), "R.Kr": (12, 20)}, "cost", 1_000_000
    ),
    "particles": Subject(
        "particles",
        "melting = 20\nequilibration = 20\nsweeps = 100",
        {"density": (0.6, 0.8), "temperature": (0.9, 1.5)},
        "energy",
        480,
    ),
    "transport": Subject(
        "transport",
        "grid = 60\nvoxel = 1\ntime_limit = 5",
        {"mua": (0.002, 0.02), "mus": (0.5, 2)},
        "absorbed",
        50_000_000,
        10_000,
    ),
    "dynamic-choice": Subject(
        "dynamic-choice", "", {"discount": (0.9, 0.97), "home_reward": (15e3, 2e4)}, "emax", 320
    ),
    "equations": Subject(
        str(EXAMPLES / "lorenz.ant"),
        "t_end = 40\npoints = 3001",
        {"rho": (20, 30), "sigma": (8, 12)},
        "z",
        10_000,
    ),
    "ishigami": Subject("ishigami", "", {"x1": (-3, 3), "x2": (-3, 3)}, "y", 10_000_000),
}

LIQUID = EXAMPLES / "lennard-jones.toml"
BRIEF = sets(melting=10, equilibration=10, sweeps=30)
ODD_INPUTS: dict[str, tuple[Path, list[str]]] = {
    "37-particles": (LIQUID, [*BRIEF, *sets(count=37, cutoff=1.8), "--size=200000"]),
    "4000-particles": (LIQUID, [*BRIEF, *sets(count=4000), "--size=264"]),
    "vapour": (LIQUID, [*BRIEF, *sets(density=0.009), "--size=8192"]),
    "hard-spheres": (EXAMPLES / "hard-spheres.toml", [*BRIEF, "--size=8192"]),
    "ewald": (
        EXAMPLES / "electrolyte.toml",
        [*BRIEF, *sets(electrostatics="ewald"), "--size=4096"],
    ),
    "400-cubed": (BENCHMARKS / "head.toml", ["--size=1e7"]),
    "kobayashi": (EXAMPLES / "kobayashi.toml", ["--size=1e8"]),
    "kw97": (EXAMPLES / "kw97.toml", ["--size=80"]),
}


def experiment(subject: Subject, kind: str, large: bool) -> str:
    replicas = subject.replicas if large else 1
    if kind == "sweep" and large:
        # Each point is printed, and a process's peak memory is at least that of this script.
        replicas = max(replicas, subject.large // 10_000)
    points = subject.large // replicas if large else 4
    steps = f", steps = {math.isqrt(points)}" if kind == "sweep" else ""
    study = {
        "ensemble": f"size = {points * replicas}",
        "sweep": f"size = {replicas}",
        "sensitivity": f"size = {max(points // 4, 16)}\nreplicas = {replicas}",
        "fit": f'size = {replicas}\nminimise = "{subject.objective}"',
    }[kind]
    lines = [f"model = '{subject.model}'", "[parameters]", subject.fixed]
    for name, (low, high) in subject.varied.items():
        lines.append(f'"{name}" = {{ from = {low}, to = {high}{steps} }}')
    return "\n".join([*lines, "[study]", f'kind = "{kind}"', study])


def line_of(name: str, run: Finished, first: Finished) -> Line:
    result = run.result
    seconds = result["seconds"]
    return (
        name,
        figure(result["instances"]) + (", cut short" if result.get("unfinished") else ""),
        figure(run.rate),
        share(seconds["kernel"] / seconds["running"]),
        figure(seconds["running"]),
        f"{run.seconds:.2f}",
        f"{first.result['seconds']['compile']:.1f}",
        f"{run.megabytes:.0f}",
    )


def timed(bench: Bench, name: str, file: Path, *options: str) -> Row:
    first = bench.compile(file, *options)
    yield None
    yield line_of(name, bench.run(file, *options, "--seconds", SECONDS), first)


def large_result(bench: Bench, name: str, file: Path, table: str, *options: str) -> Row:
    first = bench.compile(file, *options)
    yield None
    result, exported = bench.folder / "large.h5", bench.folder / "large.csv"
    run = bench.run(file, *options, "-o", result, "--force")
    yield line_of(f"{name}: writing {result.stat().st_size / 1e6:.0f} MB", run, first)
    for wanted in "summary", table:
        step = finish(bench.throng, "export", result, "--table", wanted, "-o", exported, "--force")
        work = f"{name}: exporting {wanted}, {figure(exported.stat().st_size / 1e6)} MB"
        yield work, "", "", "", "", f"{step.seconds:.2f}", "", f"{step.megabytes:.0f}"


def rows(bench: Bench, wanted: Callable[[str], bool]) -> dict[str, Row]:
    found = {}
    for model, subject in SUBJECTS.items():
        for kind in "ensemble", "sweep", "sensitivity", "fit":
            for size in ("large",) if kind == "fit" else ("tiny", "large"):
                file = bench.write(experiment(subject, kind, size == "large"))
                for precision in PRECISIONS:
                    name = f"{model}-{kind}-{size}-{precision}"
                    found[name] = timed(bench, name, file, "--precision", precision)
    name, sweep = "transport-sweep-no-arrays", experiment(SUBJECTS["transport"], "sweep", True)
    found[name] = timed(bench, name, bench.write(sweep), *sets(arrays="false"))
    for case, (file, options) in ODD_INPUTS.items():
        for precision in PRECISIONS:
            name = f"{case}-{precision}"
            found[name] = timed(bench, name, file, *options, "--precision", precision)
    for name, file, table in (
        ("many-rows", EXAMPLES / "cube60.toml", "instances"),
        ("large-map", EXAMPLES / "skinvessel.toml", "fluence"),
    ):
        found[name] = large_result(bench, name, file, table, bench.size(1e7))
    return {name: row for name, row in found.items() if wanted(name)}
