//! The rows of the method tables that a profile names, as a private module with one class.

use rayon::prelude::*;

use super::{Body, Unit};
use crate::error::{Error, Result};
use crate::git::Revision;
use crate::surface::bindings::model::{Item, ItemKind, NativeFile};
use crate::surface::bindings::{Content, content, method_table};
use crate::surface::python::profile::{NATIVE_TENSOR, Profile};

impl Unit {
    /// `None` if there is no row. What is wrong with a file that cannot be read is added to `faults`.
    pub fn of_method_tables(
        revision: &Revision<'_>,
        profile: &Profile,
        faults: &mut Vec<Error>,
    ) -> Result<Option<Self>> {
        let read = |(path, table): &(&str, &str)| rows(revision, path, table);
        let mut items = Vec::new();
        for rows in profile.method_tables.par_iter().map(read).collect::<Result<Vec<_>>>()? {
            match rows {
                Ok(rows) => items.extend(rows),
                Err(fault) => faults.push(fault),
            }
        }
        let Some(site) = items.first().map(|row| row.site.clone()) else { return Ok(None) };
        let kind = ItemKind::Class { bases: Vec::new(), items };
        let items = vec![Item { name: NATIVE_TENSOR.to_owned(), site: site.clone(), kind }];
        Ok(Some(Self { site, body: Body::Items { top: String::new(), items, is_open: false } }))
    }
}

/// The outer error is the repository's, and the inner one the file's.
fn rows(revision: &Revision<'_>, path: &str, table: &str) -> Result<Result<Vec<Item>>> {
    let Some(entry) = revision.entry(path)?.filter(|entry| entry.is_file()) else {
        return Ok(Ok(Vec::new()));
    };
    Ok(match &*content(&method_table::TABLES, revision, &entry)? {
        Content::Unmarked => Ok(Vec::new()),
        Content::Marked(text) => method_table::members(NativeFile { path, text }, table),
        Content::TooLarge(fault) => Err(fault.clone().in_file(path)),
    })
}
