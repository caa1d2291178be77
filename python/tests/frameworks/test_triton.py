"""The driver: arguments, options, configurations, reports and refusals."""

import subprocess
import sys

import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

import gpufloat as gf
from gpufloat import assert_bits_equal


@triton.jit
def residue(x, out):
    tl.store(out, tl.load(x) * tl.load(x + 1) + tl.load(x + 2))


@triton.jit
def quotient(x, out):
    i = tl.arange(0, 2)
    tl.store(out + i, tl.load(x + i) / tl.load(x + 2 + i))


@pytest.mark.parametrize(("fuses", "expected"), [(True, 2**-26), (False, 0)])
@pytest.mark.parametrize("chip", ["H100", "MI300X"])
def test_fusion_is_the_launchs_choice(chip, fuses, expected):
    x, out = torch.tensor([0.1, 10, -1]), torch.ones(1)
    with gf.triton.on(chip) as ledger:
        residue[(1,)](x, out, enable_fp_fusion=fuses)
    assert_bits_equal(out, expected)
    assert ("unfused" in str(ledger)) != fuses


def test_the_division_is_the_chips_and_not_numpys():
    x, out = torch.tensor([4.6875, 1, 0.9375, 2]), torch.empty(2)
    with gf.triton.on("H100") as ledger:
        quotient[(1,)](x, out)
        quotient[(0,)](x, out)
    assert_bits_equal(out, [5.0000005, 0.5])
    assert [(it.name, calls) for it, calls in ledger.operations.items()] == [("quotient", 1)]
    assert ledger.launches[0].data["chip"] == "sm_90a"


def test_the_birth_of_a_nan_is_at_a_line_of_python():
    with gf.triton.on("H100", births=True) as ledger:
        quotient[(1,)](torch.tensor([1.0, 0, 1, 0]), torch.empty(2))
    line = quotient.fn.__code__.co_firstlineno + 3
    assert f"test_triton.py:{line}" in ledger.launches[0].text


@pytest.mark.parametrize("chips", [("H100", "MI300X"), ("MI300X", "H100")])
def test_one_element_and_two_chips_are_one_option_away(chips):
    x, out = torch.tensor([1, 4.6875, 2, 0.9375]), torch.zeros(3)[1:]
    with gf.triton.on(chips[0], why=("out", -1), against=chips[1]) as ledger:
        quotient[(1,)](x, out)
    assert_bits_equal(out, [0.5, 5.0000005 if chips[0] == "H100" else 5])
    line = f"test_triton.py:{quotient.fn.__code__.co_firstlineno + 3}"
    (launch,), (comparison,) = ledger.launches, ledger.comparisons
    assert launch.data["history"]["element"] == "p1[1]"
    assert comparison.data["differences"][0]["differing"] == 1
    assert line in launch.text
    assert line in comparison.text


def test_an_element_that_is_not_there_is_not_passed_over():
    with pytest.raises(gf.Error, match="no element 2 in out"), gf.triton.on("H100", why=("out", 2)):
        quotient[(1,)](torch.ones(4), torch.ones(2))
    with pytest.warns(UserWarning, match="named output"), gf.triton.on("H100", why=("output", 0)):
        quotient[(1,)](torch.ones(4), torch.ones(2))


@triton.jit
def keep(out, pair, flag, wide, half: tl.float16, brain: tl.bfloat16, double: tl.float64, absent):
    tl.store(out, tl.load(pair[0] + 1).to(tl.float64) + pair[1])
    tl.store(out + 1, flag)
    tl.store(out + 2, wide)
    tl.store(out + 3, half)
    tl.store(out + 4, brain.to(tl.float32))
    tl.store(out + 5, double)
    tl.static_assert(absent is None)


@pytest.mark.parametrize("chip", ["A100", "MI300X"])
def test_every_kind_of_argument_arrives(chip):
    out, bits = torch.empty(6, dtype=torch.float64), torch.tensor([0, 0, 0x3C00], dtype=torch.int16)
    # The kernel reads past this view, within its storage.
    pair = triton.reinterpret(bits[1:2], tl.float16), -7
    with gf.triton.on(chip):
        keep[(1,)](out, pair, True, -(2**40), 0.1, 0.1, 0.1, None)
    assert out.tolist() == [-6, 1, -(2**40), 0.0999755859375, 0.099609375, 0.1]


@triton.jit
def corner(descriptor, out):
    places = tl.arange(0, 8)[:, None] * 8 + tl.arange(0, 8)[None, :]
    tl.store(out + places, descriptor.load([8, 8]))


@pytest.mark.parametrize("chip", ["A100", "H100", "B200", "MI300X"])
def test_a_descriptor_reads_zeros_beyond_its_view(chip):
    x, out = torch.arange(256.0).reshape(16, 16), torch.empty(8, 8)
    with gf.triton.on(chip):
        corner[(1,)](TensorDescriptor.from_tensor(x[:13, :12], [8, 8]), out)
    assert_bits_equal(out, torch.nn.functional.pad(x[8:13, 8:12], (0, 4, 0, 3)))


