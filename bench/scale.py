#!/usr/bin/env python3
"""Times `opgate check` on made-up repositories of one size and of ten times that size, and prints how the cost grows."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import Job, git, measure

Tree = dict[str, str]
# From a size and a parameter's name, which differs between base and head.
Shape = Callable[[int, str], Tree]


def paddle(size: int, param: str) -> Tree:
    """Each function has an op and is exported by a star import. One function in ten changes."""
    tree = {"python/paddle/__init__.py": "".join(f"from .m{n} import *\n" for n in range(size // 10))}
    tree["python/paddle/__init__.py"] += f"__all__ = {[f'f{n}' for n in range(size)]}\n"
    for module in range(size // 10):
        tree[f"python/paddle/m{module}.py"] = "".join(
            f"def f{n}(x, {param if n % 10 == 0 else 'axis'}=0):\n    return _C_ops.f{n}(x, 0)\n"
            for n in range(module * 10, module * 10 + 10)
        )
    ops = (f"- op : f{n}\n  args : (Tensor x, int axis = 0)\n  output : Tensor\n" for n in range(size))
    return tree | {"paddle/phi/ops/yaml/ops.yaml": "".join(ops)}


def renamed(size: int, param: str) -> Tree:
    """Every op and function gets another name."""
    ops = (f"- op : {param}{n}\n  args : (Tensor x{n})\n  output : Tensor\n" for n in range(size))
    functions = (f"def {param}{n}(x{n}): ...\n" for n in range(size))
    return {"paddle/phi/ops/yaml/ops.yaml": "".join(ops), "pkg/__init__.py": "".join(functions)}


def orphaned(size: int, param: str) -> Tree:
    """Every op goes, and every function stays."""
    return renamed(size, "axis") | ({} if param == "axis" else {"paddle/phi/ops/yaml/ops.yaml": ""})


def inherited(size: int, param: str) -> Tree:
    """Every class inherits the method that changes, and loses a base."""
    base = "Base, Mixin" if param == "axis" else "Base"
    classes = "".join(f"class C{n}({base}):\n    def m{n}(self): ...\n" for n in range(size))
    return {"pkg/__init__.py": f"class Mixin: ...\nclass Base:\n    def m(self, {param}): ...\n{classes}"}


def moved(size: int, param: str) -> Tree:
    """Every file moves and is edited, under line rules."""
    rules = [
        {"name": f"r{n}", "when": {"paths": [f"*/{n}/**"], "added": f"mark{n}"}, "require": {"users": [f"u{n}"]}}
        for n in range(size // 50)
    ]
    lines = {n: "".join(f"int v{n}_{line};\n" for line in range(40)) for n in range(size)}
    files = {f"{param}/{n // 50}/f{n}.cc": f"{text}mark{n // 50} {param}\n" for n, text in lines.items()}
    return files | {".opgate.yml": json.dumps({"rules": rules})}


def rewritten(size: int, param: str) -> Tree:
    """Every other line of one file changes, under a line rule. It has ten lines for each."""
    rule = {"name": "casts", "when": {"added": "const_cast"}, "require": {"users": ["owner"]}}
    lines = (f"int {param if n % 2 else 'same'}{n};\n" for n in range(size * 10))
    return {"big.cc": "".join(lines), ".opgate.yml": json.dumps({"rules": [rule]})}


def monorepo(size: int, param: str) -> Tree:
    """One of many packages gets a file. There are five files for each."""
    text = "import os\nclass C{0}:\n    def m(self, a): ...\ndef f{0}(a, b):\n    return 1\n"
    files = {
        f"p{n // 333}/{f'm{n % 333}' if n % 333 else '__init__'}.py": text.format(n % 333) for n in range(size * 5)
    }
    return files | ({} if param == "axis" else {"p0/new.py": "x = 1\n"})


def build(repository: Path, shape: Shape, size: int) -> None:
    git(repository, "init", "--quiet")
    for param in ("axis", "dim"):
        git(repository, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
        for path, text in shape(size, param).items():
            (repository / path).parent.mkdir(parents=True, exist_ok=True)
            (repository / path).write_text(text)
        git(repository, "add", "--all")
        git(repository, "-c", "gc.auto=0", "commit", "--quiet", "--message", param)
    git(repository, "gc", "--quiet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgate", type=Path, help="a release binary")
    parser.add_argument("--size", type=int, default=2000, help="how many functions, ops, classes or files")
    args = parser.parse_args()
    command = [args.opgate.resolve(), "check", "--base", "HEAD^", "--head", "HEAD"]
    print(f"| Change | {args.size:,} | {args.size * 10:,} | Time grows | Memory grows |\n|---|--:|--:|--:|--:|")
    for shape in (paddle, renamed, orphaned, inherited, moved, rewritten, monorepo):
        with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as ten:
            build(Path(one), shape, args.size)
            build(Path(ten), shape, args.size * 10)
            costs = measure([Job(command, Path(one)), Job(command, Path(ten))], 4)
        small, large = costs
        times = " | ".join(f"{cost.seconds * 1000:,.0f} ms" for cost in costs)
        growth = f"{large.seconds / small.seconds:.1f} | {large.megabytes / small.megabytes:.1f}"
        print(f"| {shape.__doc__} | {times} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
