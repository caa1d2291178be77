"""Prints a program that uses every public item, given rustdoc's JSON for each FEATURE=FILE."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from rust_syntax import Crate, Node, listed, tagged

HEADING = """\
//! Made by tests/promises/record: a use of every public item of the release.
#![allow(dead_code, unused, clippy::all)]"""
UNSTABLE = ("Freeze", "StructuralPartialEq", "UnsafeUnpin")


def call(crate: Crate, path: str, function: Node, *outer: Node) -> str:
    """A function with the same signature, which passes its arguments on."""
    inputs = dict(function["sig"]["inputs"])
    types = [crate.type(kind) for kind in inputs.values()]
    parameters, output = (
        crate.parameters(*outer, function["generics"]),
        crate.output(function["sig"]),
    )
    if "self" in inputs and types[0].startswith("&'_") and "'_" in output:
        types[0], output = types[0].replace("'_", "'s", 1), output.replace("'_", "'s")
        parameters.insert(0, "'s")
    names = "abcdefghij"[: len(types)]
    declared = ", ".join(f"{name}: {kind}" for name, kind in zip(names, types, strict=True))
    # Callers may name the type parameters, so their order counts.
    named = [it.split(":")[0] for it in crate.parameters(function["generics"]) if it[0] != "'"]
    body = f"{path}{listed(named, '::<')}({', '.join(names)})"
    keyword = "const fn" if function["header"]["is_const"] else "fn"
    return f"{keyword} f{listed(parameters)}({declared}){output} {{ {body} }}"


def fields(crate: Crate, kind: Node) -> tuple[dict[str, str], bool]:
    """The public ones with their types, and whether there are no others."""
    tag, inner = tagged(kind)
    numbers = inner if tag == "tuple" else inner["fields"] if inner else []
    items = [crate.item(it) for it in numbers if it is not None]
    has_hidden = None in numbers or (isinstance(inner, dict) and inner["has_stripped_fields"])
    return {it["name"]: crate.type(it["inner"]["struct_field"]) for it in items}, not has_hidden


def shapes(crate: Crate, path: str, item: Node, generics: str) -> Iterator[str]:
    """Takes a struct or an enum apart, and builds it again where an outsider may."""
    tag, inner = tagged(item["inner"])
    arms = ["_ => a"] if "non_exhaustive" in item["attrs"] else []
    for each in reversed([item] if tag == "struct" else [*map(crate.item, inner["variants"])]):
        name = path if each is item else f"{path}::{each['name']}"
        found, is_whole = fields(crate, tagged(each["inner"])[1]["kind"])
        bound = [f"{field}: _{field}" for field in found]
        checks = "".join(f"let _: {kind} = _{field}; " for field, kind in found.items())
        if is_whole and "non_exhaustive" not in each["attrs"]:
            whole = f"{name}{listed(bound, ' { ', ' }')}"
            arms.insert(0, f"{whole} => {{ {checks}{whole} }}")
        elif found:
            arms.insert(0, f"{name} {{ {', '.join(bound)}, .. }} => {{ {checks}loop {{}} }}")
    if arms:
        own = crate.own_type
        yield f"fn f{generics}(a: {own}) -> {own} {{ match a {{ {', '.join(arms)} }} }}"
    if tag == "enum":
        variants = [crate.item(it) for it in inner["variants"]]
        if all(it["inner"]["variant"]["kind"] == "plain" for it in variants):
            casts = ", ".join(f"{path}::{it['name']} as u8" for it in variants)
            yield f"const _: () = assert!(matches!([{casts}], {list(range(len(variants)))}));"


def implementations(crate: Crate, numbers: list[int]) -> Iterator[str]:
    traits: dict[tuple[str, str], list[str]] = {}
    for block in (crate.item(it)["inner"]["impl"] for it in numbers):
        if block["blanket_impl"] or block["is_negative"]:
            continue
        own = crate.own_type = crate.type(block["for"])
        members = [(it["name"], *tagged(it["inner"])) for it in map(crate.item, block["items"])]
        if not block["trait"]:
            for name, tag, inner in members:
                if tag == "function":
                    yield call(crate, f"<{own}>::{name}", inner, block["generics"])
                else:
                    yield f"const _: {crate.type(inner['type'])} = <{own}>::{name};"
        elif block["trait"]["path"] not in UNSTABLE:
            types = [
                f"{name} = {crate.type(it['type'])}"
                for name, tag, it in members
                if tag == "assoc_type"
            ]
            key = (listed(crate.parameters(block["generics"])), own)
            traits.setdefault(key, []).append(crate.path(block["trait"], types))
    for (generics, own), bounds in traits.items():
        yield f"fn f{generics}(a: {own}) -> impl {' + '.join(bounds)} {{ a }}"


def trait(crate: Crate, path: str, inner: Node) -> Iterator[str]:
    yield from implementations(crate, inner["implementations"])
    # The sealed ones have no methods.
    if methods := {it["name"]: it["inner"]["function"] for it in map(crate.item, inner["items"])}:
        crate.own_type, required = f"Own{path}", ""
        for name, method in methods.items():
            yield call(crate, f"{path}::{name}", method)
            if not method["has_body"]:
                heading = call(crate, "", method).split(" {")[0]
                required += heading.replace("fn f(a:", f"fn {name}(self:") + " { loop {} } "
        yield f"pub struct Own{path}; impl {path} for Own{path} {{ {required}}}"


def uses(crate: Crate) -> Iterator[str]:
    for path, item in crate.exports:
        match tagged(item["inner"] if item else "foreign"):
            case "function", inner:
                yield call(crate, path, inner)
            case "trait", inner:
                yield from trait(crate, path, inner)
            case "struct" | "enum", inner:
                generics = listed(crate.parameters(inner["generics"]))
                crate.own_type = path + listed(it["name"] for it in inner["generics"]["params"])
                yield from shapes(crate, path, item, generics)
                yield from implementations(crate, inner["impls"])
            case _:
                yield f"use gpufloat::{path} as _;"


def tidy(line: str) -> str:
    """Without what was spelled out only to be safe."""
    line = re.sub(r"std::(clone|cmp|convert|default|iter|marker|option|string|vec)::", "", line)
    return line.replace("&'_ ", "&")


print(HEADING)
seen: set[str] = set()
for feature, file in (argument.split("=") for argument in sys.argv[1:]):
    lines = dict.fromkeys(map(tidy, uses(Crate(json.loads(Path(file).read_text())))))
    print(f'\n#[cfg(feature = "{feature}")]' if feature else "")
    print(f"#[rustfmt::skip]\nmod {feature or 'no'}_feature {{\nuse gpufloat::*;")
    for number, line in enumerate(it for it in lines if it not in seen):
        print(re.sub(r"\bfn f\b", f"fn f{number}", line))
    print("}")
    seen.update(lines)
