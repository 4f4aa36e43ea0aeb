#!/usr/bin/env python3
"""JAX peer for the dynamic choice model (see docs/models/dynamic-choice.md).

Solves Keane-Wolpin 1994 in full (163,410 states, no interpolation) for a batch of
parameter vectors and prints one JSON line per variant. What makes it fast:

* cells (x1, x2, schooling) are sorted by the first period that can reach them, so each
  period works on a prefix of one list and child indices never change;
* mean wages are computed once per cell, exponentiated shocks once per draw;
* the two lag states of a cell share the maximum over work and home;
* values are centred on home, which saves an add and keeps float32 sums small;
* the loop over draws is a single fused reduction; a "tile" of several cells shares
  each load of a draw;
* periods are scanned in a few groups of equal shape (groups=40: no padding at all).

Rates count reachable states only, whatever padding a variant carries. A timed call takes
parameters from the host and returns the initial Emax of every vector to the host.
"""

import argparse
import json
import os
import statistics
import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from turn import await_turn

START = time.perf_counter()
jax.config.update("jax_enable_x64", True)

T, S0, SMAX, STATES = 40, 10, 20, 163_410
EXPECTED_500 = 358693.105029  # data set one, 500 portable draws, seed 1

# Data set one. A wage has a constant, and terms in schooling, x1, x2, x1^2 and x2^2.
THETA = np.concatenate(
    [
        [9.21, 0.038, 0.033, 0, -0.0005, 0],
        [8.48, 0.070, 0.022, 0.067, -0.0005, -0.001],
        [0, 0, -4000, 17750, 0.95],  # school, college, re-entry, home, discount
        [0.2, 0, 0.25, 0, 0, 1500, 0, 0, 0, 1500],  # Cholesky factor by rows
    ]
)


def portable_normals(seed, count):
    u64 = np.uint64
    x = u64(seed) + np.arange(1, 2 * count + 1, dtype=u64) * u64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> u64(27))) * u64(0x94D049BB133111EB)
    u = (((x ^ (x >> u64(31))) >> u64(12)) + 0.5) / 2.0**52
    return np.sqrt(-2 * np.log(u[0::2])) * np.cos(2 * np.pi * u[1::2])


def build_cells():
    cells = [
        (a, level - k - a, k)
        for level in range(T)
        for k in range(min(level, SMAX - S0) + 1)
        for a in range(level - k + 1)
    ]
    sizes = [sum(sum(c) <= t for c in cells) for t in range(T)]
    index = {c: i for i, c in enumerate(cells)}
    child = np.array(
        [
            [index.get(n, 0) for n in ((a + 1, b, k), (a, b + 1, k), (a, b, k + 1))]
            for a, b, k in cells
        ],
        np.int32,
    )
    cells = np.array(cells)
    pad = ((0, 16), (0, 0))  # room for rounding a period up to whole tiles
    return np.pad(cells, pad), np.pad(child, pad), sizes


CELLS, CHILD, SIZES = build_cells()


def split_periods(groups):
    """Cut 0..T-1 into runs [lo, hi) with the least padding."""
    best = {0: (0, [])}
    for _ in range(min(groups, T)):
        best = {
            hi: min(
                (cost + (hi - lo) * SIZES[hi - 1], runs + [(lo, hi)])
                for lo, (cost, runs) in best.items()
                if lo < hi
            )
            for hi in range(min(best) + 1, T + 1)
        }
    return best[T][1]


