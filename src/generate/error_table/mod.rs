//! Tables of what the error codes of NVIDIA's libraries mean, from their documentation or their headers.

mod header;
mod library;
mod page;
mod source;
mod wire;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::document::{self, code_cell};
use super::plan::Plan;
use crate::error::{Error, Result};
use crate::report::escape;
use library::{Enum, Library, Member};
use source::Source;

const COMMAND: &str = "error-table";
/// The version that stands for the latest release.
const LATEST: i32 = -1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Schema {
    /// cudaErrorMessage.pb: the CUDA runtime's codes, by version
    #[default]
    Cuda,
    /// externalErrorMsg.pb: the codes of several libraries
    External,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "pb")]
    Protobuf,
    Json,
    Markdown,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// URLs and paths.
    pub sources: Vec<String>,
    /// One for each source, under [`Schema::Cuda`].
    pub versions: Vec<i32>,
    pub schema: Schema,
    pub format: Format,
    /// By default the schema's own file name for protobuf, and stdout for the rest.
    pub output: Option<PathBuf>,
    pub timeout: Duration,
}

struct Table {
    library: Library,
    /// Under [`Schema::Cuda`].
    version: Option<i32>,
    codes: Vec<Code>,
}

struct Code {
    code: i32,
    name: String,
    description: String,
}

/// Reads `102`, `10.2`, `-1` or `latest`.
pub fn parse_version(text: &str) -> Result<i32, String> {
    let version = match text.trim().split_once('.') {
        Some((major, minor)) if minor.len() == 1 => {
            format!("{major}{minor}").parse().ok().filter(|&version| version > 0)
        }
        _ if text.trim() == "latest" => Some(LATEST),
        _ => text.trim().parse().ok().filter(|&version| version >= LATEST),
    };
    version.ok_or_else(|| "give ten times the CUDA release (102 or 10.2), or -1 for the latest".to_owned())
}

pub fn plan(request: &Request) -> Result<Plan> {
    let _span = tracing::info_span!("error-table").entered();
    let mut plan = Plan::new(|bytes| document::view(COMMAND, bytes).or_else(|| wire::view(bytes)));
    let read = || source::read_all(&request.sources, request.timeout);
    let (tables, file_name) = match request.schema {
        Schema::Cuda => {
            let versions = versions(request)?;
            (by_version(&read()?, versions)?, "cudaErrorMessage.pb")
        }
        Schema::External => {
            if !request.versions.is_empty() {
                plan.warnings
                    .push(Error::new("the external schema has no versions, so --version is not used"));
            }
            (by_library(&read()?)?, "externalErrorMsg.pb")
        }
    };
    for table in tables.iter().filter(|table| table.codes.iter().all(|code| code.description.is_empty())) {
        let warning = Error::new(format!("no {} code has a description", table.library));
        plan.warnings.push(warning.help("give the library's documentation page as a source"));
    }
    let output = request.output.clone();
    match request.format {
        Format::Protobuf => {
            plan.put(output.or(Some(file_name.into())), wire::encode(request.schema, &tables))
        }
        Format::Json => {
            plan.put(output, document::json(COMMAND, "tables", tables.iter().map(json).collect()))
        }
        Format::Markdown => plan.put(output, markdown(request.schema, &tables)),
    }
    Ok(plan)
}

fn versions(request: &Request) -> Result<&[i32]> {
    let versions = &request.versions[..];
    let twice = versions.iter().enumerate().find(|(at, version)| versions[..*at].contains(version));
    match (versions.len(), request.sources.len(), twice) {
        (0, 1, _) => Ok(&[LATEST]),
        (_, _, Some((_, version))) => Err(Error::new(format!("version {version} is given twice"))),
        (given, sources, _) if given == sources => Ok(versions),
        (given, sources, _) => {
            Err(Error::new(format!("the numbers of versions ({given}) and sources ({sources}) differ"))
                .help("give -v a version for each source, or use --schema external for several libraries"))
        }
    }
}

