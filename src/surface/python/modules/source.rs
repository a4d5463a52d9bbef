//! A file's text, and the one prefilter: whether the file may use a name, told without parsing it.
//!
//! It must find every [`Use`] that the file's summary would have. [`Source::misses`] checks that for one file.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use crate::error::{Error, Result};
use crate::surface::Search;
use crate::surface::python::summary::{DUNDER_ALL, Enumerator, REGISTRATIONS, Summary, Use, spelling};
use crate::text;

/// What may stand between two tokens of one expression.
const GAP: &str = r"(?:[\s\\)]|#.*\n)*";

pub struct Source {
    text: String,
    /// The text with its identifiers as Python reads them, if that differs: `µ` (U+00B5) is `μ` (U+03BC).
    normalised: Option<String>,
    /// Why it cannot be parsed, if that is known already.
    fault: Option<Error>,
}

/// What a text may do, whichever names are sought. These are found together, while it is in the processor's cache.
#[derive(Clone, Copy)]
pub struct Signs {
    pub enumerates: bool,
    pub registers: bool,
}

impl Source {
    /// Decodes a file by its coding line, or else as UTF-8.
    pub fn new(path: &str, bytes: Vec<u8>) -> Self {
        let (text, fault) = match declared_encoding(&bytes) {
            Some(encoding) => (encoding.decode(&bytes).0.into_owned(), None),
            None => match text::decode_owned(path, bytes) {
                Ok(text) => (text, None),
                Err((error, bytes)) => (String::from_utf8_lossy(&bytes).into_owned(), Some(error)),
            },
        };
        Self { normalised: normalised(&text), text, fault }
    }

    /// A file that is not read at all.
    pub fn absent(why: Error) -> Self {
        Self { text: String::new(), normalised: None, fault: Some(why) }
    }

    pub fn text(&self) -> Result<&str> {
        self.fault.clone().map_or(Ok(&self.text), Err)
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    fn searched(&self) -> &str {
        self.normalised.as_deref().unwrap_or(&self.text)
    }

    pub fn has_word(&self, search: &Search) -> bool {
        search.matches(self.searched())
    }

    pub fn signs(&self) -> Signs {
        Signs {
            enumerates: self.may_enumerate(),
            registers: REGISTRATIONS.iter().any(|spelling| self.contains(spelling)),
        }
    }

    pub fn patched_classes(&self) -> Vec<String> {
        spelling::patched_classes(&self.text)
    }

    pub fn contains(&self, text: &'static str) -> bool {
        self.around(text).next().is_some()
    }

    /// Whether it may get at another module's names without spelling them.
    fn may_enumerate(&self) -> bool {
        use Enumerator::{Dir, Getter, ListOfAnother, StarImport};
        [StarImport, Dir, ListOfAnother, Getter].into_iter().any(|enumerator| self.may_have(enumerator))
    }

    /// Whether it may have an `__all__` that is not empty.
    pub fn may_list_names(&self) -> bool {
        static EMPTY: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\A *= *\[\] *\r?(?:\n|\z)").ok());
        self.around(DUNDER_ALL).any(|(_, after)| !starts_like(&EMPTY, after))
    }

    fn may_have(&self, enumerator: Enumerator) -> bool {
        static STAR: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\A[\s\\]*\*").ok());
        static CALL: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r"\A{GAP}\(")).ok());
        static ASSIGNED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\A *=[^=]").ok());
        static ANNOTATED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\A *: *\w").ok());
        let is_word_start =
            |before: &str| !before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_');
        match enumerator {
            Enumerator::StarImport => self.around("import").any(|(_, after)| starts_like(&STAR, after)),
            Enumerator::Dir => {
                self.around("dir").any(|(before, after)| is_word_start(before) && starts_like(&CALL, after))
            }
            // Any mention but an assignment at the start of a line.
            Enumerator::ListOfAnother => self.around(DUNDER_ALL).any(|(before, after)| {
                let starts_a_line = before.is_empty() || before.ends_with('\n');
                // In brackets, `other.` may end one line, and `__all__: stop]` start the next.
                let is_annotated = || starts_like(&ANNOTATED, after) && !before.trim_end().ends_with('.');
                !(starts_a_line && (starts_like(&ASSIGNED, after) || is_annotated()))
            }),
            Enumerator::Getter => spelling::may_have_getter(&self.text),
            Enumerator::OwnNames => true,
        }
    }

    /// What stands before and after each `word`.
    fn around<'s>(&'s self, word: &'static str) -> impl Iterator<Item = (&'s str, &'s str)> {
        let text = self.searched();
        memchr::memmem::find_iter(text.as_bytes(), word)
            .map(move |at| (&text[..at], &text[at + word.len()..]))
    }

    /// The uses of this file's summary that the prefilter would not find. There must be none.
    pub fn misses(&self, summary: &Summary) -> Vec<String> {
        let is_separator =
            |letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_';
        let words: FxHashSet<&str> = self.searched().split(is_separator).collect();
        let (is_always_parsed, mut missed) = (self.may_enumerate(), Vec::new());
        summary.visit_uses(&mut |found| {
            let is_found = match found {
                Use::Name(word) | Use::Module(word) | Use::Patches(word) | Use::Result(word) => {
                    words.contains(word) || self.has_word(&Search::for_words([word].into_iter()))
                }
                Use::AllOf(enumerator) => enumerator == Enumerator::OwnNames,
                // A string matters only where a binding or an enumerator gives it a meaning.
                Use::Text(_) => true,
            };
            if !is_found && !is_always_parsed {
                missed.push(format!("{found:?}"));
            }
        });
        missed
    }
}

fn starts_like(pattern: &Option<Regex>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

fn normalised(text: &str) -> Option<String> {
    const STRETCH: usize = 256;
    // Each stretch starts in the one before, since a mark combines with the character before it.
    let is_normal = |start: usize| {
        let stretch = &text
            [text.floor_char_boundary(start.saturating_sub(8))..text.ceil_char_boundary(start + STRETCH)];
        stretch.is_ascii() || is_nfkc_quick(stretch.chars()) == IsNormalized::Yes
    };
    if (0..text.len()).step_by(STRETCH).all(is_normal) {
        return None;
    }
    let lines = text.split_inclusive('\n');
    Some(lines.map(|line| if line.is_ascii() { line.to_owned() } else { line.nfkc().collect() }).collect())
}

/// The encoding that a comment in the first two lines names, unless that is UTF-8 or is not known.
fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    static CODING: LazyLock<Option<regex::bytes::Regex>> = LazyLock::new(|| {
        regex::bytes::Regex::new(
            r"(?-u)\A(?:[ \t\f]*(?:#[^\n]*)?\r?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)",
        )
        .ok()
    });
    let name =
        String::from_utf8_lossy(CODING.as_ref()?.captures(bytes)?.get(1)?.as_bytes()).replace('_', "-");
    if bytes.is_ascii() {
        return None;
    }
    // Python has `latin-1` and `euc_jp` where the Web has `latin1` and `euc-jp`.
    let by_label = |label: &str| encoding_rs::Encoding::for_label(label.as_bytes());
    by_label(&name).or(by_label(&name.replace('-', ""))).filter(|&encoding| encoding != encoding_rs::UTF_8)
}
