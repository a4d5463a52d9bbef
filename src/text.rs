//! Text as people save it, and positions in it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Context, Error, Result};

/// The largest source, spec or policy file that is read, in bytes.
pub const MAX_FILE_SIZE: usize = 32 << 20;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Decodes UTF-8, without its byte-order mark.
pub fn decode<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str> {
    check_size(path, bytes.len() as u64)?;
    let text = std::str::from_utf8(bytes).map_err(|error| not_utf8(path, bytes, error))?;
    Ok(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text))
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
    let read = File::open(path).and_then(|file| {
        bytes.reserve(file.metadata()?.len().min(MAX_FILE_SIZE as u64) as usize + 1);
        file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes)
    });
    read.context(|| format!("cannot read {name}"))?;
    check_size(&name, bytes.len() as u64)?;
    let text =
        String::from_utf8(bytes).map_err(|error| not_utf8(&name, error.as_bytes(), error.utf8_error()))?;
    Ok(text.strip_prefix(BYTE_ORDER_MARK).map(str::to_owned).unwrap_or(text))
}

/// A stretch of one line. Lines and columns count characters from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub width: u32,
}

/// Turns byte offsets into spans.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { text, starts: std::iter::once(0).chain(breaks).collect() }
    }

    /// The span of a byte range, cut at the end of its first line.
    pub fn span(&self, range: std::ops::Range<usize>) -> Span {
        let line = self.starts.partition_point(|&start| start <= range.start);
        let before = self.text.get(self.starts[line - 1]..range.start).unwrap_or_default();
        let end = self.starts.get(line).map_or(range.end, |&next| range.end.min(next));
        let inside = self.text.get(range.start..end).unwrap_or_default().trim_end_matches(['\r', '\n']);
        Span {
            line: line as u32,
            column: before.chars().count() as u32 + 1,
            width: inside.chars().count() as u32,
        }
    }

    /// A line without its ending.
    pub fn line(&self, number: u32) -> Option<&'a str> {
        let start = *self.starts.get((number as usize).checked_sub(1)?)?;
        self.text[start..].lines().next()
    }
}
