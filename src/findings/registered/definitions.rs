//! The definitions of one op at base and at head. It may have one for each platform.

use crate::findings::catalogue::op;
use crate::findings::succession::Fate;
use crate::findings::{Finding, ops};
use crate::surface::ops::Op;
use crate::surface::registry::{Definition, Registry};

type Likeness = fn(&Definition, &Definition) -> bool;

/// The surest first.
const LIKENESSES: [Likeness; 6] = [
    |old, new| has_same_place(old, new) && old == new,
    |old, new| has_same_file(old, new) && old == new,
    has_same_place,
    |old, new| old.op == new.op,
    has_same_file,
    |_, _| true,
];

fn has_same_file(old: &Definition, new: &Definition) -> bool {
    old.op.declaration.site.path == new.op.declaration.site.path
}

fn has_same_place(old: &Definition, new: &Definition) -> bool {
    has_same_file(old, new) && *old.condition == *new.condition
}

/// `name() -> ()` only keeps a name alive on a platform that lacks the op.
fn is_placeholder(definition: &Definition) -> bool {
    let Op { has_schema, declaration, .. } = &definition.op;
    *has_schema && declaration.signature.params.is_empty() && declaration.outputs.is_empty()
}

pub(super) fn compare([base, head]: [&Registry; 2]) -> Vec<Finding> {
    let [mut old, mut new] = [base, head].map(|side| Vec::from_iter(&side.definitions));
    let mut findings = Vec::new();
    for is_like in LIKENESSES {
        old.retain(|before| {
            let at = new.iter().position(|after| before.name.may_be(&after.name) && is_like(before, after));
            findings.extend(at.map(|at| kept(before, new.remove(at), base)).unwrap_or_default());
            at.is_none()
        });
    }
    for before in old {
        let others = || head.definitions_of(&before.name);
        // Its callers are served by another platform's, if that has the same schema.
        let survivor = others().find(|other| other.op == before.op).or_else(|| others().next());
        let own = before.op_called(&before.name);
        findings.extend(match survivor {
            Some(other) if other.op == before.op || is_placeholder(before) => {
                of(Fate::Merged(&own, &other.op))
            }
            _ => of(Fate::Removed(&own)),
        });
    }
    findings.extend(new.into_iter().flat_map(|after| of(Fate::Added(&after.op_called(&after.name)))));
    // The same edit is often made for each platform.
    let mut seen = std::collections::BTreeSet::new();
    findings.retain(|finding| seen.insert(finding.fingerprint()));
    findings
}

fn kept(old: &Definition, new: &Definition, base: &Registry) -> Vec<Finding> {
    let [before, after] = [old, new].map(|definition| definition.op_called(&new.name));
    if old.op != new.op && is_placeholder(old) && base.definitions_of(&old.name).count() > 1 {
        return of(Fate::Added(&after));
    }
    of(Fate::Kept(&before, &after))
        .into_iter()
        .map(|finding| with_rule_for_writing(finding, [&old.op, &new.op]))
        .collect()
}

fn of(fate: Fate<'_>) -> Vec<Finding> {
    ops::compare(fate, |_| true)
}

pub fn describe(definition: &Definition) -> String {
    definition.op_called(&definition.name).written()
}

/// A new `!` often only declares what the kernel always did, so a policy must be able to tell it from another type.
fn with_rule_for_writing(finding: Finding, ops: [&Op; 2]) -> Finding {
    let unmarked = |ty: &str| ty.replace("(a!)", "").replace("(a)", "");
    let [old, new]: [Vec<String>; 2] = match &finding.parameter {
        Some(change) if finding.rule == op::PARAM_RETYPED => [&change.old, &change.new].map(|param| {
            param.iter().flat_map(|param| &param.ty).map(|ty| unmarked(&ty.canonical)).collect()
        }),
        None if finding.rule == op::OUTPUT_CHANGED => {
            ops.map(|op| op.results().map(|output| unmarked(&output.to_string())).collect())
        }
        _ => return finding,
    };
    if old == new { Finding { rule: op::MUTATION_CHANGED, ..finding } } else { finding }
}
