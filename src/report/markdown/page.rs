//! A text of bounded length. Whole blocks are added while they fit, so that no cut falls inside a code span.

/// Markdown, and how many of the report's items are in it.
pub(super) struct Block {
    pub text: String,
    pub items: usize,
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self { text, items: 1 }
    }
}

pub(super) struct Page {
    pub text: String,
    limit: usize,
    pub left_out: usize,
}

impl Page {
    pub fn new(text: String, limit: usize) -> Self {
        Self { text, limit, left_out: 0 }
    }

    /// The heading appears only with a block under it. They take at most one of `shares` equal parts of the room that
    /// is left. Tells whether any was added.
    pub fn section(
        &mut self,
        heading: &str,
        blocks: impl IntoIterator<Item = impl Into<Block>>,
        shares: usize,
    ) -> bool {
        let (start, mut is_full) = (self.text.len(), false);
        let end = start + self.limit.saturating_sub(start) / shares.max(1);
        for Block { text, items } in blocks.into_iter().map(Into::into) {
            let heading = if self.text.len() == start { heading } else { "" };
            is_full |= self.text.len() + heading.len() + text.len() > end;
            if is_full {
                self.left_out += items;
            } else {
                self.text.extend([heading, &text]);
            }
        }
        self.text.len() > start
    }

    /// A section that is closed until it is clicked. The title is HTML.
    pub fn fold(&mut self, title: &str, blocks: impl IntoIterator<Item = impl Into<Block>>, shares: usize) {
        if self.section(&format!("\n<details><summary>{title}</summary>\n\n"), blocks, shares) {
            self.text += "\n</details>\n";
        }
    }
}
