"""The manual says what the package does."""

import doctest
from pathlib import Path


def test_every_example_is_current(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    page = Path(__file__).parents[2] / "docs/python.md"
    outcome = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 0 == outcome.failed
