//! All that is kept of a Python file. Two summaries are equal when no caller could tell the files apart.

pub mod fold;
mod getter;
pub mod operations;
mod passing;
pub mod spelling;
mod term;
mod uses;

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use getter::{ASKED, Answer, GETTER, Getter};
pub use passing::{Callee, Forward, Handling, Keyword, Rest, Shim};
pub use term::{LoopTarget, Term};
pub use uses::{DUNDER_ALL, Enumerator, Use, Uses};

use crate::surface::api::{Access, Doc, OpCall, Shape, parent};
use crate::surface::{IgnoreEq, Kind, Param, Site, Type};

/// The name of the bindings that can bind any name: star imports and assignments to `globals()`.
pub const WILDCARD: &str = "*";

/// How a [`Registration`] is spelled, so that a search of the text finds each.
pub const REGISTRATIONS: [&str; 2] = [".command(", ".callback("];

/// The methods that give an instance its attributes.
pub const CONSTRUCTORS: [&str; 3] = ["__init__", "__post_init__", "__attrs_post_init__"];

/// Which module a file is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Location {
    pub module: Arc<str>,
    /// Whether it is an `__init__.py`.
    pub is_package: bool,
    pub is_stub: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Summary {
    pub scope: Scope,
    /// Those of its top level come first.
    pub patchers: Vec<Patcher>,
    /// These only excuse some other difference, so they put nothing in focus.
    pub registrations: IgnoreEq<Vec<Registration>>,
    pub op_calls: Vec<OpCall>,
    /// Whether it has a `__getattr__`, whose names need not be written in the file.
    pub has_getter: bool,
    pub deprecated: bool,
    /// The names in its tables of deprecations.
    pub deprecated_names: BTreeSet<String>,
    pub looks_like_tests: bool,
    /// Whether it defines no function or class, and so is there to pass on what it imports.
    pub is_facade: bool,
    pub uses: IgnoreEq<Uses>,
}

/// The statements of a module's top level, or of one of its functions, that give members to classes.
#[derive(Debug, PartialEq)]
pub struct Patcher {
    /// The function's own variables and definitions, as if it were a class of its name.
    pub locals: Option<Class>,
    /// Whether its own file runs it on import.
    pub runs_on_import: bool,
    pub patches: Vec<Patch>,
}

/// `Imported.member = value`, or the same with `setattr`.
#[derive(Debug, PartialEq)]
pub struct Patch {
    /// The name that the owner has where it is defined.
    pub class: String,
    pub owner: Term,
    /// A list of the members' names. A loop gives several.
    pub names: Term,
    /// A list of the value of each, where a loop's variable holds it.
    pub values: Option<Term>,
    /// The value as it is written, under no name.
    pub member: Binding,
}

/// What a module or a class body binds, in order.
#[derive(Debug, Default, PartialEq)]
pub struct Scope {
    pub bindings: Vec<Binding>,
    /// Whether any binding is for type checkers only.
    pub has_hints: bool,
    positions: IgnoreEq<FxHashMap<String, Vec<usize>>>,
}

#[derive(Debug, PartialEq)]
pub struct Binding {
    pub name: String,
    pub bound: Bound,
    pub reach: Reach,
    /// The innermost test that it stands under.
    pub condition: Option<Arc<Condition>>,
    /// Its number among all bindings of its file.
    pub serial: IgnoreEq<u32>,
    pub site: IgnoreEq<Site>,
}

/// The test of an `if` or `elif`, and which way it must go. That of a `try`, a loop or a `with` is unknowable.
#[derive(Debug, PartialEq)]
pub struct Condition {
    pub test: Term,
    pub holds: bool,
    pub outer: Option<Arc<Condition>>,
    /// How many conditions it is inside of.
    pub depth: usize,
}

/// An imported module, by its absolute name.
#[derive(Debug, Clone, PartialEq)]
pub struct ModulePath {
    absolute: String,
    /// How many of its parts are also those of the importing module.
    shared_parts: IgnoreEq<usize>,
}

/// Whether a statement runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Always,
    /// In the first branch, unless its test looks like one for the unusual case.
    Likely,
    Unlikely,
    /// Only type checkers see it.
    Never,
}

#[derive(Debug, PartialEq)]
pub enum Bound {
    Function(Box<Function>),
    Class(Box<Class>),
    /// `import a.b` binds the module `a`; `import a.b as c` binds `a.b`.
    Import {
        module: String,
        /// `a.b` in both.
        loaded: IgnoreEq<String>,
        reexport: bool,
    },
    From {
        module: ModulePath,
        name: String,
        purpose: Purpose,
    },
    Assign {
        value: Option<Box<Expression>>,
        annotation: Option<Type>,
    },
    /// `+=`, `.append()` and the like, as the value that results.
    Mutate(Term),
    Delete,
    Star {
        module: ModulePath,
    },
    /// Each of `names` is bound to `value`, by way of `globals()` or `setattr`.
    Generated {
        names: Box<Term>,
        value: Box<Term>,
    },
}

