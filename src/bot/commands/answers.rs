//! What each command is answered with.

use super::parse::{self, Command};
use crate::bot::change::Change;
use crate::bot::judge::Judgement;
use crate::bot::status::describe;
use crate::bot::{Bot, tensors};
use crate::error::{Error, Result};
use crate::findings::{self, Comparison, Shown};
use crate::forge::Forge;
use crate::git::{self, Revision};
use crate::report::escape::{clip, code, code_block, markdown};
use crate::report::rules;

/// The most characters of plain text in one answer.
const MAX_ANSWER: usize = 30_000;

impl<F: Forge> Bot<'_, F> {
    /// As Markdown.
    pub(super) fn answer(&self, line: &str, change: &Change<'_>, judged: &Judgement) -> Result<String> {
        let command = match parse::command(line)? {
            Ok(command) => command,
            Err(usage) => return Ok(code_block("text", &usage) + "\n`/opgate help` lists the commands."),
        };
        let text = match command {
            Command::Help => return Ok(help()),
            Command::Recheck => {
                return Ok(format!("Checked again. {}", markdown(&describe(&judged.verdict))));
            }
            Command::Explain { rule } => rules::explain_under(&change.rules.policy, &rule)?,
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
        change: &Change<'_>,
        read: impl FnOnce(Comparison<'_>) -> Result<String>,
    ) -> Result<String> {
        self.with_objects(|objects| {
            let repo = objects.repo()?;
            let (base, head) =
                (&Revision::commit(repo, change.bases.first())?, &Revision::commit(repo, change.head)?);
            let changes = &git::changes(base, head)?;
            let home = Revision::commit(repo, change.rules.home)?;
            let sources = &change.rules.policy.sources_of(&home, [base, head], changes)?.sources;
            read(Comparison { base, head, changes, sources, specs: None })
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

pub(super) fn mistake(error: &Error) -> String {
    let help = error.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    code_block("text", &clip(&format!("error: {error}{help}"), 2000))
}
