//! What a distribution offers to those who install it, beside its modules.

use std::fmt;

use super::Setting;

#[derive(Debug, Clone, Default)]
pub struct Offer {
    /// As `requires-python` has it.
    pub python: Setting<String>,
    pub extras: Setting<Vec<String>>,
    pub entry_points: Setting<Vec<EntryPoint>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EntryPoint {
    /// `None` for a command, with or without a console.
    pub group: Option<String>,
    pub name: String,
}

/// Major, minor and micro.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PythonVersion(pub [u8; 3]);

impl Offer {
    /// Of a file that cannot be parsed.
    pub(super) const UNKNOWN: Self =
        Self { python: Setting::Computed, extras: Setting::Computed, entry_points: Setting::Computed };

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            python: self.python.or(other.python),
            extras: self.extras.or(other.extras),
            entry_points: self.entry_points.or(other.entry_points),
        }
    }

    /// With what `other` says in the place of each setting that this one leaves out, or leaves to the backend.
    pub(super) fn completed_by(self, other: Self) -> Self {
        fn complete<T>(own: Setting<T>, other: Setting<T>) -> Setting<T> {
            match (own, other) {
                (Setting::Computed, stated @ Setting::Stated(_)) => stated,
                (own, other) => own.or(other),
            }
        }
        Self {
            python: complete(self.python, other.python),
            extras: complete(self.extras, other.extras),
            entry_points: complete(self.entry_points, other.entry_points),
        }
    }
}

impl EntryPoint {
    /// From `name = module:function`, or from the name alone.
    pub(super) fn new(group: &str, line: &str) -> Self {
        let is_command =
            matches!(group, "console_scripts" | "gui_scripts" | "console-scripts" | "gui-scripts");
        let name = line.split('=').next().unwrap_or_default().trim().to_owned();
        Self { group: if is_command { None } else { Some(group.to_owned()) }, name }
    }

    /// From lines of `name = module:function`. A line `[group]` starts another group.
    pub(super) fn all_in<'t>(mut group: &'t str, text: &'t str) -> Vec<Self> {
        let mut points = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';'])) {
            match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(next) => group = next,
                None if line.contains('=') => points.push(Self::new(group, line)),
                None => {}
            }
        }
        points
    }
}

impl PythonVersion {
    /// The 3.9 of `>=3.9,<4`. With Poetry's `||`, it is the oldest of any of the choices.
    pub fn oldest_of(requirement: &str) -> Self {
        let lower_bound = |clause: &str| {
            let version =
                [">=", "~=", "==", ">", "^", "~"].iter().find_map(|sign| clause.trim().strip_prefix(sign))?;
            let mut parts = version.trim().split('.').map(|part| part.parse().unwrap_or(0));
            Some(Self([(); 3].map(|()| parts.next().unwrap_or(0))))
        };
        let of_choice = |choice: &str| {
            let mut oldest = choice.split(',').filter_map(lower_bound).max().unwrap_or_default();
            let is_excluded = |version: Self| {
                choice.split(',').any(|clause| clause.replace(' ', "") == format!("!={version}.*"))
            };
            while is_excluded(oldest) && oldest.0[1] < u8::MAX {
                oldest = Self([oldest.0[0], oldest.0[1] + 1, 0]);
            }
            oldest
        };
        requirement.split("||").map(of_choice).min().unwrap_or_default()
    }

    /// What allows Python 2 allows every Python 3.
    pub fn minor_of_three(self) -> u8 {
        if let [3, minor, _] = self.0 { minor } else { 0 }
    }
}

/// Without its micro version.
impl fmt::Display for PythonVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0[0], self.0[1])
    }
}

/// As installers compare the names of extras.
pub fn normalized(extra: &str) -> String {
    extra.to_lowercase().replace(['_', '.'], "-")
}
