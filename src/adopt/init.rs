//! Writing a first policy and the workflows, and saying what is left to do.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::codeowners::{CodeOwners, Group};
use super::releases::{Choice, Releases};
use crate::config::sources::SourceSettings;
use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;
use crate::policy::{Login, POLICY_PATHS};
use crate::report::escape;
use crate::sources::Sources;

const WORKFLOW: &str = ".github/workflows/opgate.yml";
const FOR_FORKS: &[(&str, &str)] = &[
    (WORKFLOW, include_str!("../../examples/workflows/opgate.yml")),
    (".github/workflows/opgate-signal.yml", include_str!("../../examples/workflows/opgate-signal.yml")),
];
const FOR_PRIVATE: &[(&str, &str)] =
    &[(WORKFLOW, include_str!("../../examples/workflows/opgate-private.yml"))];

/// A first policy should fit on a screen or two.
const MAX_GROUPS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Workflows {
    /// Two workflows, safe for pull requests from forks
    Forks,
    /// One workflow, for a repository with no forks
    Private,
    /// The policy alone, for another CI system
    None,
}

/// Writes the files that do not exist yet, and returns the report.
pub fn init(repo: &Repo, workflows: Option<Workflows>) -> Result<String> {
    let bare = || Error::new("a bare repository has nowhere to put a policy").help("run this in a clone");
    let root = repo.work_dir().ok_or_else(bare)?;
    let exists = |path: &str| root.join(path).symlink_metadata().is_ok();
    let is_elsewhere =
        !exists(".github") && [".gitlab-ci.yml", ".gitlab", ".gitea", ".forgejo"].into_iter().any(exists);
    let workflows = workflows.unwrap_or(if is_elsewhere { Workflows::None } else { Workflows::Forks });

    let tree = super::work_tree(repo, root)?;
    let sources = Sources::of(&tree, &SourceSettings::default())?;
    let owners = CodeOwners::find(&tree)?;
    let draft = Draft::new(&sources, &owners, Releases::find(repo, &tree, &sources)?);

    let mut lines: Vec<_> = sources.describe().iter().map(|source| format!("Found {source}")).collect();
    let usual = POLICY_PATHS[usize::from(workflows == Workflows::None && !exists(".github"))];
    let existing = POLICY_PATHS.into_iter().find(|path| exists(path));
    match &draft.releases {
        Releases::Shared(Choice { newest, .. }) if existing.is_none() => {
            lines
                .push(format!("Found the release {newest}: a break of what came after it needs no approval"));
        }
        Releases::BySource(choices) if existing.is_none() => {
            lines.extend(
                choices.iter().map(|(path, choice)| format!("Found the release {} of {path}", choice.newest)),
            );
        }
        Releases::Unclear(why) if existing.is_none() => lines.push(format!("Left `released` unset: {why}")),
        _ => {}
    }
    let policy_path = existing.unwrap_or(usual);
    // An earlier run may have been cut short between the two workflows.
    let is_ours = || {
        files::current(&root.join(WORKFLOW))
            .is_ok_and(|text| text.as_deref() == Some(FOR_FORKS[0].1.as_bytes()))
    };
    let files = match workflows {
        Workflows::Forks if !exists(WORKFLOW) || is_ours() => FOR_FORKS,
        // Beside someone's own workflow, a second one would signal nothing.
        Workflows::Forks | Workflows::Private => FOR_PRIVATE,
        Workflows::None => &[],
    };
    for path in files.iter().map(|(path, _)| *path).chain([policy_path]) {
        refuse_linked_folders(root, path)?;
    }
    lines.push(write_new(root, policy_path, &draft.text())?);
    for (path, text) in files {
        lines.push(write_new(root, path, text)?);
    }
    lines.extend([String::new(), "Left to do:".to_owned()]);
    let steps = draft.steps(repo, policy_path, workflows);
    lines.extend(steps.iter().zip(1..).map(|(step, number)| format!("  {number}. {step}")));
    Ok(lines.iter().map(|line| format!("{}\n", escape::line(line))).collect())
}

/// Behind a link the file may land outside the repository, and git would not have it at this path.
fn refuse_linked_folders(root: &Path, path: &str) -> Result<()> {
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    match folders.find(|folder| root.join(folder).is_symlink()) {
        Some(link) => Err(Error::new(format!("cannot write {path}, because {link} is a link"))
            .help("put a folder in the link's place, and run this again")),
        None => Ok(()),
    }
}

fn write_new(root: &Path, path: &str, text: &str) -> Result<String> {
    if root.join(path).symlink_metadata().is_ok() {
        return Ok(format!("Kept {path}, which exists already"));
    }
    files::replace(&root.join(path), text).map(|_| format!("Wrote {path}"))
}

