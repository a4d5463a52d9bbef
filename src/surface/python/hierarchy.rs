//! A class's resolution order, and what is known of the standard library's classes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resolve::Resolver;
use super::summary::{Bound, Reach};
use super::target::{Found, Point, Target};
use super::term::Term;
use crate::surface::api::last_part;

#[derive(Clone)]
pub(super) enum Ancestor<'a> {
    Class(Found<'a>),
    /// By its dotted name.
    Outside(String),
}

impl Ancestor<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Class(found) => &found.binding.name,
            Self::Outside(dotted) => match last_part(dotted) {
                "IOError" | "EnvironmentError" => "OSError",
                name @ ("List" | "Dict" | "Set" | "Tuple") if dotted.starts_with("typing") => {
                    ["list", "dict", "set", "tuple"]
                        .into_iter()
                        .find(|lower| lower.eq_ignore_ascii_case(name))
                        .unwrap_or(name)
                }
                name => name,
            },
        }
    }

    /// Its name, after its package if that is another's: `torch.Module` is not `flax.Module`.
    pub fn label(&self) -> String {
        match self {
            Self::Outside(dotted)
                if dotted.contains('.')
                    && self.may_have_members()
                    && !super::objects::is_standard(dotted) =>
            {
                format!("{}.{}", super::location::root(dotted), self.name())
            }
            _ => self.name().to_owned(),
        }
    }

    fn key(&self) -> (usize, &str) {
        match self {
            Self::Class(found) => (std::ptr::from_ref(found.binding).addr(), ""),
            Self::Outside(dotted) => (0, dotted),
        }
    }

    /// Whether it is a marker that adds neither members nor a constructor.
    pub fn is_empty_base(&self) -> bool {
        matches!(self, Self::Outside(_)) && matches!(self.name(), "object" | "ABC" | "Generic" | "Protocol")
    }

    pub fn is_builtin_exception(&self) -> bool {
        matches!(self, Self::Outside(dotted) if dotted.starts_with("builtins.") && ["Error", "Exception", "Warning"].iter().any(|end| dotted.ends_with(end)))
    }

    pub fn is_enum_base(&self) -> bool {
        matches!(self, Self::Outside(_))
            && matches!(self.name(), "Enum" | "IntEnum" | "StrEnum" | "ReprEnum" | "Flag" | "IntFlag")
    }

    /// Whether a member that the package's classes lack could come from it.
    pub fn may_have_members(&self) -> bool {
        let is_record = matches!(self.name(), "NamedTuple" | "TypedDict" | "str" | "int");
        matches!(self, Self::Outside(_))
            && !(self.is_empty_base() || self.is_builtin_exception() || self.is_enum_base() || is_record)
    }

    /// The ancestors of a class of the standard library.
    pub fn standard_ancestors(&self) -> Vec<&'static str> {
        let nearer: &[&str] = match self.name() {
            _ if matches!(self, Self::Class(_)) => &[],
            "KeyError" | "IndexError" => &["LookupError"],
            "NotImplementedError" | "RecursionError" => &["RuntimeError"],
            "ModuleNotFoundError" => &["ImportError"],
            "ZeroDivisionError" | "OverflowError" => &["ArithmeticError"],
            "FileNotFoundError" | "FileExistsError" | "PermissionError" | "TimeoutError"
            | "ConnectionError" => &["OSError"],
            "JSONDecodeError" | "UnicodeError" => &["ValueError", "Exception"],
            "IntEnum" | "IntFlag" => &["Enum", "Flag", "int"],
            "StrEnum" => &["Enum", "str"],
            "Flag" => &["Enum"],
            "NamedTuple" => &["tuple"],
            "OrderedDict" | "defaultdict" | "Counter" | "dict" => &["dict", "MutableMapping", "Mapping"],
            "MutableMapping" => &["Mapping"],
            "MutableSequence" | "list" => &["MutableSequence", "Sequence"],
            name if name.ends_with("Warning") => &["Warning"],
            _ => &[],
        };
        let general: &[&str] = if self.is_builtin_exception() && self.name() != "BaseException" {
            &["Exception", "BaseException"]
        } else {
            &[]
        };
        [nearer, general].concat()
    }
}

