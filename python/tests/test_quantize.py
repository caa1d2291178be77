"""Block formats and counts of losses, against the formulas in NumPy and ml_dtypes."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

import gpufloat as gf
from gpufloat import assert_bits_equal

RANDOM = np.random.default_rng(3)
X = (RANDOM.standard_normal((40, 96)) * 2.0 ** RANDOM.integers(-12, 12, (40, 1))).astype("f4")
MX = ["float8_e4m3fn", "float8_e5m2", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"]


def check(quantized, blocks, totals):
    dtype, scaled = quantized.elements.dtype, blocks / totals[..., None]
    largest = float(ml_dtypes.finfo(dtype).max)
    elements = scaled.clip(-largest, largest).astype(dtype)
    assert_bits_equal(quantized.elements, elements.reshape(X.shape))
    restored = elements.astype("f4") * totals[..., None]
    assert_bits_equal(quantized.dequantize(), restored.reshape(X.shape))
    assert quantized.losses == ((restored == 0).sum(), (abs(scaled) > largest).sum(), 0, 0)


@pytest.mark.parametrize("rule", ["floor", "up"])
@pytest.mark.parametrize("element", MX)
def test_mx(element, rule):
    blocks, largest = X.reshape(40, 3, 32), float(ml_dtypes.finfo(element).max)
    amax = abs(blocks).max(-1).astype("f8")
    floor = np.floor(np.log2(amax)) - np.floor(np.log2(largest))
    scales = np.exp2(floor if rule == "floor" else np.ceil(np.log2(amax / largest))).astype("f4")
    quantized = gf.quantize_mx(X, element, rule=rule)
    assert_bits_equal(quantized.scales, scales.astype(ml_dtypes.float8_e8m0fnu))
    check(quantized, blocks, scales)


@pytest.mark.parametrize("given", [None, 1, 0.3])
def test_nvfp4(given):
    blocks, tensor_scale = X.reshape(40, 6, 16), np.float32(given or abs(X).max() / 2688)
    scales = (abs(blocks).max(-1) / 6 / tensor_scale).clip(2**-6, 448).astype("float8_e4m3fn")
    quantized = gf.quantize_nvfp4(X, tensor_scale=given)
    assert quantized.tensor_scale == tensor_scale
    assert_bits_equal(quantized.scales, scales)
    check(quantized, blocks, scales.astype("f4") * tensor_scale)


@pytest.mark.parametrize(
    "quantize", [gf.quantize_nvfp4, lambda x, **k: gf.quantize_mx(x, "fp6", **k)]
)
def test_any_axis_length_and_layout(quantize):
    x, padded = X[:, :70], np.pad(X[:, :70], [(0, 0), (0, 26)])
    expected = quantize(padded).dequantize()[:, :70]
    assert_bits_equal(quantize(x).dequantize(), expected)
    assert_bits_equal(quantize(x.astype(">f4")).dequantize(), expected)
    assert_bits_equal(quantize(x.T, axis=0).dequantize(), expected.T)
    assert_bits_equal(quantize(x).T.dequantize(), expected.T)
    assert_bits_equal(quantize(x.reshape(4, 10, 70).T, axis=-3).T.dequantize()[0], expected[:10])
    half = gf.cast(x, "bf16")
    assert_bits_equal(quantize(half).elements, quantize(half.astype("f4")).elements)
    for empty in X[:0], X[:, :0]:
        assert quantize(empty).dequantize().shape == empty.shape


def test_a_nan_spoils_its_block_and_no_more():
    quantized = gf.quantize_mx([1.0] * 34 + [np.nan], "fp4")
    assert np.isnan(quantized.dequantize()).tolist() == [False] * 32 + [True] * 3
    assert quantized.losses.nan == 3


def test_losses_of_a_cast():
    x = np.tile(np.float32([0, 1e-9, -1e-9, 1, 1e9, np.inf, np.nan]), (100_000, 1)).T
    per_column = {
        ("e5m2", "ieee"): (2, 0, 1, 1),
        ("e5m2", "satfinite"): (2, 2, 0, 1),
        ("e4m3", "ieee"): (2, 0, 0, 3),
        ("e2m1", "ieee"): (2, 2, 0, 1),
    }
    for (to, overflow), counts in per_column.items():
        losses = gf.count_losses(x, gf.cast(x, to, overflow=overflow))
        assert losses == tuple(100_000 * count for count in counts)
    assert gf.count_losses(1e-60, np.float32(0)).flushed == 1


MXFP4 = gf.quantize_mx(X, "fp4")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gf.quantize_mx(X.astype("f8"), "fp4"), TypeError, r'cast\(x, "f32"\)'),
        (lambda: gf.quantize_mx(X, "f16"), gf.Error, "MX has e4m3"),
        (lambda: gf.quantize_mx(X, "fp4", rule="ceil"), gf.Error, "unknown scale rule"),
        (lambda: gf.quantize_mx(X, "fp4", axis=2), ValueError, "axis 2 is out of bounds"),
        (lambda: gf.quantize_mx(1.0, "fp4"), ValueError, "dimension 0"),
        (lambda: gf.quantize_nvfp4(X, tensor_scale=0), gf.Error, "positive"),
        (lambda: replace(MXFP4, axis=0).dequantize(), gf.Error, r"shape \(2, 96\), not \(40, 3\)"),
        (lambda: replace(MXFP4, scales=X).dequantize(), TypeError, "neither MX nor NVFP4"),
        (lambda: replace(MXFP4, tensor_scale=2).dequantize(), gf.Error, "whole tensor"),
        (lambda: gf.count_losses(X, X.T), gf.Error, "shapes differ"),
        (lambda: gf.count_losses(X, X.view("u4")), TypeError, "floating-point"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
