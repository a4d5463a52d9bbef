//! What a status was decided on, kept in its link. It tells a run whether anything has changed.
//!
//! A record never decides a verdict. It only spares a write, or lets a sweep pass over a pull request.

use crate::findings::Fingerprint;
use crate::forge::{Pull, Review, Status};

/// The query key, and the version of what follows. A record of another version reads as a change.
const PREFIX: &str = "?opgate=1.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Record {
    /// The numbers of the pull requests that share the status.
    pub pulls: String,
    /// A digest of their heads, targets, metadata and reviews.
    pub state: String,
    /// `None` until everything has been posted, so that the next run takes the work up again.
    pub finished: Option<Basis>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Basis {
    /// A digest of the branches' tips. While it is the same, so is `rules`, and git need not be asked.
    pub tips: String,
    /// A digest of the policy and the merge bases.
    pub rules: String,
}

impl Record {
    pub fn new<'a>(
        group: impl IntoIterator<Item = (&'a Pull, &'a [Review])>,
        policy_path: Option<&str>,
    ) -> Self {
        let mut group: Vec<_> = group.into_iter().collect();
        group.sort_by_key(|(pull, _)| pull.number);
        let mut parts =
            vec![env!("CARGO_PKG_VERSION").to_owned(), policy_path.unwrap_or_default().to_owned()];
        for (pull, reviews) in &group {
            let Pull { open, draft, author, title, body, head, target, .. } = pull;
            let mut labels: Vec<_> = pull.labels.iter().collect();
            labels.sort();
            parts.push(format!("{open} {draft} {author} {head} {target:?} {title:?} {body:?} {labels:?}"));
            parts.extend(
                reviews.iter().map(|review| format!("{} {} {:?}", review.id, review.by, review.state)),
            );
        }
        let numbers: Vec<_> = group.iter().map(|(pull, _)| pull.number.to_string()).collect();
        Self { pulls: numbers.join("_"), state: digest(parts), finished: None }
    }

    pub fn of(status: &Status) -> Option<Self> {
        let mut fields = status.url.as_ref()?.rsplit_once(PREFIX)?.1.split('.').map(str::to_owned);
        let (pulls, state) = (fields.next()?, fields.next()?);
        let finished = fields.next().zip(fields.next()).map(|(tips, rules)| Basis { tips, rules });
        Some(Self { pulls, state, finished })
    }

    /// The link to a pull request's page, with the record in its query. `None` unless that is a web address.
    pub fn link(&self, pull: &Pull) -> Option<String> {
        let basis = self.finished.as_ref().map(|Basis { tips, rules }| format!(".{tips}.{rules}"));
        let link = format!("{}{PREFIX}{}.{}{}", pull.url, self.pulls, self.state, basis.unwrap_or_default());
        pull.url.starts_with("http").then_some(link)
    }

    pub fn rules(&self) -> Option<&str> {
        self.finished.as_ref().map(|basis| basis.rules.as_str())
    }
}

/// 128 bits: an author, who writes the title, must not be able to find two states with one digest.
pub(super) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    Fingerprint::of(parts).to_string()[..32].to_owned()
}

/// Whether two statuses differ in nothing but the tips, which move with every merge.
pub(super) fn says_the_same(one: &Status, other: &Status) -> bool {
    let essence = |status: &Status| {
        Record::of(status).map(|record| (record.rules().map(str::to_owned), record.pulls, record.state))
    };
    (one.state, &one.description, essence(one)) == (other.state, &other.description, essence(other))
}
