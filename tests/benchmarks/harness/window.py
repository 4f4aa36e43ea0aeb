"""How the window responds during a run."""

from .programs import EXAMPLES, Bench, finish
from .rows import Row, verdict


def window(bench: Bench) -> Row:
    bench.compile(EXAMPLES / "kw94-one.toml", "--size=1e6")
    yield None
    command = [bench.throng.with_name("window_bench"), EXAMPLES / "kw94-one.toml", "--size=1e6"]
    options = ["--seconds=1.5", "--slider=discount", "--moves=20", "--cancel"]
    figures = finish(*command, f"--device={bench.device}", *options).result
    for work, key, most in (
        ("Slider to painted result, median", "slider_median_ms", 50),
        ("The window's longest stall", "longest_stall_ms", 50),
        ("Cancel", "cancel_ms", 200),
    ):
        yield work, f"{figures[key]:.0f} ms", "", "", verdict(f"{most} ms", figures[key] <= most)


def rows(bench: Bench) -> dict[str, Row]:
    return {"window": window(bench)}
