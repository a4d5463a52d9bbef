//! The text of a first policy.

use std::collections::BTreeSet;

use serde_json::json;

use super::codeowners::{CodeOwners, Group};
use super::releases::{Choice, Releases};
use crate::policy::Login;
use crate::sources::Sources;

const HEADING: &str = "\
# Who must approve which changes. `opgate validate` checks this file, and `opgate replay` tries it on history.
version: 1

";
const NO_SOURCES: &str = "\
# This is an application, so no Python API is checked. If others import a package of it, list its path.
sources: { python: [] }
";
const SELF_APPROVE: &str = "
# For a sole maintainer, whose changes nobody else can approve:
# self-approve: [your-login]

";
const APPLICATION_RULES: &str = "\
# The built-in rule `gate` asks one person with write access to approve edits to this file, and to the CI files that
# could switch the gate off.
rules:
  # - name: migrations
  #   when: { paths: [\"**/migrations/**\"] }
  #   require: { permission: write }
";

/// A first policy should fit on a screen or two.
const MAX_GROUPS: usize = 20;

pub(super) struct Draft<'a> {
    sources: &'a Sources,
    owners: &'a CodeOwners,
    pub releases: Releases,
    pub is_application: bool,
    /// Those that own a source. No rule would use the others.
    groups: Vec<Group<'a>>,
}

impl<'a> Draft<'a> {
    pub fn new(
        sources: &'a Sources,
        owners: &'a CodeOwners,
        releases: Releases,
        is_application: bool,
    ) -> Self {
        let file_in =
            |path: &str| if path.ends_with(".py") { path.to_owned() } else { format!("{path}/__init__.py") };
        let packages = sources.packages.iter().map(|package| file_in(&package.path));
        let files = packages.chain(sources.op_files.iter().map(|file| file.path.clone()));
        let owning = owners.owners_of(files.collect());
        let mut groups = owners.groups();
        groups.retain(|group| owning.contains(group.owners));
        groups.truncate(MAX_GROUPS);
        Self { sources, owners, releases, is_application, groups }
    }

    pub fn lacks_sources(&self) -> bool {
        self.sources.is_empty() && !self.is_application
    }

    pub fn text(&self) -> String {
        if self.is_application {
            return [HEADING, NO_SOURCES, SELF_APPROVE, APPLICATION_RULES].concat();
        }
        let mut text = String::from(HEADING);
        text += match self.sources.is_empty() {
            true => "# No source was found. Name yours:\n",
            false => "# Sources are detected on each run. To name them yourself:\n",
        };
        text += "# sources:\n#   python: [path/to/package]\n";
        text +=
            "\n# The tags of your releases. A break of something that no release had needs no approval.\n";
        let globs =
            |Choice { globs, .. }: &Choice| if let [one] = &globs[..] { json!(one) } else { json!(globs) };
        text += &match &self.releases {
            Releases::Shared(choice) => format!("released: {}\n", globs(choice)),
            Releases::BySource(choices) => {
                let lines =
                    choices.iter().map(|(path, choice)| format!("  {}: {}\n", json!(path), globs(choice)));
                format!("released:\n{}", lines.collect::<String>())
            }
            _ => "# released: \"v*\"\n".to_owned(),
        };
        text + SELF_APPROVE + &self.groups_text() + "\n" + &self.rules_text()
    }

    /// Whether `interface` can ask for the sources' owners with no further step.
    /// A team needs a token of its own, and a lone owner could never merge their own change.
    fn asks_owners(&self) -> bool {
        let people: BTreeSet<_> = self.groups.iter().flat_map(|group| group.owners).collect();
        people.len() > 1 && !self.has_teams()
    }

    pub fn has_teams(&self) -> bool {
        self.groups.iter().flat_map(|group| group.owners).any(|name| name.as_str().contains('/'))
    }

    /// What opens each line of the groups, and of the rule that uses them.
    fn comment_mark(&self) -> &'static str {
        if self.asks_owners() { "" } else { "# " }
    }

    fn groups_text(&self) -> String {
        if self.groups.is_empty() {
            return "# groups:\n#   api: { users: [ada, bo], teams: [acme/api-owners] }\n".to_owned();
        }
        let off = self.comment_mark();
        let line = |group: &Group<'_>| {
            let (teams, users): (Vec<_>, Vec<_>) =
                group.owners.iter().map(Login::as_str).partition(|name| name.contains('/'));
            let lists =
                [("users", users), ("teams", teams)].into_iter().filter(|(_, names)| !names.is_empty());
            let lists: Vec<_> = lists.map(|(key, names)| format!("{key}: {}", list(names))).collect();
            format!("{off}  {}: {{ {} }}\n", scalar(&group.name), lists.join(", "))
        };
        let lines: String = self.groups.iter().map(line).collect();
        format!("# The owners of the sources, from {}.\n{off}groups:\n{lines}", self.owners.path)
    }

    fn rules_text(&self) -> String {
        let names = match self.groups.is_empty() {
            true => "[api]".to_owned(),
            false => list(self.groups.iter().map(|group| &*group.name)),
        };
        let off = self.comment_mark();
        format!(
            "# Two rules are built in, and each needs one person with write access. `interface` takes breaks, drift and\n\
             # what cannot be verified; `gate` takes edits to this file, and to the CI files that could switch the gate off.\n\
             # A rule of the same name replaces either.\n\
             rules:\n  {off}- name: interface\n  {off}  require: {{ groups: {names} }}\n  \
             # - name: experimental\n  #   when: {{ subjects: [\"*.experimental.*\"] }}\n  #   allow: true\n"
        )
    }
}

fn list<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    format!("[{}]", names.into_iter().map(scalar).collect::<Vec<_>>().join(", "))
}

/// Quoted where YAML would read it as something else.
fn scalar(name: &str) -> String {
    let is_word = ["null", "true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word));
    if is_word || !name.starts_with(char::is_alphabetic) { format!("\"{name}\"") } else { name.to_owned() }
}
