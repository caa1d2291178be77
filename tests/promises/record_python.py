"""Prints the public functions and classes of a package's source, without bodies or types."""

import ast
import sys
from pathlib import Path

PACKAGE = Path(sys.argv[1])


def statements(module: str) -> list[ast.stmt]:
    return ast.parse(next(PACKAGE.glob(f"{module}.py*")).read_text()).body


def is_public(name: str) -> bool:
    return not name.startswith("_") or name in ("__init__", "__call__")


def outline(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef() if is_public(node.name):
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            decorators = [f"@{ast.unparse(it)}" for it in node.decorator_list]
            return [*decorators, f"def {node.name}({ast.unparse(node.args)}): ..."]
        case ast.ClassDef():
            decorators = [f"@{ast.unparse(it)}" for it in node.decorator_list]
            members = [line for it in node.body for line in outline(it)] or ["..."]
            heading = f"class {node.name}({', '.join(map(ast.unparse, node.bases))}):"
            return [*decorators, heading, *(f"    {line}" for line in members)]
        case ast.AnnAssign():
            node.annotation = ast.Name("object")
            return [ast.unparse(node)]
    return []


print("# Made by tests/promises/record.")
print("from dataclasses import dataclass, field")
print("from typing import NamedTuple")
for line in statements("__init__"):
    if isinstance(line, ast.ImportFrom) and line.module:
        exported = [alias.name for alias in line.names]
        for node in statements(line.module):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in exported:
                print(*outline(node), sep="\n")
