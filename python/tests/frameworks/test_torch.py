"""PyTorch's eager operations on a chip."""

import operator
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

import gpufloat as gf
from gpufloat import assert_bits_equal

CAPTURES = Path(__file__).parents[3] / "tests/captures/sm90"
CAPTURE = np.load(CAPTURES / "torch-mm.npz")
ONE = torch.tensor(1.0)


def normal(*shape, dtype=torch.float32):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype)


@pytest.fixture
def tf32():
    torch.backends.cuda.matmul.allow_tf32 = True
    yield
    torch.backends.cuda.matmul.allow_tf32 = False


def scaled(a, b, **options):
    return torch._scaled_mm(a, b, ONE, ONE, out_dtype=torch.float32, **options)


@pytest.mark.usefixtures("tf32")
@pytest.mark.parametrize(
    ("case", "dtype", "call"),
    [
        ("bf16", torch.bfloat16, torch.mm),
        ("bf16", torch.bfloat16, lambda a, b: functional.linear(a[None], b.T)[0]),
        ("bf16", torch.bfloat16, lambda a, b: torch.einsum("ik,kj", a, b)),
        ("bf16_f32", torch.bfloat16, lambda a, b: torch.mm(a, b, out_dtype=torch.float32)),
        ("f16", torch.float16, operator.matmul),
        ("tf32", torch.float32, torch.mm),
        ("e4m3", torch.float8_e4m3fn, scaled),
        ("e4m3_fast", torch.float8_e4m3fn, lambda a, b: scaled(a, b, use_fast_accum=True)),
    ],
)
@pytest.mark.parametrize("context", [torch.enable_grad, torch.inference_mode])
def test_products_give_the_bits_of_an_h200(case, dtype, call, context):
    a, b = (torch.from_numpy(CAPTURE[f"{case}_{side}"]).view(dtype) for side in "ab")
    with gf.torch.on("H200", strict=True), context():
        product = call(a.cuda(), b.to("cuda").T)
    assert_bits_equal(product, CAPTURE[f"{case}_d"])


@pytest.mark.parametrize("chip", ["H100", "MI300X"])
@pytest.mark.parametrize(("dtype", "name"), [(torch.float32, "f32"), (torch.float64, "f64")])
def test_a_plain_product_is_a_chain_of_fma(chip, dtype, name):
    a, b, total = normal(5, 40, dtype=dtype), normal(40, 7, dtype=dtype), 0
    for k in range(40):
        total = gf.Instruction("fma", chip, types=name)(a[:, k, None], b[k], total)
    with gf.torch.on(chip) as ledger:
        assert_bits_equal(a @ b, total)
    assert "k ascending" in str(ledger)


@pytest.mark.parametrize("chip", ["A100", "MI300X"])
def test_a_bias_joins_the_sum_before_it_is_rounded(chip):
    a, b, c = (normal(*shape, dtype=torch.bfloat16) for shape in [(2, 9, 64), (2, 64, 8), (8,)])
    sums, out = gf.matmul(a, b, chip=chip), torch.empty(0, dtype=torch.bfloat16)
    with gf.torch.on(chip, strict=True):
        linear, stacked = (
            functional.linear(a[0], b[0].T, c),
            torch.baddbmm(c, a, b, beta=2, alpha=0.5),
        )
        torch.addmm(torch.full_like(c, torch.nan), a[1], b[1], beta=0, out=out)
        only_c = torch.addmm(c, torch.full_like(a[0], torch.nan), b[0], alpha=0)
    assert_bits_equal(linear, (sums[0] + c).bfloat16())
    assert_bits_equal(stacked, (sums / 2 + 2 * c).bfloat16())
    assert_bits_equal(out, sums[1].bfloat16())
    assert_bits_equal(only_c, c.expand(9, 8))


def test_scales_by_row_come_one_after_the_other():
    a, b = normal(16, 64, dtype=torch.float8_e4m3fn), normal(32, 64, dtype=torch.float8_e4m3fn).T
    rows, columns, bias = normal(16, 1), normal(1, 32), normal(32, dtype=torch.bfloat16)
    with gf.torch.on("H100", strict=True):
        product = torch._scaled_mm(a, b, rows, columns, bias, None, torch.bfloat16, True)
    assert_bits_equal(product, (gf.matmul(a, b, chip="H100") * rows * columns + bias).bfloat16())


def test_gradients_are_the_chips_too():
    x, weight = (normal(n, 32, dtype=torch.bfloat16).requires_grad_() for n in (8, 24))
    slope = normal(8, 24, dtype=torch.bfloat16)
    with gf.torch.on("A100", strict=True):
        functional.linear(x, weight).backward(slope)
    assert_bits_equal(x.grad, gf.matmul(slope, weight, chip="A100", dtype="bf16"))


def test_169_over_13_is_not_13():
    """pytorch/pytorch 191495."""
    x = torch.tensor([169.0])
    with gf.torch.on("H100"):
        assert_bits_equal(x / 13.0, [13.000001])
        assert_bits_equal(x / torch.tensor([13.0]), [13])


