//! Gathers what an evaluation needs from the forge and from git, and no more, and runs it.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use super::Bot;
use super::change::Change;
use crate::error::{Error, Result};
use crate::evaluate::{Release, Request, Unknowns};
use crate::findings::Class;
use crate::forge::{self, Answer, FailureKind, Forge, Pull, Seen};
use crate::git::{CommitId, Revision};
use crate::policy::{
    ActivePolicy, Directory, Login, Metadata, Permission, Review, ReviewState, Reviewed, Team,
};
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
    release: Option<(String, CommitId)>,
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
            release: None,
        };
        if needs.commit_messages {
            self.read_messages(&mut facts, change.base, change.head).await?;
        }
        let mut verdict = self.evaluate(change, &facts);
        let breaks =
            |verdict: &Verdict| verdict.findings.iter().any(|one| one.finding.class() == Class::Breaking);
        if needs.tags && verdict.as_ref().is_ok_and(breaks) {
            facts.release = self.release(&change.policy)?;
            verdict = self.evaluate(change, &facts);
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
        let with_base = async |head| match self.merge_base(change.tips.target, head).await {
            // One old commit that the forge will not compare costs its approval, not the verdict.
            Err(failure) if failure.kind == FailureKind::Rejected => Ok((head, None)),
            base => Answer::Ok((head, base?)),
        };
        let bases = try_join_all(earlier.collect::<BTreeSet<_>>().into_iter().map(with_base)).await;
        let bases = bases.map_err(|failure| self.trouble(failure))?;
        // Each fetch lists all the forge's refs, so they are tried together first. A failure shows again below.
        let wanted: Vec<_> = bases.iter().filter_map(|&(head, base)| Some([base?, head])).collect();
        if wanted.len() > 1 {
            let _ = self.with_objects(|objects| objects.fetch(wanted.as_flattened()));
        }
        let mut reviewed = BTreeMap::new();
        let mut all_found = !positions.iter().any(|review| matches!(review.seen, Seen::Unknown(_)));
        for (head, base) in bases {
            let fetched = base.filter(|&base| {
                let fetched = self.with_objects(|objects| objects.fetch(&[base, head]));
                all_found &= fetched.is_ok();
                fetched.inspect_err(|error| tracing::warn!("{}", escape::line(&error.message))).is_ok()
            });
            let Some(base) = fetched else {
                reviewed.insert(head, Reviewed::Unavailable(format!("{} cannot be fetched", head.short())));
                continue;
            };
            if change.policy.needs().commit_messages {
                self.read_messages(facts, base, head).await?;
            }
            reviewed.insert(head, Reviewed::Commit { head, base });
        }
        facts.reviews.extend(positions.into_iter().map(|review| Review {
            by: review.by,
            state: review.state,
            reviewed: match review.seen {
                // What is not an approval holds whatever it was given on.
                _ if review.state != ReviewState::Approved => Reviewed::Head,
                Seen::Commit(commit) => reviewed.get(&commit).cloned().unwrap_or(Reviewed::Head),
                Seen::OtherTarget => Reviewed::OtherTarget,
                Seen::Unknown(why) => Reviewed::Unavailable(why),
            },
        }));
        Ok(all_found)
    }

    async fn read_messages(&self, facts: &mut Facts, base: CommitId, head: CommitId) -> Result<()> {
        let messages =
            self.forge.commit_messages(base, head).await.map_err(|failure| self.trouble(failure))?;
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

    fn release(&self, policy: &ActivePolicy) -> Result<Option<(String, CommitId)>> {
        self.with_objects(|objects| {
            let refs = objects.refs()?.iter();
            let tags: BTreeMap<_, _> =
                refs.filter_map(|(name, &commit)| Some((name.strip_prefix("refs/tags/")?, commit))).collect();
            let Some(&name) = policy.release_tags(tags.keys().copied()).first() else { return Ok(None) };
            let (name, commit) = (name.to_owned(), tags[name]);
            objects.fetch(&[commit])?;
            Ok(Some((name, commit)))
        })
    }

    fn evaluate(&self, change: &Change, facts: &Facts) -> Result<Verdict> {
        self.with_objects(|objects| {
            let repo = objects.repo()?;
            change.compared.evaluate(Request {
                repo,
                policy: &change.policy,
                base: change.base,
                head: &Revision::commit(repo, change.head)?,
                metadata: &facts.metadata,
                reviews: &facts.reviews,
                directory: &facts.directory,
                specs: None,
                release: facts
                    .release
                    .as_ref()
                    .map_or(Release::None, |(name, commit)| Release::Tag { name, commit: *commit }),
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
