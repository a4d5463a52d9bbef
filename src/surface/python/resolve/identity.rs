//! When a function or class at base is the same as one at head.
//!
//! A definition is known by its qualified name at head. One at base has the identity of what its own qualified name
//! leads to there, so moving it behind an import keeps it the same. If that name is gone, it has the identity of the
//! only definition of its name that the change adds. A bare name that two modules share makes nothing the same.

use super::{Found, Resolver, Target};
use crate::surface::QualifiedName;
use crate::surface::python::summary::Bound;

/// The revision on the other side of a change.
pub enum Counterpart<'a> {
    Base(Box<Resolver<'a>>),
    Head(Box<Resolver<'a>>),
}

impl<'a> Resolver<'a> {
    pub fn identity(&self, found: Found<'a>) -> QualifiedName {
        self.identity_at_head(found).unwrap_or_else(|| found.qualified_name())
    }

    /// `None` for a definition at base that head does not have.
    pub(super) fn identity_at_head(&self, found: Found<'a>) -> Option<QualifiedName> {
        let own = found.qualified_name();
        let Some(Counterpart::Head(head)) = &self.counterpart else { return Some(own) };
        self.identities
            .get(found.id(), || head.definition(&own).or_else(|| self.moved_to(head, &own)))
            .flatten()
    }

    /// For a definition at base, what head imports from another package under its name.
    pub(super) fn outside_at_head(&self, found: Found<'a>) -> Option<String> {
        let Some(Counterpart::Head(head)) = &self.counterpart else { return None };
        let module = head.modules.get(&found.point.file.location().module)?;
        match head.attribute(module, &found.binding.name).into_iter().next()? {
            Target::Outside(dotted, _) if found.point.class.is_none() => Some(dotted),
            _ => None,
        }
    }

    pub(super) fn is_in_both_revisions(&self, found: Found<'a>) -> bool {
        let Some(Counterpart::Base(other) | Counterpart::Head(other)) = &self.counterpart else {
            return true;
        };
        let own = found.qualified_name();
        other.definition(&own) == Some(own)
    }

    /// The definition that a qualified name leads to in this revision.
    fn definition(&self, wanted: &QualifiedName) -> Option<QualifiedName> {
        let mut parts = wanted.name.split('.');
        let mut targets = self.attribute(self.modules.get(&wanted.module)?, parts.next()?);
        for member in parts {
            let Target::Binding(class) = targets.first()? else { return None };
            targets = self.targets(self.member(*class, member)?);
        }
        match targets.first()? {
            target @ Target::Binding(found) if target.is_definition() => Some(found.qualified_name()),
            _ => None,
        }
    }

    fn moved_to(&self, head: &Self, own: &QualifiedName) -> Option<QualifiedName> {
        let top = own.name.split('.').next()?;
        let mut added = Vec::new();
        for file in head.modules.changed_files() {
            let bindings = file.summary().into_iter().flat_map(|summary| summary.scope.named(top));
            if bindings
                .into_iter()
                .any(|binding| matches!(binding.bound, Bound::Function(_) | Bound::Class(_)))
            {
                let there =
                    QualifiedName { module: file.location().module.to_string(), name: own.name.clone() };
                if self.definition(&there).as_ref() != Some(&there) {
                    added.extend(head.definition(&there));
                }
            }
        }
        added.dedup();
        if added.len() == 1 { added.pop() } else { None }
    }
}
