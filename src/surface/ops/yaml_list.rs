//! Op files that are a YAML list, whose entries can mostly be read one at a time.

use std::ops::Range;

use super::{Op, OpSource, OpText};
use crate::error::Result;
use crate::yaml::{Content, Dialect, File, MAX_NODES, Node, Stream};

const OPS: Dialect =
    Dialect { max_depth: 64, max_expansion: 16, allows_tags: true, help: "correct the YAML there" };

/// The reader for a format in which each entry of a YAML list is an op.
pub struct YamlList {
    pub read_entry: fn(&OpText<'_>, &Node<'_>) -> Result<Op>,
    /// How the entry of a backward op starts.
    pub backward_start: Option<&'static str>,
}

impl OpSource for YamlList {
    fn read(&self, text: &OpText<'_>) -> Result<Vec<Op>> {
        let entries = yaml_entries(&File::new(&text.file.path, text.text))?;
        entries.iter().map(|entry| (self.read_entry)(text, entry)).collect()
    }

    fn split(&self, text: &str) -> Vec<Range<usize>> {
        pieces(text).collect()
    }

    fn read_pieces(&self, text: &OpText<'_>, pieces: &[Range<usize>]) -> Option<Result<Vec<Op>>> {
        let entries = of_pieces(&File::new(&text.file.path, text.text), pieces.iter().cloned())?;
        Some(entries.iter().map(|entry| (self.read_entry)(text, entry)).collect())
    }

    fn stands_alone(&self, piece: &str) -> bool {
        looks_self_contained(piece)
    }

    fn is_backward(&self, piece: &str) -> bool {
        self.backward_start.is_some_and(|start| piece.starts_with(start))
    }
}

impl Node<'_> {
    pub fn text(&self) -> Option<&str> {
        self.scalar().map(str::trim)
    }

    /// A mapping's keys and values, those merged in with `<<` first, so that the last of a key wins.
    pub fn pairs(&self) -> Vec<(&str, &Self)> {
        let own = self.entries().map(|(key, value)| (key.text().unwrap_or_default(), value));
        let merged =
            own.clone().filter(|(key, _)| *key == "<<").flat_map(|(_, value)| match &value.content {
                Content::List(maps) => maps.iter().rev().flat_map(Self::pairs).collect(),
                _ => value.pairs(),
            });
        merged.chain(own.filter(|(key, _)| *key != "<<")).collect()
    }

    /// The value that a mapping has for a key.
    pub fn value_of(&self, key: &str) -> Option<&Self> {
        self.pairs().into_iter().rfind(|(own, _)| *own == key).map(|(_, value)| value)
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
}

pub fn yaml_documents<'a>(file: &File<'a>) -> Result<Vec<Node<'a>>> {
    Ok(file.parse(0..file.text.len(), OPS)?.documents)
}

pub fn yaml_entries<'a>(file: &File<'a>) -> Result<Vec<Node<'a>>> {
    listed(file, file.parse(0..file.text.len(), OPS)?)
}

/// The entries of some of the file's `pieces`. `None` if one does not stand alone: it is invalid, or has an anchor or alias.
fn of_pieces<'a>(file: &File<'a>, pieces: impl IntoIterator<Item = Range<usize>>) -> Option<Vec<Node<'a>>> {
    let (mut entries, mut room) = (Vec::new(), MAX_NODES);
    for piece in pieces {
        let stream = file.parse(piece, OPS).ok().filter(|stream| !stream.has_anchors)?;
        room = room.checked_sub(stream.nodes)?;
        entries.extend(listed(file, stream).ok()?);
    }
    Some(entries)
}

fn listed<'a>(file: &File<'a>, stream: Stream<'a>) -> Result<Vec<Node<'a>>> {
    let mut entries = Vec::new();
    for document in stream.documents.into_iter().filter(|document| !document.is_null()) {
        let Content::List(items) = document.content else {
            return Err(file.error(&document, "expected a list of entries").help("start each with `- `"));
        };
        entries.extend(items);
    }
    Ok(entries)
}

/// Cuts a file before each `- ` at the start of a line. Where every piece stands alone, they hold the file's entries.
fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let ends = memchr::memmem::find_iter(text.as_bytes(), b"\n- ").map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Whether a piece closes its brackets and quotes, and has no anchor, alias, tab, or stray line such as a conflict marker.
fn looks_self_contained(piece: &str) -> bool {
    let bytes = piece.as_bytes();
    let count = |byte| memchr::memchr_iter(byte, bytes).count();
    // With no early exit, this compares many bytes at a time.
    let is_stray = |(end, start): (&u8, &u8)| {
        (*end == b'\n') & b" #\r\n".iter().fold(true, |all, byte| all & (byte != start))
    };
    piece.starts_with("- ")
        && memchr::memchr3(b'&', b'*', b'\t', bytes).is_none()
        && !bytes.iter().zip(&bytes[1..]).fold(false, |any, pair| any | is_stray(pair))
        && [b"()", b"[]", b"{}"].iter().all(|[open, close]| count(*open) == count(*close))
        && [b'"', b'\''].iter().all(|quote| count(*quote) % 2 == 0)
}
