//! The parameters of an operator or a Python function.

use std::fmt;
use std::sync::Arc;

use super::value::Value;
use crate::text::Span;

/// The most parameters that one op or function may have.
pub const MAX_PARAMS: usize = 1000;

/// Position or spelling: kept for reports, and equal to any other, so that `==` compares meaning.
#[derive(Debug, Clone, Copy, std::default::Default)]
pub struct IgnoreEq<T>(pub T);

impl<T> PartialEq for IgnoreEq<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::ops::Deref for IgnoreEq<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Where something is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub path: Arc<str>,
    pub span: Span,
}

#[derive(Debug, Clone, std::default::Default, PartialEq)]
pub struct Signature {
    pub params: Vec<Param>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    pub name: String,
    pub kind: Kind,
    pub default: Option<Default>,
    pub ty: Option<Type>,
    /// Other keywords that stand for it.
    pub aliases: Vec<String>,
    /// `_Class__name`, which is what Python calls a method's `__name`.
    pub mangled: IgnoreEq<Option<Box<str>>>,
    pub site: IgnoreEq<Site>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    PositionalOnly,
    PositionalOrKeyword,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Default {
    pub value: Value,
    pub text: IgnoreEq<String>,
    /// What the body at once turns it into, if it is a sentinel.
    pub replaced_by: Option<Box<Value>>,
}

/// An operator's type or a Python annotation.
#[derive(Debug, Clone, PartialEq)]
pub struct Type {
    /// One spelling for all that mean the same.
    pub canonical: String,
    pub text: IgnoreEq<String>,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::PositionalOnly => "positional-only",
            Self::PositionalOrKeyword => "positional-or-keyword",
            Self::VarPositional => "var-positional",
            Self::KeywordOnly => "keyword-only",
            Self::VarKeyword => "var-keyword",
        }
    }

    pub fn by_position(self) -> bool {
        matches!(self, Self::PositionalOnly | Self::PositionalOrKeyword)
    }

    pub fn by_keyword(self) -> bool {
        matches!(self, Self::PositionalOrKeyword | Self::KeywordOnly)
    }

    pub fn is_variadic(self) -> bool {
        matches!(self, Self::VarPositional | Self::VarKeyword)
    }

    fn stars(self) -> &'static str {
        match self {
            Self::VarPositional => "*",
            Self::VarKeyword => "**",
            _ => "",
        }
    }
}

impl Default {
    pub fn new(value: Value, text: impl Into<String>) -> Self {
        Self { value, text: IgnoreEq(text.into()), replaced_by: None }
    }

    /// For a default that is not written out, such as a factory's.
    pub fn of_value(value: Value) -> Self {
        let text = value.to_string();
        Self::new(value, text)
    }

    /// Of a keyword that may be left out, with no value to show for it.
    pub fn unknown() -> Self {
        Self::of_value(Value::Atom("...".to_owned()))
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::unknown()
    }

    /// The value that a call gets if it leaves the argument out.
    pub fn in_effect(&self) -> &Value {
        self.replaced_by.as_deref().unwrap_or(&self.value)
    }
}

impl Param {
    pub fn new(name: impl Into<String>, kind: Kind, site: Site) -> Self {
        Self {
            name: name.into(),
            kind,
            default: None,
            ty: None,
            aliases: Vec::new(),
            mangled: IgnoreEq(None),
            site: IgnoreEq(site),
        }
    }

    /// As `inspect.signature` gives it.
    pub fn run_time_name(&self) -> &str {
        self.mangled.as_deref().unwrap_or(&self.name)
    }

    pub fn is_required(&self) -> bool {
        self.default.is_none() && !self.kind.is_variadic()
    }

    /// Its name, then its aliases.
    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// As it is written, without its annotation.
    pub fn written(&self) -> String {
        match &self.default {
            Some(default) => format!("{}={}", self.name, *default.text),
            None => self.starred(),
        }
    }

    pub fn written_with_type(&self) -> String {
        match (&self.ty, &self.default) {
            (Some(ty), Some(default)) => format!("{}: {} = {}", self.name, *ty.text, *default.text),
            (Some(ty), None) => format!("{}: {}", self.starred(), *ty.text),
            (None, _) => self.written(),
        }
    }

    /// The name, with the stars of `*args` and `**kwargs`.
    pub fn starred(&self) -> String {
        format!("{}{}", self.kind.stars(), self.name)
    }
}

impl Signature {
    pub fn get(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.params.iter().any(|param| param.kind == kind)
    }

    /// As callers of a method see it.
    pub fn drop_receiver(&mut self) {
        if self.params.first().is_some_and(|first| first.kind.by_position()) {
            self.params.remove(0);
        }
    }

    /// Whether it is `(*args, **kwargs)` or a part of that, and so says nothing.
    pub fn is_catch_all(&self) -> bool {
        !self.params.is_empty() && self.params.iter().all(|param| param.kind.is_variadic())
    }

    /// The parameters in brackets, each as `show` writes it, with the `/` and `*` marks between them.
    pub fn render(&self, show: impl Fn(&Param) -> String) -> String {
        let mut parts = Vec::new();
        let mut previous = None;
        for param in &self.params {
            if previous == Some(Kind::PositionalOnly) && param.kind != Kind::PositionalOnly {
                parts.push("/".to_owned());
            }
            if param.kind == Kind::KeywordOnly
                && !matches!(previous, Some(Kind::KeywordOnly | Kind::VarPositional))
            {
                parts.push("*".to_owned());
            }
            parts.push(show(param));
            previous = Some(param.kind);
        }
        parts.extend((previous == Some(Kind::PositionalOnly)).then(|| "/".to_owned()));
        format!("({})", parts.join(", "))
    }
}

/// In Python's syntax, with defaults by value and no annotations, so that respelling does not show.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(|param| match &param.default {
            Some(default) => format!("{}={}", param.name, default.value),
            None => param.starred(),
        }))
    }
}
