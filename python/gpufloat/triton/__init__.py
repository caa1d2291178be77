"""Triton's kernels on CPU tensors, compiled for a GPU and run with its arithmetic."""

from .._hooks import require

require("torch", extra="triton")
require("triton", extra="triton")

from .._ledger import Ledger
from ._driver import on

__all__ = ["Ledger", "on"]
