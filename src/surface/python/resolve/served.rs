//! The names that a module serves on demand: by its `__getattr__`, or by an object that takes its place.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Branch, Found, NameList, Point, Resolver, Seen, Target};
use crate::config::layout::is_identifier;
use crate::surface::api::{UnreadGetter, last_part, parent};
use crate::surface::python::modules::Module;
use crate::surface::python::summary::{
    ASKED, Answer, Binding, Bound, GETTER, Getter, Reach, Term, WILDCARD, fold,
};
use crate::surface::{Form, Operator, Value};

/// A module's `__getattr__`, with its tables worked out.
pub struct Serving<'a> {
    /// The module's own binding of it.
    binding: Found<'a>,
    /// `None` if it cannot be read at all.
    getter: Option<(&'a Getter, Point<'a>)>,
    /// Each with its variable.
    tables: Vec<(String, Value)>,
    /// For each answer, all the names that can get it. `None` if they cannot be listed.
    limits: Vec<Option<NameList>>,
    /// The names that other answers would find in a module of the package.
    delegated: Vec<String>,
}

/// What a getter does with one name.
pub struct Served<'a> {
    answer: &'a Answer,
    point: Point<'a>,
    value: Value,
    /// Whether a test or a table of the getter has this very name.
    is_listed: bool,
}

