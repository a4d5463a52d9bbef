//! Forges on loopback that keep state, serve git, and fail on request.

#![allow(dead_code)]

pub mod git;
pub mod github;
pub mod gitlab;
pub mod http;
