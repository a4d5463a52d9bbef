//! Where results and errors go.

use std::io::Write;

use crate::error::{Context, Error, Result};

/// The destination of a command's results.
pub(super) struct Output;

impl Output {
    pub fn stdout() -> Self {
        Self
    }

    /// Whether results should be styled with terminal colours.
    #[allow(dead_code)]
    pub fn wants_colour(&self) -> bool {
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
    }

    /// A reader that has gone away is no error: the exit status still tells the result.
    #[allow(dead_code)]
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let mut stdout = std::io::stdout().lock();
        match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            result => result.context(|| "cannot write the result"),
        }
    }
}

pub(super) fn print_error(error: &Error) {
    let help = error.help.as_ref().map(|help| format!("help: {help}\n")).unwrap_or_default();
    // There is nowhere left to report a failure to write this.
    let _ = write!(std::io::stderr(), "error: {error}\n{help}");
}
