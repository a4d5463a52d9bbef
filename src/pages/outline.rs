//! What one file says, without its prose. An outline depends only on the file's content, not on its path.

use super::Covers;
use super::sphinx::{Conf, Directive};
use crate::config::layout::is_identifier;
use crate::error::Error;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    pub directives: Vec<Directive>,
    pub references: Vec<Reference>,
    /// Present if the file is the `conf.py` of a Sphinx project.
    pub conf: Option<Conf>,
    /// Whether the file turns on mkdocstrings' `show_submodules` for all pages.
    pub shows_submodules: bool,
    pub faults: Vec<Fault>,
}

/// A mention whose names do not depend on other files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub names: Vec<String>,
    pub covers: Covers,
    pub line: u32,
    /// Whether a site's `show_submodules` widens it.
    pub follows_site: bool,
    pub may_omit_package: bool,
}

/// An error that does not have its path yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    Unreadable {
        line: u32,
        message: String,
        help: Option<String>,
    },
    /// A template fills in the name, as in `.. autoclass:: {{ name }}`.
    Templated {
        line: u32,
        name: String,
    },
}

impl Outline {
    pub fn unreadable(error: Error) -> Self {
        Self { faults: vec![Fault::from(error)], ..Self::default() }
    }

    /// A copy that equals another file's if only their prose and line numbers differ.
    pub fn without_lines(&self) -> Self {
        let mut copy = self.clone();
        copy.directives.iter_mut().for_each(Directive::forget_lines);
        for reference in &mut copy.references {
            reference.line = 0;
        }
        for Fault::Unreadable { line, .. } | Fault::Templated { line, .. } in &mut copy.faults {
            *line = 0;
        }
        copy
    }
}

impl Reference {
    pub fn new(names: Vec<String>, covers: Covers, line: u32) -> Self {
        Self { names, covers, line, follows_site: false, may_omit_package: false }
    }
}

impl Fault {
    pub fn at(line: u32, message: impl Into<String>, help: &str) -> Self {
        Self::Unreadable { line, message: message.into(), help: Some(help.to_owned()) }
    }

    pub fn too_deep(line: u32) -> Self {
        Self::at(line, "the directives nest too deeply", "split the page")
    }

    /// `None` for a placeholder in a template's own file. The pages that use the template give the names.
    pub fn in_file(&self, path: &str) -> Option<Error> {
        match self {
            Self::Unreadable { line, message, help } => {
                Some(Error { help: help.clone(), ..Error::new(message).at_line(path, *line) })
            }
            Self::Templated { .. } if path.contains("template") => None,
            Self::Templated { line, name } => {
                let error = Error::new(format!("`{name}` is filled in when the pages are built"));
                Some(error.at_line(path, *line).help("write the name out"))
            }
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let line = error.location.and_then(|location| location.line).unwrap_or(1);
        Self::Unreadable { line, message: error.message, help: error.help }
    }
}

pub fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(is_identifier)
}

/// Whether a name has a placeholder: `{{ name }}`, `$name`, `%(name)s`, `|name|` or `@NAME@`.
pub fn is_templated(name: &str) -> bool {
    name.contains(['{', '$', '%', '|']) || name.matches('@').count() > 1
}

/// What `name` has after `parent` and a dot.
pub fn below<'a>(parent: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(parent)?.strip_prefix('.')
}
