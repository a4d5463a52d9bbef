//! Running all rules over a change: first those that allow, then the rest, and `interface` last.

use std::collections::BTreeSet;

use super::change::Change;
use super::conditions::{Answer, Hidden, View};
use super::evidence::{self, Evidence, Item, Reach};
use super::results::Waiver;
use super::rules::{Condition, Effect, GATE, Rule};
use crate::error::Result;
use crate::findings::Fingerprint;

/// What the rules made of one change.
pub struct Firing<'p> {
    /// In the policy's order. An `allow` is here only if it took out files or lines.
    pub fired: Vec<(&'p Rule, Evidence)>,
    /// The rules that may or may not fire, each with what it depends on.
    pub unknown: Vec<(&'p Rule, &'static str)>,
    /// One for each finding.
    pub waivers: Vec<Option<Waiver>>,
    hidden: Hidden,
}

/// `waivers` has one entry for each finding. Those that it waives already are seen by no rule.
pub fn fire<'p>(rules: &'p [Rule], change: &Change<'_>, waivers: Vec<Option<Waiver>>) -> Result<Firing<'p>> {
    let _stage = tracing::info_span!("rules").entered();
    let findings =
        waivers.iter().enumerate().filter(|(_, waiver)| waiver.is_some()).map(|(at, _)| at).collect();
    let unallowed = Hidden { findings, ..Hidden::default() };
    let mut firing = Firing { fired: Vec::new(), unknown: Vec::new(), waivers, hidden: unallowed.clone() };

    let (allows, others): (Vec<_>, Vec<_>) =
        rules.iter().partition(|rule| matches!(rule.effect, Effect::Allow));
    // Each `allow` sees the whole change, so that their order cannot matter.
    for rule in allows {
        if let Some(evidence) = firing.run(rule, change, &unallowed)? {
            firing.take_out(rule, evidence, change)?;
        }
    }
    let (last, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|rule| matches!(rule.when, Condition::Uncovered));
    let mut hidden = firing.hidden.clone();
    for rule in others {
        // A broad `allow` must not open the gate itself.
        let found = firing.run(rule, change, if rule.name == GATE { &unallowed } else { &hidden })?;
        firing.fired.extend(found.map(|evidence| (rule, evidence)));
    }
    for (_, evidence) in firing.fired.iter().filter(|(rule, _)| rule.effect.blocks()) {
        let findings = evidence
            .items
            .iter()
            .filter_map(|item| if let Item::Finding(at) = item { Some(at) } else { None });
        hidden.findings.extend(findings);
    }
    for rule in last {
        let found = firing.run(rule, change, &hidden)?;
        firing.fired.extend(found.map(|evidence| (rule, evidence)));
    }
    firing.fired.sort_by_key(|(rule, _)| rules.element_offset(rule));
    Ok(firing)
}

impl<'p> Firing<'p> {
    fn run(&mut self, rule: &'p Rule, change: &Change<'_>, hidden: &Hidden) -> Result<Option<Evidence>> {
        let allows = matches!(rule.effect, Effect::Allow);
        match (View { change, hidden, allows, negated: false }).test(&rule.when)? {
            Answer::Holds(evidence) => return Ok(Some(evidence)),
            Answer::Unknown(what) => self.unknown.push((rule, what)),
            Answer::Fails => {}
        }
        Ok(None)
    }

    fn take_out(&mut self, rule: &'p Rule, mut evidence: Evidence, change: &Change<'_>) -> Result<()> {
        if evidence.reach == Reach::Unanchored || evidence.items.is_empty() {
            evidence.items.extend((0..change.files()?.len()).map(Item::File));
        }
        for item in &evidence.items {
            match item {
                Item::Finding(at) => {
                    self.hidden.findings.insert(*at);
                    self.waivers[*at].get_or_insert_with(|| Waiver::Allowed(rule.name.clone()));
                }
                Item::File(at) => self.hidden.files.extend([at]),
                Item::Lines(found) => {
                    self.hidden.lines.extend(found.changed.iter().map(|&line| (found.side, line)));
                }
            }
        }
        // An allowed finding is shown with its waiver.
        evidence.items.retain(|item| !matches!(item, Item::Finding(_)));
        if !evidence.items.is_empty() {
            self.fired.push((rule, evidence));
        }
        Ok(())
    }

    /// All that an approval of a fired rule is bound to.
    pub(super) fn fingerprints(
        &self,
        rule: &Rule,
        evidence: &Evidence,
        change: &Change<'_>,
    ) -> Result<Vec<(Fingerprint, Item)>> {
        let mut items: BTreeSet<_> = evidence.items.clone();
        if evidence.reach != Reach::Items {
            let is_seen = |at: &usize| rule.name == GATE || !self.hidden.files.contains(at);
            items.extend((0..change.files()?.len()).filter(is_seen).map(Item::File));
        }
        evidence::fingerprints(items, change)
    }
}
