"""Quantises with torchao and NVIDIA's Model Optimizer. It runs in their own environment."""

import sys

import numpy as np
import torch
from modelopt.torch.quantization.qtensor import NVFP4QTensor
from torchao.prototype.mx_formats import constants, mx_tensor, nvfp4_tensor

ELEMENTS = {
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
    "e2m3": constants.DTYPE_FP6_E2M3,
    "e3m2": constants.DTYPE_FP6_E3M2,
    "e2m1": torch.float4_e2m1fn_x2,
}


def quantized(name, x):
    """A name for each way to quantise `x`, then the scales and the elements."""
    if name == "mx":
        for element, dtype in ELEMENTS.items():
            for mode in mx_tensor.ScaleCalculationMode:
                yield f"{element} {mode.value}", *mx_tensor.to_mx(x, dtype, 32, mode)
        return
    usual = nvfp4_tensor.per_tensor_amax_to_scale(x[x.isfinite()].abs().max())
    for scale, t in ("None", usual), ("1", torch.tensor(1.0)), ("0.003", torch.tensor(0.003)):
        yield f"torchao {scale}", *nvfp4_tensor.nvfp4_quantize(x, 16, t)
        elements, scales, _ = NVFP4QTensor.quantize(x, 16, weights_scaling_factor_2=t)
        yield f"modelopt {scale}", scales, elements._quantized_data


if __name__ == "__main__":
    results = {}
    for name, x in np.load(sys.argv[1]).items():
        for way, scales, elements in quantized(name, torch.from_numpy(x)):
            results[f"{name} {way} scales"] = scales.view(torch.uint8).numpy()
            results[f"{name} {way} elements"] = elements.view(torch.uint8).numpy()
    np.savez(sys.argv[2], **results)
