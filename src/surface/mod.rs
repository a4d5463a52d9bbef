//! What a revision offers its callers: signatures, and the readers that find them.

pub mod api;
pub mod bindings;
mod calls;
pub mod cpp;
pub mod declared;
mod environments;
mod focus;
mod guard;
pub mod lists;
mod operator;
pub mod ops;
pub mod python;
pub mod registry;
mod signature;
pub mod spec;
mod value;

pub use environments::{Environments, Platform};
pub use focus::{Focus, Search};
pub use guard::{Assumption, Guard, Test};
pub use operator::Operator;
pub use signature::{Default, IgnoreEq, Kind, MAX_PARAMS, Param, Signature, Site, Type};
pub use value::{Form, QualifiedName, Value};
