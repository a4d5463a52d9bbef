//! Finding the file that an `include` directive names.

use std::sync::Arc;

use super::directive::Target;
use crate::error::Result;
use crate::git::Revision;
use crate::pages::files::{self, Format};
use crate::pages::load;
use crate::pages::outline::{Fault, Outline, is_templated};

pub enum Included {
    File { path: String, outline: Arc<Outline> },
    Nothing,
    Unknown(Fault),
}

/// Looks for the target in each of `folders`.
pub fn find(revision: &Revision<'_>, folders: &[&str], target: &Target) -> Result<Included> {
    let unknown = |problem: &str, help: &str| {
        let message = format!("the included file `{}` {problem}", target.text);
        Ok(Included::Unknown(Fault::at(target.line, message, help)))
    };
    // As in `<isonum.txt>`, which comes with docutils.
    if target.text.starts_with('<') {
        return Ok(Included::Nothing);
    }
    if is_templated(&target.text) {
        return Ok(Included::Unknown(Fault::Templated { line: target.line, name: target.text.clone() }));
    }
    let paths: Vec<String> =
        folders.iter().filter_map(|folder| crate::git::join_paths(folder, &target.text)).collect();
    let mut is_outside = paths.is_empty();
    for path in &paths {
        let Some(file) = revision.entry_behind_links(path)? else {
            is_outside |= revision.entry(path)?.is_some();
            continue;
        };
        if !file.is_file() {
            continue;
        }
        if let Some(format @ (Format::Rst | Format::Markdown | Format::Text)) = Format::of(&file.path) {
            let outline = load::outline(revision, &file, format)?;
            return Ok(Included::File { path: file.path, outline });
        }
        // `differ` does not look at files of other kinds, so it would miss a change to their directives.
        if load::outline(revision, &file, Format::Text)?.directives.is_empty() {
            return Ok(Included::Nothing);
        }
        return unknown("has directives but is not named like a page", "give it the ending `.rst.inc`");
    }
    // Read on its own, a file that is meant to be included may point above the repository for a README.
    let is_readme =
        target.text.rsplit('/').next().is_some_and(|name| name.to_uppercase().starts_with("README"));
    if is_outside && !is_readme {
        return unknown("is outside the repository", "commit it");
    }
    // Builds also write changelogs and tables to include, and those name nothing.
    if paths.iter().any(|path| files::suggests_api(path)) {
        return unknown("is not in the repository", "commit it, or correct the path");
    }
    Ok(Included::Nothing)
}
