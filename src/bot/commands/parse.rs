//! Finding the commands in a comment, and reading them.

use clap::{CommandFactory, Parser};
use pulldown_cmark::{Event, Tag};

use crate::error::{Error, Result};
use crate::syntax::{Line, SizeInterval};
use crate::tensor::PrintArgs;

const PREFIX: &str = "/opgate";
/// In bytes.
const MAX_LINE: usize = 2000;

#[derive(Debug, Parser)]
#[command(
    name = "/opgate",
    no_binary_name = true,
    disable_help_subcommand = true,
    arg_required_else_help = false,
    term_width = 100
)]
pub(super) enum Command {
    /// List the commands
    Help,
    /// Check the pull request again
    Recheck,
    /// Say what a rule means, and who can approve it or how to avoid it
    Explain { rule: String },
    /// Show an operator or function on both sides, and what it pairs with
    Show { name: String },
    /// List the tensor files that are changed or tracked
    Tensors {
        /// Only those whose size is in this interval, such as >1MB
        #[arg(long, value_name = "INTERVAL")]
        size: Option<SizeInterval>,
    },
    /// Look into a .npy or .npz file, or compare two
    #[command(name = "print_tensor", aliases = ["pt", "tensor"], mut_arg("write_path", |arg| arg.hide(true)))]
    PrintTensor(Box<PrintArgs>),
}

/// The lines whose first word is `/opgate` in any case, but for those that a reader sees as quoted or as code, or
/// does not see.
pub(super) fn lines(body: &str) -> Vec<&str> {
    if !body.to_ascii_lowercase().contains(PREFIX) {
        return Vec::new();
    }
    let mut inert = pulldown_cmark::Parser::new(body)
        .into_offset_iter()
        .filter(|(event, _)| {
            matches!(
                event,
                Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::HtmlBlock)
                    | Event::Code(_)
                    | Event::InlineHtml(_)
            )
        })
        .map(|(_, range)| range)
        .peekable();
    let (mut found, mut start) = (Vec::new(), 0);
    for line in body.split_inclusive('\n') {
        let first_word = start + line.len() - line.trim_start().len();
        while inert.next_if(|range| range.end <= first_word).is_some() {}
        let is_command = line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(PREFIX));
        if is_command && !inert.peek().is_some_and(|range| range.contains(&first_word)) {
            found.push(line.trim());
        }
        start += line.len();
    }
    found
}

/// The inner error is clap's text for people: a mistake and the usage, or the help that was asked for.
pub(super) fn command(line: &str) -> Result<Result<Command, String>> {
    if line.len() > MAX_LINE {
        return Err(Error::new(format!("the command is longer than {MAX_LINE} bytes")));
    }
    let mut line: Line = line.get(PREFIX.len()..).unwrap_or_default().trim().parse()?;
    if line.redirect.is_some() {
        return Err(Error::new("a comment cannot write files").help("leave the `>` and the file out"));
    }
    // A phone's keyboard writes `/Opgate Recheck`. What follows may be a path, whose case matters.
    let Some(name) = line.words.first_mut() else { return Ok(Ok(Command::Help)) };
    name.make_ascii_lowercase();
    Ok(Command::command()
        .bin_name(PREFIX)
        .try_get_matches_from(line.words)
        .and_then(|matches| clap::FromArgMatches::from_arg_matches(&matches))
        .map_err(|error| error.render().to_string()))
}

/// Each command as it is written, and what it does.
pub(super) fn usages() -> Vec<(String, String)> {
    let mut root = Command::command().bin_name(PREFIX);
    root.build();
    let describe = |command: &mut clap::Command| {
        let usage = command.render_usage().to_string();
        (
            usage.trim_start_matches("Usage: ").to_owned(),
            command.get_about().map(ToString::to_string).unwrap_or_default(),
        )
    };
    root.get_subcommands_mut().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_line_that_reads_as_the_writer_s_own_is_a_command() {
        assert_eq!(lines("Thanks!\r\n/opgate recheck  \r\n/opgate\r\n"), ["/opgate recheck", "/opgate"]);
        assert_eq!(lines("> /opgate help\n> `x`\n\n/opgate recheck"), ["/opgate recheck"]);
        assert_eq!(
            lines("```\n/opgate help\n```\n/opgate pt a_b_c.npy[0, :]"),
            ["/opgate pt a_b_c.npy[0, :]"]
        );
        assert_eq!(lines("  /Opgate Recheck\nand\n\t/OPGATE help"), ["/Opgate Recheck", "/OPGATE help"]);
        for inert in [
            "```\n  /opgate help\n```",
            "try /opgate help",
            "/opgates help",
            "    /opgate help",
            "> quoted\n/opgate help",
            "````\n```\n/opgate help\n````",
            "~~~\n/opgate help",
            "`code\n/opgate help\n`",
            "<!--\n/opgate help\n-->",
            "<pre>\n\n/opgate help\n</pre>",
        ] {
            assert!(lines(inert).is_empty(), "{inert:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_comment_gives_whole_lines_that_can_be_read(body in "(/opgate |pt |tensors |--size |[-\n>`~ é\\[\\]'\"<a0:]){0,30}") {
            for line in lines(&body) {
                prop_assert!(body.lines().any(|whole| whole.trim() == line));
                let _ = command(line);
            }
        }
    }
}
