//! The report for a terminal or a log.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::escape::{clip, line};
use super::words;
use crate::findings::{Place, Side};
use crate::verdict::{FiredRule, JudgedFinding, Outcome, Requirement, Trigger, Verdict};

/// How many files or lines are shown for one rule. The JSON report has them all.
const TRIGGERS: usize = 20;
/// How many characters of a source line or signature are shown.
const WIDTH: usize = 2000;

pub(super) fn render(verdict: &Verdict, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut page = Page { verdict, colour, renderer, out: String::new() };
    page.verdict();
    page.findings();
    page.matched_lines();
    page.gap();
    page.say(Style::new(), &format!("{}. {}", words::tally(verdict), words::scope(verdict).replace('`', "")));
    page.out
}

struct Page<'a> {
    verdict: &'a Verdict,
    colour: bool,
    renderer: Renderer,
    out: String,
}

impl Page<'_> {
    fn say(&mut self, style: Style, text: &str) {
        let style = if self.colour { style } else { Style::new() };
        self.out += &format!("{style}{}{style:#}\n", line(text));
    }

    fn detail(&mut self, text: &str) {
        self.say(Style::new(), &format!("  {text}"));
    }

    fn gap(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn verdict(&mut self) {
        let verdict = self.verdict;
        let bold = |colour: AnsiColor| colour.on_default().bold();
        if verdict.outcome == Outcome::Pass || !verdict.policy_errors.is_empty() {
            let colour = if verdict.outcome == Outcome::Pass { AnsiColor::Green } else { AnsiColor::Red };
            self.say(bold(colour), &words::headline(verdict));
        }
        for error in &verdict.policy_errors {
            self.detail(&error.to_string());
            error.help.iter().for_each(|help| self.detail(&format!("  help: {help}")));
        }
        for requirement in words::by_urgency(verdict) {
            let colour = match requirement {
                Requirement { forbidden: true, .. } => AnsiColor::Red,
                Requirement { satisfied: true, .. } => AnsiColor::Green,
                _ => AnsiColor::Yellow,
            };
            self.say(bold(colour), &words::demand(requirement));
            self.reasons(&requirement.rule);
            words::reviews(verdict, requirement).iter().for_each(|sentence| self.detail(sentence));
        }
        for notice in &verdict.notices {
            self.say(Style::new().bold(), &format!("Note (rule {})", notice.name));
            self.reasons(notice);
        }
        for rule in &verdict.not_evaluated {
            self.say(Style::new().bold(), &format!("Not evaluated (rule {}): {}", rule.name, rule.reason));
        }
        verdict.not_read.iter().for_each(|file| self.say(Style::new().bold(), &words::not_read(file)));
    }

    /// Findings and lines are shown further down, with their source.
    fn reasons(&mut self, rule: &FiredRule) {
        rule.why.iter().flat_map(|why| why.lines()).for_each(|text| self.detail(text));
        let has_no_source = |trigger: &&Trigger| matches!(trigger, Trigger::File { .. } | Trigger::Fact(_));
        let mut triggers = rule.triggers.iter().filter(has_no_source);
        for trigger in triggers.by_ref().take(TRIGGERS) {
            self.detail(&format!("- {}", words::trigger(self.verdict, trigger)));
        }
        if let more @ 1.. = triggers.count() {
            self.detail(&format!("- and {more} more"));
        }
    }

    /// Those that a rule asks about come first and in full; the others take a line each.
    fn findings(&mut self) {
        let fired = words::requirements_by_finding(self.verdict);
        let (gated, free): (Vec<_>, Vec<_>) =
            self.verdict.findings.iter().zip(&fired).partition(|(_, rules)| !rules.is_empty());
        for (JudgedFinding { finding, .. }, rules) in gated {
            let level = if rules[0].satisfied { Level::NOTE } else { Level::ERROR };
            let title = level.with_name(finding.class().name()).primary_title(safe(&words::title(finding)));
            let mut notes = words::details(finding);
            if self.verdict.requirements.len() > 1 {
                notes.push(("rule", words::list(rules.iter().map(|fired| &fired.rule.name), 10)));
            }
            notes.push(("help", finding.rule.help.to_owned()));
            self.diagnostic(Group::with_title(title.id(finding.rule.id)), &finding.place, notes);
        }
        self.gap();
        for (JudgedFinding { finding, waiver }, _) in free {
            let waiver =
                waiver.as_ref().map(|waiver| format!("; {}", words::waiver(waiver))).unwrap_or_default();
            let (class, id, position) = (finding.class(), finding.rule.id, words::position(&finding.place));
            self.say(Style::new(), &format!("{class}[{id}]: {} ({position}{waiver})", words::title(finding)));
        }
    }

    fn matched_lines(&mut self) {
        let verdict = self.verdict;
        let required = words::by_urgency(verdict).into_iter().map(|fired| (&fired.rule, fired.satisfied));
        for (rule, satisfied) in required.chain(verdict.notices.iter().map(|rule| (rule, true))) {
            let mut matches = rule.triggers.iter().filter_map(|trigger| match trigger {
                Trigger::Lines { place, matched } => Some((place, matched)),
                _ => None,
            });
            for (place, matched) in matches.by_ref().take(TRIGGERS) {
                let event = if place.side == Side::Head { "added" } else { "removed" };
                let level = if satisfied { Level::NOTE } else { Level::ERROR };
                let title = safe(&format!("`{}` is {event}", clip(matched, words::QUOTED)));
                let title = level.with_name("rule").primary_title(title).id(safe(&rule.name));
                self.diagnostic(Group::with_title(title), place, Vec::new());
            }
            if let more @ 1.. = matches.count() {
                self.say(Style::new(), &format!("… and {more} more for rule {}", rule.name));
            }
        }
    }

    fn diagnostic(&mut self, group: Group<'_>, place: &Place, notes: Vec<(&'static str, String)>) {
        let path = safe(&place.path);
        let group = match &place.snippet {
            Some(snippet) => {
                let (source, range) = marked(snippet, place);
                let label = (place.side == Side::Base).then_some("before the change");
                let mark = AnnotationKind::Primary.span(range).label(label);
                group.element(
                    Snippet::source(source).path(path).line_start(place.span.line as usize).annotation(mark),
                )
            }
            None => group.element(Origin::path(path).line(place.span.line as usize)),
        };
        let notes = notes.into_iter().map(|(label, text)| Level::NOTE.with_name(label).message(safe(&text)));
        let rendered = self.renderer.render(&[group.elements(notes)]);
        self.gap();
        // The renderer drops some invisible characters, which could join what escaping saw apart.
        for (index, piece) in rendered.split('\u{1b}').enumerate() {
            self.out += if index == 0 { "" } else { "\u{1b}" };
            self.out += &super::escape::lines(piece);
        }
        self.out.push('\n');
    }
}

fn safe(text: &str) -> String {
    line(&clip(text, WIDTH)).into_owned()
}

/// The escaped source line, and the bytes of it that the place covers.
fn marked(snippet: &str, place: &Place) -> (String, std::ops::Range<usize>) {
    let escaped = |characters: usize| {
        super::escape::lines(&snippet.chars().take(characters.min(WIDTH)).collect::<String>())
            .replace('\n', " ")
    };
    let source = escaped(WIDTH);
    let start = place.span.column.saturating_sub(1) as usize;
    let offset = |characters| source.floor_char_boundary(escaped(characters).len());
    let range = offset(start)..offset(start + place.span.width as usize);
    (source, range)
}
