//! One file's tables, types and docstrings, and the item that each row stands for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::docstring;
use crate::error::{Error, Result};
use crate::surface::api::Receiver;
use crate::surface::bindings::model::{Form, Item, ItemKind, NativeFile, NativeParam};
use crate::surface::cpp::{self, Angles, Token};
use crate::surface::{Kind, Site};
use crate::text::Lines;

const STRUCTS: [&str; 7] = [
    "PyMethodDef",
    "PyGetSetDef",
    "PyMemberDef",
    "PyTypeObject",
    "PyType_Slot",
    "PyType_Spec",
    "PyModuleDef",
];

/// How many tokens of a statement are looked at.
const MAX_STATEMENT: usize = 256;

/// A variable of one of the C API's structs, or an array of them, with an initializer.
pub struct Variable<'a> {
    pub type_name: &'a str,
    pub name: &'a Token<'a>,
    pub is_static: bool,
    pub fields: &'a [Token<'a>],
}

pub struct Source<'a> {
    path: Arc<str>,
    lines: Lines<'a>,
    pub tokens: &'a [Token<'a>],
    pub variables: Vec<Variable<'a>>,
    /// Positions in `variables`. Each branch of an `#if` may have a variable of one name.
    by_name: FxHashMap<&'a str, Vec<usize>>,
    strings: FxHashMap<&'a str, &'a Token<'a>>,
    /// The arguments of each `name = PyType_FromSpec(...)`, with their position in the file.
    specs: FxHashMap<&'a str, Vec<(usize, &'a [Token<'a>])>>,
    /// The values of each `name.tp_methods = value`.
    assigned: FxHashMap<&'a str, Vec<&'a Token<'a>>>,
}

impl<'a> Source<'a> {
    pub fn new(file: NativeFile<'a>, tokens: &'a [Token<'a>]) -> Result<Self> {
        let mut source = Self {
            path: file.path.into(),
            lines: Lines::new(file.text),
            tokens,
            variables: Vec::new(),
            by_name: FxHashMap::default(),
            strings: FxHashMap::default(),
            specs: FxHashMap::default(),
            assigned: FxHashMap::default(),
        };
        let mut at = 0;
        while at < tokens.len() {
            source.note_assignment(&tokens[at..]);
            at += 1 + source.add_variable(at)?;
        }
        Ok(source)
    }

    /// Takes in a variable whose type is at this position, and gives the length of its initializer.
    fn add_variable(&mut self, at: usize) -> Result<usize> {
        let (before, [type_name, rest @ ..]) = self.tokens.split_at(at) else { return Ok(0) };
        let Some(type_name) = type_name.name().filter(|name| STRUCTS.contains(name)) else { return Ok(0) };
        let [name, rest @ ..] = &rest[usize::from(rest.first().is_some_and(|word| word.is("const")))..]
        else {
            return Ok(0);
        };
        let is_end = |token: &Token<'_>| ["{", ";", "(", ")", ","].iter().any(|sign| token.is(sign));
        let end = rest.iter().take(MAX_STATEMENT).position(is_end);
        let Some(open) = end.filter(|&end| name.name().is_some() && rest[end].is("{")) else { return Ok(0) };
        let unclosed = || {
            Error::new("this bracket is never closed").at_line(&*self.path, self.site(&rest[open]).span.line)
        };
        let (fields, _) = cpp::group(&rest[open..]).ok_or_else(unclosed)?;
        let is_static = before.iter().rev().take(3).any(|word| word.is("static"));
        self.by_name.entry(&name.text).or_default().push(self.variables.len());
        self.variables.push(Variable { type_name, name, is_static, fields });
        Ok(fields.len())
    }

    fn note_assignment(&mut self, tokens: &'a [Token<'a>]) {
        let value = match tokens {
            [word, _, name, _, text, ..] if word.is("PyDoc_STRVAR") && text.string().is_some() => {
                self.strings.insert(&name.text, text);
                return;
            }
            [name, dot, field, _, value, ..] if dot.is(".") && field.text.starts_with("tp_") => {
                self.assigned.entry(&name.text).or_default().push(value);
                return;
            }
            [_, equals, value @ ..] if equals.is("=") => value,
            [_, open, _, equals, value @ ..] if open.is("[") && equals.is("=") => value,
            _ => return,
        };
        let value =
            value[..value.len().min(MAX_STATEMENT)].split(|token| token.is(";")).next().unwrap_or_default();
        if let Some(text) = string(value) {
            self.strings.insert(&tokens[0].text, text);
        } else if value.iter().any(|token| token.text.starts_with("PyType_From")) {
            self.specs.entry(&tokens[0].text).or_default().push((tokens[0].range.start, value));
        }
    }

