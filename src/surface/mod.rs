//! What a revision offers its callers: signatures, and the readers that find them.

pub mod api;
mod focus;
mod lists;
pub mod ops;
pub mod python;
mod signature;
pub mod spec;
mod value;

pub use focus::Focus;
pub use signature::{Aside, Default, Kind, MAX_PARAMS, Param, Signature, Site, Type};
pub use value::Value;
