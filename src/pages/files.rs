//! Which files may be pages or their settings, going by their paths.

use crate::git::Entry;

/// Installed packages, built pages and templates.
const NEVER_PAGES: [&str; 6] =
    ["node_modules", "site_packages", "venv", "_build", "_templates", "__pycache__"];
/// Tests and other people's code. Among the docs, a folder of such a name is a chapter.
const NOT_OUR_PAGES: &str = "3rd_party 3rdparty _vendor _vendored __fixtures__ __tests__ extern external fixture \
    fixtures test test_data testdata tests third_party thirdparty vendor vendored vendors";
/// The files that usually hold the command that builds the pages.
const BUILD_SCRIPTS: &str = ".gitlab-ci.yml .readthedocs.yaml .readthedocs.yml dodo.py hatch.toml justfile \
    make.bat makefile noxfile.py pixi.toml pyproject.toml readthedocs.yaml readthedocs.yml setup.cfg setup.py \
    taskfile.yaml taskfile.yml tasks.py tox.ini tox.toml";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    Rst,
    Markdown,
    /// reStructuredText only if a `conf.py` says so or a page includes it.
    Text,
    SphinxConf,
    MkDocsConfig,
    BuildScript,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let path = path.to_ascii_lowercase();
        let name = path.rsplit('/').next().unwrap_or_default();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        if name == "conf.py" {
            return Some(Self::SphinxConf);
        }
        if BUILD_SCRIPTS.split_whitespace().any(|script| script == name) {
            return Some(Self::BuildScript);
        }
        match extension {
            "rst" | "rest" => Some(Self::Rst),
            "inc" | "in" if name.contains(".rst.") => Some(Self::Rst),
            "md" | "mdx" | "markdown" | "myst" => Some(Self::Markdown),
            "txt" | "inc" | "" => Some(Self::Text),
            "yml" | "yaml" if name.contains("mkdocs") => Some(Self::MkDocsConfig),
            "yml" | "yaml" if path.starts_with(".github/workflows/") => Some(Self::BuildScript),
            "sh" if path.contains("doc") => Some(Self::BuildScript),
            _ => None,
        }
    }
}

pub fn may_hold_pages(folder: &Entry) -> bool {
    let name = folder.name().to_ascii_lowercase().replace('-', "_");
    let is_hidden = name.starts_with('.') && name != ".github" && !name.contains("doc");
    // As in a project template's `{{cookiecutter.name}}`.
    let is_placeholder = name.contains("{{");
    if is_hidden || is_placeholder || NEVER_PAGES.contains(&name.as_str()) {
        return false;
    }
    let is_docs = |part: &str| matches!(&*part.to_ascii_lowercase(), "doc" | "docs" | "documentation");
    folder.path.split('/').any(is_docs) || !NOT_OUR_PAGES.split_whitespace().any(|other| other == name)
}

/// Whether a path suggests a list of names, as `generated/api.rst` does and `CHANGES.rst` does not.
pub fn suggests_api(path: &str) -> bool {
    let mut words = path.split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| matches!(word, "api" | "apidoc" | "autoapi" | "autosummary" | "reference"))
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
