"""Reaching into PyTorch and Triton, whose insides change from version to version."""

import importlib
import pkgutil
import sys
from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

from ._native import Error

_TESTED = {"torch": "2.13", "triton": "3.9"}


class MissingHook(Error):
    """The installed version lacks something that we reach for."""


def require(package: str, extra: str) -> None:
    try:
        importlib.import_module(package)
    except ModuleNotFoundError as error:
        advice = f"gpufloat.{extra} needs {package}: pip install 'gpufloat[{extra}]'"
        raise ModuleNotFoundError(advice, name=package) from error


def hook(path: str) -> Any:
    """What `module:name.name` stands for. If it has gone, the error names the tested version."""
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        package = path.replace(":", ".").partition(".")[0]
        found = getattr(sys.modules.get(package), "__version__", "as installed")
        raise MissingHook(
            f"{package} {found} lacks {path.replace(':', '.')}, which gpufloat needs: "
            f"it is tested with {package} {_TESTED[package]}"
        ) from error


def replaced(path: str, value: object) -> AbstractContextManager[object]:
    """Puts `value` in the place of a hook, for a while."""
    hook(path)
    module, _, names = path.partition(":")
    owner, _, name = names.rpartition(".")
    return mock.patch.object(hook(f"{module}:{owner}"), name, value)
