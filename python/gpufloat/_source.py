"""What is run, and the choices that a compiler would be given."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypedDict

from ._native import Error, Program, look_in
from ._types import TypeLike, type_named

# NVIDIA's wheels lie among this interpreter's packages, whichever Python is on the PATH.
look_in([folder for folder in sys.path if isinstance(folder, str)])


@dataclass(frozen=True)
class Ptx:
    """A kernel in the output of `nvcc -ptx`. Its name may be left out if there is only one."""

    text: str = field(repr=False)
    entry: str | None = None


@dataclass(frozen=True)
class Cuda:
    """A kernel or a device function in CUDA or HIP, by its name in C++, such as `scale<float>`.

    That of a lone kernel may be left out.
    """

    text: str = field(repr=False)
    entry: str | None = None


@dataclass(frozen=True)
class Amdgcn:
    """A kernel in AMD's assembly, as clang and Triton print it."""

    text: str = field(repr=False)
    entry: str | None = None


@dataclass(frozen=True)
class OpenCl:
    """A kernel in OpenCL C, for AMD's chips."""

    text: str = field(repr=False)
    entry: str | None = None


Source: TypeAlias = str | Ptx | Cuda | Amdgcn | OpenCl
_LANGUAGES = {Ptx: "ptx", Cuda: "cuda", Amdgcn: "amdgcn", OpenCl: "opencl"}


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
    fast_math: bool
    """nvcc's `--use_fast_math`."""
    compiler: str | os.PathLike[str]
    """Which compiler: `nvrtc`, `nvcc`, `clang`, a version such as `12.9`, a path, or `none`."""
    flags: Sequence[str]
    """More flags for compiling source, such as `("-DN=4", "-Iinclude")`."""


_CHOICES: dict[str, tuple[object, ...]] = {
    "contract": (True, False),
    "ftz": (True, False),
    "fast_math": (True, False),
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
    if "compiler" in settings:
        settings["compiler"] = os.fspath(settings["compiler"])
    if isinstance(settings.get("flags"), str):
        raise TypeError('flags is a sequence of flags, such as ("-DN=4",)')
    settings = {"ftz": False, "fast_math": False, "flags": ()} | settings
    return json.dumps(settings, sort_keys=True)


def as_kernel(text: str) -> Ptx | Amdgcn | Cuda:
    """PTX has a line that begins with its version, and AMD's assembly one that begins a kernel."""
    if re.search(r"^\s*\.amdhsa_kernel\s", text, re.MULTILINE):
        return Amdgcn(text)
    return Ptx(text) if re.search(r"^\W*\.version\s", text, re.MULTILINE) else Cuda(text)


def native_text(source: Source) -> tuple[str, str | None, str | None]:
    """The text, its language and its entry. Text that declares a kernel or a function is CUDA."""
    if isinstance(source, str):
        return source, "cuda" if re.search(r"\b__(global|device)__\b", source) else None, None
    return source.text, _LANGUAGES[type(source)], source.entry


def compiled(source: Source, chips: str | None, options: Options) -> Program:
    return Program(native_text(source), chips, encoded(options))
