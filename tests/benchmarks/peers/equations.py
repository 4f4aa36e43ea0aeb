#!/usr/bin/env python3
"""Diffrax peer for lorenz-adaptive.toml and robertson-stiff.toml, one folder up.

    python equations.py lorenz|robertson

Timed: parameters on the device -> final states on the device. Prints a JSON line for each batch
size, and one with the final states at 22 equally spaced values of the parameter, for the error.
"""

import argparse
import json
import time

import diffrax
import jax
import jax.numpy as jnp
from turn import await_turn


def lorenz(_, u, rho):
    x, y, z = u
    return 10 * (y - x), x * (rho - z) - y, x * y - 8 / 3 * z


def robertson(_, u, k1):
    a, b, c = u
    return 1e4 * b * c - k1 * a, k1 * a - 1e4 * b * c - 3e7 * b * b, 3e7 * b * b


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("case", choices=["lorenz", "robertson"])
    stiff = parser.parse_args().case == "robertson"
    jax.config.update("jax_enable_x64", stiff)
    ends, sizes = ((0.02, 0.062), [22 << 14]) if stiff else ((0, 21), [22 << 14, 22 << 18])
    if jax.default_backend() == "cpu":
        sizes = [22 << 4]

    def solve(parameter):
        solution = diffrax.diffeqsolve(
            diffrax.ODETerm(robertson if stiff else lorenz),
            diffrax.Kvaerno5() if stiff else diffrax.Tsit5(),
            t0=0.0,
            t1=1e5 if stiff else 1.0,
            dt0=None,
            y0=(1.0, 0.0, 0.0),
            args=parameter,
            stepsize_controller=diffrax.PIDController(rtol=1e-6, atol=1e-10 if stiff else 1e-6),
            adjoint=diffrax.ForwardMode(),
            throw=False,
        )
        return [state[0] for state in solution.ys]

    batches = [jnp.tile(jnp.linspace(*ends, 22), size // 22) for size in sizes]
    compiled = [jax.jit(jax.vmap(solve)).lower(batch).compile() for batch in batches]
    await_turn()
    for batch, program in zip(batches, compiled):
        seconds = []
        for _ in range(2):
            start = time.perf_counter()
            states = jax.block_until_ready(program(batch))
            seconds.append(time.perf_counter() - start)
        print(json.dumps({"runs": len(batch), "runs_per_second": len(batch) / min(seconds)}))
    print(json.dumps({"final_states": [state[:22].tolist() for state in states]}))


if __name__ == "__main__":
    main()
