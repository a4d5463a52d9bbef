//! What a verdict rests on outside its pull request and its policy: people's access, teams, and releases.
//!
//! No event on the pull request tells of a change in these. So a record says which of them were asked about, with a
//! digest of the answers, and a sweep asks again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use futures_util::future::try_join_all;

use super::Bot;
use super::judge::last_positions;
use super::record::digest;
use crate::error::Result;
use crate::forge::{Forge, Pull, Review};
use crate::policy::{Login, Permission, Team, by_scheme};

/// Nobody who writes a pull request chooses the answers, so a short digest will do.
const DIGEST_LENGTH: usize = 16;

/// Written as `wv_0_7-DIGEST`: a letter for each kind of question, and a number for each team.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Grounds {
    pub questions: Questions,
    pub answers: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Questions {
    pub access: Access,
    /// Whether the author is asked about, as one who may approve their own change.
    pub author: bool,
    pub releases: bool,
    /// By their place among all the teams that the policy names.
    pub teams: BTreeSet<usize>,
}

/// How much of each reviewer's access matters, least first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    #[default]
    Nothing,
    /// Only whether they may write, which a survey tells for no further request.
    Write,
    Level,
}

impl Questions {
    pub fn include(&mut self, other: &Self) {
        self.access = self.access.max(other.access);
        self.author |= other.author;
        self.releases |= other.releases;
        self.teams.extend(&other.teams);
    }
}

impl Grounds {
    pub fn parse(field: &str) -> Option<Self> {
        let (questions, answers) = field.split_once('-')?;
        let mut parts = questions.split('_');
        let letters = parts.next()?;
        let access = match (letters.contains('l'), letters.contains('w')) {
            (true, _) => Access::Level,
            (false, true) => Access::Write,
            (false, false) => Access::Nothing,
        };
        let teams = parts.map(|index| index.parse().ok()).collect::<Option<_>>()?;
        let questions =
            Questions { access, author: letters.contains('a'), releases: letters.contains('v'), teams };
        Some(Self { questions, answers: answers.to_owned() })
    }
}

impl fmt::Display for Grounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Questions { access, author, releases, teams } = &self.questions;
        let letters = [
            ('l', *access == Access::Level),
            ('w', *access == Access::Write),
            ('a', *author),
            ('v', *releases),
        ];
        for (letter, _) in letters.into_iter().filter(|(_, is_asked)| *is_asked) {
            write!(f, "{letter}")?;
        }
        teams.iter().try_for_each(|index| write!(f, "_{index}"))?;
        write!(f, "-{}", self.answers)
    }
}

impl<F: Forge> Bot<'_, F> {
    /// A digest of today's answers. `teams` are all that the policy names, and `may_push` is what is known already.
    pub(super) async fn answers(
        &self,
        questions: &Questions,
        group: &[(&Pull, &[Review])],
        teams: &BTreeSet<Team>,
        may_push: &BTreeMap<Login, bool>,
    ) -> Result<String> {
        let mut people = BTreeSet::new();
        for (pull, reviews) in group {
            people.extend(last_positions(reviews).into_iter().map(|review| review.by));
            if questions.author {
                people.insert(pull.author.clone());
            }
        }
        let access = async |login: &Login| {
            let level = async || self.permission(login).await.map_err(|failure| self.trouble(failure));
            Result::<String>::Ok(match (questions.access, may_push.get(login)) {
                (Access::Nothing, _) => String::new(),
                (Access::Write, Some(may_push)) => format!("{:?}", Some(may_push)),
                (Access::Write, None) => {
                    format!("{:?}", level().await?.map(|level| level >= Permission::Write))
                }
                (Access::Level, _) => format!("{:?}", level().await?),
            })
        };
        let mut answers = try_join_all(people.iter().map(access)).await?;
        for team in questions.teams.iter().filter_map(|&index| teams.iter().nth(index)) {
            let members = self.members(team).await?;
            answers.extend(people.iter().map(|login| members.contains(login).to_string()));
        }
        if let Some((pull, _)) = group.first().filter(|_| questions.releases) {
            let tags = self.with_objects(|objects| objects.remote_tags(pull.head))?;
            let versions = by_scheme(&tags).into_values().flatten();
            answers.extend(versions.map(|(_, tag)| format!("{} {}", tag.name, tag.commit)));
        }
        Ok(digest(answers)[..DIGEST_LENGTH].to_owned())
    }
}
