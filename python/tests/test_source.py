import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import gpufloat as gf

COMMAND = Path(sys.executable).with_name("gpufloat")
SCALE = """
template <class T> __global__ void scale(T* x) { x[threadIdx.x] *= FACTOR; }
__device__ float softplus(float x) { return log1pf(expf(x)); }
"""


def test_the_extra_brings_both_compilers():
    found = gf.compilers().data[:2]
    assert [one["name"] for one in found] == ["NVRTC", "nvcc"]
    assert all(one["path"].startswith(sys.prefix) for one in found)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_cuda_text_runs_on_a_grid(compiler):
    x = np.arange(4.0)
    kernel = gf.Kernel(
        gf.Cuda(SCALE, "scale<double>"), "H100", flags=["-DFACTOR=0.1"], compiler=compiler
    )
    report = pickle.loads(pickle.dumps(kernel))(1, 4, (x,))
    gf.assert_bits_equal(x, np.arange(4.0) * 0.1)
    assert report.data["compiler"].lower().startswith(compiler)


def test_plain_text_is_told_apart():
    text = "#include <cuda_fp16.h>\n__global__ void k(half* y) { *y = 0.1f; }"
    y = np.zeros(1, np.float16)
    gf.Kernel(text, "A100")(1, 1, (y,))
    assert y[0] == np.float16(0.1)
    assert gf.Instruction("__global__ void k(float x, float* y) { *y = x * x; }", "T4")(3) == 9


def test_a_device_function_equals_the_same_expression():
    function = gf.Instruction(gf.Cuda(SCALE, "softplus"), "H100", flags=["-DFACTOR=1"])
    expression = gf.Instruction("log1pf(expf(x))", "H100")
    x = np.linspace(-90, 90, 5001, dtype=np.float32)
    gf.assert_bits_equal(function(x), expression(x))
    assert function.compiler == expression.compiler is not None
    assert gf.Instruction("expf(x)", "H100", fast_math=True).compiler is None
    assert gf.Instruction("expf(x)", "H100", compiler="none").evidence == "bounded"


def test_errors_are_the_compilers_own():
    with pytest.raises(gf.Error, match=r"source.cu\(2\): error: identifier .FACTOR. is undefined"):
        gf.Kernel(gf.Cuda(SCALE, "scale<float>"), "H100")
    with pytest.raises(TypeError, match="sequence of flags"):
        gf.Kernel(SCALE, "H100", flags="-DFACTOR=1")


def test_the_command_comes_with_the_package():
    def run(*arguments):
        return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, env={})

    answer = run("eval", "sinf(100000)", "--chip", "h100")
    assert "0.0357488" in answer.stdout
    assert "Compiled by NVRTC 13." in answer.stdout
    assert run("eval", "nothing").returncode == 2

    search = subprocess.Popen([COMMAND, "error", "sinf(x)"], stderr=subprocess.DEVNULL)
    time.sleep(1)
    search.send_signal(signal.SIGINT)
    assert search.wait(10) == -signal.SIGINT