/// The error codes of each library in a source. A page repeats some under its functions, so the longest list counts.
fn error_enums(source: &Source) -> Result<BTreeMap<Library, Vec<Member>>> {
    let read = if source.text.trim_start().starts_with('<') { page::enums } else { header::enums };
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for candidate in read(&source.name, &source.text)? {
        let Some(library) = candidate.library() else { continue };
        let (best, Enum { members, .. }) = (found.entry(library).or_default(), candidate);
        if members.len() > best.len() {
            *best = members;
        }
    }
    if found.is_empty() {
        return Err(Error::new("no error codes were found")
            .in_file(&source.name)
            .help("give a page or a C header that defines a library's error enum, such as driver_types.h"));
    }
    Ok(found)
}

fn by_version(sources: &[Source], versions: &[i32]) -> Result<Vec<Table>> {
    let table = |(source, &version): (&Source, &i32)| match error_enums(source)?.pop_first() {
        Some((library @ Library::Cuda, members)) => {
            Ok(Table { library, version: Some(version), codes: merge(vec![(source, members)])? })
        }
        _ => Err(Error::new("these error codes are not the CUDA runtime's")
            .in_file(&source.name)
            .help("use --schema external")),
    };
    sources.iter().zip(versions).map(table).collect()
}

fn by_library(sources: &[Source]) -> Result<Vec<Table>> {
    let mut libraries = BTreeMap::<_, Vec<_>>::new();
    for source in sources {
        for (library, members) in error_enums(source)? {
            libraries.entry(library).or_default().push((source, members));
        }
    }
    libraries
        .into_iter()
        .map(|(library, lists)| Ok(Table { library, version: None, codes: merge(lists)? }))
        .collect()
}

/// Joins a library's sources by name, since some pages have no numbers and some headers no words.
fn merge(lists: Vec<(&Source, Vec<Member>)>) -> Result<Vec<Code>> {
    let (mut merged, mut index) = (Vec::<(&Source, Option<i32>, Member)>::new(), HashMap::new());
    for (source, member) in
        lists.into_iter().flat_map(|(source, list)| list.into_iter().map(move |member| (source, member)))
    {
        let code = member.code.clone()?;
        let at = *index.entry(member.name.clone()).or_insert(merged.len());
        let Some((_, known, first)) = merged.get_mut(at) else {
            merged.push((source, code, member));
            continue;
        };
        if let Some((known, code)) = known.zip(code).filter(|(known, code)| known != code) {
            let error = Error::new(format!("`{}` is {code} here, but {known} earlier", member.name));
            return Err(error.in_file(&source.name).help("use sources of one release"));
        }
        *known = known.or(code);
        if first.description.is_empty() {
            first.description = member.description;
        }
    }
    let finish = |(source, code, Member { name, description, .. }): (&Source, Option<i32>, _)| match code {
        Some(code) => Ok(Code { code, name, description }),
        None => Err(Error::new(format!("no source gives the number of `{name}`"))
            .in_file(&source.name)
            .help("use the library's header of the same release; with --schema external, give both")),
    };
    merged.into_iter().map(finish).collect()
}

fn json(table: &Table) -> Value {
    let code = |code: &Code| json!({ "code": code.code, "name": code.name, "message": code.description });
    json!({ "library": table.library.to_string(), "version": table.version, "codes": table.codes.iter().map(code).collect::<Value>() })
}

fn markdown(schema: Schema, tables: &[Table]) -> String {
    let rows = tables.iter().flat_map(|table| {
        let key = match table.version {
            Some(LATEST) => "latest".to_owned(),
            Some(version) => format!("{}.{}", version / 10, version % 10),
            None => table.library.to_string(),
        };
        let row = move |code: &Code| {
            vec![
                key.clone(),
                code.code.to_string(),
                code_cell([&code.name]),
                escape::markdown(&code.description),
            ]
        };
        table.codes.iter().map(row)
    });
    let key = if schema == Schema::Cuda { "CUDA" } else { "Library" };
    document::markdown(COMMAND, &[key, "Code", "Name", "Description"], rows)
}
