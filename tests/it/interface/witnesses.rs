//! Running the witnesses of findings with real Python, at base and at head.

use std::io::Write;
use std::process::{Command, Stdio};

use opgate::findings::Finding;
use opgate::findings::catalogue::Family;
use serde_json::json;

use super::Files;

/// A line for each witness that fails at base, or that should fail at head and does not.
pub fn untrue(findings: &[Finding], shared: Files<'_>, sides: [Files<'_>; 2]) -> String {
    let of_python = findings.iter().filter(|finding| finding.rule.family == Family::Api);
    let witnesses: Vec<_> =
        of_python.filter_map(|finding| Some((finding.witness.as_ref()?, finding.witness_fails()))).collect();
    if witnesses.is_empty() {
        return String::new();
    }
    let [base, head] = sides.map(|own| {
        let dir = tempfile::tempdir().unwrap();
        for (path, text) in shared.iter().chain(own) {
            let path = dir.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            // A stub stands in for the compiled module that it describes.
            if path.extension().is_some_and(|ending| ending == "pyi") && !path.with_extension("py").exists() {
                std::fs::write(path.with_extension("py"), text).unwrap();
            }
            std::fs::write(path, text).unwrap();
        }
        dir
    });
    let mut python = Command::new("python3")
        .args(["-I", "-S", "-c", include_str!("witnesses.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the tests need python3");
    let task = json!({ "base": base.path(), "head": head.path(), "witnesses": witnesses });
    python.stdin.take().unwrap().write_all(task.to_string().as_bytes()).unwrap();
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_untrue_witness_is_caught() {
    let (works, lacks) = (&[("pkg/__init__.py", "def f(a): ...")][..], &[("pkg/__init__.py", "")][..]);
    let findings = super::Trees::new(&[], works, lacks).findings();
    assert_eq!(untrue(&findings, &[], [works, lacks]), "");
    assert_eq!(untrue(&findings, &[], [works, works]), "pkg.f(a): it still works at head\n");
    assert!(untrue(&findings, &[], [lacks, lacks]).starts_with("pkg.f(a): it fails at base: AttributeError"));
}
