//! `check` in checkouts as people have them, and in git's hooks.

use super::*;
use crate::support::{clean_command, opgate_in};

const SECRETS: &str = "rules: [{ name: r, when: { added: 'OUTSIDE.*' }, forbid: true }]";

fn plain() -> Project {
    project("", &[WHOLE], &[])
}

#[test]
fn a_reftable_repository_is_read() {
    let project = plain();
    let clone = ["clone", "-q", "--ref-format=reftable", ".", "clone"];
    if Run::of(clean_command("git", project.root()).args(clone)).code != 0 {
        // Git writes the format from 2.45 on.
        return;
    }
    project.write(&format!("clone/{MODULE}"), BROKEN.1);
    check(&project, &["--repo", "clone"]).exits(1).says("pkg.f");
    project.opgate(&["init", "--repo", "clone"]).exits(0);
    project.opgate(&["replay", "--repo", "clone"]).exits(0);
}

#[test]
fn git_s_own_extensions_are_accepted_and_an_unknown_one_is_not() {
    let project = project("", &[WHOLE], &[BROKEN]);
    let config = project.read(".git/config").replace("formatversion = 0", "formatversion = 1");
    for (extension, code) in [
        ("partialClone = origin", 1),
        ("worktreeConfig = true", 1),
        ("preciousObjects = true", 1),
        ("compatObjectFormat = sha256", 1),
        ("noop-v1 = true", 1),
        ("fromTheFuture = true", 2),
    ] {
        project.write(".git/config", format!("{config}[extensions]\n{extension}\n"));
        check(&project, &[]).exits(code);
    }
}

#[cfg(unix)]
#[test]
fn an_uncommitted_link_is_never_followed() {
    use std::os::unix::fs::symlink;
    let project = project(SECRETS, &[WHOLE, ("conf/a", "1"), ("note", "1")], &[]);
    let outside = tempfile::tempdir().unwrap();
    std::fs::write(outside.path().join("a"), "OUTSIDE=1").unwrap();
    project.remove("note");
    std::fs::remove_dir_all(project.path("conf")).unwrap();
    for (target, link) in [("a", "new"), ("a", "note"), ("", "conf"), ("", "folder"), ("absent", "dangling")]
    {
        symlink(outside.path().join(target), project.path(link)).unwrap();
    }
    check(&project, &[]).exits(0);
    project.opgate(&["init"]).exits(0);
    // What git would store is the link's own text.
    symlink("OUTSIDE=2", project.path("text")).unwrap();
    check(&project, &[]).exits(1).says("OUTSIDE=2");
}

#[test]
fn untracked_data_that_no_rule_reads_is_not_opened() {
    let project = project(&rule("{ paths: notes }"), &[WHOLE, ("notes", "1")], &[]);
    project.remove("notes");
    // Reading this would take an hour. It has no blocks, so it takes no room.
    std::fs::File::create(project.path("data.bin")).unwrap().set_len(1 << 40).unwrap();
    assert_eq!(fired(&project, &[]), ["r"]);
    project.opgate(&["init"]).exits(0);
}

#[test]
fn safecrlf_does_not_stop_a_rule_from_reading_a_file() {
    let project = project(&rule("{ added: '^b$' }"), &[WHOLE, ("old", "a\n")], &[]);
    project.git(&["config", "core.autocrlf", "input"]);
    project.git(&["config", "core.safecrlf", "true"]);
    project.write("old", "a\r\n");
    check(&project, &[]).exits(0);
    project.write("new", "b\r\n");
    check(&project, &[]).exits(1);
}

#[test]
fn a_file_in_git_lfs_is_its_pointer() {
    let digest = "6667b2d1aab6a00caa5aee5af8ad9f1465e567abf1c209d15727d57b3e8f6e5f";
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 5\n");
    let base = [(".gitattributes", "*.bin filter=lfs -text"), ("a.bin", &pointer)];
    let project = project(&rule("{ paths: '*.bin' }"), &base, &[]);
    project.write("a.bin", "data\n");
    assert_eq!(check(&project, &[]).exits(0).json()["uncommitted"], false);
    project.write("a.bin", "other\n");
    check(&project, &[]).exits(1);
}

