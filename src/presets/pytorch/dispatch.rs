//! What a dispatch key says about where an op runs.

#[derive(Debug, PartialEq)]
pub(super) enum Key {
    Backend(String),
    Everywhere,
    /// It works out shapes, with no data.
    Tracing,
    /// It runs before a backend's kernel, as autograd does.
    Wrapping,
}

const WRAPPING: [&str; 9] = [
    "Autograd",
    "Autocast",
    "ADInplaceOrView",
    "Functionalize",
    "FuncTorch",
    "Batched",
    "Named",
    "Negative",
    "Conjugate",
];

/// `written` may be C++'s `kCUDA`, or a device's name such as `cuda`.
pub(super) fn key(written: &str) -> Key {
    let name =
        written.strip_prefix('k').filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(written);
    match name {
        "" | "CatchAll" => Key::Everywhere,
        "Meta" | "meta" => Key::Tracing,
        _ if name.starts_with("Composite") && !name.ends_with("NestedTensor") => Key::Everywhere,
        _ if WRAPPING.iter().any(|start| name.starts_with(start)) => Key::Wrapping,
        _ if name.contains(char::is_uppercase) => Key::Backend(name.to_owned()),
        _ => Key::Backend(name.to_uppercase()),
    }
}
