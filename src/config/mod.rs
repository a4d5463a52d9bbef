//! The policy file's types, and which sources a repository has.

pub mod detect;
pub mod layout;
pub mod preset;
pub mod sources;
