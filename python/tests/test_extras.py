"""PyTorch and Triton are extras. What needs them is tested in `frameworks`."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("extra", ["torch", "triton"])
def test_a_missing_extra_is_named(extra):
    program = f"import sys; sys.modules['torch'] = None; import gpufloat; gpufloat.{extra}"
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert f"pip install 'gpufloat[{extra}]'" in said
