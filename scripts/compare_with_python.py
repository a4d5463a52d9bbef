"""Checks which defaults opgate takes for equal, against Python, on seeded random pairs of expressions.

Where `ast.dump` tells two apart and opgate reports nothing, Python must give both the same value, but for these rules:

- a number is its value, so `1` is `1.0`;
- a list, a tuple and a set are their items, a set's in sorted order;
- the order of a dict's keys, and of a call's keywords, does not count;
- a lambda is what it returns, whatever its parameters are called.

The rules hold for the parts of an expression too, so `str([1, 2])` is `str((1, 2))`.
"""

from __future__ import annotations

import argparse
import ast
import json
import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CONSTANTS = {"N": 2, "S": "a b", "T": (3, 1, 2), "D": {"a": 1, "b": 2}}
PREAMBLE = "import ext\n" + "".join(f"{name} = {value!r}\n" for name, value in CONSTANTS.items())
LEAVES = "0 1 2 1.0 0.5 -1 7 2**53 9007199254740993 1j True False None ... 'a' 'A' 'b' '' b'a' N S T D ext.a ext.b"
# `$` stands for a smaller expression.
FORMS = [
    *(
        f"$ {operator} $"
        for operator in [
            "+",
            "-",
            "*",
            "/",
            "//",
            "%",
            "<<",
            ">>",
            "|",
            "&",
            "^",
            "==",
            "!=",
            "<",
            "<=",
            ">",
            "is",
            "in",
            "and",
            "or",
        ]
    ),
    *("-$", "+$", "~$", "not $", "$ ** 2", "$ not in $", "$ < $ < $", "$ <= $ < $", "$ if $ else $"),
    *("[$]", "($,)", "{$}", "[$, $]", "($, $)", "{$, $}", "[*$]", "[*$, $]", "{$: $}", "{$: $, $: $}", "{**$}"),
    *("$[$]", "$[$:]", "$[:$]", "$[::$]", "$[$:$]", "$.real", "$.imag"),
    *(
        f"{function}($)"
        for function in [
            "list",
            "tuple",
            "set",
            "frozenset",
            "sorted",
            "reversed",
            "len",
            "int",
            "float",
            "str",
            "bool",
            "abs",
        ]
    ),
    *("sorted($, reverse=$)", "dict(a=$)", "dict(a=$, b=$)", "dict(b=$, a=$)", "min($, $)", "max($, $)"),
    *("ext.f($)", "ext.g($)", "ext.f(a=$)", "ext.f(b=$)", "ext.f($, $)", "ext.f(*$)", "ext.f(a=$, b=$)"),
    *(f"$.{method}()" for method in ["split", "lower", "upper", "keys", "values", "items", "copy"]),
    *("$.split($)", "$.startswith($)", "$.endswith($)"),
    *('f"{$}"', 'f"{$!r}"', 'f"{$:>3}"', 'f"a{$}"', 'f"{$}{$}"'),
    *("[$ for i in $]", "[i for i in $]", "[i for i in $ if $]", "[i for i in $ if i != $]", "{i for i in $}"),
    *("{i: $ for i in $}", "lambda a: $", "lambda b: $", "lambda a: (a, $)", "lambda b: (b, $)", "lambda a=$: a"),
]

# A form with its parts, or a leaf.
Tree = tuple[str, list["Tree"]]


class Outside:
    """Anything from another package. It is equal only to what was got from there in the same way."""

    def __init__(self, *path: object) -> None:
        self.path = path

    def __getattr__(self, name: str) -> Outside:
        return Outside(*self.path, name)

    def __call__(self, *args: object, **keywords: object) -> Outside:
        return Outside(*self.path, by_the_rules([args, keywords]))

    def __repr__(self) -> str:
        return repr(self.path)


def by_the_rules(value: Any) -> str:
    """A text that two values share if they are equal by the rules above."""
    if isinstance(value, Outside | bool | str | bytes | complex) or value is None or value is ...:
        return repr(value)
    if isinstance(value, int | float):
        return repr(int(value) if value % 1 == 0 else value)
    if isinstance(value, dict):
        return f"dict {sorted(by_the_rules(pair) for pair in value.items())}"
    if isinstance(value, set | frozenset):
        return str(sorted(by_the_rules(int(item) if isinstance(item, bool) else item) for item in value))
    if callable(value):
        return f"lambda {by_the_rules([value(Outside('argument')), value.__defaults__])}"
    return str([by_the_rules(item) for item in value])


