#!/usr/bin/env python3
"""respy's solve of KW94's first set with 500 draws, on one thread. Prints a JSON line.

It needs a Python that has respy 2.1.1, from github.com/OpenSourceEconomics/respy.
"""

import json
import os
import tempfile
import time

import numba
import respy
from turn import await_turn

# respy keeps a cache in the current folder.
folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)
numba.set_num_threads(1)
parameters, options = respy.get_example_model("kw_94_one", with_data=False)
solve = respy.get_solve_func(parameters, options | {"solution_draws": 500})
solve(parameters)
await_turn()
start = time.perf_counter()
solve(parameters)
print(json.dumps({"solves_per_s": 1 / (time.perf_counter() - start)}))
