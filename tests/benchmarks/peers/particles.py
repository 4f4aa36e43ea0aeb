#!/usr/bin/env python3
"""GPU peers in Python: replicas of Lennard-Jones NVT Metropolis (N=500, rho=0.776, T=0.85, rc=3).

One JSON line per variant. Every variant is exact single-particle Metropolis in sequential order
with step 0.128, and makes its random numbers on the device inside the timed region.

  numba        one block (one warp) per replica, positions in shared memory, all moves in one launch
  jax-blocked  jit + vmap + scan; 10 consecutive moves share one pass over the positions and are
               then decided in order, which gives the same chain with a tenth of the memory traffic
  jax-plain    jit + vmap + scan, one move per step

Check (defaults): energy_per_particle -5.512 +- 0.01, acceptance 0.40 +- 0.01, and energy_drift
(running energy against a float64 recomputation, per particle) below 1e-4 in float32 and 1e-10 in
float64.
"""

import argparse
import json
import math
import os
import statistics
import time

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
import numpy as np
from turn import await_turn

N, RHO, TEMP, RC, STEP = 500, 0.776, 0.85, 3.0, 0.128
L = (N / RHO) ** (1 / 3)
TAIL = 8 * math.pi / 3 * RHO * (RC**-9 / 3 - RC**-3)
SIMULATOR = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"


def host_energy(p):
    """Pair energy of one (3, N) configuration in float64."""
    p = np.asarray(p, np.float64)
    i, j = np.triu_indices(N, 1)
    d = p[:, i] - p[:, j]
    r2 = ((d - L * np.rint(d / L)) ** 2).sum(0)
    s = r2[r2 < RC * RC] ** -3
    return 4 * (s * (s - 1)).sum()


def start_configurations(count):
    """(count, 3, N) liquid snapshots from one host chain, not timed; without Numba, the lattice."""
    cells = np.indices((5, 5, 5)).reshape(3, -1, 1)
    basis = np.array([[0, 0.5, 0.5, 0], [0, 0.5, 0, 0.5], [0, 0, 0.5, 0.5]])[:, None, :]
    p = np.ascontiguousarray((cells + basis).reshape(3, N) * (L / 5))
    try:
        from numba import njit

        @njit(fastmath=True, error_model="numpy")
        def energy(p, x, y, z):
            e = 0.0
            for j in range(N):
                a = L / 2 - abs(abs(p[0, j] - x) - L / 2)
                b = L / 2 - abs(abs(p[1, j] - y) - L / 2)
                c = L / 2 - abs(abs(p[2, j] - z) - L / 2)
                r2 = a * a + b * b + c * c
                s = 1 / (r2 * r2 * r2)
                e += s * (s - 1) if r2 < RC * RC else 0.0
            return 4 * e

        @njit
        def sweeps(p, u, temp):
            for m in range(len(u)):
                i = m % N
                x, y, z = p[0, i], p[1, i], p[2, i]
                a = (x + STEP * (2 * u[m, 0] - 1)) % L
                b = (y + STEP * (2 * u[m, 1] - 1)) % L
                c = (z + STEP * (2 * u[m, 2] - 1)) % L
                p[0, i] = 1e3
                if energy(p, a, b, c) - energy(p, x, y, z) < -temp * math.log(1 - u[m, 3]):
                    x, y, z = a, b, c
                p[0, i], p[1, i], p[2, i] = x, y, z

        rng = np.random.default_rng(1)
        sweeps(p, rng.random((300 * N, 4)), 4.0)
        sweeps(p, rng.random((800 * N, 4)), TEMP)
        out = []
        for _ in range(count):
            sweeps(p, rng.random((80 * N, 4)), TEMP)
            out.append(p.copy())
        return np.array(out), "liquid"
    except Exception as error:
        return p[None], f"lattice, energy check void ({type(error).__name__})"


def import_numba_cuda():
    # Some numba-cuda releases register an alias that NumPy 2.5 no longer has.
    if not hasattr(np, "row_stack"):
        np.row_stack = np.vstack
    global cuda  # the simulator swaps this name, so it has to be a module global
    from numba import cuda


