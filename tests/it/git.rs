//! Revisions and changed files.

use opgate::git::{Repo, Revision, Scope, changes};

use crate::support::Project;

fn changed_in_work_tree(project: &Project, scope: Scope<'_>) -> Vec<String> {
    let repo = Repo::open(project.root()).unwrap();
    let base = Revision::commit(&repo, repo.resolve("main").unwrap()).unwrap();
    let head = Revision::work_tree(&repo, scope).unwrap();
    let describe = |change: &opgate::git::FileChange| match &change.new {
        Some(entry) => format!("{}={}", entry.path, head.read_text(entry).unwrap()),
        None => format!("{} deleted", change.path()),
    };
    changes(&base, &head).unwrap().iter().map(describe).collect()
}

#[test]
fn the_work_tree_holds_committed_staged_unstaged_and_untracked_changes() {
    let base = [("a/one", "1"), ("a/two", "2"), ("b/gone", "3"), ("file", "4"), (".gitignore", "*.log")];
    let project = Project::with_change(&base, &[("a/one", "committed")]);
    project.write("a/two", "staged");
    project.git(&["add", "a/two"]);
    project.remove("b/gone");
    project.remove("file");
    project.write("file/now/folder", "untracked");
    project.write("noise.log", "ignored");
    let objects = project.git(&["count-objects"]);
    assert_eq!(
        changed_in_work_tree(&project, Scope::Everything),
        ["a/one=committed", "a/two=staged", "b/gone deleted", "file deleted", "file/now/folder=untracked"]
    );
    assert_eq!(project.git(&["count-objects"]), objects, "nothing is written to the repository");
}

#[test]
fn a_scope_leaves_other_uncommitted_changes_out() {
    let project = Project::with_change(&[("a/b/one", "1"), ("c/two", "2")], &[]);
    project.write("a/b/one", "edited");
    project.write("a/b/new", "new");
    project.write("c/two", "edited");
    assert_eq!(changed_in_work_tree(&project, Scope::Paths(&["a/b"])), ["a/b/new=new", "a/b/one=edited"]);
}

#[test]
fn converted_line_endings_are_no_change() {
    let project = Project::with_change(&[("one", "1\n"), ("two", "2\n")], &[]);
    project.git(&["config", "core.autocrlf", "true"]);
    project.write("one", "1\r\n");
    project.write("two", "2\r\n3\r\n");
    assert_eq!(changed_in_work_tree(&project, Scope::Everything), ["two=2\n3\n"]);
}

#[test]
fn files_outside_a_sparse_checkout_are_not_deleted() {
    let project = Project::with_change(&[("a/one", "1"), ("b/two", "2")], &[]);
    project.git(&["sparse-checkout", "set", "a"]);
    assert_eq!(changed_in_work_tree(&project, Scope::Everything), Vec::<String>::new());
}

#[test]
fn the_default_branch_is_upstreams_then_origins_then_the_local_one() {
    let project = Project::with_change(&[("one", "1")], &[]);
    let default = || Repo::open(project.root()).unwrap().default_branch().unwrap();
    assert_eq!(default(), "main");
    project.git(&["update-ref", "refs/remotes/origin/stable", "main"]);
    project.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable"]);
    assert_eq!(default(), "origin/stable");
    project.git(&["update-ref", "refs/remotes/upstream/develop", "main"]);
    assert_eq!(default(), "upstream/develop");
}
