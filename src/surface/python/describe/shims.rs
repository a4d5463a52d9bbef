//! Decorators that keep old calls working: a keyword that was renamed or dropped, or a grace period for positions.

use super::Describer;
use crate::config::layout::is_identifier;
use crate::surface::api::Accepted;
use crate::surface::python::resolve::{Found, Point, Target};
use crate::surface::python::summary::{Decorator, Function, Term};
use crate::surface::{Default, Kind, Param, Signature, Value};

impl<'a> Describer<'a> {
    /// Adds what one of a function's decorators accepts besides.
    pub(super) fn add_shim(&self, accepted: &mut Accepted, decorator: &Decorator, function: Found<'a>) {
        let name = decorator.name.to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let keeps_old_calls = has(&["deprecat", "rename", "legacy"]);
        let written = self.function_of(decorator.term.callee(), function.point);
        let shim = written.and_then(|written| written.shim.as_deref());
        let by_name = written.is_none() && keeps_old_calls;
        accepted.takes_keywords_by_position |=
            shim.is_some_and(|shim| shim.names_positions) || (by_name && has(&["posit"]));

        let keywords = match (written, shim) {
            (Some(written), Some(shim)) => {
                let named = self.shim_rows(written, &decorator.term, function.point).into_iter().flatten();
                named.chain(shim.keywords.iter().cloned()).collect()
            }
            _ if by_name && has(&["arg", "param", "keyword", "alias"]) => decorator
                .term
                .args()
                .iter()
                .flat_map(|arg| rows(self.resolver.evaluate(arg, function.point)))
                .flatten()
                .collect(),
            _ => Vec::new(),
        };
        let params = &mut accepted.signature.params;
        for keyword in keywords {
            if params.iter().all(|param| param.keywords().all(|known| known != keyword)) {
                let at = params.iter().take_while(|param| param.kind != Kind::VarKeyword).count();
                let param = Param::new(&keyword, Kind::KeywordOnly, function.binding.site.0.clone());
                params.insert(at, Param { default: Some(Default::unknown()), ..param });
                accepted.guessed.extend(Some(keyword).filter(|_| by_name));
            }
        }
    }

    /// The same for an own decorator that says what it does by its name, as `deprecated_alias(old="new")` does. It may
    /// be a class, or leave the work to a helper. Only a parameter and a name that is none make a pair.
    pub(super) fn renamed_by_name(
        &self,
        decorator: &Decorator,
        signature: &Signature,
        point: Point<'a>,
    ) -> Vec<(String, String)> {
        let name = decorator.name.to_lowercase();
        let Term::Call { callee, args, keywords } = &decorator.term else { return Vec::new() };
        let is_own = || self.resolver.resolve(callee, point).first().is_some_and(Target::is_definition);
        if !["alias", "renam"].iter().any(|part| name.contains(part)) || !is_own() {
            return Vec::new();
        }
        let value = |term| self.resolver.evaluate(term, point);
        let declared = self.function_of(callee, point).map_or(&[][..], |written| &written.params);
        let free = keywords.iter().filter(|(key, _)| declared.iter().all(|param| param.name != *key));
        let mut pairs =
            rows(Value::Map(free.map(|(key, term)| (Value::Text(key.clone()), value(term))).collect()));
        let (tables, texts): (Vec<_>, Vec<_>) =
            args.iter().map(value).partition(|arg| matches!(arg, Value::Map(_)));
        pairs.extend(tables.into_iter().flat_map(rows));
        pairs.push(rows(Value::List(texts)).concat());
        let is_param = |name: &String| signature.get(name).is_some();
        let alias = |pair: Vec<String>| match <[String; 2]>::try_from(pair).ok()? {
            [old, real] | [real, old] if is_param(&real) && !is_param(&old) => Some((real, old)),
            _ => None,
        };
        pairs.into_iter().filter_map(alias).collect()
    }

    /// Each parameter with the old name that one of the package's own decorators takes for it.
    pub(super) fn renamed_by(
        &self,
        written: &Function,
        call: &Term,
        signature: &Signature,
        point: Point<'a>,
    ) -> Vec<(String, String)> {
        let is_param = |name: &&String| signature.get(name).is_some();
        let rows = self.shim_rows(written, call, point);
        // In `rename("old", "new")`, only the old name is among the rows.
        let given =
            call.args().iter().chain(keyword_values(call)).map(|arg| self.resolver.evaluate(arg, point));
        let given: Vec<String> = if rows.is_empty() {
            Vec::new()
        } else {
            given.filter_map(|value| Some(value.as_text()?.to_owned())).collect()
        };
        let mut aliases = Vec::new();
        for row in &rows {
            let candidates: Vec<&String> =
                if row.len() > 1 { row } else { &given }.iter().filter(is_param).collect();
            if let [real] = candidates[..] {
                aliases
                    .extend(row.iter().filter(|old| !is_param(old)).map(|old| (real.clone(), old.clone())));
            }
        }
        aliases
    }

    /// The names in those arguments of a decorator that tell its wrapper which keywords to take. A row of a
    /// dictionary stays together.
    fn shim_rows(&self, written: &Function, call: &Term, point: Point<'a>) -> Vec<Vec<String>> {
        let (Some(shim), Term::Call { args, keywords, .. }) = (&written.shim, call) else {
            return Vec::new();
        };
        let value = |term| self.resolver.evaluate(term, point);
        let mut found = Vec::new();
        for (at, param) in
            written.params.iter().enumerate().filter(|(_, param)| shim.naming_params.contains(&param.name))
        {
            let given = match param.kind {
                Kind::VarPositional => Value::List(args.iter().skip(at).map(value).collect()),
                Kind::VarKeyword => {
                    let others = keywords
                        .iter()
                        .filter(|(name, _)| written.params.iter().all(|param| param.name != *name));
                    Value::Map(others.map(|(name, term)| (Value::Text(name.clone()), value(term))).collect())
                }
                kind => call
                    .keyword(&param.name)
                    .or(args.get(at).filter(|_| kind.by_position()))
                    .map_or(Value::None, value),
            };
            found.extend(rows(given));
        }
        found
    }
}

fn keyword_values(call: &Term) -> impl Iterator<Item = &Term> {
    let keywords = if let Term::Call { keywords, .. } = call { &keywords[..] } else { &[] };
    keywords.iter().map(|(_, value)| value)
}

fn rows(value: Value) -> Vec<Vec<String>> {
    let names = |value: Value| {
        let items = if let Value::List(items) = value { items } else { vec![value] };
        items
            .iter()
            .filter_map(Value::as_text)
            .filter(|text| is_identifier(text))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let mut rows = match value {
        Value::Map(pairs) => {
            pairs.into_iter().map(|(key, value)| [names(key), names(value)].concat()).collect()
        }
        Value::List(items) => items.into_iter().map(names).collect(),
        one => vec![names(one)],
    };
    rows.retain(|row| !row.is_empty());
    rows
}
