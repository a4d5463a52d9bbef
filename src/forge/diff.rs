//! The lines of the forge's own diff. It takes a comment on these and on no others.

use std::collections::{BTreeMap, HashMap};

use crate::findings::{Place, Side};

/// A line of the diff. An added line has only a new number, a removed one only an old number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    pub path: String,
    /// The same as `path`, unless the file was renamed.
    pub old_path: String,
    pub old_line: Option<u32>,
    pub new_line: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Diff {
    files: Vec<File>,
    by_path: HashMap<String, usize>,
    by_old_path: HashMap<String, usize>,
}

#[derive(Debug)]
struct File {
    path: String,
    old_path: String,
    /// For each line at base that is shown, its number at head.
    old: BTreeMap<u32, Option<u32>>,
    /// And the other way round.
    new: BTreeMap<u32, Option<u32>>,
}

impl Diff {
    /// Adds a file with its hunks, as a unified diff has them. Forges leave out those of a large file.
    pub fn add(&mut self, path: &str, old_path: Option<&str>, patch: Option<&str>) {
        let (old_path, patch) = (old_path.unwrap_or(path), patch.unwrap_or_default());
        let (mut at_base, mut at_head) = (BTreeMap::new(), BTreeMap::new());
        let mut next: Option<(u32, u32)> = None;
        for line in patch.split('\n') {
            if line.starts_with("@@") {
                next = hunk_start(line);
            } else if let (Some((old, new)), Some(sign @ ('+' | '-' | ' '))) =
                (&mut next, line.chars().next())
            {
                let take = |number: &mut u32| std::mem::replace(number, number.saturating_add(1));
                let (old, new) = ((sign != '+').then(|| take(old)), (sign != '-').then(|| take(new)));
                at_base.extend(old.map(|old| (old, new)));
                at_head.extend(new.map(|new| (new, old)));
            }
        }
        self.by_path.insert(path.to_owned(), self.files.len());
        self.by_old_path.insert(old_path.to_owned(), self.files.len());
        self.files.push(File {
            path: path.to_owned(),
            old_path: old_path.to_owned(),
            old: at_base,
            new: at_head,
        });
    }

    /// Where a comment on this place goes, if the diff shows it.
    pub fn anchor(&self, place: &Place) -> Option<Anchor> {
        let at_base = place.side == Side::Base;
        let file = &self.files[*if at_base { &self.by_old_path } else { &self.by_path }.get(&place.path)?];
        let line = place.span.line;
        let (old_line, new_line) =
            if at_base { (Some(line), *file.old.get(&line)?) } else { (*file.new.get(&line)?, Some(line)) };
        Some(Anchor { path: file.path.clone(), old_path: file.old_path.clone(), old_line, new_line })
    }
}

/// The first numbers of `@@ -3,7 +3,8 @@`.
fn hunk_start(header: &str) -> Option<(u32, u32)> {
    let mut ranges = header.split(' ').skip(1);
    let mut start = |sign| ranges.next()?.strip_prefix(sign)?.split(',').next()?.parse().ok();
    Some((start('-')?, start('+')?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Span;

    #[test]
    fn a_place_is_found_on_its_own_side_of_a_renamed_file() {
        let mut diff = Diff::default();
        diff.add(
            "new.py",
            Some("old.py"),
            Some("@@ -10,2 +20,2 @@ def f():\n same\n-gone\n\\ No newline\n+come\n@@ -40 +50 @@\n-a\n+b"),
        );
        let lines = |path, side, line| {
            let anchor = diff.anchor(&Place::new(path, side, Span { line, column: 1, width: 1 }))?;
            assert_eq!(anchor.path, "new.py");
            Some((anchor.old_line, anchor.new_line))
        };
        assert_eq!(lines("new.py", Side::Head, 20), Some((Some(10), Some(20))));
        assert_eq!(lines("old.py", Side::Base, 11), Some((Some(11), None)));
        assert_eq!(lines("new.py", Side::Head, 21), Some((None, Some(21))));
        assert_eq!(lines("new.py", Side::Head, 50), Some((None, Some(50))));
        assert_eq!(lines("new.py", Side::Head, 22), None);
        assert_eq!(lines("new.py", Side::Base, 11), None);
    }
}
