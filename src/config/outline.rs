//! Where each key and value of the policy stands. Reading this first also bounds what serde is given.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use granit_parser::{Event, Marker, Parser, ScalarStyle};

use crate::error::{Error, Result};

const MAX_DEPTH: usize = 40;
/// With every alias expanded. A value weighs its length and [`NODE_WEIGHT`].
const MAX_WEIGHT: usize = 4 << 20;
const NODE_WEIGHT: usize = 16;

const QUOTE_IT: &str = "put a glob, a regex or an interval between single quotes";

#[derive(Debug, Default)]
pub struct Node {
    pub line: u32,
    pub column: u32,
    pub(super) shape: Shape,
    weight: usize,
    depth: usize,
}

#[derive(Debug, Default)]
pub(super) enum Shape {
    #[default]
    Null,
    Scalar(String),
    Items(Vec<Rc<Node>>),
    /// Keys and values in turn.
    Pairs(Vec<Rc<Node>>),
}

impl Node {
    /// The value of a key. Where there is none, this node is the nearest place.
    pub fn key(&self, name: &str) -> &Self {
        self.pairs().find(|(key, _)| key.text() == name).map_or(self, |(_, value)| value)
    }

    /// An item of a list, or this node if it is a single item without brackets.
    pub fn item(&self, index: usize) -> &Self {
        match &self.shape {
            Shape::Items(items) => items.get(index).map_or(self, |item| item),
            _ => self,
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Self, &Self)> {
        let nodes = if let Shape::Pairs(nodes) = &self.shape { nodes.as_slice() } else { &[] };
        nodes.chunks_exact(2).map(|pair| (&*pair[0], &*pair[1]))
    }

    pub fn text(&self) -> &str {
        if let Shape::Scalar(text) = &self.shape { text } else { "" }
    }

    pub fn error(&self, path: &str, message: impl Into<String>) -> Error {
        Error::new(message).at(path, self.line, self.column)
    }

    fn new(at: Marker, shape: Shape) -> Self {
        let length = if let Shape::Scalar(text) = &shape { text.len() } else { 0 };
        Self {
            line: at.line() as u32,
            column: at.col() as u32 + 1,
            shape,
            weight: NODE_WEIGHT + length,
            depth: 1,
        }
    }

    fn push(&mut self, child: Rc<Self>) {
        self.weight += child.weight;
        self.depth = self.depth.max(child.depth + 1);
        if let Shape::Items(nodes) | Shape::Pairs(nodes) = &mut self.shape {
            nodes.push(child);
        }
    }

    fn check(&self, path: &str) -> Result<()> {
        if self.depth > MAX_DEPTH {
            return Err(too_deep(self, path));
        }
        if self.weight > MAX_WEIGHT {
            let message = format!("with its aliases expanded, the policy is over {} MiB", MAX_WEIGHT >> 20);
            return Err(self
                .error(path, message)
                .help("use fewer aliases, and `groups` for lists of people"));
        }
        let mut seen = BTreeSet::new();
        match self.pairs().find(|(key, _)| !seen.insert(key.text())) {
            Some((key, _)) => {
                let error = key.error(path, format!("the key `{}` is given twice", key.text()));
                Err(error.help("keep one of them"))
            }
            None => Ok(()),
        }
    }
}

fn too_deep(node: &Node, path: &str) -> Error {
    node.error(path, format!("the policy nests more than {MAX_DEPTH} levels deep")).help("split the rule")
}

pub(super) fn read(path: &str, text: &str) -> Result<Rc<Node>> {
    let mut anchors: BTreeMap<usize, Rc<Node>> = BTreeMap::new();
    let mut open: Vec<(Node, usize)> = Vec::new();
    let mut root = None;
    for next in Parser::new_from_str(text) {
        let (event, span) = next.map_err(|error| {
            let help = format!("check the indentation and the brackets, and {QUOTE_IT}");
            Node::new(*error.marker(), Shape::Null)
                .error(path, format!("invalid YAML: {}", error.info()))
                .help(help)
        })?;
        let here = |shape| Node::new(span.start, shape);
        if event.tag().is_some() {
            let tag = Node::new(span.tag_start().unwrap_or(span.start), Shape::Null);
            return Err(tag.error(path, "YAML takes a value that starts with `!` for a tag").help(QUOTE_IT));
        }
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_null = matches!(style, ScalarStyle::Plain { .. })
                    && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                (
                    Rc::new(here(if is_null { Shape::Null } else { Shape::Scalar(value.into_owned()) })),
                    anchor_id,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let circular = || here(Shape::Null).error(path, "this alias stands inside what it names");
                (anchors.get(&anchor_id).ok_or_else(circular)?.clone(), 0)
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } if open.len() == MAX_DEPTH => {
                return Err(too_deep(&here(Shape::Null), path));
            }
            Event::SequenceStart { anchor_id, .. } => {
                open.push((here(Shape::Items(Vec::new())), anchor_id));
                continue;
            }
            Event::MappingStart { anchor_id, .. } => {
                open.push((here(Shape::Pairs(Vec::new())), anchor_id));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some((node, anchor)) = open.pop() else { continue };
                node.check(path)?;
                (Rc::new(node), anchor)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some((parent, _)) => parent.push(node),
            None if root.is_none() => root = Some(node),
            None => {
                return Err(node.error(path, "a second YAML document starts here").help("remove the `---`"));
            }
        }
    }
    Ok(root.unwrap_or_default())
}
