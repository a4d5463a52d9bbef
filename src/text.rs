//! Text as people save it, and positions in it.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use crate::error::{Context, Error, Result};

pub const NO_BREAK_SPACE: char = '\u{a0}';

/// The largest source, spec or policy file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 32 << 20;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Decodes UTF-8, without its byte-order mark.
pub fn decode<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str> {
    check_size(path, bytes.len() as u64)?;
    let text = std::str::from_utf8(bytes).map_err(|error| not_utf8(path, bytes, error))?;
    Ok(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text))
}

/// As [`decode`], without a copy. An error comes with the bytes.
pub fn decode_owned(path: &str, bytes: Vec<u8>) -> Result<String, (Error, Vec<u8>)> {
    if let Err(error) = check_size(path, bytes.len() as u64) {
        return Err((error, bytes));
    }
    let mut text = String::from_utf8(bytes)
        .map_err(|error| (not_utf8(path, error.as_bytes(), error.utf8_error()), error.into_bytes()))?;
    if text.starts_with(BYTE_ORDER_MARK) {
        text.remove(0);
    }
    Ok(text)
}

fn not_utf8(path: &str, bytes: &[u8], error: std::str::Utf8Error) -> Error {
    let line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1;
    Error::new("this line is not UTF-8").at_line(path, line as u32).help("save the file as UTF-8")
}

/// Refuses a text file that is over [`MAX_FILE_SIZE`].
pub fn check_size(path: &str, size: u64) -> Result<()> {
    if size <= MAX_FILE_SIZE as u64 {
        return Ok(());
    }
    let message = format!("the file is over the limit of {} MiB", MAX_FILE_SIZE >> 20);
    Err(Error::new(message).in_file(path).help("split the file"))
}

/// Reads a text file from disk.
pub fn read_file(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // A pipe or a device has no size to check first.
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes));
    read.context(|| format!("cannot read {name}"))?;
    decode(&name, &bytes).map(str::to_owned)
}

/// A stretch of one line. Lines and columns count characters from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub width: u32,
}

/// Turns byte offsets into spans.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// How many characters come before each block, so that many places on one long line are not each counted from its start.
    blocks: OnceLock<Vec<usize>>,
}

const BLOCK: usize = 512;

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !(0x80..0xc0).contains(*byte)).count()
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { text, starts: std::iter::once(0).chain(breaks).collect(), blocks: OnceLock::new() }
    }

    /// The span of a byte range, cut at the end of its first line.
    pub fn span(&self, range: std::ops::Range<usize>) -> Span {
        let line = self.starts.partition_point(|&start| start <= range.start);
        let before = self.text.get(self.starts[line - 1]..range.start).unwrap_or_default();
        let end = self.starts.get(line).map_or(range.end, |&next| range.end.min(next));
        let inside = self.text.get(range.start..end).unwrap_or_default().trim_end_matches(['\r', '\n']);
        Span {
            line: line as u32,
            column: self.count(self.starts[line - 1], before) + 1,
            width: self.count(range.start, inside),
        }
    }

    /// The characters of a `part` of the text, which begins at `start`.
    fn count(&self, start: usize, part: &str) -> u32 {
        if part.len() <= BLOCK {
            return part.chars().count() as u32;
        }
        let bytes = self.text.as_bytes();
        let blocks = self.blocks.get_or_init(|| {
            let sizes = bytes.chunks(BLOCK).map(characters).chain([0]);
            sizes.scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect()
        });
        let before = |at: usize| blocks[at / BLOCK] + characters(&bytes[at - at % BLOCK..at]);
        (before(start + part.len()) - before(start)) as u32
    }

    /// A line without its ending.
    pub fn line(&self, number: u32) -> Option<&'a str> {
        let start = *self.starts.get((number as usize).checked_sub(1)?)?;
        let line = &self.text[start..self.starts.get(number as usize).copied().unwrap_or(self.text.len())];
        let bare = line.strip_suffix("\r\n").or(line.strip_suffix('\n'));
        bare.or((!line.is_empty()).then_some(line))
    }

    /// Gives an error the line and column of a byte.
    pub fn place(&self, error: Error, path: &str, offset: usize) -> Error {
        let span = self.span(offset..offset);
        // Text copied from a web page has them. They cannot be seen, and parsers take them for letters.
        let is_pasted = |line: &u32| self.line(*line).is_some_and(|line| line.contains(NO_BREAK_SPACE));
        let message = match [span.line, span.line - 1].into_iter().find(is_pasted) {
            Some(line) => format!("{}; line {line} has a no-break space", error.message),
            None => error.message,
        };
        Error { message, ..error }.at(path, span.line, span.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_on_a_line_of_any_length() {
        let text = format!("größe\r\n{}\nend", "aß语🙂".repeat(BLOCK));
        let (lines, start) = (Lines::new(&text), "größe\r\n".len());
        for ((at, _), before) in text[start..].char_indices().zip(0..4 * BLOCK as u32) {
            let span = Span { line: 2, column: before + 1, width: 4 * BLOCK as u32 - before };
            assert_eq!(lines.span(start + at..text.len()), span);
        }
        assert_eq!([1, 3, 4].map(|number| lines.line(number)), [Some("größe"), Some("end"), None]);
    }
}
