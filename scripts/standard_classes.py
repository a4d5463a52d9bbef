#!/usr/bin/env python3
"""Print the table of the standard library's classes, as this Python has them.

usage: scripts/standard_classes.py > src/surface/python/resolve/standard_classes.txt
"""

import importlib
import typing

# A class goes by the first of these that has it.
MODULES = [
    "builtins",
    "abc",
    "collections.abc",
    "collections",
    "enum",
    "io",
    "numbers",
    "contextlib",
    "typing",
    "types",
    "json",
    "pickle",
    "subprocess",
    "queue",
    "threading",
    "concurrent.futures",
    "asyncio",
    "socket",
    "ssl",
    "http.client",
    "urllib.error",
    "configparser",
    "decimal",
    "datetime",
    "argparse",
    "logging",
    "unittest",
    "json.decoder",
    "asyncio.exceptions",
]

# Functions that stand for classes in a list of bases, and names that are often used without their import in sight.
EXTRA = """\
typing.NamedTuple: builtins.tuple collections.abc.Sequence
builtins.ABC = abc.ABC
builtins.Generic = typing.Generic
builtins.NamedTuple = typing.NamedTuple
builtins.Protocol = typing.Protocol
builtins.TypedDict = typing.TypedDict"""


def main() -> None:
    names: dict[type, str] = {}
    for module in MODULES:
        for name, value in sorted(vars(importlib.import_module(module)).items(), key=is_alias):
            origin = typing.get_origin(value) if module == "typing" else None
            found = origin or value
            if name.startswith("_") or not isinstance(found, type) or found is object:
                continue
            known = names.setdefault(found, f"{module}.{name}")
            if known != f"{module}.{name}":
                print(f"{module}.{name} = {known}")
    bases = [base for base in names if base.__module__ != "typing" and base.__name__ not in ("ABC", "Hashable")]
    for found, name in names.items():
        ancestors = [names[base] for base in bases if base is not found and issubclass(found, base)]
        if ancestors:
            print(f"{name}: {' '.join(ancestors)}")
    print(EXTRA)


def is_alias(item: tuple[str, object]) -> tuple[bool, str]:
    """Sorts `OSError` before `IOError`."""
    return getattr(item[1], "__name__", None) != item[0], item[0]


if __name__ == "__main__":
    main()
