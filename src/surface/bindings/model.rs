//! What a compiled module offers to Python, whichever tool binds it.

use crate::surface::api::Receiver;
use crate::surface::{Kind, Site};

/// One file that a reader is given.
#[derive(Debug, Clone, Copy)]
pub struct NativeFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NativeModule {
    /// The last part of its name, as its source has it. `None` where the build gives it.
    pub name: Option<String>,
    pub site: Site,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub name: String,
    pub site: Site,
    pub kind: ItemKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ItemKind {
    /// With more than one form, it is overloaded. A class's constructor is called `__init__`.
    Function {
        receiver: Option<Receiver>,
        forms: Vec<Form>,
    },
    Property {
        is_settable: bool,
    },
    /// Each base by its dotted name from the top of the module, or as `builtins.ValueError`.
    Class {
        bases: Vec<String>,
        items: Vec<Item>,
    },
    Submodule(Vec<Item>),
    /// A constant, or a member of an enum.
    Value,
    /// Another name for this item of the same owner.
    Alias(String),
    /// A statement that binds something whose name cannot be read, as it is spelled. The item's name is empty.
    Computed(String),
}

/// One way to call a function.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Form {
    /// Without the receiver. `None` where they cannot be seen.
    pub params: Option<Vec<NativeParam>>,
    /// The `def` line that its documentation gives, which nothing checks against `params`.
    pub advertised: Option<String>,
    pub is_async: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NativeParam {
    /// One that has no name is positional-only, and is called `arg0`, `arg1` and so on.
    pub name: String,
    pub kind: Kind,
    pub default: Option<NativeDefault>,
    pub site: Site,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NativeDefault {
    /// A literal, in Python's spelling.
    Python(String),
    /// Any other expression, as it is spelled. If it changes, its value may or may not have.
    Native(String),
}