def make_solver(dtype, layout, tile, groups):
    x1, x2, s = CELLS[:, 0], CELLS[:, 1], CELLS[:, 2] + S0
    terms = [np.asarray(v, dtype) for v in (np.ones_like(s), s, x1, x2, x1**2, x2**2)]
    runs = [(lo, hi, -(-SIZES[hi - 1] // tile) * tile) for lo, hi in split_periods(groups)]

    # A compare and select avoids the NaN handling of a float64 maximum.
    larger = jnp.maximum if dtype is np.float32 else lambda a, b: jnp.where(a > b, a, b)

    def sum_of_max(per_cell, shocks):
        if layout == "rows":  # draws on the fast axis
            axis, cell, draw = 1, (lambda v: v[:, None]), (lambda v: v[None, :])
        else:  # cells on the fast axis
            axis, cell, draw = 0, (lambda v: v[None, :]), (lambda v: v[:, None])
        e1, e2, es, eh = (draw(e) for e in shocks)
        parts = []
        for i in range(tile):
            w1, w2, c1, c2, away, enrolled = (cell(v.reshape(tile, -1)[i]) for v in per_cell)
            rest = larger(larger(w1 * e1 + c1, w2 * e2 + c2), eh) - es
            parts += [larger(rest, away), larger(rest, enrolled)]
        sums = lax.reduce(
            tuple(parts),
            (dtype(0),) * len(parts),
            lambda p, q: tuple(a + b for a, b in zip(p, q)),
            (axis,),
        )
        return jnp.concatenate(sums[0::2]), jnp.concatenate(sums[1::2])

    def solve(theta, z):  # z: (4, T, draws)
        g0, g12, reentry, home, delta = (theta[i] for i in range(12, 17))
        w1, w2 = (jnp.exp(sum(theta[o + i] * terms[i] for i in range(6))) for o in (0, 6))
        school = jnp.where(s >= SMAX, dtype(-1e30), g0 + g12 * (s >= 12).astype(dtype))
        eps = [sum(theta[17 + k * (k + 1) // 2 + j] * z[j] for j in range(k + 1)) for k in range(4)]
        shocks = (jnp.exp(eps[0]), jnp.exp(eps[1]), eps[2], eps[3])
        w1, w2, school, shocks = lax.optimization_barrier((w1, w2, school, shocks))
        school_mean = shocks[2].mean(axis=1)
        emax = (jnp.zeros(len(CELLS), dtype),) * 2  # by lag: not in school, in school

        for lo, hi, n in reversed(runs):

            def period(nxt, inputs, n=n):
                draws, shift = inputs
                kid = np.minimum(CHILD[:n], len(nxt[0]) - 1)
                take = lambda v, k: v.at[kid[:, k]].get(mode="promise_in_bounds")
                stay = nxt[0][:n]
                cs = school[:n] - home + delta * (take(nxt[1], 2) - stay)
                base, *per_cell = lax.optimization_barrier(
                    (
                        home + delta * stay + shift,
                        w1[:n],
                        w2[:n],
                        delta * (take(nxt[0], 0) - stay) - home,
                        delta * (take(nxt[0], 1) - stay) - home,
                        cs + reentry,
                        cs,
                    )
                )
                return tuple(base + v * dtype(1 / z.shape[2]) for v in sum_of_max(per_cell, draws))

            inputs = (tuple(e[lo:hi] for e in shocks), school_mean[lo:hi])
            # The last period of a run reads the wider array left by the run after it.
            if hi - lo == 1:
                emax = period(emax, jax.tree.map(lambda v: v[0], inputs))
            else:
                width = max(n, SIZES[min(hi, T - 1)])
                step = lambda nxt, x: (
                    tuple(jnp.pad(v, (0, width - n)) for v in period(nxt, x)),
                    None,
                )
                emax, _ = lax.scan(step, tuple(v[:width] for v in emax), inputs, reverse=True)
        return emax[1][0]

    return jax.jit(jax.vmap(solve, in_axes=(0, None))), sum((hi - lo) * n for lo, hi, n in runs)


def measure(args, thetas, z, dtype, layout, tile, groups):
    thetas, z = thetas.astype(dtype), jnp.asarray(z.astype(dtype))
    t0 = time.perf_counter()
    solver, cells_done = make_solver(dtype, layout, tile, groups)
    run = solver.lower(thetas, z).compile()
    compile_s = time.perf_counter() - t0
    await_turn()
    times = []
    for _ in range(args.repeat + 1):  # the first call is the warm-up
        t0 = time.perf_counter()
        emax = np.asarray(run(thetas, z))
        times.append(time.perf_counter() - t0)
    median = statistics.median(times[1:])
    out = dict(
        median_s=median,
        solves_per_s=args.n / median,
        state_draws_per_s=args.n * STATES * args.draws / median,
        compile_s=compile_s,
        initial_emax=float(emax[0]),
        batch_mean_emax=float(emax.mean(dtype=np.float64)),
        padding=round(cells_done / sum(SIZES) - 1, 4),
    )
    if args.draws == 500:
        out["rel_error"] = abs(out["initial_emax"] / EXPECTED_500 - 1)
        out["check_ok"] = out["rel_error"] < (1e-5 if dtype is np.float32 else 1e-10)
    memory = run.memory_analysis()  # a figure near n*cells*draws would mean no fusion
    if memory is not None:
        out["temp_mb"] = round(memory.temp_size_in_bytes / 1e6, 1)
    return out


def main():
    ap = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    ap.add_argument("--n", type=int, default=1024, help="parameter vectors per batch")
    ap.add_argument("--draws", type=int, default=500)
    ap.add_argument("--repeat", type=int, default=5)
    ap.add_argument("--budget", type=float, default=55, help="stop after this many seconds")
    ap.add_argument("--only", help="one variant as dtype,layout,tile,groups: float32,rows,4,40")
    args = ap.parse_args()

    def out_of_time():
        print(json.dumps(dict(model="dynamic-choice", stopped="time budget spent")), flush=True)
        os._exit(0)

    watchdog = threading.Timer(args.budget - (time.perf_counter() - START), out_of_time)
    watchdog.daemon = True
    watchdog.start()

    # Vector 0 is data set one; the others are small random moves away from it.
    jitter = portable_normals(5, args.n * THETA.size).reshape(args.n, -1)
    jitter[0] = 0
    thetas = THETA * (1 + 0.002 * jitter)
    z = portable_normals(1, T * args.draws * 4).reshape(T, args.draws, 4).transpose(2, 0, 1)
    speed = {"float32": {}, "float64": {}}

    def variant(name, layout, tile, groups):
        line = dict(
            model="dynamic-choice",
            variant=f"{name},{layout},{tile},{groups}",
            n=args.n,
            draws=args.draws,
        )
        try:
            line.update(device=jax.devices()[0].device_kind, jax=jax.__version__)
            line.update(measure(args, thetas, z, getattr(np, name), layout, tile, groups))
            speed[name][layout, tile] = line["solves_per_s"]
        except Exception as error:
            line["error"] = f"{type(error).__name__}: {error}"[:400]
        print(json.dumps(line), flush=True)

    if args.only:
        name, layout, tile, groups = args.only.split(",")
        return variant(name, layout, int(tile), int(groups))

    def unpadded(name):  # the best layout so far, again without padding
        seen = speed[name]
        variant(name, *max(seen, key=seen.get, default=("rows", 1)), T)

    # Most informative first, in case the budget ends the run early.
    variant("float32", "rows", 4, 6)
    variant("float64", "rows", 4, 6)
    variant("float32", "rows", 1, 6)
    variant("float32", "cols", 2, 6)
    unpadded("float32")
    variant("float64", "rows", 1, 6)
    unpadded("float64")
    variant("float64", "cols", 2, 6)


if __name__ == "__main__":
    main()
