//! Slash commands: which comments are owed an answer, and the answers.

mod parse;

use std::collections::BTreeSet;

use futures_util::future::try_join_all;

use super::gate::Snapshot;
use super::judge::{Change, Judgement};
use super::marker::Marker;
use super::reconcile::MAX_COMMENT;
use super::status::describe;
use super::{Bot, tensors};
use crate::error::{Error, Result};
use crate::findings::{self, Comparison, Shown};
use crate::forge::{Answer, Comment, Forge, Write};
use crate::git::{self, Revision};
use crate::policy::Permission;
use crate::report::escape::{clip, code, code_block, markdown};
use crate::report::rules;
use parse::Command;

/// How many commands of one comment are answered.
const MAX_COMMANDS: usize = 5;
/// How many comments one run answers. The next run takes the rest.
const MAX_REPLIES: usize = 20;
/// The most characters of plain text in one answer.
const MAX_ANSWER: usize = 30_000;

impl<F: Forge> Bot<'_, F> {
    /// Whichever event started the run: the run that a comment started may have been cancelled.
    pub(super) async fn unanswered<'r>(&self, read: &'r Snapshot) -> Answer<Vec<&'r Comment>> {
        // Any bot's reply will do, or a change of token would have every old command answered again.
        let marker = |comment: &Comment| {
            if comment.by_bot { Marker::of(&comment.body) } else { self.poster.marker(comment) }
        };
        let reply_to = |comment| if let Marker::Reply { to } = marker(comment)? { Some(to) } else { None };
        let answered: BTreeSet<u64> = read.comments.iter().filter_map(reply_to).collect();
        let mut due: Vec<_> =
            read.comments.iter().filter(|comment| !answered.contains(&comment.id)).collect();
        // Writers can edit anyone's comment, so an edited one may not be its author's word.
        due.retain(|comment| !comment.by_bot && !comment.edited && marker(comment).is_none());
        due.retain(|comment| !parse::lines(&comment.body).is_empty());

        let writers: BTreeSet<_> = due.iter().map(|comment| &comment.author).collect();
        let allowed = try_join_all(writers.into_iter().map(async |login| {
            let may = *login == read.pull.author || self.permission(login).await? >= Permission::Write;
            Answer::Ok(may.then_some(login))
        }));
        let allowed: BTreeSet<_> = allowed.await?.into_iter().flatten().collect();
        Ok(due.into_iter().filter(|comment| allowed.contains(&comment.author)).take(MAX_REPLIES).collect())
    }

    pub(super) async fn answer_commands(
        &self,
        read: &Snapshot,
        change: &Change,
        judged: &Judgement,
    ) -> Answer<()> {
        for comment in self.unanswered(read).await? {
            let lines = parse::lines(&comment.body);
            let mut text = String::new();
            for line in lines.iter().take(MAX_COMMANDS) {
                let answer = self.answer(line, change, judged).unwrap_or_else(|error| mistake(&error));
                let fits = text.len() + answer.len() < MAX_COMMENT - 2000;
                let answer =
                    if fits { &answer } else { "The answer does not fit here: ask for less at a time." };
                text += &format!("> {}\n\n{}\n\n", code(&clip(line, 100)), answer.trim_end());
            }
            if lines.len() > MAX_COMMANDS {
                text += &format!("Only the first {MAX_COMMANDS} commands of a comment are answered.");
            }
            let body = &Marker::Reply { to: comment.id }.on(&text);
            self.poster.post(Write::Comment { pull: &read.pull, body }).await?;
        }
        Ok(())
    }

    /// As Markdown.
    fn answer(&self, line: &str, change: &Change, judged: &Judgement) -> Result<String> {
        let command = match parse::command(line)? {
            Ok(command) => command,
            Err(usage) => return Ok(code_block("text", &usage) + "\n`/opgate help` lists the commands."),
        };
        let text = match command {
            Command::Help => return Ok(help()),
            Command::Recheck => {
                return Ok(format!("Checked again. {}", markdown(&describe(&judged.verdict))));
            }
            Command::Explain { rule } => explain(&rule, change)?,
            Command::Show { name } => self.compare(change, |comparison| show(comparison, &name))?,
            Command::Tensors { size } => {
                self.compare(change, |comparison| tensors::list_tensors(&comparison, size.as_ref()))?
            }
            Command::PrintTensor(args) => self
                .compare(change, |Comparison { base, head, .. }| tensors::print_tensor(&args, base, head))?,
        };
        Ok(code_block("text", &clip(&text, MAX_ANSWER)))
    }

    /// The change's two commits are all that a command can read.
    fn compare(
        &self,
        change: &Change,
        read: impl FnOnce(Comparison<'_>) -> Result<String>,
    ) -> Result<String> {
        self.with_objects(|objects| {
            let repo = objects.repo()?;
            let (base, head) = (&Revision::commit(repo, change.base)?, &Revision::commit(repo, change.head)?);
            let changes = &git::changes(base, head)?;
            read(Comparison { base, head, changes, settings: change.policy.sources(), specs: None })
        })
    }
}

fn help() -> String {
    let rows = parse::usages().into_iter().map(|(usage, about)| format!("| {} | {about} |\n", code(&usage)));
    format!(
        "| Command | What it does |\n|---|---|\n{}\nStart a line with one. The author and people with write access \
         may use them, and `--help` after one lists its options.",
        rows.collect::<String>()
    )
}

/// The summary names the policy's rules as well as the catalogue's, so people ask about both.
fn explain(name: &str, change: &Change) -> Result<String> {
    rules::explain(name).or_else(|unknown| {
        let rule = change.policy.rules().iter().find(|rule| rule.name == name).ok_or(unknown)?;
        let file = change.policy.path().unwrap_or("the policy");
        Ok(format!(
            "{name} is a rule of this repository, in {file}.\n{}",
            rule.why.as_deref().unwrap_or_default()
        ))
    })
}

fn show(comparison: Comparison<'_>, name: &str) -> Result<String> {
    let describe = |Shown { name, base, head, pairs_with }: Shown| {
        let side =
            |text: Option<String>| text.map_or("(none)".to_owned(), |text| text.replace('\n', "\n        "));
        let pairs = Vec::from_iter(pairs_with).join(", ");
        let pairs = if pairs.is_empty() { pairs } else { format!("  pairs with: {pairs}\n") };
        format!("{name}\n  base: {}\n  head: {}\n{pairs}", side(base), side(head))
    };
    let shown: Vec<_> = findings::show(comparison, name)?.into_iter().map(describe).collect();
    if shown.is_empty() {
        return Err(Error::new(format!("no operator or public name is called `{name}`, at base or at head"))
            .help("write an operator's name, or a dotted name such as `package.function`"));
    }
    Ok(shown.join("\n"))
}

fn mistake(error: &Error) -> String {
    let help = error.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    code_block("text", &clip(&format!("error: {error}{help}"), 2000))
}
