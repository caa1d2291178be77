"""What lets work spread over threads, processes and machines."""

import multiprocessing
import pickle
import sys
import threading
from pathlib import Path

import dask.array
import numpy as np
import pytest
from distributed import Client

import gpufloat as gf
from gpufloat import assert_bits_equal

KERNEL = gf.Ptx((Path(__file__).parents[2] / "tests/kernels/inlined.ptx").read_text())
X = np.random.default_rng(4).standard_normal((512, 1024), np.float32)


@pytest.mark.parametrize(
    "instruction",
    [
        gf.Instruction("v_fma_f32", "MI300X", mode="round32=down"),
        gf.Instruction(
            "a*b + c/b", "H100", types={"a": np.float32}, contract=False, division="fast"
        ),
        gf.Instruction(KERNEL, "H100"),
    ],
    ids=["instruction", "expression", "kernel"],
)
def test_instructions_pickle(instruction):
    copy = pickle.loads(pickle.dumps(instruction))
    assert {copy} == {instruction} != {gf.Instruction("fma", instruction.chip)}
    assert_bits_equal(copy(*X[:3]), instruction(*X[:3]))


RCP = gf.Instruction("rcp.approx.f32", "H100")
CALLS = {
    "instruction": lambda: RCP(X, threads=1),
    "diff": lambda: gf.diff(RCP, RCP, where={"a": (1, 1.1)}, threads=1),
    "matmul": lambda: gf.matmul(X[:64], X[:64].T, chip="H100", threads=1),
    "quantize": lambda: gf.quantize_mx(X, "fp4", threads=1),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_calls_release_the_gil(call):
    """With no switches on a timer, this thread runs only when the other lets go of the GIL."""
    inside, seen, done = [], threading.Event(), threading.Event()

    def watch(frame, event, function):
        is_native = "gpufloat._native" in repr(getattr(function, "__self__", None))
        inside[:] = [True] if event == "c_call" and is_native else []

    def work():
        sys.setprofile(watch)
        for _ in range(200):
            if not seen.is_set():
                call()
        done.set()

    interval, worker = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1000)
    try:
        worker.start()
        while not done.wait(1e-4):
            if inside:
                seen.set()
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert seen.is_set()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_threads_of_its_own():
    expected = RCP(X)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for result in pool.map_async(RCP, [X] * 4).get(timeout=60):
            assert_bits_equal(result, expected)


def test_work_runs_on_a_dask_cluster():
    divide = gf.Instruction("div.full.f32", "H100")
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, processes=True, **local) as client:
        x = dask.array.from_array(X, chunks=(128, -1))
        quotient = x.map_blocks(divide, 3.0, dtype=divide.dtype)
        fp8 = quotient.map_blocks(gf.cast, "e4m3", dtype="float8_e4m3fn")
        assert_bits_equal(quotient.compute(), divide(X, 3))
        assert_bits_equal(fp8.compute(), gf.cast(divide(X, 3), "e4m3"))
        quantized = client.submit(gf.quantize_nvfp4, X[:8]).result()
        assert_bits_equal(quantized.dequantize(), gf.quantize_nvfp4(X[:8]).dequantize())
        with pytest.raises(gf.Error, match="is not a number"):
            client.submit(divide, 1, "two").result()
