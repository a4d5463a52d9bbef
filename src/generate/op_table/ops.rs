//! The operators of op files and of registrations, each with its kernels, its Python functions and callers, and where
//! op and function disagree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::{acl, doxygen};
use crate::error::{Error, Result};
use crate::findings::{self, pairing::Pairing};
use crate::generate::document::{self, code_cell};
use crate::git::Revision;
use crate::policy::ActivePolicy;
use crate::report::api::support_json;
use crate::report::escape;
use crate::sources::Sources;
use crate::surface::ops::{Op, Ops, Table};
use crate::surface::python::{Context, Python};
use crate::surface::registry::{CallSite, Definition, Registry, Support, Types};

const COLUMNS: [&str; 8] =
    ["Op", "Signature", "Python names", "Backward", "In-place", "Drifted", "Backends", "Python callers"];

pub(super) struct Row {
    pub op: Op,
    python: Vec<String>,
    /// `pkg/filters.py: blur`
    callers: BTreeSet<String>,
    support: Support,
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
    let registry = sources.registered(&tree)?;
    if ops.iter().next().is_none() && registry.definitions.is_empty() {
        return Err(Error::new(format!(
            "{} has neither {} nor any op in YAML or in source files",
            root.display(),
            acl::LIST
        ))
        .help("give the library's top folder as --root, or name the YAML under `sources` in the policy"));
    }
    let python =
        Python::read(&tree, sources.scope(), Context { settings: &sources.python, native: &native })?;
    let mut api = python.whole(python.api()?)?;
    if !sources.python.op_modules.is_empty() {
        api.op_calls = crate::threads::run(|| Ok(python.op_calls()))?;
    }
    let pairing = Pairing::new(&api, &ops, &native);
    let (by_stem, callers) = (registry.by_stem(), callers(&pairing));
    let row = |op: &Op| {
        let functions = pairing.functions_of(op);
        let known: Vec<_> =
            functions.iter().filter_map(|function| pairing.mismatches(op, function)).collect();
        Row {
            op: op.clone(),
            python: functions.iter().map(|function| function.name.clone()).collect(),
            callers: callers.get(&(op.name(), op.table)).cloned().unwrap_or_default(),
            support: support(op, &by_stem),
            inplace: inplace(op),
            mismatches: (!known.is_empty())
                .then(|| known.iter().flatten().map(ToString::to_string).collect()),
        }
    };
    let mut rows: Vec<Row> = ops.iter().filter(|op| !op.is_backward()).map(row).collect();
    for own in by_stem.values() {
        rows.extend(own.definitions.iter().map(|definition| registered_row(definition, own)));
    }
    rows.sort_by(|a, b| a.op.name().cmp(b.op.name()));
    rows.dedup_by(|a, b| a.op == b.op);
    Ok(rows)
}

/// `registry` has all that is about the op.
fn registered_row(definition: &Definition, registry: &Registry) -> Row {
    let op = definition.op_called(&definition.name);
    let faults: Vec<Vec<String>> = findings::faults_of_fakes(&definition.name, registry).collect();
    Row {
        python: Vec::new(),
        callers: registry
            .calls
            .iter()
            .filter(|call| call.may_reach(&definition.name))
            .map(CallSite::origin)
            .collect(),
        support: Support::of(registry.kernels_of(&definition.name)),
        inplace: inplace(&op),
        mismatches: (!faults.is_empty())
            .then(|| faults.iter().flatten().map(|fault| format!("its fake {fault}")).collect()),
        op,
    }
}

/// The functions that call each op, or that add it to a program by name.
fn callers<'p>(pairing: &Pairing<'p>) -> BTreeMap<(&'p str, Table), BTreeSet<String>> {
    let mut callers: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for call in &pairing.api.op_calls {
        // Which table serves a call depends on the mode that it runs in.
        let is_called_alike = |op: &Op, other: &Op| op.table.kind.call_prefix == other.table.kind.call_prefix;
        let alike = |op: &'p Op| pairing.ops.named(op.name()).filter(move |other| is_called_alike(op, other));
        for op in pairing.reached_by(call).into_iter().flat_map(alike) {
            callers
                .entry((op.name(), op.table))
                .or_default()
                .insert(format!("{}: {}", call.site.path, call.caller));
        }
    }
    callers
}

/// What its registered kernels serve, or else the backends that its own entry lists.
fn support(op: &Op, by_stem: &BTreeMap<String, Registry>) -> Support {
    let mut support =
        Support::of(op.kernels.iter().filter_map(|name| by_stem.get(name)).flat_map(|own| &own.kernels));
    let listed = op.backends.listed.iter().cloned().map(Some);
    let everywhere = Some(None).filter(|_| op.backends.runs_everywhere() && op.backends.listed.is_empty());
    support.backends.extend(listed.chain(everywhere).map(|backend| (backend, Types::All)));
    support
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
        self.op.written()[self.op.name().len()..].to_owned()
    }

    /// Every cell's entries.
    fn cells(&self) -> [Vec<String>; 8] {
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
            self.support.lines(),
            self.callers.iter().cloned().collect(),
        ]
    }
}

pub(super) fn markdown(rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let [code @ .., drifted, backends, callers] = row.cells();
        let drifted = drifted.iter().map(|text| escape::markdown(text)).collect::<Vec<_>>().join("<br>");
        code.into_iter().map(code_cell).chain([drifted, code_cell(backends), code_cell(callers)]).collect()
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
            "callers": row.callers,
            "backends": support_json(&row.support),
            "backward": row.op.backward,
            "inplace": row.inplace,
            "drifted": row.mismatches.as_ref().map(|mismatches| !mismatches.is_empty()),
            "mismatches": row.mismatches.iter().flatten().collect::<Vec<_>>(),
        })
    };
    rows.iter().map(operator).collect()
}
