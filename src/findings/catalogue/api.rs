//! The rules about a Python API.

rules! {
    Api;
    REMOVED "api-removed" Breaking(Fails) {
        meaning: "A public name is gone, or has left `__all__`.",
        before: "def blur(x): ...\ndef glow(x): ...",
        after: "def glow(x): ...",
        help: "keep the name and deprecate it for a release first",
    }
    DEPRECATED_REMOVED "api-deprecated-removed" Breaking(Fails) {
        meaning: "A public name that was deprecated is gone.",
        before: "@deprecated(\"use glow\")\ndef blur(x): ...\ndef glow(x): ...",
        after: "def glow(x): ...",
        help: "mention the removal in the release notes",
    }
    ATTRIBUTE_REMOVED "api-attribute-removed" Breaking(Fails) {
        meaning: "The constructor no longer gives instances a public attribute.",
        before: "class Filter:\n    def __init__(self):\n        self.size = 3",
        after: "class Filter:\n    def __init__(self):\n        self._size = 3",
        help: "keep the attribute, or offer it as a property",
    }
    RENAMED "api-renamed" Breaking(Fails) {
        meaning: "A public name is gone, and a new one beside it has the same signature.",
        before: "def blur(x, axis): ...",
        after: "def smooth(x, axis): ...",
        help: "keep the old name as an alias of the new one",
    }
    MADE_CONDITIONAL "api-made-conditional" Breaking {
        meaning: "A public name no longer exists on some platform, or on a Python that the package supports.",
        before: "def blur(x): ...",
        after: "import sys\nif sys.platform == \"win32\":\n    def blur(x): ...",
        help: "define it in the other branches too",
    }
    KIND_CHANGED "api-kind-changed" Breaking {
        meaning: "A name is another kind of thing, as when a function becomes a generator, so it is used differently.",
        before: "class Filter:\n    def size(self): ...",
        after: "class Filter:\n    @property\n    def size(self): ...",
        help: "keep the name as it was, and give the new form a new name",
    }
    ASYNC_CHANGED "api-async-changed" Breaking {
        meaning: "A function became a coroutine, or stopped being one.",
        before: "def blur(x): ...",
        after: "async def blur(x): ...",
        help: "add the new form under another name",
    }
    NOW_RAISES "api-now-raises" Breaking(Fails) {
        meaning: "A function, a property or a constructor now does nothing but raise.",
        before: "def blur(x):\n    return x",
        after: "def blur(x):\n    raise NotImplementedError",
        help: "keep it working, and deprecate it for a release first",
    }
    RESULT_CHANGED "api-result-changed" Breaking {
        meaning: "A function plainly returns another kind of value, or a tuple of another length.",
        before: "def size(x):\n    return \"3x3\"",
        after: "def size(x):\n    return (3, 3)",
        help: "keep the result as it was, and give the new form a new name",
    }
    GENERIC_CHANGED "api-generic-changed" Breaking(Fails) {
        meaning: "A generic class takes another number of type arguments.",
        before: "from typing import Generic, TypeVar\nT = TypeVar(\"T\")\nclass Filter(Generic[T]): ...",
        after: "from typing import Generic, TypeVar\nT = TypeVar(\"T\")\nU = TypeVar(\"U\")\nclass Filter(Generic[T, U]): ...",
        help: "give each new type variable a default",
    }
    TUPLE_GREW "api-tuple-grew" Breaking(Fails) {
        meaning: "A named tuple has more fields, so unpacking it fails.",
        before: "from typing import NamedTuple\nclass Size(NamedTuple):\n    width: int",
        after: "from typing import NamedTuple\nclass Size(NamedTuple):\n    width: int\n    depth: int = 1",
        help: "offer the new value as a property, or in a new class",
    }
    IMPORT_FAILS "api-import-fails" Breaking(Fails) {
        meaning: "Importing a module, or `*` from it, now needs a name that its package does not have.",
        before: "__all__ = [\"blur\"]\ndef blur(x): ...",
        after: "__all__ = [\"blur\", \"glwo\"]\ndef blur(x): ...\ndef glow(x): ...",
        help: "correct the name, or define it again",
    }
    SUBMODULE_UNLOADED "api-submodule-unloaded" Breaking(Fails) {
        meaning: "Importing a package no longer loads one of its public modules, so `package.module` fails.",
        before: "# pkg/__init__.py\nfrom . import filters",
        after: "# pkg/__init__.py",
        help: "import the module again, or serve it from the package's `__getattr__`",
    }
    ABSTRACT_ADDED "api-abstract-added" Breaking {
        meaning: "Subclasses must now implement a method.",
        before: "from abc import ABC\nclass Filter(ABC): ...",
        after: "from abc import ABC, abstractmethod\nclass Filter(ABC):\n    @abstractmethod\n    def apply(self): ...",
        help: "give the method a default body instead",
    }
    BASE_REMOVED "api-base-removed" Breaking(Fails) {
        meaning: "A class no longer derives from a public class, so `isinstance` and `except` stop matching.",
        before: "class BlurError(ValueError): ...",
        after: "class BlurError(Exception): ...",
        help: "keep the old base beside the new one",
    }
    HASH_REMOVED "api-hash-removed" Breaking(Fails) {
        meaning: "Instances can no longer be hashed, so they cannot be keys or members of a set.",
        before: "class Filter: ...",
        after: "class Filter:\n    def __eq__(self, other): ...",
        help: "define `__hash__` beside `__eq__`",
    }
    SETTER_REMOVED "api-setter-removed" Breaking(Fails) {
        meaning: "An attribute or property can no longer be assigned.",
        before: "class Filter:\n    size = 3",
        after: "class Filter:\n    @property\n    def size(self): ...",
        help: "give the property a setter",
    }
    ENUM_VALUE_CHANGED "api-enum-value-changed" Breaking {
        meaning: "An enum member has another value, so stored values and lookups by value change meaning.",
        before: "from enum import Enum\nclass Mode(Enum):\n    FAST = 1",
        after: "from enum import Enum\nclass Mode(Enum):\n    FAST = 2",
        help: "keep existing values, and give new members new ones",
    }
    PARAM_REMOVED "api-param-removed" Breaking(Fails) {
        meaning: "A parameter is gone.",
        before: "def blur(x, axis): ...",
        after: "def blur(x): ...",
        help: "keep accepting the parameter, and deprecate it",
    }
    PARAM_RENAMED "api-param-renamed" Breaking(Fails) {
        meaning: "A parameter that callers can name has another name.",
        before: "def blur(x, axis): ...",
        after: "def blur(x, dim): ...",
        help: "keep the old name, or accept it as an alias",
    }
    PARAM_MOVED "api-param-moved" Breaking {
        meaning: "A parameter has another position, so positional calls pass it the wrong value.",
        before: "def blur(x, axis=0, size=3): ...",
        after: "def blur(x, size=3, axis=0): ...",
        help: "keep the order, and add new parameters at the end",
    }
    PARAM_ADDED_REQUIRED "api-param-added-required" Breaking(Fails) {
        meaning: "Callers must pass a new parameter.",
        before: "def blur(x): ...",
        after: "def blur(x, axis): ...",
        help: "give the parameter a default",
    }
    PARAM_MADE_REQUIRED "api-param-made-required" Breaking(Fails) {
        meaning: "A parameter lost its default.",
        before: "def blur(x, axis=0): ...",
        after: "def blur(x, axis): ...",
        help: "keep the default",
    }
    PARAM_NARROWED "api-param-narrowed" Breaking(Fails) {
        meaning: "A parameter became keyword-only or positional-only.",
        before: "def blur(x, axis): ...",
        after: "def blur(x, *, axis): ...",
        help: "keep accepting both ways of passing it",
    }
    PARAM_RESTRICTED "api-param-restricted" Breaking {
        meaning: "A parameter of a Cython function gained a C type or `not None`, so it refuses values that it took.",
        before: "# pkg/core.pyx\ndef blur(list sizes): ...\n\n# pkg/core.pyi\ndef blur(sizes): ...",
        after: "# pkg/core.pyx\ndef blur(list sizes not None): ...\n\n# pkg/core.pyi\ndef blur(sizes): ...",
        help: "if such values always failed in its body, no caller breaks",
    }
    ALIAS_REMOVED "api-alias-removed" Breaking(Fails) {
        meaning: "A keyword that a decorator accepted in place of a parameter's name is gone.",
        before: "@param_one_alias([\"x\", \"input\"])\ndef blur(x): ...",
        after: "def blur(x): ...",
        help: "keep the alias",
    }
    DEFAULT_CHANGED "api-default-changed" Breaking {
        meaning: "A default has another value, so calls that leave it out behave differently.",
        before: "def blur(x, axis=0): ...",
        after: "def blur(x, axis=-1): ...",
        help: "keep the default, and let callers opt in",
    }
    DEFAULT_MADE_NONE "api-default-made-none" Breaking {
        meaning: "A default became `None`, and the body is not seen to turn that back into the old value.",
        before: "def blur(x, size=3): ...",
        after: "def blur(x, size=None): ...",
        help: "start the body with `if size is None: size = 3`, or keep the default",
    }
    SIGNATURE_UNVERIFIED "api-signature-unverified" Unverified {
        meaning: "A public name now comes from somewhere else, and what it accepts cannot be read from source.",
        before: "__all__ = [\"blur\"]\ndef blur(x): ...",
        after: "__all__ = [\"blur\"]\nfrom scipy import blur",
        help: "check by hand that the old calls still work, or describe the name in a `.pyi` stub",
    }
    NO_LONGER_PUBLIC "api-no-longer-public" Unverified {
        meaning: "A name can still be imported, but is no longer exported, so later changes to it will not be seen.",
        before: "# pkg/filters.py\ndef blur(x): ...\ndef glow(x): ...",
        after: "# pkg/filters.py\nfrom ._filters import blur\ndef glow(x): ...",
        help: "list it in `__all__`, or import it as `name as name`",
    }
    NO_LONGER_DECLARED "api-no-longer-declared" Unverified {
        meaning: "A name can still be imported, but no API page or export declares it now, so later breaks of it will be waived.",
        before: "# docs/api.rst\n.. autofunction:: pkg.filters.blur\n.. autofunction:: pkg.filters.glow",
        after: "# docs/api.rst\n.. autofunction:: pkg.filters.glow",
        help: "keep it on a page or export it, unless it was never meant for callers",
    }
    PRESENCE_UNVERIFIED "api-presence-unverified" Unverified {
        meaning: "A public name now exists only under a condition that cannot be decided from source, or only a stub still has it.",
        before: "def blur(x): ...",
        after: "import os\nif os.environ.get(\"BLUR\"):\n    def blur(x): ...",
        help: "define it in the other branch too, or check by hand that the condition holds for every user",
    }
    PARAM_UNVERIFIED "api-param-unverified" Unverified {
        meaning: "A parameter gave way to `*args` or `**kwargs`, or its default to a value from another package.",
        before: "def blur(x, *, axis=0): ...",
        after: "def blur(x, **options): ...",
        help: "check by hand that the old calls behave as they did",
    }
    KEY_UNVERIFIED "api-key-unverified" Unverified {
        meaning: "A `TypedDict` lost a key. Calls still work, but code that reads or sets the key may not.",
        before: "from typing import TypedDict\nclass Options(TypedDict):\n    size: int\n    axis: int",
        after: "from typing import TypedDict\nclass Options(TypedDict):\n    size: int",
        help: "keep the key, or check by hand that no caller depends on it",
    }
    EXPORTS_UNVERIFIED "api-exports-unverified" Unverified {
        meaning: "Which names a module exports or serves cannot be read from source, and what decides it changed.",
        before: "__all__ = [\"blur\"]\ndef blur(x): ...",
        after: "__all__ = find_names()\ndef blur(x): ...",
        help: "write `__all__` as a list of strings, and have `__getattr__` look names up in a dictionary",
    }
    FILE_UNVERIFIED "api-file-unverified" Unverified {
        meaning: "A changed Python file cannot be decoded or parsed, is a link, or may lie behind a limit.",
        before: "def blur(x): ...",
        after: "def blur(x: ...",
        help: "make it a regular file of valid Python in UTF-8",
    }
    ADDED "api-added" Compatible {
        meaning: "A public name is new.",
        before: "def glow(x): ...",
        after: "def glow(x): ...\ndef blur(x): ...",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    DEPRECATED "api-deprecated" Compatible {
        meaning: "A public name is now deprecated.",
        before: "def blur(x): ...",
        after: "@deprecated(\"use glow\")\ndef blur(x): ...",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    PARAM_ADDED "api-param-added" Compatible {
        meaning: "An optional parameter is new.",
        before: "def blur(x): ...",
        after: "def blur(x, axis=0): ...",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    PARAM_WIDENED "api-param-widened" Compatible {
        meaning: "A parameter accepts every call it did and more: it gained a default, an alias or a way of being passed.",
        before: "def blur(x, axis): ...",
        after: "def blur(x, axis=0): ...",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    PARAM_RETYPED "api-param-retyped" Typing {
        meaning: "A parameter's annotation changed.",
        before: "def blur(x: int): ...",
        after: "def blur(x: float): ...",
        help: "type checkers may now reject callers if the type is narrower",
    }
    RETURN_RETYPED "api-return-retyped" Typing {
        meaning: "The annotation of a result or an attribute changed.",
        before: "def blur(x) -> int: ...",
        after: "def blur(x) -> float: ...",
        help: "type checkers may now reject callers if the type is wider",
    }
    KEY_REQUIRED "api-key-required" Typing {
        meaning: "A `TypedDict` requires a key that it did not.",
        before: "from typing import TypedDict\nclass Options(TypedDict):\n    size: int",
        after: "from typing import TypedDict\nclass Options(TypedDict):\n    size: int\n    axis: int",
        help: "mark the key `NotRequired`, or type checkers will reject callers who leave it out",
    }
    OVERLOADS_CHANGED "api-overloads-changed" Typing {
        meaning: "A function's overloads changed.",
        before: "@overload\ndef blur(x: int): ...\n@overload\ndef blur(x: str): ...\ndef blur(x): ...",
        after: "def blur(x): ...",
        help: "type checkers may now reject callers of a lost overload",
    }
    DOCS_CHANGED "api-docs-changed" Docs {
        meaning: "A docstring changed.",
        before: "def blur(x):\n    \"\"\"Blurs.\"\"\"",
        after: "def blur(x):\n    \"\"\"Blurs an image.\"\"\"",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
}
