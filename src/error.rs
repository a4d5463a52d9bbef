//! The one error type: what went wrong, where, and what to do next.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that keeps opgate from deciding. It always ends in exit status 2.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub location: Option<Location>,
    pub help: Option<String>,
}

/// Who can put it right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The change, the policy or the command is at fault. It will fail again until someone corrects it.
    Input,
    /// As `Input`, for a file that Python itself would refuse.
    Syntax,
    /// Git cannot give what the repository should have. It says nothing about the file that was asked for.
    Repository,
    /// The forge or the network failed. The next run may go differently.
    Remote,
}

/// A file and, where known, a line and column counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub path: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Input, message: message.into(), location: None, help: None }
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn in_file(self, path: impl Into<String>) -> Self {
        Self { location: Some(Location { path: path.into(), line: None, column: None }), ..self }
    }

    pub fn at_line(self, path: impl Into<String>, line: u32) -> Self {
        Self { location: Some(Location { path: path.into(), line: Some(line), column: None }), ..self }
    }

    pub fn at(self, path: impl Into<String>, line: u32, column: u32) -> Self {
        Self {
            location: Some(Location { path: path.into(), line: Some(line), column: Some(column) }),
            ..self
        }
    }

    pub fn help(self, next_step: impl Into<String>) -> Self {
        Self { help: Some(next_step.into()), ..self }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        [self.line, self.column].into_iter().flatten().try_for_each(|number| write!(f, ":{number}"))
    }
}

/// The place and the message. The next step is left to whoever shows the error.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Turns a library's error into ours by saying what was being done.
pub trait Context<T> {
    fn context<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn context<S: fmt::Display>(self, doing: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|cause| Error::new(format!("{}: {cause}", doing())))
    }
}
