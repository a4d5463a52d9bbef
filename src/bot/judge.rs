//! Gathers what an evaluation needs from the forge and from git, and no more, and runs it.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use super::Bot;
use super::change::{Change, commits_to_read};
use super::grounds::{Access, Questions};
use crate::error::{Error, ErrorKind, Result};
use crate::evaluate::{Request, Unknowns};
use crate::forge::{self, FailureKind, Forge, Pull, Seen};
use crate::git::{CommitId, MergeBases, Revision};
use crate::policy::{
    Directory, Login, Metadata, Permission, Review, ReviewSettings, ReviewState, Reviewed, Team,
};
use crate::report::escape;
use crate::verdict::{Outcome, Part, Verdict};

pub(super) struct Judgement {
    pub verdict: Result<Verdict>,
    /// Whether it follows from the change and the answers to `questions`. If not, the next run may differ.
    pub is_final: bool,
    pub questions: Questions,
    /// Whether the people who are named as needed were chosen on all that should have been known.
    pub has_sure_names: bool,
    /// Whether an approved commit could not be fetched, so that its approval may yet count.
    pub lacks_commits: bool,
    pub settings: ReviewSettings,
}

impl Judgement {
    pub fn failed(error: Error) -> Self {
        Self::new(Err(error), false, Questions::default())
    }

    fn new(verdict: Result<Verdict>, is_final: bool, questions: Questions) -> Self {
        Self {
            verdict,
            is_final,
            questions,
            has_sure_names: true,
            lacks_commits: false,
            settings: ReviewSettings::default(),
        }
    }

