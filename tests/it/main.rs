//! The one integration test binary. Its tests run the real executable in a clean environment.

#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test, in helpers too")]

mod command_line;
mod gate;
mod generate;
mod git;
mod report;
mod stand_in;
mod support;
mod syntax;
mod tensor;
mod tensor_findings;