#[test]
fn what_a_merge_in_progress_brings_from_the_target_is_not_the_branch_s() {
    let project = project(&rule("{ paths: [module, far] }"), &[WHOLE, ("far/a", "1")], &[("notes", "1")]);
    project.git(&["checkout", "-q", "main"]);
    let commit = project.commit(&[BROKEN, ("far/a", "2")]);
    project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},module")]);
    project.git(&["commit", "-q", "-m", "a submodule"]);
    project.git(&["checkout", "-q", "change"]);
    project.git(&["sparse-checkout", "set", "src"]);
    project.git(&["merge", "-q", "--no-commit", "main"]);
    check(&project, &[]).exits(0);
    project.write(MODULE, "def f(a): ...\n");
    check(&project, &[]).exits(1).says("pkg.g");
}

#[test]
fn a_sparse_or_split_index_is_refused_with_a_command_that_helps() {
    for setup in ["sparse-checkout set --sparse-index src", "update-index --split-index"] {
        let project = project("", &[WHOLE, ("far/a", "1")], &[BROKEN]);
        project.git(&setup.split(' ').collect::<Vec<_>>());
        check(&project, &["--head", "HEAD"]).exits(1);
        let refusal = check(&project, &[]).exits(2).says("--head").stderr;
        Run::of(clean_command("sh", project.root()).args(["-c", refusal.split('`').nth(1).unwrap()]))
            .exits(0);
        check(&project, &[]).exits(1);
    }
}

#[test]
fn a_partial_clone_is_refused_with_a_command_that_helps() {
    let project = project("", &[WHOLE], &[BROKEN]);
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", project.root().display());
    project.git(&["clone", "-q", "--filter=blob:none", &url, "clone"]);
    let refusal = check(&project, &["--repo", "clone"]).exits(2).stderr;
    Run::of(clean_command("sh", &project.path("clone")).args(["-c", refusal.split('`').nth(1).unwrap()]))
        .exits(0);
    check(&project, &["--repo", "clone"]).exits(1);
}

#[test]
fn a_sole_remote_is_the_project_s_whatever_its_name() {
    let project = plain();
    project.git(&["clone", "-q", "--origin", "github", "--branch", "main", ".", "clone"]);
    project.git(&["-C", "clone", "remote", "set-head", "github", "main"]);
    project.write(&format!("clone/{MODULE}"), BROKEN.1);
    project.git(&["-C", "clone", "commit", "-qam", "break"]);
    project.opgate(&["check", "--repo", "clone"]).exits(1);
    let in_ci = [("GITHUB_ACTIONS", "true"), ("GITHUB_BASE_REF", "main")];
    Run::of(opgate_in(&project.path("clone")).arg("check").envs(in_ci)).exits(1);
}

#[test]
fn a_tag_never_shadows_a_branch() {
    let project = project("", &[WHOLE], &[BROKEN]);
    project.git(&["tag", "change", "main"]);
    project.git(&["tag", "main", "HEAD"]);
    for line in ["check", "check --base main --head change", "check --base main~0", "check --base main@{0}"] {
        project.opgate(&line.split(' ').collect::<Vec<_>>()).exits(1);
    }
    project.git(&["config", "branch.change.remote", "."]);
    project.git(&["config", "branch.change.merge", "refs/heads/main"]);
    for base in ["@{u}", "HEAD@{u}", "change@{upstream}"] {
        project.opgate(&["check", "--base", base]).exits(1);
    }
    project.git(&["update-ref", "refs/remotes/origin/main", "refs/heads/main"]);
    project.git(&["update-ref", "-d", "refs/heads/main"]);
    project.git(&["tag", "origin/main", "HEAD"]);
    for line in ["check", "check --base main", "check --base origin/main"] {
        project.opgate(&line.split(' ').collect::<Vec<_>>()).exits(1);
    }
    project.opgate(&["check", "--base", "refs/tags/main"]).exits(0);
}

