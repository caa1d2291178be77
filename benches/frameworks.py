"""Prints the tables of speed in docs/pytorch.md and docs/triton.md. It needs what their tests need.

Every figure is CPU time on one thread, which a busy machine disturbs less than it does the clock.
"""

import contextlib
import json
import os
import runpy
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

import gpufloat

CHIPS = ["H100", "A100", "MI300X"]
GOALS = {"softmax": 30, "layernorm": 30, "matmul": 1, "attention": 1}


def seconds(work: Callable[[], object], chip: str | None = None) -> float:
    """The best of three, of which the first may compile."""
    with gpufloat.torch.on(chip) if chip else contextlib.nullcontext():
        return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def launches() -> dict[str, Callable[[], object]]:
    kernels = runpy.run_path(str(Path(__file__).parents[1] / "tests/kernels/triton_kernels.py"))
    (x, y), (weight, bias) = torch.randn(2, 1024, 512), torch.randn(2, 512)
    (a, b, c), (q, k, v) = torch.randn(3, 512, 512).half(), torch.randn(3, 1024, 64).half()
    return {
        "softmax": partial(kernels["softmax"][(1024,)], x, y, 512, 512),
        "layernorm": partial(kernels["layernorm"][(1024,)], x, weight, bias, y, 512, 1e-5, 512),
        "matmul": partial(kernels["matmul"][(8, 8)], a, b, c, 512, 512, 512, 64, 32, True, None),
        "attention": partial(kernels["attention"][(16,)], q, k, v, y, 1024, 0.18, 64, 64),
    }


def triton_table() -> None:
    # Triton reads the variable as it is imported, so the peer has a process of its own.
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    peers = json.loads(subprocess.check_output([sys.executable, __file__, "peer"], env=environment))
    row("kernel", "goal", "interpreter, ms", *CHIPS)
    for name, launch in launches().items():
        gains = [peers[name] / seconds(launch, chip) for chip in CHIPS]
        cells = [f"{gain:.1f}" + ", **missed**" * (gain < GOALS[name]) for gain in gains]
        row(name, GOALS[name], round(1000 * peers[name]), *cells)


def model_table() -> None:
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(
        "HuggingFaceTB/SmolLM2-135M-Instruct", dtype=torch.bfloat16, attn_implementation="eager"
    )
    row("tokens", "PyTorch, s", *CHIPS)
    for count in 1, 32, 128:
        forward = partial(model, torch.randint(40000, (1, count)))
        peer = seconds(forward)
        costs = [seconds(forward, chip) / peer for chip in CHIPS]
        row(count, f"{peer:.2f}", *(f"{cost:.1f}" + ", **missed**" * (cost > 4) for cost in costs))


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    if sys.argv[1:] == ["peer"]:
        print(json.dumps({name: seconds(launch) for name, launch in launches().items()}))
        return
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    for name, table in {"triton": triton_table, "model": model_table}.items():
        if sys.argv[1:] in ([], [name]):
            table()


if __name__ == "__main__":
    main()
