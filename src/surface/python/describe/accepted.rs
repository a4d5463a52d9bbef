//! The arguments that a call really takes: `*args` and `**kwargs` are followed into the package's own functions.
//!
//! ```python
//! def _send(url, timeout=5): ...
//! def fetch(url, **kwargs):           # takes (url, *, retry=0, timeout=5)
//!     retry = kwargs.pop("retry", 0)
//!     return _send(url, **kwargs)
//! ```
//!
//! Nothing here goes through the memo of objects, so the answer does not depend on what was described first.

use super::Describer;
use super::decorators::KnownDecorator;
use crate::surface::api::{Accepted, Origin, Sight};
use crate::surface::python::resolve::{Ancestor, BindingId, Found, Point, Target};
use crate::surface::python::summary::{Callee, Forward, Function, Handling, Rest, Term};
use crate::surface::{Default, Kind, Param, Signature};

/// How many calls are followed for one function.
const MAX_STEPS: usize = 24;

/// The functions that the arguments have passed through.
#[derive(Default)]
pub(super) struct Trail {
    open: Vec<BindingId>,
    steps: usize,
}

/// The class of an instance that a method runs for, and the place in its order of the class that has the method.
#[derive(Clone, Copy)]
pub(super) struct Receiver<'r, 'a> {
    pub mro: &'r [Ancestor<'a>],
    pub depth: usize,
}

impl<'a> Describer<'a> {
    /// `written` is its own signature, receiver and all. Without `receiver`, a method runs for its own class.
    pub(super) fn follow(
        &self,
        found: Found<'a>,
        written: Signature,
        receiver: Option<Receiver<'_, 'a>>,
        trail: &mut Trail,
    ) -> Accepted {
        let Some(function) = found.function() else { return Accepted::exactly(written) };
        let mut accepted = Accepted::exactly(written);
        if let Some(rest) = &function.rest {
            let own_mro = found.owner().filter(|_| receiver.is_none()).map(|owner| self.resolver.mro(owner));
            let receiver = receiver.or(own_mro.as_deref().map(|mro| Receiver { mro, depth: 0 }));
            trail.open.push(found.id());
            let callees: Vec<_> =
                rest.forwards.iter().map(|forward| self.callee(forward, found, receiver, trail)).collect();
            trail.open.pop();
            self.fill_in(&mut accepted, rest, callees, found);
        }
        function.decorators.iter().for_each(|decorator| self.add_shim(&mut accepted, decorator, found));
        accepted
    }

    /// What a function takes, as a callee. `None` if that cannot be seen.
    pub(super) fn of_function(
        &self,
        found: Found<'a>,
        receiver: Option<Receiver<'_, 'a>>,
        trail: &mut Trail,
    ) -> Option<Accepted> {
        // What only raises is overridden, by something that may take more.
        let function = found
            .function()
            .filter(|function| !function.only_raises && !function.has_decorator(&["abstractmethod"]))?;
        trail.steps += 1;
        if trail.steps > MAX_STEPS || trail.open.contains(&found.id()) {
            return None;
        }
        let written = self.written_function(function, found);
        let signature = written.signature.filter(|_| !matches!(written.origin, Some(Origin::Wrapper(_))))?;
        Some(self.follow(found, signature, receiver, trail))
    }

