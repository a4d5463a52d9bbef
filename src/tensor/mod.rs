//! Reading, slicing, summarising and comparing the arrays in `.npy` and `.npz` files.

mod args;
mod compare;
mod diff;
mod distance;
mod dtype;
mod file;
mod grid;
mod header;
mod highlight;
mod loaded;
mod lockstep;
mod places;
mod print;
mod reader;
mod scan;
mod summary;
mod view;

pub use args::{PrintArgs, Request, Target, Version};
pub use compare::{Compared, Operand, Outcome, compare};
pub use diff::{Difference, Largest, NonFinite};
pub use file::TensorFile;
pub use header::Header;
pub use loaded::Loaded;
pub use print::{Piece, Style, print};

/// The largest tensor file that is read from git, in bytes, and the most that its arrays may inflate to.
/// Git gives a file whole, and a comparison holds two.
pub const MAX_BLOB_SIZE: u64 = 256 << 20;

/// An index or the like, as `[1, 2]`.
fn bracketed(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// The index, as `[1, 2]`, of the element that has `position` others before it in C order.
fn index_text(mut position: u64, shape: &[u64]) -> String {
    let mut index = vec![0; shape.len()];
    for (index, length) in index.iter_mut().zip(shape).rev() {
        *index = position % length;
        position /= length;
    }
    bracketed(index)
}
