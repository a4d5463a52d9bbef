//! Slash commands: which comments are owed an answer, and the replies to them.

mod answers;
mod parse;

use std::collections::BTreeSet;

use futures_util::future::try_join_all;

use super::Bot;
use super::change::Change;
use super::judge::Judgement;
use super::marker::{Account, Marker};
use super::observe::Snapshot;
use super::plan::MAX_COMMENT;
use crate::forge::{Answer, Comment, Forge, Pull, Write};
use crate::policy::Permission;
use crate::report::escape::{clip, code};

/// How many commands of one comment are answered.
const MAX_COMMANDS: usize = 5;
/// How many comments one run answers. The next run takes the rest.
const MAX_REPLIES: usize = 20;

impl<F: Forge> Bot<'_, F> {
    /// Whichever event started the run: the run that a comment started may have been cancelled.
    pub(super) async fn unanswered<'r>(
        &self,
        pull: &Pull,
        comments: &'r [Comment],
        account: &Account,
    ) -> Answer<Vec<&'r Comment>> {
        // Any bot's reply will do, or a change of token would have every old command answered again.
        let marker = |comment: &Comment| {
            if comment.by_bot { Marker::of(&comment.body) } else { account.marker(comment) }
        };
        let reply_to = |comment| if let Marker::Reply { to } = marker(comment)? { Some(to) } else { None };
        let answered: BTreeSet<u64> = comments.iter().filter_map(reply_to).collect();
        let mut due: Vec<_> = comments.iter().filter(|comment| !answered.contains(&comment.id)).collect();
        // Writers can edit anyone's comment, so an edited one may not be its author's word.
        due.retain(|comment| !comment.by_bot && !comment.edited && marker(comment).is_none());
        due.retain(|comment| !parse::lines(&comment.body).is_empty());

        let writers: BTreeSet<_> = due.iter().map(|comment| &comment.author).collect();
        let allowed = try_join_all(writers.into_iter().map(async |login| {
            let may = *login == pull.author || self.permission(login).await? >= Some(Permission::Write);
            Answer::Ok(may.then_some(login))
        }));
        let allowed: BTreeSet<_> = allowed.await?.into_iter().flatten().collect();
        Ok(due.into_iter().filter(|comment| allowed.contains(&comment.author)).take(MAX_REPLIES).collect())
    }

    pub(super) async fn answer_commands(
        &self,
        read: &Snapshot,
        change: &Change<'_>,
        judged: &Judgement,
    ) -> Answer<()> {
        let mut replies = Vec::new();
        for comment in self.unanswered(&read.pull, &read.comments, &self.poster.account()).await? {
            let lines = parse::lines(&comment.body);
            let mut text = String::new();
            for line in lines.iter().take(MAX_COMMANDS) {
                let answer =
                    self.answer(line, change, judged).unwrap_or_else(|error| answers::mistake(&error));
                let fits = text.len() + answer.len() < MAX_COMMENT - 2000;
                let answer =
                    if fits { &answer } else { "The answer does not fit here: ask for less at a time." };
                text += &format!("> {}\n\n{}\n\n", code(&clip(line, 100)), answer.trim_end());
            }
            if lines.len() > MAX_COMMANDS {
                text += &format!("Only the first {MAX_COMMANDS} commands of a comment are answered.");
            }
            replies
                .push(Write::Comment { pull: &read.pull, body: Marker::Reply { to: comment.id }.on(&text) });
        }
        self.reply(&read.pull, &replies).await
    }
}
