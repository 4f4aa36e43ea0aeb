"""The lines of a table, and the two phases in which they are measured."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from .programs import Absent

Line = Sequence[str]
# Up to its first `yield None` a row compiles, beside all others. Then it has the machine to itself.
Row = Iterator[Line | None]


def figure(value: float) -> str:
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def share(value: float) -> str:
    return f"{100 * value:.0f}%"


def verdict(target: str, met: bool) -> str:
    return target if met else f"{target}, **missed**"


def compared(
    work: str,
    ours: float,
    peer: str,
    theirs: Callable[[], float],
    target: float = 0,
    limit: str = "",
) -> Line:
    goal = f"{target:g}" if target else ""
    try:
        other = theirs()
    except Absent as reason:
        return work, figure(ours), f"{peer} is absent: {reason}", "", goal, limit
    ratio = ours / other
    judged = verdict(goal, ratio >= target)
    return work, figure(ours), f"{peer}, {figure(other)}", figure(ratio), judged, limit


def print_lines(titles: Line, lines: Iterable[Line]) -> None:
    for cells in chain([titles, ["---"] * len(titles)], lines):
        padded = [*cells, *[""] * (len(titles) - len(cells))]
        print("|", " | ".join(cell.replace("|", "/") for cell in padded), "|", flush=True)


def measured(rows: dict[str, Row], workers: int) -> Iterator[Line]:
    def prepare(row: Row) -> Absent | None:
        try:
            next(row)
        except Absent as reason:
            return reason
        return None

    print(f"Compiling for {len(rows)} rows", file=sys.stderr)
    with ThreadPoolExecutor(workers) as pool:
        obstacles = list(pool.map(prepare, rows.values()))
    for (name, row), obstacle in zip(rows.items(), obstacles, strict=True):
        try:
            if obstacle:
                raise obstacle
            yield from filter(None, row)
        except Absent as reason:
            yield name, f"not measured: {reason}"
