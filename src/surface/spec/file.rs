//! A spec's text, cut into lines once.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::line::Line;
use crate::error::{Error, Result};
use crate::text;

const MAX_LINES: u32 = 1_000_000;

pub(super) struct SpecFile {
    pub path: Arc<str>,
    pub text: String,
    /// The number of each line that is neither empty nor a comment, where its name is, and where the rest.
    places: Vec<(u32, Range<usize>, Range<usize>)>,
}

impl SpecFile {
    pub fn read(path: &Path) -> Result<Self> {
        let (text, path) = (text::read_file(path)?, path.display().to_string());
        let (mut places, mut next) = (Vec::new(), 0);
        for (end, number) in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).zip(1..) {
            if number > MAX_LINES {
                return Err(
                    Error::new(format!("the spec has more than {MAX_LINES} lines")).at_line(path, number)
                );
            }
            let line = text[std::mem::replace(&mut next, end + 1)..end].trim_start();
            let (start, line) = (end - line.len(), line.trim_end());
            if !line.is_empty() && !line.starts_with('#') {
                let bracket = memchr::memchr(b'(', line.as_bytes()).unwrap_or(line.len());
                let name = start..start + line[..bracket].trim_end().len();
                places.push((number, name, start + bracket..start + line.len()));
            }
        }
        Ok(Self { path: path.into(), text, places })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.places.iter().map(|(number, name, rest)| Line {
            number: *number,
            name: &self.text[name.clone()],
            rest: &self.text[rest.clone()],
        })
    }
}
