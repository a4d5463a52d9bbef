//! The thread pool that all work runs in.

use std::sync::LazyLock;

use crate::error::{Context, Result};

/// Syntax trees and chains of imports are walked recursively, so every thread gets this much room.
const STACK_SIZE: usize = 64 << 20;

/// Runs `work` on one of the pool's threads, so that no part of it has the caller's smaller stack.
pub fn run<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static POOL: LazyLock<Result<rayon::ThreadPool>> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().context(|| "cannot start threads")
    });
    POOL.as_ref().map_err(Clone::clone)?.install(work)
}
