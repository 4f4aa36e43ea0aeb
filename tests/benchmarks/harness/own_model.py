"""A user's own model in C++: its speed, and the wait after an edit."""

import csv
import shutil
import uuid
from functools import partial
from pathlib import Path

from .card import Card
from .programs import BENCHMARKS, CORES, Bench, Peer, finish, sets
from .rows import Row, compared, figure, verdict

# Operations in one run, with a multiply-add as two.
LORENZ_FLOP = 71e3


def own_lorenz(bench: Bench, card: Card) -> Row:
    peer = Peer.cuda("lorenz.cu", bench.folder)
    file, options = BENCHMARKS / "lorenz.toml", ["--precision", "single", bench.size(2e9)]
    bench.compile(file, *options)
    peer.await_ready()
    yield None
    run = bench.run(file, *options)
    rate = run.rate
    theirs, limit = partial(peer.best, "runs_per_second"), card.share(rate * LORENZ_FLOP, "single")
    yield compared("Lorenz in C++, runs/s, single", rate, "By hand", theirs, 0.95, limit)
    wall = run.result["seconds"]["wall"]
    work = f"The same with starting the GPU, over {wall:.1f} s"
    yield compared(work, run.result["instances"] / wall, "By hand", theirs)


def plate(bench: Bench) -> Row:
    """More scratch than a card holds. The CPU runs the first of the same instances."""
    file = BENCHMARKS / "plate.toml"
    for device in {bench.device, "cpu"}:
        bench.compile(file, "--size=1", device=device)
    yield None
    results = [bench.folder / f"plate-{place}.h5" for place in ("device", "cpu")]
    whole = bench.run(file, bench.size(50_000), "-o", results[0])
    sample = bench.run(file, bench.size(2000), "-o", results[1], device="cpu")
    work = f"{whole.result['instances']:,} plates of 5 MB in {whole.seconds:.1f} s, plates/s"
    yield compared(work, whole.rate, f"{CORES} cores", lambda: sample.rate)
    pairs = zip(*(column(bench, result, "energy") for result in results), strict=False)
    gap = max(abs(ours / theirs - 1) for ours, theirs in pairs)
    work = f"Their largest difference from the CPU's first {sample.result['instances']:,}"
    yield work, figure(gap), "", "", verdict("1e-9", gap < 1e-9)


def column(bench: Bench, result: Path, name: str) -> list[float]:
    table = result.with_suffix(".csv")
    finish(bench.throng, "export", result, "--table", "instances", "-o", table)
    with table.open() as lines:
        return [float(row[name]) for row in csv.DictReader(lines)]


def edit(bench: Bench) -> Row:
    model = Path(shutil.copytree(BENCHMARKS / "lorenz", bench.folder / "edited"))
    experiment = bench.write('model = "./edited"')
    bench.compile(experiment)
    yield None
    with open(model / "model.cpp", "a") as source:
        source.write(f"// {uuid.uuid4()}\n")
    seconds = bench.run(experiment).seconds
    yield "Changed source to result", f"{figure(seconds)} s", "", "", verdict("2 s", seconds <= 2)
    again = bench.run(experiment, *sets(rho=20))
    compiling = again.result["seconds"]["compile"]
    took = f"{figure(again.seconds)} s, of which {1e3 * compiling:.0f} ms load the code"
    yield "Changed value to result", took, "", "", verdict("No compile", compiling < 0.1)


def rows(bench: Bench, card: Card) -> dict[str, Row]:
    return {"lorenz-cpp": own_lorenz(bench, card), "plate": plate(bench), "edit": edit(bench)}
