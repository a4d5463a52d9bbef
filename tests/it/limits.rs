//! Past the limits of policies, changed files, tensors and generators: a clear answer in 1 GB, and never a pass.

use crate::support::{Project, Run, clean_command, npy};

fn in_one_gigabyte(project: &Project, line: &str) -> Run {
    in_megabytes(1024, project, line)
}

fn in_megabytes(megabytes: usize, project: &Project, line: &str) -> Run {
    let limit = megabytes << 10;
    let script =
        ["-c", &format!("ulimit -c 0; ulimit -v {limit}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_opgate")];
    // Each thread reserves a large stack.
    Run::of(clean_command("sh", project.root()).env("RAYON_NUM_THREADS", "2").args(script))
}

#[test]
fn a_policy_past_a_limit_is_an_error() {
    let when = |when: String| format!("rules: [{{ name: r, when: {{ {when} }} }}]");
    let long = "g".repeat(100_000);
    for (policy, says) in [
        (when(format!("added: '(?i){}'", r"\pL".repeat(100_000))), "longer than 16 KiB"),
        (when(format!("paths: [{}]", "a?.c,".repeat(20_001))), "more than 20000 globs"),
        (
            format!("groups:\n  ? {long}\n  : {{}}\nrules: [{{ name: r, require: {{ groups: {long}s }} }}]"),
            "unknown group",
        ),
    ] {
        let project = Project::new();
        project.write("draft.yml", policy);
        in_one_gigabyte(&project, "validate draft.yml").exits(2).says(says);
    }
}

#[test]
fn neither_too_many_lines_nor_too_little_memory_gets_a_file_past_a_rule() {
    let policy = "rules: [{ name: large, when: { lines-added: '>=1000' }, forbid: true }]";
    let project = Project::with_change(&[(".opgate.yml", policy)], &[("a", &"\n".repeat(1_000_001))]);
    in_one_gigabyte(&project, "check --base main").exits(1).says("too large for its lines to be counted");
    project.write("a", "\n".repeat(1_000_000));
    for megabytes in (300..460).step_by(20) {
        assert_ne!(in_megabytes(megabytes, &project, "check --base main").code, 0, "{megabytes} MB");
    }
}

#[test]
fn an_archive_with_too_many_arrays_is_unverified() {
    let project = Project::with_change(&[(".opgate.yml", "sources: { tensors: ['*.npz'] }")], &[]);
    project.write("a.npz", b"PK\x01\x02".repeat(100_001));
    in_one_gigabyte(&project, "check --base main").exits(1).says("more than 100000 arrays");
}

#[test]
fn a_slice_that_does_not_fit_in_memory_is_an_error() {
    let project = Project::new();
    project.write("a.npy", npy::npy("|u1", &[1 << 31], &[]));
    std::fs::File::options()
        .write(true)
        .open(project.path("a.npy"))
        .unwrap()
        .set_len((1 << 31) + 128)
        .unwrap();
    in_one_gigabyte(&project, "tensor a.npy -w b.npy").exits(2).says("not enough memory to hold 2.0 GB");
}

#[test]
fn a_source_of_error_codes_past_a_limit_is_an_error() {
    for (source, says) in [
        ("enum { a }".repeat(100_001), "more than 100000 members"),
        (
            format!("enum {{ cudaSuccess = {}, {} }}", "x".repeat(100_000), "a,".repeat(20_000)),
            "not a 32-bit number",
        ),
        ("<!>".repeat(1_000_001), "over 1000000 elements"),
        ("<pre>".repeat(500) + &"a ".repeat(500_000), "no error codes"),
    ] {
        let project = Project::new();
        project.write("source", source);
        in_one_gigabyte(&project, "error-table -u source").exits(2).says(says);
    }
}

#[test]
fn an_op_file_or_a_spec_past_a_limit_is_an_error() {
    const OPS: &str = "paddle/phi/ops/yaml/ops.yaml";
    let op = "- op : f\n  args : (Tensor x)\n";
    let project = Project::with_change(&[(OPS, op)], &[]);
    let many = format!("a.f (ArgSpec(args=[{}]), ('document', '0'))", "'a',".repeat(1001));
    project.write("empty", "");
    for (spec, says) in
        [("a\n".repeat(1_000_001), "more than 1000000 lines"), (many, "more than 1000 parameters")]
    {
        project.write("spec", spec);
        in_one_gigabyte(&project, "check --base main --base-spec empty --head-spec spec").exits(2).says(says);
    }
    in_one_gigabyte(&project, "check --base main --base-spec empty --head-spec /dev/zero")
        .exits(2)
        .says("32 MiB");
    let nested = format!("{}{}{}", "&a [".repeat(50), "a,".repeat(100_000), "]".repeat(50));
    for (value, says) in [(format!("[{}]", "a,".repeat(2_000_000)), "2000000 nodes"), (nested, "over 16 MiB")]
    {
        project.write(OPS, format!("{op}  kernel : {value}\n"));
        in_one_gigabyte(&project, "check --base main").exits(2).says(says);
    }
}
