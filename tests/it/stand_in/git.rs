//! A repository as a forge holds it: served over smart HTTP by real git, and asked what the API must tell.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use git2::{Oid, Repository};

use super::http::{Reply, Request};

#[derive(Debug, Clone)]
pub struct Hosted(pub PathBuf);

/// A changed file, with its hunks unless it is binary.
pub struct Patch {
    pub path: String,
    pub old_path: String,
    pub hunks: Option<String>,
    /// The old and new number of each line that is shown.
    pub lines: Vec<(Option<u32>, Option<u32>)>,
}

impl Hosted {
    pub fn open(&self) -> Repository {
        Repository::open(&self.0).unwrap()
    }

    /// Answers `…/info/refs` and `…/git-upload-pack`.
    pub fn serve(&self, request: &Request) -> Reply {
        let lists = request.method == "GET";
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.args([
            "-c",
            "uploadpack.allowAnySHA1InWant=true",
            "-c",
            "uploadpack.allowFilter=true",
            "-c",
            "safe.directory=*",
            "upload-pack",
            "--stateless-rpc",
        ]);
        command.args(lists.then_some("--advertise-refs")).arg(&self.0);
        let mut git =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let _ = git.stdin.take().unwrap().write_all(&request.body);
        let said = git.wait_with_output().unwrap().stdout;
        if lists {
            let body = [&b"001e# service=git-upload-pack\n0000"[..], &said].concat();
            return Reply::new(200, "application/x-git-upload-pack-advertisement", body);
        }
        Reply::new(200, "application/x-git-upload-pack-result", said)
    }

    pub fn resolve(&self, name: &str) -> Option<Oid> {
        Some(self.open().revparse_single(name).ok()?.peel_to_commit().ok()?.id())
    }

    pub fn set_ref(&self, name: &str, commit: Oid) {
        self.open().reference(name, commit, true, "").unwrap();
    }

    /// A commit on no branch, which writes one file.
    pub fn commit(&self, parent: Oid, path: &str, text: &str) -> Oid {
        let repository = self.open();
        let parent = repository.find_commit(parent).unwrap();
        let mut update = git2::build::TreeUpdateBuilder::new();
        update.upsert(path, repository.blob(text.as_bytes()).unwrap(), git2::FileMode::Blob).unwrap();
        let tree = update.create_updated(&repository, &parent.tree().unwrap()).unwrap();
        let (tree, by) = (repository.find_tree(tree).unwrap(), parent.author());
        repository.commit(None, &by, &by, "A change", &tree, &[&parent]).unwrap()
    }

    pub fn parents(&self, commit: Oid) -> Option<Vec<Oid>> {
        Some(self.open().find_commit(commit).ok()?.parent_ids().collect())
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> Option<Oid> {
        self.open().merge_base(one, other).ok()
    }

    /// The commits of `base..head` with their messages, oldest first.
    pub fn commits(&self, base: Oid, head: Oid) -> Vec<(Oid, String)> {
        let repository = self.open();
        let mut walk = repository.revwalk().unwrap();
        walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::REVERSE).unwrap();
        walk.push(head).and_then(|()| walk.hide(base)).unwrap();
        let message =
            |id| String::from_utf8_lossy(repository.find_commit(id).unwrap().message_bytes()).into_owned();
        walk.flatten().map(|id| (id, message(id))).collect()
    }

    /// What `head` changes since its merge base with `target`.
    pub fn patches(&self, target: Oid, head: Oid) -> Vec<Patch> {
        let repository = self.open();
        let tree = |id| repository.find_commit(id).unwrap().tree().unwrap();
        let (old, new) = (tree(self.merge_base(target, head).unwrap()), tree(head));
        let mut diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None).unwrap();
        diff.find_similar(None).unwrap();
        let patch = |index| {
            let mut patch = git2::Patch::from_diff(&diff, index).unwrap().unwrap();
            let text = String::from_utf8_lossy(&patch.to_buf().unwrap()).into_owned();
            let path = |file: git2::DiffFile<'_>| file.path().unwrap().to_string_lossy().into_owned();
            let places = (0..patch.num_hunks())
                .flat_map(|hunk| (0..patch.num_lines_in_hunk(hunk).unwrap()).map(move |line| (hunk, line)));
            let lines = places.map(|(hunk, line)| patch.line_in_hunk(hunk, line).unwrap());
            Patch {
                path: path(patch.delta().new_file()),
                old_path: path(patch.delta().old_file()),
                hunks: text.find("\n@@").map(|start| text[start + 1..].to_owned()),
                lines: lines.map(|line| (line.old_lineno(), line.new_lineno())).collect(),
            }
        };
        (0..diff.deltas().len()).map(patch).collect()
    }
}
