//! The settings in a `conf.py`. The file is parsed and never run, so a computed value is taken at its widest.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Operator, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::error::Result;
use crate::pages::generators;
use crate::pages::outline::{Outline, Reference};
use crate::python;
use crate::text::Lines;

/// A `conf.py` that has none of these is some other program's.
pub const SIGNS: [&str; 10] = [
    "sphinx",
    "autodoc",
    "autoapi",
    "apidoc",
    "extensions",
    "source_suffix",
    "primary_domain",
    "master_doc",
    "root_doc",
    "html_theme",
];

/// Each generator's extension, and the setting that lists its folders.
const GENERATORS: [(&str, &str); 4] = [
    ("autoapi.extension", "autoapi_dirs"),
    ("sphinx.ext.apidoc", "apidoc_modules"),
    ("sphinxcontrib.apidoc", "apidoc_module_dir"),
    ("autodoc2", "autodoc2_packages"),
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Conf {
    /// Whether every directive has `:members:` by default.
    pub(super) members: bool,
    pub(super) inherited_members: bool,
    pub(super) exclude_members: String,
    /// Whether a bare `function` is in another language than Python.
    pub(super) has_other_domain: bool,
    has_txt_pages: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Project<'a> {
    /// Where its `conf.py` is.
    pub folder: &'a str,
    pub conf: &'a Conf,
}

impl Project<'_> {
    /// Whether a plain text file is one of its pages.
    pub fn has_page(&self, path: &str) -> bool {
        self.conf.has_txt_pages && path.ends_with(".txt")
    }
}

pub fn parse(text: &str) -> Result<Outline> {
    let module = python::module("", text)?;
    let mut facts = Facts::default();
    facts.visit_body(&module);
    Ok(Outline {
        conf: Some(facts.conf()),
        references: facts.generated(&Lines::new(text)),
        ..Outline::default()
    })
}

/// What the file has anywhere, whatever branch or function it is in.
#[derive(Default)]
struct Facts<'a> {
    assignments: Vec<(&'a str, &'a Expr)>,
    /// The variables that are read, and so may be changed in place, as by `options.update(...)`.
    used: Vec<&'a str>,
    strings: Vec<(&'a str, TextRange)>,
    /// The dotted names that are imported.
    imports: Vec<(String, TextRange)>,
}

impl<'a> Visitor<'a> for Facts<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.assign(target, &assign.value))
            }
            Stmt::AugAssign(assign) => self.assign(&assign.target, &assign.value),
            Stmt::AnnAssign(assign) => {
                assign.value.iter().for_each(|value| self.assign(&assign.target, value))
            }
            Stmt::Import(import) => {
                self.imports.extend(import.names.iter().map(|alias| (alias.name.to_string(), alias.range())));
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |module| module.as_str());
                let names =
                    import.names.iter().map(|alias| (format!("{module}.{}", alias.name), alias.range()));
                self.imports.extend(names);
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_load() => self.used.push(name.id.as_str()),
            Expr::StringLiteral(string) => self.strings.push((string.value.to_str(), string.range())),
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}

