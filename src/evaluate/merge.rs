//! One verdict from those against several merge bases. Whatever counts against any of them counts.

use std::collections::BTreeMap;

use crate::verdict::{FiredRule, IgnoredBecause, Requirement, Trigger, Verdict};

/// The graver of the two, with what only the other has.
pub(super) fn graver_with_the_rest(one: Verdict, other: Verdict) -> Verdict {
    let (mut merged, other) = if other.outcome > one.outcome { (other, one) } else { (one, other) };
    let mut known: BTreeMap<_, _> =
        merged.findings.iter().enumerate().map(|(at, judged)| (judged.finding.fingerprint(), at)).collect();
    // Where each of the other's findings is in the merged list.
    let mut positions = Vec::new();
    for judged in other.findings {
        let at = *known.entry(judged.finding.fingerprint()).or_insert(merged.findings.len());
        positions.push(at);
        match merged.findings.get_mut(at) {
            Some(ours) if judged.waiver.is_none() => ours.waiver = None,
            Some(_) => {}
            None => merged.findings.push(judged),
        }
    }
    for mut requirement in other.requirements {
        renumber_requirement(&mut requirement, &positions);
        match merged.requirements.iter_mut().find(|ours| ours.rule.name == requirement.rule.name) {
            None => merged.requirements.push(requirement),
            Some(ours) => {
                if ours.satisfied && !requirement.satisfied {
                    std::mem::swap(ours, &mut requirement);
                }
                add_new(&mut ours.rule.triggers, requirement.rule.triggers);
            }
        }
    }
    for notice in other.notices {
        let notice = FiredRule { triggers: renumbered(&notice.triggers, &positions), ..notice };
        match merged.notices.iter_mut().find(|ours| ours.name == notice.name) {
            None => merged.notices.push(notice),
            Some(ours) => add_new(&mut ours.triggers, notice.triggers),
        }
    }
    add_new(&mut merged.sources, other.sources);
    add_new(&mut merged.not_evaluated, other.not_evaluated);
    add_new(&mut merged.not_read, other.not_read);
    add_new(&mut merged.policy_errors, other.policy_errors);
    merged
}

fn renumber_requirement(requirement: &mut Requirement, positions: &[usize]) {
    requirement.rule.triggers = renumbered(&requirement.rule.triggers, positions);
    for ignored in &mut requirement.ignored {
        if let IgnoredBecause::Outdated { new, .. } = &mut ignored.reason {
            *new = renumbered(new, positions).into();
        }
    }
}

fn renumbered(triggers: &[Trigger], positions: &[usize]) -> Vec<Trigger> {
    let renumber = |trigger: &Trigger| match trigger {
        Trigger::Finding(at) => Trigger::Finding(positions[*at]),
        other => other.clone(),
    };
    triggers.iter().map(renumber).collect()
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !list.contains(item));
    list.append(&mut more);
}
