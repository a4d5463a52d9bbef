//! The table of a library's operators.

mod acl;
mod annotations;
mod doxygen;
mod ops;

use std::collections::BTreeSet;
use std::fmt::Arguments;
use std::path::{Path, PathBuf};

use super::document;
use super::plan::{Plan, as_text};
use crate::error::{Error, Result};
use doxygen::Page;

const COMMAND: &str = "op-table";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// An HTML table in a Doxygen page
    Doxygen,
    Markdown,
    Json,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub root: PathBuf,
    /// By default Doxygen for Arm Compute Library, and Markdown for other libraries.
    pub format: Option<Format>,
    /// By default stdout.
    pub output: Option<PathBuf>,
    /// Whether Arm's Doxygen table goes to the library's own page by default.
    pub use_own_page: bool,
    /// Print the Doxygen table too.
    pub dump: bool,
}

/// `trace` is told what was read.
pub fn plan(request: &Request, trace: impl Fn(Arguments<'_>)) -> Result<Plan> {
    let _span = tracing::info_span!("op-table").entered();
    if request.dump && request.format.is_some_and(|format| format != Format::Doxygen) {
        return Err(Error::new("--dump_xml prints the Doxygen table only")
            .help("leave it out: other formats are printed anyway"));
    }
    if request.root.join(acl::LIST).exists() { of_acl(request, trace) } else { of_ops(request, trace) }
}

fn of_ops(request: &Request, trace: impl Fn(Arguments<'_>)) -> Result<Plan> {
    let rows = ops::read(&request.root)?;
    for declaration in rows.iter().map(|row| &row.op.declaration) {
        trace(format_args!("{}:{}: {declaration}", declaration.site.path, declaration.site.span.line));
    }
    match request.format.unwrap_or(if request.dump { Format::Doxygen } else { Format::Markdown }) {
        Format::Markdown => Ok(standalone(request, ops::markdown(&rows))),
        Format::Json => Ok(standalone(request, document::json(COMMAND, "operators", ops::json(&rows)))),
        Format::Doxygen => in_page(request.output.clone(), request.dump, ops::doxygen(&rows), |_, _| {}),
    }
}

fn of_acl(request: &Request, trace: impl Fn(Arguments<'_>)) -> Result<Plan> {
    let mut warnings = Vec::new();
    let operators = acl::read(&request.root, &mut warnings)?;
    for acl::Operator { listed, backends } in &operators {
        trace(format_args!("{}:{}: {}", acl::LIST, listed.line, listed.name));
        for acl::Backend { class, layouts, columns, rows } in backends {
            trace(format_args!("  {class}: layouts {layouts:?}, columns {columns:?}, types {rows:?}"));
        }
    }
    let mut plan = match request.format.unwrap_or(Format::Doxygen) {
        Format::Markdown => standalone(request, acl::markdown(&operators)),
        Format::Json => standalone(request, document::json(COMMAND, "operators", acl::json(&operators))),
        Format::Doxygen => {
            let own_page = request.use_own_page.then(|| request.root.join(acl::PAGE));
            if let Some(path) = own_page.as_ref().filter(|path| request.output.is_none() && !path.is_file()) {
                let error = Error::new("there is no such page").in_file(path.display().to_string());
                return Err(error.help("name the page with --output"));
            }
            let on_page = |path: &Path, page: &Page| warnings.extend(dropped_classes(path, page, &operators));
            in_page(
                request.output.clone().or(own_page),
                request.dump,
                doxygen::acl_table(&operators),
                on_page,
            )?
        }
    };
    plan.warnings = warnings;
    Ok(plan)
}

fn standalone(request: &Request, content: String) -> Plan {
    let mut plan = Plan::new(|bytes| document::view(COMMAND, bytes));
    plan.put(request.output.clone(), content);
    plan
}

/// Only the page's table is replaced, so any page that has one may be written.
fn in_page(
    path: Option<PathBuf>,
    dump: bool,
    table: String,
    on_page: impl FnOnce(&Path, &Page),
) -> Result<Plan> {
    let mut plan = Plan::new(as_text);
    if dump || path.is_none() {
        plan.put(None, table.as_str());
    }
    if let Some(path) = path {
        let page = Page::read(&path)?.inspect(|page| on_page(&path, page));
        plan.put(Some(path), page.map(|page| page.with_table(&table)).unwrap_or_else(|| table.into()));
    }
    Ok(plan)
}

/// An operator may well have one backend only, so just the old table can tell that a header went missing.
fn dropped_classes(path: &Path, page: &Page, operators: &[acl::Operator]) -> Vec<Error> {
    let backends = operators.iter().flat_map(|operator| &operator.backends);
    let now: BTreeSet<_> = backends.map(|backend| backend.class.as_str()).collect();
    let warning = |(line, class)| {
        Error::new(format!("`{class}` leaves the table: no listed operator's header annotates it"))
            .at_line(path.display().to_string(), line)
    };
    page.classes().filter(|(_, class)| !now.contains(class)).map(warning).collect()
}
