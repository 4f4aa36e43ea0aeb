"""What checkpoints, ranks and their messages cost."""

from .programs import CORES, EXAMPLES, Bench, finish, sets
from .rows import Row, compared, figure, verdict

MPIRUN = ("mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "--bind-to", "none", "-n", CORES)
CIRCUITS = EXAMPLES / "gene-circuit-robustness.toml"
# A GPU's launch lasts 50 ms, and is one message each way.
MESSAGES_PER_GPU_SECOND = 20
# The runs have many times the usual checkpoints, so that their cost stands out from the noise.
SPACING, USUAL_SPACING = 1, 30


def checkpoints(bench: Bench, name: str, *options: object) -> Row:
    experiment = EXAMPLES / f"{name}.toml"
    bench.compile(experiment, *options)
    yield None
    written = [*options, "--rows=1e6", "-o", bench.folder / "checkpointed.h5", "--force"]
    plain, saved = (
        bench.run(experiment, *written, "--checkpoint", gap).rate for gap in (0, SPACING)
    )
    cost = plain / saved - 1
    usual = cost * SPACING / USUAL_SPACING
    found = f"{100 * cost:.1f}% at one a second, so {100 * usual:.2f}%"
    yield f"Cost of checkpoints, {name}", found, "", "", verdict("2%", usual < 0.02)


def ranks(bench: Bench) -> Row:
    options = [f"--size={CORES * 5_000}", "--device=cpu"]
    bench.compile(CIRCUITS, device="cpu")
    yield None
    spread = finish(*MPIRUN, bench.throng, "run", CIRCUITS, "--json", *options).rate
    work = f"Gene circuit on {CORES} ranks, scores/s"
    yield compared(
        work, spread, f"{CORES} threads", lambda: bench.run(CIRCUITS, *options).rate, 0.9
    )
    rate = finish(*MPIRUN, bench.throng.with_name("messages"), CIRCUITS).result[
        "messages_per_second"
    ]
    found = f"{figure(rate)}, enough for {figure(rate / MESSAGES_PER_GPU_SECOND)} GPUs"
    yield "Batches/s through rank 0, gene circuit", found


def rows(bench: Bench) -> dict[str, Row]:
    chains = [bench.size(4096), *sets(sweeps=2000)]
    return {
        "checkpoints-particles": checkpoints(bench, "lennard-jones", *chains),
        "checkpoints-transport": checkpoints(bench, "skinvessel", bench.size(6e8)),
        "ranks": ranks(bench),
    }
