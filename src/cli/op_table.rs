//! `opgate op-table`.

use std::path::PathBuf;

use super::generated::{Mode, log, switch};
use super::{Exit, Output};
use crate::error::Result;
use crate::generate::op_table::{self, Format, Request};

/// Write the table of a library's operators, from Arm Compute Library's headers, op YAML or registrations
#[derive(Debug, clap::Args)]
#[command(
    mut_args(|arg| if ["dump_xml", "debug"].contains(&arg.get_id().as_str()) { switch(arg) } else { arg }),
    after_help = "Examples:\n  opgate op-table --root ComputeLibrary --check\n  opgate op-table --format markdown --output docs/operators.md"
)]
pub(super) struct Args {
    /// The top folder of the library
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// [default: doxygen for Arm Compute Library, or else markdown]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The file to write [default: docs/user_guide/operator_list.dox for Arm's Doxygen table, or else stdout]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the Doxygen table instead of updating the library's page
    #[arg(long = "dump_xml", alias = "dump-xml")]
    dump_xml: bool,
    /// Log what is read
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    mode: Mode,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let Self { root, format, output, dump_xml: dump, debug, mode } = self;
        let request = Request { root, format, output, dump, use_own_page: mode.check || !dump };
        let trace = |text: std::fmt::Arguments<'_>| {
            if debug {
                log(&text.to_string());
            }
        };
        mode.carry_out(&op_table::plan(&request, trace)?, out)
    }
}
