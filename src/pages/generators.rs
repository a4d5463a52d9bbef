//! Page generators, which document whole packages: what their settings name, and the commands that run them.

use super::Covers;
use super::outline::{Outline, Reference, is_dotted_name};
use crate::config::layout::{SOURCE_FOLDERS, is_identifier};

/// A script that has none of these runs no generator.
pub const COMMAND_SIGNS: [&str; 4] = ["apidoc", "pdoc", "pydoctor", "lazydocs"];

const APIDOC_COMMANDS: [&str; 3] = ["sphinx-apidoc", "sphinx.ext.apidoc", "better-apidoc"];
const OTHER_COMMANDS: [&str; 4] = ["pdoc", "pdoc3", "pydoctor", "lazydocs"];
const APIDOC_OPTIONS_WITH_VALUE: &str = "-o --output-dir -d --maxdepth -s --suffix -t --templatedir --tocfile -H \
    --doc-project -A --doc-author -V --doc-version -R --doc-release --extensions --automodule-options";

pub fn every_package(line: u32) -> Reference {
    Reference::new(vec![String::new()], Covers::Tree, line)
}

pub fn package(name: &str, line: u32) -> Reference {
    if !is_dotted_name(name) {
        return every_package(line);
    }
    Reference::new(vec![name.to_owned()], Covers::Tree, line)
}

/// What a generator covers when it is given a folder.
///
/// A path does not say where a package's name starts, or whether it is a package at all. So `../libs/acme` may mean
/// `libs.acme`, then `acme`, and failing those every package.
pub fn folder(path: &str, line: u32) -> Reference {
    let path = path.trim_end_matches(['/', '\\']).trim_end_matches(".py");
    let is_name = |part: &&str| is_identifier(part) && !SOURCE_FOLDERS.contains(part);
    let mut names = vec![String::new()];
    let mut name = String::new();
    for part in path.rsplit(['/', '\\']).take_while(is_name).take(8) {
        name = if name.is_empty() { part.to_owned() } else { format!("{part}.{name}") };
        names.push(name.clone());
    }
    names.reverse();
    Reference::new(names, Covers::Tree, line)
}

/// Finds the generators that a Makefile, a `tox.ini`, a workflow or the like runs.
pub fn parse_script(text: &str) -> Outline {
    let mut outline = Outline::default();
    for (number, line) in (1..).zip(text.lines()) {
        let words = line.split(|letter: char| letter.is_whitespace() || "\"',[]=".contains(letter));
        let mut words = words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('#'));
        while let Some(word) = words.next() {
            let program = word.rsplit(['/', '@', '(']).next().unwrap_or(word);
            if APIDOC_COMMANDS.contains(&program) {
                outline.references.push(folder(apidoc_folder(&mut words), number));
            } else if OTHER_COMMANDS.contains(&program) {
                outline.references.push(every_package(number));
            }
        }
    }
    outline
}

/// The first argument that is no option. It is empty if the line has none.
fn apidoc_folder<'a>(arguments: &mut impl Iterator<Item = &'a str>) -> &'a str {
    while let Some(argument) = arguments.next() {
        if !argument.starts_with('-') {
            return argument;
        }
        // As in `-feo docs/api`.
        let ends_in_output = !argument.starts_with("--") && argument.ends_with('o');
        if ends_in_output || APIDOC_OPTIONS_WITH_VALUE.split_whitespace().any(|option| option == argument) {
            arguments.next();
        }
    }
    ""
}