/// Why a name is imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// `import x as x`
    Reexport,
    Plain,
    /// The file uses it. An `__init__.py` also takes it from outside its own folder.
    OwnUse,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Expression {
    pub term: Term,
    pub text: IgnoreEq<String>,
    /// Whether it is evaluated only when it is first used, as in `type Alias = Name`.
    pub is_deferred: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Decorator {
    /// Its last name, with `import ... as` undone.
    pub name: String,
    pub term: Term,
}

#[derive(Debug, Default, PartialEq)]
pub struct Function {
    pub params: Vec<Parameter>,
    pub returns: Option<Type>,
    pub is_async: bool,
    pub decorators: Vec<Decorator>,
    pub doc: Option<Doc>,
    /// Whether it warns of deprecation on every call.
    pub warns: bool,
    pub overloads: Vec<Function>,
    /// Whether it is a property with a setter.
    pub settable: bool,
    /// Whether it returns `property(...)`, as a decorator may.
    pub makes_property: bool,
    /// Whether it returns its first argument, as a decorator that only registers does.
    pub returns_its_argument: bool,
    pub op_calls: Vec<String>,
    /// Each parameter with an alias, from `kwargs["real"] = kwargs.pop("alias")` in a function inside it.
    pub keyword_swaps: Vec<(String, String)>,
    /// The function defined inside it that it returns, as a decorator or a factory does.
    pub returned: Option<Box<Function>>,
    /// Whether it returns that as it is, and not as an argument of some call.
    pub returns_inner_itself: bool,
    /// The bare names of the classes that it returns or yields instances of.
    pub gives_instances_of: Vec<String>,
    pub replacements: Vec<Replacement>,
    /// Whether its body refuses every call.
    pub only_raises: bool,
    pub result: Shape,
    pub result_class: Option<Box<ResultClass>>,
    /// Set if it has `*args` or `**kwargs`.
    pub rest: Option<Box<Rest>>,
    pub shim: Option<Box<Shim>>,
    /// The `dataclass` or `attrs.define(...)` that it applies, as a decorator of classes may.
    pub record_maker: Option<Box<Term>>,
    /// The members that it gives to the class that it is given, or that the function which it returns is.
    pub installs: Option<Box<Patcher>>,
    /// Set if it is a module's `__getattr__`, or is made to be one.
    pub getter: Option<Box<Getter>>,
}

/// The one class whose instances a function is seen to give.
#[derive(Debug, Clone, PartialEq)]
pub struct ResultClass {
    pub class: Term,
    pub access: Access,
}

/// As it is written: its default has not been resolved.
#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub ty: Option<Box<Type>>,
    pub default: Option<Box<Expression>>,
    pub site: IgnoreEq<Site>,
}

/// `if param is sentinel: param = value`, before any other use of the parameter.
#[derive(Debug, PartialEq)]
pub struct Replacement {
    pub param: String,
    /// `None` where any false value is replaced, as in `param = param or value`.
    pub sentinel: Option<Term>,
    pub value: Term,
}

/// `app.command()(function)`: a decorator that is applied by a statement of its own.
#[derive(Debug)]
pub struct Registration {
    pub decorator: Term,
    pub function: Term,
}

#[derive(Debug, Default, PartialEq)]
pub struct Class {
    pub name: String,
    pub bases: Vec<Term>,
    pub keywords: Vec<(String, Term)>,
    pub decorators: Vec<Decorator>,
    /// The functions that later statements of its module call with it alone.
    pub installers: Vec<Term>,
    pub doc: Option<Doc>,
    pub scope: Scope,
    /// What its methods assign to `self`, by name.
    pub attributes: Vec<(String, Attribute)>,
    /// The methods that its constructors always call on `self`, however indirectly.
    pub helpers: Vec<String>,
    /// For `class Box[T, U = int]`, whether each parameter has a default. `None` with `*Ts` or `**P`.
    pub type_params: Option<Vec<bool>>,
    /// Their names, which its bases and its body can use.
    pub type_variables: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Attribute {
    /// Where a constructor assigns it, or else some method.
    pub site: IgnoreEq<Site>,
    /// The methods that assign it.
    pub methods: Vec<String>,
    /// The bare names of the classes that the constructor gives it an instance of.
    pub classes: BTreeSet<String>,
    /// The same as it is written, if there is only one.
    pub class: Option<Box<ResultClass>>,
}

impl Summary {
    /// The dotted names that its import statements may load as modules.
    pub fn imported_modules(&self) -> impl Iterator<Item = String> {
        self.scope.bindings.iter().filter_map(Binding::imported)
    }

