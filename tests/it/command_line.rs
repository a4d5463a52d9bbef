//! What all commands share: `run`, `--timings`, help, completions, and what reaches stderr.

use crate::support::{Project, npy};

fn project() -> Project {
    let project = Project::new();
    project.write("my data/a.npy", npy::counting(&[2, 3]));
    project
}

#[test]
fn a_line_runs_as_its_words_would() {
    let project = project();
    let direct = project.opgate(&["tensor", "my data/a.npy[0, :]", "-r", "[0, 1]"]).exits(0).stdout;
    for line in
        ["tensor 'my data/a.npy[0, :]' -r [0, 1]", "opgate pt\n  \"my data/a.npy[0, :]\" -r [0, 1]\r\n"]
    {
        assert_eq!(project.opgate(&["run", line]).exits(0).stdout, direct);
    }
    project.opgate(&["run", "--version"]).exits(0).says(env!("CARGO_PKG_VERSION"));
    project.opgate(&["run", " "]).exits(2).says("no command");
    project.opgate(&["run", "run check"]).exits(2).says("cannot run itself");
    project.opgate(&["run", "check --no-such-flag"]).exits(2).says("--no-such-flag");
}

#[test]
fn a_redirect_takes_the_results_without_colour() {
    let project = project();
    let run = |line| {
        let mut command = crate::support::opgate_in(project.root());
        crate::support::Run::of(command.env("CLICOLOR_FORCE", "1").args(["run", line])).exits(0).stdout
    };
    assert!(run("pt 'my data/a.npy' -r 0,1").contains('\x1b'));
    assert_eq!(run("pt 'my data/a.npy' -r 0,1 > 'out/a b.txt'"), "");
    assert!(project.read("out/a b.txt").contains("[[0*, 1*, 2 ],"));
}

#[test]
fn an_error_loses_neither_the_old_file_nor_the_results() {
    let project = project();
    project.write("out.txt", "kept");
    project.opgate(&["run", "pt missing.npy > out.txt"]).exits(2);
    project.opgate(&["run", "pt --no-such-flag > out.txt"]).exits(2);
    assert_eq!(project.read("out.txt"), "kept");
    project
        .opgate(&["run", "pt 'my data/a.npy' > out.txt/inside"])
        .exits(2)
        .says("cannot write")
        .says("[3, 4, 5]");
}

#[test]
fn timings_list_the_stages_in_the_interval_on_stderr() {
    let project = project();
    let quiet = project.opgate(&["pt", "my data/a.npy"]).exits(0);
    assert_eq!(quiet.stderr, "");
    let ways: [&[&str]; 4] = [
        &["pt", "my data/a.npy", "--timings", "<1h"],
        &["--timings", ">=0", "pt", "my data/a.npy"],
        &["run", "pt 'my data/a.npy' --timings >0us"],
        &["run", "--timings", "[0, 1h)", "pt 'my data/a.npy'"],
    ];
    for args in ways {
        let timed = project.opgate(args).exits(0);
        assert!(
            timed.stderr.contains(" ms  total\n") && timed.stderr.contains(" ms  read tensor\n"),
            "{timed:?}"
        );
        assert_eq!(timed.stdout, quiet.stdout);
    }
    assert_eq!(project.opgate(&["pt", "my data/a.npy", "--timings", ">1h"]).stderr, "timings >1h:\n");
    project.opgate(&["pt", "a.npy", "--timings", ">1x"]).exits(2).says("found `x` at column 3");
}

#[test]
fn errors_carry_no_escape_sequence_or_workflow_command() {
    let text = "a\x1b[31m\n::error::b\r::stop-commands::c ##[group]d";
    for args in [&["tensor", text][..], &[text], &["tensor", "a.npy", "-r", text]] {
        let said = project().opgate(args).exits(2).stderr;
        assert!(!said.contains(['\x1b', '\r']) && !said.contains("##["), "{said}");
        assert!(!said.lines().any(|line| line.trim_start().starts_with("::")), "{said}");
    }
}

#[test]
fn every_command_has_help_with_an_example_that_parses() {
    let root = opgate::cli::definition();
    root.clone().debug_assert();
    let project = Project::new();
    for name in root.get_subcommands().map(clap::Command::get_name) {
        let help = project.opgate(&[name, "--help"]).exits(0).stdout;
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        let examples: Vec<&str> =
            examples.lines().filter_map(|line| line.find("opgate ").map(|at| &line[at..])).collect();
        assert!(examples.iter().any(|line| line.starts_with(&format!("opgate {name}"))), "{name}:\n{help}");
        for example in examples {
            let words = opgate::syntax::split(example);
            let words = words.iter().take_while(|word| ![">", "|", "#"].contains(&word.as_str()));
            root.clone().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}\n{error}"));
        }
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Project::new()
            .opgate(&["completions", shell])
            .exits(0)
            .says("check-api-yaml")
            .says("numeric_summary");
    }
}
