"""Spells the types of rustdoc's JSON as a crate outside gpufloat would."""

from collections.abc import Iterable, Iterator
from typing import Any

Node = Any


def listed(items: Iterable[str], opening: str = "<", closing: str = ">") -> str:
    text = ", ".join(items)
    return opening + text + closing if text else ""


def tagged(node: Node) -> tuple[str, Node]:
    return (node, None) if isinstance(node, str) else next(iter(node.items()))


class Crate:
    def __init__(self, document: Node) -> None:
        self.index, self.origins = document["index"], document["paths"]
        self.exports = list(self.walk(self.item(document["root"]), ""))
        self.paths = {item["id"]: path for path, item in self.exports if item}
        self.own_type = "Self"

    def item(self, number: int) -> Node:
        return self.index.get(str(number))

    def walk(self, module: Node, prefix: str) -> Iterator[tuple[str, Node]]:
        """Every public path, with its item unless that is another crate's."""
        for item in map(self.item, module["inner"]["module"]["items"]):
            name = item["name"]
            if use := item["inner"].get("use"):
                name, item = use["name"], self.item(use["id"])
            if item and "module" in item["inner"]:
                yield from self.walk(item, f"{prefix}{name}::")
            else:
                yield prefix + name, item

    def path(self, path: Node, more: Iterable[str] = ()) -> str:
        name = self.paths.get(path["id"])
        if name is None:
            crate, *modules, name = self.origins[str(path["id"])]["path"]
            is_standard = crate in ("core", "alloc", "std")
            name = f"std::{modules[0]}::{name}" if is_standard else f"{crate}::{name}"
            name = name.replace("serde_core", "serde")
        match tagged(path["args"] or "none"):
            case "parenthesized", call:
                return f"{name}({', '.join(map(self.type, call['inputs']))}){self.output(call)}"
            case "angle_bracketed", given:
                arguments = [it.get("lifetime") or self.type(it["type"]) for it in given["args"]]
                for it in given["constraints"]:
                    kind = self.type(it["binding"]["equality"]["type"])
                    arguments.append(f"{it['name']} = {kind}")
                more = [*arguments, *more]
        return name + listed(more)

    def output(self, signature: Node) -> str:
        return f" -> {self.type(signature['output'])}" if signature["output"] else ""

    def bounds(self, bounds: list[Node]) -> str:
        return " + ".join(map(self.bound, bounds))

    def bound(self, bound: Node) -> str:
        match tagged(bound):
            case "trait_bound", it:
                return ("?" if it["modifier"] == "maybe" else "") + self.path(it["trait"])
            case "use", captured:
                return f"use<{', '.join(tagged(it)[1] for it in captured)}>"
        return str(bound["outlives"])

    def type(self, kind: Node) -> str:
        match tagged(kind):
            case "generic", "Self":
                return self.own_type
            case "generic" | "primitive", name:
                return str(name)
            case "resolved_path", path:
                return self.path(path)
            case "borrowed_ref", it:
                lifetime, mutable = it["lifetime"] or "'_", "mut " * it["is_mutable"]
                return f"&{lifetime} {mutable}{self.type(it['type'])}"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", it:
                return f"[{self.type(it['type'])}; {it['len']}]"
            case "tuple", parts:
                return f"({''.join(self.type(it) + ',' for it in parts)})"
            case "impl_trait", bounds:
                return f"(impl {self.bounds(bounds)})"
            case "dyn_trait", it:
                return f"(dyn {' + '.join(self.path(each['trait']) for each in it['traits'])})"
        raise ValueError(kind)

    def parameters(self, *generics: Node) -> list[str]:
        """With their bounds, and the lifetimes first."""
        found: dict[str, list[Node]] = {}
        for parameter in (it for each in generics for it in each["params"]):
            kind = parameter["kind"].get("type", {})
            if "const" in parameter["kind"]:
                found[f"const {parameter['name']}: usize"] = []
            elif not kind.get("is_synthetic"):
                found[parameter["name"]] = [*kind.get("bounds", [])]
        for clause in (
            it["bound_predicate"] for each in generics for it in each["where_predicates"]
        ):
            found.get(self.type(clause["type"]), []).extend(clause["bounds"])
        names = sorted(found, key=lambda name: not name.startswith("'"))
        return [f"{name}: {self.bounds(found[name])}".removesuffix(": ") for name in names]