#[test]
fn a_tag_does_not_stand_in_for_a_target_branch_that_the_clone_lacks() {
    let project = project("", &[WHOLE], &[BROKEN]);
    project.git(&["tag", "v1.0", "main"]);
    project.git(&["branch", "-D", "main"]);
    for tag in ["main", "origin/main", "release/1.2"] {
        project.git(&["tag", tag]);
        project.opgate(&["check", "--base", tag]).exits(2).says(&format!("refs/tags/{tag}"));
    }
    project.opgate(&["check", "--base", "main~0"]).exits(2);
    project.opgate(&["check", "--base", "refs/tags/main"]).exits(0);
    project.opgate(&["check", "--base", "v1.0"]).exits(1);
    let in_ci = [("GITHUB_ACTIONS", "true"), ("GITHUB_BASE_REF", "v1.0")];
    Run::of(opgate_in(project.root()).args(["check", "--base", "v1.0"]).envs(in_ci)).exits(2);
}

#[test]
fn git_s_variables_name_the_repository_unless_another_is_named() {
    let (broken, clean) = (plain(), plain());
    broken.write(BROKEN.0, BROKEN.1);
    let variables = [("GIT_DIR", broken.path(".git")), ("GIT_WORK_TREE", broken.root().to_owned())];
    Run::of(opgate_in(clean.root()).arg("check").envs(variables.clone())).exits(1);
    Run::of(opgate_in(broken.root()).args(["check", "--repo"]).arg(clean.root()).envs(variables)).exits(0);
    Run::of(
        opgate_in(&broken.path("src")).arg("check").envs([("GIT_DIR", "../.git"), ("GIT_WORK_TREE", "..")]),
    )
    .exits(1);
    // With no work tree named, git takes the current folder.
    Run::of(opgate_in(broken.root()).arg("check").env("GIT_DIR", clean.path(".git"))).exits(1);
}

#[cfg(unix)]
#[test]
fn hooks_see_the_objects_and_the_index_that_git_has_set_aside() {
    use std::os::unix::fs::PermissionsExt;
    let project = plain();
    let hook = |path: &str, script: &str| {
        project.write(path, format!("#!/bin/sh\nopgate='{}'\n{script}", env!("CARGO_BIN_EXE_opgate")));
        std::fs::set_permissions(project.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    };
    let git = |line: &str| {
        let mut git = clean_command("git", project.root());
        Run::of(git.args(["-c", "user.name=t", "-c", "user.email=t@example.invalid"]).args(line.split(' ')))
    };
    project.git(&["clone", "-q", "--bare", "--branch", "main", ".", ".git/server"]);
    hook(".git/server/hooks/pre-receive", "read old new name\n\"$opgate\" check --head \"$new\"");
    hook(".git/hooks/pre-commit", "\"$opgate\" check");
    project.write("notes", "1");
    git("add notes").exits(0);
    git("commit -m fine").exits(0);
    git("push .git/server change").exits(0).says("Passed");
    project.write(BROKEN.0, BROKEN.1);
    git("commit -am break").exits(1).says("pkg.f");
    git("commit --no-verify -am break").exits(0);
    git("push .git/server change").exits(1).says("pkg.f");
}

#[test]
fn a_finding_or_a_line_against_either_of_two_merge_bases_counts() {
    let ours = [("src/pkg/ours.py", "def f(a): ...\n"), ("a", "guard\n")];
    let project = project(&rule("{ removed: guard }"), &[WHOLE], &ours);
    let ours = project.git(&["rev-parse", "HEAD"]);
    project.git(&["checkout", "-q", "main"]);
    let theirs = project.commit(&[("src/pkg/theirs.py", "def g(a): ...\n"), ("b", "guard\n")]);
    project.git(&["merge", "-q", "--no-edit", &ours]);
    project.git(&["checkout", "-q", "change"]);
    project.git(&["merge", "-q", "--no-edit", &theirs]);
    check(&project, &[]).exits(0);
    project.commit(&[
        ("src/pkg/ours.py", "def f(): ..."),
        ("src/pkg/theirs.py", "def g(): ..."),
        ("a", ""),
        ("b", ""),
    ]);
    let report = check(&project, &[]).exits(1).json();
    let subject = |trigger: &Value| match trigger["index"].as_u64() {
        Some(index) => report["findings"][index as usize]["subject"].to_string(),
        None => trigger["path"].to_string(),
    };
    let requirements = report["requirements"].as_array().unwrap().iter();
    let mut subjects: Vec<_> =
        requirements.flat_map(|rule| rule["triggers"].as_array().unwrap()).map(subject).collect();
    subjects.sort();
    assert_eq!(subjects.join(" "), r#""a" "b" "pkg.ours.f" "pkg.theirs.g""#);
}
