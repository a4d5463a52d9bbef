//! The dotted names that a project's build gives to its compiled modules.

use std::sync::LazyLock;

use regex::Regex;
use toml::{Table, Value};

use super::module_name;

/// What maturin calls its module where `module-name` does not say: the crate's library.
pub(super) fn of_crate(manifest: &str) -> Option<String> {
    let manifest = Value::Table(manifest.parse::<Table>().ok()?);
    let name = |table: &str| manifest.get(table)?.get("name")?.as_str();
    name("lib").or(name("package")).map(module_name)
}

/// The literal names in `Extension("pkg._core", ...)`, and in classes such as `RustExtension` and `CMakeExtension`.
pub(super) fn of_script(script: &str) -> Vec<String> {
    static CALL: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?-u)Extension\(\s*(?:(?:name|target)\s*=\s*)?["']([\w.]+)["']\s*[,)]"#).ok()
    });
    // Compiling the pattern costs more than reading most scripts.
    if !script.contains("Extension(") {
        return Vec::new();
    }
    CALL.iter().flat_map(|call| call.captures_iter(script)).map(|found| found[1].to_owned()).collect()
}
