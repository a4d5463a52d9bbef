//! The flags of `opgate tensor`, which `/opgate print_tensor` shares.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::syntax::{Indices, Ranges, Slice, SyntaxError, split_name};

#[derive(Debug, Clone, clap::Args)]
#[command(args_override_self = true, infer_long_args = true)]
pub struct PrintArgs {
    /// A .npy file or FILE.npz:KEY, with an optional NumPy slice such as `[0, ::2]`
    #[arg(value_name = "FILE[SLICE]")]
    pub target: Target,
    /// Read the file from git: 0 at the merge base, 1 at head
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    number: Option<i64>,
    /// Mark and count the values in these ranges: `0,1e-8`, `[-0.1, 0.1]` or `[[-inf, -1], [1, inf]]`
    #[arg(short, long, allow_hyphen_values = true)]
    pub(super) ranges: Option<Ranges>,
    /// Print every element, even when there are more than 2,000
    #[arg(short, long)]
    pub(super) all: bool,
    /// Count the values by sign, and give the minimum, maximum, mean and standard deviation
    #[arg(short = 's', long = "numeric_summary", aliases = ["numeric-summary", "summary"])]
    pub(super) summary: bool,
    /// Save the slice as a .npy file
    #[arg(short, long = "write_path", alias = "write-path", value_name = "FILE")]
    write_path: Option<String>,
    /// Centre a shortened view on this index of the slice, such as `[3, -1]`
    #[arg(long, value_name = "INDEX", allow_hyphen_values = true)]
    pub(super) at: Option<Indices>,
}

/// What `-n` picks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Base,
    Head,
}

impl PrintArgs {
    /// A negative number picks none, as in TensorFlow's debugger.
    pub fn version(&self) -> Result<Option<Version>> {
        match self.number {
            None | Some(..0) => Ok(None),
            Some(0) => Ok(Some(Version::Base)),
            Some(1) => Ok(Some(Version::Head)),
            Some(number) => {
                Err(Error::new(format!("there is no version {number}"))
                    .help("-n takes 0 for base or 1 for head"))
            }
        }
    }

    pub fn write_path(&self) -> Option<&str> {
        self.write_path.as_deref().filter(|path| !path.is_empty())
    }
}

/// `FILE[SLICE]` or `FILE.npz:KEY[SLICE]`. It displays as it was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub path: String,
    pub(super) key: String,
    pub(super) slice: Slice,
    written: String,
}

impl FromStr for Target {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        // Going by the extension lets a folder's name hold brackets, and makes an unclosed slice a syntax error.
        let (path, key, slice) = match (text.find(".npz:"), text.rfind(".npy[")) {
            (Some(dot), _) => {
                let (key, slice) = split_name(&text[dot + ".npz:".len()..]);
                (&text[..dot + ".npz".len()], key, slice)
            }
            (None, Some(dot)) => (&text[..dot + ".npy".len()], "", &text[dot + ".npy".len()..]),
            (None, None) => (split_name(text).0, "", split_name(text).1),
        };
        Ok(Self {
            path: path.trim_end().to_owned(),
            key: key.to_owned(),
            slice: if slice.is_empty() { Slice::default() } else { slice.parse()? },
            written: text.trim_end().to_owned(),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}
