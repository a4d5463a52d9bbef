//! Giving each finding the line of source that it is about.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Comparison, Finding, Place, Side};
use crate::text::Lines;

/// Only this many characters of a line are kept.
const MAX_LENGTH: usize = 4000;

/// A file that is not text, or not there, gives no snippet: that has its own finding.
pub(super) fn fill(findings: &mut [Finding], comparison: Comparison<'_>) {
    let _stage = tracing::info_span!("snippets").entered();
    let mut by_file: BTreeMap<(String, bool), Vec<&mut Place>> = BTreeMap::new();
    for place in findings.iter_mut().map(|finding| &mut finding.place).filter(|place| place.span.width > 0) {
        by_file.entry((place.path.clone(), place.side == Side::Head)).or_default().push(place);
    }
    by_file.into_par_iter().for_each(|((path, at_head), places)| {
        let revision = if at_head { comparison.head } else { comparison.base };
        let in_git = || revision.read_text(&revision.entry(&path).ok()??).ok();
        let Some(text) = comparison
            .specs
            .and_then(|specs| specs.text_of(&path, at_head))
            .map(str::to_owned)
            .or_else(in_git)
        else {
            return;
        };
        let lines = Lines::new(&text);
        for place in places {
            let is_near = (place.span.column as usize) < MAX_LENGTH;
            place.snippet = lines
                .line(place.span.line)
                .filter(|_| is_near)
                .map(|line| line.chars().take(MAX_LENGTH).collect());
        }
    });
}
