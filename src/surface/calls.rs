//! What a call takes and gives back, beyond what a header says.

use super::signature::Signature;

/// The arguments that a function or a constructor really takes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Accepted {
    /// Its own parameters, with those behind `*args`, `**kwargs` and decorators in their place.
    pub signature: Signature,
    /// How much of what becomes of `**kwargs` could be followed.
    pub sight: Sight,
    /// Keywords that a call may pass, although nothing says that they are meant for callers.
    pub tolerated: Vec<String>,
    /// The parameters of `signature` that only a name or a base out of sight speaks for.
    pub guessed: Vec<String>,
    /// Whether a decorator lets its keyword-only parameters be passed by position.
    pub takes_keywords_by_position: bool,
    /// Of a class's `__new__`, which a call must fit as well as `__init__`.
    pub by_new: Option<Signature>,
}

/// The later ones say less.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    #[default]
    Whole,
    /// They go to a function that is out of sight.
    EndsAtCallee,
    /// They are used as a dictionary, so any keyword may be read.
    EndsInBody,
}

/// What kind of value a call gives back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// There is nothing to go by: it is a stub or a hook, or only raises.
    #[default]
    NoBody,
    /// Only running it would tell.
    Computed,
    Generator,
    /// A generator that only passes on what some call gives, with `yield from`.
    Delegation,
    /// What `iter`, `map` or a generator expression gives.
    Iterator,
    Nothing,
    /// `self`, so that calls can be chained.
    Receiver,
    Truth,
    Number,
    Text,
    Bytes,
    List,
    /// With its length, if that is fixed.
    Tuple(Option<u16>),
    Dict,
    Set,
}

/// A class that callers cannot name, and get instances of all the same.
#[derive(Debug, Clone, PartialEq)]
pub struct HandedOut {
    pub identity: String,
    pub access: Access,
}

/// How a caller gets from a result to an instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Itself,
    /// It is in a list, or an iterator gives it.
    Item,
    /// `with` gives it.
    Entered,
}

impl Accepted {
    pub fn exactly(signature: Signature) -> Self {
        Self { signature, ..Self::default() }
    }
}

impl Shape {
    pub fn is_generator(self) -> bool {
        matches!(self, Self::Generator | Self::Delegation)
    }
}
