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
    assert_eq!(default(), "refs/heads/main");
    project.git(&["update-ref", "refs/remotes/origin/stable", "main"]);
    project.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable"]);
    assert_eq!(default(), "refs/remotes/origin/stable");
    project.git(&["update-ref", "refs/remotes/upstream/develop", "main"]);
    assert_eq!(default(), "refs/remotes/upstream/develop");
}

/// Text that does not compress to nothing.
fn numbers(count: u64) -> String {
    (0..count).map(|number| format!("{}\n", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect()
}

fn read_at(project: &Project, revision: &str, path: &str) -> opgate::error::Result<String> {
    let repo = Repo::open(project.root())?;
    let revision = Revision::commit(&repo, repo.resolve(revision)?)?;
    revision.read_text(&revision.entry(path)?.unwrap())
}

#[test]
fn loose_packed_and_delta_objects_read_the_same() {
    let (old, new) = (numbers(20_000), numbers(20_001));
    let project = Project::with_change(&[("large", &old), ("small", "1"), ("empty", "")], &[("large", &new)]);
    for _ in ["loose", "packed"] {
        for (revision, path, text) in
            [("main", "large", &*old), ("HEAD", "large", &new), ("HEAD", "small", "1"), ("HEAD", "empty", "")]
        {
            assert!(read_at(&project, revision, path).unwrap() == text, "{revision}:{path}");
        }
        project.git(&["gc", "--quiet"]);
    }
}

#[test]
fn a_damaged_object_is_an_error_and_never_other_content() {
    let damage = |path: std::path::PathBuf, cut: bool| {
        let mut bytes = std::fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        if cut {
            bytes.truncate(middle);
        } else {
            bytes[middle] ^= 1;
        }
        std::fs::remove_file(&path).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    for (packed, cut) in [(false, false), (false, true), (true, false)] {
        let project = Project::with_change(&[("large", &numbers(20_000))], &[]);
        let objects = project.root().join(".git/objects");
        if packed {
            project.git(&["gc", "--quiet"]);
            let mut files = std::fs::read_dir(objects.join("pack")).unwrap().map(|file| file.unwrap().path());
            damage(files.find(|path| path.extension().unwrap() == "pack").unwrap(), cut);
        } else {
            let id = project.git(&["rev-parse", "main:large"]);
            damage(objects.join(&id[..2]).join(id[2..].trim()), cut);
        }
        let error = read_at(&project, "main", "large").map(drop).unwrap_err();
        assert!(error.to_string().starts_with("large: cannot read its content"), "{error}");
    }
}

#[test]
fn a_scope_sees_each_kind_of_uncommitted_change_alone() {
    type Edit = fn(&Project);
    let edits: [(Edit, &[&str]); 6] = [
        (|_| {}, &[]),
        (|project| project.write("a/b/one", "2"), &["a/b/one=2"]),
        (|project| project.write("a/b/c/new", "1"), &["a/b/c/new=1"]),
        (|project| project.remove("a/b/one"), &["a/b/one deleted"]),
        (|project| project.write("a/b/noise.log", "1"), &[]),
        (|project| drop(project.git(&["mv", "a/b/one", "a/b/two"])), &["a/b/one deleted", "a/b/two=1"]),
    ];
    for (edit, wanted) in edits {
        let project = Project::with_change(&[("a/b/one", "1"), (".gitignore", "*.log")], &[]);
        edit(&project);
        assert_eq!(changed_in_work_tree(&project, Scope::Paths(&["a/b", "absent"])), wanted);
    }
}

#[test]
fn a_git_folder_that_is_kept_apart_has_the_right_work_tree() {
    let (project, elsewhere) = (Project::with_change(&[("one", "1")], &[]), tempfile::tempdir().unwrap());
    project.git(&["init", "--quiet", "--separate-git-dir", elsewhere.path().join("store").to_str().unwrap()]);
    project.write("one", "edited");
    assert_eq!(changed_in_work_tree(&project, Scope::Everything), ["one=edited"]);
    let repo = Repo::open(project.root()).unwrap();
    let on_another_thread = || {
        let head = Revision::work_tree(&repo, Scope::Everything).unwrap();
        head.read_text(&head.entry("one").unwrap().unwrap()).unwrap()
    };
    assert_eq!(std::thread::scope(|scope| scope.spawn(on_another_thread).join().unwrap()), "edited");
}