impl<'a> Facts<'a> {
    fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        if let Expr::Name(name) = target {
            self.assignments.push((name.id.as_str(), value));
        }
    }

    fn values(&self, setting: &str) -> Vec<&'a Expr> {
        self.assignments.iter().filter(|(name, _)| *name == setting).map(|(_, value)| *value).collect()
    }

    fn conf(&self) -> Conf {
        let mut conf = Conf::default();
        let has_suffix = !self.values("source_suffix").is_empty();
        conf.has_txt_pages = has_suffix && self.strings.iter().any(|(text, _)| *text == ".txt");
        conf.has_other_domain =
            self.values("primary_domain").into_iter().filter_map(string).any(|name| name != "py");
        let options = self.values("autodoc_default_options");
        let is_changed = options.len() > 1 || self.used.contains(&"autodoc_default_options");
        match options.first().map(|options| entries(options)) {
            Some(Some(entries)) if !is_changed => {
                for (key, value) in entries {
                    match key {
                        "members" => conf.members = !is_false(value),
                        "inherited-members" => conf.inherited_members = !is_false(value),
                        "exclude-members" => {
                            conf.exclude_members = string(value).unwrap_or_default().to_owned()
                        }
                        _ => {}
                    }
                }
            }
            Some(_) => (conf.members, conf.inherited_members) = (true, true),
            None => conf.members = is_changed,
        }
        // The older form of the setting.
        for flag in self.values("autodoc_default_flags").into_iter().flat_map(items).map(string) {
            conf.members |= matches!(flag, Some("members") | None);
            conf.inherited_members |= matches!(flag, Some("inherited-members") | None);
        }
        conf
    }

    fn generated(&self, lines: &Lines<'_>) -> Vec<Reference> {
        let line_of = |range: TextRange| lines.span(range.into()).line;
        let mut found = Vec::new();
        for (extension, setting) in GENERATORS {
            let is_manual = self.values("autoapi_generate_api_docs").into_iter().any(is_false);
            if is_manual && setting == "autoapi_dirs" {
                continue;
            }
            let folders: Vec<&Expr> = self.values(setting).into_iter().flat_map(items).collect();
            found.extend(
                folders.iter().map(|folder| generators::folder(&path(folder), line_of(folder.range()))),
            );
            if folders.is_empty() || self.used.contains(&setting) {
                let enabled = self.strings.iter().find(|(text, _)| *text == extension);
                found.extend(enabled.map(|(_, range)| generators::every_package(line_of(*range))));
            }
        }
        // Many projects run apidoc from here, as a function or as a command.
        let imports = self.imports.iter().filter(|(name, _)| name.contains("apidoc")).map(|(_, range)| range);
        let is_command = |text: &str| text.contains("sphinx-apidoc") || text == "autoapi.sphinx";
        let commands = self.strings.iter().filter(|(text, _)| is_command(text)).map(|(_, range)| range);
        found.extend(imports.chain(commands).next().map(|range| generators::every_package(line_of(*range))));
        found
    }
}

fn string(expr: &Expr) -> Option<&str> {
    expr.as_string_literal_expr().map(|string| string.value.to_str())
}

fn is_false(expr: &Expr) -> bool {
    expr.as_boolean_literal_expr().is_some_and(|boolean| !boolean.value)
}

/// The items of a list or a tuple. Anything else is its own only item.
fn items(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::List(list) => list.elts.iter().collect(),
        Expr::Tuple(tuple) => tuple.elts.iter().collect(),
        _ => vec![expr],
    }
}

/// `None` unless it is a dict whose keys are all written out.
fn entries(expr: &Expr) -> Option<Vec<(&str, &Expr)>> {
    let items = expr.as_dict_expr()?.items.iter();
    items.map(|item| Some((string(item.key.as_ref()?)?, &item.value))).collect()
}

/// A path with `?` for each part that is computed: `ROOT / "src" / "acme"` is `?/src/acme`.
fn path(expr: &Expr) -> String {
    match expr {
        Expr::StringLiteral(string) => string.value.to_str().to_owned(),
        Expr::BinOp(join) if join.op == Operator::Div => {
            format!("{}/{}", path(&join.left), path(&join.right))
        }
        Expr::Call(call) if keeps_path(&call.func) => {
            call.arguments.args.iter().map(path).collect::<Vec<_>>().join("/")
        }
        _ => {
            let setting = entries(expr).unwrap_or_default().into_iter().find(|(key, _)| *key == "path");
            setting.map_or_else(|| "?".to_owned(), |(_, value)| path(value))
        }
    }
}

fn keeps_path(function: &Expr) -> bool {
    let name = match function {
        Expr::Name(name) => name.id.as_str(),
        Expr::Attribute(attribute) => attribute.attr.as_str(),
        _ => return false,
    };
    matches!(name, "str" | "Path" | "abspath" | "join" | "joinpath" | "normpath" | "realpath")
}
