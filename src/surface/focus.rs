//! The names that a change can have affected. Readers skip whatever is about other names.

use std::collections::BTreeSet;

use regex::bytes::{Match, Regex};

/// Past this many names, searching for them costs more than it saves.
const MAX_NAMES: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Focus {
    Everything,
    /// Bare identifiers, whatever module or table they are in.
    Names(BTreeSet<String>),
}

impl Default for Focus {
    fn default() -> Self {
        Self::Names(BTreeSet::new())
    }
}

impl Focus {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Names(names) if names.is_empty())
    }

    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Names(names) => names.contains(name),
        }
    }

    /// Adds a name with its in-place and sparse forms, since those share an operator.
    pub fn add(&mut self, name: &str) {
        let Self::Names(names) = self else { return };
        let stem = name.strip_prefix("sparse_").unwrap_or(name);
        let stem = stem.strip_suffix('_').filter(|stem| !stem.ends_with('_')).unwrap_or(stem);
        let forms = [
            name.to_owned(),
            stem.to_owned(),
            format!("{stem}_"),
            format!("sparse_{stem}"),
            format!("sparse_{stem}_"),
        ];
        names.extend(forms.into_iter().filter(|form| !form.is_empty()));
        if names.len() > MAX_NAMES {
            *self = Self::Everything;
        }
    }

    /// Finds the text that may be about a name that is here and not in `known`.
    pub fn search_beyond(&self, known: &Self) -> Search {
        let Self::Names(names) = self else { return Search::default() };
        let names: Vec<&String> = names.iter().filter(|name| !known.has(name)).collect();
        let words: Vec<String> = names.iter().map(|name| whole_word(name)).collect();
        let nothing = r"[^\s\S]".to_owned();
        Search { pattern: Regex::new(&if words.is_empty() { nothing } else { words.join("|") }).ok() }
    }

    pub fn search(&self) -> Search {
        self.search_beyond(&Self::default())
    }
}

fn whole_word(name: &str) -> String {
    let edge = |letter: Option<char>| match letter {
        Some(letter) if letter.is_ascii_alphanumeric() || letter == '_' => r"(?-u:\b)",
        _ => "",
    };
    format!("{}{}{}", edge(name.chars().next()), regex::escape(name), edge(name.chars().last()))
}

#[derive(Default)]
pub struct Search {
    /// With none, all text matches.
    pattern: Option<Regex>,
}

impl Search {
    pub fn matches(&self, text: &[u8]) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
    }

    /// Whether a name stands somewhere other than at the start of a string, so that it may be a variable.
    pub fn matches_unquoted(&self, text: &[u8]) -> bool {
        let is_unquoted = |found: Match<'_>| !matches!(text[..found.start()].last(), Some(b'"' | b'\''));
        self.pattern.as_ref().is_none_or(|pattern| pattern.find_iter(text).any(is_unquoted))
    }
}
