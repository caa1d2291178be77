"""MX and NVFP4 against real runs of torchao and Model Optimizer. `python/test` installs them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import gpufloat as gf

ELEMENTS = {"e4m3": 448, "e5m2": 57344, "e2m3": 7.5, "e3m2": 28, "e2m1": 6}


def blocks(length):
    """Weights as in bf16, so with many ties; every binade; and the edges of each rule."""
    random = np.random.default_rng(0)
    weights = gf.cast(gf.cast(random.normal(0, 0.2, (20000, length)), "bf16"), "f32")
    powers = np.ldexp(np.float32(1), np.arange(-149, 128))
    with np.errstate(over="ignore"):
        wide = random.normal(size=(len(powers), 8, length)).astype("f4") * powers[:, None, None]
        tops = np.outer([1, 1.25, 1.5, 1.75, 1.875, 1.9375], powers).astype("f4").view("u4")
    tops = (tops.reshape(-1, 1) + np.arange(-2, 48)).clip(0, 0x7F800000).astype("u4").view("f4")
    with np.errstate(invalid="ignore"):
        edges = tops.reshape(-1, 1) * np.linspace(1, -0.9, length, dtype="f4")
    special = np.zeros((5, length), "f4")
    special[:, :2] = [[11.25, 2.34375], [np.inf, 1], [-np.inf, -0.0], [np.nan, 1], [0, -0.0]]
    return weights, np.concatenate([special, wide.reshape(-1, length), edges, weights])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    python = os.environ.get("TORCH_PYTHON")
    if python is None:
        assert "CI" not in os.environ
        pytest.skip("TORCH_PYTHON names no Python with torchao")
    weights, hostile = blocks(16)
    inputs = {"mx": blocks(32)[1], "weights": weights, "hostile": hostile}
    given, taken = (tmp_path_factory.mktemp("libraries") / name for name in ("x.npz", "q.npz"))
    np.savez(given, **inputs)
    subprocess.run([python, Path(__file__).with_name("run_libraries.py"), given, taken], check=True)
    return inputs, np.load(taken)


def differing_blocks(ours, theirs, key):
    """A block whose scale is NaN stands for NaN whatever its elements are, so they do not count."""
    elements = ours.elements.view("u1")
    if elements.shape != theirs[f"{key} elements"].shape:
        elements = gf.pack_fp4(ours.elements)
    is_number = ~np.isnan(ours.scales[:, 0])
    # Model Optimizer's NaN is negative, as `torch.maximum` leaves it.
    sign = np.where(~is_number & ("modelopt" in key), 0x80, 0)
    scales = ours.scales.view("u1")[:, 0] | sign != theirs[f"{key} scales"].reshape(-1)
    return scales | is_number & (elements != theirs[f"{key} elements"]).any(axis=1)


@pytest.mark.parametrize("element", ELEMENTS)
@pytest.mark.parametrize("mode", ["floor", "ceil", "even", "rceil"])
def test_mx_equals_torchao(runs, element, mode):
    x, theirs = runs[0]["mx"], runs[1]
    ours = gf.quantize_mx(x, element, rule=f"torchao-{mode}")
    assert not differing_blocks(ours, theirs, f"mx {element} {mode}").any()


@pytest.mark.parametrize("element", ELEMENTS)
def test_the_specifications_rule_differs_from_torchaos_only_at_the_ends(runs, element):
    x, theirs = runs[0]["mx"], runs[1]
    ours = gf.quantize_mx(x, element)
    at_an_end = np.isinf(x).any(axis=1) | (ours.scales.view("u1")[:, 0] == 0)
    differing = differing_blocks(ours, theirs, f"mx {element} floor")
    assert differing[at_an_end].any()
    assert not differing[~at_an_end].any()


@pytest.mark.parametrize("data", ["weights", "hostile"])
@pytest.mark.parametrize("scale", [None, 1, 0.003])
def test_nvfp4_equals_each_library(runs, data, scale):
    x, theirs = runs[0][data], runs[1]
    for library in "torchao", "modelopt":
        ours = gf.quantize_nvfp4(x, tensor_scale=scale, rule=library)
        assert not differing_blocks(ours, theirs, f"{data} {library} {scale}").any(), library
    default = gf.quantize_nvfp4(x, tensor_scale=scale)
    differing = differing_blocks(default, theirs, f"{data} torchao {scale}")
    assert not differing[np.isfinite(x).all(axis=1)].any()


def test_the_order_of_operations_moves_a_tie():
    block = [11.25, 2.34375]
    assert gf.quantize_nvfp4(block, tensor_scale=1).elements[1] == 1.5
    assert gf.quantize_nvfp4(block, tensor_scale=1, rule="divide").elements[1] == 1
