//! The policy file's types, and which sources a repository has.

pub mod sources;
