//! Arm Compute Library's operators: its list, joined with the classes of each backend's headers.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::annotations::{self, Class, Listed};
use crate::error::{Context, Error, Result};
use crate::generate::document::{self, code_cell};
use crate::report::escape;
use crate::text;

pub(super) const LIST: &str = "arm_compute/runtime/OperatorList.h";
pub(super) const PAGE: &str = "docs/user_guide/operator_list.dox";
pub(super) const COLUMNS: [&str; 6] =
    ["Function", "Description", "Equivalent Android NNAPI Op", "Backends", "Data Layouts", "Data Types"];
/// Each backend's folder, and what its headers' names start with.
const BACKENDS: [(&str, &str); 2] =
    [("arm_compute/runtime/NEON/functions", "NE"), ("arm_compute/runtime/CL/functions", "CL")];

pub(super) struct Operator {
    pub listed: Listed,
    pub backends: Vec<Backend>,
}

/// A class that implements an operator.
pub(super) struct Backend {
    pub class: String,
    pub layouts: Vec<String>,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

struct Header {
    path: String,
    /// The file's name without its backend's prefix and `.h`.
    operator: String,
    classes: Result<Vec<Class>>,
}

pub(super) fn read(root: &Path, warnings: &mut Vec<Error>) -> Result<Vec<Operator>> {
    let list_path = root.join(LIST).display().to_string();
    let list = || annotations::operator_list(&list_path, &text::read_file(&root.join(LIST))?);
    let (list, headers) = rayon::join(list, || headers(root));
    let (list, headers) = (list?, headers?);
    let mut by_operator = std::collections::BTreeMap::<_, Vec<&Header>>::new();
    for header in &headers {
        by_operator.entry(header.operator.to_lowercase()).or_default().push(header);
    }
    let (mut operators, mut used) = (Vec::new(), BTreeSet::new());
    for listed in list {
        let name = &listed.name;
        let at_entry = |message: String| Error::new(message).at_line(&list_path, listed.line);
        // Some releases were made on disks that ignore case.
        let found = by_operator.get(&name.to_lowercase()).cloned().unwrap_or_default();
        if let Some(header) = found.iter().find(|header| header.operator != *name) {
            warnings
                .push(at_entry(format!("`{name}` is spelt `{}` in the name of a header", header.operator)));
        } else if found.is_empty() {
            warnings.push(at_entry(format!(
                "`{name}` has neither NE{name}.h nor CL{name}.h, so its row is empty"
            )));
        }
        let mut backends = Vec::new();
        for Header { path, classes, .. } in found {
            if !used.insert(path) {
                warnings.push(at_entry(format!("`{name}` is listed twice")));
            }
            let classes = classes.as_ref().map_err(Error::clone)?;
            if classes.is_empty() {
                warnings.push(
                    Error::new(format!("`{name}` is listed, but no class here is annotated"))
                        .at_line(path, 1),
                );
            }
            for class in classes {
                backends.push(backend(path, class, warnings)?);
            }
        }
        operators.push(Operator { listed, backends });
    }
    for header in headers.iter().filter(|header| !used.contains(&header.path)) {
        warnings.extend(header.classes.as_ref().err().cloned());
        warnings.extend(header.classes.iter().flatten().map(|class| {
            Error::new(format!("`{}` is annotated, but the operator list leaves it out", class.name))
                .at_line(&header.path, class.line)
                .help(format!("add `{}` to {LIST}", header.operator))
        }));
    }
    Ok(operators)
}

/// By backend, then by name.
fn headers(root: &Path) -> Result<Vec<Header>> {
    let mut found = Vec::new();
    for (folder, prefix) in BACKENDS.map(|(folder, prefix)| (root.join(folder), prefix)) {
        if !folder.exists() {
            continue;
        }
        let names = std::fs::read_dir(&folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let names: BTreeSet<_> = names.context(|| format!("cannot list {}", folder.display()))?;
        found.extend(names.iter().filter_map(|name| {
            Some((folder.join(name), name.to_str()?.strip_prefix(prefix)?.strip_suffix(".h")?.to_owned()))
        }));
    }
    let read = |(path, operator): (std::path::PathBuf, String)| {
        let classes = text::read_file(&path).map(|text| annotations::classes(&text));
        Header { path: path.display().to_string(), operator, classes }
    };
    Ok(found.into_par_iter().map(read).collect())
}

fn backend(path: &str, class: &Class, warnings: &mut Vec<Error>) -> Result<Backend> {
    class.check(path)?;
    let mut rows = class.types.clone().unwrap_or_default();
    let columns = rows.remove(0);
    if rows.iter().any(|row| row.len() != columns.len()) {
        let message = format!("the table of `{}` has rows of different lengths", class.name);
        warnings.push(Error::new(message).at_line(path, class.line));
    }
    Ok(Backend {
        class: class.name.clone(),
        layouts: class.layouts.clone().unwrap_or_default(),
        columns,
        rows,
    })
}

/// Markdown has no row spans, so an operator's cells are blank after its first row.
pub(super) fn markdown(operators: &[Operator]) -> String {
    let rows = operators.iter().flat_map(|Operator { listed, backends }| {
        let mut common = vec![
            code_cell([&listed.name]),
            escape::markdown(&listed.description.join(" ")),
            code_cell(&listed.nnapi),
        ];
        let mut own: Vec<_> = backends.iter().map(markdown_cells).collect();
        own.resize(own.len().max(1), Default::default());
        own.into_iter().map(move |own| {
            std::mem::replace(&mut common, vec![String::new(); 3]).into_iter().chain(own).collect()
        })
    });
    document::markdown(super::COMMAND, &COLUMNS, rows)
}

fn markdown_cells(backend: &Backend) -> [String; 3] {
    let (columns, rows) =
        (code_cell([backend.columns.join(" / ")]), code_cell(backend.rows.iter().map(|row| row.join(" / "))));
    [code_cell([&backend.class]), code_cell(&backend.layouts), format!("**{columns}**<br>{rows}")]
}

pub(super) fn json(operators: &[Operator]) -> Value {
    let backend = |Backend { class, layouts, columns, rows }: &Backend| json!({ "class": class, "layouts": layouts, "data_types": { "columns": columns, "rows": rows } });
    let operator = |Operator { listed, backends }: &Operator| {
        json!({
            "name": listed.name,
            "description": listed.description.join(" "),
            "nnapi": listed.nnapi,
            "backends": backends.iter().map(backend).collect::<Value>(),
        })
    };
    operators.iter().map(operator).collect()
}
