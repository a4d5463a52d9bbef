//! The hidden first line by which a run knows the comments of earlier ones.
//!
//! Anyone can copy a marker and writers can edit a comment, so no verdict rests on one.

use std::collections::BTreeSet;

use crate::forge::Comment;
use crate::policy::Login;

/// Later versions must go on reading this one.
const OPENING: &str = "<!-- opgate:1 ";
const CLOSING: &str = " -->";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Marker {
    /// With the users and teams whose review has been requested, so that nobody is asked twice. A request
    /// to renew an approval is listed as `NAME~REVIEW`.
    Summary {
        asked: BTreeSet<String>,
    },
    Review,
    /// On the line of the findings and matches that have these keys. `open` until they are gone from the change.
    Inline {
        keys: Vec<String>,
        open: bool,
    },
    /// The answer to the comment with this id.
    Reply {
        to: u64,
    },
}

impl Marker {
    pub fn of(body: &str) -> Option<Self> {
        let mut words =
            body.lines().next()?.trim_end().strip_prefix(OPENING)?.strip_suffix(CLOSING)?.split(' ');
        match words.next()? {
            "summary" => Some(Self::Summary { asked: words.map(str::to_owned).collect() }),
            "review" => Some(Self::Review),
            kind @ ("open" | "closed") => {
                Some(Self::Inline { keys: words.map(str::to_owned).collect(), open: kind == "open" })
            }
            "reply" => Some(Self::Reply { to: words.next()?.parse().ok()? }),
            _ => None,
        }
    }

    /// The comment with this marker and this text.
    pub fn on(&self, text: &str) -> String {
        let words = match self {
            Self::Summary { asked } => {
                asked.iter().fold("summary".to_owned(), |words, name| words + " " + name)
            }
            Self::Review => "review".to_owned(),
            Self::Inline { keys, open } => {
                format!("{} {}", if *open { "open" } else { "closed" }, keys.join(" "))
            }
            Self::Reply { to } => format!("reply {to}"),
        };
        format!("{OPENING}{words}{CLOSING}\n{}", text.trim_end())
    }
}

/// The name that our comments bear, if it is known. If not, any bot's are taken for ours.
#[derive(Debug, Clone, Default)]
pub(super) struct Account(pub Option<Login>);

impl Account {
    /// The marker of a comment that we wrote. In anyone else's, a marker means nothing.
    pub fn marker(&self, comment: &Comment) -> Option<Marker> {
        let is_ours = self.0.as_ref().map_or(comment.by_bot, |login| *login == comment.author);
        if is_ours { Marker::of(&comment.body) } else { None }
    }
}

/// A comment without its marker.
pub(super) fn text(body: &str) -> &str {
    body.split_once('\n').map_or("", |(_, text)| text)
}

/// A name as a summary's marker lists it: one word that cannot end an HTML comment.
pub(super) fn listed(name: &str) -> String {
    url::form_urlencoded::byte_serialize(name.to_lowercase().as_bytes())
        .collect::<String>()
        .replace("--", "-%2D")
}

/// Forges trim a comment, and their editors change its line endings.
pub(super) fn same_body(one: &str, other: &str) -> bool {
    one.trim().lines().eq(other.trim().lines())
}
