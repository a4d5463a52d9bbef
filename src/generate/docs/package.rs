//! What the static reader knows of a package, cut down to what a page needs.

use std::path::Path;

use crate::config::layout::is_identifier;
use crate::error::{Context, Error, Result};
use crate::sources::Folder;
use crate::surface::api::{Kind, Object};
use crate::surface::python::{ModuleExports, Python};

pub(super) struct Package<'a> {
    /// Dotted, if the folder is inside another package.
    pub name: String,
    python: Python<'a>,
}

pub(super) struct Module {
    pub name: String,
    /// Its functions and classes.
    pub items: Vec<Item>,
    pub warnings: Vec<Error>,
}

pub(super) struct Item {
    pub name: String,
    pub kind: ItemKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ItemKind {
    Function,
    Class,
}

impl<'a> Package<'a> {
    /// `files` is what was opened at `folder`.
    pub fn read(files: &'a Folder, folder: &Path) -> Result<Self> {
        let python = files.python()?;
        let path = folder.canonicalize().context(|| format!("cannot open {}", folder.display()))?;
        let path = if path.is_file() { path.with_extension("") } else { path };
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        let mut names = (0..parts.len()).map(|from| parts[from..].join("."));
        let name = names.find(|name| python.has_module(name)).ok_or_else(|| {
            Error::new(format!("{} is not a Python package", folder.display()))
                .help("name the folder that has the package's `__init__.py`")
        })?;
        Ok(Self { name, python })
    }

    pub fn module(&self, name: &str) -> Result<Module> {
        let found = self.python.whole(self.python.exports([name]))?.pop().flatten();
        found.map(Module::from).ok_or_else(|| Error::new(format!("there is no module `{name}`")))
    }

    pub fn public_modules(&self) -> Result<Vec<Module>> {
        let is_inside = |name: &&str| {
            name.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let exports = self.python.exports(self.python.public_modules().filter(is_inside));
        // The names of a file that cannot be read would look removed, and their pages stale.
        Ok(self.python.whole(exports)?.into_iter().flatten().map(Module::from).collect())
    }
}

impl From<ModuleExports> for Module {
    fn from(ModuleExports { module, names, uncertain }: ModuleExports) -> Self {
        let doubt =
            |parts| Error::new(format!("`{module}.__all__` may have more names than can be seen: {parts}"));
        let (mut items, mut warnings) = (Vec::new(), Vec::from_iter(uncertain.map(doubt)));
        for (name, object) in names {
            let mut warn = |message| {
                warnings.push(Error::new(message).at_line(&*object.site.path, object.site.span.line))
            };
            let kind = match kind(&object) {
                _ if !is_identifier(&name) => {
                    warn(format!("`{name}` in `{module}.__all__` is not a name, so it gets no page"));
                    continue;
                }
                Known::As(kind) => kind,
                Known::Other => continue,
                Known::Not => {
                    let is_class = name.starts_with(char::is_uppercase);
                    let (kind, word) =
                        if is_class { (ItemKind::Class, "class") } else { (ItemKind::Function, "function") };
                    warn(format!(
                        "the source does not tell what `{module}.{name}` is, so it is documented as a {word}"
                    ));
                    kind
                }
            };
            items.push(Item { name, kind });
        }
        Self { name: module, items, warnings }
    }
}

enum Known {
    As(ItemKind),
    /// A constant, an instance or a module.
    Other,
    Not,
}

fn kind(object: &Object) -> Known {
    match object.kind {
        Kind::Function | Kind::Method(_) => Known::As(ItemKind::Function),
        Kind::Class(_) => Known::As(ItemKind::Class),
        Kind::Unknown | Kind::Unreadable => Known::Not,
        _ => Known::Other,
    }
}
