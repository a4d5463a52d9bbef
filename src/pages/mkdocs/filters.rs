//! The `filters` of mkdocstrings: regular expressions that keep members, or drop them if they start with `!`.

use crate::config::layout::is_identifier;
use crate::pages::Covers;

/// Only a filter that spells out whole names, such as `!^render$`, narrows anything.
pub fn covers(filters: &[String]) -> Covers {
    // If every filter keeps, then what none of them matches is dropped.
    if !filters.is_empty() && !filters.iter().any(|filter| filter.starts_with('!')) {
        let kept: Option<Vec<Vec<String>>> = filters.iter().map(|filter| whole_names(filter)).collect();
        return kept.map_or(Covers::Members, |kept| Covers::listed(kept.concat()));
    }
    // The last filter that matches a name decides.
    let mut dropped = Vec::new();
    for filter in filters {
        if let Some(pattern) = filter.strip_prefix('!') {
            dropped.extend(whole_names(pattern).unwrap_or_default());
        } else if let Some(kept) = whole_names(filter) {
            dropped.retain(|name| !kept.contains(name));
        } else {
            dropped.clear();
        }
    }
    Covers::all_but(dropped)
}

/// The names in `^a$` or `^(a|b)$`. `None` for any other pattern.
fn whole_names(pattern: &str) -> Option<Vec<String>> {
    let inside = pattern.strip_prefix('^')?.strip_suffix('$')?;
    let names: Vec<&str> = match inside.strip_prefix('(').and_then(|group| group.strip_suffix(')')) {
        Some(group) => group.trim_start_matches("?:").split('|').collect(),
        None => vec![inside],
    };
    if !names.iter().all(|name| is_identifier(name)) {
        return None;
    }
    Some(names.into_iter().map(str::to_owned).collect())
}
