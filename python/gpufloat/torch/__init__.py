"""PyTorch's operations on CPU tensors, with the numbers of a GPU."""

from .._hooks import require

require("torch", extra="torch")

from .._ledger import Ledger, Operation
from ._drift import Drift, Layer, drift
from ._mode import on

__all__ = ["Drift", "Layer", "Ledger", "Operation", "drift", "on"]