impl Serving<'_> {
    /// Whether it may serve names that it does not list.
    pub fn is_open(&self) -> bool {
        self.getter.is_none()
            || self.limits.iter().any(|limit| limit.as_ref().is_none_or(|names| names.uncertain.is_some()))
    }

    /// Whether it is `lazy_loader`'s, which serves just what the stub imports.
    fn serves_the_stub(&self) -> bool {
        self.binding.binding.value().and_then(Term::last_name) == Some("attach_stub")
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn serving(&self, module: &'a Module<'a>) -> Option<Arc<Serving<'a>>> {
        let end = Point::end_of(module.files().next()?)?;
        let mut bindings = end.summary.scope.positions(GETTER).iter().rev().map(|&at| end.found(at));
        let binding = bindings
            .find(|found| found.binding.reach != Reach::Never && found.binding.bound != Bound::Delete)?;
        self.servings.get(module.id, || Arc::new(self.read_getter(binding)))
    }

    fn read_getter(&self, binding: Found<'a>) -> Serving<'a> {
        let getter = self.getter_behind(binding).filter(|_| binding.point.summary.has_getter);
        let mut serving =
            Serving { binding, getter, tables: Vec::new(), limits: Vec::new(), delegated: Vec::new() };
        let Some((getter, point)) = getter else { return serving };
        let table = |(position, term)| (Getter::table_name(position), self.locate(term, point, &[]));
        serving.tables = getter.tables.iter().enumerate().map(table).collect();
        let variables: Vec<_> = serving.tables.iter().map(|(name, value)| (name.as_str(), value)).collect();
        let limit = |answer: &Answer| {
            Some(NameList::new(
                self.with_enum_members(self.locate(answer.names.as_ref()?, point, &variables)),
                &answer.site,
            ))
        };
        serving.limits = getter.answers.iter().map(limit).collect();
        let unlimited = getter.answers.iter().filter(|answer| answer.names.is_none());
        serving.delegated =
            unlimited.flat_map(|answer| self.delegated_names(answer, point, &variables)).collect();
        serving
    }

    /// A list of names, with those of an enum in the place of its `__members__`.
    fn with_enum_members(&self, names: Value) -> Value {
        let members = |item: &Value| {
            let Value::Computed(Form::Operator(Operator::Unpack), unpacked) = item else { return None };
            let [Value::Computed(Form::Attribute(attribute), owner)] = &unpacked[..] else { return None };
            let ([Value::Definition(class)], "__members__") = (&owner[..], attribute.as_str()) else {
                return None;
            };
            let members = self
                .defined(class)?
                .class()?
                .0
                .scope
                .bindings
                .iter()
                .filter(|member| member.value().is_some());
            Some(members.map(|member| Value::Text(member.name.clone())).collect())
        };
        Value::List(
            names
                .into_items()
                .into_iter()
                .flat_map(|item| members(&item).unwrap_or_else(|| vec![item]))
                .collect(),
        )
    }

    /// Of `getattr(_old_home, name)` or `globals()["_old_" + name]`: the names that this finds.
    fn delegated_names(&self, answer: &Answer, point: Point<'a>, tables: &[(&str, &Value)]) -> Vec<String> {
        let mut returned = &answer.values;
        while let Term::Each { body, .. } = returned {
            returned = body;
        }
        let any = Value::Text(ASKED.to_owned());
        let value = self.locate(returned, point, &[tables, &[(ASKED, &any)]].concat());
        let Some(Value::Computed(Form::Call(_), parts)) = value.into_items().pop() else { return Vec::new() };
        let [callee, owner, Value::Text(pattern), ..] = &parts[..] else { return Vec::new() };
        let home = module_in(owner, point)
            .and_then(|name| self.modules.get(&name))
            .filter(|_| is_called(callee, "getattr"));
        let Some((home, (prefix, suffix))) = home.zip(pattern.split_once(ASKED)) else { return Vec::new() };
        let mut names = self.bound_names(home);
        if pattern == ASKED {
            let scope = home.files().next().and_then(Point::end_of).map(|end| &end.summary.scope);
            let is_import =
                |name: &str| scope.is_some_and(|scope| scope.named(name).any(|one| one.imported().is_some()));
            let listed = self.dunder_all(home);
            names.retain(|name| listed.as_ref().map_or(!is_import(name), |listed| listed.set.contains(name)));
        }
        names
            .iter()
            .filter_map(|name| Some(name.strip_prefix(prefix)?.strip_suffix(suffix)?.to_owned()))
            .collect()
    }

    /// It may be imported, or be made by a function of the package.
    fn getter_behind(&self, binding: Found<'a>) -> Option<(&'a Getter, Point<'a>)> {
        let Target::Binding(found) = self.targets(binding).into_iter().next()? else { return None };
        let (function, found) = match found.binding.value() {
            Some(Term::Call { callee, .. }) => {
                let Target::Binding(factory) = self.resolve(callee, found.point).into_iter().next()? else {
                    return None;
                };
                (factory.function()?.returned.as_deref()?, factory)
            }
            _ => (found.function()?, found),
        };
        Some((function.getter.as_deref()?, Point::end_of(found.point.file)?))
    }

    /// The first answer that `name` may get. `None` if the getter refuses it, or cannot be read.
    fn served(&self, module: &'a Module<'a>, name: &str) -> Option<Served<'a>> {
        let serving = self.serving(module)?;
        let ((getter, point), asked) = (serving.getter?, Value::Text(name.to_owned()));
        let tables = serving.tables.iter().map(|(name, value)| (name.as_str(), value));
        let variables: Vec<_> = tables.chain([(ASKED, &asked)]).collect();
        let mut served = getter.answers.iter().zip(&serving.limits).filter_map(|(answer, limit)| {
            let is_listed = limit.as_ref().is_some_and(|limit| limit.set.contains(name));
            if !is_listed && limit.as_ref().is_some_and(|limit| limit.uncertain.is_none()) {
                return None;
            }
            let value = self.locate(&answer.values, point, &variables).into_items().into_iter().next()?;
            Some(Served { answer, point, value, is_listed })
        });
        let first = served.next()?;
        // Where it cannot be told whether an earlier test holds, one that has the name says more.
        if first.is_listed { Some(first) } else { served.find(|later| later.is_listed).or(Some(first)) }
    }

    /// The names that the getter lists and gives something for.
    pub fn served_names(&self, module: &'a Module<'a>) -> BTreeSet<String> {
        let Some(serving) = self.serving(module) else { return BTreeSet::new() };
        let listed = serving.limits.iter().flatten().flat_map(|limit| &limit.names).chain(&serving.delegated);
        listed.filter(|name| is_identifier(name) && self.served(module, name).is_some()).cloned().collect()
    }

    /// Each served name that stands for something of another name, with that one. Only strings may connect the two.
    pub fn served_aliases(&self, module: &'a Module<'a>) -> Vec<(String, String)> {
        let mut aliases = Vec::new();
        for name in self.served_names(module) {
            let Some(served) = self.served(module, &name) else { continue };
            let mut words = BTreeSet::new();
            self.gather_words(module, &served.value, &mut words);
            aliases.extend(words.into_iter().filter(|word| *word != name).map(|word| (name.clone(), word)));
        }
        aliases
    }

    pub fn is_served_with_a_warning(&self, module: &'a Module<'a>, name: &str) -> bool {
        self.is_left_to_getter(module, name)
            && self.served(module, name).is_some_and(|served| served.answer.warns)
    }

    /// What the getter gives for `name`. `None` where that does not show whether the name exists.
    pub(super) fn given_by_getter(
        &self,
        module: &'a Module<'a>,
        name: &str,
        seen: &mut Seen,
    ) -> Option<Vec<Branch<'a>>> {
        let (binding, served) = (self.serving(module)?.binding, self.served(module, name)?);
        let follow = |seen: &mut Seen| match &served.answer.reference {
            Some(reference) => Some(self.reference(reference, served.point, seen)),
            None => self.behind_value(&served.value, &served, seen),
        };
        let found = self.aliases.through(binding.id(), || seen.through(binding.id(), name, follow))??;
        if served.is_listed {
            return Some(found.unwrap_or_else(|| Target::Data(served.answer.site.0.clone()).alone()));
        }
        // As in `return getattr(_new_home, name)`.
        let is_own = |branch: &Branch<'a>| matches!(branch.target, Target::Binding(_) | Target::Module(_));
        let is_by_name = matches!(&served.value, Value::Computed(..));
        found.filter(|found| is_by_name && !found.is_empty() && found.iter().all(is_own))
    }

    /// What a value of imports and attributes leads to. `None` for any other.
    fn behind_value(&self, value: &Value, served: &Served<'a>, seen: &mut Seen) -> Option<Vec<Branch<'a>>> {
        let module = |name: &str| match self.modules.get(name) {
            Some(module) => Target::Module(module).alone(),
            None => Target::Outside(name.to_owned(), served.answer.site.0.clone()).alone(),
        };
        let (owner, name) = match value {
            Value::Module(name) | Value::Unknown(name) => return Some(module(name)),
            Value::Definition(name) => return Some(Target::Binding(self.defined(name)?).alone()),
            Value::Computed(Form::Attribute(name), parts) => (parts.first()?, name),
            Value::Computed(Form::Call(_), parts) => match &parts[..] {
                [callee, owner, Value::Text(name), ..] if is_called(callee, "getattr") => (owner, name),
                _ => return Some(module(&module_in(value, served.point)?)),
            },
            _ => return None,
        };
        let owners = self.behind_value(owner, served, seen)?;
        self.inside(&owners.first()?.target, name, seen)
    }

    /// Whether the module serves names on demand, and no statement of its source binds this one.
    fn is_left_to_getter(&self, module: &'a Module<'a>, name: &str) -> bool {
        let Some(end) = module.source.as_deref().and_then(Point::end_of) else { return false };
        (self.serving(module).is_some() || replacement(end).is_some())
            && self.in_scope(end, name, Reach::Unlikely, &mut Seen::default()).is_empty()
    }

    /// Whether nothing that runs is seen to have a name, which the module may serve all the same.
    pub fn is_only_hinted(&self, module: &'a Module<'a>, name: &str) -> bool {
        self.is_left_to_getter(module, name)
            && !self.serving(module).is_some_and(|serving| serving.serves_the_stub())
            && self.given_by_getter(module, name, &mut Seen::default()).is_none()
            && !self.unread_getter(module).is_some_and(|getter| getter.words.contains(name))
    }

    /// Whether asking the module for a name surely or possibly gives something.
    pub fn serves(&self, module: &'a Module<'a>, name: &str) -> Option<bool> {
        if self.given_by_getter(module, name, &mut Seen::default()).is_some() {
            return Some(true);
        }
        let Some(unread) = self.unread_getter(module) else { return Some(false) };
        let stub = module.stub.as_deref().and_then(Point::end_of);
        let is_in_stub = stub.is_some_and(|stub| !stub.summary.scope.positions(name).is_empty());
        if unread.words.contains(name) || (is_in_stub && !self.is_only_hinted(module, name)) {
            Some(true)
        } else {
            None
        }
    }

    /// `None` unless the module may serve names that cannot be listed.
    pub fn unread_getter(&self, module: &'a Module<'a>) -> Option<Arc<UnreadGetter>> {
        self.unread_getters.get(module.id, || self.find_unread_getter(module).map(Arc::new)).flatten()
    }

    /// The names that a value's strings spell, the properties of its classes, and `Enum.*` for the members of an enum.
    fn gather_words(&self, module: &Module<'a>, value: &Value, words: &mut BTreeSet<String>) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::Text(text) => {
                    // A table that many modules share has keys such as `pkg.io:old`.
                    let own = text.strip_prefix(&*module.name).and_then(|rest| rest.strip_prefix(':'));
                    words.extend(
                        Some(own.unwrap_or(last_part(text)))
                            .filter(|word| is_identifier(word))
                            .map(str::to_owned),
                    );
                }
                Value::Definition(name) if let Some(class) = self.defined(name) => {
                    let members = class.class().into_iter().flat_map(|(body, _)| &body.scope.bindings);
                    let is_property = |member: &&Binding| matches!(&member.bound, Bound::Function(own) if own.has_decorator(&["property"]));
                    words.extend(members.filter(is_property).map(|member| member.name.clone()));
                    if class.class().is_some() && self.is_enum(class) {
                        words.insert(format!("{}.*", name.name));
                    }
                }
                Value::Map(rows) => pending.extend(rows.iter().flat_map(|(key, value)| [key, value])),
                Value::List(parts) | Value::Computed(_, parts) => pending.extend(parts),
                _ => {}
            }
        }
    }

    fn find_unread_getter(&self, module: &'a Module<'a>) -> Option<UnreadGetter> {
        let end = Point::end_of(module.source.as_deref()?)?;
        let serving = self.serving(module).filter(|serving| serving.is_open());
        let (found, made_by) = match &serving {
            Some(serving) => (serving.binding, serving.binding.binding.value()),
            None => replacement(end).map(|(found, value)| (found, Some(value)))?,
        };
        let mut words = BTreeSet::new();
        let mut doubts = Vec::from_iter(made_by.map(|call| without_tables(call.clone())));
        made_by
            .into_iter()
            .for_each(|call| self.gather_words(module, &self.locate(call, found.point, &[]), &mut words));
        if let Some(serving) = &serving
            && let Some((getter, point)) = serving.getter
        {
            let variables: Vec<_> =
                serving.tables.iter().map(|(name, value)| (name.as_str(), value)).collect();
            let is_open =
                |limit: &Option<NameList>| limit.as_ref().is_none_or(|names| names.uncertain.is_some());
            for (answer, _) in getter.answers.iter().zip(&serving.limits).filter(|(_, limit)| is_open(limit))
            {
                doubts.push(without_tables(answer.values.clone()));
                self.gather_words(module, &self.locate(&answer.values, point, &variables), &mut words);
            }
        }
        Some(UnreadGetter { site: found.binding.site.0.clone(), doubt: doubts.join("; "), words })
    }
}

