"""How the window responds, and what it costs, for each shipped model."""

from dataclasses import dataclass, field

from .programs import EXAMPLES, Bench, finish, sets
from .rows import Row, share, verdict


@dataclass
class Case:
    example: str
    # Instances for about 5 s on an H200, or less if the host is what takes the time.
    size: float
    slider: str
    options: list[str] = field(default_factory=list)
    # Set where one instance of the long run would outlast the 20 ms that a slider's run may take.
    brief: list[str] = field(default_factory=list)


CASES = {
    "gene-circuit": Case("gene-circuit-robustness", 9e6, "T"),
    "dynamic-choice": Case("kw94-one", 8500, "discount"),
    "particles": Case(
        "lennard-jones",
        2.3e4,
        "temperature",
        sets(melting=50, equilibration=50, sweeps=700),
        sets(melting=0, equilibration=0, sweeps=10),
    ),
    "transport": Case("cube60", 8e9, "mus"),
    "ishigami": Case("ishigami", 2e6, "a"),
}


def window(bench: Bench, name: str, case: Case) -> Row:
    file = EXAMPLES / f"{case.example}.toml"
    # A longer list would have to be written at gigabytes a second.
    options = [*case.options, "--rows=1e6", bench.size(case.size)]
    bench.compile(file, *options)
    if case.brief:
        bench.compile(file, *case.brief)
    yield None
    command = [bench.throng.with_name("window_bench"), file, f"--device={bench.device}"]
    slider = [f"--slider={case.slider}", "--moves=20"]
    figures = finish(*command, *options, "--cancel", *([] if case.brief else slider)).result
    moved = finish(*command, *case.brief, *slider).result if case.brief else figures
    alone = bench.run(file, *options, "--output", bench.folder / f"window-{name}.h5")

    def line(work: str, found: str, target: str, met: bool) -> list[str]:
        return [f"Window, {case.example}: {work}", found, "", "", verdict(target, met)]

    busy = figures["busy_share_of_wall"]
    yield line(f"busy over {figures['wall_seconds']:.1f} s", share(busy), "95%", busy >= 0.95)
    pace = alone.result["seconds"]["running"] / figures["running_seconds"]
    yield line("speed against the command line", share(pace), "97%", pace >= 0.97)
    stall = max(figures["longest_stall_ms"], moved["slider_longest_stall_ms"])
    instances = moved["slider_last"]["instances"]
    for work, took, most in (
        (f"slider to {instances} instances painted", moved["slider_median_ms"], 50),
        ("longest stall", stall, 50),
        ("pause", figures.get("pause_ms"), 200),
        ("cancel", figures.get("cancel_ms"), 200),
    ):
        if took is not None:
            yield line(work, f"{took:.0f} ms", f"{most} ms", took <= most)
    slowest = moved["slider_slowest"]
    yield line(f"slowest move, number {slowest['move']}", f"{slowest['ms']:.0f} ms", "", True)


def rows(bench: Bench) -> dict[str, Row]:
    return {f"window-{name}": window(bench, name, case) for name, case in CASES.items()}
