"""`torch.compile`, whose kernels Inductor writes in Triton."""

import sys

import pytest
import torch
import triton
import triton.language as tl

import gpufloat as gf
from gpufloat import assert_bits_equal


def test_the_same_function_is_compiled_anew_for_each_chip():
    @torch.compile
    def layer(x, weight):
        return (x @ weight).float().softmax(1)

    x, weight = torch.randn(2, 64, 64, generator=torch.Generator().manual_seed(0)).half()
    for chip, target in ("H100", "sm_90a"), ("MI300X", "gfx942"), ("H100", "sm_90a"):
        with gf.torch.on(chip, strict=True) as ledger:
            y = layer(x, weight)
        assert [report.data["chip"] for report in ledger.launches] == [target]
        product, kernel = ledger.operations
        assert (product.name, kernel.evidence) == ("mm(f16)", "inferred")
        assert "softmax" in kernel.name
        assert "Inductor may fuse and tile otherwise" in kernel.how
        # The order of the sum is Inductor's.
        exact = gf.matmul(x, weight, chip=chip, dtype="f16").double().softmax(1)
        assert (y - exact).abs().max() < 3e-7


def test_compiled_code_has_a_cards_fusion_and_division():
    @torch.compile
    def formulas(x, y, z):
        return x * y + z, x / y, x / 0.3

    x, y, z = torch.randn(3, 500, generator=torch.Generator().manual_seed(0))
    with gf.torch.on("H100", strict=True):
        fused, quotient, by_a_constant = formulas(x, y, z)
    assert_bits_equal(fused, gf.Instruction("fma.rn.f32", "H100")(x, y, z))
    assert_bits_equal(quotient, gf.Instruction("div.full.f32", "H100")(x, y))
    assert_bits_equal(by_a_constant, x * (1 / 0.3))


def test_the_backward_pass_is_compiled_too():
    x = torch.arange(-20.0, 20).reshape(4, 10).requires_grad_()
    with gf.torch.on("H100", strict=True) as ledger:
        torch.compile(lambda x: (x * x).sum())(x).backward()
    assert len(ledger.launches) == 2
    assert_bits_equal(x.grad, 2 * x)


@triton.jit
def divide(x, out):
    tl.store(out, tl.load(x) / tl.load(x + 1))


def test_a_users_kernel_is_traced_with_the_rest():
    @torch.compile(fullgraph=True)
    def doubled_quotient(x):
        out = torch.empty(1, device="cuda")
        divide[(1,)](x, out)
        return out * 2

    with gf.torch.on("H100", strict=True):
        assert_bits_equal(doubled_quotient(torch.tensor([4.6875, 0.9375])), 10.000001)


def test_without_triton_only_compiling_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpufloat.triton._driver", None)
    with gf.torch.on("H100"):
        assert_bits_equal(torch.tensor(169.0) / 13.0, 13.000001)
        with pytest.raises(Exception, match="cannot compile for sm_90a"):
            torch.compile(torch.sin)(torch.ones(2))
