//! A page as lines with their indentation, which is all that its parsers need.

/// How deep directives may nest.
pub const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub number: u32,
    /// In columns.
    pub indent: usize,
    /// Without white space at either end.
    pub text: &'a str,
}

pub fn split(text: &str, tab_width: usize) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let mut indent = 0;
        for space in line.chars().take_while(|letter| letter.is_whitespace()) {
            indent += if space == '\t' { tab_width - indent % tab_width } else { 1 };
        }
        lines.push(Line { number, indent, text: line.trim() });
    }
    lines
}

/// Splits off the first lines that are blank or indented by more than `indent`.
pub fn split_block<'l, 'a>(lines: &'l [Line<'a>], indent: usize) -> (&'l [Line<'a>], &'l [Line<'a>]) {
    lines.split_at(lines.iter().take_while(|line| line.is_blank() || line.indent > indent).count())
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The line with its list markers, such as `-` and `1.`, counted as indentation.
    pub fn without_bullets(mut self) -> Self {
        while let Some((marker, rest)) = self.text.split_once([' ', '\t']) {
            let number = marker.strip_suffix(['.', ')']).unwrap_or_default();
            if !matches!(marker, "-" | "*" | "+" | "#.") && number.parse::<u32>().is_err() {
                break;
            }
            let rest = rest.trim_start();
            self.indent += self.text.len() - rest.len();
            self.text = rest;
        }
        self
    }
}
