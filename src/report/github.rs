//! Workflow commands that GitHub Actions shows as annotations.

use super::annotation::{self, Level};
use super::escape::line;
use super::words;
use crate::verdict::Verdict;

pub(super) fn render(verdict: &Verdict) -> String {
    let mut out = String::new();
    for annotation in annotation::all(verdict) {
        let command = if annotation.level == Level::Note { "notice" } else { "error" };
        let position = match annotation.span {
            Some(span) if span.width > 0 => {
                format!(",line={},col={},endColumn={}", span.line, span.column, span.column + span.width - 1)
            }
            Some(span) => format!(",line={}", span.line),
            None => String::new(),
        };
        let (file, title) = (property(annotation.path), property(&annotation.id));
        out += &format!(
            "::{command} file={file}{position},title={title}::{}\n",
            data(&annotation.lines.join("\n"))
        );
    }
    out + &format!("{}. {}.\n", line(&words::headline(verdict)), words::tally(verdict))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&line(text)).replace(':', "%3A").replace(',', "%2C")
}
