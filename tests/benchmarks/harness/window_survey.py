"""The survey's cases in the window, beside the command line, and large results opened there."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from .cases import ODD_CASES, STUDY_CASES, SUBJECTS, Case, experiment
from .programs import BENCHMARKS, EXAMPLES, Absent, Bench, finish
from .rows import Row, figure, measured, print_lines, share
from .survey import SECONDS

CASE_TITLES = (
    "Case",
    "Running, s",
    "Speed against the command line",
    "Start-up: painted; ready, s",
    "Longest stall, ms",
    "Slowest tab, ms",
    "Peak MB; the command line's",
)
RESULT_TITLES = (
    "Result",
    "MB",
    "Opened, s",
    "Slowest tab, ms",
    "Export HDF5, s",
    "Export CSV",
    "Longest stall, ms",
    "Peak MB",
)


class LargeResult(NamedTuple):
    # A file, or its text.
    experiment: Path | str
    options: list[str]
    # Words from the name of the table to export.
    table: str


def large_results(bench: Bench) -> dict[str, LargeResult]:
    walkers = [bench.size(1e7)]
    grid = experiment(SUBJECTS["ishigami"], "sweep", False).replace("steps = 2", "steps = 1000")
    return {
        "open-rows": LargeResult(EXAMPLES / "cube60.toml", walkers, "Every instance"),
        "open-200-cubed": LargeResult(EXAMPLES / "skinvessel.toml", walkers, "every cell"),
        "open-400-cubed": LargeResult(BENCHMARKS / "head.toml", walkers, "summary"),
        "open-million-points": LargeResult(grid, [], "summary"),
        "open-fit": LargeResult(EXAMPLES / "gene-circuit-fit.toml", ["--seconds=2"], "summary"),
    }


class Visit:
    """One window, from its start until each tab has been looked at."""

    def __init__(self, bench: Bench, file: Path, *options: object) -> None:
        start = time.monotonic()
        ended = finish(bench.throng.with_name("window_bench"), file, "--tabs", *options)
        self.figures: dict[str, Any] = ended.result
        self.megabytes = ended.megabytes
        self.painted = self.figures["painted_at_ms"] / 1000 - start
        self.ready = self.figures["ready_at_ms"] / 1000 - start

    def longest_stall(self) -> str:
        steps = self.figures["tabs"] | {
            name: self.figures[name] for name in ("open", "export", "table") if name in self.figures
        }
        stalls = {name: step["stall_ms"] for name, step in steps.items()}
        stalls["run"] = self.figures.get("longest_stall_ms", 0)
        return longest(stalls)

    def slowest_tab(self) -> str:
        return longest({name: tab["ms"] for name, tab in self.figures["tabs"].items()})


def longest(milliseconds: dict[str, float]) -> str:
    name = max(milliseconds, key=milliseconds.__getitem__)
    return f"{milliseconds[name]:.0f} ({name})"


def case_row(bench: Bench, case: Case) -> Row:
    file = case.file(bench)
    bench.compile(file, *case.options)
    yield None
    options = [*case.options, f"--seconds={SECONDS}"]
    visit = Visit(bench, file, *options, f"--device={bench.device}")
    # The window always writes a file.
    written = bench.folder / f"{case.name}.h5"
    alone = bench.run(file, *options, "-o", written)
    written.unlink()
    running = visit.figures["running_seconds"]
    if visit.figures["instances"] == 0:
        raise Absent("no instance finished in time")
    yield (
        case.name,
        figure(running),
        share(visit.figures["instances"] / running / alone.rate),
        f"{visit.painted:.2f}; {visit.ready:.2f}",
        visit.longest_stall(),
        visit.slowest_tab(),
        f"{visit.megabytes:.0f}; {alone.megabytes:.0f}",
    )


def result_row(bench: Bench, name: str, large: LargeResult) -> Row:
    yield None
    file = large.experiment if isinstance(large.experiment, Path) else bench.write(large.experiment)
    result = bench.folder / f"{name}.h5"
    finish(bench.throng, "run", file, *large.options, "--device", bench.device, "-o", result)
    visit = Visit(bench, result, "--export", f"--table={large.table}")
    size = result.stat().st_size / 1e6
    result.unlink()
    table = visit.figures["table"]
    yield (
        name,
        f"{size:.0f}",
        f"{visit.ready:.2f}",
        visit.slowest_tab(),
        f"{visit.figures['export']['ms'] / 1000:.2f}",
        f"{table['megabytes']:.0f} MB in {table['ms'] / 1000:.2f} s",
        visit.longest_stall(),
        f"{visit.megabytes:.0f}",
    )


def names(bench: Bench) -> list[str]:
    return [case.name for case in STUDY_CASES + ODD_CASES] + list(large_results(bench))


def measure(bench: Bench, wanted: Callable[[str], bool]) -> None:
    cases = {case.name: case_row(bench, case) for case in STUDY_CASES + ODD_CASES}
    results = {name: result_row(bench, name, large) for name, large in large_results(bench).items()}
    for titles, rows in (CASE_TITLES, cases), (RESULT_TITLES, results):
        if chosen := {name: row for name, row in rows.items() if wanted(name)}:
            print_lines(titles, measured(chosen, len(os.sched_getaffinity(0))))
            print()
