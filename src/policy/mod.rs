//! Which rules a change fires, and whose approval counts for them.

mod active;
mod metadata;
mod people;

pub use active::{ActivePolicy, Needs};
pub use metadata::Metadata;
pub use people::{Directory, Login, Permission, Review, ReviewState, Reviewed, Team};
