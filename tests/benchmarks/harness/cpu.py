"""One CPU thread beside its peers, and all threads beside one. All in double precision."""

from functools import partial
from pathlib import Path

from .programs import CORES, Absent, Bench, Peer, finish
from .rows import Line, Row, compared
from .workloads import CIRCUIT, LIQUID, SEARCH_BOX, SOLVES, liquid

VECTORISER = "g++ -std=c++20 -O3 -march=native -mprefer-vector-width=512 -ffast-math"


class Work:
    """`size` instances for each thread, which count `each` times. Making one compiles it."""

    def __init__(self, bench: Bench, file: Path, size: int, *options: str, each: int = 1) -> None:
        self.bench, self.file, self.size, self.each = bench, file, size, each
        self.options = [*options, "--precision=double"]
        for threads in 1, CORES:
            bench.compile(file, *self.options, f"--size={size * threads}", device="cpu")

    def rate(self, threads: int) -> float:
        options = [*self.options, f"--size={self.size * threads}"]
        return self.bench.run(self.file, *options, device=f"cpu:{threads}").rate * self.each

    def scaling(self, alone: float) -> Line:
        work = f"The same, {CORES} threads"
        return compared(work, self.rate(CORES), "One thread", lambda: alone, CORES * 14 / 16)


def flyopt_rate(bench: Bench) -> float:
    """printscore reads its file and scores it twice. What a finer step adds to its time leaves the
    reading out, and all else of a score but the steps."""
    if bench.printscore is None:
        raise Absent("--printscore must name flyOpt's program")
    finer = 64
    coarse, fine = (
        finish(bench.printscore, "-s", "r4", "-i", step, bench.circuit(CIRCUIT)).processor_seconds
        for step in (0.25, 0.25 / finer)
    )
    return 2 * (finer - 1) / (fine - coarse)


def gene_circuit(bench: Bench) -> Row:
    work = Work(bench, SEARCH_BOX, 5000, f"--data=circuit={bench.circuit(CIRCUIT)}")
    yield None
    alone = work.rate(1)
    name = "Gene circuit, scores/s, double, one CPU thread"
    yield compared(name, alone, "flyOpt", partial(flyopt_rate, bench), 15)
    yield work.scaling(alone)


def beside_loop(bench: Bench, model: str) -> Row:
    loop = Peer.compiled(VECTORISER, "vector_loops.cpp", bench.folder, model, str(CORES))
    respy = None
    if model == "kw94":
        name, work = "KW94, solves/s", Work(bench, SOLVES, 80)
        respy = Peer.python("respy_solve.py", python=bench.respy)
        respy.await_ready()
    else:
        options, moves = liquid(3900)
        name, work = "Lennard-Jones, moves/s", Work(bench, LIQUID, 1, *options, each=moves)
    loop.await_ready()
    yield None
    alone, loop_alone = work.rate(1), partial(loop.best, "one_thread")
    yield compared(f"{name}, double, one CPU thread", alone, "A vector loop", loop_alone, 1)
    if respy:
        yield compared("The same", alone, "respy", partial(respy.best, "solves_per_s"))
    yield work.scaling(alone)
    name = f"The vector loop, {CORES} threads that share nothing"
    yield compared(name, loop.best("all_threads"), "One thread", loop_alone)


def rows(bench: Bench) -> dict[str, Row]:
    found = {f"cpu-{model}": beside_loop(bench, model) for model in ("lennard-jones", "kw94")}
    return {"cpu-gene-circuit": gene_circuit(bench)} | found
