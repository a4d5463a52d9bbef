//! The answers to `/opgate print_tensor` and `/opgate tensors`: plain text of bounded size, from git objects only.
//!
//! The text holds names from the change, so it belongs in [`crate::report::escape::code_block`].

use crate::config::{GlobKind, Globs};
use crate::error::Result;
use crate::findings::{Comparison, Side, tensors};
use crate::git::{Entry, Revision};
use crate::report::escape::clip;
use crate::syntax::{Size, SizeInterval};
use crate::tensor::{
    self, MAX_BLOB_SIZE, Operand, Piece, PrintArgs, Request, Style, Target, TensorFile, Version,
};

/// In characters. Even escaped, this is well inside a comment's 65,536.
const MAX_REPLY: usize = 30_000;
const MAX_FILES: usize = 100;
const MAX_LINE: usize = 280;

/// Paths are from the top of the repository, and files are head's unless `-n 0` picks base's or `--diff` both.
pub fn print_tensor(args: &PrintArgs, base: &Revision<'_>, head: &Revision<'_>) -> Result<String> {
    let open = |target: &Target| match args.version()? {
        Some(Version::Base) => tensors::open(base, &target.path, Side::Base),
        Some(Version::Head) | None => tensors::open(head, &target.path, Side::Head),
    };
    let target = &args.target;
    let (old, new) = match args.request()? {
        Request::Print => return print(args, open(target)?),
        Request::CompareWith(other) => {
            (Operand::of_file(target, open(target)?), Operand::of_file(other, open(other)?))
        }
        Request::CompareRevisions => (
            tensors::operand(base, &target.path, target, "at base".to_owned())?,
            tensors::operand(head, &target.path, target, "at head".to_owned())?,
        ),
    };
    Ok(tensor::compare(args, old, new, Style::Reply { bytes: MAX_REPLY })?.text)
}

fn print(args: &PrintArgs, mut file: TensorFile) -> Result<String> {
    let mut text = String::new();
    tensor::print(
        args,
        &mut file,
        Style::Reply { bytes: MAX_REPLY },
        &mut |(Piece::Names(piece) | Piece::Numbers(piece))| {
            text.push_str(piece);
            Ok(())
        },
    )?;
    Ok(clip(&text, MAX_REPLY).into_owned())
}

/// The tensor files whose size is in the interval: those that the change touches, then the other tracked ones.
pub fn list_tensors(comparison: &Comparison<'_>, size: Option<&SizeInterval>) -> Result<String> {
    let Comparison { base, head, changes, sources, .. } = *comparison;
    let tracked = Globs::new(&sources.tensors, GlobKind::Paths)?;
    let is_tensor = |path: &str| path.ends_with(".npy") || path.ends_with(".npz") || tracked.is_match(path);
    let mut files: Vec<(&str, &Revision<'_>, &Entry)> = Vec::new();
    for change in changes.iter().filter(|change| is_tensor(change.path())) {
        files.extend(match (&change.old, &change.new) {
            (None, new) => new.as_ref().map(|new| ("added", head, new)),
            (Some(old), None) => Some(("removed", base, old)),
            (Some(_), Some(new)) => Some(("changed", head, new)),
        });
    }
    let all = head.walk(&head.root(), |_| !sources.tensors.is_empty())?;
    let is_changed = |path: &str| changes.binary_search_by(|change| change.path().cmp(path)).is_ok();
    let unchanged = all.iter().filter(|entry| tracked.is_match(&entry.path) && !is_changed(&entry.path));
    files.extend(unchanged.map(|entry| ("unchanged", head, entry)));

    // Git inflates a whole file to give its header, so only so much is read.
    let (mut text, mut found, mut budget) = (String::new(), 0, MAX_BLOB_SIZE);
    for (status, revision, entry) in files {
        let bytes = revision.size(entry)?;
        if size.is_some_and(|size| !size.contains(bytes)) {
            continue;
        }
        found += 1;
        if found <= MAX_FILES {
            let mut line = format!("{status:9} {:>9}  {}", Size::display(bytes), entry.path.escape_debug());
            if let Some(left) = budget.checked_sub(bytes) {
                budget = left;
                let what = tensors::read(revision, entry)?.and_then(describe);
                line += &format!("  {}", what.unwrap_or_else(|error| error.message));
            }
            text += &format!("{}\n", clip(&line, MAX_LINE));
        }
    }
    Ok(match (found, size) {
        (0, Some(size)) => format!(
            "No changed or tracked tensor file has a size in {}.\n",
            clip(&size.to_string(), MAX_LINE)
        ),
        (0, None) => "No tensor file is changed or tracked.\n".to_owned(),
        (..=MAX_FILES, _) => text,
        _ => format!("{text}and {} more: narrow the list with --size\n", found - MAX_FILES),
    })
}

fn describe(mut file: TensorFile) -> Result<String> {
    Ok(match file.keys().as_slice() {
        [key] if key.is_empty() => file.header(key)?.to_string(),
        keys => format!("arrays: {}", keys.join(", ").escape_debug()),
    })
}
