//! What a status was decided on, kept in its link. It tells a run whether anything has changed.
//!
//! A record never decides a verdict. It only spares a write, or lets a sweep pass over a pull request.
//! Its fields are `PULLS.STATE`, then `TIPS.RULES` once there is a lasting verdict, then the grounds if there are any,
//! and `todo` while comments are still owed.

use super::grounds::Grounds;
use crate::findings::Fingerprint;
use crate::forge::{Pull, Review, Status};

/// The query key, and the version of what follows. A record of another version reads as a change.
const PREFIX: &str = "?opgate=1.";
/// What every digest of a state starts from.
const STATE_VERSION: &str = "0.1.0";
const TODO: &str = "todo";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Record {
    /// The pull requests that share the status, lowest first.
    pub pulls: Vec<u64>,
    /// A digest of their heads, targets, metadata and reviews.
    pub state: String,
    /// `None` while they are checked, and for a verdict that the next run may not repeat.
    pub basis: Option<Basis>,
    /// Whether everything has been posted. If not, the next run takes the work up again.
    pub finished: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Basis {
    /// A digest of opgate's version and the branches' tips. While it is the same, so is `rules`, and git need not be asked.
    pub tips: String,
    /// A digest of opgate's version, the policy and the merge bases.
    pub rules: String,
    /// `None` where no reviewer and no release was asked about.
    pub grounds: Option<Grounds>,
}

impl Record {
    pub fn new<'a>(
        group: impl IntoIterator<Item = (&'a Pull, &'a [Review])>,
        policy_path: Option<&str>,
    ) -> Self {
        let mut group: Vec<_> = group.into_iter().collect();
        group.sort_by_key(|(pull, _)| pull.number);
        let mut parts = vec![STATE_VERSION.to_owned(), policy_path.unwrap_or_default().to_owned()];
        for (pull, reviews) in &group {
            let Pull { open, draft, author, title, body, head, target, .. } = pull;
            let mut labels: Vec<_> = pull.labels.iter().collect();
            labels.sort();
            parts.push(format!("{open} {draft} {author} {head} {target:?} {title:?} {body:?} {labels:?}"));
            parts.extend(pull.below().map(|branch| format!("on {branch}")));
            parts.extend(
                reviews.iter().map(|review| format!("{} {} {:?}", review.id, review.by, review.state)),
            );
        }
        let pulls = group.iter().map(|(pull, _)| pull.number).collect();
        Self { pulls, state: digest(parts), basis: None, finished: false }
    }

    pub fn of(status: &Status) -> Option<Self> {
        let mut fields = status.url.as_ref()?.rsplit_once(PREFIX)?.1.split('.');
        let pulls = fields.next()?.split('_').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let state = fields.next()?.to_owned();
        let Some((tips, rules)) = fields.next().zip(fields.next()) else {
            return Some(Self { pulls, state, basis: None, finished: false });
        };
        let (mut grounds, mut finished) = (None, true);
        for field in fields {
            match field {
                TODO => finished = false,
                _ => grounds = Some(Grounds::parse(field)?),
            }
        }
        let basis = Basis { tips: tips.to_owned(), rules: rules.to_owned(), grounds };
        Some(Self { pulls, state, basis: Some(basis), finished })
    }

    /// The link to a pull request's page, with the record in its query. `None` unless that is a web address.
    pub fn link(&self, pull: &Pull) -> Option<String> {
        pull.url.starts_with("http").then(|| format!("{}{PREFIX}{}", pull.url, self.fields().join(".")))
    }

    fn fields(&self) -> Vec<String> {
        let pulls: Vec<_> = self.pulls.iter().map(u64::to_string).collect();
        let mut fields = vec![pulls.join("_"), self.state.clone()];
        if let Some(Basis { tips, rules, grounds }) = &self.basis {
            fields.extend([tips.clone(), rules.clone()]);
            fields.extend(grounds.as_ref().map(Grounds::to_string));
            if !self.finished {
                fields.push(TODO.to_owned());
            }
        }
        fields
    }

    pub fn rules(&self) -> Option<&str> {
        self.basis.as_ref().map(|basis| basis.rules.as_str())
    }
}

/// 128 bits: an author, who writes the title, must not be able to find two states with one digest.
pub(super) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    Fingerprint::of(parts).to_string()[..32].to_owned()
}

/// Whether two statuses differ in nothing but the tips, which move with every merge.
pub(super) fn says_the_same(one: &Status, other: &Status) -> bool {
    let essence = |status: &Status| {
        let mut record = Record::of(status)?;
        record.basis.iter_mut().for_each(|basis| basis.tips.clear());
        Some(record)
    };
    (one.state, &one.description, essence(one)) == (other.state, &other.description, essence(other))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::State;

    fn read(fields: &str) -> Option<Record> {
        let url = Some(format!("https://forge.example/acme/widgets/pull/3{PREFIX}{fields}"));
        Record::of(&Status { context: String::new(), state: State::Success, description: String::new(), url })
    }

    #[test]
    fn every_form_of_record_opens_whole() {
        // The first two are all that the first release wrote.
        let forms = [
            ("3_12.5ea1", false),
            ("3.5ea1.71b5.f00d", true),
            ("3.5ea1.71b5.f00d.todo", false),
            ("3.5ea1.71b5.f00d.wav_0_7-c0de", true),
            ("3.5ea1.71b5.f00d.-c0de.todo", false),
        ];
        for (fields, finished) in forms {
            let record = read(fields).unwrap();
            assert_eq!((record.fields().join("."), record.finished), (fields.to_owned(), finished));
        }
        assert_eq!(read("3.5ea1.71b5.f00d.what"), None);
    }
}
