//! A package's public names and what each stands for, whether read from source or from `API.spec`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub use super::calls::{Accepted, Access, HandedOut, Shape, Sight};
use super::guard::Guard;
use super::signature::{IgnoreEq, Signature, Site, Type};
use super::value::Value;

/// The class whose methods pair with ops.
pub const TENSOR_CLASS: &str = "Tensor";

#[derive(Debug, Clone, Default)]
pub struct Api {
    /// By dotted name. Aliases share one object; a class's members are inside it.
    pub objects: BTreeMap<String, Arc<Object>>,
    /// By the module's name.
    pub uncertain_exports: BTreeMap<String, UncertainExports>,
    /// The modules that are deprecated as a whole.
    pub deprecated_modules: BTreeSet<String>,
    /// Those of `objects` that were public at base, and can now only still be imported.
    pub no_longer_public: BTreeSet<String>,
    /// The names that were public at base and can still be imported, but that `__all__` leaves out.
    pub left_out_of_all: BTreeSet<String>,
    /// Those of `objects` that an `__init__.py` or an `__all__` exports.
    pub exported: BTreeMap<String, Export>,
    /// Those of `objects` that are public although their module's `__all__` leaves them out.
    pub outside_all: BTreeSet<String>,
    /// By the module's name.
    pub unread_getters: BTreeMap<String, Arc<UnreadGetter>>,
    /// The classes that `objects` hand out and that callers cannot name, by identity.
    pub private_classes: BTreeMap<String, Arc<Object>>,
    pub op_calls: Vec<OpCall>,
}

