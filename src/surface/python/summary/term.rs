//! Python expressions without their positions or spelling, small enough to keep after the syntax tree is gone.

use crate::surface::{IgnoreEq, Operator, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    /// `1`, `"a"`, `None`
    Literal(Value),
    /// `a`
    Name(String),
    /// `a.b`, and `getattr(a, "b")`
    Attribute(Box<Term>, String),
    /// `[a, b]` or `(a, b)`
    List(Vec<Term>),
    /// `f(a, key=b)`. The keyword of `**more` is `**`.
    Call { callee: Box<Term>, args: Vec<Term>, keywords: Vec<(String, Term)> },
    /// `a + b`, `a[b]`, `{a: b}`
    Operation(Operator, Vec<Term>),
    /// The lists that `body` gives for each item, joined: a comprehension, or a loop that appends.
    Each { target: LoopTarget, items: Box<Term>, conditions: Vec<Term>, body: Box<Term> },
    /// Syntax that is not modelled, such as `a < b < c`: a digest of its structure, and the dotted names in it.
    Opaque { digest: u64, text: IgnoreEq<String>, references: Vec<Term> },
    /// No expression says what it is, as for a name that a function binds with `global`.
    Unknowable,
}

#[derive(Debug, Clone, PartialEq)]
pub enum LoopTarget {
    /// `for a in`
    Whole(String),
    /// `for a, b in`
    Parts(Vec<String>),
}

impl LoopTarget {
    pub fn names(&self) -> &[String] {
        match self {
            Self::Whole(name) => std::slice::from_ref(name),
            Self::Parts(names) => names,
        }
    }
}

impl Term {
    pub fn text(text: &str) -> Self {
        Self::Literal(Value::Text(text.replace("\r\n", "\n")))
    }

    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    /// A call of a built-in function, whatever the file calls by that name.
    pub fn builtin(name: &str, args: Vec<Self>) -> Self {
        let callee = Box::new(Self::Literal(Value::Atom(name.to_owned())));
        Self::Call { callee, args, keywords: Vec::new() }
    }

    /// The module of this name. A relative one starts at the package of the file.
    pub fn imported(module: Self) -> Self {
        Self::builtin("import_module", vec![module])
    }

    /// The absolute name of the module, if this is one that a function imports for itself.
    pub fn imported_name(&self) -> Option<&str> {
        match (self.callee(), self.args()) {
            (Self::Literal(Value::Atom(callee)), [Self::Literal(Value::Text(module))])
                if callee == "import_module" =>
            {
                Some(module)
            }
            _ => None,
        }
    }

    /// The last name of `a`, `a.b`, `a.b(...)` or `a.b[...]`.
    pub fn last_name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Attribute(_, name) => Some(name),
            Self::Call { callee, .. } => callee.last_name(),
            Self::Operation(Operator::Index, operands) => operands.first()?.last_name(),
            _ => None,
        }
    }

    pub fn dotted(&self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name.clone()),
            Self::Attribute(owner, name) => Some(format!("{}.{name}", owner.dotted()?)),
            _ => None,
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Attribute(..))
    }

    pub fn is_type_checking(&self) -> bool {
        self.is_reference() && matches!(self.last_name(), Some("TYPE_CHECKING" | "MYPY"))
    }

    /// What is called, or the term itself if it is no call.
    pub fn callee(&self) -> &Self {
        if let Self::Call { callee, .. } = self { callee } else { self }
    }

    pub fn keyword(&self, wanted: &str) -> Option<&Self> {
        let Self::Call { keywords, .. } = self else { return None };
        keywords.iter().find(|(name, _)| name == wanted).map(|(_, value)| value)
    }

    pub fn flag(&self, wanted: &str) -> Option<bool> {
        match self.keyword(wanted)? {
            Self::Literal(Value::Bool(flag)) => Some(*flag),
            _ => None,
        }
    }

    pub fn args(&self) -> &[Self] {
        match self {
            Self::Call { args, .. } => args,
            _ => &[],
        }
    }

    /// The second argument, if this is a call of `namedtuple`.
    pub fn tuple_fields(&self) -> Option<&Self> {
        if let (Some("namedtuple" | "NamedTuple"), [_, fields]) = (self.last_name(), self.args()) {
            Some(fields)
        } else {
            None
        }
    }

    /// Whether this is `dir(module)`. Under any other name, `dir` is not followed.
    pub fn is_dir_call(&self) -> bool {
        matches!(self, Self::Call { callee, args, .. } if args.len() == 1 && matches!(&**callee, Self::Name(name) if name == "dir"))
    }

    /// Whether this is `dir()`, `globals()`, `vars()` or `locals()`.
    pub fn is_own_names_call(&self) -> bool {
        let Self::Call { callee, args, .. } = self else { return false };
        args.is_empty()
            && matches!(&**callee, Self::Name(name) if ["dir", "globals", "vars", "locals"].contains(&name.as_str()))
    }

    /// Whether a variable for which `is_wanted` holds occurs in it.
    pub fn mentions(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |term| is_found |= matches!(term, Self::Name(name) if is_wanted(name)));
        is_found
    }

    /// Replaces each term for which `replace` gives another, and looks no further inside that.
    pub fn rewrite(&mut self, replace: &mut impl FnMut(&Self) -> Option<Self>) {
        if let Some(new) = replace(self) {
            *self = new;
            return;
        }
        let inner: Vec<&mut Self> = match self {
            Self::Literal(_) | Self::Name(_) | Self::Unknowable => Vec::new(),
            Self::Attribute(owner, _) => vec![owner],
            Self::List(terms) | Self::Operation(_, terms) | Self::Opaque { references: terms, .. } => {
                terms.iter_mut().collect()
            }
            Self::Call { callee, args, keywords } => {
                let values = keywords.iter_mut().map(|(_, value)| value);
                [&mut **callee].into_iter().chain(args).chain(values).collect()
            }
            Self::Each { items, conditions, body, .. } => {
                [&mut **items, &mut **body].into_iter().chain(conditions).collect()
            }
        };
        inner.into_iter().for_each(|term| term.rewrite(replace));
    }

    /// Calls `visit` on this term and on every term inside it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Self)) {
        visit(self);
        match self {
            Self::Literal(_) | Self::Name(_) | Self::Unknowable => {}
            Self::Attribute(owner, _) => owner.walk(visit),
            Self::List(terms)
            | Self::Operation(_, terms)
            | Self::Opaque { digest: _, text: _, references: terms } => {
                terms.iter().for_each(|term| term.walk(visit));
            }
            Self::Call { callee, args, keywords } => {
                callee.walk(visit);
                args.iter().chain(keywords.iter().map(|(_, value)| value)).for_each(|term| term.walk(visit));
            }
            Self::Each { target: _, items, conditions, body } => {
                [&**items, &**body].into_iter().chain(conditions).for_each(|term| term.walk(visit));
            }
        }
    }
}
