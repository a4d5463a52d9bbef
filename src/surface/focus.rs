//! The names that a change can have affected. Readers skip whatever is about other names.

use std::collections::BTreeSet;

use regex::Regex;

/// Past this many names, searching for them costs more than it saves.
pub(super) const MAX_NAMES: usize = 1000;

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

    /// None, if everything is in focus.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = if let Self::Names(names) = self { Some(names) } else { None };
        names.into_iter().flatten().map(String::as_str)
    }

    pub fn add(&mut self, name: &str) {
        let Self::Names(names) = self else { return };
        names.insert(name.to_owned());
        if names.len() > MAX_NAMES {
            *self = Self::Everything;
        }
    }

    /// Finds the text that may be about a name in focus.
    pub fn search(&self) -> Search {
        match self {
            Self::Everything => Search(None),
            Self::Names(_) => Search::for_words(self.names()),
        }
    }
}

/// With no pattern, all text matches.
pub struct Search(Option<Regex>);

impl Search {
    pub fn for_words<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        let words: Vec<String> = words.map(whole_word).collect();
        let pattern = if words.is_empty() { r"[^\s\S]".to_owned() } else { words.join("|") };
        Self(Regex::new(&pattern).ok())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|pattern| pattern.is_match(text))
    }
}

fn whole_word(name: &str) -> String {
    let edge = |letter: Option<char>| match letter {
        Some(letter) if letter.is_ascii_alphanumeric() || letter == '_' => r"(?-u:\b)",
        _ => "",
    };
    format!("{}{}{}", edge(name.chars().next()), regex::escape(name), edge(name.chars().last()))
}
