//! A part of the policy as one line of YAML in flow style, to show to a person.

use crate::yaml::{Content, Node};

/// Such as `{ paths: ['src/**'], added: TODO }`. Aliases are expanded, and comments are left out.
pub(super) fn one_line(node: &Node<'_>) -> String {
    match &node.content {
        Content::Null => "null".to_owned(),
        Content::Text(text) => scalar(text),
        Content::List(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Content::Map(nodes) if nodes.is_empty() => "{}".to_owned(),
        Content::Map(_) => {
            let entries =
                node.entries().map(|(key, value)| format!("{}: {}", one_line(key), one_line(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// With quotes, unless YAML surely reads it as the same string without them.
pub(super) fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|char: char| char.is_ascii_alphabetic())
        && text.chars().all(|char| char.is_ascii_alphanumeric() || "_-./".contains(char))
        && !["true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_plain {
        text.to_owned()
    } else if text.contains(char::is_control) {
        // Only double quotes can hold a line break on one line, and a JSON string is one of YAML.
        serde_json::Value::from(text).to_string()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}
