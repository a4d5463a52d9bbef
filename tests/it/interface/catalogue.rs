//! The catalogue's examples are true.

use opgate::findings::catalogue::{self, Family, api};

use super::Trees;

/// An example is Python, op YAML, a `pyproject.toml`, or YAML then Python with an empty line between.
fn files(example: &str, has_ops: bool) -> Vec<(&'static str, String)> {
    if example.starts_with("# pyproject.toml") {
        let packages = ["pkg/__init__.py", "extra/__init__.py"].map(|path| (path, String::new()));
        return [("pyproject.toml", example.to_owned())].into_iter().chain(packages).collect();
    }
    if example.starts_with("# pkg/filters.py") {
        let others = [("pkg/__init__.py", String::new()), ("pkg/_filters.py", "def blur(x): ...".to_owned())];
        return [("pkg/filters.py", example.to_owned())].into_iter().chain(others).collect();
    }
    if example.starts_with("# pkg/__init__.py") {
        return vec![
            ("pkg/__init__.py", example.to_owned()),
            ("pkg/filters.py", "def blur(x): ...".to_owned()),
        ];
    }
    if let Some((source, stub)) = example.split_once("# pkg/core.pyi") {
        let files = [("pkg/__init__.py", ""), ("pkg/core.pyx", source), ("pkg/core.pyi", stub)];
        return files.map(|(path, text)| (path, text.to_owned())).into();
    }
    if example.starts_with("// src/lib.rs") {
        return vec![("pkg/__init__.py", String::new()), ("src/lib.rs", example.to_owned())];
    }
    if let Some((yaml, source)) = example.split_once("// csrc/") {
        let (source, python) = source.split_once("# pkg/__init__.py").unwrap_or((source, ""));
        let files = [("pkg/__init__.py", python.to_owned()), ("csrc/ops.cc", format!("// {source}"))];
        return files
            .into_iter()
            .chain((!yaml.is_empty()).then(|| (super::ops::OPS, yaml.to_owned())))
            .collect();
    }
    for path in ["paddle/phi/ops/yaml/op_compat.yaml", "paddle/phi/ops/yaml/op_version.yaml"] {
        if example.starts_with(&format!("# {path}")) {
            return vec![("pkg/__init__.py", String::new()), (path, example.to_owned())];
        }
    }
    let is_yaml = example.starts_with(['-', '#']);
    let (yaml, python) =
        if is_yaml { example.split_once("\n\n").unwrap_or((example, "")) } else { ("", example) };
    let file = match yaml {
        _ if yaml.contains("func: ") => "aten/src/ATen/native/native_functions.yaml",
        _ if yaml.starts_with("# static_ops.yaml") => "paddle/phi/ops/yaml/legacy/static_ops.yaml",
        _ => super::ops::OPS,
    };
    std::iter::once(("pkg/__init__.py", python.to_owned()))
        .chain(has_ops.then(|| (file, yaml.to_owned())))
        .collect()
}

#[test]
fn each_example_gives_its_rule() {
    // The tests of tensors and of the declared API run the others.
    let is_compared =
        |rule: &catalogue::Rule| rule.family != Family::Tensor && *rule != api::NO_LONGER_DECLARED;
    let misses = catalogue::all().filter(is_compared).filter(|rule| {
        let sides = [rule.before, rule.after]
            .map(|example| files(example, !matches!(rule.family, Family::Api | Family::Kernel)));
        let [base, head] = sides
            .each_ref()
            .map(|files| files.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>());
        let findings = Trees::new(&[], &base, &head).findings();
        assert_eq!(super::witnesses::untrue(&findings, &[], [&base, &head]), "", "{}", rule.id);
        !findings.iter().any(|finding| finding.rule == *rule)
    });
    assert_eq!(misses.map(|rule| rule.id).collect::<Vec<_>>(), [""; 0]);
}
