"""A user's own model in C++: its speed, and the wait after an edit."""

import shutil
import uuid
from functools import partial
from pathlib import Path

from .card import Card
from .programs import BENCHMARKS, Bench, Peer, sets
from .rows import Row, compared, figure, verdict

# Operations in one run, with a multiply-add as two.
LORENZ_FLOP = 71e3


def own_lorenz(bench: Bench, card: Card) -> Row:
    peer = Peer.cuda("lorenz.cu", bench.folder)
    file, options = BENCHMARKS / "lorenz.toml", ["--precision", "single", bench.size(1.5e9)]
    bench.compile(file, *options)
    peer.await_ready()
    yield None
    rate = bench.run(file, *options).rate
    theirs, limit = partial(peer.best, "runs_per_second"), card.share(rate * LORENZ_FLOP, "single")
    yield compared("Lorenz in C++, runs/s, single", rate, "By hand", theirs, 0.95, limit)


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
    return {"lorenz-cpp": own_lorenz(bench, card), "edit": edit(bench)}