/// What can be seen of a module's `__getattr__` that may serve any name.
#[derive(Debug, Clone, PartialEq)]
pub struct UnreadGetter {
    pub site: Site,
    /// What cannot be worked out, without the contents of its tables.
    pub doubt: String,
    /// The names in its tables.
    pub words: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Export {
    /// By an `__init__.py` that has no `__all__`, or by a package that is one file.
    Init,
    DunderAll,
}

/// An `__all__` that cannot be worked out in full.
#[derive(Debug, Clone)]
pub struct UncertainExports {
    pub site: Site,
    /// The parts that are not known.
    pub doubt: String,
    /// The names that it surely has.
    pub listed: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Object {
    /// The name that it was defined under.
    pub name: String,
    pub kind: Kind,
    pub site: Site,
    /// Of a function or a constructor, without the receiver. `None` where unknown.
    pub signature: Option<Signature>,
    /// Set where calls must fit more than `signature` shows, or need not fit all of it.
    pub accepted: Option<Arc<Accepted>>,
    /// Where a class's constructor is written.
    pub constructor: Option<Site>,
    /// Only the annotations of `signature` are known, as in a `.annotations` spec.
    pub annotations_only: bool,
    pub overloads: Vec<(Signature, Option<Type>)>,
    /// Of a function's result, or of an attribute.
    pub returns: Option<Type>,
    /// The bare names of the classes that a body is seen to make for it.
    pub gives_instances_of: Vec<String>,
    /// Set if it gives instances of a class that callers cannot name.
    pub hands_out: Option<Box<HandedOut>>,
    pub result: Shape,
    /// The names of its decorators that may change what a call gives back.
    pub decorators: Vec<String>,
    /// Whether only a stub or a `TYPE_CHECKING` import says that it exists.
    pub is_only_hinted: bool,
    pub calls: Calls,
    pub is_async: bool,
    pub deprecated: bool,
    pub doc: Option<Doc>,
    /// What stands between callers and the source, if something does. When this changes, nothing can be said.
    pub origin: Option<Origin>,
    /// The ops that its body calls.
    pub op_calls: Vec<String>,
    /// Empty unless it is bound under a condition. Then these are all of its definitions, itself first.
    pub variants: Vec<Variant>,
    /// Set where a module makes it by calling one of the package's classes.
    pub instance_of: Option<Instance>,
    /// Whether it is added to its class from outside, so that sharing an op's name says nothing.
    pub is_patched_on: bool,
    /// Whether it is a method in the place of a base's property, which is a slip that breaks the base's callers.
    pub hides_a_property: bool,
}

/// What comes of calling an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    Work,
    /// Its body only raises, but a decorator may supply what runs.
    MayWork,
    /// Its body only raises. It may be a hook, which subclasses override.
    OnlyRaise,
    /// Its metaclass raises, so callers cannot make instances.
    AreRefused,
    /// It is a command of click or typer. Its parameters are filled in from the command line.
    ComeFromCommandLine,
}

#[derive(Debug, Clone)]
pub struct Variant {
    pub guard: Guard,
    pub object: Arc<Object>,
}

/// What stands between an object's callers and its source.
#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    /// It is out of sight, under this dotted name.
    Outside(String),
    /// `__all__` lists it, and nothing binds it.
    Unbound,
    /// Its definition depends on itself.
    Itself,
    /// A loop or a call binds it, to this value.
    Generated(Value),
    /// It is the result of a call. If the callee returns a function, these are that one's parameters.
    Computed {
        call: Value,
        returned_params: Option<Vec<String>>,
    },
    /// A call makes a class of these fields or members.
    ClassOf(Value),
    /// A decorator puts a function with these parameters in its place.
    Wrapper(Vec<String>),
    ContextManager,
    /// Its `__init__` or `__new__` is assigned, not written.
    ComputedMethod(&'static str),
    /// Its constructor is that of this base, which is out of sight.
    ConstructorOf(OutsideClass),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Outside(dotted) => f.write_str(dotted),
            Self::Unbound => f.write_str("nothing that binds it"),
            Self::Itself => f.write_str("itself"),
            Self::Generated(value) => write!(f, "generated by {value}"),
            Self::Computed { call, returned_params: None } => write!(f, "{call}"),
            Self::Computed { call, returned_params: Some(params) } => {
                write!(f, "{call}, which returns a function of ({})", params.join(", "))
            }
            Self::ClassOf(value) => write!(f, "a class of {value}"),
            Self::Wrapper(params) => write!(f, "a wrapper that takes ({})", params.join(", ")),
            Self::ContextManager => f.write_str("a generator made into a context manager"),
            Self::ComputedMethod(method) => write!(f, "a computed `{method}`"),
            Self::ConstructorOf(base) => write!(f, "the constructor of {}", *base.label),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Instance {
    pub class: Arc<Object>,
    /// If not, the class's members are public only through its instances.
    pub is_class_public: bool,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Module,
    /// Another name for a private module, which so becomes public.
    Namespace(Namespace),
    Function,
    Method(Receiver),
    Property {
        settable: bool,
    },
    Class(Class),
    EnumMember(Value),
    /// A constant, a variable or an instance.
    Attribute {
        storage: Storage,
        callable: Callable,
    },
    /// It exists, and nothing more is known.
    Unknown,
    /// Its file cannot be read, which is reported once for the file.
    Unreadable,
}

#[derive(Debug, Clone)]
pub struct Namespace {
    pub members: BTreeMap<String, Arc<Object>>,
    /// The module's other names, which callers can reach although it does not export them.
    pub unexported: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Instance,
    Class,
    Static,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// In a module or a class body.
    Declared,
    /// Assigned to `self` in the constructor.
    Instance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Callable {
    No,
    Maybe,
}

#[derive(Debug, Clone, Default)]
pub struct Class {
    /// The public members, inherited ones included.
    pub members: BTreeMap<String, Member>,
    /// Attributes that exist without being public members, since a standard base or some other method assigns them.
    pub late_attributes: BTreeSet<String>,
    /// What it is known by in both revisions, wherever it is defined or exported.
    pub identity: String,
    /// Every class that it derives from, by identity.
    pub ancestors: BTreeMap<String, Base>,
    /// What a subclass must implement, private methods included.
    pub abstract_methods: BTreeMap<String, Site>,
    /// The ancestors that are out of sight, and may have any member.
    pub unknown_bases: Vec<OutsideClass>,
    /// Whether it answers for any attribute, with `__getattr__`.
    pub dynamic: bool,
    /// Whether instances can be keys. `None` where a decorator or a base out of sight decides.
    pub hashable: Option<bool>,
    /// How many type arguments it can be given. `None` where that cannot be told.
    pub type_arguments: Option<RangeInclusive<usize>>,
    /// How many fields it has, if it is a named tuple.
    pub tuple_length: Option<usize>,
}

/// A class that is out of sight. Its package may offer it under several paths.
#[derive(Debug, Clone, PartialEq)]
pub struct OutsideClass {
    pub identity: String,
    pub label: IgnoreEq<String>,
}

#[derive(Debug, Clone)]
pub struct Base {
    /// Its name, for people.
    pub label: String,
    /// Whether one of the packages that are read defines it.
    pub is_own: bool,
    /// Whether its own module, or a package above that, exports it.
    pub is_public: bool,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub object: Arc<Object>,
    pub inherited: bool,
}

impl Member {
    pub fn own(object: Arc<Object>) -> Self {
        Self { object, inherited: false }
    }
}

#[derive(Debug, Clone)]
pub enum Doc {
    Text(Arc<str>),
    /// As in a spec.
    Hash(String),
}

/// Docstrings are equal when their words are.
impl PartialEq for Doc {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text() || self.text().split_whitespace().eq(other.text().split_whitespace())
    }
}

impl Doc {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Hash(hash) => hash,
        }
    }
}

