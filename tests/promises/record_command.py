"""Prints what the `gpufloat` on the path answers to questions.txt, and the names that it lists."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
NO_CARD = {"CUDA_VISIBLE_DEVICES": "-1", "WGPU_ADAPTER_NAME": "-1"}


def ask(question: str) -> dict[str, Any]:
    environment = os.environ | NO_CARD | {"TESTS": str(HERE.parent)}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "inputs", folder, dirs_exist_ok=True)
        ran = subprocess.run(
            question, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
    if "--help" in ran.stderr:
        sys.exit(f"{question}\n{ran.stderr}")
    answer: dict[str, Any] = {"question": question, "status": ran.returncode}
    if ran.stdout and "--json" in question:
        answer["json"] = json.loads(ran.stdout.replace(str(HERE.parent), "$TESTS"))
    elif re.search("gpufloat (batch|digest|matmul|vectors)|&&", question):
        answer["lines"] = [line for line in ran.stdout.splitlines() if not line.startswith("#")]
    return answer


def json_of(arguments: str) -> Any:
    return ask(f"gpufloat {arguments} --json")["json"]


def help_of(*words: str) -> str:
    return subprocess.check_output(["gpufloat", *words, "-h"], text=True)


def unasked(questions: list[str]) -> list[str]:
    """The subcommands and flags in the help that no question uses."""
    missing = []
    for command in re.findall(r"^  (?!help|gpufloat)([a-z]+) ", help_of(), re.MULTILINE):
        used = {word for it in questions if f"gpufloat {command} " in it for word in it.split()}
        flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", help_of(command), re.MULTILINE)
        missing += [f"{command} {it}" for it in {command, *flags} - used - {"--help", "--threads"}]
    return missing


def chips() -> dict[str, str]:
    """The chip that each target, architecture and product stands for."""
    listed = json_of("list")
    names = {name for it in listed for name in (it["chip"], it["architecture"], *it["products"])}
    names = {name for joined in names for name in joined.split(", ")}
    found = {name: ask(f"gpufloat eval add 1 1 --chip '{name}' --json") for name in sorted(names)}
    return {name: it["json"][0]["chip"] for name, it in found.items() if it["status"] == 0}


def instructions(chip: str) -> list[Any]:
    listed = json_of(f"list --chip {chip}")
    return [[it["instruction"], it["operands"], it["results"]] for it in listed]


lines = (HERE / "questions.txt").read_text().splitlines()
questions = [line for line in lines if line and not line.startswith("#")]
if missing := unasked(questions):
    sys.exit(f"no question uses {missing}")
record = {
    "answers": [ask(it) for it in questions],
    "chips": chips(),
    "instructions": {it["chip"]: instructions(it["chip"]) for it in json_of("list")},
}
json.dump(record, sys.stdout)
