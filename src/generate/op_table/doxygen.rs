//! The table as Doxygen's HTML, and its place in a `.dox` page.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use super::acl::{self, Backend, Operator};
use crate::error::{Error, Result};
use crate::generate::c_source::is_identifier;
use crate::report::escape;
use crate::{files, text};

/// The commands that only mark up the next word. The source is Doxygen too, so these keep their meaning.
const INLINE_COMMANDS: [&str; 8] = ["a", "b", "c", "e", "em", "n", "p", "ref"];

pub(super) fn table(columns: &[&str], rows: impl Iterator<Item = String>) -> String {
    let (columns, rows) = (items("  <th>", columns, "\n"), rows.collect::<String>());
    format!("<table>\n<caption id=\"multi_row\"></caption>\n<tr>\n{columns}{rows}</table>\n")
}

pub(super) fn acl_table(operators: &[Operator]) -> String {
    let rows = operators.iter().map(|Operator { listed, backends }| {
        let cell = format!("  <td rowspan=\"{}\"", backends.len().max(1));
        let (name, description, nnapi) =
            (&listed.name, items(" ", &listed.description, ""), list(&listed.nnapi));
        let backends = backends.iter().map(backend).collect::<Vec<_>>().join("<tr>\n");
        format!(
            "<tr>\n{cell}>{name}\n{cell} style=\"width:200px;\">{description}\n{cell}>\n{nnapi}{backends}"
        )
    });
    table(&acl::COLUMNS, rows)
}

fn backend(backend: &Backend) -> String {
    let row = |tag, cells: &[String]| format!("    <tr>{}\n", items(tag, cells, ""));
    let rows: String = backend.rows.iter().map(|cells| row("<td>", cells)).collect();
    let (class, layouts, columns) = (&backend.class, list(&backend.layouts), row("<th>", &backend.columns));
    format!("  <td>{class}\n  <td>\n{layouts}  <td>\n    <table>\n{columns}{rows}    </table>\n")
}

fn list(entries: &[String]) -> String {
    format!("      <ul>\n{}      </ul>\n", items("       <li>", entries, "\n"))
}

pub(super) fn items(before: &str, texts: &[impl AsRef<str>], after: &str) -> String {
    texts.iter().flat_map(|text| [before.into(), cell_text(text.as_ref()), after.into()]).collect()
}

/// Text that can end neither its cell nor the comment that holds the page.
fn cell_text(text: &str) -> Cow<'_, str> {
    // Nearly every cell is the name of a type.
    if is_identifier(text) {
        return text.into();
    }
    let text = text.replace('\t', " ");
    let text = escape::line(&text);
    let mut safe = String::with_capacity(text.len());
    let mut in_tag = false;
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        match c {
            '&' => safe += "&amp;",
            // `<=` opens no tag, and published tables have it bare.
            '<' if !rest.starts_with('=') => {
                in_tag = true;
                safe += "&lt;";
            }
            '>' if in_tag => safe += "&gt;",
            '\\' | '@'
                if !INLINE_COMMANDS
                    .iter()
                    .any(|word| rest.strip_prefix(word).is_some_and(|rest| rest.starts_with(' '))) =>
            {
                safe.extend(['\\', c]);
            }
            '*' if rest.starts_with('/') => safe += "*&zwj;",
            '/' if rest.starts_with('*') => safe += "/&zwj;",
            _ => safe.push(c),
        }
    }
    // Doxygen would look for the end of a code span in the following cells.
    if safe.contains("``") || safe.matches('`').count() % 2 == 1 {
        safe.replace('`', "&lsquo;").into()
    } else {
        safe.into()
    }
}

/// A page around a table. Everything but the table stays byte for byte.
pub(super) struct Page {
    bytes: Vec<u8>,
    table: Range<usize>,
}

impl Page {
    /// `None` when there is no such file yet.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) = files::current(path)?.filter(|bytes| !bytes.is_empty()) else { return Ok(None) };
        let name = path.display().to_string();
        let text = text::decode(&name, &bytes)?;
        let (mut offset, mut tags) = (bytes.len() - text.len(), Vec::new());
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let tag = ["<table>", "</table>"].into_iter().find(|tag| line.starts_with(tag));
            tags.extend(tag.map(|tag| (tag, offset, number)));
            offset += line.len();
        }
        match tags[..] {
            [("<table>", start, _), (close @ "</table>", end, _)] => Ok(Some(Self { bytes, table: start..end + close.len() })),
            _ => Err(Error::new("the page must have exactly one table whose tags are not indented")
                .at_line(name, tags.get(2).or(tags.last()).map_or(1, |&(.., line)| line))
                .help("put `<table>` and `</table>` on lines of their own where it belongs, and indent any other")),
        }
    }

    pub fn with_table(mut self, table: &str) -> Vec<u8> {
        let crlf = self.bytes[self.table.clone()].contains(&b'\r');
        let table = table.trim_end().replace('\n', if crlf { "\r\n" } else { "\n" });
        self.bytes.splice(self.table, table.into_bytes());
        self.bytes
    }

    /// The classes in the table as it is now, each with its line in the page.
    pub fn classes(&self) -> impl Iterator<Item = (u32, &str)> {
        let before = memchr::memchr_iter(b'\n', &self.bytes[..self.table.start]).count() as u32;
        let lines = str::from_utf8(&self.bytes[self.table.clone()]).unwrap_or_default().lines();
        let cells = (before + 1..)
            .zip(lines)
            .filter_map(|(line, text)| Some((line, text.strip_prefix("  <td>")?.trim())));
        cells.filter(|(_, class)| !class.is_empty())
    }
}
