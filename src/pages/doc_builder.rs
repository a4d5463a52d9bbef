//! Hugging Face's doc-builder, which writes `[[autodoc]] Name` with an indented list of members under it.

use super::Covers;
use super::lines::{Line, split_block};
use super::outline::{Fault, Outline, Reference, is_dotted_name, is_templated};

/// Reads the block that `line` opens, if it opens one.
pub fn read(line: Line<'_>, following: &[Line<'_>], outline: &mut Outline) {
    let Some(target) = line.text.strip_prefix("[[autodoc]]") else { return };
    let name = target.split_whitespace().next().unwrap_or_default();
    if is_templated(name) {
        outline.faults.push(Fault::Templated { line: line.number, name: target.trim().to_owned() });
    }
    if !is_dotted_name(name) {
        return;
    }
    let items = split_block(following, line.indent).0.iter().filter(|item| !item.is_blank());
    let members: Vec<&str> = items.map_while(|item| item.text.strip_prefix('-')).map(str::trim).collect();
    let is_selection =
        !members.is_empty() && members.iter().all(|name| *name != "all" && is_dotted_name(name));
    let covers =
        if is_selection { Covers::listed(members.into_iter().map(str::to_owned)) } else { Covers::Members };
    outline.references.push(Reference {
        may_omit_package: true,
        ..Reference::new(vec![name.to_owned()], covers, line.number)
    });
}
