//! Which rules a change fires, and whose approval counts for them.

mod active;
mod approvals;
mod assignment;
mod change;
mod compile;
mod conditions;
mod evidence;
mod files;
mod firing;
mod flow;
mod held;
mod lines;
mod metadata;
mod needed;
mod people;
mod release;
pub(crate) mod results;
mod rules;
mod sources;
mod tree_checks;
mod workflows;

pub use active::{ActivePolicy, Needs, POLICY_PATHS, ReviewSettings};
pub use approvals::{Approvals, Approved};
pub use change::Change;
pub use compile::json_schema;
pub use evidence::Evidence;
pub use firing::{Firing, fire};
pub use metadata::Metadata;
pub use needed::who_is_needed;
pub use people::{Directory, Login, Permission, Review, ReviewState, Reviewed, Team};
pub use release::{Released, Scheme, Source, SourceTags, Version, by_scheme};
pub use rules::{Effect, Rule};
pub use sources::ChangeSources;
