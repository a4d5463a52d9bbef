//! Reads Arm Compute Library's doc comments: the operator list, and the tables on function classes.

use memchr::memmem;

use crate::error::{Error, Result};
use crate::generate::c_source::{Token, comment_lines, is_identifier, tokens};

const DESCRIPTION: &str = "Description:";
const NNAPI: &str = "Equivalent Android NNAPI Op:";
const LAYOUTS: &str = "Valid data layouts:";
const TYPES: &str = "Valid data type configurations:";
const SKIPPED: [&str; 4] = ["(not ported)", "(only CL)", "(no CL)", "(skip)"];

/// An entry of `OperatorList.h`.
pub(super) struct Listed {
    pub name: String,
    pub line: u32,
    pub description: Vec<String>,
    pub nnapi: Vec<String>,
}

pub(super) fn operator_list(path: &str, text: &str) -> Result<Vec<Listed>> {
    let mut operators = Vec::new();
    for (line, token) in tokens(text) {
        let Token::Comment(comment) = token else { continue };
        let lines: Vec<_> = comment_lines(comment).collect();
        let name = lines.iter().copied().find(|text| !text.is_empty()).unwrap_or_default();
        let paragraph = |label| {
            let is_text =
                |text: &&str| !text.is_empty() && !text.starts_with(DESCRIPTION) && !text.starts_with(NNAPI);
            Some(after(&lines, label)?.take_while(is_text).map(str::to_owned).collect::<Vec<_>>())
        };
        let (description, nnapi) = (paragraph(DESCRIPTION), paragraph(NNAPI));
        let is_entry =
            comment.starts_with("/**") && (is_identifier(name) || description.is_some() || nnapi.is_some());
        if !is_entry || SKIPPED.iter().any(|mark| name.contains(mark)) {
            continue;
        }
        let fault = |message: String| Error::new(message).at_line(path, line);
        if !comment.ends_with("*/") || comment[2..].contains("/**") {
            return Err(fault(format!("the comment of `{name}` is not closed")).help("end it with `*/`"));
        }
        if !is_identifier(name) {
            return Err(
                fault(format!("`{name}` is not an operator's name")).help("open the comment with `/** Name`")
            );
        }
        let missing = |label| {
            fault(format!("`{name}` has no `{label}` paragraph"))
                .help("add it, with `n/a` if there is nothing to say")
        };
        let description = description.ok_or_else(|| missing(DESCRIPTION))?;
        operators.push(Listed {
            name: name.to_owned(),
            line,
            description,
            nnapi: nnapi.ok_or_else(|| missing(NNAPI))?,
        });
    }
    if operators.is_empty() {
        return Err(Error::new("no operator is listed")
            .at_line(path, 1)
            .help("give each a `/** Name` comment"));
    }
    Ok(operators)
}

/// The lines that follow a label, from the first that is not blank. Text on the label's own line counts.
fn after<'a>(lines: &[&'a str], label: &str) -> Option<impl Iterator<Item = &'a str>> {
    let at = lines.iter().position(|line| line.starts_with(label))?;
    let own = Some(lines[at][label.len()..].trim()).filter(|own| !own.is_empty());
    Some(own.into_iter().chain(lines[at + 1..].iter().copied()).skip_while(|line| line.is_empty()))
}

/// A class with at least one of the two paragraphs. Only the first of each counts.
#[derive(Default)]
pub(super) struct Class {
    pub name: String,
    /// Of the first annotated comment.
    pub line: u32,
    pub layouts: Option<Vec<String>>,
    /// The header row, then the others.
    pub types: Option<Vec<Vec<String>>>,
}

impl Class {
    /// A class in the table needs both paragraphs.
    pub fn check(&self, path: &str) -> Result<()> {
        let (missing, help) = match (&self.layouts, &self.types) {
            _ if self.name.is_empty() => {
                let error = Error::new("this annotation is outside any class").at_line(path, self.line);
                return Err(error.help("move it to the class's `configure` method"));
            }
            (None, _) => (LAYOUTS, "add it, with a line such as `- All` for each layout"),
            (Some(layouts), _) if layouts.is_empty() => (LAYOUTS, "list the layouts under it, as in `- All`"),
            (_, Some(rows)) if rows.len() > 1 => return Ok(()),
            _ => (TYPES, "add it, with a table of `|cell|cell|` lines: the column names, then the types"),
        };
        let message = format!("the `{missing}` paragraph of `{}` is missing or empty", self.name);
        Err(Error::new(message).at_line(path, self.line).help(help))
    }

