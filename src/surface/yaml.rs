//! YAML as a tree of text with positions. Scalars are never typed: `on` and `y` are names.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::text::Lines;

const MAX_DEPTH: usize = 64;
/// How many nodes, and as many times 16 bytes of text, aliases may add to a file.
const MAX_EXPANSION: usize = 1_000_000;

#[derive(Debug, Clone)]
pub struct Node<'a> {
    pub content: Content<'a>,
    /// In bytes of the file. Only the start is known of a list or mapping.
    pub range: Range<usize>,
}

#[derive(Debug, Clone)]
pub enum Content<'a> {
    Null,
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    /// Keys and values in turn. A key may repeat.
    Map(Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text.trim()),
            _ => None,
        }
    }

    /// A mapping's keys and values, those merged in with `<<` first, so that the last of a key wins.
    pub fn pairs(&self) -> Vec<(&str, &Self)> {
        let Content::Map(nodes) = &self.content else { return Vec::new() };
        let own = nodes.chunks_exact(2).map(|pair| (pair[0].text().unwrap_or_default(), &pair[1]));
        let merged =
            own.clone().filter(|(key, _)| *key == "<<").flat_map(|(_, value)| match &value.content {
                Content::List(maps) => maps.iter().rev().flat_map(Self::pairs).collect(),
                _ => value.pairs(),
            });
        merged.chain(own.filter(|(key, _)| *key != "<<")).collect()
    }

    /// The items of a list, or of a text with commas.
    pub fn names(&self) -> Vec<&str> {
        match &self.content {
            Content::List(items) => items.iter().flat_map(Self::names).collect(),
            _ => self
                .text()
                .unwrap_or_default()
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .collect(),
        }
    }

    /// One spelling for any layout of the same content.
    pub fn canonical(&self) -> String {
        match &self.content {
            Content::Null => String::new(),
            Content::Text(text) => text.split_whitespace().collect(),
            Content::List(items) => items.iter().map(Self::canonical).collect::<Vec<_>>().join(","),
            Content::Map(_) => {
                let mut pairs: Vec<_> =
                    self.pairs().iter().map(|(key, value)| format!("{key}: {}", value.canonical())).collect();
                pairs.sort();
                format!("{{{}}}", pairs.join(", "))
            }
        }
    }

    /// Its size, and how deep it nests.
    fn extent(&self) -> (usize, usize) {
        match &self.content {
            Content::Null => (1, 0),
            Content::Text(text) => (1 + text.len() / 16, 0),
            Content::List(nodes) | Content::Map(nodes) => nodes
                .iter()
                .map(Self::extent)
                .fold((1, 1), |sum, part| (sum.0 + part.0, sum.1.max(part.1 + 1))),
        }
    }
}

struct Parsed<'a> {
    entries: Vec<Node<'a>>,
    has_anchors: bool,
}

/// A YAML file whose top is a list.
pub struct ListFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub lines: Lines<'a>,
}

impl<'a> ListFile<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, lines: Lines::new(text) }
    }

    pub fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        let span = self.lines.span(offset..offset);
        Error::new(message).at(self.path, span.line, span.column)
    }

    /// The entries of some of the file's `pieces`. `None` if one does not stand alone: it is invalid, or has an anchor or alias.
    pub fn entries_of(&self, pieces: impl Iterator<Item = Range<usize>>) -> Option<Vec<Node<'a>>> {
        let mut entries = Vec::new();
        for piece in pieces {
            entries.extend(self.parse(piece).ok().filter(|parsed| !parsed.has_anchors)?.entries);
        }
        Some(entries)
    }

    pub fn all_entries(&self) -> Result<Vec<Node<'a>>> {
        Ok(self.parse(0..self.text.len())?.entries)
    }

    fn parse(&self, piece: Range<usize>) -> Result<Parsed<'a>> {
        let invalid =
            |offset: usize, message: String| self.error(offset, message).help("correct the YAML there");
        let mut open: Vec<(Node<'a>, usize)> = Vec::new();
        let (mut entries, mut anchors, mut expansion) =
            (Vec::new(), FxHashMap::<usize, Node<'a>>::default(), 0);
        for event in Parser::new_from_str(&self.text[piece.clone()]) {
            let (event, span) = event.map_err(|error| {
                invalid(
                    piece.start + error.marker().byte_offset().unwrap_or(0),
                    format!("invalid YAML: {}", error.info()),
                )
            })?;
            let range = span
                .byte_range()
                .map_or(piece.clone(), |range| piece.start + range.start..piece.start + range.end);
            let start = range.start;
            let node = |content| Node { content, range };
            let (done, anchor) = match event {
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    let is_list = matches!(event, Event::SequenceStart { .. });
                    open.push((
                        node(if is_list { Content::List(Vec::new()) } else { Content::Map(Vec::new()) }),
                        anchor_id,
                    ));
                    if open.len() > MAX_DEPTH {
                        return Err(invalid(start, format!("YAML nests more than {MAX_DEPTH} levels deep")));
                    }
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    open.pop().unwrap_or((node(Content::Null), 0))
                }
                Event::Scalar { value, style, anchor_id, .. } => {
                    let is_null = matches!(style, ScalarStyle::Plain { .. })
                        && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                    (node(if is_null { Content::Null } else { Content::Text(value) }), anchor_id)
                }
                Event::Alias { anchor_id, .. } => {
                    let target = anchors
                        .get(&anchor_id)
                        .ok_or_else(|| invalid(start, "this alias holds itself".into()))?;
                    let (size, depth) = target.extent();
                    expansion += size;
                    if expansion > MAX_EXPANSION || open.len() + depth > MAX_DEPTH {
                        let limits = format!("{MAX_EXPANSION} nodes or {MAX_DEPTH} levels");
                        return Err(invalid(start, format!("YAML aliases expand to more than {limits}")));
                    }
                    (target.clone(), 0)
                }
                _ => continue,
            };
            if anchor != 0 {
                anchors.insert(anchor, done.clone());
            }
            match (open.last_mut().map(|(parent, _)| &mut parent.content), done) {
                (Some(Content::List(nodes) | Content::Map(nodes)), done) => nodes.push(done),
                (_, Node { content: Content::List(items), .. }) => entries.extend(items),
                (_, Node { content: Content::Null, .. }) => {}
                (_, other) => {
                    return Err(self
                        .error(other.range.start, "expected a list of entries")
                        .help("start each with `- `"));
                }
            }
        }
        Ok(Parsed { entries, has_anchors: !anchors.is_empty() })
    }
}

/// Cuts a file before each `- ` at the start of a line. Where every piece stands alone, they hold the file's entries.
pub fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let ends = memchr::memmem::find_iter(text.as_bytes(), b"\n- ").map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Whether a piece closes its brackets and quotes, and has no anchor, alias, tab, or stray line such as a conflict marker.
pub fn looks_self_contained(piece: &str) -> bool {
    let bytes = piece.as_bytes();
    let count = |byte| memchr::memchr_iter(byte, bytes).count();
    let is_inside =
        |line_end: usize| matches!(bytes.get(line_end + 1), None | Some(b' ' | b'#' | b'\r' | b'\n'));
    piece.starts_with("- ")
        && memchr::memchr3(b'&', b'*', b'\t', bytes).is_none()
        && memchr::memchr_iter(b'\n', bytes).all(is_inside)
        && [b"()", b"[]", b"{}"].iter().all(|[open, close]| count(*open) == count(*close))
        && [b'"', b'\''].iter().all(|quote| count(*quote) % 2 == 0)
}
