"""Instructions and expressions, as functions over arrays."""

import lzma
import tracemalloc
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import gpufloat as gf
from gpufloat import assert_bits_equal

CAPTURES = Path(__file__).parents[2] / "tests/captures/sm90/vectors"
ADD = gf.Instruction("add.rn.f32", "H100")
X = np.random.default_rng(1).standard_normal((6, 10), np.float32)


@pytest.mark.parametrize("path", sorted(CAPTURES.iterdir()), ids=lambda path: path.name)
def test_arrays_give_what_an_h200_gave(path):
    with lzma.open(path, "rt") as lines:
        header, *rows = (line.split() for line in lines if not line.startswith("#"))
    words = np.array([[int(word, 16) for word in row] for row in rows], np.uint64)
    digits = [len(word) for word in rows[0]]
    columns = [w.astype(f"u{(n + 1) // 2}") for w, n in zip(words.T, digits, strict=True)]
    count = sum(name in ("a", "b", "c") for name in header)
    assert len(header) > count > 0
    for name, captured in zip(header[count:], columns[count:], strict=True):
        instruction, operands = gf.Instruction(name, "sm_90"), columns[:count]
        result = instruction(*operands)
        result = result.astype(captured.dtype) if result.dtype == bool else result
        assert_bits_equal(captured, result, instruction=instruction, operands=operands)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "contiguous": X,
    "transposed": X.T,
    "strided": X[::2, ::-3],
    "byte-swapped": X.astype(">f4"),
    "unaligned and read-only": unaligned(X),
    "broadcast": np.broadcast_to(X[0], (3, 10)),
    "empty": X[:0],
    "zero-dimensional": X[0, 0, ...],
    "scalar": X[0, 0],
}


@pytest.mark.parametrize("x", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_is_read(x):
    result = ADD(x, 0.1)
    assert type(result) is type(x + x)
    assert_bits_equal(result, x + np.float32(0.1))
    assert_bits_equal(gf.cast(x, "bf16"), x.astype(ml_dtypes.bfloat16))


def test_operands_broadcast_beyond_one_buffer():
    a, b = np.arange(1500, dtype=np.float32)[:, None], np.linspace(0, 1, 1100, dtype=np.float32)
    assert_bits_equal(ADD(a, b), a + b)
    assert_bits_equal(ADD(a, b, threads=1), a + b)
    with pytest.raises(ValueError, match=r"broadcast.*\(6,10\) \(1100,\)"):
        ADD(X, b)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("other", [None, 2.0], ids=["array", "scalar"])
def test_large_input_is_not_copied(order, other):
    x = np.ones((4096, 2048), np.float32, order)
    out = np.empty_like(x)
    tracemalloc.start()
    ADD(x, other or x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 3
    assert (out == 1 + (other or 1)).all()


def test_out_may_be_raw_strided_swapped_or_an_operand():
    for out in np.zeros(X.shape, np.uint32), np.zeros((10, 12), "f4").T[::2], X.astype(">f4"):
        assert ADD(X, X, out=out) is out
        assert_bits_equal(out, X + X)
    x = X.flatten()
    assert_bits_equal(ADD(x, x, out=x), 2 * X.ravel())
    expected = x[1:] + x[:-1]
    ADD(x[1:], x[:-1], out=x[1:])
    assert_bits_equal(x[1:], expected)


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(X.shape), TypeError, "an array of float32 as out"),
        ([0.0], TypeError, "an array of float32 as out"),
        ((X.copy(), X.copy()), TypeError, "an array of float32 as out"),
        (np.zeros(10, np.float32), ValueError, "output operand"),
        (unaligned(X), ValueError, "read-only"),
    ],
)
def test_a_bad_out_is_refused(out, error, message):
    with pytest.raises(error, match=message):
        ADD(X, X, out=out)


def test_nan_payloads_are_kept():
    nans = np.array([0x7F800001, 0xFFC12345], np.uint32)
    negate = gf.Instruction("neg.f32", "ieee")
    for x in nans, nans.view("f4")[::-1], nans.astype(">u4").view(">f4"), nans.view("f4")[0]:
        assert_bits_equal(
            negate(x), x.astype("=f4" if x.dtype.kind == "f" else "u4").view("u4") ^ 2**31
        )
    signalling = np.uint64(0x7FF0000000000123)
    negate = gf.Instruction("neg.f64", "ieee")
    assert_bits_equal(negate(signalling.view("f8").item()), signalling ^ np.uint64(2**63))


def test_pythons_numbers_are_rounded_once():
    keep = gf.Instruction("min.f16", "ieee")
    # By way of f32, the first would be a tie.
    numbers = [1 + 2**-11 + 2**-30, 2049, True, -0.0, "0.1", "0x0001"]
    bits = np.array([0x3C01, 0x6800, 0x3C00, 0x8000, 0x2E66, 0x0001], np.uint16)
    assert_bits_equal(keep(numbers, np.inf), bits)
    assert_bits_equal(ADD(2**60 + 2**36 + 1, 0), np.float32(2**60 + 2**37))


