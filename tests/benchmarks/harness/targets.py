"""The rows that have a target: Throng beside the fastest peer on the same work."""

from collections.abc import Callable
from functools import partial

from . import cpu, equations, own_model, spreading, transport, window
from .card import Card
from .programs import BENCHMARKS, CORES, EXAMPLES, Bench, Peer, sets
from .rows import Row, compared, figure, measured, print_lines, share, verdict
from .workloads import CIRCUIT, LIQUID, SEARCH_BOX, SOLVES, liquid

TITLES = ("Work", "Throng", "Peer", "Ratio", "Target", "Share of the limit")
DTYPES = {"single": "float32", "double": "float64"}

# Operations in the plain statement of each problem, with a multiply-add as two.
SCORE_FLOP = 6.2e6
MOVE_FLOP = 20e3
SOLVE_FLOP = 0.82e9


def gene_circuit(bench: Bench, card: Card, precision: str) -> Row:
    file = bench.circuit(CIRCUIT)
    only = f"^rk4-batch-last(-chunked|-split-genes)?-{DTYPES[precision]}"
    peer = Peer.python("gene_circuit.py", file, "--only", only, "--check", 4, "--budget", 3600)
    size, target = {"single": (1.2e7, 10), "double": (5e6, 8)}[precision]
    options = ["--data", f"circuit={file}", "--precision", precision, bench.size(size)]
    bench.compile(SEARCH_BOX, *options)
    peer.await_ready()
    yield None
    rate = bench.run(SEARCH_BOX, *options).rate
    theirs, limit = partial(peer.best, "evals_per_s"), card.share(rate * SCORE_FLOP, precision)
    yield compared(f"Gene circuit, scores/s, {precision}", rate, "JAX", theirs, target, limit)


def lennard_jones(bench: Bench, card: Card, precision: str) -> Row:
    peer = Peer.python("particles.py", "--only", f"numba-{DTYPES[precision]}", "--budget", 3600)
    options, moves = liquid(900)
    options += ["--precision", precision, bench.size(4096)]
    bench.compile(LIQUID, *options)
    peer.await_ready()
    yield None
    rate = bench.run(LIQUID, *options).rate * moves
    theirs, limit = partial(peer.best, "trial_moves_per_s"), card.share(rate * MOVE_FLOP, precision)
    yield compared(f"Lennard-Jones, moves/s, {precision}", rate, "Numba-CUDA", theirs, 2, limit)


def dynamic_choice(bench: Bench, card: Card, precision: str) -> Row:
    only = f"{DTYPES[precision]},rows,4,40"
    peer = Peer.python("dynamic_choice.py", "--only", only, "--repeat", 3, "--budget", 3600)
    size, target = {"single": (8e4, 5), "double": (3e4, 3)}[precision]
    options = ["--precision", precision, bench.size(size)]
    bench.compile(SOLVES, *options)
    peer.await_ready()
    yield None
    rate = bench.run(SOLVES, *options).rate
    theirs, limit = partial(peer.best, "solves_per_s"), card.share(rate * SOLVE_FLOP, precision)
    yield compared(f"KW94, solves/s, {precision}", rate, "JAX", theirs, target, limit)


def busy(bench: Bench) -> Row:
    file, result = EXAMPLES / "gene-circuit-robustness.toml", bench.folder / "busy.h5"
    # At this step, an H100 gives about 200 MB of rows a second.
    options = [*sets(step=0.05), "-o", result, "--force", bench.size(7.5e6)]
    bench.compile(file, *options)
    yield None
    seconds = bench.run(file, *options).result["seconds"]
    part, pace = seconds["kernel"] / seconds["wall"], result.stat().st_size / seconds["wall"]
    work = f"In the model's kernel, over {seconds['wall']:.1f} s that write {pace / 1e6:.0f} MB/s"
    yield work, share(part), "", "", verdict("95%", part >= 0.95)


def trivial(bench: Bench) -> Row:
    bench.compile(BENCHMARKS / "trivial.toml")
    yield None
    for size, most_seconds in (1e9, 2), (1e10, 20):
        run = bench.run(BENCHMARKS / "trivial.toml", bench.size(size))
        met = run.seconds <= most_seconds and run.megabytes < 500
        took = f"{figure(run.seconds)} s, {run.megabytes:.0f} MB"
        work = f"{figure(size * bench.scale)} trivial instances"
        yield work, took, "", "", verdict(f"{most_seconds} s, 500 MB", met)


def rows(bench: Bench) -> dict[str, Row]:
    card = Card()
    found = {"limits": card.row(bench)}
    for name, make in ("gene-circuit", gene_circuit), ("lennard-jones", lennard_jones):
        found |= {f"{name}-{precision}": make(bench, card, precision) for precision in DTYPES}
    for case in transport.CASES:
        found[case] = transport.row(bench, case, partial(card.share, limit="atomics"))
    found |= {f"kw94-{precision}": dynamic_choice(bench, card, precision) for precision in DTYPES}
    found |= own_model.rows(bench, card) | equations.rows(bench, card) | window.rows(bench)
    found |= {"busy": busy(bench), "trivial": trivial(bench)} | spreading.rows(bench)
    return found | cpu.rows(bench)


def names(bench: Bench) -> list[str]:
    return list(rows(bench))


def measure(bench: Bench, wanted: Callable[[str], bool]) -> None:
    chosen = {name: row for name, row in rows(bench).items() if name == "limits" or wanted(name)}
    print_lines(TITLES, measured(chosen, CORES))
