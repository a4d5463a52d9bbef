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
