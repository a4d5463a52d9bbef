//! Groups of people, from a CODEOWNERS file.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::config::{GlobKind, Globs};
use crate::error::Result;
use crate::git::Revision;
use crate::policy::Login;

/// In the order that forges look in.
const PLACES: [&str; 5] =
    [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".gitea/CODEOWNERS"];

#[derive(Default)]
pub(super) struct CodeOwners {
    pub path: &'static str,
    /// Each pattern with its users and teams. It may have none, which takes its files from earlier lines.
    lines: Vec<(String, BTreeSet<Login>)>,
}

pub(super) struct Group<'a> {
    pub name: String,
    pub owners: &'a BTreeSet<Login>,
}

impl CodeOwners {
    pub fn find(tree: &Revision<'_>) -> Result<Self> {
        for path in PLACES {
            if let Some(entry) = tree.entry(path)?.filter(|entry| entry.is_file()) {
                return Ok(Self { path, lines: parse(&tree.read_text(&entry)?) });
            }
        }
        Ok(Self::default())
    }

    /// One group for each set of owners, those with the most patterns first.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut uses: BTreeMap<&BTreeSet<Login>, (Reverse<usize>, usize)> = BTreeMap::new();
        for (index, (_, owners)) in
            self.lines.iter().enumerate().filter(|(_, (_, owners))| !owners.is_empty())
        {
            uses.entry(owners).or_insert((Reverse(0), index)).0.0 += 1;
        }
        let mut order: Vec<_> = uses.into_values().collect();
        order.sort_unstable();
        let mut taken = BTreeSet::new();
        let group = |(_, index): (_, usize)| {
            let (pattern, owners) = &self.lines[index];
            let mut name = name(pattern, owners);
            while !taken.insert(name.clone()) {
                name += &format!("-{}", index + 1);
            }
            Group { name, owners }
        };
        order.into_iter().map(group).collect()
    }

    /// The owners of any of these paths. For each, the last line that matches decides.
    pub fn owners_of(&self, mut paths: Vec<String>) -> BTreeSet<&BTreeSet<Login>> {
        let mut found = BTreeSet::new();
        for (pattern, owners) in self.lines.iter().rev() {
            let is_anchored = pattern.trim_end_matches('/').contains('/');
            let glob = if is_anchored { pattern.clone() } else { format!("**/{pattern}") };
            let Ok(glob) = Globs::new([glob], GlobKind::Paths) else { continue };
            if paths.extract_if(.., |path| glob.is_match(path)).count() > 0 {
                found.insert(owners);
            }
        }
        found
    }
}

/// Owners that are e-mail addresses are left out: reviews come with logins.
fn parse(text: &str) -> Vec<(String, BTreeSet<Login>)> {
    let is_name = |name: &str| name.split('/').all(|part| !part.is_empty() && part.chars().all(is_name_char));
    let owners = |words: &str| -> BTreeSet<_> {
        let words = words.split_whitespace().take_while(|word| !word.starts_with('#'));
        words.filter_map(|word| word.strip_prefix('@')).filter(|name| is_name(name)).map(Login::new).collect()
    };
    let (mut lines, mut section_owners) = (Vec::new(), BTreeSet::new());
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let line = line.replace("\\ ", "?");
        let (pattern, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        // A section of GitLab's, whose owners stand for the lines that name none.
        if pattern.trim_start_matches('^').starts_with('[') {
            section_owners = owners(rest);
        } else if let Some(excluded) = pattern.strip_prefix('!') {
            lines.push((excluded.to_owned(), BTreeSet::new()));
        } else {
            let own = rest.split('#').next().filter(|words| words.contains('@')).map(|_| owners(rest));
            lines.push((pattern.to_owned(), own.unwrap_or_else(|| section_owners.clone())));
        }
    }
    lines
}

fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '-' | '_' | '.')
}

/// A lone team's name, or else the last folder or file that the pattern names.
fn name(pattern: &str, owners: &BTreeSet<Login>) -> String {
    let team = owners.first().map(Login::as_str).filter(|owner| owners.len() == 1 && owner.contains('/'));
    let words = |part: &str| {
        let words = part.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Some(words.collect::<Vec<_>>().join("-").to_lowercase()).filter(|name| !name.is_empty())
    };
    team.unwrap_or(pattern).rsplit('/').find_map(words).unwrap_or_else(|| "maintainers".to_owned())
}
