//! Comments on the offending lines: one for each finding or matched line, closed when that is gone.

use std::collections::{HashMap, HashSet};

use super::Bot;
use super::marker::{self, Marker, same_body};
use super::record::digest;
use crate::findings::{Place, Side};
use crate::forge::{Answer, FailureKind, Forge, InlineComment, Pull, Write};
use crate::report::{self, escape};
use crate::verdict::{Requirement, Trigger, Verdict};

/// How many are open at once. The summary has the rest.
const MAX_OPEN: usize = 30;

const REVIEW: &str = "A rule applies to these lines. The summary comment says what to do.";

/// Something that a rule objects to, at a place.
struct Remark<'v> {
    /// The same after a rebase, or when lines move.
    key: String,
    place: &'v Place,
    fired: &'v Requirement,
    trigger: &'v Trigger,
}

impl<F: Forge> Bot<'_, F> {
    pub(super) async fn reconcile_inline(&self, pull: &Pull, verdict: &Verdict) -> Answer<()> {
        let remarks = remarks(verdict);
        let body = |remark: &Remark<'_>| {
            let text = report::inline_comment(verdict, &remark.fired.rule, remark.trigger);
            Marker::Inline { key: remark.key.clone(), open: true }.on(&text)
        };
        let mut unposted: HashMap<&str, &Remark<'_>> =
            remarks.iter().map(|remark| (&*remark.key, remark)).collect();
        let mut open = 0;
        for comment in &self.forge.inline_comments(pull).await? {
            let Some(Marker::Inline { key, open: was_open }) = self.poster.marker(comment) else { continue };
            let remark = unposted.remove(&*key);
            open += usize::from(remark.is_some());
            let body = &match remark {
                Some(remark) => body(remark),
                None if was_open => {
                    Marker::Inline { key, open: false }.on(&closed(marker::text(&comment.body)))
                }
                None => continue,
            };
            if !same_body(&comment.body, body) {
                let resolve = (was_open != remark.is_some()).then_some(was_open);
                self.poster.post(Write::EditInline { pull, comment, body, resolve }).await?;
            }
        }

        let is_due = |remark: &&Remark<'_>| !remark.fired.satisfied && unposted.contains_key(&*remark.key);
        if open >= MAX_OPEN || !remarks.iter().any(|remark| is_due(&remark)) {
            return Ok(());
        }
        let diff = self.forge.diff(pull).await?;
        let anchored = |remark: &Remark<'_>| {
            Some(InlineComment { anchor: diff.anchor(remark.place)?, body: body(remark) })
        };
        let comments: Vec<_> =
            remarks.iter().filter(is_due).filter_map(anchored).take(MAX_OPEN - open).collect();
        if comments.is_empty() {
            return Ok(());
        }
        match self
            .poster
            .post(Write::Review { pull, body: &Marker::Review.on(REVIEW), comments: &comments })
            .await
        {
            // The summary has everything that the review would have said.
            Err(failure) if failure.kind == FailureKind::Rejected => {
                tracing::warn!("{}", escape::line(&failure.message))
            }
            other => other?,
        }
        Ok(())
    }
}

fn closed(text: &str) -> String {
    format!(
        "✅ Resolved: this no longer applies.\n\n<details><summary>What it was</summary>\n\n{text}\n\n</details>"
    )
}

/// A finding that fires several rules is remarked on once, under the one that stands most in the way.
fn remarks(verdict: &Verdict) -> Vec<Remark<'_>> {
    let mut requirements: Vec<_> = verdict.requirements.iter().collect();
    requirements.sort_by_key(|fired| (!fired.forbidden, fired.satisfied));
    let (mut remarks, mut findings, mut occurrences) = (Vec::new(), HashSet::new(), HashMap::new());
    for fired in requirements {
        for trigger in &fired.rule.triggers {
            let (place, identity) = match trigger {
                Trigger::Finding(index) if findings.insert(index) => {
                    let finding = &verdict.findings[*index].finding;
                    (&finding.place, finding.fingerprint().to_string())
                }
                Trigger::Lines { place, matched } => {
                    let sign = if place.side == Side::Head { "+" } else { "-" };
                    (place, digest([&fired.rule.name, &place.path, sign, matched]))
                }
                _ => continue,
            };
            let earlier =
                *occurrences.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(0_usize);
            remarks.push(Remark { key: digest([identity, earlier.to_string()]), place, fired, trigger });
        }
    }
    remarks
}
