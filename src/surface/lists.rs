//! Splitting the bracketed, comma-separated lists of operator signatures and spec lines.

/// The byte offsets of `wanted` outside all brackets and quotes. `None` if those are unbalanced.
///
/// `<…>` is not a bracket, since C++ shifts and `->` leave it open. Where it starts an item and closes,
/// it is skipped whole, as Python's `<Mode.FAST: (1, 'a')>`.
fn outermost(text: &str, wanted: u8) -> Option<Vec<usize>> {
    let bytes = text.as_bytes();
    let (mut found, mut closers, mut at) = (Vec::new(), Vec::new(), 0);
    let (mut starts_item, mut reprs) = (true, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' | b'\'' => at = closing_quote(bytes, at)?,
            b'<' if starts_item || reprs > 0 => reprs += 1,
            b'>' if reprs > 0 => reprs -= 1,
            _ if reprs > 0 => {}
            b'(' => closers.push(b')'),
            b'[' => closers.push(b']'),
            b'{' => closers.push(b'}'),
            b')' | b']' | b'}' if closers.pop() != Some(byte) => return None,
            _ => {}
        }
        if byte == wanted && closers.is_empty() && reprs == 0 {
            found.push(at);
        }
        starts_item =
            matches!(byte, b'(' | b'[' | b'{' | b',' | b':' | b'=') || (starts_item && byte == b' ');
        at += 1;
    }
    (closers.is_empty() && reprs == 0).then_some(found)
}

fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr::memchr2(bytes[open], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at);
        }
        at += 2;
    }
}

/// The trimmed items between commas. A trailing comma adds none.
pub fn items(text: &str) -> Option<Vec<&str>> {
    let mut start = 0;
    let ends = outermost(text, b',')?.into_iter().chain([text.len()]);
    let mut items: Vec<&str> =
        ends.map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect();
    items.pop_if(|last| last.is_empty());
    Some(items)
}

/// The items of `(a, b)`, `[a, b]` or `{a, b}`, whichever `open` starts.
pub fn bracketed(text: &str, open: char) -> Option<Vec<&str>> {
    items(text.trim().strip_prefix(open)?.strip_suffix(closer(open))?)
}

/// Splits `(inside) rest` after the bracket that closes the first.
pub fn leading_group(text: &str) -> Option<(&str, &str)> {
    let end = *outermost(text, b')')?.first().filter(|_| text.starts_with('('))?;
    Some((&text[..=end], text[end + 1..].trim()))
}

/// Splits at the first `separator` outside brackets and quotes, and trims both parts.
pub fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = *outermost(text, separator)?.first()?;
    Some((text[..at].trim(), text[at + 1..].trim()))
}

fn closer(open: char) -> char {
    match open {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_brackets_quotes_and_reprs_do_not_split() {
        assert_eq!(items(r#"a = {1, 1}, b = "x,\"y", c = (2 << 12) - 1,"#).unwrap().len(), 3);
        assert_eq!(items("<Mode.A: (1, 2)>, <function <lambda> at 0x1>, 3").unwrap().len(), 3);
        assert_eq!(items("Tensor(a -> *) self, int[2] n").unwrap(), ["Tensor(a -> *) self", "int[2] n"]);
        assert_eq!(items("Tensor[](out){n < 3 ? 1 : 2}, b").unwrap().len(), 2);
    }

    #[test]
    fn unbalanced_text_is_refused() {
        for text in ["(a", "a)", "(a]", "'a", "\"a\\", "<class 'a'"] {
            assert_eq!(items(text), None, "{text}");
        }
    }
}
