//! `opgate docs`.

use std::path::PathBuf;

use super::generated::{Mode, switch};
use super::{Exit, Output};
use crate::error::Result;
use crate::generate::docs::{self, ClassOptions, Request, Selection};

/// Write Sphinx stubs for a Python package, without importing it
#[derive(Debug, clap::Args)]
#[command(
    mut_arg("to_multiple_files", switch),
    after_help = "Examples:\n  opgate docs --package src/mylib --output docs/api\n  opgate docs --package python/paddle --output_name fluid --module_name layers --output layers --to_multiple_files True"
)]
pub(super) struct Args {
    /// The package's folder
    #[arg(long, value_name = "DIR")]
    package: PathBuf,
    /// The folder to fill, or the file for one module on one page
    #[arg(long, value_name = "PATH")]
    output: PathBuf,
    /// The folder that --output is in
    #[arg(long = "output_dir", alias = "output-dir", value_name = "DIR")]
    output_dir: Option<String>,
    /// The module of the package that --module_name and --module_prefix are in
    #[arg(long = "output_name", alias = "output-name", value_name = "MODULE")]
    output_name: Option<String>,
    /// Document this module instead of the whole package; empty for the top one
    #[arg(long = "module_name", alias = "module-name", value_name = "MODULE")]
    module_name: Option<String>,
    /// The module to document its names under, if not their own
    #[arg(long = "module_prefix", alias = "module-prefix", value_name = "MODULE")]
    module_prefix: Option<String>,
    /// Document these submodules of it, a section or folder each
    #[arg(long, value_name = "NAME", num_args = 0..)]
    submodules: Option<Vec<String>>,
    /// Give each of the module's names a file of its own
    #[arg(long = "to_multiple_files", alias = "to-multiple-files")]
    to_multiple_files: bool,
    /// The options of `autoclass` under a prefix, as in 'mylib.nn=:members: :noindex:'; the first that fits counts
    #[arg(long, value_name = "PREFIX=OPTIONS")]
    autoclass: Vec<ClassOptions>,
    #[command(flatten)]
    mode: Mode,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Exit> {
        let names = [self.output_name, self.module_name, self.module_prefix];
        let selects = names.iter().any(Option::is_some) || self.submodules.is_some();
        let [parent, name, prefix] = names.map(Option::unwrap_or_default);
        let submodules = self.submodules.unwrap_or_default();
        let request = Request {
            package: self.package,
            output: PathBuf::from(self.output_dir.unwrap_or_default()).join(self.output),
            selection: selects.then_some(Selection {
                parent,
                name,
                prefix,
                submodules,
                page_per_name: self.to_multiple_files,
            }),
            class_options: self.autoclass,
        };
        self.mode.carry_out(&docs::plan(&request)?, out)
    }
}
