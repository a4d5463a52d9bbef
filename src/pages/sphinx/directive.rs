//! The directives that bear on Python names, whichever markup they were written in.

use crate::pages::lines::Line;

/// Their content is shown as it is, or is in another language.
const LITERAL: &str = "code code-block code-cell doctest graphviz ipython jupyter-execute literalinclude math \
    mermaid parsed-literal plot python r raw raw-cell sourcecode testcleanup testcode testoutput testsetup uml";
/// What follows `auto` in the directives of extensions that document no Python object.
const NOT_PYTHON: [&str; 9] =
    ["-", "cmodule", "doxygen", "flask", "http", "mod-diagram", "section", "toc", "yaml"];
/// The options that are kept. Each may also be turned off by a prefix, as in `:no-members:`.
const OPTIONS: &str = "code exclude-members inherited-members literal members module private-members recursive \
    special-members";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `automodule`.
    AutoModule,
    /// `autoclass`, `automethod` and the like.
    Auto(Level),
    /// `automodapi`, which writes the pages of a package.
    Generator,
    /// `autosummary`.
    Summary,
    /// `py:module`.
    Module,
    /// `py:currentmodule`.
    CurrentModule,
    /// `py:class`, `py:method` and the like.
    Described(Level),
    /// `default-domain`, which says what language a bare `function` is in.
    DefaultDomain,
    Include,
}

/// Where an object lives, and whether it has members to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Class,
    /// A function or a variable of a module.
    Global,
    /// A method or an attribute of a class.
    Member,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Directive {
    pub role: Role,
    /// Whether it is of the default domain: `function`, but not `py:function` or `autofunction`.
    pub is_bare: bool,
    pub targets: Vec<Target>,
    pub options: Vec<(String, String)>,
    /// The directives in its content, even those inside a `note` or an `only`.
    pub children: Vec<Directive>,
}

/// A name as it is written, without its signature. For `include`, a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub text: String,
    pub line: u32,
}

pub fn is_directive_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().all(|letter| letter.is_alphanumeric() || "-_:.+".contains(letter))
}

pub fn is_literal(name: &str) -> bool {
    LITERAL.split_whitespace().any(|literal| literal.eq_ignore_ascii_case(name))
}

impl Role {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let name = name.strip_prefix("py:").unwrap_or(&name);
        if let Some(object) = name.strip_prefix("autoapi").or(name.strip_prefix("auto")) {
            return Self::of_auto(object);
        }
        match name {
            "module" => Some(Self::Module),
            "currentmodule" => Some(Self::CurrentModule),
            "default-domain" => Some(Self::DefaultDomain),
            "include" | "mdinclude" => Some(Self::Include),
            _ => Level::of(name).map(Self::Described),
        }
    }

    fn of_auto(object: &str) -> Option<Self> {
        match object {
            "module" | "modsumm" => Some(Self::AutoModule),
            "modapi" | "package" => Some(Self::Generator),
            "summary" | "doc2-summary" => Some(Self::Summary),
            _ if NOT_PYTHON.iter().any(|start| object.starts_with(start)) => None,
            // An extension's object, such as `autopydantic_model`, may have members.
            _ => Some(Self::Auto(Level::of(object).unwrap_or(Level::Class))),
        }
    }
}

impl Level {
    fn of(object: &str) -> Option<Self> {
        match object {
            "class" | "exception" => Some(Self::Class),
            "function" | "data" | "decorator" | "type" | "cofunction" | "coroutinefunction" => {
                Some(Self::Global)
            }
            "method" | "classmethod" | "staticmethod" | "abstractmethod" | "decoratormethod" | "comethod"
            | "coroutinemethod" | "attribute" | "property" | "pydantic_field" | "pydantic_validator" => {
                Some(Self::Member)
            }
            _ => None,
        }
    }
}

impl Directive {
    /// `None` if a directive of this name has no bearing on Python names.
    pub fn new(
        name: &str,
        arguments: &[Line<'_>],
        mut options: Vec<(String, String)>,
        content: &[Line<'_>],
    ) -> Option<Self> {
        let role = Role::of(name)?;
        let whole = |line: &Line<'_>| Target { text: line.text.to_owned(), line: line.number };
        let targets = match role {
            Role::Include | Role::DefaultDomain => {
                arguments.iter().find(|line| !line.is_blank()).map(whole).into_iter().collect()
            }
            Role::Summary => {
                let entries = arguments.iter().chain(content);
                entries
                    .filter(|line| !line.is_blank() && !line.text.starts_with(".."))
                    .map(Target::of)
                    .collect()
            }
            _ => signatures(arguments),
        };
        options
            .retain(|(key, _)| OPTIONS.split_whitespace().any(|kept| kept == key.trim_start_matches("no-")));
        let is_in_domain = matches!(role, Role::Module | Role::CurrentModule | Role::Described(_));
        Some(Self {
            role,
            is_bare: is_in_domain && !name.contains(':'),
            targets,
            options,
            children: Vec::new(),
        })
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// How many directives and targets it holds.
    pub fn size(&self) -> usize {
        1 + self.targets.len() + self.children.iter().map(Self::size).sum::<usize>()
    }

    pub fn forget_lines(&mut self) {
        for target in &mut self.targets {
            target.line = 0;
        }
        self.children.iter_mut().for_each(Self::forget_lines);
    }
}

/// One target for each signature. A signature goes on over lines while it has a backslash or an open parenthesis.
fn signatures(arguments: &[Line<'_>]) -> Vec<Target> {
    let mut targets = Vec::new();
    let (mut open, mut is_continued) = (0, false);
    for line in arguments.iter().filter(|line| !line.is_blank() && line.text != "\\") {
        if open == 0 && !is_continued {
            targets.push(Target::of(line));
        }
        open = (open + line.text.matches('(').count()).saturating_sub(line.text.matches(')').count());
        is_continued = line.text.ends_with('\\');
    }
    targets
}

impl Target {
    fn of(line: &Line<'_>) -> Self {
        let mut text = line.text;
        for prefix in ["~", "async ", "await ", "def ", "class "] {
            text = text.strip_prefix(prefix).unwrap_or(text).trim_start();
        }
        let end = text.find(|letter: char| letter.is_whitespace() || "([\\".contains(letter));
        let name = &text[..end.unwrap_or(text.len())];
        // A placeholder may have spaces in it, and its fault should show all of it.
        let name = if name.contains('{') { text } else { name.trim_end_matches([':', ',']) };
        Self { text: name.to_owned(), line: line.number }
    }
}

/// Splits `:members: a, b` into its key and value.
fn field(text: &str) -> Option<(String, String)> {
    let (key, value) = text.strip_prefix(':')?.split_once(':')?;
    if key.is_empty() {
        return None;
    }
    Some((key.to_ascii_lowercase(), value.trim().to_owned()))
}

/// Splits the options off the start of a directive's block. A value goes on over the lines indented under it.
pub fn split_options<'l, 'a>(mut lines: &'l [Line<'a>]) -> (Vec<(String, String)>, &'l [Line<'a>]) {
    let mut options = Vec::new();
    while let Some((first, rest)) = lines.split_first()
        && let Some((key, mut value)) = field(first.text)
    {
        let is_more =
            |line: &&Line<'_>| !line.is_blank() && line.indent > first.indent && field(line.text).is_none();
        let (more, rest) = rest.split_at(rest.iter().take_while(is_more).count());
        for line in more {
            value.push(' ');
            value.push_str(line.text);
        }
        options.push((key, value));
        lines = rest;
    }
    (options, lines)
}