    /// What is left of a callee's parameters for the arguments that are passed on.
    fn callee(
        &self,
        forward: &Forward,
        caller: Found<'a>,
        receiver: Option<Receiver<'_, 'a>>,
        trail: &mut Trail,
    ) -> Option<Accepted> {
        let mut accepted = match &forward.callee {
            Callee::Named(term) => self.of_named(term, Point::end_of(caller.point.file)?, trail)?,
            Callee::OwnMember(name) => self.of_method(receiver?.mro, 0, name, trail)?,
            Callee::Inherited(name) => self.of_method(receiver?.mro, receiver?.depth + 1, name, trail)?,
            Callee::OwnClass => self.of_class(receiver?.mro, trail)?,
            Callee::MethodOf { class, name } => {
                let class = self.resolver.class_of(class, Point::end_of(caller.point.file)?)?;
                self.of_method(&self.resolver.mro(class), 0, name, trail)?
            }
            Callee::MethodOfAttribute { .. } | Callee::Unknown => return None,
        };
        let params = &mut accepted.signature.params;
        let given =
            params.iter().take(forward.positional?).take_while(|param| param.kind.by_position()).count();
        params.drain(..given);
        // No position after that of a keyword can be filled.
        let is_given =
            |param: &Param| param.keywords().any(|keyword| forward.keywords.iter().any(|own| own == keyword));
        let positions =
            if forward.has_args { params.iter().position(is_given).unwrap_or(params.len()) } else { 0 };
        for (at, param) in
            params.iter_mut().enumerate().filter(|(_, param)| param.kind == Kind::PositionalOrKeyword)
        {
            if at >= positions {
                param.kind = Kind::KeywordOnly;
            } else if !forward.has_kwargs {
                param.kind = Kind::PositionalOnly;
            }
        }
        params.retain(|param| match param.kind {
            Kind::PositionalOnly | Kind::VarPositional => forward.has_args,
            _ => forward.has_kwargs && !is_given(param),
        });
        if forward.has_other_keywords {
            params.iter_mut().for_each(make_optional);
        }
        Some(accepted)
    }

    fn of_named(&self, callee: &Term, point: Point<'a>, trail: &mut Trail) -> Option<Accepted> {
        // `Base.__init__(self, ...)`
        if let Term::Attribute(owner, method) = callee
            && method == "__init__"
        {
            let mut accepted =
                self.of_initializer(&self.resolver.mro(self.resolver.class_of(owner, point)?), 0, trail)?;
            accepted.signature.params.insert(0, Param::new("self", Kind::PositionalOnly, point.file.site()));
            return Some(accepted);
        }
        match self.resolver.resolve(callee, point)[..] {
            [Target::Binding(class)] if class.class().is_some() => {
                self.of_class(&self.resolver.mro(class), trail)
            }
            [Target::Binding(function)] => self.of_function(function, None, trail),
            [Target::BoundMethod(method)] => self.of_bound(method, None, trail),
            _ => None,
        }
    }

