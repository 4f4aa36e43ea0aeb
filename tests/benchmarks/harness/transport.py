"""Figures of merit beside MCX's: 1 / (relative variance of one walker x seconds for each).

Both programs keep the fluence map and no detectors. MCX reports no error, so its variance is
measured with Throng's ray tracking without roulette, which is the same estimator.
"""

from collections.abc import Callable
from typing import NamedTuple

from .programs import EXAMPLES, Absent, Bench, Peer, sets
from .rows import Row, compared

VOXEL = "[{kind='box', from=[29, 29, 5], to=[30, 30, 6]}]"


class Case(NamedTuple):
    walkers: float
    # Atomic sums for one walker: Nsight Compute's l1tex__t_sectors_pipe_lsu_mem_global_op_red.
    sums: float
    # A name, Throng's output and the target.
    tallies: list[tuple[str, str, float]]


CASES = {
    "cube60": Case(2e9, 36, [("absorbed", "absorbed", 4), ("one voxel", "detector.1", 2)]),
    "cube60b": Case(1.2e9, 57, [("absorbed", "absorbed", 2), ("one voxel", "detector.1", 2)]),
    "skinvessel": Case(1e9, 31, [("the vessel", "absorbed_in.2", 4)]),
}


def row(bench: Bench, name: str, share_of_limit: Callable[[float], str]) -> Row:
    case, file = CASES[name], EXAMPLES / f"{name}.toml"
    peer = Peer.python("mcx.py", name, 1e8 * bench.scale)
    timed = [*sets(detectors="[]"), bench.size(case.walkers)]
    watched = [*sets(map="false", detectors=VOXEL if "cube" in name else "[]"), bench.size(2e7)]
    ours = bench.run(file, *watched).result["outputs"]
    as_mcx = bench.run(file, *watched, *sets(tracking="ray", roulette_weight=0)).result["outputs"]
    bench.compile(file, *timed)
    peer.await_ready()
    yield None
    rate = bench.run(file, *timed).rate
    for tally, output, target in case.tallies:
        mean = ours[output]["mean"]

        def mcx(output: str = output, mean: float = mean) -> float:
            found = peer.figures("photons_per_s")[0]
            if abs(found[output] - mean) > 0.01 * mean + 5 * ours[output]["stderr"]:
                raise Absent(f"its {output} is {found[output]:.5g}, and Throng's {mean:.5g}")
            return float(found["photons_per_s"] * (mean / as_mcx[output]["sd"]) ** 2)

        merit = rate * (mean / ours[output]["sd"]) ** 2
        limit = share_of_limit(rate * case.sums)
        yield compared(f"{name}, figure of merit of {tally}", merit, "MCX", mcx, target, limit)
    yield compared("The same, walkers/s", rate, "MCX", lambda: peer.best("photons_per_s"))
