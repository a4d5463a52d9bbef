//! The one integration test binary. Its tests run the real executable in a clean environment.

#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test, in helpers too")]

mod generate;
mod git;
mod report;
mod support;
