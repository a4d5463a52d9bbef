//! Git through libgit2: repositories, revisions, and the files that differ between two of them.

mod branches;
mod changes;
mod fetch;
mod graph;
mod history;
mod hunks;
mod links;
mod on_disk;
mod open;
mod renames;
mod repo;
mod revision;
mod tags;
mod temporary;
mod transport;
mod work_tree;

pub use changes::{FileChange, changes};
pub use fetch::Objects;
pub use history::{Header, Step};
pub use hunks::{FileDiff, Hunk, Line, LineKind, content, diff, lines};
pub use links::join_paths;
pub use renames::with_renames;
pub use repo::{CommitId, MergeBases, Repo};
pub use revision::{Entry, Mode, ObjectId, Revision};
pub use tags::{Frontier, History, Tag, newest_in_history};
pub use temporary::remove_temporary_repositories;
pub use transport::Remote;
pub use work_tree::Scope;
