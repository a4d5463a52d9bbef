//! Where results and errors go.

use std::io::Write;
use std::path::PathBuf;

use crate::error::{Context, Error, Result};
use crate::files;
use crate::report::escape;

/// The destination of a command's results.
pub(super) enum Output {
    Stdout,
    /// The `> file` of `opgate run`. The results are held until the command has ended.
    File {
        path: PathBuf,
        held: Vec<u8>,
    },
}

impl Output {
    pub fn new(redirect: Option<String>) -> Self {
        redirect.map_or(Self::Stdout, |path| Self::File { path: path.into(), held: Vec::new() })
    }

    /// Whether results should be styled with terminal colours.
    pub fn wants_colour(&self) -> bool {
        matches!(self, Self::Stdout)
            && anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        if let Self::File { held, .. } = self {
            held.extend_from_slice(bytes.as_ref());
            return Ok(());
        }
        files::send(std::io::stdout().lock(), bytes.as_ref()).context(|| "cannot write the result")
    }

    /// Only complete results replace a file. Any others, and those that cannot be saved, go to stdout.
    pub fn finish(self, is_complete: bool) -> Result<()> {
        let Self::File { path, held } = self else { return Ok(()) };
        let saved = is_complete.then(|| files::replace(&path, &held)).transpose();
        if !matches!(saved, Ok(Some(_))) {
            Self::Stdout.write(held)?;
        }
        saved.map(drop)
    }
}

pub(super) fn print_error(error: &Error) {
    print_log(&describe_error(error));
}

pub(super) fn describe_error(error: &Error) -> String {
    let help = error.help.as_ref().map(|help| format!("help: {help}\n")).unwrap_or_default();
    format!("error: {error}\n{help}")
}

/// Writes to stderr. The text may come from the change, so nothing in it is left for a terminal or runner to obey.
pub(super) fn print_log(text: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = std::io::stderr().write_all(escape::lines(text).as_bytes());
}
