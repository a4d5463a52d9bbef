//! The examples of docs/generators.md and docs/reports.md.

use super::{error_table, op_table, op_yaml};
use crate::support::{Project, Run, clean_command};

#[test]
fn every_command_succeeds_and_then_every_workflow_step_finds_its_file_current() {
    let project = Project::new();
    op_table::add_library(&project, "ComputeLibrary");
    op_yaml::add_library(&project);
    project.commit(&[
        ("src/mylib/__init__.py", ""),
        ("src/mylib/nn/__init__.py", "class Conv: ..."),
        ("src/mylib/nn/ops.py", "def conv(): ..."),
        ("include/driver_types.h", error_table::HEADER),
        ("include/curand.h", "enum curandStatus { CURAND_STATUS_SUCCESS /**< Done. */ };"),
        ("saved/cuda-10.0.html", error_table::PAGE),
    ]);
    let pages =
        concat!(include_str!("../../../docs/generators.md"), include_str!("../../../docs/reports.md"));
    let after = |start| pages.lines().filter_map(move |line| line.strip_prefix(start));
    assert_eq!(after("    command: ").count(), 3);
    for line in after("opgate ") {
        let script = ["-c", &format!("\"$0\" {line}"), env!("CARGO_BIN_EXE_opgate")];
        Run::of(clean_command("sh", project.root()).args(script)).exits(0);
    }
    for line in after("    command: ") {
        project.opgate(&["run", line]).exits(0).says("Up to date");
    }
    assert!(project.path("junit.xml").exists());
}
