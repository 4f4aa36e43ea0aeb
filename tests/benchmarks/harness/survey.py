"""Everything without a target: the cases on both devices, and large results."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from .cases import ODD_CASES, PRECISIONS, STUDY_CASES, Case
from .programs import EXAMPLES, Absent, Bench, finish
from .rows import Line, figure, print_lines, share

TITLES = (
    "Single; double",
    "Tiny, whole command, s",
    "Large, instances/s",
    "In the kernel",
    "Peak MB",
    "Compile, s",
)
# With the start of the device. A run that is cut short still shows its rate.
SECONDS = 1.2
# An example, and its largest table.
LARGE_RESULTS = {"many-rows": ("cube60", "instances"), "large-map": ("skinvessel", "fluence")}


class Timing(NamedTuple):
    seconds: float
    rate: float
    kernel_share: float
    megabytes: float


def compile_seconds(bench: Bench, case: Case, device: str) -> float:
    # Timing the case will say what is wrong with it.
    with suppress(Absent):
        first = bench.compile(case.file(bench), *case.options, device=device)
        return float(first.result["seconds"]["compile"])
    return 0


def time_cases(bench: Bench, cases: list[Case], device: str, cores: list[int]) -> dict[str, Timing]:
    """Keeps the calling thread, and so the runs that it starts, to these cores."""
    os.sched_setaffinity(0, cores)
    timings = {}
    for case in cases:
        try:
            run = bench.run(case.file(bench), *case.options, "--seconds", SECONDS, device=device)
            seconds = run.result["seconds"]
            in_kernel = seconds["kernel"] / seconds["running"]
            timings[case.name] = Timing(run.seconds, run.rate, in_kernel, run.megabytes)
            note = f"{figure(run.rate)} a second, {run.seconds:.2f} s"
        except Absent as reason:
            note = f"not measured: {reason}"
        sys.stderr.write(f"{device} {case.name}: {note}\n")
    return timings


def line_of(cases: list[Case], timings: dict[str, Timing], compiling: float) -> Line:
    work = cases[0].work

    def cell(size: str, show: Callable[[Timing], str]) -> str:
        found = [timings.get(f"{work}-{size}-{precision}") for precision in PRECISIONS]
        return "; ".join(show(each) if each else "none" for each in found) if any(found) else ""

    return (
        work,
        cell("tiny", lambda timing: f"{timing.seconds:.2f}"),
        cell("large", lambda timing: figure(timing.rate)),
        cell("large", lambda timing: share(timing.kernel_share)),
        cell("large", lambda timing: f"{timing.megabytes:.0f}"),
        f"{compiling:.1f}",
    )


def large_results(bench: Bench, names: Iterable[str]) -> Iterator[Line]:
    result, exported = bench.folder / "large.h5", bench.folder / "large.csv"
    for example, table in map(LARGE_RESULTS.__getitem__, names):
        file = EXAMPLES / f"{example}.toml"
        bench.compile(file, bench.size(1e7))
        steps = {"writing": (result, ["run", file, "--device", bench.device, bench.size(1e7)])}
        for wanted in "summary", table:
            steps[f"exporting {wanted}"] = exported, ["export", result, "--table", wanted]
        for work, (written, command) in steps.items():
            step = finish(bench.throng, *command, "-o", written, "--force")
            size = figure(written.stat().st_size / 1e6)
            yield f"{example}: {work}", size, f"{step.seconds:.2f}", f"{step.megabytes:.0f}"


def names(_: Bench) -> list[str]:
    return [case.name for case in STUDY_CASES + ODD_CASES] + list(LARGE_RESULTS)


def measure(bench: Bench, wanted: Callable[[str], bool]) -> None:
    """A GPU and the CPU are timed side by side, each with half of the cores."""
    cases = [case for case in STUDY_CASES + ODD_CASES if wanted(case.name)]
    cores = sorted(os.sched_getaffinity(0))
    shares = {bench.device: cores}
    if not bench.device.startswith("cpu"):
        half = len(cores) // 2
        shares = {bench.device: cores[:half] or cores, "cpu": cores[half:]}

    print(f"Compiling for {len(cases)} cases", file=sys.stderr)
    # A model's studies mostly share a program, so they are kept apart.
    apart = sorted(cases, key=lambda case: (case.work.split("-")[-1], case.size))
    jobs = list(product(apart, shares))
    with ThreadPoolExecutor(len(cores)) as pool:
        seconds = pool.map(lambda job: compile_seconds(bench, *job), jobs)
        compiling = dict(zip(jobs, seconds, strict=True))
    with ThreadPoolExecutor(len(shares)) as pool:
        timings = list(pool.map(lambda place: time_cases(bench, cases, *place), shares.items()))

    works: dict[str, list[Case]] = {}
    for case in cases:
        works.setdefault(case.work, []).append(case)
    for (device, own_cores), found in zip(shares.items(), timings, strict=True):
        print(f"\nOn {device}, with {len(own_cores)} cores\n")
        lines = (
            line_of(group, found, max(compiling[case, device] for case in group))
            for group in works.values()
        )
        print_lines(TITLES, lines)
    if results := list(filter(wanted, LARGE_RESULTS)):
        print()
        print_lines(
            ("Large results", "File, MB", "Seconds", "Peak MB"), large_results(bench, results)
        )