/// The Python names that the build gives to an op.
#[derive(Debug, Clone, PartialEq)]
pub struct NativeBinding {
    pub op: String,
    /// Dotted public names.
    pub names: Vec<String>,
    /// Each parameter with another keyword for it.
    pub aliases: Vec<(String, String)>,
}

/// A use of an op in a function's body.
#[derive(Debug, Clone, PartialEq)]
pub struct OpCall {
    /// As it is called: `blur`, `blur_` or `sparse_blur`.
    pub op: String,
    /// For each argument, its name if it is a plain variable. `None` with keywords or unpacking.
    pub arguments: Option<Vec<Option<String>>>,
    /// Whether the op is only named in a string, to a method that adds it to a program.
    pub is_by_name: bool,
    /// The function that makes the call.
    pub caller: String,
    pub site: IgnoreEq<Site>,
}

impl Object {
    pub fn new(name: impl Into<String>, kind: Kind, site: Site) -> Self {
        Self {
            name: name.into(),
            kind,
            site,
            signature: None,
            constructor: None,
            annotations_only: false,
            overloads: Vec::new(),
            returns: None,
            gives_instances_of: Vec::new(),
            hands_out: None,
            result: Shape::NoBody,
            decorators: Vec::new(),
            is_only_hinted: false,
            accepted: None,
            calls: Calls::Work,
            is_async: false,
            deprecated: false,
            doc: None,
            origin: None,
            op_calls: Vec::new(),
            variants: Vec::new(),
            instance_of: None,
            is_patched_on: false,
            hides_a_property: false,
        }
    }

    /// The first of `variants`, standing for them all. `None` if there is none.
    pub fn of_variants(variants: Vec<Variant>) -> Option<Arc<Self>> {
        match &variants[..] {
            [] => None,
            [only] if only.guard == Guard::ALWAYS => Some(only.object.clone()),
            [first, ..] => {
                let first = Self::clone(&first.object);
                Some(Arc::new(Self { variants, ..first }))
            }
        }
    }

    pub fn is_generator(&self) -> bool {
        self.result.is_generator()
    }

    /// Changes each signature that describes its calls.
    pub fn change_signatures(&mut self, change: impl Fn(&mut Signature)) {
        let accepted = self.accepted.as_mut().map(Arc::make_mut);
        let hidden =
            accepted.into_iter().flat_map(|all| [&mut all.signature].into_iter().chain(&mut all.by_new));
        self.signature.iter_mut().chain(hidden).for_each(change);
    }

