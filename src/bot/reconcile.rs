//! Brings a pull request's comments and review requests into line with a verdict, in as few writes as that takes.

use std::collections::BTreeSet;

use super::Bot;
use super::gate::Snapshot;
use super::judge::Judgement;
use super::marker::{self, Marker, same_body};
use crate::findings::Class;
use crate::forge::{Answer, Comment, FailureKind, Forge, Write};
use crate::policy::{Login, Team};
use crate::report::{self, Summary, escape};
use crate::verdict::Verdict;

/// In bytes. GitHub takes 65,536 characters, and the marker needs some of them.
pub(super) const MAX_COMMENT: usize = 60_000;
/// How many users and teams are asked to review one pull request. GitHub allows no more.
const MAX_REQUESTS: usize = 15;

const FOOTER: &str = "Comment `/opgate recheck` to check again, or `/opgate help` for more.";

impl<F: Forge> Bot<'_, F> {
    /// `is_settled` says that an earlier run posted this very verdict in full.
    pub(super) async fn reconcile(
        &self,
        read: &Snapshot,
        judged: &Judgement,
        is_settled: bool,
    ) -> Answer<()> {
        let (mut existing, mut asked) = (None, BTreeSet::new());
        let mut answered = BTreeSet::new();
        for comment in &read.comments {
            match self.poster.marker(comment) {
                Some(Marker::Summary { asked: names }) if existing.is_none() => {
                    (existing, asked) = (Some(comment), names)
                }
                Some(Marker::Reply { to }) if answered.insert(to) => {}
                // Two runs at once may both have written one.
                Some(Marker::Summary { .. } | Marker::Reply { .. }) => {
                    self.poster.post(Write::Delete { pull: &read.pull, comment }).await?;
                }
                _ => {}
            }
        }
        let verdict = match &judged.verdict {
            Ok(verdict) => verdict,
            // A passing fault is worth no comment of its own, but an earlier verdict must not stand.
            Err(_) if existing.is_none() && !judged.is_final => return Ok(()),
            Err(error) => {
                return self.set_summary(read, existing, asked, &report::error_comment(error)).await;
            }
        };
        if existing.is_none() && is_clean(verdict) {
            return Ok(());
        }
        let files_url = self.forge.files_url();
        let options =
            Summary { limit: Some(MAX_COMMENT), files_url: files_url.as_deref(), footer: Some(FOOTER) };
        let text = report::summary(verdict, &options);
        let is_settled =
            is_settled && existing.is_some_and(|comment| same_body(marker::text(&comment.body), &text));
        let summary = async {
            let requested = self.request_reviews(read, verdict, &mut asked).await;
            self.set_summary(read, existing, asked, &text).await.and(requested)
        };
        let inline =
            async { if is_settled { Ok(()) } else { self.reconcile_inline(&read.pull, verdict).await } };
        let (summary, inline) = tokio::join!(summary, inline);
        summary.and(inline)
    }

    async fn set_summary(
        &self,
        read: &Snapshot,
        existing: Option<&Comment>,
        asked: BTreeSet<String>,
        text: &str,
    ) -> Answer<()> {
        let (pull, body) = (&read.pull, &Marker::Summary { asked }.on(text));
        match existing {
            Some(comment) if same_body(&comment.body, body) => Ok(()),
            Some(comment) => self.poster.post(Write::Edit { pull, comment, body }).await,
            None => self.poster.post(Write::Comment { pull, body }).await,
        }
    }

    /// Asks those who could give a missing approval, and adds them to `asked`, even if they cannot be asked.
    async fn request_reviews(
        &self,
        read: &Snapshot,
        verdict: &Verdict,
        asked: &mut BTreeSet<String>,
    ) -> Answer<()> {
        let pull = &read.pull;
        let unmet = verdict.requirements.iter().filter(|fired| !fired.satisfied && !pull.draft);
        let (mut users, mut teams) = (Vec::<Login>::new(), Vec::<Team>::new());
        let mut now_asked = asked.clone();
        let mut is_new =
            |name: &str| now_asked.len() < MAX_REQUESTS && now_asked.insert(marker::listed(name));
        for part in unmet.flat_map(|fired| &fired.parts).filter(|part| part.approved_by.len() < part.needed) {
            for user in part.users.iter().filter(|&user| *user != pull.author && is_new(user.as_str())) {
                let knows = pull.requested_users.contains(user)
                    || read.reviews.iter().any(|review| review.by == *user);
                if !knows
                    && (part.permission.is_none()
                        || self.permission(user).await?.is_none_or(|has| Some(has) >= part.permission))
                {
                    users.push(user.clone());
                }
            }
            let unasked = part
                .teams
                .iter()
                .filter(|&team| is_new(team.as_str()) && !pull.requested_teams.contains(team));
            teams.extend(unasked.cloned());
        }
        let ask = async |users: &[Login], teams: &[Team]| match self
            .poster
            .post(Write::RequestReviews { pull, users, teams })
            .await
        {
            Err(failure) if failure.kind == FailureKind::Rejected => {
                tracing::warn!("{}", escape::line(&failure.message));
                Ok(false)
            }
            other => other.map(|()| true),
        };
        // One name that cannot be asked, such as someone who is no collaborator, sinks the whole request.
        let count = users.len() + teams.len();
        if count > 0 && !ask(&users, &teams).await? && count > 1 {
            for user in users.chunks(1) {
                ask(user, &[]).await?;
            }
            for team in teams.chunks(1) {
                ask(&[], team).await?;
            }
        }
        *asked = now_asked;
        Ok(())
    }
}

/// Additions, annotations and docstrings are not worth a notification.
fn is_clean(verdict: &Verdict) -> bool {
    let is_notable = |class: Class| class.needs_approval() || class == Class::Data;
    verdict.requirements.is_empty()
        && verdict.notices.is_empty()
        && verdict.policy_errors.is_empty()
        && !verdict.findings.iter().any(|judged| is_notable(judged.finding.class()))
}
