//! Reads the enums of a documentation page: definition lists, tables and C listings.

use std::collections::BTreeMap;

use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink, Node};

use super::header;
use super::library::{Enum, Member, following, integer, unreadable_value};
use crate::error::{Error, Result};
use crate::generate::c_source::is_identifier;

/// Parsing takes time in proportion to the depth, for every tag.
const MAX_DEPTH: usize = 512;
/// Elements and texts.
const MAX_NODES: usize = 1_000_000;

const INLINE: [&str; 18] = [
    "a", "abbr", "b", "cite", "code", "em", "font", "i", "kbd", "samp", "small", "span", "strong", "sub",
    "sup", "tt", "u", "var",
];

pub(super) fn enums(source: &str, html: &str) -> Result<Vec<Enum>> {
    let page = parse(source, html)?;
    let (mut lists, mut listings) = (BTreeMap::<_, Enum>::new(), Vec::new());
    for element in page.root_element().descendent_elements() {
        let Some(parent) = element.parent().and_then(ElementRef::wrap) else { continue };
        match element.value().name() {
            "dt" => {
                // Sphinx gives each member a list of its own.
                let alone = parent.child_elements().nth(2).is_none() && !is(parent, "dl", "enumerator");
                let owner =
                    parent.parent().and_then(ElementRef::wrap).filter(|_| alone || is(parent, "dl", "cpp"));
                let owner = owner.unwrap_or(parent);
                let list = lists
                    .entry(owner.id())
                    .or_insert_with(|| Enum { name: name_of(owner), members: Vec::new() });
                list.members.extend(definition(source, element, &list.members));
            }
            "tr" => lists.entry(parent.id()).or_default().members.extend(row(element)),
            // The outer one has read it.
            "pre"
                if element
                    .ancestors()
                    .filter_map(ElementRef::wrap)
                    .any(|outer| outer.value().name() == "pre") => {}
            // A listing may be an excerpt, and then says nothing.
            "pre" => listings
                .extend(header::enums(source, &element.text().collect::<String>()).unwrap_or_default()),
            _ => {}
        }
    }
    Ok(lists.into_values().chain(listings).collect())
}

fn parse(source: &str, html: &str) -> Result<Html> {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    let mut rest = html;
    while !rest.is_empty() {
        let chunk;
        (chunk, rest) = rest.split_at(rest.floor_char_boundary(4096));
        parser.process(chunk.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        if page.tree.nodes().len() > MAX_NODES {
            let error = Error::new(format!("the page has over {MAX_NODES} elements and texts"));
            return Err(error.in_file(source).help("give only the page with the error codes"));
        }
        if page.tree.nodes().next_back().is_some_and(|newest| newest.ancestors().nth(MAX_DEPTH).is_some()) {
            return Err(
                Error::new(format!("the page's elements are nested over {MAX_DEPTH} deep")).in_file(source)
            );
        }
    }
    Ok(parser.finish())
}

fn is(element: ElementRef<'_>, tag: &str, class: &str) -> bool {
    element.value().name() == tag && element.value().classes().any(|own| own == class)
}

/// The runtime's list is known by the paragraph before it, whatever its members are called.
fn name_of(list: ElementRef<'_>) -> String {
    let members =
        list.parent().and_then(ElementRef::wrap).filter(|parent| is(*parent, "div", "enum-members"));
    let heading = members.and_then(|members| members.prev_siblings().find_map(ElementRef::wrap)).map(text);
    let is_runtime = heading.is_some_and(|heading| heading.starts_with("CUDA error types"));
    if is_runtime { "cudaError".to_owned() } else { String::new() }
}

/// `<dt>NAME = 1</dt><dd>Text</dd>`, `<dt>NAME</dt><dd>(1) Text</dd>`, or the same with no number.
fn definition(source: &str, term: ElementRef<'_>, earlier: &[Member]) -> Option<Member> {
    let head = text(term);
    let (name, value) =
        head.split_once('=').map_or((&*head, None), |(name, value)| (name, Some(value.trim())));
    let name = name
        .trim()
        .trim_start_matches("enumerator ")
        .trim_start_matches("type ")
        .trim_start_matches("macro ");
    if !is_identifier(name) {
        return None;
    }
    let body = term.next_siblings().find_map(ElementRef::wrap).filter(|next| next.value().name() == "dd");
    let description = body.map(text).unwrap_or_default();
    let numbered = description.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let numbered = numbered.and_then(|(number, rest)| Some((integer(number.trim())?, rest.trim())));
    let (code, description) = match (value, numbered) {
        (Some(value), _) => {
            let alias = || {
                earlier
                    .iter()
                    .rev()
                    .take(1000)
                    .find(|member| member.name == value)
                    .map(|member| member.code.clone())
            };
            let unknown = || Err(unreadable_value(name, value).in_file(source));
            (integer(value).map(|code| Ok(Some(code))).or_else(alias).unwrap_or_else(unknown), description)
        }
        (None, Some((code, rest))) => (Ok(Some(code)), rest.to_owned()),
        // This markup repeats the C definition, so C's numbering holds.
        _ if term.child_elements().any(|child| is(child, "span", "enum-member-name-def")) => {
            (following(earlier), description)
        }
        _ => (Ok(None), description),
    };
    Some(Member { name: name.to_owned(), code, description })
}

/// A name, perhaps a number, and a description.
fn row(row: ElementRef<'_>) -> Option<Member> {
    let mut cells = row.child_elements().filter(|cell| cell.value().name() == "td").map(text).peekable();
    // Not the `Value` of a heading row.
    let is_constant =
        |name: &String| is_identifier(name) && name[1..].contains(|c: char| c.is_ascii_uppercase());
    let name = cells.next().filter(is_constant)?;
    let code = cells.next_if(|cell| integer(cell).is_some()).and_then(|cell| integer(&cell));
    Some(Member { name, code: Ok(code), description: cells.collect::<Vec<_>>().join(" ") })
}

/// What a reader sees, on one line: blocks and line breaks part words, and inline markup does not.
fn text(element: ElementRef<'_>) -> String {
    let mut text = String::new();
    collect(element, 0, &mut text);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lists and tables are followed only so deep, or each of many nested ones would read all the others.
fn collect(element: ElementRef<'_>, lists: usize, text: &mut String) {
    for child in element.children() {
        if let Node::Text(words) = child.value() {
            text.push_str(words);
        }
        let Some(child) = ElementRef::wrap(child) else { continue };
        let tag = child.value().name();
        let lists = lists + usize::from(matches!(tag, "dl" | "table"));
        let gap = if INLINE.contains(&tag) { "" } else { " " };
        let hidden = matches!(tag, "script" | "style")
            || is(child, "h6", "deprecated_header")
            || is(child, "a", "headerlink");
        text.push_str(gap);
        if !hidden && lists <= 3 {
            collect(child, lists, text);
            text.push_str(gap);
        }
    }
}
