//! Whether a call gives back another kind of value.

use super::catalogue::{Rule, api};
use crate::surface::api::{Object, Shape, is_dunder};

/// The rule and the message, where both sides are evident.
pub(super) fn change(old: &Object, new: &Object) -> Option<(Rule, String)> {
    use Shape::{Computed, Delegation, Generator, Iterator, NoBody, Nothing, Tuple};
    // Another decorator may make anything of the result.
    if old.decorators != new.decorators || old.is_async != new.is_async {
        return None;
    }
    // Python or a library takes the result of a special method, and accepts several kinds.
    if is_dunder(&old.name) && !matches!(old.name.as_str(), "__call__" | "__getitem__") {
        return None;
    }
    let (before, after) = (evident(old, new), evident(new, old));
    let message = || format!("it gave {} and now gives {}", in_words(before), in_words(after));
    match (before, after) {
        (NoBody, _) | (_, NoBody) => None,
        // A coroutine is awaited, and an asynchronous generator cannot be.
        _ if old.is_async && old.is_generator() != new.is_generator() => {
            let message = if new.is_generator() {
                "it now yields, so it can no longer be awaited"
            } else {
                "it no longer yields, so it must be awaited"
            };
            Some((api::ASYNC_CHANGED, message.to_owned()))
        }
        (Generator | Delegation | Iterator, Generator | Delegation | Iterator) => None,
        (Computed, Generator) => {
            let message =
                "it is now a generator, and what it returned before cannot be worked out from source";
            Some((api::SIGNATURE_UNVERIFIED, message.to_owned()))
        }
        (Computed, _) | (_, Computed) => None,
        _ if old.is_generator() || new.is_generator() => Some((api::KIND_CHANGED, message())),
        (Nothing, _) | (Tuple(None), Tuple(_)) | (Tuple(_), Tuple(None)) => None,
        (Shape::Truth | Shape::Number, Shape::Truth | Shape::Number) => None,
        // It may be an instance of what the other side makes.
        (Shape::Receiver, other) | (other, Shape::Receiver) if other != Nothing => None,
        _ if before == after => None,
        _ => Some((api::RESULT_CHANGED, message())),
    }
}

/// Beside a generator, an annotation says enough. Two annotations that differ are a matter of typing.
fn evident(object: &Object, other: &Object) -> Shape {
    let annotation =
        object.returns.as_ref().filter(|_| object.result == Shape::Computed && other.is_generator());
    let Some(annotation) = annotation else { return object.result };
    match annotation.canonical.split(['[', ' ']).next().unwrap_or_default() {
        "Iterator" | "Iterable" | "Generator" | "AsyncIterator" | "AsyncIterable" | "AsyncGenerator" => {
            Shape::Iterator
        }
        "list" => Shape::List,
        "tuple" => Shape::Tuple(None),
        "set" => Shape::Set,
        "dict" => Shape::Dict,
        "str" => Shape::Text,
        "bytes" => Shape::Bytes,
        _ => Shape::Computed,
    }
}

fn in_words(shape: Shape) -> String {
    match shape {
        Shape::Tuple(Some(length)) => return format!("a tuple of {length}"),
        Shape::NoBody | Shape::Computed => "a value",
        Shape::Generator | Shape::Delegation => "a generator",
        Shape::Iterator => "an iterator",
        Shape::Nothing => "`None`",
        Shape::Receiver => "`self`",
        Shape::Truth => "a truth value",
        Shape::Number => "a number",
        Shape::Text => "a string",
        Shape::Bytes => "bytes",
        Shape::List => "a list",
        Shape::Tuple(None) => "a tuple",
        Shape::Dict => "a dictionary",
        Shape::Set => "a set",
    }
    .to_owned()
}
