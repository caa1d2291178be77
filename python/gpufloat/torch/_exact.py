"""The operations that round nothing, and so give the same on every device."""

from collections.abc import Sequence
from typing import Any

import torch

# They make, move, choose or compare values.
_MOVES = frozenset(
    """
    _assert_async _assert_scalar _assert_tensor_metadata _local_scalar_dense _unsafe_index
    _unsafe_view all amax amin any argmax argmin as_strided as_strided_scatter cat clone
    constant_pad_nd count_nonzero diag_embed diagonal_scatter embedding empty empty_like
    empty_strided eq equal eye fill flip full full_like gather ge gt index index_copy index_fill
    index_select is_same_size isin isinf isnan isneginf isposinf le lift_fresh_copy logical_and
    logical_not logical_or logical_xor lt masked_fill masked_scatter masked_select max min ne
    new_empty new_empty_strided new_full new_ones new_zeros nonzero ones ones_like repeat resize
    roll scalar_tensor select_backward select_scatter set signbit slice_backward slice_scatter
    split_with_sizes_copy stack take threshold_backward tril triu unsafe_split where zero zeros
    zeros_like
    """.split()  # noqa: SIM905
)
# Which of two equal elements comes first is the kernel's choice, even among integers.
_BREAK_TIES = frozenset(["kthvalue", "median", "mode", "sort", "topk"])


def is_random(operation: Any) -> bool:
    return torch.Tag.nondeterministic_seeded in operation.tags


def has_floats(dtypes: Sequence[torch.dtype]) -> bool:
    return any(dtype.is_floating_point or dtype.is_complex for dtype in dtypes)


def only_moves(operation: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    match name:
        case "_to_copy":
            return _is_free(args[0].dtype, kwargs.get("dtype") or args[0].dtype)
        case "copy":
            return isinstance(args[1], torch.Tensor) and _is_free(args[1].dtype, args[0].dtype)
        case "arange":
            return all(isinstance(x, int) and abs(x) <= 2**23 for x in args)
        case "index_put" | "_index_put_impl":
            return not any(args[3:4])  # accumulate
        case "scatter":
            return "reduce" not in kwargs
    is_view = operation.is_view or torch.Tag.inplace_view in operation.tags
    return is_view or name in _MOVES or operation.namespace == "profiler"


def is_on_integers(
    operation: Any, name: str, args: Sequence[Any], dtypes: Sequence[torch.dtype]
) -> bool:
    """`dtypes` are those of its tensors."""
    has_fractions = any(isinstance(x, float | complex) for x in args)
    is_free = is_random(operation) or name in _BREAK_TIES
    return not (has_floats(dtypes) or has_fractions or is_free)


def _is_free(source: torch.dtype, target: torch.dtype) -> bool:
    return source == target or target == torch.bool or not has_floats([source, target])
