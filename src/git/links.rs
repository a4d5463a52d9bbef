//! Following a symbolic link inside a revision. The disk plays no part, so nothing outside the repository is reached.

use super::revision::{Entry, Mode, Revision};
use crate::error::Result;

/// More links than this on one path are taken for a loop.
const MAX_LINKS: usize = 16;
/// No file system allows a longer target.
const MAX_TARGET: u64 = 4096;

impl Revision<'_> {
    /// What is at `path` once every link on the way has been followed.
    /// `None` if nothing is, or if a link leads out of the repository.
    pub fn entry_behind_links(&self, path: &str) -> Result<Option<Entry>> {
        let parts_of = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
        let (mut remaining, mut reached, mut links) = (parts_of(path), Vec::<String>::new(), 0);
        while let Some(part) = remaining.pop() {
            match part.as_str() {
                "" | "." => continue,
                ".." if reached.pop().is_some() => continue,
                ".." => return Ok(None),
                _ => reached.push(part),
            }
            let Some(entry) = self.entry(&reached.join("/"))? else { return Ok(None) };
            if entry.mode != Mode::Symlink {
                continue;
            }
            links += 1;
            if links > MAX_LINKS || self.size(&entry)? > MAX_TARGET {
                return Ok(None);
            }
            let target = String::from_utf8_lossy(&self.read(&entry)?).into_owned();
            if target.starts_with('/') {
                return Ok(None);
            }
            reached.pop();
            remaining.extend(parts_of(&target));
        }
        self.entry(&reached.join("/"))
    }
}

/// `a/./b` and `../c/` give `a/c`, without a look at the tree. `None` if that leads out of the repository.
pub fn join_paths(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
