//! Paddle's `API.spec` files: the whole form, and the `.api`, `.annotations` and `.doc` parts of it.

mod file;
mod line;
mod revisions;
mod write;

pub use revisions::SpecRevisions;
pub use write::write;
