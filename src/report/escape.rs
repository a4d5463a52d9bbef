//! Keeping other people's text as text, wherever it is written.
//!
//! Every function but [`lines`] and [`json`] gives a single line. What a terminal, a CI runner or our own
//! bot would act on is broken up with a backslash, in plain view.

use std::borrow::Cow;
use std::fmt::Write;

/// For a terminal or a CI log: no control character, escape sequence or workflow command is left.
pub fn line(text: &str) -> Cow<'_, str> {
    // Most text is plain ASCII with nothing that starts a trigger. Without an early exit, this check is vectorised.
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'<');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte))
        && !text.contains("##")
        && !text.contains("::")
    {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    let mut copied = 0;
    // GitHub's runner skips blanks before `::command::`.
    let first = text.len() - text.trim_start().len();
    for (at, c) in text.char_indices() {
        if is_control(c) {
            safe.push_str(&text[copied..at]);
            safe.extend(c.escape_default());
            copied = at + c.len_utf8();
        } else if completes_trigger(text, at, c) || (at == first && text[at..].starts_with("::")) {
            safe.push_str(&text[copied..at]);
            safe.push('\\');
            copied = at;
        }
    }
    if safe.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(safe + &text[copied..]) }
}

/// Like [`line`], for text whose line breaks and tabs are to stay, such as a diff.
pub fn lines(text: &str) -> String {
    let one = |text: &str| text.split('\t').map(line).collect::<Vec<_>>().join("\t");
    text.split('\n').map(|text| one(text.strip_suffix('\r').unwrap_or(text))).collect::<Vec<_>>().join("\n")
}

/// Controls, line separators, and the marks that make text read in another order than it is stored.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether `c` is the `[` of `##[x]`, `##vso[` or `##teamcity[`, which act anywhere in a line, or the `!`
/// of `<!--`, which opens our markers.
fn completes_trigger(text: &str, at: usize, c: char) -> bool {
    match c {
        '[' => text[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("##"),
        '!' => text[..at].ends_with('<') && text[at..].starts_with("!--"),
        _ => false,
    }
}

/// A Markdown code span, in which forges see no mention, link or HTML. Do not put two side by side.
pub fn code(text: &str) -> String {
    let text = line(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let pad =
        if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A fenced Markdown block, ending in a line break. Its lines are indented, fences too, which Markdown
/// takes off again: GitLab runs a line that starts with `/` as a quick action.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    let body = lines(text.trim_end_matches(['\r', '\n'])).replace('\n', "\n  ");
    format!("  {fence}{language}\n  {body}\n  {fence}\n")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// A sentence as Markdown. Plain words stay plain; what stands between backticks, and every word that
/// could mean something to a forge, becomes a code span. So nothing rests on the backticks being ours.
pub fn markdown(sentence: &str) -> String {
    let mut out = Spans::default();
    let mut rest = sentence.trim();
    while let Some((before, quoted, after)) = split_quoted(rest) {
        out.words(before);
        out.code.push_str(quoted);
        rest = after;
    }
    out.words(rest);
    out.close_code();
    out.done
}

fn split_quoted(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('`')?;
    let closes =
        |&at: &usize| at > 0 && !rest[at + 1..].starts_with(|c: char| c == '`' || c.is_alphanumeric());
    let end = rest.match_indices('`').map(|(at, _)| at).find(closes)?;
    Some((before, &rest[..end], &rest[end + 1..]))
}

/// Markdown in the making. Code is held back, because two spans that touch would read as one broken one.
#[derive(Default)]
struct Spans {
    done: String,
    code: String,
}

impl Spans {
    fn words(&mut self, text: &str) {
        for piece in text.split_inclusive(' ') {
            let opened = piece.trim_start_matches('(');
            let mut word = opened.trim_end_matches([' ', '.', ',', ';', ':', '?', ')']);
            if word.contains('(') && opened[word.len()..].starts_with(')') {
                word = &opened[..=word.len()];
            }
            let numbers_a_list = self.done.is_empty()
                && word.bytes().all(|byte| byte.is_ascii_digit())
                && opened[word.len()..].starts_with(['.', ')']);
            if word.is_empty() && self.done.is_empty() && self.code.is_empty() {
                // Colons in front would be a workflow command.
                self.code.push_str(piece);
            } else if is_plain(word) && !numbers_a_list {
                self.plain(piece);
            } else {
                self.plain(&piece[..piece.len() - opened.len()]);
                self.code.push_str(word);
                self.plain(&opened[word.len()..]);
            }
        }
    }

    fn plain(&mut self, text: &str) {
        if !text.is_empty() {
            self.close_code();
            self.done.push_str(text);
        }
    }

    fn close_code(&mut self) {
        if !self.code.is_empty() {
            self.done.push_str(&code(&std::mem::take(&mut self.code)));
        }
    }
}

/// Letters and digits with the punctuation of ordinary words, and not a link or `GH-1` reference.
fn is_plain(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    word.chars()
        .all(|c| c.is_alphanumeric() || matches!(c, '-' | '\'' | '"' | '.' | ',' | '(' | ')' | '/' | '…'))
        && !word.starts_with(['-', '/'])
        && !lower.contains("www.")
        && !lower.contains("gh-")
}

/// Makes the result of [`code`] or [`markdown`] fit a table's cell, which a bar ends even inside code.
pub fn cell(markdown: &str) -> String {
    let mut pieces: Vec<Cow<'_, str>> = markdown.split('|').map(Cow::Borrowed).collect();
    for piece in pieces.iter_mut().rev().skip(1) {
        let backslashes = piece.len() - piece.trim_end_matches('\\').len();
        piece.to_mut().push_str(&"\\".repeat(backslashes + 1));
    }
    pieces.join("|")
}

/// Indented JSON that is safe in a log, and still decodes to exactly the value.
pub fn json(value: &serde_json::Value) -> String {
    json_text(&format!("{value:#}\n"))
}

/// The same for JSON that is serialised already, such as JSON lines.
pub fn json_text(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for (at, c) in json.char_indices() {
        // All of these occur only inside strings; the serialiser has dealt with ASCII's controls.
        if (c > '~' && is_control(c)) || completes_trigger(json, at, c) {
            let _ = write!(safe, "\\u{:04x}", c as u32);
        } else {
            safe.push(c);
        }
    }
    safe
}

/// A path as part of a URL, with nothing left that ends a Markdown link.
pub fn url_path(path: &str) -> String {
    let encode = |part: &str| url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>();
    path.split('/').map(encode).collect::<Vec<_>>().join("/").replace('+', "%20").replace('*', "%2A")
}

/// At most `limit` characters, the last an ellipsis if any were dropped. Clip first, then escape.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut ends = text.char_indices().map(|(at, _)| at).skip(limit.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some(end), Some(_)) => Cow::Owned(format!("{}…", &text[..end])),
        _ => Cow::Borrowed(text),
    }
}
