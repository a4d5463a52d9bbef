//! Findings for pairs of trees, through the library.

mod bindings;
mod builds;
mod catalogue;
mod commands;
mod identity;
mod layouts;
pub mod lazy;
mod noise;
mod ops;
mod paddle;
mod prefilter;
mod pybind;
mod python;
mod scope;
mod specs;
mod witnesses;

use opgate::config::sources::SourceSettings;
use opgate::error::Result;
use opgate::findings::{self, Comparison, Finding, Findings};
use opgate::git::{self, CommitId, Repo, Revision};
use opgate::sources::Sources;
use opgate::surface::Focus;
use opgate::surface::spec::SpecRevisions;

type Files<'a> = &'a [(&'a str, &'a str)];

/// Two whole trees, with what is `shared` under each. A text that starts with `-> ` makes a symlink.
struct Trees {
    dir: tempfile::TempDir,
    commits: [CommitId; 2],
    settings: SourceSettings,
    specs: Option<[std::path::PathBuf; 2]>,
}

impl Trees {
    fn new(shared: Files<'_>, base: Files<'_>, head: Files<'_>) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let repo = git2::Repository::init_bare(dir.path()).unwrap();
        let commit = |own: Files<'_>| {
            let mut update = git2::build::TreeUpdateBuilder::new();
            let files: std::collections::BTreeMap<_, _> = shared.iter().chain(own).copied().collect();
            for (path, text) in files {
                let (text, mode) = text
                    .strip_prefix("-> ")
                    .map_or((text, git2::FileMode::Blob), |target| (target, git2::FileMode::Link));
                update.upsert(path, repo.blob(text.as_bytes()).unwrap(), mode).unwrap();
            }
            let empty = repo.find_tree(repo.treebuilder(None).unwrap().write().unwrap()).unwrap();
            let tree = repo.find_tree(update.create_updated(&repo, &empty).unwrap()).unwrap();
            let who = git2::Signature::now("test", "test@example.invalid").unwrap();
            repo.commit(None, &who, &who, "tree", &tree, &[]).unwrap().to_string().parse().unwrap()
        };
        Self { commits: [commit(base), commit(head)], dir, settings: SourceSettings::default(), specs: None }
    }

    fn with_settings(self, yaml: &str) -> Self {
        Self { settings: serde_yaml::from_str(yaml).unwrap(), ..self }
    }

    fn with_specs(self, base: &str, head: &str) -> Self {
        let write = |name: &str, text: &str| {
            std::fs::write(self.dir.path().join(name), text).unwrap();
            self.dir.path().join(name)
        };
        Self { specs: Some([write("base.spec", base), write("head.spec", head)]), ..self }
    }

    fn with<T>(&self, sides: [usize; 2], run: impl FnOnce(Comparison<'_>) -> Result<T>) -> Result<T> {
        let repo = Repo::open(self.dir.path()).unwrap();
        let [base, head] = sides.map(|side| Revision::commit(&repo, self.commits[side]).unwrap());
        let changes = git::changes(&base, &head).unwrap();
        let specs = self
            .specs
            .as_ref()
            .map(|paths| SpecRevisions::read(&paths[sides[0]], &paths[sides[1]]))
            .transpose()?;
        let specs = specs.as_ref();
        let mut sources = Sources::detect(&base, &head, &changes, &self.settings)?;
        if specs.is_some() {
            sources.use_specs();
        }
        run(Comparison { base: &base, head: &head, changes: &changes, sources: &sources, specs })
    }

    fn compare(&self) -> Result<Findings> {
        self.with([0, 1], findings::compare)
    }

    /// Also checks that reading everything finds the same, and that head against itself finds nothing.
    #[track_caller]
    fn findings(&self) -> Vec<Finding> {
        let everything = |sides| {
            self.with(sides, |comparison| findings::compare_with(comparison, Focus::Everything))
                .unwrap()
                .findings
        };
        let lazy = self.compare().unwrap().findings;
        assert_eq!(lazy, everything([0, 1]), "reading little must find what reading everything does");
        assert_eq!(everything([1, 1]), []);
        for finding in &lazy {
            assert_eq!(
                finding.witness.is_some(),
                finding.class() == findings::Class::Breaking,
                "{finding:?}"
            );
        }
        lazy
    }

    #[track_caller]
    fn found(&self) -> String {
        listed(&self.findings())
    }
}

/// Each finding as its rule and subject, sorted.
fn listed(findings: &[Finding]) -> String {
    let mut found: Vec<_> =
        findings.iter().map(|finding| format!("{} {}", finding.rule.id, finding.subject)).collect();
    found.sort();
    found.join(", ")
}

/// Checks rows of a file before, the file after, and what is found, and reports all that fail.
/// Python runs each witness.
#[track_caller]
fn table(path: &str, shared: Files<'_>, rows: &[(&str, &str, &str)]) {
    let check = |(old, new, wanted): &(&str, &str, &str)| {
        let (base, head) = (&[(path, *old)], &[(path, *new)]);
        let findings = Trees::new(shared, base, head).findings();
        let (found, untrue) = (listed(&findings), witnesses::untrue(&findings, shared, [base, head]));
        (found != *wanted || !untrue.is_empty())
            .then(|| format!("{old}\n---\n{new}\nwanted: {wanted}\n found: {found}\n{untrue}"))
    };
    let failures: Vec<String> = rows.iter().filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