    pub fn is_header(&self) -> bool {
        self.path.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with('h'))
    }

    pub fn site(&self, token: &Token<'_>) -> Site {
        Site { path: self.path.clone(), span: self.lines.span(token.range.clone()) }
    }

    pub fn error(&self, message: &str) -> Error {
        Error::new(message).in_file(&*self.path)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Variable<'a>> {
        self.by_name.get(name).into_iter().flatten().map(|&at| &self.variables[at])
    }

    /// What was last assigned to a variable before this use of it, or else first after it.
    pub fn spec_assigned_to(&self, variable: &Token<'_>) -> Option<&'a [Token<'a>]> {
        let all = self.specs.get(&*variable.text)?;
        let earlier = all.partition_point(|(position, _)| *position < variable.range.start);
        Some(all.get(earlier.saturating_sub(1))?.1)
    }

    pub fn fields_assigned_to(&self, class: &Variable<'_>) -> impl Iterator<Item = &'a Token<'a>> {
        self.assigned.get(&*class.name.text).into_iter().flatten().copied()
    }

    /// The name in `PyInit_name`, which is what Python imports, if the file has only one.
    pub fn init_name(&self) -> Option<&'a str> {
        let mut names = self.tokens.iter().filter_map(|token| token.name()?.strip_prefix("PyInit_"));
        let first = names.next()?;
        if names.all(|other| other == first) { Some(first) } else { None }
    }

    /// Each call of `PyModule_AddObject` and its kin, with its arguments.
    pub fn calls_that_add(&self) -> impl Iterator<Item = (&'a Token<'a>, Vec<&'a [Token<'a>]>)> + use<'a> {
        let tokens = self.tokens;
        tokens.iter().enumerate().filter_map(move |(at, function)| {
            function.name()?.strip_prefix("PyModule_Add")?;
            let (inside, rest) = cpp::group(&tokens[at + 1..tokens.len().min(at + MAX_STATEMENT)])?;
            // A project may define one of them itself, for older versions of Python.
            let is_definition = rest.first().is_some_and(|next| next.is("{"));
            if is_definition { None } else { Some((function, cpp::split(inside, Angles::Operators))) }
        })
    }

    /// `receiver` is `None` for the functions of a module.
    pub fn rows(&self, table: &Variable<'a>, receiver: Option<Receiver>) -> Vec<Item> {
        let computed = |tokens: &[Token<'_>]| Item {
            name: String::new(),
            site: self.site(&tokens[0]),
            kind: ItemKind::Computed(cpp::spelling(tokens)),
        };
        let (mut items, mut rest) = (Vec::new(), table.fields);
        while let Some(first) = rest.first() {
            let Some((inside, further)) = cpp::group(rest).filter(|_| first.is("{")) else {
                // A macro from another file. It may bring its own comma.
                let is_call = !first.is(",") && rest.get(1).is_some_and(|next| next.is("("));
                let arguments = if is_call { cpp::group(&rest[1..]) } else { None };
                let row;
                (row, rest) = rest.split_at(1 + arguments.map_or(0, |(inside, _)| inside.len() + 2));
                if !first.is(",") {
                    items.push(computed(row));
                }
                continue;
            };
            rest = further;
            let fields = Fields(cpp::split(inside, Angles::Operators));
            let name = fields.get(0, "name");
            if let Some(name) = string(name) {
                let kind = self.kind(table, &fields, name, receiver);
                items.push(Item { name: name.text.to_string(), site: self.site(name), kind });
            } else if !is_null(name) {
                items.push(computed(name));
            }
        }
        items
    }

    fn kind(
        &self,
        table: &Variable<'_>,
        fields: &Fields<'a>,
        name: &Token<'_>,
        receiver: Option<Receiver>,
    ) -> ItemKind {
        let has = |position, flag| fields.get(position, "flags").iter().any(|token| token.is(flag));
        match table.type_name {
            "PyGetSetDef" => return ItemKind::Property { is_settable: !is_null(fields.get(2, "set")) },
            "PyMemberDef" => {
                return ItemKind::Property { is_settable: !has(3, "READONLY") && !has(3, "Py_READONLY") };
            }
            _ => {}
        }
        let receiver = match receiver {
            Some(_) if has(2, "METH_STATIC") => Some(Receiver::Static),
            Some(_) if has(2, "METH_CLASS") => Some(Receiver::Class),
            _ => receiver,
        };
        let doc = fields.get(3, "doc");
        let doc = string(doc).or_else(|| self.strings.get(&*doc.last()?.text).copied());
        let mut params = doc.and_then(|doc| docstring::params(&name.text, &doc.text, &self.site(doc)));
        if has(2, "METH_NOARGS") {
            params = Some(Vec::new());
        } else if has(2, "METH_O") && params.as_ref().is_none_or(|params| params.len() != 1) {
            let name_site = self.site(name);
            params = Some(vec![NativeParam {
                name: "arg0".to_owned(),
                kind: Kind::PositionalOnly,
                default: None,
                site: name_site,
            }]);
        }
        // Flags behind a macro of another file may have `METH_KEYWORDS`.
        let refuses_keywords = ["METH_O", "METH_VARARGS", "METH_FASTCALL"].iter().any(|flag| has(2, flag))
            && !has(2, "METH_KEYWORDS");
        for param in params.iter_mut().flatten() {
            if refuses_keywords && param.kind == Kind::PositionalOrKeyword {
                param.kind = Kind::PositionalOnly;
            }
        }
        ItemKind::Function { receiver, forms: vec![Form { params, ..Form::default() }] }
    }
}

