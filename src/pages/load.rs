//! From a file to its outline, parsing each content once however many revisions have it.

use std::sync::{Arc, LazyLock};

use memchr::memmem;

use super::files::Format;
use super::outline::Outline;
use super::{generators, markdown, mkdocs, sphinx};
use crate::cache::Cache;
use crate::error::Result;
use crate::git::{Entry, ObjectId, Revision};
use crate::text;

const MAX_WEIGHT: usize = 16 << 20;
/// About how many bytes an outline takes, and each thing in it.
const ITEM_WEIGHT: usize = 256;

static CACHE: LazyLock<Cache<(ObjectId, Format), Outline>> = LazyLock::new(|| Cache::new(MAX_WEIGHT, weigh));

fn weigh(outline: &Outline) -> usize {
    let directives: usize = outline.directives.iter().map(sphinx::Directive::size).sum();
    ITEM_WEIGHT * (1 + directives + outline.references.len() + outline.faults.len())
}

pub fn outline(revision: &Revision<'_>, file: &Entry, format: Format) -> Result<Arc<Outline>> {
    let read = || {
        if let Err(error) = text::check_size(&file.path, revision.size(file)?) {
            return Ok(Outline::unreadable(error));
        }
        Ok(parse(&revision.read(file)?, format))
    };
    match file.stored_id() {
        Some(id) => CACHE.get_or_make((id, format), read),
        None => read().map(Arc::new),
    }
}

fn parse(bytes: &[u8], format: Format) -> Outline {
    if !may_name_something(bytes, format) {
        return Outline::default();
    }
    // An error gets its path later, since files of the same content share an outline.
    let text = match text::decode("", bytes) {
        Ok(text) => &text.replace("\r\n", "\n").replace('\r', "\n"),
        Err(error) => return Outline::unreadable(error),
    };
    let parsed = match format {
        Format::Rst | Format::Text => Ok(sphinx::parse_rst(text)),
        Format::Markdown => Ok(markdown::parse(text)),
        Format::SphinxConf => sphinx::parse_conf(text),
        Format::MkDocsConfig => mkdocs::parse_config(text),
        Format::BuildScript => Ok(generators::parse_script(text)),
    };
    parsed.unwrap_or_else(Outline::unreadable)
}

/// Most files fail this test. They are not decoded, so an old changelog in Latin-1 is no fault.
fn may_name_something(bytes: &[u8], format: Format) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| memmem::find(bytes, word.as_bytes()).is_some());
    // A search for bytes finds nothing in UTF-16.
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    match format {
        Format::Rst => is_utf16 || sphinx::may_have_directive(bytes),
        Format::Text => sphinx::may_have_directive(bytes),
        Format::Markdown => is_utf16 || has_any(&markdown::SIGNS),
        Format::SphinxConf => has_any(&sphinx::CONF_SIGNS),
        Format::MkDocsConfig => has_any(&["plugins"]),
        Format::BuildScript => has_any(&generators::COMMAND_SIGNS),
    }
}
