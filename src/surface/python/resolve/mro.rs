//! A class's resolution order.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BindingId, Found, Point, Resolver, Target, standard};
use crate::surface::api::{last_part, root};
use crate::surface::python::summary::{Bound, Reach, Term};
use crate::surface::{Environments, Guard, Operator};

#[derive(Clone)]
pub enum Ancestor<'a> {
    Class(Found<'a>),
    /// By its dotted name, which for the standard library is the canonical one.
    Outside(String),
    /// It is in a changed file that cannot be read.
    Unreadable,
}

impl<'a> Ancestor<'a> {
    pub fn name(&self) -> &str {
        match self {
            Self::Class(found) => &found.binding.name,
            Self::Outside(dotted) => last_part(dotted),
            Self::Unreadable => "",
        }
    }

    /// Its name, with its path if it is another package's: `flask.Request` is not `httpx.Request`.
    pub fn label(&self) -> String {
        match self {
            Self::Outside(dotted) if root(dotted) != "builtins" => dotted.clone(),
            _ => self.name().to_owned(),
        }
    }

    fn key(&self) -> (Option<BindingId>, &str) {
        match self {
            Self::Class(found) => (Some(found.id()), ""),
            Self::Outside(dotted) => (None, dotted),
            Self::Unreadable => (None, ""),
        }
    }

    /// Whether it is a marker that adds neither members nor a constructor.
    pub fn is_empty_base(&self) -> bool {
        matches!(self, Self::Outside(_)) && matches!(self.name(), "object" | "ABC" | "Generic" | "Protocol")
    }

    /// Whether a call of a subclass never runs its constructor, as with the abstract classes of the standard library.
    pub fn has_no_constructor(&self) -> bool {
        let is_abstract = |dotted: &str| {
            dotted.starts_with("collections.abc.") || dotted.starts_with("contextlib.Abstract")
        };
        self.is_empty_base() || matches!(self, Self::Outside(dotted) if is_abstract(dotted))
    }

    pub fn class(&self) -> Option<Found<'a>> {
        if let Self::Class(found) = self { Some(*found) } else { None }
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

    /// What it gives instances, where [`Self::may_have_members`] says that it gives nothing else.
    pub fn standard_attributes(&self) -> &'static [&'static str] {
        if self.is_builtin_exception() {
            &["args"]
        } else if self.is_enum_base() {
            &["name", "value"]
        } else {
            &[]
        }
    }

    /// Those of a class of the standard library.
    pub fn standard_ancestors(&self) -> Vec<Self> {
        let Self::Outside(dotted) = self else { return Vec::new() };
        standard::ancestors(dotted).map(|name| Self::Outside(name.to_owned())).collect()
    }
}

impl<'a> Resolver<'a> {
    /// The class itself, then its ancestors in Python's order.
    pub fn mro(&self, class: Found<'a>) -> Arc<[Ancestor<'a>]> {
        let compute = || {
            let terms = class.class().map_or(&[][..], |(class, _)| &class.bases);
            let bases: Vec<_> = terms.iter().map(|base| self.base(base, class.point)).collect();
            let of_base = |base: &Ancestor<'a>| match base {
                Ancestor::Class(found) => self
                    .depth
                    .through(found.id(), || self.mro(*found))
                    .unwrap_or_else(|| Arc::new([Ancestor::Outside("...".to_owned())])),
                outside => Arc::new([outside.clone()]),
            };
            let orders: Vec<_> = bases.iter().map(of_base).collect();
            if !self.may_inherit(orders.iter().map(|mro| mro.len()).sum()) {
                return Arc::from([Ancestor::Class(class)]);
            }
            let lists = orders.iter().map(|mro| &mro[..]).chain([&bases[..]]).collect();
            std::iter::once(Ancestor::Class(class)).chain(merge(lists)).collect()
        };
        self.mros.get(class.id(), compute).unwrap_or_else(|| Arc::new([]))
    }

    fn base(&self, term: &Term, point: Point<'a>) -> Ancestor<'a> {
        if let Term::Operation(Operator::Index, generic) = term {
            return self.base(&generic[0], point);
        }
        let unknown = || Ancestor::Outside(self.evaluate(term, point).to_string().replace('.', "·"));
        match self.resolve(term, point).into_iter().next() {
            Some(Target::Binding(found)) if found.class().is_some() => Ancestor::Class(found),
            Some(Target::Binding(found))
                if let Some(generic @ Term::Operation(Operator::Index, _)) = found.binding.value() =>
            {
                self.depth.through(found.id(), || self.base(generic, found.point)).unwrap_or_else(unknown)
            }
            Some(Target::Outside(dotted, _) | Target::Unseen(dotted, _)) => {
                Ancestor::Outside(standard::canonical(&dotted))
            }
            Some(Target::Unreadable(_)) => Ancestor::Unreadable,
            _ => unknown(),
        }
    }

    /// What an ancestor is known by in both revisions. In another package, a class may be imported by several paths.
    pub fn ancestor_identity(&self, ancestor: &Ancestor<'a>) -> String {
        let of_outside = |dotted: &str| format!("{}:{}", root(dotted), last_part(dotted));
        match ancestor {
            Ancestor::Outside(dotted) => of_outside(dotted),
            Ancestor::Unreadable => String::new(),
            Ancestor::Class(found) => match self.outside_at_head(*found) {
                Some(dotted) if standard::gives_plain_values(&dotted) => {
                    of_outside(&standard::canonical(&dotted))
                }
                _ => self.identity(*found).to_string(),
            },
        }
    }

    pub fn is_enum(&self, class: Found<'a>) -> bool {
        self.mro(class).iter().any(Ancestor::is_enum_base)
    }

    /// The binding that `class.name` finds, own or inherited.
    pub fn member(&self, class: Found<'a>, name: &str) -> Option<Found<'a>> {
        class.class()?;
        self.mro(class).iter().find_map(|ancestor| match ancestor {
            Ancestor::Class(found) => self.own_member(*found, name),
            Ancestor::Outside(_) | Ancestor::Unreadable => None,
        })
    }

    /// The likeliest binding of a name in a class's own body.
    pub fn own_member(&self, class: Found<'a>, name: &str) -> Option<Found<'a>> {
        Some(self.own_bindings(class, name).into_iter().next()?.0)
    }

    /// The bindings of a name that can be in force at the end of a class's body, the likeliest first.
    pub fn own_bindings(&self, class: Found<'a>, name: &str) -> Vec<(Found<'a>, Guard)> {
        let Some((body, end)) = class.class() else { return Vec::new() };
        // The environments in which no later binding has surely run.
        let (mut open, mut bindings) = (Environments::ALL, Vec::new());
        for found in body.scope.positions(name).iter().rev().map(|&at| end.found(at)) {
            if open.is_empty() || self.is_deletion(found) {
                break;
            }
            let runs = self.runs(found);
            if found.binding.bound != Bound::Delete {
                bindings.extend(Guard::within(open).and(&runs.guard).map(|guard| (found, guard)));
            }
            open = open & !runs.surely;
        }
        bindings.sort_by_key(|(found, guard)| {
            let reach = found.binding.reach.max(Reach::Likely);
            (reach == Reach::Never, !guard.environments.has_the_usual_one(), reach)
        });
        bindings
    }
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
