//! A package's public names and what each stands for, whether read from source or from `API.spec`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::signature::{Aside, Signature, Site, Type};
use super::value::Value;

#[derive(Debug, Clone, Default)]
pub struct Api {
    /// By dotted name. Aliases share one object; a class's members are inside it.
    pub objects: BTreeMap<String, Arc<Object>>,
    /// By the module's name.
    pub uncertain_exports: BTreeMap<String, UncertainExports>,
    /// The modules that are deprecated as a whole.
    pub deprecated_modules: BTreeSet<String>,
    pub op_calls: Vec<OpCall>,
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
    /// Where a class's constructor is written.
    pub constructor: Option<Site>,
    /// Only the annotations of `signature` are known, as in a `.annotations` spec.
    pub annotations_only: bool,
    pub overloads: Vec<(Signature, Option<Type>)>,
    /// Of a function's result, or of an attribute.
    pub returns: Option<Type>,
    pub is_async: bool,
    pub deprecated: bool,
    pub doc: Option<Doc>,
    /// What stands between callers and the source, if something does. When this changes, nothing can be said.
    pub origin: Option<String>,
    /// The ops that its body calls.
    pub op_calls: Vec<String>,
    /// Its other definitions, for other platforms or Python versions.
    pub variants: Vec<Arc<Object>>,
    /// Set where a module makes it by calling one of the package's classes.
    pub instance_of: Option<Instance>,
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
    Namespace(BTreeMap<String, Arc<Object>>),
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
    /// Attributes that exist without being public members, since only some other method assigns them.
    pub late_attributes: BTreeSet<String>,
    /// Every class that it derives from, by its own name, with whether callers can name it.
    pub ancestors: BTreeMap<String, bool>,
    /// What a subclass must implement, private methods included.
    pub abstract_methods: BTreeMap<String, Site>,
    /// The ancestors that are out of sight, and may have any member.
    pub unknown_bases: Vec<String>,
    /// Whether it answers for any attribute, with `__getattr__`.
    pub dynamic: bool,
    /// Whether instances can be keys. `None` where a decorator or a base out of sight decides.
    pub hashable: Option<bool>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub object: Arc<Object>,
    pub inherited: bool,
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

/// A direct call such as `_C_ops.blur(x, 0)`.
#[derive(Debug, Clone, PartialEq)]
pub struct OpCall {
    /// As it is called: `blur`, `blur_` or `sparse_blur`.
    pub op: String,
    /// For each argument, its name if it is a plain variable. `None` with keywords or unpacking.
    pub arguments: Option<Vec<Option<String>>>,
    /// The function that makes the call.
    pub caller: String,
    pub site: Aside<Site>,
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
            is_async: false,
            deprecated: false,
            doc: None,
            origin: None,
            op_calls: Vec::new(),
            variants: Vec::new(),
            instance_of: None,
        }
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

    /// What is inside a class or a namespace, each with whether it is inherited.
    pub fn members(&self) -> Vec<(&str, &Arc<Object>, bool)> {
        match &self.kind {
            Kind::Class(class) => class
                .members
                .iter()
                .map(|(name, member)| (name.as_str(), &member.object, member.inherited))
                .collect(),
            Kind::Namespace(members) => {
                members.iter().map(|(name, object)| (name.as_str(), object, false)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn member(&self, name: &str) -> Option<&Arc<Object>> {
        match &self.kind {
            Kind::Class(class) => class.members.get(name).map(|member| &member.object),
            Kind::Namespace(members) => members.get(name),
            _ => None,
        }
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

/// The last part of a dotted name.
pub fn last_part(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

/// All but the last part of a dotted name.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(parent, _)| parent)
}