    /// Whether a review could alter it.
    pub fn heeds_reviews(&self) -> bool {
        !self.verdict.as_ref().is_ok_and(|verdict| verdict.requirements.is_empty())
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
    pub(super) async fn judge(
        &self,
        change: &Change<'_>,
        pull: &Pull,
        reviews: &[forge::Review],
    ) -> Judgement {
        let mut judged = self.try_judge(change, pull, reviews).await.unwrap_or_else(Judgement::failed);
        judged.settings = change.rules.policy.review();
        if let Ok(verdict) = &mut judged.verdict {
            judged.has_sure_names = self.name_reviewers(verdict, &pull.author).await;
        }
        judged
    }

    /// Evaluates first as if nobody had reviewed. What fires then says what else is worth a request.
    async fn try_judge(
        &self,
        change: &Change<'_>,
        pull: &Pull,
        reviews: &[forge::Review],
    ) -> Result<Judgement> {
        let (policy, mut questions) = (&change.rules.policy, Questions::default());
        let needs = policy.needs();
        let mut facts = Facts {
            metadata: metadata(pull),
            directory: Directory {
                teams: needs.teams.iter().map(|team| (team.clone(), BTreeSet::new())).collect(),
                permissions: [(pull.author.clone(), Permission::None)].into(),
            },
            reviews: Vec::new(),
        };
        if needs.commit_messages {
            self.read_messages(&mut facts, &change.bases, change.head).await?;
        }
        let verdict = self.evaluate(change, &facts);
        if verdict.as_ref().is_err_and(may_pass) {
            return Ok(Judgement::new(verdict, false, questions));
        }
        questions.releases = policy.released().is_some() && verdict.as_ref().ok().is_none_or(has_a_break);
        let parts: Vec<&Part> =
            verdict.iter().flat_map(|verdict| &verdict.requirements).flat_map(|fired| &fired.parts).collect();
        if parts.is_empty() {
            return Ok(Judgement::new(verdict, true, questions));
        }

        let mut positions = last_positions(reviews);
        let mut people: Vec<Login> = positions.iter().map(|review| review.by.clone()).collect();
        questions.author = policy.self_approves(&pull.author);
        if questions.author {
            people.push(pull.author.clone());
        }
        let teams: BTreeSet<&Team> = parts.iter().flat_map(|part| &part.teams).collect();
        let access = parts.iter().map(|part| access_asked_by(part)).max().unwrap_or_default();
        let permissions = people.iter().map(async |login| match access {
            Access::Nothing => Ok((login.clone(), Some(Permission::None))),
            _ => Ok((login.clone(), self.permission(login).await?)),
        });
        let approvals: Vec<_> =
            positions.iter_mut().filter(|review| review.state == ReviewState::Approved).collect();
        let trace = async {
            if approvals.is_empty() { Ok(()) } else { self.forge.trace_approvals(pull, approvals).await }
        };
        let members =
            teams.iter().map(async |&team| Ok::<_, Error>((team.clone(), self.members(team).await?)));
        let (members, about_people) = tokio::join!(try_join_all(members), async {
            tokio::try_join!(try_join_all(permissions), trace).map_err(|failure| self.trouble(failure))
        });
        facts.directory.teams.extend(members?);
        let known = about_people?.0.into_iter().filter_map(|(login, level)| Some((login, level?)));
        facts.directory.permissions = known.collect();
        if people.is_empty() {
            return Ok(Judgement::new(verdict, true, questions));
        }
        questions.access = access;
        questions.teams = needs
            .teams
            .iter()
            .enumerate()
            .filter(|(_, team)| teams.contains(team))
            .map(|(index, _)| index)
            .collect();

        let all_traced = !positions.iter().any(|review| matches!(review.seen, Seen::Unknown(_)));
        let all_fetched = self.add_reviews(&mut facts, change, positions).await?;
        let verdict = self.evaluate(change, &facts);
        let passed = verdict.as_ref().is_ok_and(|verdict| verdict.outcome == Outcome::Pass);
        let is_final = ((all_traced && all_fetched) || passed) && !verdict.as_ref().is_err_and(may_pass);
        Ok(Judgement { lacks_commits: !all_fetched, ..Judgement::new(verdict, is_final, questions) })
    }

    /// Finds and fetches what each approval was given on. Tells whether no fetch failed.
    async fn add_reviews(
        &self,
        facts: &mut Facts,
        change: &Change<'_>,
        positions: Vec<forge::Review>,
    ) -> Result<bool> {
        // The tip that an approved change was measured from, and its head, unless that is the change as it is now.
        let earlier = |review: &forge::Review| match (review.state, &review.seen) {
            (ReviewState::Approved, &Seen::Commit(head)) if head != change.head => Some((change.onto, head)),
            (ReviewState::Approved, &Seen::Layer { head, below }) => Some((below, head)),
            _ => None,
        };
        let pairs = Vec::from_iter(positions.iter().filter_map(earlier).collect::<BTreeSet<_>>());
        let mut bases = Vec::new();
        for answer in self.merge_bases(&pairs, async {}).await {
            bases.push(match answer {
                // One old commit that the forge will not compare costs its approval, not the verdict.
                Err(failure) if failure.kind == FailureKind::Rejected => None,
                answer => answer.map_err(|failure| self.trouble(failure))?,
            });
        }
        // Each fetch lists all the forge's refs, so they are tried together first. A failure shows again below.
        let with_head = |bases: &MergeBases, head| commits_to_read(std::slice::from_ref(bases), head);
        let wanted: Vec<_> = pairs
            .iter()
            .zip(&bases)
            .filter_map(|((_, head), bases)| Some(with_head(bases.as_ref()?, *head)))
            .collect();
        if wanted.len() > 1 {
            let _ = self.with_objects(|objects| objects.fetch(&wanted.concat()));
        }
        let mut reviewed = BTreeMap::new();
        let mut all_fetched = true;
        for (pair @ (_, head), bases) in pairs.into_iter().zip(bases) {
            let fetched = bases.filter(|bases| {
                let fetched = self.with_objects(|objects| objects.fetch(&with_head(bases, head)));
                all_fetched &= fetched.is_ok();
                fetched.inspect_err(|error| tracing::warn!("{}", escape::line(&error.message))).is_ok()
            });
            let Some(bases) = fetched else { continue };
            if change.rules.policy.needs().commit_messages && head != change.head {
                self.read_messages(facts, &bases, head).await?;
            }
            reviewed.insert(pair, Reviewed::Commit { head, bases });
        }
        for review in positions {
            let reviewed = match (earlier(&review), review.seen) {
                (Some(pair @ (_, head)), _) => reviewed
                    .get(&pair)
                    .cloned()
                    .unwrap_or_else(|| Reviewed::Unavailable(format!("{} cannot be fetched", head.short()))),
                // What is not an approval holds whatever it was given on.
                _ if review.state != ReviewState::Approved => Reviewed::Head,
                (None, Seen::Commit(commit)) if commit == change.head => Reviewed::Head,
                (None, Seen::OtherTarget) => Reviewed::OtherTarget,
                (None, Seen::Unknown(why)) => Reviewed::Unavailable(why),
                (None, _) => Reviewed::Unavailable("its commit was not read".to_owned()),
            };
            facts.reviews.push(Review { by: review.by, state: review.state, reviewed });
        }
        Ok(all_fetched)
    }

    async fn read_messages(&self, facts: &mut Facts, bases: &MergeBases, head: CommitId) -> Result<()> {
        let mut messages = Vec::new();
        for &base in bases.all() {
            let listed = match self.forge.commits(base, head).await {
                Ok(commits) => Ok(commits.into_iter().map(|commit| commit.message).collect()),
                Err(failure) => {
                    self.ask_history(failure, [base, head], |objects| objects.commit_messages(base, head))
                }
            };
            messages.extend(listed.map_err(|failure| self.trouble(failure))?);
        }
        facts.metadata.commit_messages.insert(head, messages);
        Ok(())
    }

    fn evaluate(&self, change: &Change<'_>, facts: &Facts) -> Result<Verdict> {
        self.with_objects(|objects| {
            let repo = objects.repo()?;
            change.compared.evaluate(Request {
                repo,
                policy: &change.rules.policy,
                policy_home: change.rules.home,
                target: change.target,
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

/// Whether the fault is the network's or git's, so that the next run may not meet it.
pub(super) fn may_pass(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Repository | ErrorKind::Remote)
}

/// Only then are releases looked at.
fn has_a_break(verdict: &Verdict) -> bool {
    verdict.findings.iter().any(|judged| judged.finding.class().needs_approval())
}

fn access_asked_by(part: &Part) -> Access {
    match part.permission {
        Some(Permission::Write) => Access::Write,
        Some(_) => Access::Level,
        None if part.is_open_to_anyone() => Access::Write,
        None => Access::Nothing,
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
pub(super) fn last_positions(reviews: &[forge::Review]) -> Vec<forge::Review> {
    let mut seen = BTreeSet::new();
    let last = reviews.iter().rev().filter(|review| seen.insert(&review.by));
    let mut positions: Vec<_> =
        last.filter(|review| review.state != ReviewState::Dismissed).cloned().collect();
    positions.reverse();
    positions
}
