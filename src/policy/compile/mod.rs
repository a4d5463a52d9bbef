//! From the policy as written to rules that can run, with every mistake and its place.

mod people;
mod regexes;
mod when;

use std::collections::BTreeSet;

use super::rules::{self, Condition, Effect, Rule};
use super::tree_checks::{Mention, Use};
use super::{Login, Released, ReviewSettings, flow};
use crate::config::file::{self, List, ReleaseTags};
use crate::config::public::{Public, PublicGlobs};
use crate::config::sources::SourceSettings;
use crate::config::{self, Document, GlobKind, Globs};
use crate::error::{Error, Result};
use crate::presets;
use crate::yaml::{self, Node};

/// Nobody reads more, and each suggestion costs a search.
const MAX_ERRORS: usize = 100;
/// Each may become a regex of its own.
const MAX_GLOBS: usize = 20_000;

#[derive(Debug, Clone, Default)]
pub(super) struct Compiled {
    pub sources: SourceSettings,
    pub released: Option<Released>,
    pub self_approve: Vec<Login>,
    pub review: ReviewSettings,
    /// The built-in ones among them.
    pub rules: Vec<Rule>,
    /// Whether one of its own rules can fire where there is no finding.
    pub has_rule_without_findings: bool,
    pub mentions: Vec<Mention>,
    pub warnings: Vec<Error>,
}

/// The errors are in the order of the file.
pub(super) fn compile(path: &str, text: &str, built_in: &[Rule]) -> Result<Compiled, Vec<Error>> {
    let (yaml, mut errors) = (yaml::File::new(path, text), Vec::new());
    let document = config::parse(&yaml, &mut errors);
    let mut compiler = Compiler {
        yaml: &yaml,
        errors,
        warnings: Vec::new(),
        mentions: Vec::new(),
        groups: people::Groups::default(),
        regexes: regexes::Budget::default(),
        globs: 0,
    };
    let compiled = document.map(|document| compiler.document(document, built_in));
    let mut errors = compiler.errors;
    errors.sort_by_key(|error| error.location.as_ref().map(|place| (place.line, place.column)));
    errors.dedup();
    errors.truncate(MAX_ERRORS);
    compiled.filter(|_| errors.is_empty()).ok_or(errors)
}

/// The JSON Schema of the policy file, for editors.
pub fn json_schema() -> String {
    let formats: Vec<_> = presets::names().collect();
    config::json_schema(&formats, &[&formats[..], &[presets::NONE]].concat())
}

struct Compiler<'a> {
    yaml: &'a yaml::File<'a>,
    errors: Vec<Error>,
    warnings: Vec<Error>,
    mentions: Vec<Mention>,
    groups: people::Groups,
    regexes: regexes::Budget,
    globs: usize,
}