    pub fn class(&self) -> Option<&Class> {
        match &self.kind {
            Kind::Class(class) => Some(class),
            _ => None,
        }
    }

    /// Its class, if it is an instance of one that callers cannot name.
    pub fn private_class(&self) -> Option<&Arc<Object>> {
        self.instance_of.as_ref().filter(|instance| !instance.is_class_public).map(|instance| &instance.class)
    }

    /// The bare names of the classes that it gives or holds instances of: by its annotation, its body or its value.
    pub fn given_classes(&self) -> impl Iterator<Item = &str> {
        self.result_texts().flat_map(class_names_in)
    }

    /// All that [`Self::given_classes`] is made from.
    pub fn result_texts(&self) -> impl Iterator<Item = &str> {
        let types = self.overloads.iter().map(|(_, returns)| returns).chain([&self.returns]).flatten();
        let own = self.instance_of.iter().map(|instance| &instance.class.name);
        types.map(|ty| &ty.canonical).chain(&self.gives_instances_of).chain(own).map(String::as_str)
    }

    /// What is inside a class or a namespace, each with whether it is inherited.
    pub fn members(&self) -> Vec<(&str, &Arc<Object>, bool)> {
        match &self.kind {
            Kind::Class(class) => class
                .members
                .iter()
                .map(|(name, member)| (name.as_str(), &member.object, member.inherited))
                .collect(),
            Kind::Namespace(namespace) => {
                namespace.members.iter().map(|(name, object)| (name.as_str(), object, false)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn member(&self, name: &str) -> Option<&Arc<Object>> {
        match &self.kind {
            Kind::Class(class) => class.members.get(name).map(|member| &member.object),
            Kind::Namespace(namespace) => namespace.members.get(name),
            _ => None,
        }
    }
}

impl Class {
    /// Its instances are plain dictionaries: it has keys and no members, and a call checks nothing.
    pub fn is_typed_dict(&self) -> bool {
        self.ancestors.contains_key("typing:TypedDict")
    }
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Module | Self::Namespace(_) => "module",
            Self::Function => "function",
            Self::Method(Receiver::Instance) => "method",
            Self::Method(Receiver::Class) => "classmethod",
            Self::Method(Receiver::Static) => "staticmethod",
            Self::Property { .. } => "property",
            Self::Class(_) => "class",
            Self::EnumMember(_) => "enum-member",
            Self::Attribute { .. } => "attribute",
            Self::Unknown | Self::Unreadable => "unknown",
        }
    }
}

impl Api {
    /// Every public name, members included, in order.
    pub fn flatten(&self) -> Vec<(String, &Arc<Object>)> {
        let mut pending: Vec<_> = self.objects.iter().map(|(name, object)| (name.clone(), object)).collect();
        let mut all = Vec::new();
        while let Some((name, object)) = pending.pop() {
            let members = object.private_class().unwrap_or(object).members();
            pending
                .extend(members.into_iter().map(|(member, object, _)| (format!("{name}.{member}"), object)));
            all.push((name, object));
        }
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all
    }
}

/// The capitalised words of an annotation.
pub fn class_names_in(annotation: &str) -> impl Iterator<Item = &str> {
    let words = annotation.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| is_class_name(word))
}

pub fn is_class_name(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn is_dunder(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

/// Whether `__word__` is the method of a binary operator, such as `add`, `radd` or `iadd`.
pub fn is_operator(word: &str) -> bool {
    const WORDS: &str = "add sub mul matmul truediv floordiv mod divmod pow and or xor lshift rshift";
    WORDS.split(' ').any(|known| matches!(word.strip_suffix(known), Some("" | "r" | "i")))
}

/// Whether it is like `__name`, and unlike `__name__`.
pub fn is_class_private(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

/// The last part of a dotted name.
pub fn last_part(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

/// All but the last part of a dotted name.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(parent, _)| parent)
}

/// The first part of a dotted name.
pub fn root(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// A dotted name, then each name that it is inside of.
pub fn with_owners(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0))
}
