//! The backends and types that some kernels serve together.

use std::collections::BTreeMap;
use std::fmt;

use super::{Kernel, Types};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Support {
    /// `None` stands for every backend.
    pub backends: BTreeMap<Option<String>, Types>,
}

impl Support {
    pub fn of<'k>(kernels: impl IntoIterator<Item = &'k Kernel>) -> Self {
        let mut backends = BTreeMap::new();
        for kernel in kernels {
            let known = backends.entry(kernel.backend.clone()).or_insert(Types::Listed(Default::default()));
            match (known, &kernel.types) {
                (Types::Listed(known), Types::Listed(more)) => known.extend(more.iter().cloned()),
                (known, _) => *known = Types::All,
            }
        }
        Self { backends }
    }

    pub fn is_empty(&self) -> bool {
        self.backends.is_empty()
    }

    /// The types that a backend has, from its own kernels or else from one for every backend.
    pub fn on(&self, backend: &Option<String>) -> Option<&Types> {
        self.backends.get(backend).or_else(|| self.backends.get(&None))
    }

    pub fn has(&self, backend: &Option<String>, ty: &str) -> bool {
        match self.on(backend) {
            Some(Types::Listed(types)) => types.contains(ty),
            other => other.is_some(),
        }
    }

    /// One for each backend, such as `CPU: float32, int64`.
    pub fn lines(&self) -> Vec<String> {
        let line = |(backend, types): (&Option<String>, &Types)| {
            let backend = backend.as_deref().unwrap_or("every backend");
            if *types == Types::All { backend.to_owned() } else { format!("{backend}: {types}") }
        };
        self.backends.iter().map(line).collect()
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().join("; "))
    }
}