@triton.jit
def described_matmul(a, b, out, K: tl.constexpr):
    row, total = tl.program_id(0) * 128, tl.zeros((128, 64), tl.float32)
    for k in range(0, K, 64):
        total = tl.dot(a.load([row, k]), b.load([0, k]).T, total)
    out.store([row, 0], total)


@pytest.mark.parametrize("chip", ["H100", "B200", "RTX 5090"])
def test_a_matmul_through_tma_is_the_matrix_units(chip):
    a, b, out = torch.randn(200, 128).half(), torch.randn(64, 128).half(), torch.empty(200, 64)
    boxes = (a, [128, 64]), (b, [64, 64]), (out, [128, 64])
    described = [TensorDescriptor.from_tensor(*box) for box in boxes]
    with gf.triton.on(chip):
        described_matmul[(2,)](*described, 128, num_stages=2)
    assert_bits_equal(out, gf.matmul(a, b.T, chip=chip))
    with gf.triton.on(chip, against="A100"), pytest.raises(gf.Error, match="descriptors differ"):
        described_matmul[(2,)](*described, 128, num_stages=2)


@triton.autotune(
    [triton.Config({"MARK": mark}, num_warps=warps) for mark, warps in [(1, 64), (2, 1), (3, 1)]],
    key=[],
)
@triton.heuristics({"SIGN": lambda args: -1})
@triton.jit
def marked(out, MARK: tl.constexpr, SIGN: tl.constexpr):
    tl.store(out, MARK * SIGN)


@pytest.mark.parametrize(
    ("configs", "mark"),
    [(None, 2), ({"marked": 2}, 3), ({"marked": triton.Config({"MARK": 9})}, 9)],
)
def test_the_configuration_is_stated(configs, mark):
    """The first has more threads than a block can hold."""
    out = torch.zeros(1)
    with gf.triton.on("H100", configs=configs) as ledger:
        marked[(1,)](out)
    assert out.item() == -mark == -marked.best_config.kwargs["MARK"]
    assert f"MARK={mark}" in str(ledger)
    assert not marked.cache


def test_a_configuration_that_cannot_be_had_is_refused():
    with gf.triton.on("H100", configs={"marked": 0}), pytest.raises(triton.OutOfResources):
        marked[(1,)](torch.zeros(1))
    with gf.triton.on("H100", configs={"marked": 3}), pytest.raises(gf.Error, match="has 3 conf"):
        marked[(1,)](torch.zeros(1))
    with (
        pytest.warns(UserWarning, match="named marker"),
        gf.triton.on("H100", configs={"marker": 1}),
    ):
        marked[(1,)](torch.zeros(1))


def test_a_compiled_kernel_never_runs_for_another_chip():
    x, out = torch.ones(4), torch.empty(2)
    with gf.triton.on("H100"):
        launch = quotient[(1,)](x, out)[(1, 1, 1)]
        with gf.triton.on("A100") as inner:
            with pytest.raises(gf.Error, match="compiled for 90, not for sm_80"):
                launch(x, out)
            quotient[(1,)](x, out)
        launch(x, out)
    assert [report.data["chip"] for report in inner.launches] == ["sm_80"]
    with pytest.raises(RuntimeError, match="0 active drivers"):
        quotient[(1,)](x, out)
    assert not x.is_cuda


def test_bad_launches_name_their_cause():
    with gf.triton.on("H100"):
        with pytest.raises(gf.Error, match=r"(?s)thread.*bytes"):
            quotient[(1,)](torch.ones(3), torch.empty(2))
        with pytest.raises(TypeError, match="on meta"):
            quotient[(1,)](torch.ones(4, device="meta"), torch.empty(2))
        with pytest.raises(gf.Error, match="nothing can be timed"):
            triton.testing.do_bench(lambda: None)
    with pytest.raises(gf.Error, match="no GPU"), gf.triton.on("x86"):
        pass


@pytest.mark.parametrize("on", [gf.triton.on, gf.torch.on])
def test_the_interpreter_is_refused(on, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    with pytest.raises(gf.Error, match="TRITON_INTERPRET"), on("H100"):
        pass


def test_a_missing_hook_names_the_tested_version(monkeypatch):
    monkeypatch.delattr(triton.compiler.CompiledKernel, "_init_handles")
    with (
        pytest.raises(gf.Error, match=r"_init_handles.*tested with triton 3\.9"),
        gf.triton.on("H100"),
    ):
        pass


SUITE = """
import pytest, torch, triton, triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()

@triton.jit
def divide(x):
    tl.store(x, tl.load(x) / tl.load(x + 1))

@pytest.fixture(scope="module")
def architecture():
    return triton.runtime.driver.active.get_current_target().arch

def test_divide():
    x = torch.tensor([4.6875, 0.9375], device=DEVICE).cuda()
    divide[(1,)](x)
    torch.cuda.synchronize()
    assert x[0] > 5

def test_is_hopper(architecture):
    assert architecture == 90
"""


def test_pytest_runs_a_suite_on_each_chip(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)

    def run(chips):
        command = [sys.executable, "-m", "pytest", "-v", f"--gpufloat-chips={chips}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    said = run("H100,A100").stdout
    assert "1 failed, 3 passed" in said
    assert "test_is_hopper[A100] FAILED" in said
    assert "unknown chip" in run("H10O").stderr
