//! The command language: lines, redirects, intervals, sizes, times, ranges and slices.
//!
//! Every parser takes time in proportion to its input.

mod error;
mod interval;
mod line;
mod number;
mod quantity;
mod ranges;
mod slice;

pub use error::SyntaxError;
pub use interval::{CountInterval, Interval, RealInterval, SizeInterval, TimeInterval};
pub use line::{Line, split, take_redirect};
pub use number::Number;
pub use quantity::{Count, Quantity, Real, Size, Time};
pub use ranges::Ranges;
pub use slice::{Indices, Slice, Subscript, split_name};
