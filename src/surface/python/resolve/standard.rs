//! The standard library's classes: one name for each, and what each derives from.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Lines of `alias = class` and `class: ancestors`, made by `scripts/standard_classes.py`.
const TABLE: &str = include_str!("standard_classes.txt");

/// Calls into these modules give values. A call into any other package may give a function.
const PLAIN_MODULES: &str = "abc builtins enum io collections contextvars copy dataclasses datetime decimal fractions \
    frozendict gettext importlib itertools json logging math os pathlib platform re string struct sys textwrap threading \
    time types typing typing_extensions uuid weakref";

fn rows(separator: &'static str) -> FxHashMap<&'static str, &'static str> {
    TABLE.lines().filter_map(|line| line.split_once(separator)).collect()
}

/// `builtins.OSError` for `builtins.IOError`, and `builtins.list` for `typing.List`.
pub fn canonical(dotted: &str) -> String {
    static ALIASES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| rows(" = "));
    let dotted = dotted
        .strip_prefix("typing_extensions.")
        .map_or_else(|| dotted.to_owned(), |name| format!("typing.{name}"));
    ALIASES.get(dotted.as_str()).map_or(dotted, |class| (*class).to_owned())
}

/// All that `isinstance` accepts an instance of this class as, by canonical names.
pub fn ancestors(canonical: &str) -> impl Iterator<Item = &'static str> + use<> {
    static ANCESTORS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| rows(": "));
    ANCESTORS.get(canonical).copied().unwrap_or_default().split_whitespace()
}

pub fn gives_plain_values(dotted: &str) -> bool {
    PLAIN_MODULES.split_whitespace().any(|module| module == crate::surface::api::root(dotted))
}

/// Python's built-in functions and constants, and those of its classes that derive from `object` alone.
const BUILTINS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile \
    complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals \
    hasattr hash help hex id input int isinstance issubclass iter len license list locals map max memoryview min next object \
    oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple \
    type vars zip BaseException Ellipsis NotImplemented";

/// Whether a module has this name without binding it.
pub fn is_builtin(name: &str) -> bool {
    crate::surface::api::is_dunder(name)
        || BUILTINS.split_whitespace().any(|known| known == name)
        || ancestors(&canonical(&format!("builtins.{name}"))).next().is_some()
}
