"""Captures what PyTorch gives on a card: `pytorch.py FOLDER [DEVICE]`.

Each file holds the bits of a case's inputs and results, under the name of each operation.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

folder, device = Path(sys.argv[1]), torch.device(sys.argv[2] if sys.argv[2:] else "cuda")
card = torch.cuda.get_device_name() if device.type == "cuda" else "no card"
folder.mkdir(exist_ok=True)
(folder / "versions.txt").write_text(f"{card}\nPyTorch {torch.__version__}\n")
torch.manual_seed(0)

UNARY = "exp exp2 expm1 log log2 log1p sin cos tanh sigmoid erf sqrt rsqrt reciprocal"
BINARY = "add sub mul div pow remainder fmod minimum maximum xlogy"


def save(name, **tensors):
    def bits(tensor):
        return tensor.cpu().view({2: torch.int16, 4: torch.int32}[tensor.element_size()]).numpy()

    np.savez_compressed(folder / name, **{key: bits(value) for key, value in tensors.items()})


def noise(dtype, *shape):
    return torch.randn(shape).to(dtype).to(device)


for kind, dtype in ("f32", torch.float32), ("f16", torch.float16), ("bf16", torch.bfloat16):
    limits = torch.finfo(dtype)
    corners = torch.tensor([0, limits.tiny / 4, limits.tiny, 1, limits.max, torch.inf, torch.nan])
    crossed = torch.cartesian_prod(*[torch.cat([corners, -corners])] * 2).to(dtype).to(device)
    a, b = (torch.cat([side, 4 * noise(dtype, 2000)]) for side in crossed.T)
    results = {name: getattr(torch, name)(a) for name in UNARY.split()}
    results |= {name: getattr(functional, name)(a) for name in ("relu", "silu", "gelu")}
    results |= {name: getattr(torch, name)(a, b) for name in BINARY.split()}
    with_numbers = {"times_0.1": a * 0.1, "over_3": a / 3, "plus_0.1_b": a.add(b, alpha=0.1)}
    save(f"elementwise-{kind}", a=a, b=b, **results, **with_numbers)

    for rows, depth, columns in (1, 512, 64), (8, 8192, 8), (64, 256, 64):
        a, b = noise(dtype, rows, depth), noise(dtype, depth, columns)
        save(f"mm-{kind}-{rows}x{depth}x{columns}", a=a, b=b, mm=a @ b)

    for length in 100, 1024, 5000:
        a = noise(dtype, 4, length)
        normalised = functional.layer_norm(a, [length])
        save(
            f"rows-{kind}-{length}", a=a, softmax=a.softmax(1), sum=a.sum(1), layer_norm=normalised
        )
