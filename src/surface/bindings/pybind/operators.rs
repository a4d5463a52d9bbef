//! The special method that `.def(py::self + py::self)` defines.

use super::syntax::Tokens;
use super::value::Value;
use crate::surface::cpp::{Token, TokenKind};

/// Each with the stem of its methods' names.
const ARITHMETIC: [(&str, &str); 10] = [
    ("+", "add"),
    ("-", "sub"),
    ("*", "mul"),
    ("/", "truediv"),
    ("%", "mod"),
    ("<<", "lshift"),
    (">>", "rshift"),
    ("&", "and"),
    ("|", "or"),
    ("^", "xor"),
];

/// Each with its method's stem, and the stem when `self` is on the right.
const COMPARISONS: [(&str, &str, &str); 6] = [
    ("==", "eq", "eq"),
    ("!=", "ne", "ne"),
    ("<", "lt", "gt"),
    ("<=", "le", "ge"),
    (">", "gt", "lt"),
    (">=", "ge", "le"),
];

const UNARY: [(&str, &str); 4] = [("-", "neg"), ("+", "pos"), ("~", "invert"), ("!", "bool")];

/// The functions of `self`, as in `hash(py::self)`.
const FUNCTIONS: [(&str, &str); 4] = [("hash", "hash"), ("abs", "abs"), ("int_", "int"), ("float_", "float")];

/// `None` for anything but an operator on `self`.
pub fn method_name(value: &Value<'_>) -> Option<String> {
    let tokens = match value {
        Value::Other(code) => code.tokens,
        Value::Library(call) => call.tokens,
        _ => return None,
    };
    let at = tokens.iter().position(|token| token.is("self"))?;
    let (left, right) = (&tokens[..at], &tokens[at + 1..]);
    let left = if let [rest @ .., _, sign] = left
        && sign.is("::")
    {
        rest
    } else {
        left
    };
    Some(format!("__{}__", stem(left, right)?))
}

/// `left` and `right` are what stands around the first `self`.
fn stem(left: Tokens<'_>, right: Tokens<'_>) -> Option<String> {
    let is_operator =
        |token: &&Token<'_>| token.kind == TokenKind::Sign && token.nesting() == 0 && !token.is("::");
    if let [.., function, open] = left
        && open.is("(")
    {
        return FUNCTIONS.iter().find(|(name, _)| function.is(name)).map(|(_, stem)| (*stem).to_owned());
    }
    let is_reflected = !left.is_empty();
    let signs = if is_reflected {
        &left[left.len() - left.iter().rev().take_while(is_operator).count()..]
    } else {
        &right[..right.iter().take_while(is_operator).count()]
    };
    let sign: String = signs.iter().map(|token| &*token.text).collect();
    if is_reflected && signs.len() == left.len() {
        return UNARY.iter().find(|(known, _)| *known == sign).map(|(_, stem)| (*stem).to_owned());
    }
    if let Some((_, plain, reflected)) = COMPARISONS.iter().find(|(known, ..)| *known == sign) {
        return Some((*if is_reflected { reflected } else { plain }).to_owned());
    }
    let (prefix, sign) = match sign.strip_suffix('=') {
        Some(sign) => ("i", sign),
        None => (if is_reflected { "r" } else { "" }, &*sign),
    };
    ARITHMETIC.iter().find(|(known, _)| *known == sign).map(|(_, stem)| format!("{prefix}{stem}"))
}