/// `sys.modules[__name__] = LazyModule(...)` or `sys.modules[__name__].__class__ = Module`, with that value.
fn replacement(end: Point<'_>) -> Option<(Found<'_>, &Term)> {
    end.summary.scope.positions(WILDCARD).iter().rev().map(|&at| end.found(at)).find_map(|found| match &found
        .binding
        .bound
    {
        Bound::Generated { names, value }
            if matches!((&**names, &**value), (Term::Unknowable, Term::Call { .. } | Term::Name(_))) =>
        {
            Some((found, &**value))
        }
        _ => None,
    })
}

/// A term for people, in which a table that gains a row stays the same.
fn without_tables(mut term: Term) -> String {
    term.rewrite(&mut |part| match part {
        Term::Each { conditions, body, items, .. } => {
            let parts = [&**items, &**body].into_iter().chain(conditions).flat_map(|part| match part {
                Term::List(items) => items.clone(),
                other => vec![other.clone()],
            });
            let parts: Vec<_> =
                parts.filter(|part| *part != Term::Literal(Value::None)).map(without_tables).collect();
            Some(Term::Literal(Value::Atom(parts.join(" if "))))
        }
        Term::List(_) | Term::Operation(Operator::Dict | Operator::Set, _) => Some(Term::name("...")),
        Term::Name(name) if name == ASKED => Some(Term::name("name")),
        Term::Name(name) if name.starts_with('<') => Some(Term::name("...")),
        _ => None,
    });
    fold::alone(&term).to_string()
}

/// The absolute name of the module that a value is, or that it imports.
pub fn module_in(value: &Value, point: Point<'_>) -> Option<String> {
    match value {
        Value::Module(name) => Some(name.clone()),
        Value::Computed(Form::Call(_), parts)
            if let [callee, Value::Text(path), more @ ..] = &parts[..]
                && (is_called(callee, "import_module") || is_called(callee, "__import__")) =>
        {
            Some(absolute(
                path,
                more.first().and_then(Value::as_text).unwrap_or(point.file.location().package()),
            ))
        }
        _ => None,
    }
}

fn is_called(callee: &Value, name: &str) -> bool {
    matches!(callee, Value::Atom(dotted) | Value::Unknown(dotted) if last_part(dotted) == name)
        || matches!(callee, Value::Computed(Form::Attribute(own), _) if own == name)
}

/// `..io` from `pkg.core` is `pkg.io`.
fn absolute(path: &str, package: &str) -> String {
    let rest = path.trim_start_matches('.');
    let Some(climbs) = (path.len() - rest.len()).checked_sub(1) else { return path.to_owned() };
    let start = (0..climbs).fold(package, |package, _| parent(package));
    if rest.is_empty() { start.to_owned() } else { format!("{start}.{rest}") }
}