def numba_kernel(dtype):
    import_numba_cuda()
    import numba

    f, u64, double = getattr(numba, dtype), np.uint64, dtype == "float64"
    c = np.dtype(dtype).type
    if SIMULATOR:
        f = c
    box, half, rc2, far, zero, one, four = map(c, (L, L / 2, RC * RC, 1e3, 0, 1, 4))
    step, two, minus_t, scale = map(c, (STEP, 2, -TEMP, 2.0**-53 if double else 2.0**-24))
    gold, m1, m2 = u64(0x9E3779B97F4A7C15), u64(0xBF58476D1CE4E5B9), u64(0x94D049BB133111EB)
    drop = u64(11 if double else 40)
    device = cuda.jit(device=True, fastmath=True)

    @device
    def uniform(counter):  # SplitMix64 used as a counter-based generator
        z = counter * gold
        z = (z ^ (z >> u64(30))) * m1
        z = (z ^ (z >> u64(27))) * m2
        return f((z ^ (z >> u64(31))) >> drop) * scale

    @device
    def distance2(a, b, c):  # minimum image from additions alone
        a = half - math.fabs(math.fabs(a) - half)
        b = half - math.fabs(math.fabs(b) - half)
        c = half - math.fabs(math.fabs(c) - half)
        return a * a + b * b + c * c

    @device
    def wrap(a):
        return a + box if a < zero else (a - box if a >= box else a)

    if double:

        @device
        def reciprocals(a, b):  # float64 division is slow, so share one
            t = one / (a * b)
            return t * b, t * a
    else:

        @device
        def reciprocals(a, b):
            return one / a, one / b

    @device
    def term(p, j, a, b, c, x, y, z):  # (new - old) / 4 against partner j
        xj, yj, zj = p[0, j], p[1, j], p[2, j]
        rn, ro = distance2(xj - a, yj - b, zj - c), distance2(xj - x, yj - y, zj - z)
        sn, so = reciprocals(rn, ro)
        sn = sn * sn * sn if rn < rc2 else zero
        so = so * so * so if ro < rc2 else zero
        return (sn - so) * (sn + so - one)

    if SIMULATOR:  # the simulator has no shuffles

        @device
        def warp_sum(v, scratch, lane):
            scratch[lane] = v
            cuda.syncthreads()
            return scratch.sum()
    else:

        @device
        def warp_sum(v, scratch, lane):
            v += cuda.shfl_xor_sync(0xFFFFFFFF, v, 16)
            v += cuda.shfl_xor_sync(0xFFFFFFFF, v, 8)
            v += cuda.shfl_xor_sync(0xFFFFFFFF, v, 4)
            v += cuda.shfl_xor_sync(0xFFFFFFFF, v, 2)
            v += cuda.shfl_xor_sync(0xFFFFFFFF, v, 1)
            return v

    def kernel(pos, gained, accepted, first, moves):
        p = cuda.shared.array((3, 512), f)
        draws = cuda.shared.array((5, 32), f)
        r, lane = cuda.blockIdx.x, cuda.threadIdx.x & 31  # masks prove an index is not negative
        for k in range(16):
            j = lane + 32 * k
            for d in range(3):
                p[d, j] = pos[r, d, j] if j < N else far
        total, count, i = 0.0, 0, first % N
        for m in range(moves):
            slot, i = m & 31, i & 511
            if slot == 0:  # each lane draws for one of the next 32 moves
                cuda.syncthreads()
                counter = (u64(r + 1) << u64(40)) + u64(4 * (first + m + lane))
                for d in range(3):
                    draws[d, lane] = step * (two * uniform(counter + u64(d)) - one)
                draws[3, lane] = minus_t * math.log(one - uniform(counter + u64(3)))
                cuda.syncthreads()
            x, y, z = p[0, i], p[1, i], p[2, i]
            a, b, c = wrap(x + draws[0, slot]), wrap(y + draws[1, slot]), wrap(z + draws[2, slot])
            owner = lane == (i & 31)
            cuda.syncthreads()
            if owner:  # park the moving particle out of range; only its owner reads it in the loop
                p[0, i] = far
            e = zero
            for k in range(4):  # unrolled by hand, the compiler stops at two
                j = (lane + 128 * k) & 511
                e += (term(p, j, a, b, c, x, y, z) + term(p, j + 32, a, b, c, x, y, z)) + (
                    term(p, j + 64, a, b, c, x, y, z) + term(p, j + 96, a, b, c, x, y, z)
                )
            e = four * warp_sum(e, draws[4], lane)
            if e < draws[3, slot]:
                x, y, z = a, b, c
                total += e
                count += 1
            if owner:
                p[0, i], p[1, i], p[2, i] = x, y, z
            i = i + 1 if i < N - 1 else 0
        for k in range(16):
            j = lane + 32 * k
            if j < N:
                for d in range(3):
                    pos[r, d, j] = p[d, j]
        if lane == 0:
            gained[r] += total
            accepted[r] += count

    return kernel


def make_numba(start, dtype, moves):
    """Each maker returns (compile seconds, moves per call, advance(), fetch())."""
    plain = numba_kernel(dtype)
    kernel, replicas = cuda.jit(fastmath=True)(plain), len(start)
    state = [
        cuda.to_device(a)
        for a in (start.astype(dtype), np.zeros(replicas), np.zeros(replicas, np.int64))
    ]
    t = time.perf_counter()
    kernel[replicas, 32](*state, 0, 0)
    cuda.synchronize()
    seconds, done = time.perf_counter() - t, [0]

    def advance():
        kernel[replicas, 32](*state, done[0], moves)
        cuda.synchronize()
        done[0] += moves

    return seconds, moves, advance, lambda: [a.copy_to_host() for a in state]


