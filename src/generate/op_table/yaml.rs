//! The operators of op YAML, each with its Python functions and where the two disagree.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{acl, doxygen};
use crate::error::{Error, Result};
use crate::findings::pairing::Pairing;
use crate::generate::document::{self, code_cell};
use crate::git::Revision;
use crate::policy::ActivePolicy;
use crate::report::escape;
use crate::sources::Sources;
use crate::surface::ops::{Op, Ops};
use crate::surface::python::{Context, Python};

const COLUMNS: [&str; 6] = ["Op", "Signature", "Python names", "Backward", "In-place", "Drifted"];

pub(super) struct Row {
    pub op: Op,
    python: Vec<String>,
    inplace: Vec<String>,
    /// How it disagrees with its functions. `None` when no function's parameters are known.
    mismatches: Option<BTreeSet<String>>,
}

/// Forward ops, by name.
pub(super) fn read(root: &Path) -> Result<Vec<Row>> {
    let tree = Revision::folder(root);
    let policy = ActivePolicy::find(&tree, None)?.unwrap_or_default().valid()?;
    let settings = policy.sources();
    let sources = Sources::of(&tree, settings)?;
    let native = sources.native_bindings(&tree)?;
    let ops = Ops::read(&tree, &sources.op_files)?;
    if ops.iter().next().is_none() {
        return Err(Error::new(format!("{} has neither {} nor any op in YAML", root.display(), acl::LIST))
            .help(
                "give the library's top folder as --root, or name the YAML under `sources` in the policy",
            ));
    }
    let python =
        Python::read(&tree, sources.scope(), Context { settings: &sources.python, native: &native })?;
    let api = python.whole(python.api()?)?;
    let pairing = Pairing::new(&api, &ops, &native);
    let row = |op: &Op| {
        let functions = pairing.functions_of(op);
        let known: Vec<_> =
            functions.iter().filter_map(|function| pairing.mismatches(op, function)).collect();
        Row {
            op: op.clone(),
            python: functions.iter().map(|function| function.name.clone()).collect(),
            inplace: inplace(op),
            mismatches: (!known.is_empty())
                .then(|| known.iter().flatten().map(ToString::to_string).collect()),
        }
    };
    Ok(ops.iter().filter(|op| !op.is_backward()).map(row).collect())
}

/// Paddle pairs inputs with outputs; PyTorch marks what is written to in its type, as in `Tensor(a!)`.
fn inplace(op: &Op) -> Vec<String> {
    let params = op.signature().params.iter();
    let written = params.filter(|param| param.ty.as_ref().is_some_and(|ty| ty.text.contains('!')));
    let pairs = op.inplace.iter().map(|(input, output)| format!("{input} -> {output}"));
    pairs.chain(written.map(|param| param.name.clone())).collect()
}

impl Row {
    /// Names are unique only within a table.
    fn table(&self) -> Option<&'static str> {
        if self.op.table.is_main() { None } else { Some(self.op.table.kind.name) }
    }

    fn signature(&self) -> String {
        self.op.declaration.to_string()[self.op.name().len()..].to_owned()
    }

    /// Every cell's entries.
    fn cells(&self) -> [Vec<String>; 6] {
        let name =
            self.op.name().to_owned() + &self.table().map(|table| format!(" ({table})")).unwrap_or_default();
        let drifted = self.mismatches.iter().flat_map(|mismatches| {
            let answer = if mismatches.is_empty() { "no" } else { "yes" };
            [answer.to_owned()].into_iter().chain(mismatches.iter().cloned())
        });
        let backward = self.op.backward.iter().cloned().collect();
        [
            vec![name],
            vec![self.signature()],
            self.python.clone(),
            backward,
            self.inplace.clone(),
            drifted.collect(),
        ]
    }
}

pub(super) fn markdown(rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let [code @ .., drifted] = row.cells();
        let drifted = drifted.iter().map(|text| escape::markdown(text)).collect::<Vec<_>>().join("<br>");
        code.into_iter().map(code_cell).chain([drifted]).collect()
    });
    document::markdown(super::COMMAND, &COLUMNS, cells)
}

pub(super) fn doxygen(rows: &[Row]) -> String {
    let cell = |entries: Vec<String>| {
        format!("  <td>{}\n", doxygen::items("", &entries, "<br>").trim_end_matches("<br>"))
    };
    doxygen::table(&COLUMNS, rows.iter().map(|row| format!("<tr>\n{}", row.cells().map(cell).concat())))
}

pub(super) fn json(rows: &[Row]) -> Value {
    let operator = |row: &Row| {
        json!({
            "name": row.op.name(),
            "table": row.table().unwrap_or("main"),
            "signature": row.signature(),
            "python": row.python,
            "backward": row.op.backward,
            "inplace": row.inplace,
            "drifted": row.mismatches.as_ref().map(|mismatches| !mismatches.is_empty()),
            "mismatches": row.mismatches.iter().flatten().collect::<Vec<_>>(),
        })
    };
    rows.iter().map(operator).collect()
}
