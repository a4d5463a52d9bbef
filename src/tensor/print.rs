//! What `opgate tensor` prints: a heading, the summary, and the elements.

use std::path::Path;

use super::args::PrintArgs;
use super::bracketed;
use super::file::TensorFile;
use super::grid::{Grid, MAX_SHOWN, Shown};
use super::header::{Header, tuple};
use super::highlight::Highlight;
use super::scan::Selection;
use super::summary::Summary;
use super::view::View;
use crate::error::{Error, Result};
use crate::syntax::Size;

/// The most bytes that one element takes to print, its share of brackets and indentation aside.
const MAX_CELL: usize = 56;
/// The most arrays that a reply lists of one archive.
pub(super) const MAX_LISTED: usize = 100;

/// Where the text will be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Terminal {
        colour: bool,
    },
    /// In a comment: `-w` is refused, and the view is shortened to about this many bytes, even under `-a`.
    Reply {
        bytes: usize,
    },
}

/// A part of the printed text.
#[derive(Debug, Clone, Copy)]
pub enum Piece<'a> {
    /// Whole lines with names from the file or the command, which the caller must escape.
    Names(&'a str),
    /// Elements, with our own colours.
    Numbers(&'a str),
}

pub fn print(
    args: &PrintArgs,
    file: &mut TensorFile,
    style: Style,
    out: &mut dyn FnMut(Piece<'_>) -> Result<()>,
) -> Result<()> {
    if args.write_path().is_some() && matches!(style, Style::Reply { .. }) {
        return Err(Error::new("a comment cannot write files").help("leave -w out"));
    }
    let (target, keys) = (&args.target, file.keys());
    let asks_for_values = !target.slice.0.is_empty()
        || args.all
        || args.summary
        || args.ranges.is_some()
        || args.at.is_some()
        || args.write_path().is_some();
    let key = match keys.as_slice() {
        _ if !target.key.is_empty() => &target.key,
        [only] => only,
        _ if asks_for_values => &target.key,
        _ => return out(Piece::Names(&list(&target.path, file, style))),
    };
    let in_file = |error: Error| error.in_file(&target.path);
    let header = file.header(key).map_err(in_file)?;
    let view = View::whole(&header).slice(&target.slice).map_err(in_file)?;
    let mut selection = Selection { file, key, header, view };
    let page = Page::read(args, &mut selection, style).map_err(in_file)?;
    let saved = match args.write_path() {
        Some(path) => save(&mut selection, &target.path, path)?,
        None => String::new(),
    };
    out(Piece::Names(&format!("{target}\n{}{saved}\n{}", page.facts, page.summary)))?;
    let colour = style == Style::Terminal { colour: true };
    let grid = Grid { dtype: selection.header.dtype, highlight: page.highlight.as_ref(), colour };
    grid.write(&page.shown, &page.elements, &mut |text| out(Piece::Numbers(text)))
}

/// All that is read before anything is printed, so that an error leaves no half answer.
struct Page {
    facts: String,
    summary: String,
    highlight: Option<Highlight>,
    shown: Vec<Shown>,
    elements: Vec<u8>,
}

impl Page {
    fn read(args: &PrintArgs, selection: &mut Selection<'_>, style: Style) -> Result<Self> {
        let _stage = tracing::info_span!("read tensor").entered();
        let (dtype, shape, count) = (selection.header.dtype, selection.view.shape(), selection.view.count());
        let centre = args.at.as_ref().map(|at| selection.view.locate(at)).transpose()?;
        let note = if dtype.is_extended() { " (x86 long double, shown as float64)" } else { "" };
        let mut facts = format!("  dtype: {dtype}{note}\n  shape: {}\n", tuple(&shape));
        if let rest @ 1.. = selection.file.rest(selection.key, &selection.header)? {
            facts += &format!("  not read: {} after this array\n", Size::display(rest));
        }

        let ranges = args.ranges.as_ref().filter(|ranges| !ranges.pairs().is_empty());
        let highlight = ranges.map(|ranges| Highlight::new(ranges, dtype));
        let (mut summary, mut marked) = (args.summary.then(|| Summary::new(dtype)), 0);
        if summary.is_some() || highlight.is_some() {
            selection.scan(|block| {
                if let Some(summary) = &mut summary {
                    summary.add(block);
                }
                if let Some(highlight) = &highlight {
                    marked += highlight.count(block);
                }
            })?;
        }
        if let Some(ranges) = ranges {
            let share = 100.0 * marked as f64 / count.max(1) as f64;
            facts += &format!("  in {ranges}: {marked} of {count} ({share:.2}%), marked *\n");
        }
        if let Some(centre) = &centre {
            facts += &format!("  at {}: {}\n", bracketed(centre), dtype.text(selection.value_at(centre)?));
        }

        let room = match style {
            Style::Terminal { .. } => u64::MAX,
            Style::Reply { bytes } => (bytes / ((6 * dtype.size + 6).min(MAX_CELL) + 3 * shape.len())) as u64,
        };
        let (mut shown, mut elements) = (shape.iter().copied().map(Shown::all).collect(), Vec::new());
        if count <= room.min(if args.all { u64::MAX } else { MAX_SHOWN }) {
            selection.gather(&mut elements)?;
        } else {
            shown = Shown::shortened(&shape, centre.as_deref(), room.min(MAX_SHOWN));
            elements = selection.pick(&shown.iter().map(Shown::positions).collect::<Vec<_>>())?;
            if centre.is_some() {
                facts += &format!("  showing: {}\n", bracketed(shown.iter().map(Shown::window)));
            }
            if args.all {
                facts += "  too large to print whole here: take a smaller slice\n";
            }
        }
        let summary = summary.map(|summary| summary.text() + "\n").unwrap_or_default();
        Ok(Self { facts, summary, highlight, shown, elements })
    }
}

/// Writes the slice to `path`, and says so.
fn save(selection: &mut Selection<'_>, source: &str, path: &str) -> Result<String> {
    let _stage = tracing::info_span!("save tensor").entered();
    let mut bytes = Header::encode(selection.header.dtype, &selection.view.shape());
    selection.gather(&mut bytes).map_err(|error| error.in_file(source))?;
    crate::files::replace(Path::new(path), &bytes)?;
    Ok(format!("  saved: {path} ({})\n", Size::display(bytes.len() as u64)))
}

/// An archive's arrays, one to a line.
fn list(path: &str, file: &mut TensorFile, style: Style) -> String {
    let keys = file.keys();
    let most = if matches!(style, Style::Reply { .. }) { MAX_LISTED } else { keys.len() };
    let mut text = format!("{path}: {} arrays\n", keys.len());
    for key in keys.iter().take(most) {
        let what = file.header(key).map_or_else(|error| error.message, |header| header.to_string());
        text += &format!("  {}: {what}\n", key.replace('\n', "\\n"));
    }
    if keys.len() > most { text + "  ...\n" } else { text }
}
