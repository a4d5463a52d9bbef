//! What the files define, and which definition a Rust path names.
//!
//! Files without PyO3's markers are not parsed, so a re-export cannot always be followed. A path names the definition
//! of its last part whose own module fits the rest best.

use std::collections::BTreeMap;
use std::sync::Arc;

use proc_macro2::Span;
use syn::{ImplItem, Item, UseTree};

use super::attributes::{Attributes, last_name, plain, split};
use super::manifests::Manifests;
use crate::surface::Site;
use crate::text;

/// A module of Rust's.
pub struct Scope<'a> {
    pub file: Arc<str>,
    pub home: &'a str,
    /// The folders and modules that it is in, and its own name.
    path: Vec<String>,
    /// The scope around it, if that is in the same file.
    outer: Option<ScopeId>,
    /// The path of each name that a `use` brings in.
    uses: BTreeMap<String, Vec<String>>,
    pub has_implicit_defaults: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DefinitionId(usize);

pub struct Definition<'a> {
    pub name: syn::Ident,
    pub scope: ScopeId,
    pub attributes: Attributes,
    pub what: Defined<'a>,
}

pub enum Defined<'a> {
    /// Any function, since one without attributes may register others.
    Function(&'a syn::Signature, &'a syn::Block),
    /// A `#[pyclass]`.
    Struct(&'a syn::Fields),
    Enum(&'a syn::ItemEnum),
    /// `create_exception!(module, Name, Base)`, with the path of its base.
    Exception(Vec<String>),
    /// A `#[pymodule] mod`, with its own scope.
    Module(&'a [Item], ScopeId),
    Constant(&'a syn::Expr),
}

#[derive(Default)]
pub struct Index<'a> {
    scopes: Vec<Scope<'a>>,
    definitions: Vec<Definition<'a>>,
    by_name: BTreeMap<String, Vec<DefinitionId>>,
    /// The `#[pymethods]` blocks of each class.
    methods: BTreeMap<DefinitionId, Vec<(&'a syn::ItemImpl, ScopeId)>>,
    /// Definitions and uses of macros that stand where an item could.
    pub macros: Vec<(&'a syn::ItemMacro, ScopeId)>,
}

impl Definition<'_> {
    pub fn is_class(&self) -> bool {
        matches!(self.what, Defined::Struct(_) | Defined::Enum(_) | Defined::Exception(_))
    }

    pub fn is_module(&self) -> bool {
        self.attributes.has("pymodule")
    }

    pub fn is_bound_function(&self) -> bool {
        self.attributes.has("pyfunction") || self.attributes.has("pyfn")
    }

    pub fn python_name(&self) -> String {
        self.attributes.python_name(&self.name)
    }
}

impl<'a> Index<'a> {
    pub fn new(files: &'a [(&'a str, syn::File)], manifests: &Manifests<'_>) -> Self {
        let (mut this, mut blocks) = (Self::default(), Vec::new());
        for (path, file) in files {
            let parts = path
                .trim_end_matches(".rs")
                .split('/')
                .filter(|part| !matches!(*part, "src" | "lib" | "mod"));
            let scope = this.open(Scope {
                file: (*path).into(),
                home: manifests.crate_of(path),
                path: parts.map(|part| part.replace('-', "_")).collect(),
                outer: None,
                uses: BTreeMap::new(),
                has_implicit_defaults: manifests.has_implicit_defaults(path),
            });
            file.items.iter().for_each(|item| this.add(item, scope, &mut blocks));
        }
        for (block, scope) in blocks {
            if let syn::Type::Path(own) = &*block.self_ty
                && let Some(class) = this.find(scope, &segments(&own.path), Definition::is_class)
            {
                this.methods.entry(class).or_default().push((block, scope));
            }
        }
        this
    }

    fn open(&mut self, scope: Scope<'a>) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() - 1)
    }

    /// A module or an `impl` block inside `outer`.
    fn open_inner(&mut self, outer: ScopeId, name: String) -> ScopeId {
        let around = self.scope(outer);
        let path = around.path.iter().cloned().chain([name]).collect();
        self.open(Scope {
            file: around.file.clone(),
            path,
            outer: Some(outer),
            uses: BTreeMap::new(),
            ..*around
        })
    }

    fn define(
        &mut self,
        name: &syn::Ident,
        scope: ScopeId,
        attributes: &[syn::Attribute],
        what: Defined<'a>,
    ) {
        self.by_name.entry(plain(name)).or_default().push(DefinitionId(self.definitions.len()));
        self.definitions.push(Definition {
            name: name.clone(),
            scope,
            attributes: Attributes::of(attributes),
            what,
        });
    }

    fn add(&mut self, item: &'a Item, scope: ScopeId, blocks: &mut Vec<(&'a syn::ItemImpl, ScopeId)>) {
        let has = |attributes: &[syn::Attribute], name: &str| Attributes::of(attributes).has(name);
        match item {
            Item::Fn(own) => {
                self.define(&own.sig.ident, scope, &own.attrs, Defined::Function(&own.sig, &own.block));
                for statement in &own.block.stmts {
                    if let syn::Stmt::Item(inner) = statement {
                        self.add(inner, scope, blocks);
                    }
                }
            }
            Item::Struct(own) if has(&own.attrs, "pyclass") => {
                self.define(&own.ident, scope, &own.attrs, Defined::Struct(&own.fields))
            }
            Item::Enum(own) if has(&own.attrs, "pyclass") => {
                self.define(&own.ident, scope, &own.attrs, Defined::Enum(own))
            }
            Item::Const(own) => self.define(&own.ident, scope, &own.attrs, Defined::Constant(&own.expr)),
            Item::Impl(own) if has(&own.attrs, "pymethods") => blocks.push((own, scope)),
            Item::Impl(own) => self.add_associated(own, scope),
            Item::Use(own) => self.scopes[scope.0].uses.extend(imports(&own.tree)),
            Item::Mod(own) if !Attributes::of(&own.attrs).is_for_tests() => {
                let Some((_, items)) = &own.content else { return };
                let inner = self.open_inner(scope, plain(&own.ident));
                if has(&own.attrs, "pymodule") {
                    self.define(&own.ident, scope, &own.attrs, Defined::Module(items, inner));
                }
                items.iter().for_each(|item| self.add(item, inner, blocks));
            }
            Item::Macro(own) if last_name(&own.mac.path) == "create_exception" => {
                let parts =
                    split(own.mac.tokens.clone()).into_iter().map(proc_macro2::TokenStream::from_iter);
                let mut paths = parts.skip(1).filter_map(|part| syn::parse2::<syn::Path>(part).ok());
                if let (Some(name), Some(base)) = (paths.next(), paths.next())
                    && let Some(name) = name.get_ident()
                {
                    self.define(name, scope, &[], Defined::Exception(segments(&base)));
                }
            }
            Item::Macro(own) => self.macros.push((own, scope)),
            _ => {}
        }
    }

    /// As `Wheel::register(module)` and `Wheel::DEFAULT_SIZE`.
    fn add_associated(&mut self, block: &'a syn::ItemImpl, outer: ScopeId) {
        let syn::Type::Path(own) = &*block.self_ty else { return };
        let scope = self.open_inner(outer, last_name(&own.path));
        for item in &block.items {
            match item {
                ImplItem::Fn(own) => {
                    self.define(&own.sig.ident, scope, &[], Defined::Function(&own.sig, &own.block))
                }
                ImplItem::Const(own) => self.define(&own.ident, scope, &[], Defined::Constant(&own.expr)),
                _ => {}
            }
        }
    }

    pub fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0]
    }

    pub fn get(&self, id: DefinitionId) -> &Definition<'a> {
        &self.definitions[id.0]
    }

    pub fn ids(&self) -> impl Iterator<Item = DefinitionId> + use<> {
        (0..self.definitions.len()).map(DefinitionId)
    }

    pub fn methods_of(&self, class: DefinitionId) -> &[(&'a syn::ItemImpl, ScopeId)] {
        self.methods.get(&class).map_or(&[], Vec::as_slice)
    }

    /// A definition, and those of its name beside it, which are for other platforms or features.
    pub fn variants(&self, id: DefinitionId) -> impl Iterator<Item = &Definition<'a>> {
        let own = self.get(id);
        let namesakes = self.by_name.get(&plain(&own.name)).into_iter().flatten();
        namesakes.map(|id| self.get(*id)).filter(move |other| other.scope == own.scope)
    }

    pub fn site(&self, scope: ScopeId, span: Span) -> Site {
        let (start, end) = (span.start(), span.end());
        let width = if start.line == end.line { end.column.saturating_sub(start.column) } else { 1 };
        let span =
            text::Span { line: start.line as u32, column: start.column as u32 + 1, width: width as u32 };
        Site { path: self.scope(scope).file.clone(), span }
    }

    /// The wanted definition that a path names in a scope.
    pub fn find(
        &self,
        scope: ScopeId,
        path: &[String],
        is_wanted: impl Fn(&Definition<'a>) -> bool,
    ) -> Option<DefinitionId> {
        let (first, rest) = path.split_first()?;
        let mut scopes =
            std::iter::successors(Some(self.scope(scope)), |scope| Some(self.scope(scope.outer?)));
        let imported = scopes.find_map(|scope| scope.uses.get(first));
        let whole = [imported.map_or(&path[..1], Vec::as_slice), rest].concat();
        let (name, owners) = whole.split_last()?;
        let here = self.scope(scope);
        let fit = |id: &&DefinitionId| {
            let there = self.scope(self.get(**id).scope);
            let named = owners.iter().filter(|owner| there.path.contains(owner)).count();
            let is_own = self.get(**id).scope == scope && owners.is_empty();
            let shared = here.path.iter().zip(&there.path).take_while(|(one, other)| one == other).count();
            (is_own, named, there.home == here.home, shared, std::cmp::Reverse(there.path.len()))
        };
        self.by_name.get(name)?.iter().filter(|id| is_wanted(self.get(**id))).max_by_key(fit).copied()
    }
}

pub fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| plain(&segment.ident)).collect()
}

/// Each name that a `use` brings in, with its path.
pub fn imports(tree: &UseTree) -> Vec<(String, Vec<String>)> {
    let (mut found, mut pending) = (Vec::new(), vec![(tree, Vec::new())]);
    while let Some((tree, path)) = pending.pop() {
        let with = |name: &syn::Ident| path.iter().cloned().chain([plain(name)]).collect();
        match tree {
            UseTree::Path(own) => pending.push((&own.tree, with(&own.ident))),
            UseTree::Name(own) => found.push((plain(&own.ident), with(&own.ident))),
            UseTree::Rename(own) => found.push((plain(&own.rename), with(&own.ident))),
            UseTree::Group(own) => pending.extend(own.items.iter().map(|tree| (tree, path.clone()))),
            UseTree::Glob(_) => {}
        }
    }
    found
}