def in_one_form(part: Any) -> Any:
    if isinstance(part, float) and part % 1 == 0:
        return int(part)
    if isinstance(part, dict):
        return dict(sorted(part.items(), key=repr))
    if isinstance(part, set | frozenset):
        return sorted(part, key=repr)
    return list(part) if isinstance(part, tuple) else part


def value_of(expression: str) -> str | None:
    """`None` if Python would not import a module that has it."""
    names: dict[str, Any] = {"ext": Outside(), "in_one_form": in_one_form, **CONSTANTS}
    try:
        return by_the_rules(eval(expression, names))
    except (ArithmeticError, AttributeError, LookupError, MemoryError, SyntaxError, TypeError, ValueError):
        return None


def random_tree(rng: random.Random, depth: int) -> Tree:
    if depth == 0 or rng.random() < 0.25:
        return (rng.choice(LEAVES.split()), [])
    form = rng.choice(FORMS)
    return (form, [random_tree(rng, depth - 1) for _ in range(form.count("$"))])


def edited(rng: random.Random, tree: Tree) -> Tree:
    """With one leaf or one form replaced, or with one form's parts in another order."""
    form, parts = tree
    if not parts:
        return random_tree(rng, 0)
    choice = rng.random()
    if choice < 0.4:
        return (rng.choice([other for other in FORMS if other.count("$") == len(parts)]), parts)
    if choice < 0.5:
        return (form, parts[::-1])
    at = rng.randrange(len(parts))
    return (form, [*parts[:at], edited(rng, parts[at]), *parts[at + 1 :]])


def written(tree: Tree, around_each_part: str = "") -> str:
    form, parts = tree
    if around_each_part and form in ("{$}", "{$, $}"):
        form = f"[{form[1:-1]}]"
    first, *pieces = form.split("$")
    inner = [f"{around_each_part}(({written(part, around_each_part)}))" for part in parts]
    return first + "".join(part + piece for part, piece in zip(inner, pieces, strict=True))


def are_equal(old: Tree, new: Tree) -> bool:
    views = [[value_of(written(tree, around)) for tree in (old, new)] for around in ("", "in_one_form")]
    return any(before is not None and before == after for before, after in views)


def pairs(rng: random.Random) -> Iterator[tuple[Tree, Tree]]:
    while True:
        tree = random_tree(rng, rng.choice([1, 2, 2, 3]))
        other = edited(rng, tree)
        old, new = written(tree), written(other)
        # These would fill the memory.
        if any(big in text and grows in text for text in (old, new) for big in ("53", "993") for grows in ("<<", "* ")):
            continue
        if value_of(old) and value_of(new) and ast.dump(ast.parse(old)) != ast.dump(ast.parse(new)):
            yield tree, other


def reported(opgate: Path, cases: list[tuple[Tree, Tree]]) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run([*git, "init", "--quiet"], check=True)
        Path(folder, "pkg").mkdir()
        for side in (0, 1):
            functions = "".join(f"def f{at}(x={written(case[side])}): ...\n" for at, case in enumerate(cases))
            Path(folder, "pkg/__init__.py").write_text(PREAMBLE + functions)
            subprocess.run([*git, "add", "--all"], check=True)
            subprocess.run([*git, "commit", "--quiet", "--message", "side"], check=True)
        command = [str(opgate), "check", "--repo", folder, "--base", "HEAD^", "--head", "HEAD", "--format", "json"]
        report = json.loads(subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout)
    return {finding["subject"] for finding in report["findings"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opgate", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    source = pairs(random.Random(args.seed))
    cases = [next(source) for _ in range(args.count)]
    subjects = reported(args.opgate.resolve(), cases)
    silent = [case for at, case in enumerate(cases) if f"pkg.f{at}" not in subjects]
    wrong = [(old, new) for old, new in silent if not are_equal(old, new)]
    for old, new in wrong:
        print(f"taken for equal:  {written(old)}  and  {written(new)}")
    print(f"{len(cases)} pairs, {len(silent)} taken for equal, {len(wrong)} of them wrongly")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
