//! Modules that are written against Python's C API, whose functions are rows of a `PyMethodDef` table.
//!
//! The functions unpack their arguments by hand, so mostly only names are read.

mod docstring;
mod rows;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Form, Item, ItemKind, NativeFile, NativeModule};
use super::{Reader, Reading};
use crate::error::Result;
use crate::surface::api::{Receiver, last_part};
use crate::surface::cpp::{self, Angles, Token};
use rows::{Source, Variable};

/// C can add a name in more ways than are read, so it is not exhaustive.
pub static READER: Reader = Reader {
    is_source: cpp::is_source,
    markers: &["PyMethodDef", "PyModuleDef"],
    is_exhaustive: false,
    read,
};

/// The types of the tables that are read.
pub const TABLES: [&str; 3] = ["PyMethodDef", "PyGetSetDef", "PyMemberDef"];
const TYPES: [&str; 2] = ["PyTypeObject", "PyType_Spec"];

/// How many rows and statements may be gone through, for all modules together.
const MAX_ITEMS: usize = 200_000;

fn read(files: &[NativeFile<'_>]) -> Reading {
    if !files.iter().any(|file| file.text.contains("PyModuleDef")) {
        return Reading::default();
    }
    let lexed: Vec<_> = files.iter().map(|file| cpp::tokens(file.path, file.text)).collect();
    let (mut sources, mut faults) = (Vec::new(), Vec::new());
    for (file, tokens) in files.iter().zip(&lexed) {
        match tokens.as_ref().map_err(Clone::clone).and_then(|tokens| Source::new(*file, tokens)) {
            Ok(source) => sources.push(source),
            Err(error) => faults.push(error),
        }
    }
    match modules(&sources) {
        Ok(modules) => Reading { modules, faults, ..Reading::default() },
        Err(error) => Reading::of_shared_fault(files, &error),
    }
}

/// One for each `PyModuleDef`.
fn modules<'a>(sources: &'a [Source<'a>]) -> Result<Vec<NativeModule>> {
    let mut linker = Linker { elsewhere: FxHashMap::default(), budget: MAX_ITEMS };
    for source in sources {
        for variable in source.variables.iter().filter(|variable| !variable.is_static || source.is_header()) {
            linker.elsewhere.entry(&variable.name.text).or_default().push((source, variable));
        }
    }
    let mut modules = Vec::new();
    for source in sources {
        for definition in source.variables.iter().filter(|variable| variable.type_name == "PyModuleDef") {
            modules.push(linker.module(source, definition)?);
        }
    }
    Ok(modules)
}

/// The rows of one of a file's tables, as the members of a class.
pub fn members(file: NativeFile<'_>, table: &str) -> Result<Vec<Item>> {
    let tokens = cpp::tokens(file.path, file.text)?;
    let source = Source::new(file, &tokens)?;
    Ok(source.named(table).flat_map(|table| source.rows(table, Some(Receiver::Instance))).collect())
}

/// The rows of one of a file's tables, as the functions of a module.
pub(super) fn functions<'a>(file: NativeFile<'a>, tokens: &'a [Token<'a>], table: &str) -> Result<Vec<Item>> {
    let source = Source::new(file, tokens)?;
    Ok(source.named(table).flat_map(|table| source.rows(table, None)).collect())
}

type Found<'a> = (&'a Source<'a>, &'a Variable<'a>);

/// Finds what the names in a module's definition stand for.
struct Linker<'a> {
    /// The variables that other files can refer to.
    elsewhere: FxHashMap<&'a str, Vec<Found<'a>>>,
    budget: usize,
}

impl<'a> Linker<'a> {
    fn module(&mut self, source: &'a Source<'a>, definition: &'a Variable<'a>) -> Result<NativeModule> {
        let mut items = Vec::new();
        self.spend(source, source.tokens.len() / 16)?;
        for (file, table) in self.mentioned(source, definition.fields, &TABLES)? {
            items.extend(self.rows(file, table, None)?);
        }
        for (function, arguments) in source.calls_that_add() {
            items.extend(self.added(source, function, &arguments)?);
        }
        let site = source.site(definition.name);

        let written = definition.fields.iter().find_map(Token::string).map(last_part);
        Ok(NativeModule { name: source.init_name().or(written).map(str::to_owned), site, items })
    }

