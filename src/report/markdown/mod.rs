//! The Markdown report, which is also the summary comment on a pull request.
//!
//! It goes from what a glance needs to what a reviewer needs: who can finish the review, a row for each rule, what each
//! of those people is asked to approve, and, folded, what needs nobody.

mod agenda;
mod overview;
mod page;
pub(super) mod pieces;

use std::collections::{BTreeMap, BTreeSet};

use super::escape::{self, clip, code, markdown};
use super::words::{self, QUOTED};
use crate::findings::{Place, Side};
use crate::verdict::{FiredRule, JudgedFinding, Trigger, Verdict};
use agenda::{Audience, Group};
use page::{Block, Page};
use pieces::{error_item, finding_details, finding_title, quoted, why};

/// In a bounded report, so many subjects are shown in full to one audience, and the rest take a line each.
const IN_FULL: usize = 10;
/// The same for the entries of a list that is not about approvals.
const LISTED: usize = 10;
/// Room for closing the folds and saying what was left out.
const CLOSING: usize = 200;

/// What the place of a Markdown report adds to it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Summary<'a> {
    /// The most bytes, and so characters, that it may have. The verdict and the totals are always kept.
    pub limit: Option<usize>,
    /// Places link to `{files_url}/{commit}/{path}#L{line}`, as with `https://github.com/owner/name/blob`.
    pub files_url: Option<&'a str>,
    /// Our own Markdown for the end, such as how to run the check again. It is not escaped.
    pub footer: Option<&'a str>,
}

pub fn summary(verdict: &Verdict, options: &Summary<'_>) -> String {
    let mut writer = Writer { verdict, options, explained: BTreeSet::new() };
    let limit = options.limit.unwrap_or(usize::MAX);
    let footer = options.footer.map(|footer| format!("\n\n{footer}")).unwrap_or_default();
    let scope = Some(markdown(&words::scope(verdict))).filter(|scope| scope.len() < limit / 8);
    let end = format!("\n---\n\n{}. {}{footer}\n", words::tally(verdict), scope.unwrap_or_default());
    let mut page = Page::new(overview::opening(verdict), limit.saturating_sub(end.len() + CLOSING));

    page.section("", verdict.policy_errors.iter().map(|error| format!("\n{}", error_item(error))), 1);
    page.section(overview::TABLE, words::by_urgency(verdict).into_iter().map(overview::row), 2);
    page.section("\n", overview::remarks(verdict), 2);

    let mut agenda = agenda::of(verdict);
    let (approved, notes) = (agenda.remove(&Audience::Nobody).unwrap_or_default(), writer.notes());
    // Each section leaves an equal share to those after it, so that one long list does not crowd the others out.
    let sections = agenda.len() + usize::from(!notes.is_empty());
    for (index, (audience, groups)) in agenda.iter().enumerate() {
        page.section(&writer.heading(audience), writer.groups(groups, true), sections - index);
    }
    page.section("", notes, 1);
    page.fold("What has been approved", writer.groups(&approved, false), 2);
    writer.fold_the_harmless(&mut page);

    if page.left_out > 0 {
        page.text += &format!("\n**… and {} more.** `opgate check` lists everything.\n", page.left_out);
    }
    let mut text = page.text + &end;
    // Only a limit below the length of our own fixed words cuts anything here.
    text.truncate(text.floor_char_boundary(limit));
    text
}

struct Writer<'a> {
    verdict: &'a Verdict,
    options: &'a Summary<'a>,
    /// The requirements whose `why` has been shown.
    explained: BTreeSet<usize>,
}

