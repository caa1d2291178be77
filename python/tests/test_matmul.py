"""Matrix products, and matrix instructions as functions."""

import io
import itertools
import signal
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import gpufloat as gf
from gpufloat import assert_bits_equal

TORCH = np.load(Path(__file__).parents[2] / "tests/captures/sm90/torch-mm.npz")
RANDOM = np.random.default_rng(5)
A, B = RANDOM.standard_normal((5, 96), np.float32), RANDOM.standard_normal((96, 7), np.float32)
A16, B16 = gf.cast(A, "bf16"), gf.cast(B, "bf16")
MMA = gf.Instruction("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", "H100")


@pytest.mark.parametrize(
    ("case", "dtype", "choices"),
    [
        ("bf16", "bfloat16", {"dtype": "bf16"}),
        ("bf16_f32", "bfloat16", {}),
        ("f16", "float16", {"dtype": np.float16}),
        ("tf32", "float32", {"input_rounding": "nearest-even"}),
        ("e4m3", "float8_e4m3fn", {"promotion": 128}),
        ("e4m3_fast", "float8_e4m3fn", {}),
    ],
)
def test_every_element_is_what_pytorch_gave(case, dtype, choices):
    a, b, captured = TORCH[f"{case}_a"], TORCH[f"{case}_b"].T, TORCH[f"{case}_d"]
    assert captured.shape == (48, 48)
    assert_bits_equal(gf.matmul(a, b, preset=f"torch-{case}"), captured)
    assert_bits_equal(gf.matmul(a.view(dtype), b.view(dtype), chip="H100", **choices), captured)


def test_a_product_is_one_instruction_after_another():
    c = RANDOM.standard_normal(7, np.float32)
    total = c
    for k in range(0, 96, 16):
        total = MMA(A16[:, None, k : k + 16], B16.T[:, k : k + 16], total)
    assert_bits_equal(gf.matmul(A16, B16, c, instruction=MMA), total)
    assert_bits_equal(gf.matmul(A, B, c, instruction=MMA, input_rounding="nearest-even"), total)


@pytest.mark.parametrize("chip", ["H100", "MI300X", "x86"])
def test_a_plain_product_is_one_fma_after_another(chip):
    fma, total = gf.Instruction("fma", chip), B[0]
    for k in range(96):
        total = fma(A[:, k, None], B[k], total)
    assert_bits_equal(gf.matmul(A, B, B[0], instruction=fma), total)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_shows_only_on_a_terminal(stream, monkeypatch):
    monkeypatch.setattr(
        "gpufloat._progress.time", SimpleNamespace(monotonic=itertools.count().__next__)
    )
    monkeypatch.setattr(sys, "stderr", stream())
    gf.matmul([A16, A16], B16, chip="H100")
    lines = [f"matmul of (2, 5, 96) and (96, 7): {share}" for share in (" 50%", "100%")]
    shown = "\r".join(["", *lines, " " * len(lines[0]), ""])
    assert sys.stderr.getvalue() == (shown if stream is Terminal else "")


def test_ctrl_c_stops_a_product_that_would_take_hours(monkeypatch):
    fractions = []

    def interrupt(_, fraction):
        fractions.append(fraction)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("gpufloat._progress.Progress.show", interrupt)
    a = np.zeros((2**13, 2**16), np.float16)
    with pytest.raises(KeyboardInterrupt):
        gf.matmul(a, a.T, chip="MI250")
    assert len(fractions) == 1
    assert fractions[0] < 1


def test_split_k_adds_its_parts_in_f32():
    parts = [gf.matmul(A16[:, k], B16[k], chip="H100") for k in (slice(48), slice(48, 96))]
    assert_bits_equal(gf.matmul(A16, B16, chip="H100", split_k=2), parts[0] + parts[1])


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((3, 37), (37, 2)),
        ((37,), (37, 2)),
        ((3, 37), (37,)),
        ((37,), (37,)),
        ((2, 1, 3, 5), (4, 5, 2)),
        ((5,), (4, 5, 2)),
        ((0, 5), (5, 2)),
        ((3, 0), (0, 2)),
        ((0, 3, 5), (5, 2)),
    ],
)
def test_shapes_and_layouts_are_numpys(left, right):
    # Small integers, so that any order gives the same sum.
    a, b = (RANDOM.integers(1, 9, shape).astype(np.float16) for shape in (left, right))
    expected = a.astype("f4") @ b.astype("f4") + 1
    strided = np.repeat(a, 2, axis=-1)[..., ::2]
    for x, y in (a, b), (np.asfortranarray(a), b.astype(">f2")), (strided, np.asfortranarray(b)):
        assert_bits_equal(gf.matmul(x, y, 1, chip="A100"), expected)


QUANTIZERS = {
    "mxfp8": lambda x, axis: gf.quantize_mx(x, "e4m3", axis=axis),
    "mxfp6": lambda x, axis: gf.quantize_mx(x, "e2m3", axis=axis, rule="up"),
    "mxfp4": lambda x, axis: gf.quantize_mx(x, "e2m1", axis=axis),
    "nvfp4": lambda x, axis: gf.quantize_nvfp4(x, axis=axis, tensor_scale=0.25),
}


