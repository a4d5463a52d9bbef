//! Special methods: which of them callers depend on, and how their arguments are passed.

use std::sync::Arc;

use crate::surface::api::{Kind, Object, is_dunder, is_operator};
use crate::surface::{self, Param};

/// Python's syntax and built-in functions call these, with every argument by position.
const OF_SYNTAX: &str = "enter exit aenter aexit await iter next aiter anext len getitem setitem delitem contains reversed \
    missing bool index int float complex bytes fspath str format neg pos abs invert round trunc floor ceil eq lt le gt ge get set \
    delete getattr class_getitem instancecheck subclasscheck";

/// No caller notices the loss of these: `object` has one that serves, it is a hook of the class's own making or of
/// copying, or only Python 2 called it. Constructors and hashing are compared by rules of their own.
const UNNOTICED: &str = "init new hash ne repr dir sizeof del setattr delattr getattribute init_subclass subclasshook \
    set_name post_init attrs_init attrs_pre_init attrs_post_init length_hint copy deepcopy reduce reduce_ex getstate setstate \
    getnewargs getnewargs_ex getinitargs reduce_cython setstate_cython nonzero unicode div rdiv idiv long cmp coerce hex oct \
    getslice setslice delslice";

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// The `len` of `__len__`, if callers depend on that method.
fn word(name: &str) -> Option<&str> {
    Some(name.trim_matches('_')).filter(|word| is_dunder(name) && !word.is_empty() && !has(UNNOTICED, word))
}

/// The special methods that a base of the standard library gives to its subclasses.
pub(super) fn supplied_by(base: &str) -> &'static [&'static str] {
    const OF_VALUES: &[&str] = &["__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__str__", "__format__"];
    match base {
        "Mapping" | "MutableMapping" => &["__contains__", "__eq__"],
        "Sequence" | "MutableSequence" => &["__contains__", "__iter__", "__reversed__"],
        "Iterator" => &["__iter__"],
        "AsyncIterator" => &["__aiter__"],
        "AbstractContextManager" => &["__enter__"],
        "AbstractAsyncContextManager" => &["__aenter__"],
        "Generic" | "Protocol" => &["__class_getitem__"],
        "NamedTuple" | "str" | "int" => OF_VALUES,
        _ if base.ends_with("Enum") || base.ends_with("Flag") => OF_VALUES,
        _ => &[],
    }
}

/// Whether a member of this name may be for callers.
pub(super) fn may_be_public(name: &str) -> bool {
    !name.starts_with('_') || word(name).is_some()
}

/// A member that [`may_be_public`], as callers see it. `None` for data such as `__slots__`.
pub(super) fn as_public(name: &str, mut member: Arc<Object>) -> Option<Arc<Object>> {
    let Some(word) = word(name).filter(|word| *word != "call") else { return Some(member) };
    let by_syntax = has(OF_SYNTAX, word) || is_operator(word);
    if !by_syntax && !matches!(member.kind, Kind::Method(_) | Kind::Property { .. }) {
        return None;
    }
    // A library passes the required ones by position too, and options such as the `dtype` of `__array__` by keyword.
    let is_positional = |param: &&mut Param| param.kind.by_position() && (by_syntax || param.is_required());
    Arc::make_mut(&mut member).name = name.to_owned();
    Arc::make_mut(&mut member).change_signatures(|signature| {
        signature
            .params
            .iter_mut()
            .filter(is_positional)
            .for_each(|param| param.kind = surface::Kind::PositionalOnly)
    });
    Some(member)
}
