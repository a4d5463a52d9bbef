//! A Python package's public API, read from source. Nothing is built, imported or run.
//!
//! Use [`PythonRevisions`] for what a change does to it, and [`Python`] for all of one revision. Each layer imports
//! only from those before it:
//!
//! | Layer | Job |
//! |---|---|
//! | `profile` | What the reader is told from outside: a framework's conventions, and the policy's settings |
//! | `summary` | All that is kept of a file, as plain data, with the names that it uses |
//! | `syntax` | A file becomes a summary. No other layer sees a syntax tree |
//! | `modules` | A revision's files by module name, and their summaries by blob id. Compiled modules join them here |
//! | `resolve` | What a name stands for: imports, exports, values and class order |
//! | `describe` | A resolved name becomes an object of the API |
//! | `focus` | What a change can reach |
//! | `revisions`, `whole` | The two ways in |

mod describe;
mod focus;
mod modules;
mod profile;
mod resolve;
mod revisions;
mod summary;
mod syntax;
mod whole;

pub use modules::{
    Disagreement, DisagreementKind, Packages, gated_module, top_packages, uses_that_the_prefilter_misses,
};
pub use profile::{
    Context, Exports, OLDEST_PYTHON, OpBuilder, Profile, Prototype, Settings, SignatureStrings,
};
pub use revisions::{ComputedChange, ImportFault, ImportFaultKind, PythonRevisions, Unreadable};
pub use syntax::{annotation_of_repr, last_name, value_of_repr};
pub use whole::{Lookup, ModuleExports, Python};
