//! All the files together, and which of their functions a name means.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::outline::{Definition, Outline};
use super::syntax::{LIBRARY_NAMESPACES, Path, Tokens};
use crate::error::{Error, Result};
use crate::surface::Site;
use crate::surface::bindings::model::NativeFile;
use crate::surface::cpp::{self, Define, Token};
use crate::text::Lines;

/// How many tokens of the headers' macros each file is given.
const MAX_SHARED_TOKENS: usize = 50_000;

pub struct Source<'a> {
    pub path: Arc<str>,
    pub file: NativeFile<'a>,
    lines: Lines<'a>,
    pub tokens: Vec<Token<'a>>,
}

/// A token, and the file that it is in.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub source: &'a Source<'a>,
    pub token: &'a Token<'a>,
}

pub struct Function<'a> {
    /// Its position in [`Program::functions`].
    pub id: usize,
    pub source: &'a Source<'a>,
    pub definition: Definition<'a>,
}

pub struct Program<'a> {
    pub functions: Vec<Function<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// Whether a member function is static, by the names of its class and of itself.
    pub is_static: FxHashMap<(&'a str, &'a str), bool>,
    /// The initializers of the variables outside functions, by path and name.
    variables: FxHashMap<(&'a str, &'a str), Tokens<'a>>,
}

impl<'a> Source<'a> {
    /// Includes are not followed. Instead each file has those macros of all headers that bind something.
    pub fn lex_all(files: &[NativeFile<'a>], faults: &mut Vec<Error>) -> Result<Vec<Self>> {
        let mut shared = Vec::new();
        let mut size = 0;
        for file in files.iter().filter(|file| is_header(file.path) && file.text.contains("define")) {
            for define in Define::all_in(file.text) {
                // A copy of either library defines the macros that the reader looks for.
                let is_the_librarys =
                    ["PYBIND11_", "NB_"].iter().any(|start| define.name().starts_with(start));
                if !is_the_librarys && (mentions_library(define.tokens()) || has_def(define.tokens())) {
                    size += define.tokens().len();
                    shared.push(define);
                }
            }
            if size > MAX_SHARED_TOKENS {
                let message =
                    format!("the headers' macros that bind have more than {MAX_SHARED_TOKENS} tokens");
                return Err(Error::new(message).in_file(file.path));
            }
        }
        let lex = |file: &NativeFile<'a>| {
            let tokens = cpp::tokens_with(file.path, file.text, &shared)?;
            Ok(Self { path: file.path.into(), file: *file, lines: Lines::new(file.text), tokens })
        };
        let mut sources = Vec::new();
        for lexed in files.par_iter().map(lex).collect::<Vec<_>>() {
            match lexed {
                Ok(source) => sources.push(source),
                Err(error) => faults.push(error),
            }
        }
        Ok(sources)
    }

    /// How many folders, from the top, the two have in common.
    pub fn nearness(&self, other: &Self) -> usize {
        self.path.split('/').zip(other.path.split('/')).take_while(|(own, other)| own == other).count()
    }
}

impl Place<'_> {
    pub fn site(self) -> Site {
        Site { path: self.source.path.clone(), span: self.source.lines.span(self.token.range.clone()) }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(message).at_line(&*self.source.path, self.site().span.line)
    }
}

impl<'a> Function<'a> {
    pub fn place(&self) -> Place<'a> {
        Place { source: self.source, token: self.definition.name }
    }
}

impl<'a> Program<'a> {
    pub fn new(sources: &'a [Source<'a>], faults: &mut Vec<Error>) -> Self {
        let mut program = Self {
            functions: Vec::new(),
            by_name: FxHashMap::default(),
            is_static: FxHashMap::default(),
            variables: FxHashMap::default(),
        };
        for source in sources {
            let outline = Outline::of(&source.tokens);
            if has_def(outline.unclosed) {
                faults.push(
                    Place { source, token: &outline.unclosed[0] }.error("this bracket is never closed"),
                );
            }
            program.is_static.extend(outline.members);
            for definition in outline.functions {
                let id = program.functions.len();
                program.by_name.entry(&definition.name.text).or_default().push(id);
                program.functions.push(Function { id, source, definition });
            }
            for (name, value) in outline.variables {
                program.variables.insert((&source.path, &name.text), value);
            }
        }
        program
    }

    pub fn variable(&self, source: &'a Source<'a>, name: &'a str) -> Option<Tokens<'a>> {
        self.variables.get(&(&*source.path, name)).copied()
    }

    pub fn named(&self, name: &str) -> impl ExactSizeIterator<Item = &Function<'a>> {
        self.by_name.get(name).map_or(&[][..], Vec::as_slice).iter().map(|&id| &self.functions[id])
    }

    /// The functions that `path` may mean in `caller`: of those that `fit`, the nearest by namespace and then by file.
    /// Several are left where they are overloads, or stand in different branches of an `#if`.
    pub fn resolve(
        &self,
        path: &Path<'a>,
        caller: &Function<'a>,
        fits: impl Fn(&Function<'a>) -> bool,
    ) -> Vec<&Function<'a>> {
        let is_visible = |function: &&Function<'a>| {
            !function.definition.is_internal
                || function.source.path == caller.source.path
                || is_header(&function.source.path)
        };
        let mut found: Vec<_> =
            self.named(&path.name.text).filter(is_visible).filter(|one| fits(one)).collect();
        // A namespace may go by another name, so the only function of a name is meant however it is qualified.
        let may_be_alias = |name: &&str| !name.contains(char::is_uppercase) && *name != "std";
        if found.len() > 1 || !path.qualifiers.iter().all(may_be_alias) {
            found.retain(|function| function.definition.scope.ends_with(&path.qualifiers));
        }
        let nearness = |function: &Function<'a>| {
            let scope = &function.definition.scope;
            let around = &scope[..scope.len().saturating_sub(path.qualifiers.len())];
            let depth = if caller.definition.scope.starts_with(around) { Some(around.len()) } else { None };
            (depth, function.source.nearness(caller.source))
        };
        let best = found.iter().map(|function| nearness(function)).max();
        found.retain(|function| Some(nearness(function)) == best);
        found
    }
}

fn is_header(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with('h') || ending == "cuh")
}

pub fn mentions_library(tokens: &[Token<'_>]) -> bool {
    let is_namespace = |token: &Token<'_>| LIBRARY_NAMESPACES.iter().any(|name| token.is(name));
    tokens.windows(2).any(|pair| pair[1].is("::") && is_namespace(&pair[0]))
        || tokens.iter().any(|token| token.is("PYBIND11_MODULE") || token.is("NB_MODULE"))
}

/// Whether `.def(`, one of its kin or `class_<` is among them.
pub fn has_def(tokens: &[Token<'_>]) -> bool {
    tokens.windows(3).any(|three| {
        let is_def = |name: &str| name == "def" || name.starts_with("def_");
        let is_method = three[0].is(".") || three[0].is("->");
        (is_method && three[1].name().is_some_and(is_def) && three[2].is("("))
            || ((three[1].is("class_") || three[1].is("enum_")) && three[2].is("<"))
    })
}