impl Writer<'_> {
    fn at_most(&self, count: usize) -> usize {
        if self.options.limit.is_some() { count } else { usize::MAX }
    }

    fn heading(&self, audience: &Audience) -> String {
        let title = match audience {
            Audience::Author => "To take out".to_owned(),
            Audience::Reviewers(places) => {
                let people = places.iter().map(|&place| &self.verdict.needed.reviewers[place]);
                format!("For {}", markdown(&words::reviewers(people)))
            }
            Audience::Unassigned | Audience::Nobody => "To approve".to_owned(),
        };
        format!("\n#### {title}\n")
    }

    /// A block for each item. The first of a group starts with the group's rules.
    fn groups(&mut self, groups: &[Group<'_>], with_details: bool) -> Vec<Block> {
        let in_full = if with_details { self.at_most(IN_FULL) } else { 0 };
        let mut blocks = Vec::new();
        for group in groups {
            let mut lead = self.lead(group);
            for triggers in &group.items {
                let text = std::mem::take(&mut lead) + &self.item(triggers, blocks.len() < in_full);
                blocks.push(Block { text, items: triggers.len() });
            }
        }
        blocks
    }

    fn lead(&mut self, group: &Group<'_>) -> String {
        let rule = |index: &usize| &self.verdict.requirements[*index].rule;
        let names = words::list(group.rules.iter().map(|index| quoted(&rule(index).name)), 5);
        let mut lead = format!("\nRule{} {names}", if group.rules.len() == 1 { "" } else { "s" });
        if !group.new_to.is_empty() {
            lead += &format!(
                ", **new** since {} approved",
                markdown(&words::logins(group.new_to.iter().copied()))
            );
        }
        let reasons: String = group
            .rules
            .iter()
            .filter(|&&index| self.explained.insert(index))
            .map(|index| why(rule(index)))
            .collect();
        format!("{lead}\n{reasons}\n")
    }

    /// The triggers are all of one subject, line, file or fact.
    fn item(&self, triggers: &[&Trigger], with_details: bool) -> String {
        match triggers[0] {
            Trigger::Finding(_) => {
                self.subject(&words::findings(self.verdict, triggers.iter().copied()), with_details)
            }
            Trigger::Lines { place, .. } => {
                let matches = pieces::matches(triggers.iter().copied());
                format!("- {matches} {} {}\n", words::line_event(place), self.place(place))
            }
            Trigger::File { path } => format!("- A change to {}\n", quoted(path)),
            Trigger::Fact(fact) if fact.is_empty() => "- The change as a whole\n".to_owned(),
            Trigger::Fact(fact) => format!("- The change as a whole: {}\n", markdown(&clip(fact, QUOTED))),
        }
    }

    fn subject(&self, judged: &[&JudgedFinding], with_details: bool) -> String {
        let findings: Vec<_> = judged.iter().map(|judged| &judged.finding).collect();
        let waiver =
            judged[0].waiver.as_ref().map(|waiver| format!("; {}", markdown(&words::waiver(waiver))));
        let details = if with_details { finding_details(&findings) } else { String::new() };
        let place = self.place(&findings[0].place);
        format!("- {} ({place}{})\n{details}", finding_title(&findings), waiver.unwrap_or_default())
    }

    /// What needs nobody's approval, and should be seen all the same.
    fn notes(&self) -> Vec<String> {
        let shown = self.at_most(LISTED);
        let notices = self.verdict.notices.iter().map(|rule| {
            format!("\n**ℹ️ Note** (rule {})\n{}\n{}", code(&rule.name), why(rule), self.reasons(rule))
        });
        let unknown = self.verdict.not_evaluated.iter().map(|rule| {
            format!("\n**❔ Not evaluated** (rule {}): {}\n", code(&rule.name), markdown(&rule.reason))
        });
        let unread = self.verdict.not_read.iter().take(shown).map(|file| {
            format!(
                "\n**❔ Not read in full:** {} ({})\n",
                code(&file.path),
                markdown(&clip(&file.reason, 300))
            )
        });
        let more = self.verdict.not_read.len().checked_sub(shown).filter(|more| *more > 0);
        let more = more.map(|more| format!("\n**❔ Not read in full:** {more} more\n"));
        notices.chain(unknown).chain(unread).chain(more).collect()
    }

    /// Findings are only named here, since they have their lines elsewhere.
    fn reasons(&self, rule: &FiredRule) -> String {
        let findings = words::findings(self.verdict, &rule.triggers);
        let subjects: BTreeSet<_> = findings.iter().map(|judged| &judged.finding.subject).collect();
        let subjects = words::list(subjects.into_iter().map(|subject| quoted(subject)), 5);
        let mut text = if subjects.is_empty() { subjects } else { format!("- Changes to {subjects}\n") };
        let mut others = rule.triggers.iter().filter(|trigger| !matches!(trigger, Trigger::Finding(_)));
        text.extend(others.by_ref().take(self.at_most(LISTED)).map(|trigger| self.item(&[trigger], false)));
        if let more @ 1.. = others.count() {
            text += &format!("- … and {more} more\n");
        }
        text
    }

    fn fold_the_harmless(&self, page: &mut Page) {
        let fired = words::requirements_by_finding(self.verdict);
        let (mut subjects, mut places) = (Vec::<Vec<&JudgedFinding>>::new(), BTreeMap::new());
        for (judged, _) in self.verdict.findings.iter().zip(&fired).filter(|(_, rules)| rules.is_empty()) {
            let key = (&judged.finding.subject, judged.waiver.as_ref().map(words::waiver));
            let place = *places.entry(key).or_insert(subjects.len());
            match subjects.get_mut(place) {
                Some(findings) => findings.push(judged),
                None => subjects.push(vec![judged]),
            }
        }
        let count = subjects.iter().map(Vec::len).sum();
        let noun = if count == fired.len() { "change" } else { "other change" };
        let blocks =
            subjects.iter().map(|judged| Block { text: self.subject(judged, false), items: judged.len() });
        page.fold(&format!("{} that nobody has to approve", words::counted(count, noun)), blocks, 1);
    }

    fn place(&self, place: &Place) -> String {
        let label = quoted(&words::position(place));
        let commit = if place.side == Side::Head { self.verdict.head } else { self.verdict.base };
        match self.options.files_url {
            Some(url) if place.path.len() <= QUOTED => {
                format!("[{label}]({url}/{commit}/{}#L{})", escape::url_path(&place.path), place.span.line)
            }
            _ => label,
        }
    }
}
