//! The project's own promises: its README and manual, and the direction of its imports.

use std::path::{Path, PathBuf};

use crate::support::{Project, Run, blocks, clean_command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn demo_repository() -> Project {
    let (project, base) = (Project::new(), Path::new(ROOT).join("examples/demo/base"));
    for file in files(&base) {
        project.write(file.strip_prefix(&base).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    project.commit(&[]);
    project
}

#[test]
fn the_demo_shows_a_break_and_its_approval() {
    let mut demo = clean_command("sh", Path::new(ROOT));
    let run = Run::of(demo.arg("examples/demo.sh").env("OPGATE", env!("CARGO_BIN_EXE_opgate"))).exits(0);
    run.says("Needs approval: @api-owner")
        .says("paddle.blur(x, axis=...)")
        .says("drift[")
        .says("Passed: approved by");
}

#[test]
fn the_commands_of_the_findings_page_run() {
    let project = demo_repository();
    let findings = include_str!("../../docs/findings.md");
    let commands: Vec<_> =
        blocks(findings, "sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("opgate ")).collect();
    assert_eq!(commands.len(), 3);
    for command in commands {
        project.opgate(&command.split(' ').collect::<Vec<_>>()).exits(0).says("paddle.blur");
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    let link = regex::Regex::new(r"\]\(([^):#\s`]+)[)#]").unwrap();
    let pages = files(&Path::new(ROOT).join("docs"))
        .into_iter()
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name)));
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text.split("```").step_by(2).flat_map(|prose| link.captures_iter(prose)) {
            assert!(page.with_file_name(&target[1]).exists(), "{} links to {}", page.display(), &target[1]);
        }
    }
}

#[test]
fn the_files_that_the_guide_for_contributors_names_exist() {
    let quoted = include_str!("../../CONTRIBUTING.md").split('`').skip(1).step_by(2);
    let paths: Vec<_> = quoted.filter(|text| text.contains('/') && !text.contains(' ')).collect();
    assert!(paths.len() > 20);
    for path in paths {
        assert!(["", "src"].iter().any(|top| Path::new(ROOT).join(top).join(path).exists()), "{path}");
    }
}

#[test]
fn a_module_imports_only_from_those_below_it() {
    let rows = include_str!("../../docs/architecture.md").lines().filter(|line| line.starts_with("| `"));
    let order: Vec<&str> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let rank = |module: &str| {
        order.iter().position(|known| *known == module).unwrap_or_else(|| panic!("{module} is not listed"))
    };
    let (source, import) =
        (Path::new(ROOT).join("src"), regex::Regex::new(r"\bcrate::(\w+|\{[^}]*\})").unwrap());
    for file in files(&source)
        .into_iter()
        .filter(|file| !file.ends_with("src/lib.rs") && !file.ends_with("src/main.rs"))
    {
        let own = file
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let text = std::fs::read_to_string(&file).unwrap();
        for found in import.captures_iter(&text) {
            for used in found[1].trim_matches(['{', '}']).split(", ") {
                assert!(rank(used) >= rank(own), "{} imports {used}", file.display());
            }
        }
    }
}

#[test]
fn a_layer_of_the_python_reader_imports_only_from_those_before_it() {
    let rows =
        include_str!("../../src/surface/python/mod.rs").lines().filter(|line| line.starts_with("//! | `"));
    let order: Vec<&str> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let rank = |layer: &str| order.iter().position(|known| *known == layer);
    let top = Path::new(ROOT).join("src/surface/python");
    for file in files(&top).into_iter().filter(|file| *file != top.join("mod.rs")) {
        let parts: Vec<_> =
            file.strip_prefix(&top).unwrap().iter().map(|part| part.to_str().unwrap()).collect();
        let own = parts[0].trim_end_matches(".rs");
        let steps_up = parts.len() - usize::from(file.ends_with("mod.rs"));
        let import = format!(r"(?:surface::python::|[ ({{<&](?:super::){{{steps_up}}})(\w+|\{{)");
        let text = std::fs::read_to_string(&file).unwrap();
        for found in regex::Regex::new(&import).unwrap().captures_iter(&text) {
            let used = rank(&found[1])
                .unwrap_or_else(|| panic!("{} names no layer in {}", &found[0], file.display()));
            assert!(used <= rank(own).unwrap(), "{} imports {}", file.display(), &found[1]);
        }
        assert!(own == "syntax" || !text.contains("ruff_"), "{} sees a syntax tree", file.display());
    }
}

#[test]
fn the_core_names_no_framework() {
    let framework = regex::Regex::new(r"(?i)paddle|torch|\baten\b|_C_ops").unwrap();
    for module in ["config", "surface", "sources", "findings", "evaluate"] {
        for file in files(&Path::new(ROOT).join("src").join(module)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let is_example = file.parent().unwrap().ends_with("catalogue");
            assert_eq!(
                code.into_iter().find(|line| framework.is_match(line) && !is_example),
                None,
                "{}",
                file.display()
            );
        }
    }
}
