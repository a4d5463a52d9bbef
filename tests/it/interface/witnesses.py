"""Run witnesses against two trees, and print each one that is not true.

stdin has JSON: the two folders, and each witness with whether it must fail at head.
"""

import abc
import ast
import asyncio
import builtins
import collections
import dataclasses
import enum
import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import json
import os
import pathlib
import re
import sys
import types
import typing
import warnings
from unittest import mock

# A witness need be true only where its definition is in force.
WORLDS = [{}, {"platform": "win32", "name": "nt"}, {"platform": "darwin"}, {"variable": "1"}]


class Anything(mock.MagicMock):
    """An object of another package. As a decorator, it changes nothing."""

    def __call__(self, *args, **kwargs):
        is_decorating = len(args) == 1 and (inspect.isfunction(args[0]) or inspect.isclass(args[0]))
        return args[0] if is_decorating else Anything()

    def __mro_entries__(self, bases):
        return ()


class Absent:
    """Stands in for the other packages that the examples import."""

    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] in self.own:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return Anything(__path__=[], __spec__=spec, __all__=[])

    def exec_module(self, module):
        pass


class Model:
    """As pydantic's, it takes its fields as keywords."""

    def __init_subclass__(cls):
        dataclasses.dataclass(kw_only=True)(cls)


def with_aliases(*rows):
    def decorate(function):
        def wrapper(*args, **kwargs):
            for real, alias in rows:
                if alias in kwargs:
                    kwargs[real] = kwargs.pop(alias)
            return function(*args, **kwargs)

        return wrapper

    return decorate


def attach_stub(package, path):
    """As lazy_loader's, it serves what the stub imports."""
    names = {"__name__": package, "__package__": package}
    exec(pathlib.Path(path + "i").read_text(), names)  # noqa: S102
    return lambda name: names[name], None, []


def deprecated(*args, **kwargs):
    return args[0] if args and callable(args[0]) else lambda function: function


def instance(cls):
    """What `Class(...)` stands for."""
    if inspect.isabstract(cls):
        cls.__abstractmethods__ = frozenset()
    try:
        params = inspect.signature(cls).parameters.values()
    except ValueError:
        return cls()
    needed = [param for param in params if param.default is param.empty]
    by_position = [0 for param in needed if param.kind <= param.POSITIONAL_OR_KEYWORD]
    return cls(*by_position, **{param.name: 0 for param in needed if param.kind == param.KEYWORD_ONLY})


class Placeholders(ast.NodeTransformer):
    """Gives a value to the arguments, which a witness only names."""

    def visit_Call(self, call):
        call.func = self.visit(call.func)
        if [ast.unparse(argument) for argument in call.args] == ["..."]:
            return ast.Call(ast.Name("instance", ast.Load()), [call.func], [])
        if ast.unparse(call.func).endswith("__mro__.index"):
            return call
        call.args = [ast.Constant(0) for _ in call.args]
        call.keywords = [ast.keyword(keyword.arg or "any_keyword", ast.Constant(0)) for keyword in call.keywords]
        return call


def execute(folder, witness, world):
    warnings.simplefilter("ignore")
    roots = [os.path.join(folder, inner) for inner in ("", "src", "python")]
    sys.path[:0] = roots
    finder = Absent()
    finder.own = {name.removesuffix(".py") for root in roots if os.path.isdir(root) for name in os.listdir(root)}
    sys.meta_path.append(finder)
    # The examples leave out the imports of these.
    for module in (abc, collections, dataclasses, enum, functools, typing):
        vars(builtins).update({name: value for name, value in vars(module).items() if not hasattr(builtins, name)})
    vars(builtins).update(os=os, sys=sys, warnings=warnings, functools=functools, enum=enum, deprecated=deprecated)
    vars(builtins).update(param_one_alias=with_aliases, param_two_alias=with_aliases)
    attrs = types.SimpleNamespace(define=dataclasses.dataclass, frozen=dataclasses.dataclass(frozen=True))
    vars(builtins).update(attrs=attrs, import_module=importlib.import_module, _make=Anything())
    builtins.lazy = types.SimpleNamespace(attach_stub=attach_stub)
    sys.modules["pydantic"] = types.SimpleNamespace(BaseModel=Model)
    sys.platform, os.name = world.get("platform", sys.platform), world.get("name", os.name)
    os.environ["A"] = world.get("variable", "")

    names = {"instance": instance}
    # One that starts with `import` needs no more than that.
    for dotted in [] if witness.startswith("import ") else re.findall(r"(?<![\w.)])\w+(?:\.\w+)+", witness):
        parts = dotted.split(".")
        if parts[0].isdigit():
            continue
        module = names[parts[0]] = importlib.import_module(parts[0])
        for part in parts[1:]:
            if not hasattr(module, "__path__") or not importlib.util.find_spec(f"{module.__name__}.{part}"):
                break
            module = vars(module).get(part) or importlib.import_module(f"{module.__name__}.{part}")
    tree = ast.fix_missing_locations(Placeholders().visit(ast.parse(witness)))
    result = eval(compile(tree, "witness", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    if result is not None:
        asyncio.run(result)


def failure(folder, witness, world):
    """What the witness raises, in a process of its own. Empty if it runs."""
    read, write = os.pipe()
    if os.fork() == 0:
        try:
            execute(folder, witness, world)
        except BaseException as error:  # noqa: BLE001
            os.write(write, repr(error)[:300].encode())
        os._exit(0)
    os.close(write)
    with os.fdopen(read) as pipe:
        said = pipe.read()
    os.wait()
    return said


def fault(base, head, witness, must_fail):
    for world in WORLDS:
        if not failure(base, witness, world) and (not must_fail or failure(head, witness, world)):
            return None
    at_base = failure(base, witness, WORLDS[0])
    return f"it fails at base: {at_base}" if at_base else "it still works at head"


sys.dont_write_bytecode = True
task = json.load(sys.stdin)
for witness, must_fail in task["witnesses"]:
    if found := fault(task["base"], task["head"], witness, must_fail):
        print(f"{witness}: {found}")
