#!/usr/bin/env python3
"""Measures Throng, and prints a table in Markdown. docs/speed.md gives the method.

`targets` times Throng beside its peers. `survey` times each model in each kind of study, and
`window` does that through the window.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from harness import survey, targets, window_survey
from harness.programs import ROOT, Bench, finish

TABLES = {"targets": targets, "survey": survey, "window": window_survey}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("table", choices=TABLES)
    option("--only", default="", metavar="REGEX", help="picks rows by name")
    option("--skip", default="", metavar="REGEX", help="leaves rows out: ^fit saves 2 min")
    option("--list", action="store_true", help="names the rows, and measures nothing")
    option("--throng", type=Path, default=ROOT / "build/bin/throng")
    option("--device", default="gpu")
    option("--circuits", type=Path, metavar="FOLDER", help="holds flyOpt's input files")
    option("--printscore", type=Path, metavar="PROGRAM", help="flyOpt's, as a peer")
    option("--respy", default=sys.executable, metavar="PYTHON", help="one that has respy")
    option("--scale", type=float, default=1, help="multiplies sizes that suit an H100")
    args = parser.parse_args()

    def wanted(name: str) -> bool:
        return bool(re.search(args.only, name)) and not (args.skip and re.search(args.skip, name))

    table = TABLES[args.table]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            args.throng,
            args.device,
            args.circuits,
            args.scale,
            Path(folder),
            args.printscore,
            args.respy,
        )
        if args.list:
            print(*filter(wanted, table.names(bench)), sep="\n")
            return
        print(finish(bench.throng, "devices").output, flush=True)
        table.measure(bench, wanted)


if __name__ == "__main__":
    main()
