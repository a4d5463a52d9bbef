//! Reading all the pages of a revision, each with the settings that apply to it.

use std::sync::Arc;

use rayon::prelude::*;

use super::files::{self, Format};
use super::outline::{Fault, Outline};
use super::sphinx::{self, Conf, Project};
use super::{Covers, Mention, Pages, load};
use crate::error::Result;
use crate::git::{Entry, Mode, Revision};

/// What the settings files of a revision say.
struct Settings {
    /// Each `conf.py` with its folder.
    confs: Vec<(String, Conf)>,
    shows_submodules: bool,
}

pub fn read(revision: &Revision<'_>) -> Result<Pages> {
    let mut files = Vec::new();
    for entry in revision.walk(&revision.root(), files::may_hold_pages)? {
        if let Some(format) = Format::of(&entry.path)
            && entry.mode != Mode::Submodule
        {
            files.push((entry, format));
        }
    }
    let settings = Settings::read(revision, &files)?;
    let read_one = |(entry, format): &(Entry, Format)| read_file(revision, &settings, entry, *format);
    let mut pages = Pages::default();
    for page in files.par_iter().map(read_one).collect::<Vec<_>>() {
        let page = page?;
        pages.mentions.extend(page.mentions);
        pages.faults.extend(page.faults);
    }
    // A file that pages include has been read more than once.
    pages
        .mentions
        .sort_by(|a, b| (&a.path, a.line, &a.names, &a.covers).cmp(&(&b.path, b.line, &b.names, &b.covers)));
    pages.mentions.dedup();
    pages.faults.sort_by_cached_key(|fault| {
        (fault.location.clone().map(|location| (location.path, location.line)), fault.message.clone())
    });
    pages.faults.dedup();
    Ok(pages)
}

fn read_file(revision: &Revision<'_>, settings: &Settings, entry: &Entry, format: Format) -> Result<Pages> {
    let path = &entry.path;
    let project = settings.project_of(path);
    if format == Format::Text && !project.is_some_and(|project| project.has_page(path)) {
        return Ok(Pages::default());
    }
    let outline = outline_behind_links(revision, entry, format)?;
    // A page outside every project's folder may still belong to one, through `sphinx-build -c`.
    let project = project.or(settings.projects().next());
    let mut pages = sphinx::read_page(revision, project, path, &outline.directives)?;
    for reference in &outline.references {
        let is_widened = reference.follows_site && settings.shows_submodules;
        pages.mentions.push(Mention {
            names: reference.names.clone(),
            may_omit_package: reference.may_omit_package,
            covers: if is_widened { Covers::Tree } else { reference.covers.clone() },
            path: path.clone(),
            line: reference.line,
        });
    }
    pages.faults.extend(outline.faults.iter().filter_map(|fault| fault.in_file(path)));
    Ok(pages)
}

fn outline_behind_links(revision: &Revision<'_>, entry: &Entry, format: Format) -> Result<Arc<Outline>> {
    if entry.is_file() {
        return load::outline(revision, entry, format);
    }
    let mut outline = Outline::default();
    match revision.entry_behind_links(&entry.path)? {
        Some(target) if target.is_file() => return load::outline(revision, &target, format),
        None if format != Format::BuildScript => {
            let message = "this link leads to no file in the repository";
            outline.faults.push(Fault::at(1, message, "commit the file in its place"));
        }
        _ => {}
    }
    Ok(Arc::new(outline))
}

impl Settings {
    fn read(revision: &Revision<'_>, files: &[(Entry, Format)]) -> Result<Self> {
        let mut settings = Self { confs: Vec::new(), shows_submodules: false };
        for (entry, format) in files {
            if !matches!(format, Format::SphinxConf | Format::MkDocsConfig) {
                continue;
            }
            let outline = outline_behind_links(revision, entry, *format)?;
            settings.shows_submodules |= outline.shows_submodules;
            if let Some(conf) = &outline.conf {
                settings.confs.push((files::folder_of(&entry.path).to_owned(), conf.clone()));
            }
        }
        Ok(settings)
    }

    fn projects(&self) -> impl Iterator<Item = Project<'_>> {
        self.confs.iter().map(|(folder, conf)| Project { folder, conf })
    }

    /// The project whose `conf.py` is nearest above a file.
    fn project_of(&self, path: &str) -> Option<Project<'_>> {
        let is_above = |project: &Project<'_>| {
            project.folder.is_empty()
                || path.strip_prefix(project.folder).is_some_and(|rest| rest.starts_with('/'))
        };
        self.projects().filter(is_above).max_by_key(|project| project.folder.len())
    }
}
