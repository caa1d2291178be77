"""Prints the rows of the table of goals whose peers are ml_dtypes and NumPy."""

import os
import timeit
from collections.abc import Callable
from functools import partial
from statistics import median

# The BLAS reads these once, as NumPy loads it.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import ml_dtypes
import numpy as np

import gpufloat

Work = Callable[[], object]

SIZES = [1 << 10, 1 << 20, 1 << 25]
FORMATS = [
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e5m2,
    ml_dtypes.float6_e2m3fn,
    ml_dtypes.float6_e3m2fn,
    ml_dtypes.float4_e2m1fn,
]
RANDOM = np.random.default_rng(0)


def time_ratio(first: Work, second: Work, rounds: int) -> float:
    """The two take turns, so that a busy machine slows both. Each counts with its best time."""
    pair = first, second
    times = [[min(timeit.repeat(work, number=1, repeat=3)) for work in pair] for _ in range(rounds)]
    best = np.min(times, axis=0)
    return float(best[0] / best[1])


def casts(size: int) -> list[float]:
    x = RANDOM.standard_normal(size, np.float32)
    rounds = max(2, min(100, (1 << 24) // size))
    return [
        time_ratio(partial(x.astype, dtype), partial(gpufloat.cast, x, dtype, threads=1), rounds)
        for dtype in FORMATS
    ]


def summary(ratios: list[float], goal: float) -> str:
    misses, count = sum(ratio < goal for ratio in ratios), len(ratios)
    verdict = f"**missed by {misses}** of {count}" if misses else f"met by all {count}"
    return f"{median(ratios):.1f} ({min(ratios):.1f}), {verdict}"


def judged(ratio: float, is_met: bool) -> list[str]:
    """The cells of work that has only the middle size."""
    return ["-", f"{ratio:.1f}, {'met' if is_met else '**missed**'}", "-"]


def row(work: str, goal: str, cells: list[str]) -> None:
    print("|", " | ".join([work, goal, *cells]), "|")


def main() -> None:
    ratios = [casts(size) for size in SIZES]
    for work, goal in ("f32 to fp8, fp6, fp4, from Python", 10), ("the same", 1):
        row(work, f"{goal}x ml_dtypes", [summary(of_size, goal) for of_size in ratios])
    a, b = RANDOM.standard_normal((2, 1024, 1024), np.float32)
    factors = gpufloat.cast(a, "bf16"), gpufloat.cast(b, "bf16")
    one, two = (partial(gpufloat.matmul, *factors, chip="sm_90", threads=n) for n in (1, 2))
    cost = time_ratio(one, partial(np.matmul, a, b), rounds=5)
    row("1024-cubed bf16 product for sm_90", "at most 10x NumPy's f32", judged(cost, cost <= 10))
    gain = time_ratio(one, two, rounds=5)
    row("two threads, that product", "1.8x one", judged(gain, gain >= 1.8))


if __name__ == "__main__":
    main()
