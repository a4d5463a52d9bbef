//! `opgate error-table`.

use std::path::PathBuf;
use std::time::Duration;

use super::generated::Mode;
use super::{Exit, Output};
use crate::error::Result;
use crate::generate::error_table::{self, Format, Request, Schema};

/// Write the meanings of NVIDIA's error codes, from documentation pages or C headers
#[derive(Debug, clap::Args)]
#[command(
    disable_version_flag = true,
    after_help = "Examples:\n  opgate error-table -v 100,-1 -u saved/cuda-10.0.html,/usr/local/cuda/include/driver_types.h\n  opgate error-table --schema external -u driver_types.h,curand.h --check"
)]
pub(super) struct Args {
    /// Each source's CUDA version: ten times the release, or -1 for the latest [default: -1]
    #[arg(short = 'v', long = "version", value_name = "VERSION,...", value_delimiter = ',', allow_hyphen_values = true, value_parser = error_table::parse_version)]
    versions: Vec<i32>,
    /// URLs, saved pages or C headers
    #[arg(short = 'u', long = "url", value_name = "SOURCE,...", value_delimiter = ',', required = true)]
    sources: Vec<String>,
    /// Which of Paddle's files to make
    #[arg(long, value_enum, default_value_t)]
    schema: Schema,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The file to write [default: the schema's file name for protobuf, or else stdout]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The time that each download may take
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    #[command(flatten)]
    mode: Mode,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let Self { versions, sources, schema, format, output, timeout, mode } = self;
        let request =
            Request { sources, versions, schema, format, output, timeout: Duration::from_secs(timeout) };
        mode.carry_out(&error_table::plan(&request)?, out)
    }
}
