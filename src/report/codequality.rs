//! GitLab's Code Quality report.

use serde_json::json;

use super::annotation::{self, Level};
use super::escape;
use crate::verdict::Verdict;

pub(super) fn render(verdict: &Verdict) -> String {
    let issues = annotation::all(verdict).into_iter().map(|annotation| {
        json!({
            "description": annotation.lines[0],
            "check_name": annotation.id,
            "fingerprint": annotation.fingerprint.to_string(),
            "severity": match annotation.level {
                Level::Forbidden => "blocker",
                Level::NeedsApproval => "major",
                Level::Note => "info",
            },
            "location": { "path": annotation.path, "lines": { "begin": annotation.span.map_or(1, |span| span.line) } },
        })
    });
    escape::json(&issues.collect())
}
