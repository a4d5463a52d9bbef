//! The policy's JSON Schema, and finding every key that it does not know.

use std::sync::LazyLock;

use serde_json::Value;

use super::file::PolicyFile;
use crate::error::Error;
use crate::suggest;
use crate::yaml::{File, Node};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    // Editors support draft 7 best.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<PolicyFile>().to_value()
});

/// The JSON Schema of the policy file, for editors, with the values that `format` and `preset` take.
pub fn json_schema(formats: &[&str], presets: &[&str]) -> String {
    let mut schema = SCHEMA.clone();
    schema["definitions"]["OpSourceSettings"]["properties"]["format"]["enum"] = formats.into();
    schema["definitions"]["SourceSettings"]["properties"]["preset"]["enum"] = presets.into();
    format!("{schema:#}\n")
}

/// Every unknown key and every missing value. Serde would stop at the first, and take a missing value
/// for a condition that was never written.
pub(super) fn mistakes(file: &File<'_>, root: &Node<'_>) -> Vec<Error> {
    let mut found = Vec::new();
    visit(file, root, &SCHEMA, true, &mut found);
    found
}

fn visit(file: &File<'_>, node: &Node<'_>, schema: &Value, is_root: bool, found: &mut Vec<Error>) {
    if let items @ [_, ..] = node.items() {
        let Some(schema) = variant(schema, "items") else { return };
        for item in items {
            if item.is_null() {
                found.push(file.error(item, "this item is empty").help("fill it in, or remove it"));
            }
            visit(file, item, &schema["items"], false, found);
        }
    }
    let Some(schema) = variant(schema, "additionalProperties") else { return };
    let known = schema["properties"].as_object();
    for (key, value) in node.entries() {
        let name = key.scalar().unwrap_or_default();
        let inner = known.and_then(|known| known.get(name)).unwrap_or(&schema["additionalProperties"]);
        if *inner == Value::Bool(false) {
            let names = known.into_iter().flat_map(|known| known.keys().map(String::as_str));
            found.push(file.error(key, format!("unknown key `{name}`")).help(choices(name, names)));
        } else if value.is_null() && (!is_root || name == "released") {
            let help = "give it one, or remove it; a value that starts with `#` needs quotes";
            found.push(file.error(key, format!("`{name}` has no value")).help(help));
        } else {
            visit(file, value, inner, false, found);
        }
    }
}

/// Among the forms that a schema allows, the one that has this keyword.
fn variant<'s>(schema: &'s Value, keyword: &str) -> Option<&'s Value> {
    if let Some(pointer) = schema["$ref"].as_str() {
        return variant(SCHEMA.pointer(pointer.trim_start_matches('#'))?, keyword);
    }
    let mut forms = ["anyOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    schema.get(keyword).map(|_| schema).or_else(|| forms.find_map(|form| variant(form, keyword)))
}

/// The next step for a name that is not one of `known`.
pub fn choices<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 30;
    let known: Vec<_> = known.into_iter().collect();
    // Comparing two names takes the product of their lengths.
    let alike = known.iter().copied().take(1000).filter(|known| known.len().max(name.len()) <= 64);
    match suggest::nearest(name, alike) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of {}", known[..known.len().min(SHOWN)].join(", ")),
    }
}
