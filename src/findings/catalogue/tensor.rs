//! The rules about tracked tensor files.

rules! {}
