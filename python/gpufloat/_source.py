"""What is run, and the choices that a compiler would be given."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from ._native import Error, Program
from ._types import TypeLike, type_named


@dataclass(frozen=True)
class Ptx:
    """A kernel in the output of `nvcc -ptx`. Its name may be left out if there is only one."""

    text: str = field(repr=False)
    entry: str | None = None


class Options(TypedDict, total=False):
    """How a source becomes a chip's instructions."""

    mode: str | int
    """AMD's MODE register, as a number or as fields: `round32=up,ieee=0`."""
    types: TypeLike | Mapping[str, TypeLike]
    """The type of all of an expression's variables, or of some by name. The default is f32."""
    contract: bool
    """Whether a product is fused into a sum. By default it is, except on `x86` and `ieee`."""
    ftz: bool
    """Whether an expression flushes subnormals to zero."""
    division: Literal["precise", "fast", "approximate"]
    """How a GPU divides and takes square roots in f32."""


_CHOICES: dict[str, tuple[object, ...]] = {
    "contract": (True, False),
    "ftz": (True, False),
    "division": ("precise", "fast", "approximate"),
}


def encoded(options: Options) -> str:
    """The options as the library reads them, spelled the same whenever they mean the same."""
    if unknown := options.keys() - Options.__optional_keys__:
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"unknown option {min(unknown)!r}; the options are {known}")
    settings: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    for name, choices in _CHOICES.items():
        if settings.get(name, choices[0]) not in choices:
            raise Error(f"{name} is one of {', '.join(map(repr, choices))}, not {settings[name]!r}")
    if isinstance(mode := settings.get("mode"), int):
        settings["mode"] = hex(mode)
    if isinstance(types := settings.get("types"), Mapping):
        declared = (f"{name}={type_named(kind).name}" for name, kind in sorted(types.items()))
        settings["types"] = ",".join(declared)
    elif types is not None:
        settings["types"] = type_named(types).name
    settings.setdefault("ftz", False)
    return json.dumps(settings, sort_keys=True)


def compiled(source: str | Ptx, chips: str | None, options: Options) -> Program:
    if isinstance(source, Ptx):
        return Program(source.text, True, source.entry, chips, encoded(options))
    return Program(source, False, None, chips, encoded(options))
