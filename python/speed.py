"""Prints gpufloat's speed against its peers, on one thread and in one run."""

import os
import timeit
from collections.abc import Callable
from functools import partial

# The BLAS reads these once, as NumPy loads it.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import ml_dtypes
import numpy as np

import gpufloat

Work = Callable[[], object]

ELEMENTS = 1 << 20
FORMATS = [
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e5m2,
    ml_dtypes.float6_e2m3fn,
    ml_dtypes.float6_e3m2fn,
    ml_dtypes.float4_e2m1fn,
]


def compare(name: str, ours: Work, peer: Work, rounds: int) -> None:
    """The two take turns, so that a busy machine slows both. Each shows its best time."""
    times = [[timeit.timeit(work, number=3) / 3 for work in (ours, peer)] for _ in range(rounds)]
    own, other = np.min(times, axis=0) * 1e3
    ratio = f"{other / own:.1f}x faster" if own < other else f"{own / other:.1f}x slower"
    print(f"| {name} | {own:.2f} | {other:.2f} | {ratio} |")


def main() -> None:
    random = np.random.default_rng(0)
    print("| work | gpufloat, ms | peer, ms | ratio |\n|---|---|---|---|")
    x = random.standard_normal(ELEMENTS, np.float32)
    for dtype in FORMATS:
        ours = partial(gpufloat.cast, x, dtype, threads=1)
        compare(f"f32 to {dtype.__name__}", ours, partial(x.astype, dtype), rounds=30)
    a, b = random.standard_normal((2, 1024, 1024), np.float32)
    factors = gpufloat.cast(a, "bf16"), gpufloat.cast(b, "bf16")
    ours = partial(gpufloat.matmul, *factors, chip="sm_90", threads=1)
    compare("1024-cubed bf16 product for sm_90", ours, partial(np.matmul, a, b), rounds=5)


if __name__ == "__main__":
    main()
