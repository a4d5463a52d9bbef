//! What a call of a class takes.

use std::sync::Arc;

use super::Describer;
use super::accepted::{Receiver, Trail};
use crate::surface::api::{Accepted, Object, Origin, Sight};
use crate::surface::python::resolve::{Ancestor, Found};
use crate::surface::{Kind, Param, Signature};

/// The `__init__` or `__new__` that some class of an order has, with the position of that class.
enum Constructor<'a> {
    Written(usize, Found<'a>),
    /// From the fields of a record.
    Generated(Signature),
    /// A base that is out of sight may have one.
    Outside(usize),
    /// It is that of `object`.
    Plain,
}

impl<'a> Describer<'a> {
    /// Gives a class the signature of the first `__init__` in its mro, written or generated, or else of `__new__`.
    pub(super) fn construct(&self, object: &mut Object, mro: &[Ancestor<'a>]) {
        if mro.iter().any(Ancestor::is_enum_base) {
            return;
        }
        let (method, constructor) =
            match (self.constructor(mro, 0, "__init__"), self.constructor(mro, 0, "__new__")) {
                (Constructor::Outside(_) | Constructor::Plain, new @ Constructor::Written(..)) => {
                    ("__new__", new)
                }
                (init, _) => ("__init__", init),
            };
        match constructor {
            Constructor::Written(depth, found) => {
                let Some(written) = self.member_object(found) else { return };
                let computed =
                    if written.signature.is_none() { Some(Origin::ComputedMethod(method)) } else { None };
                object.signature = written.signature.clone();
                object.calls = written.calls;
                object.constructor = Some(written.site.clone());
                object.overloads = written.overloads.clone();
                object.origin = written.origin.clone().or(computed);
                object.deprecated = written.deprecated && depth == 0;
            }
            Constructor::Generated(signature) => object.signature = Some(signature),
            Constructor::Plain => object.signature = Some(Signature::default()),
            Constructor::Outside(depth) if mro[depth].is_builtin_exception() => {
                object.signature = Some(Signature {
                    params: vec![Param::new("args", Kind::VarPositional, object.site.clone())],
                });
            }
            Constructor::Outside(depth) => {
                object.origin = Some(Origin::ConstructorOf(self.outside_class(&mro[depth])))
            }
        }
        let is_plain = |accepted: &Accepted| {
            object.signature.clone().is_some_and(|own| *accepted == Accepted::exactly(own))
        };
        object.accepted =
            self.of_class(mro, &mut Trail::default()).filter(|accepted| !is_plain(accepted)).map(Arc::new);
    }

    /// The first `method` from the class at `start` on.
    fn constructor(&self, mro: &[Ancestor<'a>], start: usize, method: &str) -> Constructor<'a> {
        for (depth, ancestor) in
            mro.iter().enumerate().skip(start).filter(|(_, ancestor)| !ancestor.has_no_constructor())
        {
            let Some(owner) = ancestor.class() else { return Constructor::Outside(depth) };
            if let Some(written) = self.run_time_member(owner, method) {
                return Constructor::Written(depth, written);
            }
            if method == "__init__"
                && let Some(generated) = self.generated_constructor(owner)
            {
                return Constructor::Generated(generated);
            }
        }
        Constructor::Plain
    }

    /// What both `__init__` and `__new__` take. `None` if neither can be seen.
    pub(super) fn of_class(&self, mro: &[Ancestor<'a>], trail: &mut Trail) -> Option<Accepted> {
        let by_new = match self.constructor(mro, 0, "__new__") {
            Constructor::Written(depth, new) => self.of_bound(new, Some(Receiver { mro, depth }), trail),
            _ => None,
        };
        match (self.of_initializer(mro, 0, trail), by_new) {
            (Some(init), Some(new)) if new.signature.is_catch_all() => Some(init),
            (Some(init), Some(new)) if !init.signature.is_catch_all() => {
                Some(Accepted { by_new: Some(new.signature), ..init })
            }
            (init, new) => new.or(init),
        }
    }

    /// What the first `__init__` from the class at `start` on takes. `None` if it cannot be seen, as where it is
    /// that of `object`: a subclass may put another class before that one.
    pub(super) fn of_initializer(
        &self,
        mro: &[Ancestor<'a>],
        start: usize,
        trail: &mut Trail,
    ) -> Option<Accepted> {
        match self.constructor(mro, start, "__init__") {
            Constructor::Written(depth, init) => self.of_bound(init, Some(Receiver { mro, depth }), trail),
            Constructor::Generated(signature) => Some(Accepted::exactly(signature)),
            Constructor::Outside(depth) if let Some(fields) = self.fields_of_model(mro, depth) => {
                Some(Accepted::exactly(fields))
            }
            // A mixin from another package often has no `__init__`, or one that passes everything on.
            Constructor::Outside(depth) if !mro[depth].is_builtin_exception() => {
                let mut behind = self.of_initializer(mro, depth + 1, trail)?;
                behind.guessed = behind.signature.params.iter().map(|param| param.name.clone()).collect();
                Some(Accepted { sight: behind.sight.max(Sight::EndsAtCallee), ..behind })
            }
            Constructor::Outside(_) | Constructor::Plain => None,
        }
    }
}
