//! A package's public API, for `opgate api`.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::json;

use super::escape;
use crate::surface::api::{Api, Kind, Object};
use crate::surface::declared::{Declared, Status};
use crate::surface::registry::{Kernel, Name, Registry, Support, Types};
use crate::surface::{Param, Site, spec};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A line for each name, with its signature
    Text,
    /// A JSON object for each name
    Jsonl,
    /// The lines of Paddle's API.spec
    Spec,
}

/// `declared` is `None` outside a repository, where there are no pages to read.
pub fn render(api: &Api, declared: Option<&Declared>, format: Format) -> String {
    let line = match format {
        Format::Text => text,
        Format::Jsonl => jsonl,
        Format::Spec => return escape::lines(&spec::write(api)),
    };
    api.flatten()
        .into_par_iter()
        .map(|(name, object)| line(&name, object, declared.and_then(|declared| declared.get(&name))) + "\n")
        .collect()
}

/// The ops and kernels that the repository's source files register. A spec has no place for them.
pub fn render_registered(registry: &Registry, format: Format) -> String {
    let mut rows: Vec<(String, serde_json::Value)> = Vec::new();
    let row = |name: &Name, kind: &str, site: &Site| {
        json!({
            "name": name.to_string(), "kind": kind, "path": &*site.path, "line": site.span.line, "params": null,
            "returns": null, "async": false, "deprecated": false, "declared": null, "declared_by": null,
        })
    };
    for definition in &registry.definitions {
        let op = definition.op_called(&definition.name);
        let mut row = row(&definition.name, "op", &op.declaration.site);
        if op.has_schema {
            row["params"] = op.signature().params.iter().map(param_json).collect();
            row["returns"] = json!(Vec::from_iter(op.results().map(ToString::to_string)).join(", "));
        }
        rows.push((format!("{}  # op", op.written()), row));
    }
    let mut kernels: BTreeMap<&Name, Vec<&Kernel>> = BTreeMap::new();
    registry.kernels.iter().for_each(|kernel| kernels.entry(&kernel.name).or_default().push(kernel));
    for (name, kernels) in kernels {
        let (mut row, support) = (row(name, "kernel", &kernels[0].site), Support::of(kernels));
        row["backends"] = support_json(&support);
        rows.push((format!("{name}  # kernel; {support}"), row));
    }
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    let line = |(text, row): (String, serde_json::Value)| match format {
        Format::Text => format!("{}\n", escape::line(&text)),
        Format::Jsonl => escape::json_text(&row.to_string()) + "\n",
        Format::Spec => String::new(),
    };
    rows.into_iter().map(line).collect()
}

/// Each backend with its types. `*` stands for every backend, and `null` for every type.
pub fn support_json(support: &Support) -> serde_json::Value {
    let backend = |(backend, types): (&Option<String>, &Types)| {
        let types = if let Types::Listed(types) = types { Some(types) } else { None };
        (backend.clone().unwrap_or_else(|| "*".to_owned()), json!(types))
    };
    support.backends.iter().map(backend).collect::<serde_json::Map<_, _>>().into()
}

fn text(name: &str, object: &Object, status: Option<&Status>) -> String {
    let is_called = matches!(object.kind, Kind::Function | Kind::Method(_) | Kind::Class(_));
    let params = object.signature.as_ref().map_or_else(
        || if is_called { "(...)" } else { "" }.to_owned(),
        |signature| signature.render(Param::written_with_type),
    );
    let returns =
        object.returns.as_ref().map(|ty| format!("{} {}", if is_called { " ->" } else { ":" }, *ty.text));
    let marks = [(object.is_async, "async "), (object.deprecated, "deprecated ")]
        .map(|(set, mark)| if set { mark } else { "" })
        .concat();
    let declared = match status.map(|status| &status.by) {
        Some(Some(by)) => format!("; {by}"),
        Some(None) => "; undeclared".to_owned(),
        None => String::new(),
    };
    let (returns, kind) = (returns.unwrap_or_default(), object.kind.name());
    escape::line(&format!("{name}{params}{returns}  # {marks}{kind}{declared}")).into_owned()
}

pub(super) fn param_json(param: &Param) -> serde_json::Value {
    json!({
        "name": param.run_time_name(),
        "kind": param.kind.name(),
        "default": param.default.as_ref().map(|default| &*default.text),
        "annotation": param.ty.as_ref().map(|ty| &*ty.text),
        "aliases": param.aliases,
    })
}

fn jsonl(name: &str, object: &Object, status: Option<&Status>) -> String {
    let row = json!({
        "name": name,
        "kind": object.kind.name(),
        "path": &*object.site.path,
        "line": object.site.span.line,
        "params": object.signature.as_ref().map(|signature| signature.params.iter().map(param_json).collect::<Vec<_>>()),
        "returns": object.returns.as_ref().map(|ty| &*ty.text),
        "async": object.is_async,
        "deprecated": object.deprecated,
        "declared": status.map(|status| status.by.is_some()),
        "declared_by": status.and_then(|status| status.by.as_ref()).map(|by| json!({ "kind": by.kind(), "source": by.source() })),
    });
    escape::json_text(&row.to_string())
}
