//! YAML as a tree of text with positions. Scalars are never typed: `on` and `y` are names.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{Event, Marker, Parser, ScalarStyle};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::text::Lines;

pub const MAX_NODES: usize = 2_000_000;
/// What a node weighs, in bytes, beside its text.
const NODE_WEIGHT: usize = 16;

/// What one kind of file may hold.
#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub max_depth: usize,
    /// How much weight anchors and aliases may add, in MiB.
    pub max_expansion: usize,
    pub allows_tags: bool,
    /// The next step after a syntax error.
    pub help: &'static str,
}

#[derive(Debug, Clone, Default)]
pub struct Node<'a> {
    pub content: Content<'a>,
    /// In bytes of the file. Only the start is known of a list or mapping.
    pub range: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub enum Content<'a> {
    #[default]
    Null,
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    /// Keys and values in turn. A key may repeat.
    Map(Vec<Node<'a>>),
}

impl Node<'_> {
    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn scalar(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    /// A list's items.
    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    /// A mapping's keys and values, as they are written.
    pub fn entries(&self) -> impl Iterator<Item = (&Self, &Self)> + Clone {
        let nodes = if let Content::Map(nodes) = &self.content { nodes.as_slice() } else { &[] };
        nodes.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }

    /// The value of a mapping's first entry with this key. Merge keys are not followed.
    pub fn value(&self, key: &str) -> Option<&Self> {
        self.entries().find(|(written, _)| written.scalar() == Some(key)).map(|(_, value)| value)
    }

    /// Its weight, and how deep it nests.
    fn extent(&self) -> (usize, usize) {
        match &self.content {
            Content::Null => (NODE_WEIGHT, 0),
            Content::Text(text) => (NODE_WEIGHT + text.len(), 0),
            Content::List(nodes) | Content::Map(nodes) => nodes
                .iter()
                .map(Self::extent)
                .fold((NODE_WEIGHT, 1), |sum, part| (sum.0 + part.0, sum.1.max(part.1 + 1))),
        }
    }
}

pub struct Stream<'a> {
    pub documents: Vec<Node<'a>>,
    pub has_anchors: bool,
    /// As written, with an alias as one.
    pub nodes: usize,
}

pub struct File<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub lines: Lines<'a>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, lines: Lines::new(text) }
    }

    pub fn error(&self, node: &Node<'_>, message: impl Into<String>) -> Error {
        self.place(Error::new(message), node.range.start)
    }

    /// Gives an error the line and column of a byte.
    pub fn place(&self, error: Error, offset: usize) -> Error {
        self.lines.place(error, self.path, offset)
    }

    /// Reads a `piece` of the text as if it stood alone.
    pub fn parse(&self, piece: Range<usize>, dialect: Dialect) -> Result<Stream<'a>> {
        let Dialect { max_depth, max_expansion, allows_tags, help } = dialect;
        let invalid = |offset: usize, message: &str| self.place(Error::new(message).help(help), offset);
        let too_deep = |offset| {
            let error = Error::new(format!("the YAML nests more than {max_depth} levels deep"));
            self.place(error.help("split it up"), offset)
        };
        let too_heavy = |offset| {
            let error =
                Error::new(format!("with its aliases expanded, the YAML grows by over {max_expansion} MiB"));
            self.place(error.help("use fewer anchors and aliases"), offset)
        };
        let offset = |marker: &Marker| piece.start + marker.byte_offset().unwrap_or(0);
        // Each with the id of its anchor, or 0.
        let mut open: Vec<(Node<'a>, usize)> = Vec::new();
        let (mut documents, mut anchors, mut expansion) =
            (Vec::new(), FxHashMap::<usize, Node<'a>>::default(), 0);
        let mut nodes = 0;
        for event in Parser::new_from_str(&self.text[piece.clone()]) {
            let (event, span) = event.map_err(|error| {
                invalid(offset(error.marker()), &format!("invalid YAML: {}", error.info()))
            })?;
            let start = offset(&span.start);
            let node = |content| Node { content, range: start..offset(&span.end).max(start) };
            if !allows_tags && event.tag().is_some() {
                let tag = span.tag_start().as_ref().map_or(start, offset);
                return Err(invalid(tag, "YAML takes a value that starts with `!` for a tag"));
            }
            let (done, anchor) = match event {
                Event::SequenceStart { .. } | Event::MappingStart { .. } if open.len() == max_depth => {
                    return Err(too_deep(start));
                }
                Event::SequenceStart { anchor_id, .. } => {
                    open.push((node(Content::List(Vec::new())), anchor_id));
                    continue;
                }
                Event::MappingStart { anchor_id, .. } => {
                    open.push((node(Content::Map(Vec::new())), anchor_id));
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => open.pop().unwrap_or_default(),
                Event::Scalar { value, style, anchor_id, .. } => {
                    let is_null = matches!(style, ScalarStyle::Plain { .. })
                        && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                    (node(if is_null { Content::Null } else { Content::Text(value) }), anchor_id)
                }
                Event::Alias { anchor_id, .. } => {
                    let circular = || invalid(start, "this alias stands inside what it names");
                    let target = anchors.get(&anchor_id).ok_or_else(circular)?;
                    let (weight, depth) = target.extent();
                    expansion += weight;
                    if open.len() + depth > max_depth {
                        return Err(too_deep(start));
                    }
                    if expansion > max_expansion << 20 {
                        return Err(too_heavy(start));
                    }
                    (target.clone(), 0)
                }
                _ => continue,
            };
            nodes += 1;
            if nodes > MAX_NODES {
                let error = Error::new(format!("the YAML has more than {MAX_NODES} nodes"));
                return Err(self.place(error.help("split the file"), start));
            }
            if anchor != 0 {
                // Anchors inside anchors would multiply what is kept.
                expansion += done.extent().0;
                if expansion > max_expansion << 20 {
                    return Err(too_heavy(start));
                }
                anchors.insert(anchor, done.clone());
            }
            match open.last_mut().map(|(parent, _)| &mut parent.content) {
                Some(Content::List(nodes) | Content::Map(nodes)) => nodes.push(done),
                _ => documents.push(done),
            }
        }
        Ok(Stream { documents, has_anchors: !anchors.is_empty(), nodes })
    }
}