@pytest.mark.usefixtures("tf32")
def test_a_tie_in_tf32_goes_away_on_an_rtx_3090():
    """pytorch/pytorch 53635."""
    for chip, product in ("RTX 3090", 1025), ("H100", 1024), ("V100", 1024.5):
        with gf.torch.on(chip):
            assert (torch.tensor([[1024.5]]) @ torch.ones(1, 1)).item() == product


# Each call, and what PyTorch's kernel for it computes. T is the tensors' type.
KERNELS = [
    (lambda x, y: x + 0.1, "x + 0.1f"),
    (lambda x, y: 0.1 - x, "0.1f - x"),
    (lambda x, y: torch.sub(x, y, alpha=0.3), "x + -0.3f * y"),
    (lambda x, y: x.clone().mul_(y), "x * y"),
    (lambda x, y: x / 0.3, "x * (float)(1 / 0.3)"),
    (lambda x, y: x % 0.3, "({ float n = T(0.3f), r = fmodf(x, n); r < 0 ? r + n : r; })"),
    (lambda x, y: x**3, "float(T(x * x)) * x"),
    (lambda x, y: x**-2, "(float)(1.0 / float(T(x * x)))"),
    (lambda x, y: x**-0.5, "rsqrtf(x)"),
    (lambda x, y: x**1.3, "powf(x, y - y + float(T(1.3f)))"),
    (torch.xlogy, 'y != y ? nanf("") : x == 0 ? 0 : x * logf(y)'),  # pytorch/pytorch 140892
    (lambda x, y: x.clamp(-0.3, 0.7), "fminf(fmaxf(x, -0.3f), 0.7f)"),
    (lambda x, y: x.sigmoid(), "1 / (1 + expf(-x))"),
    (lambda x, y: functional.silu(x), "x / (1 + expf(-x))"),
    (lambda x, y: functional.gelu(x), "x * 0.5f * (1 + erff(x * 0.70710678f))"),
    (
        lambda x, y: functional.gelu(x, approximate="tanh"),
        "0.5f * x * (1 + tanhf(0.7978845608f * (x + 0.044715f * (x * x * x))))",
    ),
]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_elementwise_operations_equal_their_cuda(dtype):
    """With its usual options, the compiler fuses what it would fuse in PyTorch's build."""
    lines = "".join(f"out[{i} * 4096] = T({text});" for i, (_, text) in enumerate(KERNELS))
    source = f"""#include <cuda_bf16.h>
        typedef {"float" if dtype == torch.float32 else "__nv_bfloat16"} T;
        __global__ void each(volatile float* xs, volatile float* ys, T* out) {{
            int i = blockIdx.x * 256 + threadIdx.x; xs += i, ys += i, out += i;
            {lines.replace("out[", "x = *xs, y = *ys; out[").replace("x = ", "float x = ", 1)} }}"""
    x, y = (3 * normal(2, 4096)).to(dtype)
    expected = torch.empty(len(KERNELS), 4096, dtype=dtype)
    gf.Kernel(source, "H100")(16, 256, (x.float(), y.float(), expected))
    with gf.torch.on("H100", strict=True):
        results = [call(x, y) for call, _ in KERNELS]
    assert [text for (_, text), a, b in zip(KERNELS, results, expected, strict=True)
            if not torch.equal(a.view(torch.uint8), b.view(torch.uint8))] == []  # fmt: skip


def test_every_modelled_function_is_the_one_that_pytorch_means():
    from gpufloat.torch._elementwise import _SAME_NAMES

    x, y = torch.rand(2, 50, generator=torch.Generator().manual_seed(0))
    for name in _SAME_NAMES.split():
        function = getattr(torch.ops.aten, name)
        is_binary = "Tensor" in function.overloads() or name in [
            "atan2",
            "fmax",
            "fmin",
            "hypot",
            "maximum",
            "minimum",
        ]
        operands = (
            (x, y) if is_binary or name == "pow" else (x + 1 if name == "acosh" else x - 0.1,)
        )
        with gf.torch.on("H100", strict=True):
            ours = function(*operands)
        torch.testing.assert_close(ours, function(*operands), equal_nan=True, msg=name)


def test_casts_are_the_chips():
    x = torch.tensor([torch.nan, 3e9, -1.5, 300])
    with gf.torch.on("H100", strict=True):
        half, whole, byte = x.bfloat16(), x.int(), x.to(torch.uint8)
        into = torch.empty(2, 4, dtype=torch.float16).copy_(x)
        fp8, mixed = x[2:].to(torch.float8_e4m3fn), torch.arange(3) / 2
    assert_bits_equal(half[0], "0x7fff")
    assert_bits_equal(into[1], ["0x7fff", "inf", -1.5, 300])
    assert (whole.tolist(), byte[2:].tolist()) == ([0, 2**31 - 1, -1, 300], [255, 44])
    assert (fp8.float().tolist(), mixed.tolist()) == ([-1.5, 288], [0, 0.5, 1])