impl<'a> Resolver<'a> {
    /// The class itself, then its ancestors in Python's order.
    pub fn lineage(&self, class: Found<'a>) -> Arc<[Ancestor<'a>]> {
        let compute = || {
            let terms = class.class().map_or(&[][..], |(class, _)| &class.bases);
            let bases: Vec<_> = terms.iter().map(|base| self.base(base, class.point)).collect();
            let of_base = |base: &Ancestor<'a>| match base {
                Ancestor::Class(found) => self
                    .depth
                    .through(found.binding, || self.lineage(*found))
                    .unwrap_or_else(|| Arc::new([Ancestor::Outside("...".to_owned())])),
                outside => Arc::new([outside.clone()]),
            };
            let lineages: Vec<_> = bases.iter().map(of_base).collect();
            if !self.may_inherit(lineages.iter().map(|lineage| lineage.len()).sum()) {
                return Arc::from([Ancestor::Class(class)]);
            }
            let lists = lineages.iter().map(|lineage| &lineage[..]).chain([&bases[..]]).collect();
            std::iter::once(Ancestor::Class(class)).chain(merge(lists)).collect()
        };
        self.ancestors.get(class.binding, compute).unwrap_or_else(|| Arc::new([]))
    }

    fn base(&self, term: &Term, point: Point<'a>) -> Ancestor<'a> {
        if let Term::Operation("[]", generic) = term {
            return self.base(&generic[0], point);
        }
        let unknown = || Ancestor::Outside(self.evaluate(term, point).to_string().replace('.', "·"));
        match self.resolve(term, point).into_iter().next() {
            Some(Target::Binding(found)) if found.class().is_some() => Ancestor::Class(found),
            Some(Target::Binding(found))
                if let Some(generic @ Term::Operation("[]", _)) = found.binding.value() =>
            {
                self.depth.through(found.binding, || self.base(generic, found.point)).unwrap_or_else(unknown)
            }
            Some(Target::Outside(dotted, _)) => Ancestor::Outside(dotted),
            _ => unknown(),
        }
    }

    pub fn is_enum(&self, class: Found<'a>) -> bool {
        self.lineage(class).iter().any(Ancestor::is_enum_base)
    }

    /// The binding that `class.name` finds, own or inherited.
    pub fn member(&self, class: Found<'a>, name: &str) -> Option<Found<'a>> {
        class.class()?;
        self.lineage(class).iter().find_map(|ancestor| match ancestor {
            Ancestor::Class(found) => own_member(*found, name),
            Ancestor::Outside(_) => None,
        })
    }
}

/// The likeliest binding of a name in a class's own body.
pub(super) fn own_member<'a>(class: Found<'a>, name: &str) -> Option<Found<'a>> {
    let (class, end) = class.class()?;
    let found = class.scope.positions(name).iter().rev().map(|&at| end.found(at));
    found
        .min_by_key(|found| found.binding.reach.max(Reach::Likely))
        .filter(|found| found.binding.bound != Bound::Delete)
}

/// C3 linearisation. Where the lists contradict each other, the first head goes first.
fn merge<'a>(mut lists: Vec<&[Ancestor<'a>]>) -> Vec<Ancestor<'a>> {
    // How many lists have each class behind their head.
    let mut waiting: FxHashMap<_, usize> = FxHashMap::default();
    lists
        .iter()
        .flat_map(|list| list.iter().skip(1))
        .for_each(|ancestor| *waiting.entry(ancestor.key()).or_default() += 1);
    let mut merged = Vec::new();
    loop {
        let mut heads = lists.iter().filter_map(|list| list.first());
        let is_free = |head: &&Ancestor<'a>| waiting.get(&head.key()).is_none_or(|count| *count == 0);
        let Some(next) = heads.clone().find(is_free).or_else(|| heads.next()) else { return merged };
        merged.push(next.clone());
        for list in lists.iter_mut().filter(|list| list.first().is_some_and(|head| head.key() == next.key()))
        {
            *list = &list[1..];
            list.first()
                .and_then(|head| waiting.get_mut(&head.key()))
                .into_iter()
                .for_each(|count| *count -= 1);
        }
    }
}