    fn annotated(self) -> Option<Self> {
        (self.line > 0).then_some(self)
    }

    fn annotate(&mut self, line: u32, comment: &str) {
        let lines: Vec<_> = comment_lines(comment).collect();
        if self.line == 0 {
            let labelled = lines.iter().position(|text| text.starts_with(LAYOUTS) || text.starts_with(TYPES));
            self.line = labelled.map_or(0, |offset| line + offset as u32);
        }
        if self.layouts.is_none() {
            let bullet = |text: &str| Some(text.strip_prefix('-')?.trim().to_owned());
            self.layouts = after(&lines, LAYOUTS).map(|lines| lines.map_while(bullet).collect());
        }
        if self.types.is_none() {
            self.types = after(&lines, TYPES).map(table);
        }
    }
}

fn table<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Vec<String>> {
    let rows = lines.map_while(|line| line.strip_prefix('|'));
    let is_rule = |row: &str| row.contains("--") && row.chars().all(|c| matches!(c, '|' | ':' | '-' | ' '));
    let cells = |row: &str| row.split_terminator('|').map(|cell| cell.trim().to_owned()).collect();
    rows.filter(|row| !is_rule(row)).map(cells).collect()
}

/// The annotated classes of a header, in order. What is in a nested type belongs to the class around it.
pub(super) fn classes(text: &str) -> Vec<Class> {
    let annotation = memmem::Finder::new("Valid data ");
    let mut classes = Vec::new();
    // The class whose body is open, and how many braces are open in it.
    let mut open: Option<(Class, usize)> = None;
    // What has been read since the last declaration ended; a comment there is that declaration's own.
    let (mut head, mut next) = (Head::default(), Class::default());
    for (line, token) in tokens(text) {
        match (token, &mut open) {
            (Token::Comment(comment), _) if annotation.find(comment.as_bytes()).is_some() => {
                open.as_mut().map_or(&mut next, |(class, _)| class).annotate(line, comment);
            }
            (Token::Comment(_), _) => {}
            (Token::Sign(b'}'), Some((_, 1))) => {
                classes.extend(open.take().and_then(|(class, _)| class.annotated()))
            }
            (Token::Sign(b'}'), Some((_, depth))) => *depth -= 1,
            (Token::Sign(b'{'), Some((_, depth))) => *depth += 1,
            (_, Some(_)) => {}
            (Token::Sign(end @ (b'{' | b'}' | b';')), None) => match std::mem::take(&mut head).name {
                Some(name) if end == b'{' => {
                    open = Some((Class { name: name.to_owned(), ..std::mem::take(&mut next) }, 1))
                }
                _ => classes.extend(std::mem::take(&mut next).annotated()),
            },
            (token, None) => head.read(token),
        }
    }
    classes.extend(open.map(|(class, _)| class).into_iter().chain([next]).filter_map(Class::annotated));
    classes
}

/// Finds the name in `template <class T> class EXPORT(x) Name<T> final : public Base`.
#[derive(Default)]
struct Head<'a> {
    name: Option<&'a str>,
    naming: bool,
    brackets: usize,
}

impl<'a> Head<'a> {
    fn read(&mut self, token: Token<'a>) {
        match token {
            Token::Sign(b'(' | b'<' | b'[') => self.brackets += 1,
            Token::Sign(b')' | b'>' | b']') => self.brackets = self.brackets.saturating_sub(1),
            _ if self.brackets > 0 => {}
            Token::Word("class" | "struct") => self.naming = true,
            Token::Sign(b':') => self.naming = false,
            Token::Word(word) if self.naming && word != "final" => self.name = Some(word),
            _ => {}
        }
    }
}