    /// What one call of `PyModule_AddObject` or its kin adds.
    fn added(
        &mut self,
        source: &'a Source<'a>,
        function: &'a Token<'a>,
        arguments: &[&'a [Token<'a>]],
    ) -> Result<Vec<Item>> {
        let [_, second, rest @ ..] = arguments else { return Ok(Vec::new()) };
        let value = rest.first().unwrap_or(second);
        if function.is("PyModule_AddFunctions")
            && let [(file, table)] = self.mentioned(source, value, &TABLES)?[..]
        {
            return self.rows(file, table, None);
        }
        let is_named_as_written = function.text.ends_with("Macro");
        let name = match second {
            [name] if is_named_as_written => Some(&*name.text),
            [name] => name.string(),
            _ => None,
        };
        let class = match self.mentioned(source, value, &TYPES)?.first() {
            Some(found) => Some(*found),
            None => self.made_from_spec(source, value)?,
        };
        let own_name =
            class.and_then(|(_, class)| class.fields.iter().find_map(Token::string)).map(last_part);
        let (name, kind) = match (name.or(own_name), class) {
            (Some(name), Some((file, class))) => (name, self.class(file, class)?),
            (Some(name), None) => (name, ItemKind::Value),
            (None, _) => ("", ItemKind::Computed(format!("{}({})", function.text, cpp::spelling(second)))),
        };
        Ok(vec![Item { name: name.to_owned(), site: source.site(&second[0]), kind }])
    }

    /// The spec in `type = PyType_FromSpec(&spec)`, where `value` ends with `type`.
    fn made_from_spec(
        &mut self,
        source: &'a Source<'a>,
        value: &'a [Token<'a>],
    ) -> Result<Option<Found<'a>>> {
        let Some(variable) = value.iter().rfind(|token| token.name().is_some()) else { return Ok(None) };
        let Some(call) = source.spec_assigned_to(variable) else { return Ok(None) };
        Ok(self.mentioned(source, call, &TYPES)?.first().copied())
    }

    fn class(&mut self, source: &'a Source<'a>, class: &'a Variable<'a>) -> Result<ItemKind> {
        let mut tables = self.mentioned(source, class.fields, &TABLES)?;
        for (file, slots) in self.mentioned(source, class.fields, &["PyType_Slot"])? {
            tables.extend(self.mentioned(file, slots.fields, &TABLES)?);
        }
        for assigned in source.fields_assigned_to(class) {
            tables.extend(self.mentioned(source, std::slice::from_ref(assigned), &TABLES)?);
        }
        let forms = vec![Form::default()];
        let constructor = ItemKind::Function { receiver: Some(Receiver::Instance), forms };
        let mut items =
            vec![Item { name: "__init__".to_owned(), site: source.site(class.name), kind: constructor }];
        for (file, table) in tables {
            items.extend(self.rows(file, table, Some(Receiver::Instance))?);
        }
        Ok(ItemKind::Class { bases: Vec::new(), items })
    }

    /// The variables of these types that `tokens` name. One of another file counts if no third file has its name.
    fn mentioned(
        &mut self,
        source: &'a Source<'a>,
        tokens: &'a [Token<'a>],
        types: &[&str],
    ) -> Result<Vec<Found<'a>>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for name in tokens.iter().filter_map(Token::name).filter(|name| seen.insert(*name)) {
            let known = found.len();
            found.extend(source.named(name).map(|variable| (source, variable)));
            if let Some([only]) = self.elsewhere.get(name).map(Vec::as_slice).filter(|_| found.len() == known)
            {
                found.push(*only);
            }
        }
        self.spend(source, found.len() + tokens.len() / 16)?;
        found.retain(|(_, variable)| types.contains(&variable.type_name));
        Ok(found)
    }

    fn rows(
        &mut self,
        source: &Source<'a>,
        table: &Variable<'a>,
        receiver: Option<Receiver>,
    ) -> Result<Vec<Item>> {
        self.spend(source, cpp::split(table.fields, Angles::Operators).len() + table.fields.len() / 16)?;
        Ok(source.rows(table, receiver))
    }

    fn spend(&mut self, source: &Source<'_>, work: usize) -> Result<()> {
        self.budget = self
            .budget
            .checked_sub(work)
            .ok_or_else(|| source.error("its tables are too large to follow"))?;
        Ok(())
    }
}
