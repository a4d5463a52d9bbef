//! A directive in a MyST fence. Its options are fields as in reStructuredText, or YAML between two `---` lines.

use super::directive::{Directive, split_options};
use crate::pages::lines::Line;

pub fn directive(name: &str, argument: Line<'_>, body: &[Line<'_>]) -> Option<Directive> {
    let body = &body[body.iter().take_while(|line| line.is_blank()).count()..];
    let (mut options, content) = match body.split_first() {
        Some((first, rest)) if first.text == "---" => {
            let (yaml, content) = rest.split_at(rest.iter().take_while(|line| line.text != "---").count());
            (yaml_options(yaml), content)
        }
        _ => split_options(body),
    };
    for (_, value) in &mut options {
        // Either form has YAML for values, which Sphinx gets as text.
        *value = value.replace(['"', '\'', '[', ']', '|', '>'], "").trim().to_owned();
        if matches!(value.as_str(), "true" | "True" | "null" | "~") {
            value.clear();
        }
    }
    Directive::new(name, &[argument], options, content)
}

fn yaml_options(lines: &[Line<'_>]) -> Vec<(String, String)> {
    let mut options: Vec<(String, String)> = Vec::new();
    for line in lines.iter().filter(|line| !line.text.starts_with('#')) {
        if let Some((key, value)) = line.text.split_once(':') {
            options.push((key.to_owned(), value.to_owned()));
        } else if let Some((_, value)) = options.last_mut() {
            value.push(' ');
            value.push_str(line.without_bullets().text);
        }
    }
    options
}
