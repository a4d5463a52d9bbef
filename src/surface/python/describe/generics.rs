//! How many type arguments a class takes.

use std::ops::RangeInclusive;

use super::Describer;
use crate::surface::Operator;
use crate::surface::python::resolve::{Ancestor, Found, Point, Target};
use crate::surface::python::summary::Term;

enum TypeArgument {
    Variable { has_default: bool },
    Fixed,
}

impl<'a> Describer<'a> {
    /// `None` where Python does not check the number, or it cannot be seen.
    pub(super) fn type_arguments(
        &self,
        found: Found<'a>,
        mro: &[Ancestor<'a>],
    ) -> Option<RangeInclusive<usize>> {
        let (class, _) = found.class()?;
        let is_unchecked = |ancestor: &Ancestor<'a>| match ancestor.class() {
            Some(owner) => self.resolver.own_member(owner, "__class_getitem__").is_some(),
            None => ancestor.may_have_members() || ancestor.name().ends_with("Tuple"),
        };
        if mro.iter().any(is_unchecked) {
            return None;
        }
        let mut has_default = class.type_params.clone()?;
        if has_default.is_empty() {
            let subscripted =
                class.bases.iter().filter(|base| matches!(base, Term::Operation(Operator::Index, _)));
            let is_declaration = |base: &&Term| matches!(base.last_name(), Some("Generic" | "Protocol"));
            let declaration = subscripted.clone().find(is_declaration);
            let mut variables: Vec<&Term> = Vec::new();
            for base in declaration.map_or_else(|| subscripted.collect(), |declaration| vec![declaration]) {
                let Term::Operation(_, parts) = base else { continue };
                parts[1].walk(&mut |term| {
                    variables
                        .extend(Some(term).filter(|term| term.is_reference() && !variables.contains(term)))
                });
            }
            for variable in variables {
                match self.type_argument(variable, found.point)? {
                    TypeArgument::Variable { has_default: own } => has_default.push(own),
                    TypeArgument::Fixed if declaration.is_some() => return None,
                    TypeArgument::Fixed => {}
                }
            }
        }
        Some(has_default.iter().filter(|has_default| !**has_default).count()..=has_default.len())
    }

    /// `None` if it cannot be told, or if it stands for any number of types.
    fn type_argument(&self, term: &Term, point: Point<'a>) -> Option<TypeArgument> {
        match self.resolver.resolve(term, point).first()? {
            Target::Binding(found) => match found.binding.value() {
                Some(call @ Term::Call { .. }) if call.last_name() == Some("TypeVar") => {
                    Some(TypeArgument::Variable { has_default: call.keyword("default").is_some() })
                }
                None if found.class().is_some() => Some(TypeArgument::Fixed),
                _ => None,
            },
            Target::Outside(dotted, _) if dotted.starts_with("builtins.") => Some(TypeArgument::Fixed),
            _ => None,
        }
    }
}
