//! One `.pyx` file as Python, with the files that it includes and its `.pxd`.

use std::collections::{BTreeMap, BTreeSet};

use super::declarations::{Declarator, Header, Tokens, around, modifiers, spelling, split};
use super::functions::{Function, python_name};
use super::scanner::{Source, Statement, Token, TokenKind};
use super::writer::{Writer, is_python, native};
use crate::error::{Error, Result};
use crate::python;
use crate::surface::Site;
use crate::surface::bindings::Translation;
use crate::text::Span;

/// How many `include` statements one module may run.
const MAX_INCLUDES: usize = 1000;
/// How deep blocks and included files may be in each other.
const MAX_DEPTH: usize = 200;

pub type Sources<'a> = BTreeMap<&'a str, Result<Source<'a>>>;

/// What a statement is directly in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Module,
    Class,
    /// A `cdef class`.
    ExtensionType,
}

/// Also gives the paths of the files that it is made of.
pub fn module<'s>(path: &'s str, sources: &'s Sources<'s>) -> (Result<Translation>, BTreeSet<&'s str>) {
    let mut translator = Translator {
        sources,
        declarations: None,
        used: BTreeSet::new(),
        out: Writer::default(),
        includes: 0,
        depth: 0,
    };
    let written = translator.write(path);
    let site = Site { path: path.into(), span: Span { line: 1, column: 1, width: 0 } };
    (written.and_then(|()| checked(translator.out.finish(site))), translator.used)
}

/// An error has the place in the source that the faulty Python came from.
fn checked(translation: Translation) -> Result<Translation> {
    let Err(error) = python::module(&translation.site.path, &translation.text) else {
        return Ok(translation);
    };
    let line = error.location.as_ref().and_then(|location| location.line).unwrap_or(0) as usize;
    let end: usize = translation.text.split_inclusive('\n').take(line).map(str::len).sum();
    let site = translation.origins.at(end.saturating_sub(1)).unwrap_or(&translation.site);
    let message = error.message.replace("invalid Python", "this statement is not understood");
    Err(Error::new(message).at_line(&*site.path, site.span.line))
}

struct Translator<'s> {
    sources: &'s Sources<'s>,
    /// The module's `.pxd`.
    declarations: Option<&'s Source<'s>>,
    used: BTreeSet<&'s str>,
    out: Writer,
    includes: usize,
    depth: usize,
}

/// A statement in its file, with the decorators before it.
#[derive(Clone, Copy)]
struct At<'s> {
    source: &'s Source<'s>,
    statement: &'s Statement<'s>,
    decorators: &'s [Statement<'s>],
    owner: Owner,
}

impl At<'_> {
    /// Whether it has `@cython.internal` or the like.
    fn has_directive(&self, name: &str) -> bool {
        self.decorators.iter().any(|decorator| spelling(&decorator.tokens) == format!("@cython.{name}"))
    }
}

