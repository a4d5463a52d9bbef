//! Which rules a change fires, and whose approval counts for them.

mod people;

pub use people::{Directory, Login, Permission, Review, ReviewState, Reviewed, Team};
