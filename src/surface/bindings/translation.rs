//! A module's interface rewritten as Python, with the place that each part came from.

use std::sync::Arc;

use crate::surface::Site;

#[derive(Debug, Clone, PartialEq)]
pub struct Translation {
    /// The top of the module's main file, whose path names the module.
    pub site: Site,
    pub text: String,
    pub origins: Arc<Origins>,
}

impl Translation {
    /// `__native__("sizeof(int)")` stands for an expression that is not Python.
    pub const NATIVE_VALUE: &str = "__native__";
    /// `from __unread__ import *` stands for a part that cannot be read, and may bind any name.
    pub const UNREAD_MODULE: &str = "__unread__";
}

/// Offsets in a translation, ascending, each with the place of what was written there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Origins(Vec<(usize, Site)>);

impl Origins {
    pub fn push(&mut self, offset: usize, site: Site) {
        self.0.push((offset, site));
    }

    /// The place of what starts at an offset, or else of the last thing before it.
    pub fn at(&self, offset: usize) -> Option<&Site> {
        let after = self.0.partition_point(|(start, _)| *start <= offset);
        Some(&self.0.get(after.checked_sub(1)?)?.1)
    }
}
