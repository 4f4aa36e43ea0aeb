"""The work that Throng and its peers both do, on a GPU and on the CPU."""

from .programs import BENCHMARKS, EXAMPLES, sets

CIRCUIT = "dm_hkgn53_sss"
SEARCH_BOX = BENCHMARKS / "gene-circuit-search-box.toml"
SOLVES = BENCHMARKS / "dynamic_choice.toml"
LIQUID = EXAMPLES / "lennard-jones.toml"


def liquid(sweeps: int) -> tuple[list[str], int]:
    """Options for the peer's work, which measures the pairs once, and the moves of one replica."""
    # Enough to melt the lattice and tune the step, so that 40% of moves are accepted throughout.
    settling = 50
    options = sets(melting=settling, equilibration=settling, sweeps=sweeps, measure_every=sweeps)
    return options, 500 * (sweeps + 2 * settling)