/// Those of one row.
struct Fields<'a>(Vec<&'a [Token<'a>]>);

impl<'a> Fields<'a> {
    /// By its position, or by how its designator ends, as `.ml_name =` ends with `name`. Empty if it is left out.
    fn get(&self, position: usize, designator: &str) -> &'a [Token<'a>] {
        let designated = self.0.iter().find_map(|field| match field {
            [dot, name, _, value @ ..] if dot.is(".") && name.text.ends_with(designator) => Some(value),
            _ => None,
        });
        let by_position = self.0.get(position).copied().filter(|field| !field[0].is("."));
        designated.or(by_position).unwrap_or_default()
    }
}

/// A literal, perhaps behind a cast or in `PyDoc_STR(...)`.
fn string<'a>(tokens: &'a [Token<'a>]) -> Option<&'a Token<'a>> {
    let (before, text) = match tokens {
        [before @ .., open, text, close] if open.is("(") && close.is(")") => (before, text),
        [before @ .., text] => (before, text),
        [] => return None,
    };
    let is_cast = |token: &Token<'_>| {
        ["(", ")", "<", ">", "*", "char", "const", "const_cast", "PyDoc_STR"]
            .iter()
            .any(|word| token.is(word))
    };
    if text.string().is_some() && before.iter().all(is_cast) { Some(text) } else { None }
}

fn is_null(tokens: &[Token<'_>]) -> bool {
    tokens.last().is_none_or(|last| last.is("NULL") || last.is("nullptr") || last.text == "0")
}
