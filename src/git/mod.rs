//! Git through libgit2: repositories, revisions, and the files that differ between two of them.

mod changes;
mod content;
mod fetch;
mod history;
mod hunks;
mod inflate;
mod renames;
mod repo;
mod revision;
mod transport;
mod work_tree;

pub use changes::{FileChange, changes};
pub use content::Content;
pub use fetch::{Header, Objects};
pub use history::Step;
pub use hunks::{FileDiff, Hunk, Line, LineKind, diff};
pub use renames::with_renames;
pub use repo::{CommitId, Repo};
pub use revision::{Entry, Mode, ObjectId, Revision};
pub use transport::Remote;
pub use work_tree::Scope;
