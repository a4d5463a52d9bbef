//! The Markdown report, which is also the summary comment on a pull request.

use super::escape::{self, clip, code, markdown};
use super::words::{self, QUOTED};
use crate::error::Error;
use crate::findings::{Class, Finding, Place, Side};
use crate::verdict::{FiredRule, JudgedFinding, Outcome, Requirement, Trigger, Verdict};

/// In a bounded report, so many findings are shown in full, and the rest take a line each.
const IN_FULL: usize = 25;
/// How many characters of a message or signature are shown.
const WIDTH: usize = 1500;
/// Room for closing a fold and saying what was left out.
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
    let writer = Writer { verdict, options };
    let limit = options.limit.unwrap_or(usize::MAX);
    let footer = options.footer.map(|footer| format!("\n\n{footer}")).unwrap_or_default();
    let scope = Some(markdown(&words::scope(verdict))).filter(|scope| scope.len() < limit / 8);
    let end = format!("\n---\n\n{}. {}{footer}\n", words::tally(verdict), scope.unwrap_or_default());
    let mut page =
        Page { text: opening(verdict), limit: limit.saturating_sub(end.len() + CLOSING), left_out: 0 };

    page.extend(verdict.policy_errors.iter().map(|error| format!("\n{}", error_item(error))));
    // Who must approve matters more than any list, so lists shrink until the rules take half of the room.
    let mut rules = Vec::new();
    for shown in [if options.limit.is_some() { 10 } else { usize::MAX }, 3, 0] {
        rules = writer.rules(shown);
        if rules.iter().map(String::len).sum::<usize>() <= limit / 2 {
            break;
        }
    }
    page.extend(rules.into_iter());
    writer.findings(&mut page);

    if page.left_out > 0 {
        page.text += &format!("\n**… and {} more.** `opgate check` lists everything.\n", page.left_out);
    }
    let mut text = page.text + &end;
    // Only a limit below the length of our own fixed words cuts anything here.
    text.truncate(text.floor_char_boundary(limit));
    text
}

fn opening(verdict: &Verdict) -> String {
    let (title, advice) = match verdict.outcome {
        Outcome::Pass if verdict.requirements.is_empty() => ("✅ No approval is needed", "nothing."),
        Outcome::Pass => (
            "✅ This change has the approvals it needs",
            "nothing. They last through a rebase, and through commits that add nothing new to approve.",
        ),
        Outcome::NeedsApproval => return choice(verdict),
        Outcome::Forbidden if verdict.policy_errors.is_empty() => {
            ("⛔ This change cannot be merged as it is", "take out what is forbidden below, and push again.")
        }
        Outcome::Forbidden => ("⛔ The policy file has errors", "correct these errors, and push again."),
    };
    format!("### {title}\n\n**What to do:** {advice}\n")
}

/// The two ways on from a change that needs approval.
fn choice(verdict: &Verdict) -> String {
    let waiting = verdict.requirements.iter().filter(|fired| !fired.satisfied);
    let breaks = waiting.flat_map(|fired| &fired.rule.triggers).any(|trigger| {
        matches!(trigger, Trigger::Finding(index) if verdict.findings[*index].finding.class() == Class::Breaking)
    });
    format!(
        "### ⏳ This change needs approval{}\n\n\
         - **If you meant it:** get an approving review from the people named below.\n\
         - **If you did not:** undo or avoid what is listed below, and push again.\n",
        if breaks { ": it can break callers' code" } else { "" }
    )
}

/// Whole blocks are added while they fit, so that no cut falls inside a code span.
struct Page {
    text: String,
    limit: usize,
    left_out: usize,
}

impl Page {
    /// Tells whether any was added.
    fn extend(&mut self, blocks: impl ExactSizeIterator<Item = String>) -> bool {
        let (count, length) = (blocks.len(), self.text.len());
        for (index, block) in blocks.enumerate() {
            if self.text.len() + block.len() > self.limit {
                self.left_out += count - index;
                break;
            }
            self.text += &block;
        }
        self.text.len() > length
    }

    /// The heading appears only with a block under it.
    fn section(&mut self, heading: &str, blocks: impl ExactSizeIterator<Item = String>) -> bool {
        self.extend(
            blocks
                .enumerate()
                .map(|(index, block)| if index == 0 { format!("{heading}{block}") } else { block }),
        )
    }
}

struct Writer<'a> {
    verdict: &'a Verdict,
    options: &'a Summary<'a>,
}

