//! The changed lines of a file, as git would show them with no attributes set.

use std::ops::Range;

use git2::{DiffOptions, Patch};

use super::changes::FileChange;
use super::repo::GitContext;
use super::revision::{Entry, Revision};
use crate::error::Result;
use crate::text::MAX_FILE_SIZE;

/// Git looks this far for a zero byte to tell whether a file is binary.
const BINARY_PROBE: usize = 8000;
/// A comparison takes some hundred bytes for each line, however short.
const MAX_LINES: usize = 1_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileDiff {
    /// A binary file has hunks too, or a zero byte would hide a line from the policy.
    pub binary: bool,
    pub hunks: Vec<Hunk>,
}

/// Changed lines with three lines of context, as a forge shows them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    /// The numbers of its lines at base, context included.
    pub old: Range<u32>,
    /// The same at head.
    pub new: Range<u32>,
    /// Each line with its ending, after a `+`, a `-` or a space.
    pub body: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    pub kind: LineKind,
    /// At base for a removed line, else at head.
    pub number: u32,
    /// Without its ending or a byte-order mark.
    pub text: &'a [u8],
}

impl Hunk {
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let (mut old, mut new) = (self.old.start, self.new.start);
        self.body.split(|&byte| byte == b'\n').filter_map(move |line| {
            let (sign, text) = line.split_first()?;
            let (kind, number) = match sign {
                b'+' => (LineKind::Added, new),
                b'-' => (LineKind::Removed, old),
                b' ' => (LineKind::Context, new),
                _ => return None,
            };
            old += u32::from(kind != LineKind::Added);
            new += u32::from(kind != LineKind::Removed);
            Some(Line { kind, number, text: bare(text, number) })
        })
    }
}

/// The lines of a whole file, each as a [`Line`] has its text.
pub fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = content.split_inclusive(|&byte| byte == b'\n').zip(1..);
    lines.map(|(line, number)| bare(line.strip_suffix(b"\n").unwrap_or(line), number))
}

/// A line without its carriage return, and the first also without a byte-order mark.
fn bare(line: &[u8], number: u32) -> &[u8] {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    match line.strip_prefix("\u{feff}".as_bytes()) {
        Some(rest) if number == 1 => rest,
        _ => line,
    }
}

/// The hunks of a changed file, or `None` if a side is over [`MAX_FILE_SIZE`] or [`MAX_LINES`].
pub fn diff(base: &Revision<'_>, head: &Revision<'_>, change: &FileChange) -> Result<Option<FileDiff>> {
    if change.has_same_content(base, head)? {
        return Ok(Some(FileDiff::default()));
    }
    let (Some(old), Some(new)) = (content(base, change.old.as_ref())?, content(head, change.new.as_ref())?)
    else {
        return Ok(None);
    };
    let hunks = hunks(&old, &new).git(|| format!("cannot compare {}", change.path()))?;
    Ok(Some(FileDiff { binary: is_binary(&old) || is_binary(&new), hunks }))
}

/// Nothing for a side that does not exist, and `None` for one that is too large.
pub fn content(revision: &Revision<'_>, entry: Option<&Entry>) -> Result<Option<Vec<u8>>> {
    let Some(entry) = entry else { return Ok(Some(Vec::new())) };
    let content =
        (revision.size(entry)? <= MAX_FILE_SIZE as u64).then(|| revision.read(entry)).transpose()?;
    Ok(content.filter(|bytes| memchr::memchr_iter(b'\n', bytes).count() <= MAX_LINES))
}

fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(BINARY_PROBE)].contains(&0)
}

fn hunks(old: &[u8], new: &[u8]) -> Result<Vec<Hunk>, git2::Error> {
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?;
    // When the comparison itself fails, libgit2 reports no error and no hunk.
    if patch.num_hunks() == 0 && old != new {
        return Err(git2::Error::from_str("out of memory"));
    }
    let hunk = |index| {
        let (header, count) = patch.hunk(index)?;
        let lines = (0..count).map(|number| patch.line_in_hunk(index, number));
        let size = lines.clone().flatten().map(|line| 1 + line.content().len()).sum();
        let mut body = Vec::with_capacity(size);
        for line in lines {
            let line = line?;
            match line.origin() {
                sign @ ('+' | '-' | ' ') => {
                    body.push(sign as u8);
                    body.extend(line.content());
                }
                // The line before has no ending.
                _ => body.extend(b"\n\\\n"),
            }
        }
        Ok(Hunk {
            old: header.old_start()..header.old_start() + header.old_lines(),
            new: header.new_start()..header.new_start() + header.new_lines(),
            body,
        })
    };
    (0..patch.num_hunks()).map(hunk).collect()
}