def make_jax(start, dtype, moves, block):
    import jax

    jax.config.update("jax_enable_x64", True)
    import jax.numpy as jnp
    from jax import lax

    replicas, sweeps = len(start), -(-moves // N)
    index = np.arange(N, dtype=np.int32)

    def pair(a, b):  # (3, A) and (3, B) -> (A, B), energy / 4
        r2 = sum(
            (L / 2 - jnp.abs(jnp.abs(a[d][:, None] - b[d][None, :]) - L / 2)) ** 2 for d in range(3)
        )
        s = 1 / (r2 * r2 * r2)
        return jnp.where(r2 < RC * RC, s * (s - 1), 0)

    def move(p, u, i):  # one replica, particles i .. i+block-1; i is shared by all replicas
        old = lax.dynamic_slice_in_dim(p, i, block, 1)
        new = old + STEP * (2 * u[:3] - 1)
        new = new - L * jnp.floor(new / L)
        limit = -TEMP / 4 * jnp.log(1 - u[3])
        e = jnp.where((index < i) | (index >= i + block), pair(new, p) - pair(old, p), 0).sum(1)
        if block == 1:
            ok = e < limit
        else:
            stayed, moved = pair(new, old) - pair(old, old), pair(new, new) - pair(old, new)
            e = e + jnp.where(np.triu(np.ones((block, block), bool), 1), stayed, 0).sum(1)
            es, oks = [], []
            for k in range(block):
                es.append(
                    e[k] + sum(jnp.where(oks[j], moved[k, j], stayed[k, j]) for j in range(k))
                )
                oks.append(es[k] < limit[k])
            e, ok = jnp.stack(es), jnp.stack(oks)
        p = lax.dynamic_update_slice_in_dim(p, jnp.where(ok, new, old), i, 1)
        return p, jnp.where(ok, 4 * e, 0), ok

    def sweep(state, key):
        def body(p, x):
            p, e, ok = jax.vmap(move, (0, 2, None))(p, *x)
            return p, (e, ok)

        u = jax.random.uniform(key, (N // block, 4, block, replicas), dtype)
        p, (e, ok) = lax.scan(body, state[0], (u, index[::block]), unroll=5 if block == 1 else 1)
        return (p, state[1] + e.sum((0, 2), dtype="float64"), state[2] + ok.sum((0, 2))), None

    def run(state, call):
        keys = jax.random.split(jax.random.fold_in(jax.random.key(1), call), sweeps)
        return lax.scan(sweep, state, keys)[0]

    box = [
        (jnp.asarray(start, dtype), jnp.zeros(replicas, "float64"), jnp.zeros(replicas, "int64")),
        0,
    ]
    t = time.perf_counter()
    compiled = jax.jit(run, donate_argnums=0).lower(box[0], np.uint32(0)).compile()
    seconds = time.perf_counter() - t

    def advance():
        box[0] = jax.block_until_ready(compiled(box[0], np.uint32(box[1])))
        box[1] += 1

    return seconds, sweeps * N, advance, lambda: [np.asarray(a) for a in box[0]]


VARIANTS = {
    "numba": make_numba,
    "jax-blocked": lambda *a: make_jax(*a, 10),
    "jax-plain": lambda *a: make_jax(*a, 1),
}


def backend(name):
    if name == "numba":
        return "simulator" if SIMULATOR else "gpu"
    import jax

    return jax.default_backend()


def main():
    ap = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    ap.add_argument("--replicas", type=int, default=4096)
    ap.add_argument(
        "--moves",
        type=int,
        default=20000,
        help="per replica and call; JAX rounds up to whole sweeps",
    )
    ap.add_argument("--repeat", type=int, default=3, help="timed calls after one warm-up call")
    ap.add_argument(
        "--only", default="", help="run variants whose name contains this, e.g. numba-float32"
    )
    ap.add_argument(
        "--budget", type=float, default=37, help="start no variant after this many seconds"
    )
    args = ap.parse_args()
    if min(args.replicas, args.moves, args.repeat) < 1:
        ap.error("--replicas, --moves and --repeat must be positive")
    began = time.perf_counter()
    snapshots, kind = start_configurations(min(args.replicas, 32))
    pick = np.arange(args.replicas) % len(snapshots)
    start, energy0 = snapshots[pick], np.array([host_energy(p) for p in snapshots])[pick]
    for name, make in VARIANTS.items():
        for dtype in ("float32", "float64"):
            line = {"variant": f"{name}-{dtype}", "replicas": args.replicas}
            if args.only not in line["variant"]:
                continue
            try:
                if time.perf_counter() - began > args.budget:
                    raise TimeoutError("skipped, over --budget; run it with --only")
                seconds, moves, advance, fetch = make(start, dtype, args.moves)
                await_turn()
                times = []
                for _ in range(args.repeat + 1):
                    t = time.perf_counter()
                    advance()
                    times.append(time.perf_counter() - t)
                pos, gained, accepted = fetch()
                median, energy = statistics.median(times[1:]), energy0 + gained
                line.update(
                    backend=backend(name),
                    moves=moves,
                    trial_moves_per_s=args.replicas * moves / median,
                    median_s=median,
                    compile_s=seconds,
                    energy_per_particle=float(energy.mean() / N + TAIL),
                    acceptance=float(accepted.mean() / (moves * len(times))),
                    start=kind,
                    energy_drift=float(
                        np.abs([host_energy(p) - e for p, e in zip(pos[:4], energy)]).max() / N
                    ),
                )
            except Exception as error:
                line["error"] = f"{type(error).__name__}: {error}"[:600]
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