impl Writer<'_> {
    /// A block per rule, with at most `shown` entries in each of its lists.
    fn rules(&self, shown: usize) -> Vec<String> {
        let required =
            words::by_urgency(self.verdict).into_iter().map(|fired| self.requirement(fired, shown));
        let notices = self.verdict.notices.iter().map(|rule| {
            format!(
                "\n**ℹ️ Note** (rule {})\n{}\n{}",
                code(&rule.name),
                why(rule),
                self.triggers(rule, shown)
            )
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
        required.chain(notices).chain(unknown).chain(unread).chain(more).collect()
    }

    fn requirement(&self, requirement: &Requirement, shown: usize) -> String {
        let sign = match requirement {
            Requirement { forbidden: true, .. } => "⛔",
            Requirement { satisfied: true, .. } => "✅",
            _ => "⏳",
        };
        let rule = &requirement.rule;
        let reviews = words::reviews(self.verdict, requirement);
        format!(
            "\n**{sign} {}** (rule {})\n{}\n{}{}",
            markdown(&words::state(requirement)),
            code(&rule.name),
            why(rule),
            self.triggers(rule, shown),
            bullets(reviews.iter().map(|sentence| markdown(sentence)), shown.max(3).saturating_mul(2))
        )
    }

    fn triggers(&self, rule: &FiredRule, shown: usize) -> String {
        let (mut subjects, mut others) = (Vec::new(), Vec::new());
        for trigger in &rule.triggers {
            match trigger {
                Trigger::Finding(index) => subjects.push(&self.verdict.findings[*index].finding.subject),
                other => others.push(other),
            }
        }
        subjects.dedup();
        let subjects = words::list(subjects.iter().map(|subject| quoted(subject)), shown.clamp(1, 5));
        let findings =
            if subjects.is_empty() { subjects } else { format!("- Because of changes to {subjects}\n") };
        let others = others.into_iter().map(|trigger| match trigger {
            Trigger::Lines { place, matched } => {
                format!("Because of {} {} {}", quoted(matched), words::line_event(place), self.place(place))
            }
            other => format!("Because of {}", markdown(&words::trigger(self.verdict, other))),
        });
        findings + &bullets(others, shown.max(1))
    }

    fn findings(&self, page: &mut Page) {
        let fired = words::requirements_by_finding(self.verdict);
        let (mut gated, free): (Vec<_>, Vec<_>) =
            self.verdict.findings.iter().zip(&fired).partition(|(_, rules)| !rules.is_empty());
        gated.sort_by_key(|(_, rules)| rules[0].satisfied);
        let in_full = if self.options.limit.is_some() { IN_FULL } else { usize::MAX };
        let blocks = gated.iter().enumerate().map(|(index, (judged, _))| {
            let details = if index < in_full { finding_details(&judged.finding) } else { String::new() };
            self.finding_line(judged) + &details
        });
        page.section("\n#### What changed\n\n", blocks);
        let fold = format!(
            "\n<details><summary>{} that nobody has to approve</summary>\n\n",
            words::counted(free.len(), if gated.is_empty() { "change" } else { "other change" })
        );
        if page.section(&fold, free.iter().map(|(judged, _)| self.finding_line(judged))) {
            page.text += "\n</details>\n";
        }
    }

    fn finding_line(&self, JudgedFinding { finding, waiver }: &JudgedFinding) -> String {
        let waiver = waiver.as_ref().map(|waiver| format!("; {}", markdown(&words::waiver(waiver))));
        format!(
            "- {} ({}{})\n",
            finding_title(finding),
            self.place(&finding.place),
            waiver.unwrap_or_default()
        )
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

fn bullets(items: impl ExactSizeIterator<Item = String>, shown: usize) -> String {
    let more = (items.len() > shown).then(|| format!("… and {} more", items.len() - shown));
    items.take(shown).chain(more).map(|item| format!("- {item}\n")).collect()
}

pub(super) fn quoted(text: &str) -> String {
    code(&clip(text, QUOTED))
}

/// The maintainers' own words from the target branch, so their links work. The quote ends what they leave open.
pub(super) fn why(rule: &FiredRule) -> String {
    let quote =
        |why: &String| format!("\n> {}\n", escape::lines(&clip(why.trim(), WIDTH)).replace('\n', "\n> "));
    rule.why.as_ref().map(quote).unwrap_or_default()
}

pub(super) fn finding_title(finding: &Finding) -> String {
    let message = markdown(&clip(&finding.message, WIDTH));
    format!("**{}** {}: {message}", finding.class(), quoted(&finding.subject))
}

/// Indented, to stand under a bullet or on its own.
pub(super) fn finding_details(finding: &Finding) -> String {
    let side = |sign: char, text: &Option<String>| -> String {
        text.iter()
            .map(|text| format!("{sign} {}\n", clip(text, WIDTH).replace('\n', &format!("\n{sign} "))))
            .collect()
    };
    let diff = side('-', &finding.before) + &side('+', &finding.after);
    let mut text = if diff.is_empty() { diff } else { format!("\n{}", escape::code_block("diff", &diff)) };
    text.push('\n');
    let item =
        |label: &str, what: String| format!("  - {}{}{what}\n", label[..1].to_uppercase(), &label[1..]);
    if let Some(witness) = &finding.witness {
        text += &item(words::witness_label(finding), format!(": {}", quoted(witness)));
    }
    if finding.names.len() > 1 {
        let names = words::list(finding.names[1..].iter().map(|name| quoted(name)), 5);
        text += &item(words::names_label(finding), format!(" {names}"));
    }
    let (help, id) = (markdown(finding.rule.help), finding.rule.id);
    text + &format!("  - **Next step:** {help} (`/opgate explain {id}`)\n\n")
}

pub(super) fn error_item(error: &Error) -> String {
    let place = error.location.as_ref().map(|place| format!("{}: ", quoted(&place.to_string())));
    let help = error.help.as_ref().map(|help| format!("  - Next step: {}\n", markdown(&clip(help, WIDTH))));
    let message = markdown(&clip(&error.message, WIDTH));
    format!("- {}{message}\n{}", place.unwrap_or_default(), help.unwrap_or_default())
}
