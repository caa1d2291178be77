"""`explain`, `diff` and `assert_bits_equal`."""

import ml_dtypes
import numpy as np
import pytest

import gpufloat as gf
from gpufloat.testing import assert_bits_equal


def test_explain_takes_numbers_text_and_scalars():
    report = gf.explain("add.f16", 1, 0.0005, chip="A100")
    assert "The dropped bits are over half" in str(report)
    assert report.data[0]["bits"] == "0x3c01"
    assert gf.explain(gf.Instruction("add.f16", "A100"), np.float16(1), "0x1019") == report


def test_explain_compares_chips():
    answers = gf.explain("fract", -1e-30, chip=["gfx600", "gfx900"]).data
    assert [answer["value"] for answer in answers] == ["1.0", "0.99999994"]
    answers = gf.explain("a*b", 1, 2, types="f16").data
    assert {answer["chip"] for answer in answers} >= {"sm_90a", "gfx942", "x86"}
    assert {answer["bits"] for answer in answers} == {"0x4000"}


def test_diff_finds_the_cause_and_a_witness():
    keeps = gf.Instruction("v_mul_f16", "gfx1100")
    flushes = gf.Instruction("v_mul_f16", "gfx1100", mode="denorm16=flush")
    found = gf.diff(keeps, flushes, where={"b": 0.5}).data
    assert (found["differences"], found["cases"], found["complete"]) == (4092, 65536, True)
    [finding] = found["causes"]
    case = [operand["bits"] for operand in finding["witness"]["operands"]]
    assert finding["cause"] == "flush"
    assert keeps(*case) != flushes(*case)
    report = gf.diff(keeps, flushes, where={"a": (np.float16(1), 2), "b": 0.5})
    assert "0 of 1024 cases differ" in str(report)
    assert gf.diff(keeps, flushes, samples=5000, seed=1).data["cases"] == 5000


NEG = gf.Instruction("neg.f32", "ieee")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gf.explain(NEG, np.float64(1)), TypeError, r'cast\(x, "f32"\)'),
        (lambda: gf.explain(NEG, np.ones(2, "f4")), TypeError, "one case"),
        (lambda: gf.explain(NEG, 1, 2), gf.Error, "takes 1 operand"),
        (lambda: gf.diff(NEG, np.ones(2)), TypeError, "two Instructions"),
        (lambda: gf.diff(NEG, NEG, where={"x": 1}), gf.Error, "the operands are a"),
        (lambda: gf.diff(NEG, gf.Instruction("neg.f16", "ieee")), gf.Error, "different types"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def failure(*sides, **case):
    with pytest.raises(AssertionError) as caught:
        assert_bits_equal(*sides, **case)
    return str(caught.value)


@pytest.mark.parametrize(
    ("actual", "expected", "reason"),
    [
        (0x7E01, 0x7E02, "Both are NaN"),
        (0x7E00, 0x3C00, "Only one is NaN"),
        (0x8000, 0x0000, "zeros of opposite signs"),
        (0x7BFF, 0x7C00, "may saturate"),
        (0x0000, 0x0010, "may flush"),
        (0x3C00, 0x3C01, "1 ulp apart: they may have been rounded differently"),
        (0x8001, 0x0002, "3 ulp apart."),
    ],
)
def test_the_message_explains_the_first_difference(actual, expected, reason):
    sides = np.zeros((2, 3, 4), np.uint16)
    sides[:, 1, 2], sides[0, 2, 0] = (actual, expected), 1
    for typed in (sides[0].view("f2"), sides[1]), (sides[0], sides[1].view("f2")):
        message = failure(*typed)
        assert message.startswith("2 of 12 f16 elements differ. The first is at [1, 2]:")
        assert message.index(f"{actual:#06x}") < message.index(f"{expected:#06x}")
        assert reason in message


def test_the_message_can_follow_the_case_through_its_instruction():
    divide, a = gf.Instruction("div.full.f32", "H100"), np.float32([0, 4.6875])
    message = failure(a / 0.9375, divide(a, 0.9375), instruction=divide, operands=(a, 0.9375))
    assert "div.full.f32: mul.rn.f32(4.6875, 1.0666667) = 5.0000005" in message


def test_dtypes_shapes_and_integers_are_compared_too():
    assert "dtypes differ" in failure(np.ones(2, "f2"), np.ones(2, ml_dtypes.bfloat16))
    assert "dtypes differ" in failure(np.ones(2, "f4"), np.float64(1))
    assert "shapes differ: (2,), expected (1, 2)" in failure(np.ones(2), np.ones((1, 2)))
    assert "differ in the bits 0x3" in failure(np.int8(1), 2)
