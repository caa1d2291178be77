"""Whole kernels, on arrays in place."""

import pickle
import signal
import threading
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import gpufloat as gf

KERNELS = Path(__file__).parents[2] / "tests/kernels"
SAXPY = gf.Kernel((KERNELS / "saxpy.ptx").read_text(), "H100")
HEADING = ".version 8.0\n.target sm_80\n.address_size 64\n"


def test_arrays_change_in_place_and_the_report_says_how_surely():
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    report = SAXPY((4,), (256,), (1000, 0.5, x, y))
    gf.assert_bits_equal(y, x / 2 + 1)
    assert [one["is_written"] for one in report.data["arguments"]] == [False, False, False, True]
    assert "fused: 26 into 27" in str(report)
    assert "fma.rn.f32" in SAXPY.explicit_ptx


def test_it_pickles_with_its_options():
    apart = gf.Kernel((KERNELS / "saxpy.ptx").read_text(), "A100", contract=False)
    results = []
    for kernel in pickle.loads(pickle.dumps([SAXPY, apart])):
        results.append(np.float32([-1]))
        kernel(1, 1, (np.int32(1), np.float32(0.1), np.float32([10]), results[-1]))
    assert np.concatenate(results).tolist() == [2**-26, 0]


def test_arrays_may_overlap_and_be_views():
    x = np.arange(8, dtype=np.float32)
    SAXPY(1, 4, (4, 1, x, x))
    SAXPY(1, 2, (2, 10, x[5:], x[4:]))
    assert x.tolist() == [0, 2, 4, 6, 54, 65, 6, 7]
    columns = np.zeros((2, 3), np.float32)
    SAXPY(1, 4, (4, 1, x, columns[:, 1:]))
    assert columns.tolist() == [[0, 0, 2], [4, 6, 0]]


def test_structures_variables_and_narrow_scalars():
    kernel = gf.Kernel(
        HEADING
        + """.const .f32 gain; .global .u32 total;
        .entry k(.param .align 4 .b8 pair[8], .param .align 2 .b8 half[2]) {
            .reg .b32 a, b; .reg .b16 h;
            ld.param.u32 a, [pair+4]; ld.param.b16 h, [half]; cvt.f32.bf16 b, h;
            red.global.add.u32 [total], a; ld.const.f32 a, [gain]; mul.rn.f32 a, a, b;
            cvt.rzi.u32.f32 a, a; red.global.add.u32 [total], a; }""",
        "H100",
    )
    pair, total = np.array([(1, 20)], "i4,i4")[0], np.zeros(1, np.uint32)
    kernel(2, 1, (pair, ml_dtypes.bfloat16(1.5)), variables={"gain": 2, "total": total})
    assert total[0] == 46


@pytest.mark.parametrize(
    ("args", "error", "cause"),
    [
        ((2, 1, np.zeros(1, "f4"), np.zeros(2, "f4")), gf.Error, r"line 24, .* thread \(1,0,0\)"),
        ((1, 1, np.zeros(1, "f4"), np.broadcast_to(np.float32(0), 1)), gf.Error, "read-only"),
        ((1, np.float64(1), None, None), gf.Error, "takes f32 here, not f64"),
        ((1.5, 1, None, None), gf.Error, "p0: .* not a value of u32"),
        ((1, 1, [1.0], None), TypeError, "p2 is a list"),
        ((1, 1, np.zeros(2, "f4")[::-1], None), TypeError, "forward"),
        ((1, 1, None, None, None), gf.Error, "takes 4 arguments"),
    ],
)
def test_what_is_wrong_is_named(args, error, cause):
    with pytest.raises(error, match=cause):
        SAXPY(1, 2, args)


def test_births_are_listed():
    x, y = np.float32([1, 3e38, 3e38]), np.zeros(3, np.float32)
    [birth] = SAXPY(1, 3, (3, 2, x, y), births=True).data["births"]
    assert (birth["exception"], birth["count"], birth["thread"]) == ("infinity", 2, [1, 0, 0])


def test_ctrl_c_ends_a_run_that_nothing_else_would():
    """The timer's thread can only run because the GIL is released."""
    endless = gf.Kernel(HEADING + ".entry k() { again: bra again; }", "H100")
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless(64, 32, max_steps=2**63)


def test_an_instruction_takes_the_parameters_own_names():
    kernel = gf.Instruction(gf.Ptx((KERNELS / "inlined.ptx").read_text()), "H100")
    assert kernel(3, offset=1, p1=2) == 19


def test_it_says_why_an_element_is_what_it_is():
    x, whole = np.arange(6, dtype=np.float32).reshape(2, 3), np.ones(8, np.float32)
    history = SAXPY(1, 6, (6, 0.5, x, whole[2:]), why=(3, -2)).data["history"]
    assert (history["element"], history["value"]["value"]) == ("p3[4]", "3.0")
    assert history["steps"][0]["elements"] == [None, "p2[1,1]", "p3[4]"]
    assert "p2[1,2] = 5.0" in str(SAXPY(1, 6, (6, 1, x, x), why=(x, (1, 2))))
    for why in [(0, 0), (3, 6), (2, (0, 3)), (9, 0)]:
        with pytest.raises(gf.Error):
            SAXPY(1, 6, (6, 0.5, x, whole[2:]), why=why)


def test_two_chips_are_compared_on_copies():
    source = (KERNELS / "softmax.cu").read_text()
    h100, mi300x = gf.Kernel(source, "H100"), gf.Kernel(source, "MI300X")
    x, y = np.linspace(-3, 3, 256, dtype=np.float32), np.zeros(256, np.float32)
    report = h100.compare(mi300x, 1, 256, (x, y))
    assert report.data["parting"]["cause"] == "algorithm"
    assert not y.any()
    other = y.copy()
    h100(1, 256, (x, y))
    gf.Kernel(mi300x.explicit_ptx, "MI300X")(1, 256, (x, other))
    assert report.data["differences"][0]["differing"] == np.count_nonzero(y != other) > 0
