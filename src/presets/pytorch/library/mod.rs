//! `torch.library`: ops that are defined in C++ or in Python, with their kernels, fakes and calls.

mod blocks;
mod inferred;
mod literals;
mod python;
mod values;

use std::ops::Range;

use super::dispatch::{self, Key};
use crate::error::Result;
use crate::surface::ops::{Declaration, OpText, schema};
use crate::surface::registry::{
    Definition, Kernel, Name, Namespace, Registry, RegistryFormat, Types, Unread, Why,
};
use crate::surface::{IgnoreEq, Param, cpp, lists};

pub(super) static FORMAT: RegistryFormat = RegistryFormat {
    title: "torch.library ops",
    ops: &super::OPS,
    is_source,
    markers: &[
        "TORCH_LIBRARY",
        "torch::Library",
        "_OP_DISPATCH",
        "torch import ops",
        "torch.ops.",
        "torch.library",
        "import library",
        "lib.define(",
        "lib.impl(",
        "register_fake",
        "impl_abstract",
        "register_custom_op",
    ],
    homes: &[],
    gradient_ending: None,
    variant_endings: &[],
    read,
};

fn is_source(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let stem = name.split('.').next().unwrap_or_default();
    let is_a_test = stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest";
    (cpp::is_source(path) || name.ends_with(".py")) && !is_a_test
}

fn read(text: &OpText<'_>) -> Result<Registry> {
    let mut found = Found { text, registry: Registry::default() };
    if cpp::is_source(&text.file.path) {
        blocks::read(&mut found)?
    } else {
        python::read(&mut found)?
    }
    Ok(found.registry)
}

/// What one file has registered so far.
struct Found<'t> {
    text: &'t OpText<'t>,
    registry: Registry,
}

impl Found<'_> {
    /// `written` is a schema, or a name alone where the schema follows from a function that is out of sight.
    fn define(
        &mut self,
        namespace: &Namespace,
        written: &str,
        range: Range<usize>,
        condition: String,
    ) -> Name {
        let name = Name::within(namespace, written.split('(').next().unwrap_or_default().trim());
        let op = match written.contains('(') {
            true => self.parse(written.trim(), &range).map(|declaration| self.text.op(declaration)),
            false => Ok(self.text.op_without_schema(written.trim(), range.clone())),
        };
        match op {
            Ok(mut op) => {
                op.declaration.name = name.local.clone();
                self.registry.definitions.push(Definition {
                    name: name.clone(),
                    op,
                    condition: IgnoreEq(condition),
                });
            }
            Err(error) => self.unread(
                Some(name.stem()),
                Why::InvalidStatement(error.message),
                written.to_owned(),
                range,
            ),
        }
        name
    }

    /// It refuses what PyTorch would, when the library is loaded.
    fn parse(&self, written: &str, range: &Range<usize>) -> Result<Declaration> {
        let declaration = schema::parse(self.text, range, written)?;
        let refused = |reason: String| {
            Err(self.text.error(range, format!("PyTorch refuses this schema, since {reason}")))
        };
        let list =
            lists::leading_group(&written[written.find('(').unwrap_or(0)..]).map_or("", |(list, _)| list);
        if list.trim_end_matches(')').trim_end().ends_with(',') {
            return refused("its arguments end in a comma".to_owned());
        }
        let mut follows_a_default = false;
        for Param { name, kind, default, ty, .. } in &declaration.signature.params {
            let ty = ty.as_ref().map_or("", |ty| ty.text.as_str());
            match default {
                _ if ty.contains("?!") => return refused(format!("`{name}` has `?!` for `!?`")),
                Some(default) if matches!(default.text.as_str(), "true" | "false") => {
                    return refused(format!("the default of `{name}` is not `True` or `False`"));
                }
                Some(_) => follows_a_default = true,
                None if follows_a_default && kind.by_position() && !ty.ends_with(']') => {
                    return refused(format!("`{name}` is required and follows a default"));
                }
                None => {}
            }
        }
        Ok(declaration)
    }

    fn implement(&mut self, name: Name, key: &str, range: Range<usize>) {
        let backend = match dispatch::key(key) {
            Key::Backend(backend) => Some(backend),
            Key::Everywhere => None,
            Key::Tracing | Key::Wrapping => return,
        };
        self.registry.kernels.push(Kernel {
            name,
            backend,
            types: Types::All,
            site: IgnoreEq(self.text.site(range)),
        });
    }

    fn unread(&mut self, stem: Option<&str>, why: Why, spelling: String, range: Range<usize>) {
        let site = IgnoreEq(self.text.site(range));
        self.registry.unread.push(Unread { stem: stem.map(str::to_owned), why, spelling, site });
    }

    /// A definition of which at most the start is known.
    fn computed(&mut self, start: &str, spelling: String, range: Range<usize>) {
        let name = start.split_once('(').map(|(name, _)| Name::within(&Namespace::UNKNOWN, name.trim()));
        self.unread(name.as_ref().map(Name::stem), Why::Computed, spelling, range);
    }
}