@pytest.mark.parametrize(
    ("name", "operand", "cure"),
    [
        (
            "neg.f32",
            np.ones(2),
            'must be f32, not float64: convert it with gpufloat.cast(x, "f32")',
        ),
        ("neg.f32", np.float64(1), 'gpufloat.cast(x, "f32")'),
        ("neg.f32", [np.ones(2)], 'gpufloat.cast(x, "f32")'),
        ("neg.f32", np.ones(2, np.int32), "raw bits as x.view(numpy.uint32)"),
        ("neg.f32", np.ones(2, np.uint8), 'gpufloat.cast(x, "f32")'),
        ("neg.bf16", np.ones(2, np.float16), 'gpufloat.cast(x, "bf16")'),
        ("neg.f32", np.ones(2, complex), "x.astype('float32')"),
        ("neg.f32", None, "not object"),
        ("cvt.rn.f32.s32", np.arange(2), "x.astype('int32')"),
        ("neg.f16x2", np.ones(2, np.float16), ".view(numpy.uint32)"),
        ("cvt.rn.f16x2.e2m1x2", np.ones(2, ml_dtypes.float4_e2m1fn), "gpufloat.pack_fp4"),
    ],
)
def test_a_wrong_dtype_names_the_cast(name, operand, cure):
    with pytest.raises(TypeError) as caught:
        gf.Instruction(name, "B200")(operand)
    assert cure in str(caught.value)


def test_expressions_take_names_types_and_options():
    fused = gf.Instruction("x*s - y*s", "H100")
    assert fused(s=0.180336877703666687, x=1134139801600, y=1134139801600) == 7916
    assert (fused.operands, fused.listing[-1]) == (dict.fromkeys("xsy", "f32"), "fma.rn.f32")
    assert gf.Instruction("x*s - y*s", "H100", contract=False)(1e12, 0.18033688, 1e12) == 0
    assert gf.Instruction("a*b", "H100", ftz=True)(1e-20, 1e-20) == 0
    assert gf.Instruction("a/b", "H100", division="fast").listing == ["div.full.f32"]
    mixed = gf.Instruction("f32(x) + y", "gfx942", types={"x": np.float16})
    assert (mixed.operands, mixed.dtype) == ({"x": "f16", "y": "f32"}, np.float32)
    for mode in "round32=up", 0x3F1:
        assert_bits_equal(gf.Instruction("v_add_f32", "MI300X", mode=mode)(1, 1e-30), "0x3f800001")


def test_several_results_come_as_a_tuple():
    scale = gf.Instruction("v_div_scale_f32", "gfx1100")
    assert scale.results == ("f32", "pred")
    value, flag = scale(X, X, 1)
    assert (value.dtype, flag.dtype, flag.shape) == (np.float32, bool, X.shape)
    out = np.empty_like(value), np.empty_like(flag)
    scale(X, X, 1, out=out)
    assert_bits_equal(out[0], value)
    assert_bits_equal(out[1], flag)


def test_a_kernel_runs_on_arrays():
    text = (CAPTURES.parents[2] / "kernels/inlined.ptx").read_text()
    kernel = gf.Instruction(gf.Ptx(text), "H100")
    assert_bits_equal(kernel([1e-20, 3], [1e30, 2], 1), [1, 19])


def test_every_chip_lists_instructions_that_resolve():
    assert {"ieee", "sm_90a", "gfx942"} < set(gf.chips())
    for chip in gf.chips():
        assert gf.Instruction(gf.instructions(chip)[0], chip).chip == chip


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gf.Instruction("add.f32", "H1000"), gf.Error, "nearest valid spelling is `H100`"),
        (lambda: gf.Instruction("add.f32", "all"), gf.Error, "one chip is needed"),
        (lambda: gf.Instruction("v_add_f32", "H100"), gf.Error, "these chips have it"),
        (lambda: gf.Instruction("a +", "H100"), gf.Error, "a +"),
        (lambda: gf.Instruction("a+b", "H100", flush=True), TypeError, "unknown option 'flush'"),
        (lambda: gf.Instruction("a/b", "H100", division="slow"), gf.Error, "'precise'"),
        (lambda: gf.Instruction("a+b", "H100", types=complex), TypeError, "complex128"),
        (lambda: ADD(X), TypeError, r"takes \(a: f32, b: f32\), but was given 1"),
        (lambda: ADD(X, X, X), TypeError, "given 3"),
        (lambda: ADD(X, a=X), TypeError, "given 1 in order, a="),
        (lambda: ADD(X, "one"), gf.Error, "operand b of `add.rn.f32`: `one` is not a number"),
        (lambda: ADD(X, X, threads=0), gf.Error, "at least 1"),
        (lambda: gf.Instruction("cvt.f32.u8", "ieee")(256), gf.Error, "not a value of u8"),
        (lambda: gf.Instruction("neg.fp4", "ieee")(np.uint8(16)), gf.Error, "does not fit"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_bad_option_is_named():
    with pytest.raises(gf.Error, match="contract is one of True, False, not 'off'"):
        gf.Instruction("x*y + z", "H100", contract="off")