    /// Whether it has an `__all__` that may not be empty.
    pub fn lists_names(&self) -> bool {
        self.scope.named(DUNDER_ALL).any(|binding| binding.value() != Some(&Term::List(Vec::new())))
    }
}

impl Location {
    /// Where its relative imports start.
    pub fn package(&self) -> &str {
        if self.is_package { &self.module } else { parent(&self.module) }
    }
}

impl Patcher {
    /// As [`Scope::number`].
    pub fn number(&mut self, last: &mut u32) {
        self.locals.iter_mut().for_each(|locals| locals.scope.number(last));
        for patch in &mut self.patches {
            *last += 1;
            patch.member.serial = IgnoreEq(*last);
        }
    }
}

impl Condition {
    const MAX_DEPTH: usize = 32;

    /// Whether tests that are nested in this one are left out, so that what stands under it may have more.
    pub fn is_deepest(&self) -> bool {
        self.depth + 1 == Self::MAX_DEPTH
    }

    /// From the innermost outwards.
    pub fn chain(innermost: &Option<Arc<Self>>) -> impl Iterator<Item = &Self> {
        std::iter::successors(innermost.as_deref(), |condition| condition.outer.as_deref())
    }
}

impl ModulePath {
    pub fn new(absolute: String, importer: &Location) -> Self {
        let pairs = absolute.split('.').zip(importer.module.split('.'));
        let shared_parts = pairs.take_while(|(part, own)| part == own).count();
        Self { absolute, shared_parts: IgnoreEq(shared_parts) }
    }

    /// The parts that the importing file must spell. The others exist as long as that file does.
    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.absolute.split('.').skip(*self.shared_parts).filter(|part| !part.is_empty())
    }
}

impl Deref for ModulePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.absolute
    }
}

impl Scope {
    pub fn is_empty(&self) -> bool {
        self.bindings.is_empty()
    }

    /// Gives each binding its serial, counting on from `last`.
    pub fn number(&mut self, last: &mut u32) {
        self.bindings.shrink_to_fit();
        for binding in &mut self.bindings {
            *last += 1;
            binding.serial = IgnoreEq(*last);
            match &mut binding.bound {
                Bound::Class(class) => class.scope.number(last),
                Bound::Function(function) => {
                    function.installs.iter_mut().for_each(|installs| installs.number(last))
                }
                _ => {}
            }
        }
    }

    pub fn push(&mut self, binding: Binding) {
        // Nearly every name is bound once.
        self.positions
            .0
            .entry(binding.name.clone())
            .or_insert_with(|| Vec::with_capacity(1))
            .push(self.bindings.len());
        self.has_hints |= binding.reach == Reach::Never;
        self.bindings.push(binding);
    }

    /// The positions of the bindings of a name, ascending.
    pub fn positions(&self, name: &str) -> &[usize] {
        self.positions.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Binding> {
        self.positions(name).iter().map(|&at| &self.bindings[at])
    }

    pub fn last_mut(&mut self, name: &str) -> Option<&mut Binding> {
        let at = *self.positions(name).last()?;
        self.bindings.get_mut(at)
    }
}

impl Binding {
    pub fn is_wildcard(&self) -> bool {
        self.name == WILDCARD
    }

    pub fn makes_a_class(&self) -> bool {
        matches!(self.bound, Bound::Class(_)) || self.value().and_then(Term::tuple_fields).is_some()
    }

    /// If it is an import, the dotted name that it may load as a module.
    pub fn imported(&self) -> Option<String> {
        match &self.bound {
            Bound::Import { loaded, .. } => Some(loaded.0.clone()),
            Bound::From { module, name, .. } => Some(format!("{}.{name}", &**module)),
            Bound::Star { module } => Some(module.to_string()),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<&Term> {
        match &self.bound {
            Bound::Assign { value, .. } => value.as_ref().map(|value| &value.term),
            Bound::Mutate(term) => Some(term),
            _ => None,
        }
    }
}

impl Parameter {
    /// Without its default.
    pub fn bare(&self) -> Param {
        Param { ty: self.ty.as_deref().cloned(), ..Param::new(&self.name, self.kind, self.site.0.clone()) }
    }
}

impl Function {
    pub fn has_decorator(&self, names: &[&str]) -> bool {
        self.decorators.iter().any(|decorator| names.contains(&decorator.name.as_str()))
    }

    /// Whether it is declared by overloads alone, as in a stub.
    pub fn is_overload(&self) -> bool {
        self.has_decorator(&["overload"])
    }
}
