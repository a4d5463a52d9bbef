//! Every command that writes, on a full disk, killed in mid-write, and with nobody reading.

use std::collections::BTreeMap;
use std::process::Stdio;

use crate::support::{Project, Run, clean_command, npy, opgate_in};

/// Each writes a file of more than one block.
const LINES: [&str; 9] = [
    "check --format json --output out/a.json",
    "check --format sarif=out/a.sarif",
    "run 'check --format json > out/a.txt'",
    "init",
    "docs --package pkg --output out",
    "docs --package pkg --module_name '' --output out/a.rst",
    "op-table --output out/a.md",
    "error-table -u errors.h --output out/a.pb",
    "tensor a.npy -w out/a.npy",
];

fn write_sources(project: &Project, count: usize) {
    let each = |item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    project.write("pkg/__init__.py", each(|n| format!("def function_{n}(): ...\n")));
    let ops = each(|n| format!("- op : f{n}\n  args : (Tensor x)\n  output : Tensor\n"));
    project.write("paddle/phi/ops/yaml/ops.yaml", ops);
    project.write(
        "errors.h",
        format!("enum e {{ {} }};", each(|n| format!("cudaError{n}, /**< It went wrong. */\n"))),
    );
    project.write("a.npy", npy::counting(&[count, 10]));
}

fn project() -> Project {
    let project = Project::new();
    write_sources(&project, 1);
    project.commit(&[]);
    write_sources(&project, 40);
    project
}

fn shell(project: &Project, before: &str, line: &str) -> Run {
    let script = ["-c", &format!("{before} exec \"$0\" {line}"), env!("CARGO_BIN_EXE_opgate")];
    Run::of(clean_command("sh", project.root()).args(script))
}

fn written(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let paths = project.git(&["ls-files", "--others"]);
    paths.lines().map(|path| (path.to_owned(), std::fs::read(project.path(path)).unwrap())).collect()
}

/// Past a limit on a file's size, a write fails as on a full disk, or with its signal left alone kills the process.
fn interrupt(before: &str, check: impl Fn(Run)) {
    for line in LINES {
        let project = project();
        for count in [40, 41] {
            let old = written(&project);
            write_sources(&project, count);
            // It replaces nothing.
            if line != "init" || count == 40 {
                check(shell(&project, &format!("ulimit -c 0; ulimit -f 1; {before}"), line));
            }
            let left = written(&project);
            shell(&project, "", line).exits(0);
            let whole = written(&project);
            for (path, content) in &left {
                assert!(
                    [&old, &whole].iter().any(|files| files.get(path) == Some(content)),
                    "{line}: {path}"
                );
            }
            assert!(!whole.keys().any(|path| path.contains(".opgate-")), "{line}: {:?}", whole.keys());
            assert!(old.keys().all(|path| left.contains_key(path)), "{line}");
        }
    }
}

#[test]
fn a_full_disk_is_an_error_and_leaves_only_whole_files() {
    interrupt("trap '' XFSZ;", |run| drop(run.exits(2).says("error: cannot write ")));
}

#[test]
fn a_kill_in_mid_write_leaves_only_whole_files() {
    interrupt("", |run| drop(run.exits(-1)));
}

#[test]
fn init_completes_a_run_that_was_cut_short() {
    let (project, signal) = (project(), ".github/workflows/opgate-signal.yml");
    project.opgate(&["init"]).exits(0);
    project.remove(signal);
    project.opgate(&["init"]).exits(0).says(&format!("Wrote {signal}"));
}

#[test]
fn a_closed_pipe_keeps_the_exit_status_and_a_full_stdout_is_an_error() {
    let project = project();
    project.write("pkg/__init__.py", "def other(): ...\n");
    for (line, code) in [
        ("check", 1),
        ("check --format json --output /dev/stdout", 1),
        ("run --help", 0),
        ("api pkg", 0),
        ("docs --package pkg --output out --check", 1),
        ("op-table", 0),
        ("error-table -u errors.h --format json", 0),
        ("tensor a.npy -a", 0),
        ("explain", 0),
        ("completions bash", 0),
        ("init", 0),
        ("validate", 0),
    ] {
        let run = |stdout: Stdio| Run::of(opgate_in(project.root()).args(line.split(' ')).stdout(stdout));
        let closed = run(std::io::pipe().unwrap().1.into()).exits(code);
        assert!(!closed.stderr.contains("error"), "{line}: {}", closed.stderr);
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        run(full.into()).exits(2).says("No space left");
    }
}
