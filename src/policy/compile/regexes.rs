//! Compiling a policy's regexes within a bound on their memory, each and together.

use regex::{Regex, RegexBuilder};

use crate::error::{Error, Result};

/// The regex crate tells only whether a limit was passed, so a regex is charged the first of these that it fits.
const SIZES: [usize; 4] = [8 << 10, 128 << 10, 1 << 20, 10 << 20];
const MAX_TOTAL: usize = 256 << 20;
/// Classes such as `\pL` are spelt out before any size is checked.
const MAX_LENGTH: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Budget {
    spent: usize,
}

impl Budget {
    pub fn compile(&mut self, pattern: &str) -> Result<Regex> {
        // A failed try costs as much time as a successful one, so the small sizes wait until room is short.
        let skipped = if self.spent < MAX_TOTAL / 4 { 2 } else { 0 };
        for size in SIZES.into_iter().skip(skipped) {
            self.spent += size;
            if self.spent > MAX_TOTAL {
                let message = format!("together, the regexes need more than {} MiB", MAX_TOTAL >> 20);
                return Err(Error::new(message).help("use fewer or smaller repetitions such as `{100}`"));
            }
            match RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(size).build() {
                Ok(regex) => return Ok(regex),
                Err(regex::Error::CompiledTooBig(_)) => {}
                Err(error) => return Err(invalid(pattern, &error.to_string())),
            }
        }
        let message = format!("the regex `{pattern}` needs more than {} MiB", SIZES[SIZES.len() - 1] >> 20);
        Err(Error::new(message).help("replace a counted repetition such as `{1000}` with `+`"))
    }
}

pub(super) fn check_length(pattern: &str) -> Result<()> {
    if pattern.len() <= MAX_LENGTH {
        return Ok(());
    }
    Err(Error::new(format!("the regex is longer than {} KiB", MAX_LENGTH >> 10))
        .help("make it a list of regexes"))
}

fn invalid(pattern: &str, report: &str) -> Error {
    // The report draws the pattern and then gives the reason.
    let why = report.rsplit("error: ").next().unwrap_or(report);
    let help = if why.contains("look-around") {
        "match the wider text, and let cases through with `except`"
    } else {
        "put `\\` before a character that stands for itself, and the regex between single quotes"
    };
    Error::new(format!("invalid regex `{pattern}`: {why}")).help(help)
}