def test_a_clamp_passes_a_nan_on_and_is_unsure_of_zeros():
    x = torch.tensor([0x7FC1, -0x4000], dtype=torch.int16).view(torch.bfloat16)
    for chip in "H100", "MI300X":
        with gf.torch.on(chip, strict=True) as ledger:
            assert_bits_equal(x.relu(), ["0x7fc1", 0])
        assert "Unsure: which zero" in str(ledger)


def test_results_lie_as_pytorchs_own_do():
    x = normal(2, 3, 4, 5).permute(0, 2, 3, 1)
    with gf.torch.on("H100", strict=True):
        results = x * 2, x.half(), x.half() + ONE, x[0, 0, 0, 0].exp(), x[:0] + 1
    for ours, theirs in zip(
        results, (x * 2, x.half(), x.half() + ONE, ONE, x[:0] + 1), strict=True
    ):
        assert (ours.dtype, ours.shape, ours.stride()) == (
            theirs.dtype,
            theirs.shape,
            theirs.stride(),
        )


def test_the_ledger_says_what_is_not_modelled():
    x = normal(4, 4)
    with gf.torch.on("H100") as ledger:
        y = (x @ x).neg().T.contiguous()[torch.arange(4) % 2].softmax(0)
        torch.rand(1)
    assert [(it.name, it.evidence) for it in ledger.operations] == [
        ("mm(f32)", "inferred"),
        ("neg(f32)", "documented"),
        ("_softmax(f32)", "none"),
        ("rand()", "none"),
    ]
    assert "not the bits of sm_90a. Not modelled: _softmax(f32), rand()." in str(ledger)
    assert y.shape == (4, 4)


@pytest.mark.parametrize(
    ("chip", "call", "cause"),
    [
        ("H100", lambda x: x.sum(), "no model"),
        ("H100", lambda x: x.normal_(), "generator"),
        ("H100", lambda x: torch.randint(9, (1,)), "generator"),
        ("H100", lambda x: torch.linspace(0, 1, 7), "no model"),
        ("H100", lambda x: x.div_(x, rounding_mode="floor"), "rounding_mode"),
        ("H100", lambda x: x.round(decimals=1), "decimals"),
        ("H100", lambda x: x * 1j, "complex"),
        ("H100", lambda x: x.index_put_((x[0].long(),), ONE, accumulate=True), "no model"),
        (
            "H100",
            lambda x: functional.scaled_dot_product_attention(*[x[None, None]] * 3),
            "no model",
        ),
        ("MI355X", lambda x: x.half() @ x.half(), "matrix unit is unknown"),
        ("GTX 1650", lambda x: x.half() @ x.half(), "no matrix instruction"),
    ],
)
def test_strict_mode_refuses(chip, call, cause):
    x = torch.ones(2, 2)
    with gf.torch.on(chip, strict=True), pytest.raises(gf.Error, match=cause):
        call(x)
    assert x.eq(1).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x @ x,
        lambda x: x @ x.T.half(),
        lambda x: x + x.T,
        lambda x: x[0].add_(x),
        lambda x: x.long().mul_(0.5),
        lambda x: torch.addmm(x, x, x.T),
        lambda x: torch.mm(x, x.T, out=torch.empty(2, 2, dtype=torch.float16)),
    ],
)
def test_what_pytorch_refuses_is_still_refused(call):
    with gf.torch.on("H100"), pytest.raises(RuntimeError):
        call(torch.ones(2, 3))


def test_autocast_for_cuda_is_refused_and_not_ignored():
    with gf.torch.on("H100"), pytest.raises(gf.Error, match="autocast"):
        torch.autocast("cuda", torch.bfloat16)


def test_drift_shows_a_model_that_goes_another_way():
    class Router(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.hopper, self.other = torch.nn.Identity(), torch.nn.Identity()

        def forward(self, x):
            return (self.hopper if torch.cuda.get_device_capability() == (9, 0) else self.other)(x)

    drift = gf.torch.drift(Router(), ("H100", "A100"), ONE)
    assert [(it.name, it.differing) for it in drift.layers] == [("hopper", 1), ("(whole)", 0)]


def test_drift_finds_the_first_layer_that_differs():
    torch.manual_seed(0)
    layers = torch.nn.Dropout(inplace=True), torch.nn.BatchNorm1d(64), torch.nn.Linear(64, 64)
    model, x = torch.nn.Sequential(*layers).half(), normal(512, 64, dtype=torch.float16)
    before = x.clone()
    drift = gf.torch.drift(model, ("H100", "MI300X"), x)
    assert [layer.name for layer in drift.layers] == ["0", "1", "2", "(whole)"]
    assert drift.first == drift.layers[2]
    assert drift.first.differing == (drift.outputs[0] != drift.outputs[1]).double().mean()
    assert [layer.unmodelled for layer in drift.layers[1:3]] == [("native_batch_norm",), ()]
    assert "sm_90a and gfx942 part at 2." in str(drift)
    assert gf.torch.drift(model, ("H100", "H200"), x).first is None
    assert_bits_equal(x, before)
    assert not layers[1].running_mean.any()
