"""Casts, against ml_dtypes and NumPy."""

import warnings

import ml_dtypes
import numpy as np
import pytest

import gpufloat as gf
from gpufloat import assert_bits_equal

NARROW = [
    "float16",
    "bfloat16",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e4m3fnuz",
    "float8_e5m2fnuz",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float4_e2m1fn",
]


def around_every_tie(dtype):
    """Every f32 with 11 fraction bits, and its two neighbours in `dtype`. No NaNs."""
    coarse = (np.arange(1 << 20, dtype=np.uint32) << 12).view(np.float32)
    x = coarse[~np.isnan(coarse)].astype(dtype)
    with np.errstate(over="ignore", under="ignore"):
        return np.concatenate([x, np.nextafter(x, -np.inf), np.nextafter(x, np.inf)])


@pytest.mark.parametrize("wide", [np.float32, np.float64])
@pytest.mark.parametrize("name", NARROW)
def test_narrowing_equals_the_peers(wide, name):
    x = around_every_tie(wide)
    with np.errstate(all="ignore"):
        expected = x.astype(name)
    assert_bits_equal(gf.cast(x, name), expected)


@pytest.mark.parametrize("name", [*NARROW, "float8_e8m0fnu"])
def test_widening_equals_the_peers(name):
    dtype = np.dtype(name)
    x = np.arange(1 << ml_dtypes.finfo(dtype).bits, dtype=f"u{dtype.itemsize}").view(dtype)
    with np.errstate(invalid="ignore"):
        expected = x.astype(np.float32)
    result, numbers = gf.cast(x, np.float32), ~np.isnan(expected)
    assert_bits_equal(result[numbers], expected[numbers])
    assert np.isnan(result[~numbers]).all()


@pytest.mark.parametrize(
    ("rounding", "expected"),
    [
        ("nearest-even", [2, -2, 0]),
        ("nearest-away", [3, -3, 0.5]),
        ("toward-zero", [2, -2, 0]),
        ("up", [3, -2, 0.5]),
        ("down", [2, -3, 0]),
    ],
)
def test_roundings(rounding, expected):
    assert_bits_equal(gf.cast([2.5, -2.5, 0.25], "fp4", rounding=rounding), expected)


def test_stochastic_rounding_takes_the_callers_bits():
    random = np.arange(16, dtype=np.uint32) << 28
    result = gf.cast(2.25, "fp4", rounding="stochastic", random=random)
    assert_bits_equal(result, [2] * 12 + [3] * 4)


def test_overflow_and_flushing():
    x = np.float32([1e6, np.inf, 2**-16])
    assert_bits_equal(gf.cast(x, "e5m2"), [np.inf, np.inf, 2**-16])
    assert_bits_equal(gf.cast(x, "e5m2", overflow="saturate"), [57344, np.inf, 2**-16])
    assert_bits_equal(gf.cast(x, "e5m2", overflow="satfinite", ftz=True), [57344, 57344, 0])


def test_integers_raw_bits_and_tf32():
    assert_bits_equal(gf.cast([1.9, -1e9, np.nan], "int8"), np.int8([1, -128, 0]))
    assert_bits_equal(gf.cast(1.9, np.uint8, rounding="up"), np.uint8(2))
    assert_bits_equal(gf.cast(np.uint16(0x3F80), "f32"), np.float32(0x3F80))
    assert_bits_equal(gf.cast(np.uint16(0x3F80), "f32", source="bf16"), np.float32(1))
    assert_bits_equal(gf.cast(np.float32(1 + 3 * 2**-12), "tf32"), np.float32(1 + 2**-10))


def test_a_chip_makes_its_own_cast():
    nan = np.uint16(0xFE05).view(np.float16)
    assert_bits_equal(gf.cast(nan, "f32"), "0xffc0a000")
    assert_bits_equal(gf.cast(nan, "f32", chip="H100"), "0x7fffffff")
    assert_bits_equal(gf.cast(np.float32([465]), "e4m3", chip="H100"), [448])


def test_fp4_packs_as_the_chip_packs_it():
    x = np.random.default_rng(2).standard_normal((3, 8), np.float32) * 3
    fp4 = gf.cast(x, "fp4")
    convert = gf.Instruction("cvt.rn.satfinite.e2m1x2.f32", "B200")
    assert_bits_equal(gf.pack_fp4(fp4), convert(x[:, 1::2], x[:, 0::2]))
    for part in fp4, fp4[:0], fp4[:, :0], fp4[::-1, ::2]:
        assert_bits_equal(gf.unpack_fp4(gf.pack_fp4(part)), part)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gf.cast(1.0, "e4m4"), gf.Error, "nearest valid spelling"),
        (lambda: gf.cast(1.0, ml_dtypes.float8_e4m3), TypeError, "no type for the dtype"),
        (lambda: gf.cast(1j, "f16"), TypeError, "complex128"),
        (lambda: gf.cast(1, "int8"), gf.Error, "floating-point"),
        (lambda: gf.cast(1.0, "f16", rounding="rn"), gf.Error, "one of nearest-even"),
        (lambda: gf.cast(1.0, "f16", overflow="clip"), gf.Error, "one of ieee"),
        (lambda: gf.cast(1.0, "f16", rounding="stochastic"), gf.Error, "random="),
        (lambda: gf.cast(1.0, "f16", chip="H100", rounding="up"), gf.Error, "its own rounding"),
        (lambda: gf.pack_fp4([1, 2, 3]), gf.Error, r"pairs.*\(3,\)"),
        (lambda: gf.pack_fp4(np.uint8([1, 16])), gf.Error, "0x10 does not fit"),
        (lambda: gf.pack_fp4(np.ones(2)), TypeError, r'cast\(x, "e2m1"\)'),
        (lambda: gf.unpack_fp4(np.ones(2)), TypeError, "uint8"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_cast_that_rests_on_a_stand_in_warns():
    with pytest.warns(gf.StandInWarning, match="unknown"):
        gf.cast(np.float32(0.3), "e3m2", chip="gfx900")
    with warnings.catch_warnings(action="error"):
        assert gf.cast(np.float32("inf"), "bf16", chip="Tesla T4") == np.inf
