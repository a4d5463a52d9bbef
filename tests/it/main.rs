//! The one integration test binary. Its tests run the real executable in a clean environment.

#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test, in helpers too")]

mod cases;
mod command_line;
mod container;
mod cpp;
mod declared;
mod gate;
mod generate;
mod git;
mod interface;
#[cfg(target_os = "linux")]
mod limits;
mod pages;
mod policy;
mod project;
mod report;
mod shipping;
mod stand_in;
mod support;
mod syntax;
mod tensor;
mod tensor_compare;
mod tensor_docs;
mod tensor_findings;
#[cfg(target_os = "linux")]
mod writing;
