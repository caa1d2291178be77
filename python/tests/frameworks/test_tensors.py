"""Every function takes tensors and dtypes, and gives tensors back."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import gpufloat as gf
from gpufloat import assert_bits_equal

X = torch.randn(6, 64, generator=torch.Generator().manual_seed(0))
NARROW = [torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2]
NARROW += [torch.float8_e4m3fnuz, torch.float8_e5m2fnuz]


def test_importing_gpufloat_imports_neither():
    check = "import sys, gpufloat; sys.exit(any(it in sys.modules for it in ('torch', 'triton')))"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("dtype", NARROW)
def test_a_cast_is_pytorchs_own(dtype):
    narrow = gf.cast(X.clone().requires_grad_().T[::2], dtype)
    assert (narrow.dtype, narrow.requires_grad) == (dtype, False)
    assert torch.equal(narrow.float(), X.T[::2].to(dtype).float())
    assert torch.equal(gf.cast(narrow, torch.float64), narrow.double())
    assert gf.count_losses(X.T[::2], narrow).overflowed == 0


def test_an_instruction_works_in_place_and_autograd_knows():
    x = torch.tensor([4.6875, 1.875], requires_grad=True) * 1
    square, address = x * x, x.data_ptr()
    assert gf.Instruction("div.full.f32", "H100")(x, torch.tensor(0.9375), out=x) is x
    assert x.data_ptr() == address
    assert_bits_equal(x, [5.0000005, 2])
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        square.sum().backward()
    x.detach().resize_(100)


def test_dtypes_go_in_options_and_a_scalar_comes_back_with_no_axes():
    add = gf.Instruction("x + y", "H100", types=torch.bfloat16)
    total = add(x=torch.tensor(1, dtype=torch.bfloat16), y=2)
    assert (total.shape, total.dtype, total.item()) == ((), torch.bfloat16, 3)
    assert "3.0" in gf.explain(add, total, 0).text
    assert gf.diff(add, add, where={"x": total}).data["differences"] == 0
    assert gf.cast(torch.empty(0, 3), "bf16").shape == (0, 3)


def test_a_product_has_the_bits_that_arrays_give():
    a = X.bfloat16()
    product = gf.matmul(a, a.T, X[0, :6], chip="H100", dtype=torch.bfloat16)
    array = gf.cast(X.numpy(), "bf16")
    assert product.dtype == torch.bfloat16
    assert_bits_equal(
        product, gf.matmul(array, array.T, X[0, :6].numpy(), chip="H100", dtype="bf16")
    )


@pytest.mark.parametrize(
    "quantize", [lambda x: gf.quantize_mx(x, torch.float8_e4m3fn), gf.quantize_nvfp4]
)
def test_quantised_tensors_stay_tensors(quantize):
    ours, arrays = quantize(X.bfloat16()), quantize(X.bfloat16().float().numpy())
    values, product = ours.dequantize(), gf.matmul(ours, ours.T, chip="B200")
    assert all(map(torch.is_tensor, (ours.scales, values, product)))
    assert_bits_equal(values, arrays.dequantize())
    assert_bits_equal(product, gf.matmul(arrays, arrays.T, chip="B200"))


def test_what_pytorch_has_no_dtype_for_is_an_array():
    fp4 = gf.cast(torch.tensor([0.5, -6]), "fp4")
    assert isinstance(fp4, np.ndarray)
    pairs = torch.tensor([241], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    assert_bits_equal(gf.unpack_fp4(pairs), fp4)


def test_a_kernel_writes_into_tensors():
    saxpy = gf.Kernel((Path(__file__).parents[3] / "tests/kernels/saxpy.ptx").read_text(), "H100")
    x, y = torch.tensor([10.0, 20], requires_grad=True), torch.tensor([-1.0, -2])
    assert saxpy.compare(saxpy, 1, 32, (2, 0.1, x, y)).data["parting"] is None
    assert saxpy(1, 32, (2, 0.1, x, y), why=(y, 1)).data["history"]["element"] == "p3[1]"
    assert_bits_equal(y, [2**-26, 2**-25])


def test_a_warning_points_at_the_caller():
    with pytest.warns(gf.StandInWarning) as caught:
        gf.matmul(X.half(), X.half().T, chip="MI355X")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("x", "to", "message"),
    [
        (torch.ones(2, device="meta"), "f16", r"on meta.*\.cpu\(\)"),
        (X.to_sparse(), "f16", "sparse"),
        (torch.ones(2, dtype=torch.complex64), "f16", "no type for the dtype complex64"),
        (torch.ones(2, dtype=torch.complex64).conj().imag, "f16", "resolve_neg"),
        (torch._efficientzerotensor(2), "f16", "no memory"),
        (X, torch.float4_e2m1fn_x2, "no type for the dtype"),
    ],
)
def test_bad_tensors_name_their_cause(x, to, message):
    with pytest.raises(TypeError, match=message):
        gf.cast(x, to)
