//! The blocks of mkdocstrings: `::: name`, with YAML options indented under it.

use super::{document, filters, is_false, option};
use crate::pages::Covers;
use crate::pages::lines::Line;
use crate::pages::outline::{Fault, Reference, below, is_dotted_name, is_templated};
use crate::yaml::{Content, File, Node};

/// Other site builders open an admonition with the same three colons.
const ADMONITIONS: &str =
    "attention caution danger details error hint important info note seealso tip warning";

/// The blocks of one page.
#[derive(Default)]
pub struct Blocks {
    references: Vec<Reference>,
}

impl Blocks {
    /// Reads the block that `line` opens, if it opens one. Gives the lines that are left.
    pub fn read<'l, 'a>(
        &mut self,
        line: Line<'_>,
        following: &'l [Line<'a>],
        faults: &mut Vec<Fault>,
    ) -> &'l [Line<'a>] {
        // A block may be a heading too: `## ::: name`.
        let Some(name) = line.text.trim_start_matches('#').trim_start().strip_prefix(":::") else {
            return following;
        };
        let name = name.trim();
        let first_word = name.split_whitespace().next().unwrap_or_default();
        // Pandoc's `::: {.note}` has one brace.
        if is_templated(first_word) && (first_word.contains("{{") || !first_word.contains('{')) {
            faults.push(Fault::Templated { line: line.number, name: name.to_owned() });
        }
        if !is_dotted_name(name) || ADMONITIONS.split(' ').any(|admonition| admonition == name) {
            return following;
        }
        let (options, rest) = following.split_at(option_lines(line, following));
        let yaml: String =
            options.iter().map(|line| format!("{}{}\n", " ".repeat(line.indent), line.text)).collect();
        let settings = document(&File::new("", &yaml)).unwrap_or_else(|error| {
            let message = format!("cannot read the options of `{name}`: {}", error.message);
            faults.push(Fault::at(line.number, message, super::DIALECT.help));
            Node::default()
        });
        self.add(name, &settings, line.number);
        rest
    }

    fn add(&mut self, name: &str, settings: &Node<'_>, line: u32) {
        let handler = settings.value("handler").and_then(Node::scalar);
        if handler.is_some_and(|handler| !handler.starts_with("python")) {
            return;
        }
        let submodules = option(settings, "show_submodules");
        let shows_submodules = submodules.is_some_and(|shown| !is_false(shown));
        let mut add = |name: String, covers: Covers| {
            let follows_site = submodules.is_none() && !matches!(covers, Covers::Listed(_));
            self.references.push(Reference { follows_site, ..Reference::new(vec![name], covers, line) });
        };
        let covers = match members(settings) {
            Covers::Members | Covers::AllBut(_) if shows_submodules => Covers::Tree,
            covers => covers,
        };
        if shows_submodules && let Covers::Listed(members) = &covers {
            for member in members {
                add(format!("{name}.{member}"), Covers::Tree);
            }
        }
        add(name.to_owned(), covers);
    }

    /// `members: false` leaves members out only if the page names some of them in other blocks.
    pub fn into_references(mut self) -> Vec<Reference> {
        let mut names: Vec<String> = self.references.iter().flat_map(|block| block.names.clone()).collect();
        names.sort();
        let has_named_member = |parent: &String| {
            let prefix = format!("{parent}.");
            let next = names.get(names.partition_point(|name| *name < prefix));
            next.is_some_and(|name| below(parent, name).is_some())
        };
        for block in &mut self.references {
            if block.covers == Covers::Listed(Vec::new()) && !block.names.iter().any(has_named_member) {
                block.covers = Covers::Members;
            }
        }
        self.references
    }
}

/// How many lines the options take. After a blank line, indented text may as well be an example.
fn option_lines(opening: Line<'_>, following: &[Line<'_>]) -> usize {
    let mut count = 0;
    for (index, line) in following.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
        let is_adjacent = index == count;
        let is_key = line.text.starts_with("options:") || line.text.starts_with("handler:");
        let is_nested = count > 0 && line.indent > following[0].indent;
        if line.indent <= opening.indent || !(is_adjacent || is_key || is_nested) {
            break;
        }
        count = index + 1;
    }
    count
}

fn members(settings: &Node<'_>) -> Covers {
    let texts = |list: &Node<'_>| -> Vec<String> {
        list.items().iter().filter_map(Node::scalar).map(str::to_owned).collect()
    };
    match option(settings, "members") {
        Some(members) if is_false(members) => Covers::Listed(Vec::new()),
        // `inherited_members` adds to a list, and the page does not say what it adds.
        Some(list) if matches!(list.content, Content::List(_)) => match option(settings, "inherited_members")
        {
            Some(inherited) if inherited.scalar().is_some() && !is_false(inherited) => Covers::Members,
            inherited => Covers::listed(texts(list).into_iter().chain(inherited.into_iter().flat_map(texts))),
        },
        // Filters do not apply to `members: true`.
        Some(members) if !members.is_null() => Covers::Members,
        _ => filters::covers(&option(settings, "filters").map(texts).unwrap_or_default()),
    }
}
