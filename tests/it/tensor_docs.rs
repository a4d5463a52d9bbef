//! The examples of docs/tensors.md, docs/syntax.md and docs/action.md.

use crate::support::npy::{counting, floats, npz};
use crate::support::{Project, Run, blocks, clean_command};

const TENSORS: &str = include_str!("../../docs/tensors.md");

fn conv(last: f32) -> Vec<u8> {
    floats(&[2, 4], &[0.0625, -0.5, 0.0, 2.0, 1.0, 1.0, 1.0, last])
}

/// A command that is shown with output must begin with that output. Any other must succeed.
#[test]
fn every_command_does_what_its_page_shows() {
    let project = Project::new();
    project.write("conv.npy", conv(1.0));
    project.write("weights.npz", npz(&[("bias", &counting(&[3000])), ("kernel", &conv(1.0))], true));
    project.write("actual.npy", floats(&[2, 4], &[0.0625, -0.25, 0.0, 2.5, 1.0, 1.0, f32::NAN, 1.0]));
    project.write("trained.npz", npz(&[("kernel", &conv(1.5)), ("scale", &floats(&[1], &[2.0]))], true));
    project.commit(&[]);
    let pages = [TENSORS, include_str!("../../docs/syntax.md"), include_str!("../../docs/action.md")];
    let examples = pages
        .into_iter()
        .flat_map(|page| blocks(page, "console"))
        .flat_map(|block| block.split("\n$ opgate ").skip(1));
    let examples: Vec<&str> = examples.collect();
    assert!(examples.len() >= 9);
    for example in examples {
        let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
        let script = ["-c", &format!("\"$0\" {line} 2>&1"), env!("CARGO_BIN_EXE_opgate")];
        let done = Run::of(clean_command("sh", project.root()).args(script));
        let done = done.exits(match shown.split(':').next() {
            Some("error") => 2,
            // The comparisons that are shown with output find differences.
            Some("old") => 1,
            _ => 0,
        });
        assert!(done.stdout.starts_with(shown), "opgate {line}\n{}", done.stdout);
    }
}

#[test]
fn the_policy_asks_for_approval_above_its_tolerance_and_forbids_new_nans() {
    let project = Project::new();
    project.write("test/golden/conv.npy", conv(1.0));
    project.commit(&[(".opgate.yml", blocks(TENSORS, "yaml").next().unwrap())]);
    for (content, verdict) in [
        (conv(1.000_001), "pass"),
        (conv(1.001), "needs-approval"),
        (floats(&[1], &[1.0]), "needs-approval"),
        (b"damaged".to_vec(), "needs-approval"),
        (conv(f32::NAN), "forbidden"),
    ] {
        project.write("test/golden/conv.npy", content);
        assert_eq!(project.opgate(&["check", "--format", "json"]).json()["verdict"], verdict);
    }
}
