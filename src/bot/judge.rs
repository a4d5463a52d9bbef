//! Gathers what an evaluation needs from the forge and from git, and no more, and runs it.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use super::Bot;
use super::change::Change;
use crate::error::{Error, ErrorKind, Result};
use crate::evaluate::{Request, Unknowns};
use crate::forge::{self, Answer, FailureKind, Forge, Pull, Seen};
use crate::git::{CommitId, MergeBases, Revision};
use crate::policy::{Directory, Login, Metadata, Permission, Review, ReviewState, Reviewed, Team};
use crate::report::escape;
use crate::verdict::{Outcome, Verdict};

pub(super) struct Judgement {
    pub verdict: Result<Verdict>,
    /// Whether it follows from the change alone. If the forge or the network had a part, the next run may differ.
    pub is_final: bool,
}

impl Judgement {
    pub fn failed(error: Error) -> Self {
        Self { verdict: Err(error), is_final: false }
    }
}

/// All that an evaluation takes apart from the change.
struct Facts {
    metadata: Metadata,
    directory: Directory,
    reviews: Vec<Review>,
}

impl<F: Forge> Bot<'_, F> {
    /// Judges a change under a pull request's metadata and reviews. Its commits must have been fetched.
    pub(super) async fn judge(&self, change: &Change, pull: &Pull, reviews: &[forge::Review]) -> Judgement {
        self.try_judge(change, pull, reviews).await.unwrap_or_else(Judgement::failed)
    }

    /// Evaluates first as if nobody had reviewed. What fires then says what else is worth a request.
    async fn try_judge(&self, change: &Change, pull: &Pull, reviews: &[forge::Review]) -> Result<Judgement> {
        let needs = change.policy.needs();
        let mut facts = Facts {
            metadata: metadata(pull),
            directory: Directory {
                teams: needs.teams.into_iter().map(|team| (team, BTreeSet::new())).collect(),
                permissions: [(pull.author.clone(), Permission::None)].into(),
            },
            reviews: Vec::new(),
        };
        if needs.commit_messages {
            self.read_messages(&mut facts, &change.bases, change.head).await?;
        }
        let verdict = self.evaluate(change, &facts);
        if verdict
            .as_ref()
            .is_err_and(|error| matches!(error.kind, ErrorKind::Repository | ErrorKind::Remote))
        {
            return Ok(Judgement { verdict, is_final: false });
        }
        let parts =
            || verdict.iter().flat_map(|verdict| &verdict.requirements).flat_map(|fired| &fired.parts);
        if parts().next().is_none() {
            return Ok(Judgement { verdict, is_final: true });
        }

        let mut positions = last_positions(reviews);
        let mut people: Vec<Login> = positions.iter().map(|review| review.by.clone()).collect();
        people.extend(Some(pull.author.clone()).filter(|author| change.policy.self_approves(author)));
        let teams: BTreeSet<&Team> = parts().flat_map(|part| &part.teams).collect();
        let asks_permission =
            parts().any(|part| part.permission.is_some() || (part.users.is_empty() && part.teams.is_empty()));
        let permissions = people.iter().map(|login| async move {
            let permission =
                if asks_permission { self.permission(login).await? } else { Some(Permission::None) };
            Ok((login.clone(), permission))
        });
        let approvals: Vec<_> =
            positions.iter_mut().filter(|review| review.state == ReviewState::Approved).collect();
        let trace = async {
            if approvals.is_empty() { Ok(()) } else { self.forge.trace_approvals(pull, approvals).await }
        };
        let (teams, about_people) =
            tokio::join!(try_join_all(teams.into_iter().map(|team| self.team(team))), async {
                tokio::try_join!(try_join_all(permissions), trace).map_err(|failure| self.trouble(failure))
            });
        facts.directory.teams.extend(teams?);
        let known = about_people?.0.into_iter().filter_map(|(login, level)| Some((login, level?)));
        facts.directory.permissions = known.collect();
        if people.is_empty() {
            return Ok(Judgement { verdict, is_final: true });
        }

        let all_found = self.add_reviews(&mut facts, change, positions).await?;
        let verdict = self.evaluate(change, &facts);
        let passed = verdict.as_ref().is_ok_and(|verdict| verdict.outcome == Outcome::Pass);
        Ok(Judgement { verdict, is_final: all_found || passed })
    }

    /// Finds and fetches what each approval was given on. Tells whether all were found.
    async fn add_reviews(
        &self,
        facts: &mut Facts,
        change: &Change,
        positions: Vec<forge::Review>,
    ) -> Result<bool> {
        let earlier = positions.iter().filter_map(|review| match review.seen {
            Seen::Commit(commit) if review.state == ReviewState::Approved && commit != change.head => {
                Some(commit)
            }
            _ => None,
        });
        let with_base = async |head| match self.merge_bases(change.tips.target, head).await {
            // One old commit that the forge will not compare costs its approval, not the verdict.
            Err(failure) if failure.kind == FailureKind::Rejected => Ok((head, None)),
            base => Answer::Ok((head, base?)),
        };
        let bases = try_join_all(earlier.collect::<BTreeSet<_>>().into_iter().map(with_base)).await;
        let bases = bases.map_err(|failure| self.trouble(failure))?;
        // Each fetch lists all the forge's refs, so they are tried together first. A failure shows again below.
        let with_head = |bases: &MergeBases, head| [bases.all(), &[head]].concat();
        let wanted: Vec<_> =
            bases.iter().filter_map(|(head, bases)| Some(with_head(bases.as_ref()?, *head))).collect();
        if wanted.len() > 1 {
            let _ = self.with_objects(|objects| objects.fetch(&wanted.concat()));
        }
        let mut reviewed = BTreeMap::new();
        let mut all_found = !positions.iter().any(|review| matches!(review.seen, Seen::Unknown(_)));
        for (head, bases) in bases {
            let fetched = bases.filter(|bases| {
                let fetched = self.with_objects(|objects| objects.fetch(&with_head(bases, head)));
                all_found &= fetched.is_ok();
                fetched.inspect_err(|error| tracing::warn!("{}", escape::line(&error.message))).is_ok()
            });
            let Some(bases) = fetched else {
                reviewed.insert(head, Reviewed::Unavailable(format!("{} cannot be fetched", head.short())));
                continue;
            };
            if change.policy.needs().commit_messages {
                self.read_messages(facts, &bases, head).await?;
            }
            reviewed.insert(head, Reviewed::Commit { head, bases });
        }
        facts.reviews.extend(positions.into_iter().map(|review| Review {
            by: review.by,
            state: review.state,
            reviewed:
                match review.seen {
                    // What is not an approval holds whatever it was given on.
                    _ if review.state != ReviewState::Approved => Reviewed::Head,
                    Seen::Commit(commit) if commit == change.head => Reviewed::Head,
                    Seen::Commit(commit) => {
                        reviewed.get(&commit).cloned().unwrap_or_else(|| {
                            Reviewed::Unavailable(format!("{} was not read", commit.short()))
                        })
                    }
                    Seen::OtherTarget => Reviewed::OtherTarget,
                    Seen::Unknown(why) => Reviewed::Unavailable(why),
                },
        }));
        Ok(all_found)
    }

    async fn read_messages(&self, facts: &mut Facts, bases: &MergeBases, head: CommitId) -> Result<()> {
        let mut messages = Vec::new();
        for &base in bases.all() {
            let commits = self.forge.commits(base, head).await.map_err(|failure| self.trouble(failure))?;
            messages.extend(commits.into_iter().map(|commit| commit.message));
        }
        facts.metadata.commit_messages.insert(head, messages);
        Ok(())
    }

    async fn team(&self, team: &Team) -> Result<(Team, BTreeSet<Login>)> {
        match self.forge.team_members(team).await {
            Ok(members) => Ok((team.clone(), members)),
            Err(failure) if failure.is_refusal() => Err(Error::new(format!(
                "the team `{team}` cannot be read with this token ({})",
                failure.message
            ))
            .help("check its name and use a token that may read members, or list the people under `groups`")),
            Err(failure) => Err(self.trouble(failure)),
        }
    }

    fn evaluate(&self, change: &Change, facts: &Facts) -> Result<Verdict> {
        self.with_objects(|objects| {
            let repo = objects.repo()?;
            change.compared.evaluate(Request {
                repo,
                policy: &change.policy,
                policy_home: change.policy_home,
                target: change.tips.target,
                bases: &change.bases,
                head: &Revision::commit(repo, change.head)?,
                metadata: &facts.metadata,
                reviews: &facts.reviews,
                directory: &facts.directory,
                specs: None,
                history: objects,
                unknowns: Unknowns::Refused,
            })
        })
    }
}

fn metadata(pull: &Pull) -> Metadata {
    Metadata {
        title: Some(pull.title.clone()),
        body: Some(pull.body.clone()),
        labels: Some(pull.labels.clone()),
        author: Some(pull.author.clone()),
        branch: Some(pull.target.clone()),
        ..Metadata::default()
    }
}

/// Each person's last review, unless it was dismissed. The others can have no effect, so they cost no request.
fn last_positions(reviews: &[forge::Review]) -> Vec<forge::Review> {
    let mut seen = BTreeSet::new();
    let last = reviews.iter().rev().filter(|review| seen.insert(&review.by));
    let mut positions: Vec<_> =
        last.filter(|review| review.state != ReviewState::Dismissed).cloned().collect();
    positions.reverse();
    positions
}