impl Compiler<'_> {
    fn document(&mut self, Document { file, outline }: Document, built_in: &[Rule]) -> Compiled {
        let public = file.public.and_then(|names| self.public(&names.0, outline.key("public")));
        let sources =
            SourceSettings { public: public.unwrap_or_default(), ..file.sources.unwrap_or_default() };
        self.sources(&sources, outline.key("sources"));
        self.define_groups(&file.groups.unwrap_or_default(), outline.key("groups"));
        let released = file.released.and_then(|tags| self.released(&tags, outline.key("released")));
        let self_approve = self.logins(file.self_approve.as_ref(), outline.key("self-approve"));
        let review = review_settings(&file.review.unwrap_or_default());

        let (mut rules, mut names) = (Vec::new(), BTreeSet::new());
        for (index, rule) in file.rules.iter().flatten().enumerate() {
            if self.has_given_up() {
                break;
            }
            let at = outline.key("rules").item(index);
            if rule.name.trim().is_empty() {
                self.error(at.key("name"), "the name is empty", "name the rule, such as `api-break`");
            } else if !names.insert(&rule.name) {
                self.error(at.key("name"), format!("two rules are named `{}`", rule.name), "rename one");
            }
            rules.push(self.rule(rule, at, built_in.iter().find(|other| other.name == rule.name)));
        }
        let has_rule_without_findings = rules.iter().any(|rule| !rule.when.needs_a_finding());
        rules.extend(built_in.iter().filter(|rule| !names.contains(&rule.name)).cloned());
        let (mentions, warnings) = (std::mem::take(&mut self.mentions), std::mem::take(&mut self.warnings));
        Compiled {
            sources,
            released,
            self_approve,
            review,
            rules,
            has_rule_without_findings,
            mentions,
            warnings,
        }
    }

    fn public(&mut self, names: &[String], at: &Node) -> Option<Public> {
        const WORDS: [&str; 2] = ["declared", "importable"];
        match names {
            [only] if only == WORDS[0] => return Some(Public::Declared),
            [only] if only == WORDS[1] => return Some(Public::Importable),
            _ => {}
        }
        // A misspelt word would be a glob that matches nothing, and so let every break through.
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.contains(['.', '*'])) {
            let help = format!("write `declared`, `importable`, or globs with a dot, such as `{name}.*`");
            self.error(at.item(index), format!("unknown value `{name}`"), help);
        }
        self.globs(names, at, None)?;
        self.keep(PublicGlobs::new(names), at).map(|globs| Public::Matching(Box::new(globs)))
    }

    fn released(&mut self, tags: &ReleaseTags, at: &Node) -> Option<Released> {
        let by_source = match tags {
            ReleaseTags::Shared(globs) => return self.globs(&globs.0, at, None).map(Released::Shared),
            ReleaseTags::BySource(by_source) => by_source,
        };
        let mut entries = Vec::new();
        for (source, globs) in by_source {
            // With no slash it may be a name, which no file need match.
            if source.trim_start_matches("./").contains('/') {
                self.mention(&globset::escape(source), at.key(source), Use::Condition);
            }
            entries.extend(self.globs(&globs.0, at.key(source), None).map(|globs| (source.clone(), globs)));
        }
        Some(Released::BySource(entries))
    }

    fn sources(&mut self, sources: &SourceSettings, at: &Node) {
        if let Some(name) = sources.preset.as_deref().filter(|name| *name != presets::NONE) {
            self.preset(name, at.key("preset"), &[presets::NONE]);
        }
        for (index, path) in sources.python.iter().flatten().enumerate() {
            self.mention(path, at.key("python").item(index), Use::Package);
        }
        for (index, ops) in sources.ops.iter().flatten().enumerate() {
            self.preset(&ops.format, at.key("ops").item(index).key("format"), &[]);
            self.globs(&ops.files, at.key("ops").item(index).key("files"), Some(Use::Operators));
        }
        if !sources.tensors.is_empty() {
            self.globs(&sources.tensors, at.key("tensors"), Some(Use::Tensors));
        }
    }

    fn preset(&mut self, name: &str, at: &Node, also: &[&'static str]) {
        if presets::find(name).is_none() {
            let help = config::choices(name, presets::names().chain(also.iter().copied()));
            self.error(at, format!("unknown value `{name}`"), help);
        }
    }

    fn rule(&mut self, rule: &file::Rule, at: &Node, replaced: Option<&Rule>) -> Rule {
        let effect = match (&rule.require, rule.forbid, rule.allow) {
            (None, false, false) => Effect::Inform,
            (None, true, false) => Effect::Forbid,
            (None, false, true) => Effect::Allow,
            (Some(parts), false, false) => Effect::Require(self.parts(parts, at.key("require"))),
            _ => {
                let message = "a rule takes only one of `require`, `forbid` and `allow`";
                self.error(at.key(if rule.allow { "allow" } else { "forbid" }), message, "make it two rules");
                Effect::Inform
            }
        };
        if rule.allow && rule.when.is_none() {
            self.error(at.key("allow"), "this would allow everything", "say what to allow with `when`");
        }
        if rule.allow && rule.name == rules::GATE {
            self.error(at.key("allow"), "the rule `gate` cannot allow", "give the rule another name");
        }
        if rule.lasts.is_some() && rule.require.is_none() {
            self.error(
                at.key("lasts"),
                "`lasts` needs `require` beside it",
                "say who approves, or remove it",
            );
        }
        let (when, when_text) = match (&rule.when, replaced) {
            (Some(when), _) => (self.when(when, at.key("when"), rule.allow), flow::one_line(at.key("when"))),
            (None, Some(built_in)) => (built_in.when.clone(), built_in.when_text.clone()),
            (None, None) => (Condition::All(Vec::new()), "every change".to_owned()),
        };
        let why = rule.why.clone().or_else(|| replaced.filter(|_| rule.when.is_none())?.why.clone());
        Rule { name: rule.name.clone(), why, when, when_text, effect, lasts: rule.lasts.unwrap_or_default() }
    }

    /// Globs of paths if they have a use in the tree, else of names.
    fn globs(&mut self, patterns: &[String], at: &Node, used_for: Option<Use>) -> Option<Globs> {
        let kind = if used_for.is_some() { GlobKind::Paths } else { GlobKind::Names };
        self.refuse_empty(patterns, at);
        self.globs += patterns.len();
        if self.globs > MAX_GLOBS {
            self.error(
                at,
                format!("the policy has more than {MAX_GLOBS} globs"),
                "name folders, not their files",
            );
            return None;
        }
        let mut valid = true;
        for (index, pattern) in patterns.iter().enumerate() {
            match (self.keep(Globs::parse(pattern, kind), at.item(index)), used_for) {
                (None, _) => valid = false,
                (Some(_), Some(used_for)) => self.mention(pattern, at.item(index), used_for),
                (Some(_), None) => {}
            }
        }
        valid.then(|| self.keep(Globs::new(patterns, kind), at))?
    }

    fn mention(&mut self, pattern: &str, at: &Node, used_for: Use) {
        let unmatched = self.yaml.error(at, format!("`{pattern}` matches nothing in the tree"));
        self.mentions.push(Mention { pattern: pattern.to_owned(), used_for, unmatched });
    }

    /// An empty list is a condition that never holds, or a list of people that nobody is on.
    fn refuse_empty<T>(&mut self, items: &[T], at: &Node) {
        if items.is_empty() {
            self.error(at, "this list is empty", "fill it in, or remove the key");
        }
    }

    /// The value, or else its error is recorded at this place.
    fn keep<T>(&mut self, result: Result<T>, at: &Node) -> Option<T> {
        result.map_err(|error| self.errors.push(self.yaml.place(error, at.range.start))).ok()
    }

    fn error(&mut self, at: &Node, message: impl Into<String>, help: impl Into<String>) {
        self.errors.push(self.yaml.error(at, message).help(help));
    }

    fn warn(&mut self, at: &Node, message: &str, help: &str) {
        self.warnings.push(self.yaml.error(at, message).help(help));
    }

    fn has_given_up(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }
}

fn review_settings(written: &file::Review) -> ReviewSettings {
    let default = ReviewSettings::default();
    ReviewSettings {
        requests: written.requests.unwrap_or(default.requests),
        line_comments: written.line_comments.unwrap_or(default.line_comments),
    }
}

/// The items of a list that may be left out, each with its place.
fn items<'a, T>(list: Option<&'a List<T>>, at: &'a Node<'a>) -> impl Iterator<Item = (&'a T, &'a Node<'a>)> {
    list.into_iter().flat_map(|list| &list.0).enumerate().map(|(index, item)| (item, at.item(index)))
}
