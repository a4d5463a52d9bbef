//! Sets of the platforms and Python versions that code can run on.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};

const MINOR_VERSIONS: u8 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Linux,
    MacOs,
    Windows,
    Other,
}

impl Platform {
    pub const ALL: [Self; 4] = [Self::Linux, Self::MacOs, Self::Windows, Self::Other];

    fn name(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::MacOs => "macOS",
            Self::Windows => "Windows",
            Self::Other => "other systems",
        }
    }
}

/// One bit for each platform with each minor version of Python 3.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Environments(u128);

impl Environments {
    pub const ALL: Self = Self(u128::MAX);
    pub const NONE: Self = Self(0);

    pub fn on(platform: Platform) -> Self {
        Self(u128::from(u32::MAX) << (platform as u8 * MINOR_VERSIONS))
    }

    /// Every platform, with the minor versions that pass `test`.
    pub fn with_pythons(test: impl Fn(u8) -> bool) -> Self {
        let minors =
            (0..MINOR_VERSIONS).filter(|&minor| test(minor)).fold(0_u128, |bits, minor| bits | 1 << minor);
        Self::on_every_platform(minors)
    }

    /// Every platform, with this minor version and the later ones.
    pub fn from_python(oldest: u8) -> Self {
        Self::on_every_platform(u32::MAX.unbounded_shl(oldest.into()).into())
    }

    fn on_every_platform(minors: u128) -> Self {
        Self(
            Platform::ALL
                .into_iter()
                .fold(0, |bits, platform| bits | minors << (platform as u8 * MINOR_VERSIONS)),
        )
    }

    /// Whether it has the newest Python on Linux, which is what listings show.
    pub fn has_the_usual_one(self) -> bool {
        self.0 & 1 << (MINOR_VERSIONS - 1) != 0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// For people, as a part of `all`: `Linux, macOS`, or `Python 3.10 to 3.11`.
    pub fn within(self, all: Self) -> impl fmt::Display {
        let platforms = |set: Self| {
            Vec::from_iter(Platform::ALL.into_iter().filter(|&one| !(set & Self::on(one)).is_empty()))
        };
        let minors = |set: Self| {
            Vec::from_iter(
                (0..MINOR_VERSIONS)
                    .filter(|&minor| !(set & Self::with_pythons(|one| one == minor)).is_empty()),
            )
        };
        let names = platforms(self).into_iter().map(Platform::name).collect::<Vec<_>>().join(", ");
        let pythons = match minors(self)[..] {
            [] => String::new(),
            [first, .., last] if last == MINOR_VERSIONS - 1 => format!("Python 3.{first} and later"),
            [first, .., last] => format!("Python 3.{first} to 3.{last}"),
            [only] => format!("Python 3.{only}"),
        };
        match (platforms(self) == platforms(all), minors(self) == minors(all)) {
            (true, false) => pythons,
            (false, true) => names,
            _ => format!("{pythons} on some of {names}"),
        }
    }
}

impl BitAnd for Environments {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Environments {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Environments {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
