//! The fakes and the calls of one op that no longer fit it. To fit one platform's definition is enough.

use std::collections::BTreeSet;

use super::describe;
use crate::findings::catalogue::drift;
use crate::findings::{Finding, Place, Side};
use crate::surface::registry::{CallSite, Definition, Fake, Name, Registry};
use crate::surface::{Kind, Param, Signature};

pub(super) fn fakes([base, head]: [&Registry; 2]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for fake in &head.fakes {
        let found = |message: String| Finding {
            before: base.definitions_of(&fake.name).next().map(describe),
            after: head.definitions_of(&fake.name).next().map(describe),
            content: Some(message.clone()),
            ..Finding::new(drift::FAKE, fake.name.to_string(), message, Place::at(&fake.site, Side::Head))
        };
        let Some(faults) = faults_of_fake(fake, head) else {
            let is_gone = is_gone(base.definitions_of(&fake.name), head);
            findings.extend(
                (is_gone && !fake.is_guarded).then(|| found("the op is gone, and its fake stays".to_owned())),
            );
            continue;
        };
        // Only the count of positional parameters matters, so a fault that was there may have changed its name.
        let known = faults_of_fakes(&fake.name, base).map(|faults| faults.len()).max();
        if faults.len() > known.unwrap_or(0) {
            findings.push(found(format!("its fake {}", faults.join(", and "))));
        }
    }
    findings
}

/// One whose namespace was unknown may have turned out to be in another, and so was never the op that is meant.
fn is_gone<'d>(mut at_base: impl Iterator<Item = &'d Definition>, head: &Registry) -> bool {
    at_base.any(|old| head.definitions_of(&old.name).next().is_none())
}

/// For each fake of an op, how it fails to fit.
pub fn faults_of_fakes(op: &Name, side: &Registry) -> impl Iterator<Item = Vec<String>> {
    side.fakes.iter().filter(|fake| fake.name.may_be(op)).filter_map(|fake| faults_of_fake(fake, side))
}

/// Against the definition that it fits best. `None` if there is none.
fn faults_of_fake(fake: &Fake, side: &Registry) -> Option<Vec<String>> {
    let faults = side.definitions_of(&fake.name).map(|definition| match definition.op.has_schema {
        true => faults_against(&fake.signature, definition.op.signature()),
        false => Vec::new(),
    });
    faults.min_by_key(Vec::len)
}

/// Positional arguments are passed by position, whatever the fake calls them, and the others by name.
fn faults_against(fake: &Signature, schema: &Signature) -> Vec<String> {
    let [own, given] = [fake, schema]
        .map(|signature| Vec::from_iter(signature.params.iter().filter(|param| param.kind.by_position())));
    let keywords = || schema.params.iter().filter(|param| param.kind == Kind::KeywordOnly);
    let is_by_name = |param: &Param| keywords().any(|keyword| keyword.name == param.name);
    let places = own.iter().take_while(|param| !is_by_name(param)).count();

    let mut lacking: Vec<&Param> = Vec::new();
    if places < given.len() && !fake.has(Kind::VarPositional) {
        let unnamed: Vec<&Param> =
            given.iter().copied().filter(|param| fake.get(&param.name).is_none()).collect();
        lacking = if unnamed.len() == given.len() - places { unnamed } else { given[places..].to_vec() };
    }
    lacking.extend(
        keywords().filter(|keyword| fake.get(&keyword.name).is_none() && !fake.has(Kind::VarKeyword)),
    );
    let unfilled = own
        .iter()
        .copied()
        .skip(given.len())
        .chain(fake.params.iter().filter(|param| param.kind == Kind::KeywordOnly));
    let surplus = unfilled
        .filter(|param| param.is_required() && !is_by_name(param) && !schema.has(Kind::VarPositional));

    let lacks = lacking.into_iter().map(|param| format!("lacks `{}`", param.name));
    lacks
        .chain(surplus.map(|param| format!("needs `{}`, which the schema does not pass", param.name)))
        .collect()
}

/// Only a function whose calls fitted at base is judged: another build may define the op in another way.
pub(super) fn calls([base, head]: [&Registry; 2]) -> Vec<Finding> {
    let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
    for call in head.calls.iter().filter(|call| !fits(call, head)) {
        let is_the_same =
            |earlier: &&CallSite| earlier.caller == call.caller && earlier.name.may_be_overload(&call.name);
        let earlier: Vec<&CallSite> = base.calls.iter().filter(is_the_same).collect();
        let fitted = match earlier.iter().find(|earlier| **earlier == call) {
            Some(unchanged) => fits(unchanged, base),
            None => !earlier.is_empty() && earlier.iter().all(|earlier| fits(earlier, base)),
        };
        if !fitted || !seen.insert((&call.site.path, &call.caller, &call.name)) {
            continue;
        }
        let defined = |side: &Registry| {
            side.definitions.iter().find(|definition| call.may_reach(&definition.name)).map(describe)
        };
        let caller =
            if call.caller.is_empty() { "this module".to_owned() } else { format!("`{}`", call.caller) };
        let message = match defined(head) {
            Some(_) => format!("the call in {caller} does not fit the op"),
            None if is_gone(base.definitions.iter().filter(|old| call.may_reach(&old.name)), head) => {
                format!("the op is gone, and {caller} still calls it")
            }
            None => continue,
        };
        findings.push(Finding {
            before: defined(base),
            after: defined(head),
            content: Some(message.clone()),
            ..Finding::new(drift::CALL, call.name.to_string(), message, Place::at(&call.site, Side::Head))
        });
    }
    findings
}

fn fits(call: &CallSite, side: &Registry) -> bool {
    side.definitions.iter().filter(|definition| call.may_reach(&definition.name)).any(|definition| {
        let arguments = call.arguments.as_ref().filter(|_| definition.op.has_schema);
        arguments.is_none_or(|(positional, keywords)| binds(definition.op.signature(), *positional, keywords))
    })
}

fn binds(schema: &Signature, positional: usize, keywords: &BTreeSet<String>) -> bool {
    let places = schema.params.iter().filter(|param| param.kind.by_position()).count();
    let rest = &schema.params[positional.min(places)..];
    (positional <= places || schema.has(Kind::VarPositional))
        && keywords.iter().all(|keyword| rest.iter().any(|param| param.name == *keyword))
        && rest.iter().all(|param| !param.is_required() || keywords.contains(&param.name))
}