impl<'s> Translator<'s> {
    fn write(&mut self, path: &str) -> Result<()> {
        let main = self.open(path)?;
        self.declarations = self.open(&format!("{}.pxd", path.trim_end_matches(".pyx")))?;
        if let Some(source) = self.declarations {
            // Its functions are defined in the `.pyx`. A class need not be, and if it is, that one replaces this.
            let is_defined_later = |statement: &&Statement<'_>| {
                let (modifiers, rest) = modifiers(&statement.tokens);
                modifiers.contains(&"cpdef") && Header::parse(rest).is_some()
            };
            for statement in source.statements.iter().filter(|statement| !is_defined_later(statement)) {
                self.block(source, std::slice::from_ref(statement), Owner::Module)?;
            }
        }
        main.map_or(Ok(()), |source| self.block(source, &source.statements, Owner::Module))
    }

    fn open(&mut self, path: &str) -> Result<Option<&'s Source<'s>>> {
        let Some((path, source)) = self.sources.get_key_value(path) else { return Ok(None) };
        self.used.insert(path);
        source.as_ref().map(Some).map_err(Clone::clone)
    }

    fn block(&mut self, source: &'s Source<'s>, statements: &'s [Statement<'s>], owner: Owner) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("its blocks and included files nest more than {MAX_DEPTH} deep");
            return Err(Error::new(message).in_file(&*source.path));
        }
        python::check_size(&source.path, self.out.len() as u64)?;
        for decorated in statements.split_inclusive(|statement| statement.first() != "@") {
            if let Some((statement, decorators)) = decorated.split_last() {
                self.statement(At { source, statement, decorators, owner })?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Ends a header, and writes a body under it.
    fn indented(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.out.push(":").indent += 1;
        let start = self.out.len();
        write(self)?;
        if self.out.len() == start {
            self.out.line("pass");
        }
        self.out.indent -= 1;
        Ok(())
    }

    fn statement(&mut self, at: At<'s>) -> Result<()> {
        let (tokens, has_body) = (&at.statement.tokens[..], at.statement.body.is_some());
        match (at.statement.first(), &tokens[1..]) {
            ("cdef" | "cpdef" | "ctypedef", _) => self.declaration(at, &[])?,
            ("def" | "async", rest) if has_body => self.function(at, rest)?,
            ("class", rest) if has_body => self.class(at, rest, Owner::Class)?,
            ("property", [name]) if has_body => {
                let has_setter =
                    |one: &Statement<'_>| one.tokens.get(1).is_some_and(|name| name.text == "__set__");
                self.property(at.source, name, at.statement.body().iter().any(has_setter));
            }
            ("include", [path]) if path.kind == TokenKind::String => self.include(at, path)?,
            ("DEF", rest) => self.variables(at, rest, &[]),
            _ if has_body => self.compound(at)?,
            ("cimport" | "from", _) if tokens.iter().any(|token| token.text == "cimport") => self.cimport(at),
            _ => self.simple(at),
        }
        Ok(())
    }

    fn simple(&mut self, At { source, statement, .. }: At<'s>) {
        if is_python(source.text_of(&statement.tokens)) {
            self.out.line("").copy(source, &statement.tokens);
        } else if let ([name], value) = around(&statement.tokens, "=")
            && name.kind == TokenKind::Name
            && !value.is_empty()
        {
            self.out.line("").name(source, name, name.text).push(" = ").expression(source, value);
        }
    }

    fn compound(&mut self, At { source, statement, owner, .. }: At<'s>) -> Result<()> {
        let (tokens, out) = (&statement.tokens, &mut self.out);
        match statement.first().to_lowercase().as_str() {
            word @ ("if" | "elif" | "while") => out.line(word).push(" ").expression(source, &tokens[1..]),
            word @ ("else" | "try" | "finally") => out.line(word),
            "except" => out.line("").copy(source, tokens),
            "for" | "with" if is_python(&format!("{}: pass", source.text_of(tokens))) => {
                out.line("").copy(source, tokens)
            }
            // As `for i from 0 <= i < n`.
            "for" => out.line("for _ in ").push(&native(&spelling(tokens))),
            _ => out.line("if ").push(&native(&spelling(tokens))),
        };
        self.indented(|this| this.block(source, statement.body(), owner))
    }

    /// It binds nothing for Python, but a class may derive from what it names.
    fn cimport(&mut self, At { source, statement, .. }: At<'s>) {
        let import = source.text_of(&statement.tokens).replacen("cimport", "import", 1);
        if is_python(&import) && !import.ends_with('*') {
            self.out.line("if TYPE_CHECKING: ").name(source, &statement.tokens[0], &import);
        }
    }

    fn include(&mut self, at: At<'s>, path: &Token<'_>) -> Result<()> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            let error = Error::new(format!("its module includes more than {MAX_INCLUDES} files"));
            return Err(error.in_file(&*at.source.path));
        }
        let written = path.text.trim_start_matches(char::is_alphabetic).trim_matches(['"', '\'']);
        // The build may search other folders too.
        let ending = format!("/{written}");
        let elsewhere =
            || self.sources.keys().find(|path| path.ends_with(&ending) || **path == written).copied();
        let beside = beside(&at.source.path, written);
        let found = if self.sources.contains_key(&*beside) { Some(&*beside) } else { elsewhere() };
        match self.open(found.unwrap_or_default())? {
            Some(source) => self.block(source, &source.statements, at.owner)?,
            None if at.owner == Owner::Module => {
                self.out.line("").name(
                    at.source,
                    path,
                    &format!("from {} import *", Translation::UNREAD_MODULE),
                );
            }
            None => {}
        }
        Ok(())
    }

    /// A statement that starts with `cdef` or the like, or that is in a block which does and has `outer` modifiers.
    fn declaration(&mut self, at: At<'s>, outer: &[&'s str]) -> Result<()> {
        let (mut modifiers, rest) = modifiers(&at.statement.tokens);
        modifiers.extend(outer);
        let (is_visible, body) = (modifiers.contains(&"cpdef"), at.statement.body());
        match rest.first().map_or("", |word| word.text) {
            // `cdef:`, or `cdef extern from "header.h":`, of which only what is `cpdef` matters.
            word @ ("" | "from") => {
                for statement in body.iter().filter(|one| word.is_empty() || one.first() == "cpdef") {
                    self.nested(At { statement, decorators: &[], ..at }, &modifiers)?;
                }
            }
            "class" if at.statement.body.is_some() && !modifiers.contains(&"extern") => {
                self.class(at, &rest[1..], Owner::ExtensionType)?
            }
            "enum" if at.statement.body.is_some() && at.owner == Owner::Module => {
                self.enumeration(at, &rest[1..], is_visible)
            }
            "class" | "struct" | "union" | "enum" | "cppclass" | "fused" => {}
            _ if modifiers.contains(&"ctypedef") => {}
            _ => match Header::parse(rest) {
                Some(_) if is_visible => self.function(at, rest)?,
                Some(header) if at.owner == Owner::Module => self.out.hide(header.name.text),
                Some(_) => {}
                None => self.variables(at, rest, &modifiers),
            },
        }
        Ok(())
    }

    fn nested(&mut self, at: At<'s>, outer: &[&'s str]) -> Result<()> {
        let is_prose = at.statement.tokens[0].kind == TokenKind::String || at.statement.first() == "pass";
        if is_prose { Ok(()) } else { self.declaration(at, outer) }
    }

    /// Python sees no C variable of a module, and only the `public` and `readonly` attributes of a class.
    fn variables(&mut self, At { source, owner, .. }: At<'s>, tokens: Tokens<'_, '_>, modifiers: &[&str]) {
        let is_pointer_to_function = around(tokens, "=").0.last().is_some_and(|last| last.text == ")");
        for variable in split(tokens).filter_map(Declarator::parse).filter(|_| !is_pointer_to_function) {
            if owner == Owner::Module {
                self.out.hide(variable.name.text);
                if !variable.value.is_empty() {
                    self.out.line("").name(source, variable.name, variable.name.text);
                    self.out.push(" = ").expression(source, variable.value);
                }
            } else if modifiers.contains(&"public") || modifiers.contains(&"readonly") {
                self.property(source, variable.name, modifiers.contains(&"public"));
            }
        }
    }

    fn property(&mut self, source: &Source<'_>, name: &Token<'_>, is_settable: bool) {
        self.out.line("@property").line("def ").name(source, name, name.text).push("(self): ...");
        if is_settable {
            self.out
                .line(&format!("@{0}.setter", name.text))
                .line(&format!("def {}(self, value): ...", name.text));
        }
    }

    fn function(&mut self, at: At<'s>, tokens: Tokens<'s, 's>) -> Result<()> {
        let Some(header) = Header::parse(tokens) else {
            let Site { path, span } = at.source.site(&at.statement.tokens[0]);
            return Err(Error::new("this function's header is not understood").at(
                &*path,
                span.line,
                span.column,
            ));
        };
        match python_name(&header, at.owner) {
            Some(name) if at.has_directive("cfunc") && at.owner == Owner::Module => self.out.hide(name),
            Some(name) if !at.has_directive("cfunc") => {
                self.decorators(at);
                Function { source: at.source, statement: at.statement, header, owner: at.owner }
                    .write(name, &mut self.out);
            }
            _ => {}
        }
        Ok(())
    }

    /// Cython's own are directives to the compiler.
    fn decorators(&mut self, At { source, decorators, .. }: At<'s>) {
        for tokens in decorators.iter().map(|decorator| &decorator.tokens[1..]) {
            if spelling(tokens).starts_with("cython.dataclasses.dataclass") {
                self.out.line("@").copy(source, &tokens[2..]);
            } else if tokens.first().is_some_and(|first| first.text != "cython") {
                self.out.line("@").expression(source, tokens);
            }
        }
    }

    /// `tokens` start at its name. A `public` one has its C names in square brackets.
    fn class(&mut self, at: At<'s>, tokens: Tokens<'s, 's>, kind: Owner) -> Result<()> {
        let Some(name) = tokens.first() else { return Ok(()) };
        if at.has_directive("internal") {
            self.out.hide(name.text);
        } else if kind == Owner::ExtensionType && at.owner == Owner::Module {
            self.out.declare(name.text);
        }
        self.decorators(at);
        self.out.line("class ").name(at.source, name, name.text);
        if let Some(header) = Header::parse(tokens) {
            self.out.push("(").copy(at.source, header.inside).push(")");
        }
        self.indented(|this| {
            this.block(at.source, at.statement.body(), kind)?;
            if kind == Owner::ExtensionType { this.declared_attributes(name.text) } else { Ok(()) }
        })
    }

    /// Those that the `.pxd` gives to a class.
    fn declared_attributes(&mut self, class: &str) -> Result<()> {
        let Some(source) = self.declarations.take() else { return Ok(()) };
        let is_its_own = |statement: &&Statement<'_>| matches!(modifiers(&statement.tokens).1, [word, name, ..] if word.text == "class" && name.text == class);
        let members = source.statements.iter().filter(is_its_own).flat_map(Statement::body);
        for statement in members.filter(|member| member.first() == "cdef") {
            self.declaration(At { source, statement, decorators: &[], owner: Owner::ExtensionType }, &[])?;
        }
        self.declarations = Some(source);
        Ok(())
    }

    /// A `cpdef enum` that has a name is a class. The members of any other are constants of the module.
    fn enumeration(
        &mut self,
        At { source, statement, .. }: At<'s>,
        tokens: Tokens<'_, '_>,
        is_visible: bool,
    ) {
        let name = tokens.iter().find(|token| token.kind == TokenKind::Name && token.text != "class");
        let class = name.filter(|_| is_visible);
        if let Some(name) = class {
            self.out.line("import enum as __enum__").line("class ").name(source, name, name.text);
            self.out.push("(__enum__.IntEnum):").indent += 1;
            self.out.line("pass");
        }
        let mut previous = None;
        for member in statement.body().iter().flat_map(|line| split(&line.tokens)) {
            let (name, (_, value)) = (&member[0], around(member, "="));
            if name.kind != TokenKind::Name || name.text == "pass" {
                continue;
            }
            self.out.line("").name(source, name, name.text).push(" = ");
            match previous {
                _ if !value.is_empty() => self.out.expression(source, value),
                // A header has its value.
                _ if is_external(source, statement) => self.out.push(&native(name.text)),
                Some(previous) => self.out.push(&format!("{previous} + 1")),
                None => self.out.push("0"),
            };
            previous = Some(name.text);
            if !is_visible {
                self.out.hide(name.text);
            }
        }
        self.out.indent -= usize::from(class.is_some());
    }
}

/// Whether a statement is in a `cdef extern from` block.
fn is_external(source: &Source<'_>, statement: &Statement<'_>) -> bool {
    let after = source.statements.partition_point(|top| top.tokens[0].start <= statement.tokens[0].start);
    source.statements[..after].last().is_some_and(|top| modifiers(&top.tokens).0.contains(&"extern"))
}

/// The path that `relative` leads to from the folder of the file at `path`.
fn beside(path: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}
