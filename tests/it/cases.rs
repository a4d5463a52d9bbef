//! The before-and-after cases in `tests/cases`, through the binary. They are model-written.
//!
//! A case is header lines, then files, each opened by `-- SIDE/PATH --`. A side is `both`, `base`, `head`, `release` (tagged
//! before base), `upstream` (the target after it moved on) or `spec`. Headers: `must` (classes, or `class:text`, to be found),
//! `never` (classes, or `any`), `needs` (the unsatisfied rules), `exit`, `says`, `args`, `base`, and `saved` (how head is encoded).

use std::collections::BTreeMap;

use crate::support::Project;

struct Case {
    headers: BTreeMap<String, String>,
    files: Vec<(String, String, String)>,
}

impl Case {
    fn parse(text: &str) -> Self {
        let mut case = Self { headers: BTreeMap::new(), files: Vec::new() };
        for line in text.lines() {
            let opened = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")?.split_once('/'));
            match (opened, case.files.last_mut()) {
                (Some((side, path)), _) => case.files.push((side.to_owned(), path.to_owned(), String::new())),
                (None, Some((.., text))) => text.extend([line, "\n"]),
                (None, None) => case
                    .headers
                    .extend(line.split_once(": ").map(|(key, value)| (key.to_owned(), value.to_owned()))),
            }
        }
        case
    }

    fn header(&self, key: &str) -> &str {
        self.headers.get(key).map_or("", String::as_str)
    }

    fn has(&self, wanted: &str) -> bool {
        self.files.iter().any(|(side, ..)| side == wanted)
    }

    fn commit(&self, project: &Project, wanted: &str) {
        project.git(&["rm", "-rq", "--ignore-unmatch", "."]);
        for (side, path, text) in self.files.iter().filter(|(side, ..)| side == "both" || side == wanted) {
            let bytes = match (side.as_str(), self.header("saved")) {
                ("head", "crlf") => text.replace('\n', "\r\n").into_bytes(),
                ("head", "bom") => format!("\u{feff}{text}").into_bytes(),
                ("head", "latin-1") => text.chars().map(|letter| letter as u8).collect(),
                _ => text.clone().into_bytes(),
            };
            project.write(path, bytes);
        }
        project.commit(&[]);
    }

    fn build(&self) -> Project {
        let project = Project::new();
        if self.has("release") {
            self.commit(&project, "release");
            project.git(&["tag", "v1.0"]);
        }
        self.commit(&project, "base");
        project.git(&["branch", "change"]);
        if self.has("upstream") {
            self.commit(&project, "upstream");
        }
        project.git(&["update-ref", "refs/remotes/upstream/main", "HEAD"]);
        project.git(&["checkout", "-q", "change"]);
        self.commit(&project, "head");
        project
    }

    fn target(&self) -> &str {
        self.headers.get("base").map_or("main", String::as_str)
    }

    fn check(&self, project: &Project) {
        let mut args = vec!["check", "--base", self.target(), "--head", "change", "--format", "json"];
        args.extend(self.header("args").split_whitespace());
        let run = project.opgate(&args).says(self.header("says"));
        assert!(self.header("exit").parse().map_or(run.code < 2, |code: i32| code == run.code), "{run:?}");
        if run.code == 2 {
            return;
        }
        let report = run.json();
        let findings = report["findings"].as_array().unwrap();
        for word in self.header("must").split_whitespace() {
            let (class, text) = word.split_once(':').unwrap_or((word, ""));
            assert!(
                findings
                    .iter()
                    .any(|finding| finding["class"] == class && finding.to_string().contains(text)),
                "no {word} in {report}"
            );
        }
        for class in self.header("never").split_whitespace() {
            assert!(
                findings.iter().all(|finding| class != "any" && finding["class"] != class),
                "{class} in {report}"
            );
        }
        if let Some(needs) = self.headers.get("needs") {
            let unmet =
                report["requirements"].as_array().unwrap().iter().filter(|rule| rule["satisfied"] == false);
            let mut unmet: Vec<&str> = unmet.map(|rule| rule["name"].as_str().unwrap()).collect();
            unmet.sort_unstable();
            assert_eq!(unmet.join(" "), needs.replace("none", ""));
        }
    }

    fn check_drop_in(&self, project: &Project) {
        self.files
            .iter()
            .filter(|(side, ..)| side == "spec")
            .for_each(|(_, path, text)| project.write(path, text));
        let fails = self.header("exit") == "2";
        let run = project
            .opgate(&["check-api-yaml", "API_DEV.spec", "API_PR.spec", self.target(), "."])
            .exits(if fails { 2 } else { 0 });
        assert_eq!(!run.stdout.is_empty(), fails || self.header("must").contains("drift"), "{run:?}");
    }
}

fn run_folder(folder: &str) {
    let paths: Vec<_> = std::fs::read_dir(format!("{}/tests/cases/{folder}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let passes = |path: &std::path::PathBuf| {
        let case = Case::parse(&std::fs::read_to_string(path).unwrap());
        let project = case.build();
        case.check(&project);
        if case.has("spec") {
            case.check_drop_in(&project);
        }
    };
    let failed: Vec<_> =
        paths.iter().filter(|path| std::panic::catch_unwind(|| passes(path)).is_err()).collect();
    assert!(!paths.is_empty() && failed.is_empty(), "{failed:?}");
}

#[test]
fn misses() {
    run_folder("misses");
}

#[test]
fn core() {
    run_folder("core");
}

#[test]
fn drift() {
    run_folder("drift");
}

#[test]
fn input() {
    run_folder("input");
}

#[test]
fn lines() {
    run_folder("lines");
}

#[test]
fn policy() {
    run_folder("policy");
}

#[test]
fn python() {
    run_folder("python");
}

#[test]
fn safety() {
    run_folder("safety");
}

#[test]
fn noise() {
    run_folder("noise");
}

#[test]
fn native() {
    run_folder("native");
}
