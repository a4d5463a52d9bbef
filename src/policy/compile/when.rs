//! Compiling a rule's `when`.

use regex::Regex;

use super::{Compiler, items, regexes};
use crate::config::file::{List, When};
use crate::config::{self, GlobKind, Globs};
use crate::error::Error;
use crate::findings::{Class, catalogue};
use crate::policy::lines::{Extent, Pattern};
use crate::policy::rules::{Condition, FileTest, FindingTest, Sides, Total};
use crate::policy::tree_checks::Use;
use crate::syntax::{Interval, Quantity};
use crate::yaml::Node;

impl Compiler<'_> {
    /// The cheap conditions come first, since the first that fails ends the evaluation.
    pub(super) fn when(&mut self, when: &When, at: &Node, allows: bool) -> Condition {
        if allows && at.entries().next().is_none() {
            self.error(at, "this would allow everything", "say what to allow, such as `subjects`");
        }
        let mut all = self.metadata(when, at);
        if let Some(List(patterns)) = &when.without {
            let globs = self.globs(patterns, at.key("without"), Some(Use::Condition));
            all.extend(globs.map(|globs| Condition::Without { globs, written: patterns.join(", ") }));
        }
        let (findings, files) = (self.finding_test(when, at), self.file_test(when, at));
        if !allows && findings.is_some() && when.paths.is_some() && when.subjects.is_none() {
            let message = "`paths` does not narrow the findings: any finding and any such file will do";
            self.warn(at.key("paths"), message, "choose findings by name with `subjects`");
        }
        all.extend(findings.map(Condition::Findings));
        all.extend(files.map(Condition::Files));
        let mut inner = |list: &Option<List<When>>, key| {
            let at = at.key(key);
            self.refuse_empty(&list.as_ref()?.0, at);
            let allows = allows && key != "not";
            Some(items(list.as_ref(), at).map(|(when, at)| self.when(when, at, allows)).collect())
        };
        all.extend(inner(&when.all, "all").map(Condition::All));
        all.extend(inner(&when.any, "any").map(Condition::Any));
        all.extend(inner(&when.not, "not").map(|any| Condition::Not(Box::new(Condition::Any(any)))));
        Condition::All(all)
    }

    fn metadata(&mut self, when: &When, at: &Node) -> Vec<Condition> {
        let mut all = Vec::new();
        if let Some(List(labels)) = &when.labels {
            self.refuse_empty(labels, at.key("labels"));
            all.push(Condition::Labels(labels.iter().map(|label| label.to_lowercase()).collect()));
        }
        if let Some(authors) = &when.author {
            self.refuse_empty(&authors.0, at.key("author"));
            all.push(Condition::Author(self.logins(Some(authors), at.key("author"))));
        }
        if let Some(List(branches)) = &when.branch {
            all.extend(self.globs(branches, at.key("branch"), None).map(Condition::Branch));
        }
        all.extend(self.regex(&when.title, at.key("title")).map(Condition::Title));
        all.extend(self.regex(&when.body, at.key("body")).map(Condition::Body));
        all.extend(self.regex(&when.commit_message, at.key("commit-message")).map(Condition::CommitMessage));
        all
    }

    fn finding_test(&mut self, when: &When, at: &Node) -> Option<FindingTest> {
        let test = FindingTest {
            rules: when.findings.as_ref().map(|list| self.finding_rules(list, at.key("findings"))),
            subjects: when.subjects.as_ref().and_then(|list| self.globs(&list.0, at.key("subjects"), None)),
            max_abs_diff: self.interval(&when.max_abs_diff, at.key("max-abs-diff")),
        };
        (test.rules.is_some() || test.subjects.is_some() || test.max_abs_diff.is_some()).then_some(test)
    }

    /// The catalogue's rules that a list of classes and globs of ids stands for.
    fn finding_rules(&mut self, list: &List<String>, at: &Node) -> Vec<catalogue::Rule> {
        self.refuse_empty(&list.0, at);
        let mut ids = Vec::new();
        for (written, at) in items(Some(list), at) {
            let (sign, name) = written.split_at(usize::from(written.starts_with('!')));
            let Some(glob) = self.keep(Globs::new([name], GlobKind::Names), at) else { continue };
            let named = catalogue::all().filter(|rule| rule.class.name() == name || glob.is_match(rule.id));
            let known = ids.len();
            ids.extend(named.map(|rule| format!("{sign}{}", rule.id)));
            let classes = Class::ALL.map(Class::name);
            if ids.len() == known && !classes.contains(&name) && !self.has_given_up() {
                let help =
                    config::choices(name, classes.into_iter().chain(catalogue::all().map(|rule| rule.id)));
                self.error(at, format!("`{name}` is neither a class nor a rule id"), help);
            }
        }
        let chosen = self.keep(Globs::new(&ids, GlobKind::Names), at);
        catalogue::all().filter(|rule| chosen.as_ref().is_some_and(|ids| ids.is_match(rule.id))).collect()
    }

    fn file_test(&mut self, when: &When, at: &Node) -> Option<Box<FileTest>> {
        let lines = [
            (Sides::Added, &when.added, "added"),
            (Sides::Removed, &when.removed, "removed"),
            (Sides::Either, &when.changed, "changed"),
        ];
        if when.except.is_some() && lines.iter().all(|(_, patterns, _)| patterns.is_none()) {
            let message = "`except` needs `added`, `removed` or `changed` beside it";
            self.error(at.key("except"), message, "to leave files out, start a glob of `paths` with `!`");
        }
        if let Some(List(status)) = &when.status {
            self.refuse_empty(status, at.key("status"));
        }
        let totals = [
            (Total::Files, &when.files, "files"),
            (Total::LinesAdded, &when.lines_added, "lines-added"),
            (Total::LinesRemoved, &when.lines_removed, "lines-removed"),
        ];
        let test = FileTest {
            paths: when
                .paths
                .as_ref()
                .and_then(|list| self.globs(&list.0, at.key("paths"), Some(Use::Condition))),
            status: when.status.as_ref().map(|list| list.0.clone()),
            size: self.interval(&when.file_size, at.key("file-size")),
            lines: lines
                .into_iter()
                .filter_map(|(sides, list, key)| {
                    Some((sides, self.patterns(list, when.except.is_some(), at.key(key))?))
                })
                .collect(),
            except: self.regex(&when.except, at.key("except")),
            totals: totals
                .into_iter()
                .filter_map(|(total, text, key)| Some((total, self.interval(text, at.key(key))?)))
                .collect(),
        };
        (test.selects() || !test.totals.is_empty()).then(|| Box::new(test))
    }

    fn regexes(&mut self, patterns: &Option<List<String>>, at: &Node) -> Option<Vec<Regex>> {
        let list = patterns.as_ref()?;
        self.refuse_empty(&list.0, at);
        let mut compiled = Vec::new();
        for (pattern, at) in items(Some(list), at) {
            // YAML turns "\b" into a backspace, and the rule would never fire.
            if pattern.contains('\u{8}') {
                let message = "between double quotes, `\\b` is a backspace and not a word boundary";
                self.error(at, message, "put the regex between single quotes");
            }
            let regex = regexes::check_length(pattern).and_then(|()| self.regexes.compile(pattern));
            compiled.push(self.keep(regex, at));
        }
        compiled.into_iter().collect()
    }

    /// One regex that matches where any of a list does.
    fn regex(&mut self, patterns: &Option<List<String>>, at: &Node) -> Option<Regex> {
        let compiled = self.regexes(patterns, at)?;
        self.join(compiled, at)
    }

    /// The regexes of `added`, `removed` or `changed`, joined where that cannot hide a match. It can if a match may
    /// be passed over, for `except` or for lying on unchanged lines, after it has swallowed that of another regex.
    fn patterns(&mut self, list: &Option<List<String>>, has_except: bool, at: &Node) -> Option<Vec<Pattern>> {
        let all = self.regexes(list, at)?.into_iter().map(Pattern::new);
        let (joinable, mut patterns): (Vec<_>, Vec<_>) =
            all.partition(|pattern| pattern.extent == Extent::OneLine && !has_except);
        let joined = self.join(joinable.into_iter().map(|pattern| pattern.regex).collect(), at);
        patterns.extend(joined.map(|regex| Pattern { regex, extent: Extent::OneLine }));
        Some(patterns)
    }

    fn join(&mut self, mut compiled: Vec<Regex>, at: &Node) -> Option<Regex> {
        if compiled.len() <= 1 {
            return compiled.pop();
        }
        // The line break ends a comment that the regex may end in, and otherwise means nothing.
        let either: Vec<_> = compiled.iter().map(|regex| format!("(?:{regex}(?x)\n)")).collect();
        let regex = self.regexes.compile(&either.join("|"));
        self.keep(regex, at)
    }

    fn interval<Q: Quantity>(&mut self, text: &Option<String>, at: &Node) -> Option<Interval<Q>> {
        let help = "write `>`, `>=`, `<` or `<=` and a value, or two values in brackets, all between quotes";
        let parsed = text.as_ref()?.parse().map_err(|error| Error::new(format!("invalid interval: {error}")));
        self.keep(parsed.map_err(|error| error.help(help)), at)
    }
}
