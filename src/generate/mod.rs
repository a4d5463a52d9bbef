//! The generators. Each reads its sources whole and gives a [`Plan`], so bad input never touches the old output.

mod c_source;
pub mod docs;
mod document;
pub mod error_table;
pub mod op_table;
mod plan;

pub use plan::{Change, Plan};
