//! The rows of the method tables that a profile names, as a private module with one class.

use super::{Body, Unit};
use crate::error::{Error, Result};
use crate::git::Revision;
use crate::surface::bindings::method_table;
use crate::surface::bindings::model::{Item, ItemKind, NativeFile};
use crate::surface::python::profile::{NATIVE_TENSOR, Profile};
use crate::text;

impl Unit {
    /// `None` if there is no row. What is wrong with a file that cannot be read is added to `faults`.
    pub fn of_method_tables(
        revision: &Revision<'_>,
        profile: &Profile,
        faults: &mut Vec<Error>,
    ) -> Result<Option<Self>> {
        let mut rows = Vec::new();
        for (path, table) in profile.method_tables {
            let Some(entry) = revision.entry(path)?.filter(|entry| entry.is_file()) else { continue };
            if let Err(error) = text::check_size(path, revision.size(&entry)?) {
                faults.push(error);
                continue;
            }
            let bytes = revision.read(&entry)?;
            match method_table::members(NativeFile { path, text: &String::from_utf8_lossy(&bytes) }, table) {
                Ok(members) => rows.extend(members),
                Err(error) => faults.push(error),
            }
        }
        let Some(site) = rows.first().map(|row| row.site.clone()) else { return Ok(None) };
        let kind = ItemKind::Class { bases: Vec::new(), items: rows };
        let items = vec![Item { name: NATIVE_TENSOR.to_owned(), site: site.clone(), kind }];
        Ok(Some(Self { site, body: Body::Items { top: String::new(), items, is_open: false } }))
    }
}
