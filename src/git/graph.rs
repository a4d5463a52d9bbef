//! The whole history of some commits, fetched without any files. It gives any number of merge bases for two requests.
//!
//! libgit2 cannot ask a server to leave files out, so the request is written here, in version 0 of git's protocol.
//! Each line of that starts with its length, in four hexadecimal digits.

use std::collections::BTreeSet;
use std::io::{self, Read};

use git2::ObjectFormat;

use super::repo::{CommitId, GitContext, Repo};
use super::temporary::Temporary;
use super::transport::{Connection, NOT_OUR_REF};
use crate::error::Result;

/// How many commits may turn out to be gone before the fetch is given up.
const MAX_GONE: usize = 8;
const END_OF_SECTION: &str = "0000";
const START_OF_PACK: &[u8; 4] = b"PACK";

/// A commit that is here has all of its history here, and perhaps none of its files.
pub(super) struct Graph {
    pub repo: Repo,
    format: ObjectFormat,
    _folder: Temporary,
}

impl Graph {
    pub fn new(format: ObjectFormat) -> Result<Self> {
        let folder = Temporary::new(format)?;
        Ok(Self { repo: Repo::open(folder.path())?, format, _folder: folder })
    }

    /// Adds the histories of these commits. A few that the server no longer has are passed over.
    pub fn fetch(&self, connection: &Connection, commits: &[CommitId]) -> Result<()> {
        let git = self.repo.handle()?;
        let (here, mut wanted): (BTreeSet<_>, BTreeSet<_>) =
            commits.iter().partition(|commit| git.find_commit(commit.0).is_ok());
        let mut gone = 0;
        while !wanted.is_empty() {
            let fetched = connection.retrying(|connection| {
                let offers = capabilities(connection.send(Vec::new()).map_err(as_git)?).map_err(as_git)?;
                let reply = connection.send(self.request(&wanted, &here, &offers)).map_err(as_git)?;
                let objects = git.odb()?;
                let mut writer = objects.packwriter()?;
                io::copy(&mut pack(reply).map_err(as_git)?, &mut writer).map_err(as_git)?;
                writer.commit().map(drop)
            });
            match fetched.as_ref().err().and_then(refused_commit) {
                Some(commit) if gone < MAX_GONE && wanted.remove(&commit) => gone += 1,
                _ => return fetched.git(|| "cannot fetch the history"),
            }
        }
        Ok(())
    }

    fn request(&self, wanted: &BTreeSet<CommitId>, here: &BTreeSet<CommitId>, offers: &[String]) -> Vec<u8> {
        let format = if self.format == ObjectFormat::Sha256 { "object-format=sha256" } else { "" };
        let mut asked = vec!["ofs-delta", "no-progress", "filter", format];
        asked.retain(|name| offers.iter().any(|offer| offer == name));

        let mut request = String::new();
        for (index, commit) in wanted.iter().enumerate() {
            let capabilities = if index == 0 { format!(" {}", asked.join(" ")) } else { String::new() };
            request += &line(&format!("want {commit}{capabilities}"));
        }
        if asked.contains(&"filter") {
            request += &line("filter tree:0");
        }
        request += END_OF_SECTION;
        request.extend(here.iter().map(|commit| line(&format!("have {commit}"))));
        request += &line("done");
        request.into_bytes()
    }
}

fn line(text: &str) -> String {
    format!("{:04x}{text}\n", text.len() + 5)
}

/// The next line, or `None` where the pack starts. A line by which the server refuses is an error.
fn read_line(reply: &mut impl Read) -> io::Result<Option<String>> {
    let mut digits = [0; 4];
    reply.read_exact(&mut digits)?;
    if digits == *START_OF_PACK {
        return Ok(None);
    }
    let length = usize::from_str_radix(&String::from_utf8_lossy(&digits), 16)
        .map_err(|_| io::Error::other("the server does not speak git's protocol"))?;
    let mut text = vec![0; length.saturating_sub(digits.len())];
    reply.read_exact(&mut text)?;
    let text = String::from_utf8_lossy(&text).trim_end().to_owned();
    match text.strip_prefix("ERR ") {
        Some(refusal) => Err(io::Error::other(refusal.to_owned())),
        None => Ok(Some(text)),
    }
}

/// They follow a NUL on the line of the first ref. The other refs, which may be megabytes, are not read.
fn capabilities(mut refs: impl Read) -> io::Result<Vec<String>> {
    while let Some(line) = read_line(&mut refs)? {
        if let Some((_, names)) = line.split_once('\0') {
            return Ok(names.split_whitespace().map(str::to_owned).collect());
        }
    }
    Ok(Vec::new())
}

/// What follows the lines that acknowledge our commits.
fn pack(mut reply: impl Read) -> io::Result<impl Read> {
    while read_line(&mut reply)?.is_some() {}
    Ok(START_OF_PACK.chain(reply))
}

fn refused_commit(error: &git2::Error) -> Option<CommitId> {
    error.message().split_once(NOT_OUR_REF)?.1.split_whitespace().next()?.parse().ok()
}

fn as_git(error: io::Error) -> git2::Error {
    git2::Error::from_str(&error.to_string().replace('\0', ""))
}
