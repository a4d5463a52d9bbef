//! The flags of `opgate tensor`, which `/opgate print_tensor` shares.

use std::fmt;
use std::str::FromStr;

use super::distance::Tolerance;
use crate::error::{Error, Result};
use crate::syntax::{Indices, Ranges, Slice, SyntaxError, split_name};

/// How many of the worst places a comparison lists, unless `--limit` says otherwise.
const DEFAULT_LIMIT: u16 = 10;
const COMPARING: &str = "Comparing";

#[derive(Debug, Clone, clap::Args)]
#[command(args_override_self = true, infer_long_args = true)]
pub struct PrintArgs {
    /// A .npy file or FILE.npz:KEY, with an optional NumPy slice such as `[0, ::2]`
    #[arg(value_name = "FILE[SLICE]")]
    pub target: Target,
    /// A second file, to compare with the first. A key or slice on one side holds for both
    #[arg(value_name = "NEW[SLICE]", value_parser = second_file)]
    other: Option<Target>,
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
    /// Compare the file at the merge base with the file at head
    #[arg(long, help_heading = COMPARING)]
    diff: bool,
    /// Do not count a difference of up to ATOL + RTOL * abs(old) [default: 0]
    #[arg(long, value_parser = tolerance, allow_hyphen_values = true, help_heading = COMPARING)]
    atol: Option<f64>,
    /// The part of that tolerance that is relative to the old value [default: 0]
    #[arg(long, value_parser = tolerance, allow_hyphen_values = true, help_heading = COMPARING)]
    rtol: Option<f64>,
    /// List this many of the worst places, up to 1000 [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1000), help_heading = COMPARING)]
    limit: Option<u16>,
}

/// A bare word after the file is more likely a stray value, as in `-r 0 1`, than a file.
fn second_file(text: &str) -> Result<Target, String> {
    let target = text.parse::<Target>().map_err(|error| error.to_string())?;
    if !target.path.contains(['.', '/']) {
        return Err(
            "expected a file to compare with; write `./NAME` for one that has no extension".to_owned()
        );
    }
    Ok(target)
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(number),
        _ => Err("expected a finite number that is not negative, such as `1e-5`"),
    }
}

/// What the arguments ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request<'a> {
    Print,
    /// The target is the old side.
    CompareWith(&'a Target),
    CompareRevisions,
}

/// What `-n` picks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Base,
    Head,
}

impl PrintArgs {
    /// An option that the request has no use for is an error.
    pub fn request(&self) -> Result<Request<'_>> {
        let request = match (&self.other, self.diff) {
            (None, false) => Request::Print,
            (Some(other), false) => Request::CompareWith(other),
            (None, true) => Request::CompareRevisions,
            (Some(_), true) => {
                return Err(Error::new("base and head are compared for one file, but two are named")
                    .help("name one file, or compare the two without --diff or --base"));
            }
        };
        if request == Request::Print {
            if let Some(option) = self.option_for_comparing() {
                return Err(Error::new(format!("{option} is only for a comparison"))
                    .help("name a second file, or add --diff to compare base and head"));
            }
        } else if let Some(option) = self.option_for_printing() {
            return Err(Error::new(format!("{option} is for looking into one file, not for a comparison"))
                .help("leave it out, or look into one side: name one file, with -n 0 for base"));
        }
        if request == Request::CompareRevisions && self.version()?.is_some() {
            return Err(
                Error::new("-n picks one version, but --diff compares both").help("leave one of them out")
            );
        }
        Ok(request)
    }

    fn option_for_printing(&self) -> Option<&'static str> {
        first_given([
            ("-r", self.ranges.is_some()),
            ("-a", self.all),
            ("-s", self.summary),
            ("-w", self.write_path().is_some()),
            ("--at", self.at.is_some()),
        ])
    }

    fn option_for_comparing(&self) -> Option<&'static str> {
        first_given([
            ("--atol", self.atol.is_some()),
            ("--rtol", self.rtol.is_some()),
            ("--limit", self.limit.is_some()),
        ])
    }

    /// For a base that is named: unless `-n` is there to pick one version, that is `--diff`.
    pub fn imply_diff(&mut self) {
        self.diff |= self.number.is_none();
    }

    pub(super) fn tolerance(&self) -> Tolerance {
        Tolerance { absolute: self.atol.unwrap_or_default(), relative: self.rtol.unwrap_or_default() }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT).into()
    }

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

fn first_given(options: impl IntoIterator<Item = (&'static str, bool)>) -> Option<&'static str> {
    options.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name)
}

/// `FILE[SLICE]` or `FILE.npz:KEY[SLICE]`. It displays as it was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub path: String,
    pub(super) key: String,
    pub(super) slice: Slice,
    pub(super) slice_text: String,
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
            slice_text: slice.trim_end().to_owned(),
            written: text.trim_end().to_owned(),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}
