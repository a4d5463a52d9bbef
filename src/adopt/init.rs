//! Writing a first policy and the workflows, and saying what is left to do.

use std::path::Path;

use super::application::{self, ProjectKind};
use super::codeowners::CodeOwners;
use super::draft::Draft;
use super::releases::{Choice, Releases};
use super::workflows::SetUp;
use crate::config::sources::SourceSettings;
use crate::error::{Error, Result};
use crate::files;
use crate::git::{Repo, Revision};
use crate::pages::Pages;
use crate::policy::POLICY_PATHS;
use crate::sources::Sources;
use crate::surface::declared::{DeclaredBy, Share};
use crate::{config, presets};

/// A path, and what is written there.
type File = (&'static str, &'static str);

const WORKFLOW: &str = ".github/workflows/opgate.yml";
const SWEEP_PATH: &str = ".github/workflows/opgate-sweep.yml";
const GATE: File = (WORKFLOW, include_str!("../../examples/workflows/opgate.yml"));
const SIGNAL: File =
    (".github/workflows/opgate-signal.yml", include_str!("../../examples/workflows/opgate-signal.yml"));
const WATCH: File =
    (".github/workflows/opgate-watch.yml", include_str!("../../examples/workflows/opgate-watch.yml"));
const HOURLY_SWEEP: File = (SWEEP_PATH, include_str!("../../examples/workflows/opgate-sweep.yml"));
const PRIVATE_GATE: File = (WORKFLOW, include_str!("../../examples/workflows/opgate-private.yml"));
const DAILY_SWEEP: File = (SWEEP_PATH, include_str!("../../examples/workflows/opgate-sweep-private.yml"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Workflows {
    /// Workflows that are safe for pull requests from forks, with an hourly sweep
    Forks,
    /// Workflows for a repository with no forks, with a daily sweep
    Private,
    /// The policy alone, for another CI system
    None,
}

/// What `init` has to say, in lines that are not escaped yet.
pub struct Adopted {
    /// What it found, and what it wrote.
    pub done: Vec<String>,
    pub left_to_do: Vec<String>,
    /// Whether the policy cannot judge any change until someone names its sources.
    pub lacks_sources: bool,
}

/// Writes the files that do not exist yet. `template` names a preset whose policy to write in place of a short one.
pub fn init(repo: &Repo, workflows: Option<Workflows>, template: Option<&str>) -> Result<Adopted> {
    let bare = || Error::new("a bare repository has nowhere to put a policy").help("run this in a clone");
    let root = repo.work_dir().ok_or_else(bare)?;
    let exists = |path: &str| root.join(path).symlink_metadata().is_ok();
    let is_elsewhere =
        !exists(".github") && [".gitlab-ci.yml", ".gitlab", ".gitea", ".forgejo"].into_iter().any(exists);
    let workflows = workflows.unwrap_or(if is_elsewhere { Workflows::None } else { Workflows::Forks });

    let tree = super::work_tree(repo, root)?;
    let sources = Sources::of(&tree, &SourceSettings::default())?;
    let owners = CodeOwners::find(&tree)?;
    let template = template.map(template_text).transpose()?;
    let existing = POLICY_PATHS.into_iter().find(|path| exists(path));
    // A policy that exists has settled what the project is.
    let kind =
        if existing.is_some() { ProjectKind::Library } else { application::recognise(&tree, &sources)? };
    let is_application = matches!(kind, ProjectKind::Application(_));
    let sources = if is_application { Sources::default() } else { sources };
    let releases = if is_application { Releases::None } else { Releases::find(repo, &tree, &sources)? };
    let draft = Draft::new(&sources, &owners, releases, is_application);

    let mut lines: Vec<_> = sources.describe().iter().map(|source| format!("Found {source}")).collect();
    let usual = POLICY_PATHS[usize::from(workflows == Workflows::None && !exists(".github"))];
    lines.extend(kind.describe());
    let unknown = |error| vec![format!("Could not tell how much of the API is declared: {error}")];
    lines.extend(describe_declared(&tree, &sources).unwrap_or_else(unknown));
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
    let files = workflow_files(root, workflows, &SetUp::read(&tree)?);
    for path in files.iter().map(|(path, _)| *path).chain([policy_path]) {
        refuse_linked_folders(root, path)?;
    }
    let is_draft = holds(root, (policy_path, &draft.text()));
    match template {
        // Nothing is lost with a policy that is still as an earlier run wrote it.
        Some(text) if is_draft && !root.join(policy_path).is_symlink() => {
            files::replace(&root.join(policy_path), text)?;
            lines.push(format!("Wrote {policy_path}, in place of the short policy"));
        }
        Some(text) => lines.push(write_new(root, policy_path, text)?),
        None => lines.push(write_new(root, policy_path, &draft.text())?),
    }
    let mut left_to_do = left_to_do(&draft, repo, policy_path, workflows);
    match (template, offered_template(&tree, &sources)?) {
        (Some(_), _) => left_to_do
            .insert(0, format!("In {policy_path}, fill in the groups: every login is a placeholder.")),
        (None, Some(name)) if existing.is_none() || is_draft => {
            let offer = format!(
                "For a policy that replaces this project's approval scripts, run `opgate init --template {name}`."
            );
            left_to_do.insert(0, offer);
        }
        _ => {}
    }
    for (path, text) in files {
        lines.push(write_new(root, path, text)?);
    }
    Ok(Adopted { done: lines, left_to_do, lacks_sources: draft.lacks_sources() && existing.is_none() })
}

fn template_text(name: &str) -> Result<&'static str> {
    presets::find(name).and_then(|preset| preset.policy).ok_or_else(|| {
        let known =
            presets::ALL.iter().filter(|preset| preset.policy.is_some()).map(|preset| preset.ops.name());
        Error::new(format!("there is no template `{name}`")).help(config::choices(name, known))
    })
}

/// The name of the framework whose own repository this is, if it has a policy.
fn offered_template(tree: &Revision<'_>, sources: &Sources) -> Result<Option<&'static str>> {
    for package in &sources.packages {
        if let Some(preset) = presets::of_package(tree, package)?.filter(|preset| preset.policy.is_some()) {
            return Ok(Some(preset.ops.name()));
        }
    }
    Ok(None)
}

fn holds(root: &Path, (path, text): (&str, &str)) -> bool {
    files::current(&root.join(path)).is_ok_and(|now| now.as_deref() == Some(text.as_bytes()))
}

/// A gate that is there already keeps its kind, and gets the workflows that it lacks.
fn workflow_files(root: &Path, wanted: Workflows, existing: &SetUp) -> Vec<File> {
    let is_taken = root.join(WORKFLOW).symlink_metadata().is_ok();
    let is_new = !is_taken && !existing.has_gate();
    match wanted {
        Workflows::None => Vec::new(),
        Workflows::Forks if is_new => vec![GATE, SIGNAL, WATCH, HOURLY_SWEEP],
        Workflows::Private if is_new => vec![PRIVATE_GATE, DAILY_SWEEP],
        // An earlier run may have been cut short between two files.
        _ if holds(root, GATE) => vec![GATE, SIGNAL, WATCH, HOURLY_SWEEP],
        _ => {
            let mut files = Vec::new();
            if is_taken {
                files.push(GATE);
            }
            if existing.is_relayed && !existing.has_watch {
                files.push(WATCH);
            }
            if existing.has_gate() && !existing.has_sweep {
                files.push(if existing.takes_forks { HOURLY_SWEEP } else { DAILY_SWEEP });
            }
            files
        }
    }
}

/// For each package, how much of it counts under the default policy.
fn describe_declared(tree: &Revision<'_>, sources: &Sources) -> Result<Vec<String>> {
    let pages = Pages::read(tree)?;
    let declared = crate::threads::run(|| sources.declared(tree, &pages))?;
    let describe = |Share { package, importable, declared, unnarrowed }| match unnarrowed {
        Some(DeclaredBy::UnreadPage(path)) => {
            format!(
                "All {importable} importable names of {package} count, because the API page {path} cannot be read"
            )
        }
        Some(_) => {
            format!("All {importable} importable names of {package} count, because it has no API pages")
        }
        None => format!(
            "API pages and exports declare {declared} of the {importable} importable names of {package}: only those count"
        ),
    };
    Ok(declared.shares().into_iter().map(describe).collect())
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

fn left_to_do(draft: &Draft<'_>, repo: &Repo, policy_path: &str, workflows: Workflows) -> Vec<String> {
    let branch = repo.default_branch().ok().and_then(|name| repo.branch_name(&name));
    let branch = branch.as_deref().unwrap_or("<default branch>");
    let mut steps = Vec::new();
    if draft.is_application {
        steps.push(format!(
            "In {policy_path}, add rules for the files that need approval, such as migrations."
        ));
    }
    if draft.lacks_sources() {
        steps.push(format!(
            "No Python package or operator file was found: name yours under `sources` in {policy_path}, \
             or write `python: []` there if there is none."
        ));
    }
    steps.push(match workflows {
        Workflows::None => "Add a job that runs `opgate review` to your CI.".to_owned(),
        _ => "In the workflows, pin the action to the full commit id of a release.".to_owned(),
    });
    steps.push(format!("Merge these files into {branch}: the policy is read from the target branch."));
    steps.push(format!(
        "In the repository's settings, protect {branch} and require the status `opgate/{branch}`."
    ));
    if draft.has_teams() {
        steps.push(
            "If a rule asks for a team, give opgate a token that can read the team's members.".to_owned(),
        );
    }
    steps
}
