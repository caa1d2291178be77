"""The pytest option `--gpufloat-chips`, which runs a suite of kernel tests once for each chip."""

# Every run of pytest loads this, so it asks for nothing that an old one lacks.
from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager

import pytest

from ._native import Error


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gpufloat").addoption(
        "--gpufloat-chips",
        metavar="CHIP,CHIP",
        help="run every test with the numbers of each of these GPUs, in PyTorch and in Triton",
    )


def pytest_configure(config: pytest.Config) -> None:
    if (given := config.getoption("gpufloat_chips")) is not None:
        chips = [chip.strip() for chip in given.split(",")]
        try:
            from ._card import Card

            for chip in chips:
                Card.of(chip)
        except (Error, ModuleNotFoundError) as error:
            raise pytest.UsageError(f"--gpufloat-chips: {error}") from None
        config.pluginmanager.register(_OnChips(chips))


def _on(chip: str) -> AbstractContextManager[object]:
    from .torch import on

    return on(chip)


def _chip_of(item: pytest.Item) -> object:
    return getattr(getattr(item, "callspec", None), "params", {}).get("gpufloat_chip")


class _OnChips:
    def __init__(self, chips: list[str]) -> None:
        self._chips = chips

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self) -> Iterator[None]:
        """Modules ask for the device as they are imported, and are told of the first chip."""
        with _on(self._chips[0]):
            yield

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        metafunc.parametrize("gpufloat_chip", self._chips, indirect=True, scope="session")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> object:
        """Ends every fixture between two chips, so that none carries the first one's numbers."""
        if nextitem is None or _chip_of(item) == _chip_of(nextitem):
            return None
        return item.ihook.pytest_runtest_protocol(item=item, nextitem=None)

    @pytest.fixture(scope="session", autouse=True)
    def gpufloat_chip(self, request: pytest.FixtureRequest) -> Iterator[str]:
        """The chip's name. pytest cannot repeat a `unittest.TestCase`, so that gets the first."""
        chip = getattr(request, "param", self._chips[0])
        with _on(chip):
            yield chip