@pytest.mark.parametrize("chip", ["B200", "RTX 5090"])
@pytest.mark.parametrize("quantize", QUANTIZERS.values(), ids=QUANTIZERS)
def test_quantised_operands_go_in(quantize, chip):
    # Few digits, so that the sums are exact; and a scale of its own for each block.
    sizes = 2.0 ** RANDOM.integers(0, 3, (12, 3)).repeat(32, axis=1)
    x = (RANDOM.integers(-4, 5, (12, 96)) * sizes).astype("f4")[:, :90]
    a, b = quantize(x[:5], 1), quantize(x[5:].T, 0)
    exact = a.dequantize().astype("f8") @ b.dequantize().astype("f8")
    assert_bits_equal(gf.matmul(a, b, chip=chip).astype("f8"), exact)
    transposed = gf.matmul(b.T, a.T, chip=chip, dtype="bf16")
    assert_bits_equal(transposed, gf.cast(exact.T, "bf16"))


def test_a_dot_instruction_takes_vectors_and_explains_itself():
    dot2 = gf.Instruction("v_dot2_f32_f16", "gfx1100")
    assert dot2.operands == {"a": "f16[2]", "b": "f16[2]", "c": "f32"}
    case = [3, 8], np.float16([8, 4]), -1
    assert_bits_equal(dot2(*case), "0x425c0001")
    assert gf.explain(dot2, *case).data[0]["bits"] == "0x425c0001"
    with pytest.raises(AssertionError, match=r"(?s)1 ulp apart.*gfx1100"):
        assert_bits_equal(np.float32(55), dot2(*case), instruction=dot2, operands=case)
    wide = gf.Instruction("wgmma.m64n8k32.f32.e4m3", "H100")
    assert_bits_equal(wide(np.ones((3, 32), "float8_e4m3fn"), 2, [0, 1, 2]), [64, 65, 66])


MX, NV = gf.quantize_mx(A, "fp4"), gf.quantize_nvfp4(A)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gf.matmul(A, A, chip="H100"), gf.Error, r"a is \(5, 96\) and b is \(5, 96\)"),
        (lambda: gf.matmul(1.0, 2.0, chip="H100"), gf.Error, r"a is \(\)"),
        (lambda: gf.matmul([A, A], [B, B, B], chip="H100"), ValueError, "cannot be broadcast"),
        (lambda: gf.matmul(A, B, A, chip="H100"), gf.Error, r"c is \(5, 96\).* \(5, 7\)"),
        (lambda: gf.matmul(A, B, np.ones(7), chip="H100"), TypeError, "c must be f32"),
        (lambda: gf.matmul(A, B, instruction=MMA), TypeError, r'cast\(x, "bf16"\)'),
        (lambda: gf.matmul(A16.view("u2"), B16, chip="H100"), TypeError, "a is uint16"),
        (lambda: gf.matmul(A16, B, chip="H100"), gf.Error, "bf16 times f32"),
        (lambda: gf.matmul(A, B), TypeError, "just one of"),
        (lambda: gf.matmul(A, B, chip="H100", preset="torch-tf32"), TypeError, "just one of"),
        (lambda: gf.matmul(A, B, preset="torch-tf23"), gf.Error, "`torch-tf32`"),
        (lambda: gf.matmul(A, B, instruction=gf.Instruction("add", "H100")), gf.Error, "no matrix"),
        (lambda: gf.matmul(A, B, chip="H100", promotion=5), gf.Error, "every 5"),
        (lambda: gf.matmul(A, B, chip="H100", split_k=-1), gf.Error, "at least 1"),
        (lambda: gf.matmul(A, B, chip="H100", input_rounding="odd"), gf.Error, "unknown rounding"),
        (lambda: gf.matmul(MX, MX.T, chip="H100"), gf.Error, "no matrix instruction"),
        (lambda: gf.matmul(MX, gf.quantize_mx(B, "fp4"), chip="B200"), gf.Error, "axis=0"),
        (lambda: gf.matmul(MX, NV.T, chip="B200"), TypeError, "scales of b must be e8m0"),
        (lambda: gf.matmul(MX, MX.elements.T, chip="B200"), TypeError, "quantise b"),
        (lambda: gf.matmul(MX, B16, instruction=MMA), TypeError, "dequantise a"),
        (lambda: gf.matmul(NV, NV.T, 1, chip="B200"), gf.Error, "add it afterwards"),
        (lambda: MMA(A16, A16, 0), gf.Error, r"last axis of 16, but its shape is \(5, 96\)"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_product_that_rests_on_a_stand_in_warns():
    a = gf.cast(np.ones((2, 2)), "bf16")
    with pytest.warns(gf.StandInWarning, match="v_mfma.*unknown") as caught:
        gf.matmul(a, a, chip="MI355X")
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        gf.matmul(a, a, chip="MI300X")


def test_a_card_without_tensor_cores_has_no_product():
    a = np.ones((2, 2), np.float16)
    with pytest.raises(gf.Error, match="no matrix instruction"):
        gf.matmul(a, a, chip="NVIDIA GeForce GTX 1650")
    with pytest.raises(gf.Error, match="no tensor cores"):
        gf.Instruction("mma.m16n8k8.f32.f16", "GTX 1660")
