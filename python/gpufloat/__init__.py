"""The very bits that a GPU's arithmetic units give, on NumPy's arrays and PyTorch's tensors."""

import importlib
from types import ModuleType

from ._cast import cast, pack_fp4, unpack_fp4
from ._instruction import Instruction
from ._kernel import Kernel
from ._matmul import matmul
from ._native import VERSION, Error, chips, instructions
from ._quantize import Losses, Quantized, count_losses, quantize_mx, quantize_nvfp4
from ._reports import Report, compilers, diff, explain
from ._source import Amdgcn, Cuda, OpenCl, Ptx
from ._warnings import StandInWarning
from .testing import assert_bits_equal

__version__ = VERSION

__all__ = [
    "Amdgcn",
    "Cuda",
    "Error",
    "Instruction",
    "Kernel",
    "Losses",
    "OpenCl",
    "Ptx",
    "Quantized",
    "Report",
    "StandInWarning",
    "assert_bits_equal",
    "cast",
    "chips",
    "compilers",
    "count_losses",
    "diff",
    "explain",
    "instructions",
    "matmul",
    "pack_fp4",
    "quantize_mx",
    "quantize_nvfp4",
    "unpack_fp4",
]


def __getattr__(name: str) -> ModuleType:
    """`gpufloat.torch` and `gpufloat.triton` import their namesakes, so they wait to be used."""
    if name not in ("torch", "triton"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
