//! What a function does with the arguments that its header does not name.

use super::Term;

/// The uses of one function's `*args` and `**kwargs`.
#[derive(Debug, Default, PartialEq)]
pub struct Rest {
    /// The keywords that the body names, in order.
    pub keywords: Vec<Keyword>,
    pub forwards: Vec<Forward>,
    /// Whether `args` is also used in some other way.
    pub args_escape: bool,
    /// Whether `kwargs` is, so that any keyword may be read, added or taken out unseen.
    pub kwargs_escape: bool,
    /// Whether it raises for the keywords that are left, as in `if kwargs: raise TypeError`.
    pub refuses_others: bool,
}

#[derive(Debug, PartialEq)]
pub struct Keyword {
    pub name: String,
    pub handling: Handling,
    /// The second argument of `pop`, `get` or `setdefault`.
    pub default: Option<Term>,
    /// Whether every call without it raises.
    pub is_required: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Handling {
    /// `kwargs["a"] = 1`
    Supplied,
    /// `kwargs.get("a")`, `kwargs["a"]`, `"a" in kwargs` and `kwargs.setdefault("a", 1)`
    Read,
    /// `kwargs.pop("a")` and `del kwargs["a"]`
    Taken,
}

/// A call that passes on `*args`, `**kwargs` or both.
#[derive(Debug, PartialEq)]
pub struct Forward {
    pub callee: Callee,
    /// How many arguments it passes by position itself. `None` if it unpacks some other sequence.
    pub positional: Option<usize>,
    pub keywords: Vec<String>,
    pub has_args: bool,
    pub has_kwargs: bool,
    /// Whether it unpacks some other mapping too.
    pub has_other_keywords: bool,
}

#[derive(Debug, PartialEq)]
pub enum Callee {
    /// A dotted name of the module.
    Named(Term),
    /// `self.name` or `cls.name`
    OwnMember(String),
    /// A method of an instance of this class, which the function makes or its `self` holds.
    MethodOf {
        class: Term,
        name: String,
    },
    /// `self.attribute.name`, until the class of that attribute is known.
    MethodOfAttribute {
        attribute: String,
        name: String,
    },
    /// `super().name`
    Inherited(String),
    /// `cls`
    OwnClass,
    Unknown,
}

/// What a decorator's wrapper accepts that the decorated function does not.
#[derive(Debug, Default, PartialEq)]
pub struct Shim {
    /// The keywords that it takes out of `**kwargs`.
    pub keywords: Vec<String>,
    /// The decorator's own parameters that name such keywords, as `old` does in `rename(old, new)`.
    pub naming_params: Vec<String>,
    /// Whether it turns positional arguments into keywords.
    pub names_positions: bool,
}