    /// The method `name` of the first class from `start` on that has one.
    fn of_method(
        &self,
        mro: &[Ancestor<'a>],
        start: usize,
        name: &str,
        trail: &mut Trail,
    ) -> Option<Accepted> {
        if name == "__init__" {
            return self.of_initializer(mro, start, trail);
        }
        for (depth, ancestor) in
            mro.iter().enumerate().skip(start).filter(|(_, ancestor)| !ancestor.is_empty_base())
        {
            if let Some(member) = self.resolver.own_member(ancestor.class()?, name) {
                return self.of_bound(member, Some(Receiver { mro, depth }), trail);
            }
        }
        None
    }

    /// As [`Self::of_function`], without the receiver.
    pub(super) fn of_bound(
        &self,
        method: Found<'a>,
        receiver: Option<Receiver<'_, 'a>>,
        trail: &mut Trail,
    ) -> Option<Accepted> {
        let function: &Function = method.function()?;
        let wrappers: Vec<_> = function
            .decorators
            .iter()
            .filter_map(|one| self.known_decorator(&one.term, method.point))
            .collect();
        if wrappers.iter().any(|wrapper| wrapper.is_property()) {
            return None;
        }
        let mut accepted = self.of_function(method, receiver, trail)?;
        if !wrappers.contains(&KnownDecorator::StaticMethod) {
            accepted.signature.drop_receiver();
        }
        Some(accepted)
    }

    /// Puts what the body and its callees take in the place of `*args` and `**kwargs`.
    fn fill_in(
        &self,
        accepted: &mut Accepted,
        rest: &Rest,
        callees: Vec<Option<Accepted>>,
        found: Found<'a>,
    ) {
        let calls: Vec<(&Forward, Option<Accepted>)> = rest.forwards.iter().zip(callees).collect();
        let own = std::mem::take(&mut accepted.signature);
        let of_kind = |kind| own.params.iter().filter(move |param| param.kind == kind).cloned();
        let mut params: Vec<Param> =
            own.params.iter().filter(|param| param.kind.by_position()).cloned().collect();

        let is_new = |param: &&Param| own.get(&param.name).is_none() || param.kind.is_variadic();
        let has_place = |param: &&Param| param.kind.by_position() || param.kind == Kind::VarPositional;
        let by_position = match &calls[..] {
            [(forward, Some(callee))] if forward.has_args && !rest.args_escape => {
                let places = callee.signature.params.iter().filter(has_place);
                Some(places.clone().cloned().collect::<Vec<_>>())
                    .filter(|_| places.clone().all(|param| is_new(&param)))
            }
            _ => None,
        };
        let is_args_followed = by_position.is_some() || !own.has(Kind::VarPositional);
        params.extend(by_position.unwrap_or_else(|| of_kind(Kind::VarPositional).collect()));
        params.extend(of_kind(Kind::KeywordOnly));

        let mut is_open = rest.kwargs_escape
            || !(rest.refuses_others || calls.iter().any(|(forward, _)| forward.has_kwargs));
        for (_, callee) in calls.iter().filter(|(forward, _)| forward.has_kwargs) {
            let Some(callee) = callee else {
                (is_open, accepted.sight) = (true, accepted.sight.max(Sight::EndsAtCallee));
                continue;
            };
            is_open |= callee.signature.has(Kind::VarKeyword);
            accepted.sight = accepted.sight.max(callee.sight);
            accepted.tolerated.extend(callee.tolerated.iter().cloned());
            accepted.guessed.extend(callee.guessed.iter().filter(|name| own.get(name).is_none()).cloned());
            for param in callee.signature.params.iter().filter(|param| param.kind.by_keyword()) {
                if params.iter().all(|known| known.name != param.name || known.kind.is_variadic()) {
                    params.push(Param { kind: Kind::KeywordOnly, ..param.clone() });
                }
            }
        }
        // Something else may supply what the callee requires.
        if rest.kwargs_escape || calls.len() > 1 || !is_args_followed {
            params.iter_mut().filter(|param| own.get(&param.name).is_none()).for_each(make_optional);
        }
        if rest.kwargs_escape {
            accepted.sight = Sight::EndsInBody;
        }
        accepted.signature.params = params;
        self.add_named_keywords(accepted, rest, &own, found);
        accepted.signature.params.extend(of_kind(Kind::VarKeyword).filter(|_| is_open));
    }

    /// The keywords that the body itself takes out of `**kwargs`, reads there or puts there.
    fn add_named_keywords(&self, accepted: &mut Accepted, rest: &Rest, own: &Signature, found: Found<'a>) {
        let is_passed_on = rest.kwargs_escape || rest.forwards.iter().any(|forward| forward.has_kwargs);
        for keyword in rest.keywords.iter().filter(|keyword| own.get(&keyword.name).is_none()) {
            let value = keyword.default.as_ref().zip(Point::end_of(found.point.file));
            let default = value.map_or_else(Default::unknown, |(term, point)| {
                Default::of_value(self.resolver.evaluate(term, point))
            });
            let params = &mut accepted.signature.params;
            let known = params.iter_mut().find(|param| param.name == keyword.name);
            // With or without these statements, the keyword would get to the callee.
            let is_handed_on = rest
                .forwards
                .iter()
                .any(|forward| forward.has_kwargs && forward.keywords.contains(&keyword.name));
            let is_its_own = match keyword.handling {
                Handling::Taken => !(is_handed_on && accepted.sight != Sight::Whole),
                Handling::Read => !is_passed_on,
                Handling::Supplied => false,
            };
            match known {
                Some(param) if keyword.handling != Handling::Supplied || param.kind.by_position() => {
                    param.default = Some(default)
                }
                None if is_its_own => {
                    let param = Param::new(&keyword.name, Kind::KeywordOnly, found.binding.site.0.clone());
                    params.push(Param { default: Some(default).filter(|_| !keyword.is_required), ..param });
                }
                _ => {
                    params.retain(|param| param.name != keyword.name);
                    accepted.tolerated.push(keyword.name.clone());
                }
            }
        }
    }
}

fn make_optional(param: &mut Param) {
    if param.is_required() {
        param.default = Some(Default::unknown());
    }
}
