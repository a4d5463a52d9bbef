//! A module's `__getattr__`, as the answers that it can give.

use super::Term;
use crate::surface::{IgnoreEq, Site};

/// The function that Python asks for a name which a module lacks.
pub const GETTER: &str = "__getattr__";

/// In a getter's terms, the variable that holds the name which is asked for.
pub const ASKED: &str = "<asked>";

#[derive(Debug, Default, PartialEq)]
pub struct Getter {
    /// The collections that it looks names up in. They are the same for every name, so each is worked out once.
    pub tables: Vec<Term>,
    /// In the order in which they are tried.
    pub answers: Vec<Answer>,
}

/// One `return` statement, with the getter's local variables replaced by their values.
///
/// ```python
/// if name in _RENAMED:                    # names: `_RENAMED`
///     new = _RENAMED[name]
///     return getattr(_core, new)          # values: `[getattr(_core, _RENAMED[name]) if name in _RENAMED]`
/// ```
#[derive(Debug, PartialEq)]
pub struct Answer {
    /// A collection of all the names that can lead here. `None` if no test limits them.
    pub names: Option<Term>,
    /// A list of what is returned for the asked name. It is empty where the statement is not reached.
    pub values: Term,
    /// What is returned, if that is one dotted name of the module, whatever is asked for.
    pub reference: Option<Term>,
    /// Whether a warning comes before it.
    pub warns: bool,
    pub site: IgnoreEq<Site>,
}

impl Getter {
    /// The variable that stands for one of `tables`.
    pub fn table_name(position: usize) -> String {
        format!("<table {position}>")
    }
}