struct Draft<'a> {
    sources: &'a Sources,
    owners: &'a CodeOwners,
    releases: Releases,
    groups: Vec<Group<'a>>,
    /// How many of the first groups own a source.
    owning: usize,
}

impl<'a> Draft<'a> {
    fn new(sources: &'a Sources, owners: &'a CodeOwners, releases: Releases) -> Self {
        let file_in =
            |path: &str| if path.ends_with(".py") { path.to_owned() } else { format!("{path}/__init__.py") };
        let packages = sources.packages.iter().map(|package| file_in(&package.path));
        let files = packages.chain(sources.op_files.iter().map(|file| file.path.clone()));
        let owning = owners.owners_of(files.collect());
        let mut groups = owners.groups();
        groups.sort_by_key(|group| !owning.contains(group.owners));
        let owning = groups.iter().take(MAX_GROUPS).filter(|group| owning.contains(group.owners)).count();
        Self { sources, owners, releases, groups, owning }
    }

    fn text(&self) -> String {
        let mut text = String::from(
            "# Who must approve which changes. `opgate validate` checks this file, and `opgate replay` tries it on history.\n\
             version: 1\n\n",
        );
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
        text += "\n# For a sole maintainer, whose changes nobody else can approve:\n# self-approve: [your-login]\n\n";
        text + &self.groups_text() + "\n" + &self.rules_text()
    }

    fn groups_text(&self) -> String {
        if self.groups.is_empty() {
            return "# groups:\n#   api: { users: [ada, bo], teams: [acme/api-owners] }\n".to_owned();
        }
        let line = |group: &Group<'_>| {
            let (teams, users): (Vec<_>, Vec<_>) =
                group.owners.iter().map(Login::as_str).partition(|name| name.contains('/'));
            let lists =
                [("users", users), ("teams", teams)].into_iter().filter(|(_, names)| !names.is_empty());
            let lists: Vec<_> = lists.map(|(key, names)| format!("{key}: {}", list(names))).collect();
            format!("  {}: {{ {} }}\n", scalar(&group.name), lists.join(", "))
        };
        let lines: String = self.groups.iter().take(MAX_GROUPS).map(line).collect();
        let which = if self.groups.len() > MAX_GROUPS {
            format!("The {MAX_GROUPS} most used in")
        } else {
            "From".to_owned()
        };
        format!("# {which} {}.\ngroups:\n{lines}", self.owners.path)
    }

    fn rules_text(&self) -> String {
        let owning = &self.groups[..self.owning];
        let people: BTreeSet<_> = owning.iter().flat_map(|group| group.owners).collect();
        // A team needs a token of its own, and a lone owner could never merge their own change.
        let is_ready = people.len() > 1 && !people.iter().any(|name| name.as_str().contains('/'));
        let names = if owning.is_empty() { &self.groups[..self.groups.len().min(1)] } else { owning };
        let names =
            if names.is_empty() { "[api]".to_owned() } else { list(names.iter().map(|group| &*group.name)) };
        let off = if is_ready { "" } else { "# " };
        format!(
            "# Two rules are built in, and each needs one person with write access. `interface` takes breaks, drift and\n\
             # what cannot be verified; `gate` takes edits to this file and to CI. A rule of the same name replaces it.\n\
             rules:\n  {off}- name: interface\n  {off}  require: {{ groups: {names} }}\n  \
             # - name: experimental\n  #   when: {{ subjects: [\"*.experimental.*\"] }}\n  #   allow: true\n"
        )
    }

    fn steps(&self, repo: &Repo, policy_path: &str, workflows: Workflows) -> Vec<String> {
        let branch = repo.default_branch().ok().and_then(|name| repo.branch_name(&name));
        let branch = branch.as_deref().unwrap_or("<default branch>");
        let on_github = workflows != Workflows::None;
        let has_teams =
            self.groups.iter().flat_map(|group| group.owners).any(|name| name.as_str().contains('/'));
        [
            self.sources.is_empty().then(|| format!("No Python package or operator file was found: name yours under `sources` in {policy_path}, or write `python: []` there if there is none.")),
            Some("See what the policy would have asked of past changes: opgate replay -n 200".to_owned()),
            Some(match on_github {
                true => format!("In {WORKFLOW}, pin the action to the full commit id of a release."),
                false => "Add a job that runs `opgate review` to your CI.".to_owned(),
            }),
            Some(format!("Merge these files into {branch}: the policy is read from the target branch.")),
            Some(format!("In the repository's settings, protect {branch} and require the status `opgate/{branch}`.")),
            has_teams.then(|| "If a rule asks for a team, give opgate a token that can read the team's members.".to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect()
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
