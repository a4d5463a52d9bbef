//! The flags `--format` and `--output`: which reports to write, and where.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueEnum};

use super::Output;
use crate::error::Result;
use crate::files;
use crate::report::{self, Format};
use crate::verdict::Verdict;

/// A report with no file goes to standard output.
#[derive(Debug, Clone)]
pub(super) struct Reports(Vec<(Format, Option<PathBuf>)>);

impl Reports {
    /// Files come first, so that no verdict is printed by a run that then fails.
    pub fn write(&self, verdict: &Verdict, out: &mut Output) -> Result<()> {
        self.write_files(verdict)?;
        self.printed().map_or(Ok(()), |format| out.write(report::render(verdict, format, out.wants_colour())))
    }

    pub fn write_files(&self, verdict: &Verdict) -> Result<()> {
        for (format, file) in self.0.iter().filter_map(|(format, file)| Some((format, file.as_ref()?))) {
            files::replace(file, report::render(verdict, *format, false))?;
        }
        Ok(())
    }

    /// The one that goes to standard output.
    pub fn printed(&self) -> Option<Format> {
        self.0.iter().find(|(_, file)| file.is_none()).map(|(format, _)| *format)
    }
}

fn format_names() -> String {
    let names = Format::value_variants().iter().filter_map(Format::to_possible_value);
    names.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", ")
}

fn parse_format(text: &str) -> Result<(Format, Option<PathBuf>), String> {
    let (name, file) = text.split_once('=').map_or((text, None), |(name, file)| (name, Some(file.into())));
    Ok((Format::from_str(name, true).map_err(|_| format!("the formats are {}", format_names()))?, file))
}

impl clap::Args for Reports {
    fn augment_args(command: Command) -> Command {
        let repeated = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
        let formats = format!("One of {}; repeat it for several reports [default: text]", format_names());
        command
            .arg(repeated("format").value_name("FORMAT[=FILE]").value_parser(parse_format).help(formats))
            .arg(
                repeated("output")
                    .short('o')
                    .value_name("FILE")
                    .value_parser(clap::value_parser!(PathBuf))
                    .help("Write the report of the --format before it to this file"),
            )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Reports {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let usage = |message: &str| clap::Error::raw(ErrorKind::ArgumentConflict, message);
        let mut reports = in_order::<(Format, Option<PathBuf>)>(matches, "format");
        if reports.is_empty() {
            reports.push((0, (Format::Text, None)));
        }
        let outputs = in_order::<PathBuf>(matches, "output");
        let mut open: Vec<_> = reports.iter_mut().filter(|(_, (_, file))| file.is_none()).collect();
        let one_each = outputs.len() == open.len();
        for (position, path) in outputs {
            let before = open.iter().rposition(|(format, _)| *format < position);
            let index = if one_each { Some(0) } else { before };
            let (_, (_, file)) =
                open.remove(index.ok_or_else(|| usage("each --output needs a --format before it"))?);
            *file = Some(path);
        }
        let reports =
            reports.into_iter().map(|(_, (format, file))| (format, file.filter(|file| file != "-")));
        let reports: Vec<_> = reports.collect();
        if (1..reports.len()).any(|at| reports[..at].iter().any(|(_, file)| *file == reports[at].1)) {
            return Err(usage(
                "two reports would go to one place: give each its own, as in --format sarif=FILE",
            ));
        }
        Ok(Self(reports))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|reports| *self = reports)
    }
}

/// A flag's values, each with its position on the command line.
fn in_order<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, flag: &str) -> Vec<(usize, T)> {
    let values = matches.get_many::<T>(flag).into_iter().flatten().cloned();
    matches.indices_of(flag).into_iter().flatten().zip(values).collect()
}
