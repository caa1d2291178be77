"""The example and the manual do what they say."""

import doctest
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def test_a_language_model_parts_on_an_h100_and_an_mi300x(monkeypatch, capsys):
    """It downloads the model from the Hugging Face hub."""
    monkeypatch.setattr(sys, "argv", ["two_chips.py"])
    runpy.run_path(str(ROOT / "python/examples/two_chips.py"), run_name="__main__")
    said = capsys.readouterr().out
    differing = {name: float(share) for name, share in re.findall(r"^(\S+) +([\d.]+)%", said, re.M)}
    assert differing["model.embed_tokens"] == 0
    assert differing["model.layers.0"] < differing["lm_head"]
    assert re.search(r"sm_90a and gfx942 part at model\.\S+\. Some operations ran on the CPU", said)
    assert "wgmma" in said
    assert "v_mfma" in said


def test_every_example_is_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = ROOT / "docs/pytorch.md"
    outcome = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 0 == outcome.failed


@pytest.mark.parametrize("page", ["README.md", "docs/triton.md"])
def test_every_script_prints_what_the_page_shows(page, tmp_path):
    """A script is a block that begins with an import. The next block is the end of its output."""
    text = (ROOT / page).read_text(encoding="utf-8")
    scripts = re.findall(r"^```python\n(import .*?)^```$.*?^```text\n(.*?)^```$", text, re.M | re.S)
    assert len(scripts) == text.count("```python\nimport ") > 0
    for script, shown in scripts:
        (tmp_path / "example.py").write_text(script, encoding="utf-8")
        printed = subprocess.check_output([sys.executable, "example.py"], cwd=tmp_path, text=True)
        assert printed[-len(shown) :] == shown
