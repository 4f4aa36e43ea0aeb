"""The survey's cases: each model in each kind of study, and inputs that nothing was tuned to."""

import math
from itertools import product
from pathlib import Path
from typing import NamedTuple

from .programs import BENCHMARKS, EXAMPLES, Bench, sets

STUDIES = ("ensemble", "sweep", "sensitivity", "fit")
SIZES = ("tiny", "large")
PRECISIONS = ("single", "double")


class Case(NamedTuple):
    # A model and a kind of study, or an odd input.
    work: str
    size: str
    precision: str
    # A file, or its text.
    experiment: Path | str
    settings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.work}-{self.size}-{self.precision}"

    @property
    def options(self) -> list[str]:
        return [*self.settings, f"--precision={self.precision}"]

    def file(self, bench: Bench) -> Path:
        given = self.experiment
        return given if isinstance(given, Path) else bench.write(given)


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


def experiment(subject: Subject, kind: str, large: bool) -> str:
    replicas = subject.replicas if large else 1
    if kind == "sweep" and large:
        # Each point is printed, and a process's peak memory is at least that of this script.
        replicas = max(replicas, subject.large // 10_000)
    points = subject.large // replicas if large else 4
    steps = f", steps = {math.isqrt(points)}" if kind == "sweep" else ""
    # Any objective meets this goal, so a tiny fit is one generation and its polish.
    search = "" if large else "searches = 1\npopulation = 8\ngoal = 1e30"
    study = {
        "ensemble": f"size = {points * replicas}",
        "sweep": f"size = {replicas}",
        "sensitivity": f"size = {max(points // 4, 16)}\nreplicas = {replicas}",
        "fit": f'size = {replicas}\nminimise = "{subject.objective}"\n{search}',
    }[kind]
    lines = [f"model = '{subject.model}'", "[parameters]", subject.fixed]
    for name, (low, high) in subject.varied.items():
        lines.append(f'"{name}" = {{ from = {low}, to = {high}{steps} }}')
    return "\n".join([*lines, "[study]", f'kind = "{kind}"', study])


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

STUDY_CASES = [
    Case(f"{model}-{kind}", size, precision, experiment(SUBJECTS[model], kind, size == "large"))
    for model, kind, size, precision in product(SUBJECTS, STUDIES, SIZES, PRECISIONS)
]
ODD_CASES = [
    Case(work, "large", precision, file, tuple(options))
    for work, (file, options) in ODD_INPUTS.items()
    for precision in PRECISIONS
]
