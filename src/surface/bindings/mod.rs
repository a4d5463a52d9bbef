//! Modules that are written in another language, read from their source.

pub mod model;
