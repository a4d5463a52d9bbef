//! bot

pub mod tensors;
