//! Where a stub or a docstring claims other parameters than the binding has.
//!
//! A claim that only asks more of callers, such as a keyword where a position would do, misleads nobody.

use crate::surface::api::is_dunder;
use crate::surface::python::summary::{Parameter, fold};
use crate::surface::{Kind, Site, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Disagreement {
    pub kind: DisagreementKind,
    /// The dotted name of what it is about.
    pub name: String,
    /// The same for as long as the disagreement is.
    pub message: String,
    pub site: Site,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DisagreementKind {
    Stub,
    /// With the signature that the binding's documentation gives.
    Advertised,
}

impl DisagreementKind {
    pub fn claimant(self) -> &'static str {
        match self {
            Self::Stub => "its stub",
            Self::Advertised => "the signature in its documentation",
        }
    }
}

/// One message for each. Neither list has the receiver.
pub fn disagreements(
    function: &str,
    bound: &[Parameter],
    claimed: &[Parameter],
    kind: DisagreementKind,
) -> Vec<String> {
    // Python passes their arguments by position, whatever they are called.
    if is_dunder(function) && !matches!(function, "__init__" | "__new__" | "__call__") {
        return Vec::new();
    }
    let (claimant, mut found) = (kind.claimant(), Vec::new());
    let mut is_claimed = vec![false; bound.len()];
    for (at, claim) in claimed.iter().enumerate().filter(|(_, claim)| !claim.kind.is_variadic()) {
        let name = &claim.name;
        let Some(position) = counterpart(at, claim, bound) else {
            if !absorbs(bound, claim) {
                found.push(format!("{claimant} has the parameter `{name}`, which the binding does not take"));
            }
            continue;
        };
        is_claimed[position] = true;
        let param = &bound[position];
        if claim.kind.by_keyword() && !param.kind.by_keyword() {
            found.push(format!(
                "{claimant} offers `{name}` as a keyword, and the binding takes it only by position"
            ));
        } else if claim.kind.by_position() && !param.kind.by_position() {
            found.push(format!(
                "{claimant} offers `{name}` by position, and the binding takes it only as a keyword"
            ));
        } else if claim.kind.by_position() && position != at && has_same_names(bound, claimed) {
            found.push(format!("{claimant} has `{name}` at another position than the binding"));
        }
        if claim.default.is_some() && param.default.is_none() {
            found.push(format!("{claimant} gives `{name}` a default, and the binding requires it"));
        } else if let (Some(said), Some(real)) = (literal(claim), literal(param))
            && said != real
            // A binding often takes `None` for an empty collection.
            && (said.to_string() != "[]" || real.to_string() != "None")
        {
            found.push(format!("{claimant} gives `{name}` the default `{said}`, and the binding `{real}`"));
        }
    }
    for (param, _) in bound.iter().zip(is_claimed).filter(|(_, is_claimed)| !is_claimed) {
        if !param.kind.is_variadic() && !absorbs(claimed, param) {
            found.push(format!("the binding takes `{}`, which {claimant} lacks", param.name));
        }
    }
    found
}

/// The position of the parameter that takes what is passed for `claim`, which is at `at`.
fn counterpart(at: usize, claim: &Parameter, bound: &[Parameter]) -> Option<usize> {
    let is_by_position = |param: &Parameter| {
        claim.kind.by_position()
            && param.kind.by_position()
            && !(claim.kind.by_keyword() && param.kind.by_keyword())
    };
    if bound.get(at).is_some_and(is_by_position) {
        return Some(at);
    }
    bound.iter().position(|param| param.name == claim.name && !param.kind.is_variadic())
}

/// Whether `*args` or `**kwargs` takes what is passed for a parameter.
fn absorbs(params: &[Parameter], param: &Parameter) -> bool {
    let has = |kind: Kind| params.iter().any(|other| other.kind == kind);
    (param.kind.by_position() && has(Kind::VarPositional))
        || (param.kind.by_keyword() && has(Kind::VarKeyword))
}

/// If not, a parameter that one side lacks explains why the others are elsewhere.
fn has_same_names(bound: &[Parameter], claimed: &[Parameter]) -> bool {
    bound.len() == claimed.len()
        && bound.iter().all(|param| claimed.iter().any(|claim| claim.name == param.name))
}

fn literal(param: &Parameter) -> Option<Value> {
    let value = fold::alone(&param.default.as_ref()?.term);
    if value.is_literal() { Some(value) } else { None }
}
