//! From a binding or a dotted name to what it stands for.

use super::{Branch, Found, MAX_TARGETS, Point, Resolver, Seen, Target};
use crate::surface::Operator;
use crate::surface::python::summary::{Bound, Reach, Term};

impl<'a> Resolver<'a> {
    /// `name` is what the binding is asked for. It is not its own if that is a wildcard.
    pub(super) fn follow(&self, found: Found<'a>, name: &str, seen: &mut Seen) -> Vec<Branch<'a>> {
        let step = || match &found.binding.bound {
            Bound::Import { module, .. } => match self.modules.get(module) {
                Some(module) => Target::Module(module).alone(),
                None => outside(module.clone(), found),
            },
            Bound::Delete => Vec::new(),
            Bound::Function(_) | Bound::Class(_) => Target::Binding(found).alone(),
            _ => seen
                .through(found.id(), name, |seen| self.follow_further(found, name, seen))
                .unwrap_or_default(),
        };
        self.aliases
            .through(found.id(), step)
            .unwrap_or_else(|| outside(format!("{name}, through too many aliases"), found))
    }

    /// For the bindings that can lead to others, and so in a circle.
    fn follow_further(&self, found: Found<'a>, name: &str, seen: &mut Seen) -> Vec<Branch<'a>> {
        let import = |module: &str, name: &str, seen: &mut Seen| match self.modules.get(module) {
            Some(module) => self.in_module(module, name, seen),
            None => outside(format!("{module}.{name}"), found),
        };
        match &found.binding.bound {
            // `from . import x` in a package sees the package only as far as it has run.
            Bound::From { module, name, .. }
                if **module == *found.point.file.location().module
                    && self.in_scope(found.point, name, Reach::Unlikely, seen).is_empty()
                    && let Some(inner) = self.modules.get(&format!("{}.{name}", &**module)) =>
            {
                Target::Module(inner).alone()
            }
            Bound::From { module, name, .. } => import(module, name, seen),
            Bound::Star { module } => import(module, name, seen),
            Bound::Assign { value: Some(value), .. } => self.assigned(&value.term, found, seen),
            _ => Target::Binding(found).alone(),
        }
    }

    /// An alias stands for what it names, and any other assignment for itself.
    fn assigned(&self, value: &Term, found: Found<'a>, seen: &mut Seen) -> Vec<Branch<'a>> {
        if value.is_reference() {
            let mut branches = self.reference(value, found.point, seen);
            if branches.is_empty() {
                return outside(value.dotted().unwrap_or_default(), found);
            }
            for branch in &mut branches {
                if let Target::Outside(_, site) | Target::Unseen(_, site) = &mut branch.target {
                    *site = found.binding.site.0.clone();
                }
            }
            return branches;
        }
        if let Term::Operation(Operator::Choice, parts) = value
            && parts[1..].iter().all(Term::is_reference)
        {
            let choices = parts[1..].iter().flat_map(|choice| self.reference(choice, found.point, seen));
            let branches: Vec<_> = choices.collect();
            if branches.iter().any(|branch| branch.target.is_definition()) {
                return branches;
            }
        }
        Target::Binding(found).alone()
    }

    pub(super) fn reference(&self, term: &Term, point: Point<'a>, seen: &mut Seen) -> Vec<Branch<'a>> {
        match term {
            Term::Name(name) => self.variable(name, point, seen),
            Term::Attribute(owner, name) => {
                // The same chain may rightly pass the owner again, but a cycle through it must end.
                let owners = self.best_first(self.reference(owner, point, &mut seen.clone()));
                // As in `_impl.wait`, where each platform imports its own module as `_impl`.
                if owners.len() > 1 && owners.iter().all(|owner| matches!(owner.target, Target::Module(_))) {
                    let of_each = owners.iter().flat_map(|owner| {
                        let branches = self.inside(&owner.target, name, &mut seen.clone());
                        branches.into_iter().flatten().filter_map(|branch| branch.under(&owner.guard))
                    });
                    return of_each.take(MAX_TARGETS).collect();
                }
                owners.first().and_then(|owner| self.inside(&owner.target, name, seen)).unwrap_or_else(|| {
                    let dotted = term.dotted().unwrap_or_else(|| format!("(...).{name}"));
                    Target::Outside(dotted, point.file.site()).alone()
                })
            }
            _ if let Some(name) = term.imported_name() => match self.modules.get(name) {
                Some(module) => Target::Module(module).alone(),
                None => Target::Outside(name.to_owned(), point.file.site()).alone(),
            },
            _ => Vec::new(),
        }
    }

    fn variable(&self, name: &str, point: Point<'a>, seen: &mut Seen) -> Vec<Branch<'a>> {
        let in_module = Point { class: None, ..point };
        let mut tries =
            vec![(point, Reach::Unlikely), (in_module, Reach::Unlikely), (in_module, Reach::Never)];
        // In a stub, order does not matter. A class may have been given a member after its body.
        if point.file.location().is_stub || point.class.is_some() {
            tries.push((Point { before: usize::MAX, ..in_module }, Reach::Never));
        }
        for (point, least) in tries {
            let found = self.in_scope(point, name, least, seen);
            if !found.is_empty() {
                return found;
            }
        }
        // Importing a submodule binds its name in the package.
        match self.modules.get(&format!("{}.{name}", point.file.location().module)) {
            Some(inner) => Target::Module(inner).alone(),
            None => Target::Outside(format!("builtins.{name}"), point.file.site()).alone(),
        }
    }

    /// `owner.name`. `None` where nothing is known of the owner's members.
    pub(super) fn inside(&self, owner: &Target<'a>, name: &str, seen: &mut Seen) -> Option<Vec<Branch<'a>>> {
        Some(match owner {
            Target::Module(module) => self.in_module(module, name, seen),
            Target::Outside(dotted, site) => {
                Target::Outside(format!("{dotted}.{name}"), site.clone()).alone()
            }
            Target::Unseen(dotted, site) => Target::Unseen(format!("{dotted}.{name}"), site.clone()).alone(),
            Target::Binding(owner) => {
                self.member_of(*owner, name, seen)?.into_iter().flat_map(Target::alone).collect()
            }
            Target::Unreadable(_) => owner.clone().alone(),
            Target::BoundMethod(_) | Target::Data(_) => return None,
        })
    }

    /// A member of a class, or of an instance that is made by calling one.
    fn member_of(&self, owner: Found<'a>, name: &str, seen: &mut Seen) -> Option<Vec<Target<'a>>> {
        let (class, is_instance) = match owner.binding.value() {
            // In `x = package.x.make()`, the callee leads back to the owner.
            Some(Term::Call { callee, .. }) => {
                let callees = |seen: &mut Seen| self.best_first(self.reference(callee, owner.point, seen));
                let callees =
                    self.aliases.through(owner.id(), || seen.through(owner.id(), "()", callees))??;
                let Target::Binding(class) = callees.first()?.target else { return None };
                (class, true)
            }
            _ => (owner, false),
        };
        let member = self.member(class, name)?;
        let bind = |target| match target {
            Target::Binding(found) => match &found.binding.bound {
                Bound::Function(method) if is_instance || method.has_decorator(&["classmethod"]) => {
                    Target::BoundMethod(found)
                }
                _ => Target::Binding(found),
            },
            other => other,
        };
        Some(self.targets(member).into_iter().map(bind).collect())
    }
}

fn outside<'a>(dotted: String, found: Found<'a>) -> Vec<Branch<'a>> {
    Target::Outside(dotted, found.binding.site.0.clone()).alone()
}
