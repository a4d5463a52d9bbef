//! A command as one line of text: its words, and a trailing `> file`.

use std::ops::Range;
use std::str::FromStr;

use super::error::{Fault, SyntaxError};
use super::number::Decimal;

/// A line, ready for clap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub words: Vec<String>,
    /// The file that the results should go to.
    pub redirect: Option<String>,
}

impl FromStr for Line {
    type Err = SyntaxError;

    fn from_str(line: &str) -> Result<Self, SyntaxError> {
        let fault = |expected, found| Err(Fault { expected, found }.within(line));
        let written = split_keeping_quotes(line);
        let words = written.iter().map(|word| unquote(word).to_owned()).collect();
        match if may_redirect(&written) { take_redirect(words) } else { Some((words, None)) } {
            Some((words, Some(file)))
                if file.starts_with('>') || words.last().is_some_and(|word| word == ">") =>
            {
                fault("one `>`, since nothing appends", line.rfind(">>").map_or(line, |at| &line[at..at + 2]))
            }
            Some((words, redirect)) if redirect.as_deref().map(unquote) != Some("") => {
                let redirect = redirect.map(|file| unquote(&file).to_owned());
                Ok(Self { words: join_intervals(words), redirect })
            }
            _ => fault("a file name after `>`", &line[line.len()..]),
        }
    }
}

/// Splits at white space outside quotes and square brackets, and takes paired quotes off each word.
/// There are no escapes, and a quote or bracket that is never closed is an ordinary character.
pub fn split(line: &str) -> Vec<String> {
    split_keeping_quotes(line).into_iter().map(|word| unquote(word).to_owned()).collect()
}

fn split_keeping_quotes(line: &str) -> Vec<&str> {
    let quotes = quoted(line);
    let brackets = bracketed(line, &quotes);
    let (mut in_quotes, mut in_brackets) = (is_within(&quotes), is_within(&brackets));
    // Python counts the four separator controls as white space.
    let is_space = |char: char| char.is_whitespace() || ('\x1c'..='\x1f').contains(&char);
    let gaps = line.match_indices(is_space).filter(|&(at, _)| !in_quotes(at) && !in_brackets(at));
    let (mut words, mut start) = (Vec::new(), 0);
    for (at, gap) in gaps.chain([(line.len(), "")]) {
        if at > start {
            words.push(&line[start..at]);
        }
        start = at + gap.len();
    }
    words
}

/// A `>` between quotes is text, as in `--title "a > b"`.
fn may_redirect(words: &[&str]) -> bool {
    let Some((last, before)) = words.split_last() else { return false };
    let quotes = quoted(last);
    let mut in_quotes = is_within(&quotes);
    last.match_indices('>').any(|(at, _)| !in_quotes(at))
        || before.last().is_some_and(|word| word.ends_with('>'))
}

fn unquote(word: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

fn quoted(line: &str) -> Vec<Range<usize>> {
    let (mut spans, mut from) = (Vec::new(), 0);
    while let Some(open) = line[from..].find(['"', '\'']).map(|at| from + at) {
        from = open + 1;
        // This fails at most once for each kind of quote: for its last.
        if let Some(length) = line[from..].find(&line[open..from]) {
            from += length + 1;
            spans.push(open..from);
        }
    }
    spans
}

/// From each `[` outside quotes to the next `]`. The `)` of `[1ms, 2ms)` ends the search.
fn bracketed(line: &str, quotes: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut in_quotes = is_within(quotes);
    let (mut spans, mut open, mut saw_parenthesis) = (Vec::new(), None, false);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'[' if open.is_none() && !in_quotes(at) => (open, saw_parenthesis) = (Some(at), false),
            b'(' => saw_parenthesis = true,
            b')' if !saw_parenthesis => open = None,
            b']' => spans.extend(open.take().map(|open| open..at)),
            _ => {}
        }
    }
    spans
}

/// A test of offsets against sorted spans. The offsets must come in ascending order.
fn is_within(spans: &[Range<usize>]) -> impl FnMut(usize) -> bool {
    let mut spans = spans.iter().peekable();
    move |at| {
        while spans.next_if(|span| span.end <= at).is_some() {}
        spans.peek().is_some_and(|span| span.contains(&at))
    }
}

/// Takes a trailing `> file` off the words. `>5ms` after a flag is an interval, and stays.
/// Gives `None` when the words end in `>`.
pub fn take_redirect(mut words: Vec<String>) -> Option<(Vec<String>, Option<String>)> {
    let Some(last) = words.pop() else { return Some((words, None)) };
    if last.ends_with('>') {
        return None;
    }
    let previous = words.last().map_or("", String::as_str);
    let file = match last.split_once('>') {
        Some(("", rest)) => {
            let is_interval = Decimal::prefix(rest.strip_prefix('=').unwrap_or(rest).trim_start()).is_some();
            (!(is_interval && previous.starts_with('-'))).then(|| rest.to_owned())
        }
        _ if previous == ">" => words.pop().map(|_| last.clone()),
        Some((word, file)) if !file.contains('>') => (!word.ends_with('=')).then(|| {
            words.push(word.to_owned());
            file.to_owned()
        }),
        _ if previous.ends_with('>') => words.last_mut().and_then(String::pop).map(|_| last.clone()),
        _ => None,
    };
    if file.is_none() {
        words.push(last);
    }
    Some((words, file))
}

/// Puts `(1ms, 2ms)` and `[[1, 2], [3, 4]]` together again, which [`split`] cuts after a comma.
fn join_intervals(words: Vec<String>) -> Vec<String> {
    let (mut joined, mut depth) = (Vec::<String>::new(), 0);
    for word in words {
        let opened = word.matches(['[', '(']).count() as isize - word.matches([']', ')']).count() as isize;
        match joined.last_mut() {
            Some(last) if depth > 0 && last.ends_with(',') => {
                last.extend([" ", &word]);
                depth += opened;
            }
            _ => {
                joined.push(word);
                depth = opened;
            }
        }
    }
    joined
}
