//! Summarising `import` statements.

use ruff_python_ast as ast;

use super::annotation::local_name;
use super::{Block, Reader};
use crate::surface::IgnoreEq;
use crate::surface::api::{parent, root};
use crate::surface::python::summary::{Bound, ModulePath, Purpose, Term, WILDCARD};

impl Reader<'_> {
    pub fn import(&self, import: &ast::StmtImport, block: &mut Block<'_>) {
        for alias in &import.names {
            let first = alias.name.split('.').next().unwrap_or_default();
            let (name, module) = alias.asname.as_deref().map_or((first, first), |local| (local, &alias.name));
            let bound = Bound::Import {
                module: module.to_owned(),
                loaded: IgnoreEq(alias.name.to_string()),
                reexport: alias.asname.as_deref() == Some(&alias.name),
            };
            block.bind(name, bound, self.site(alias.range));
        }
    }

    /// Its absolute name.
    pub fn imported_module(&self, import: &ast::StmtImportFrom) -> String {
        let climbs = (import.level as usize)
            .checked_sub(usize::from(self.location.is_package))
            .filter(|_| import.level > 0);
        let start = climbs.map(|climbs| (0..climbs).fold(&*self.location.module, |module, _| parent(module)));
        start.into_iter().chain(import.module.as_deref()).collect::<Vec<_>>().join(".")
    }

    /// A dotted name in a function, as its module would say it: the function may import its first part for itself.
    pub fn outer_reference(&self, expr: &ast::Expr, def: &ast::StmtFunctionDef) -> Option<Term> {
        let mut term = self.term(expr);
        term.dotted()?;
        let imports = || def.body.iter().filter_map(ast::Stmt::as_import_from_stmt);
        term.rewrite(&mut |part| {
            let Term::Name(name) = part else { return None };
            let mut aliases =
                imports().flat_map(|import| import.names.iter().map(move |alias| (import, alias)));
            let (import, alias) = aliases.find(|(_, alias)| local_name(alias) == name)?;
            Some(Term::Attribute(
                Box::new(Term::imported(Term::text(&self.imported_module(import)))),
                alias.name.to_string(),
            ))
        });
        Some(term)
    }

    /// Whether `# noqa: F401` says that it is imported for others, on its own line or on the statement's first.
    fn is_marked_unused(&self, import: &ast::StmtImportFrom, alias: &ast::Alias) -> bool {
        // A mark on the whole statement is not about a name that the file uses.
        let statement = Some(import.range).filter(|_| !self.used.contains(local_name(alias)));
        statement.into_iter().chain([alias.range]).any(|range| {
            let rest = self.text[range.start().to_usize()..].split(['\n', '\r']).next().unwrap_or_default();
            rest.split_once('#')
                .is_some_and(|(_, comment)| comment.contains("noqa") && comment.contains("F401"))
        })
    }

    pub fn import_from(&self, import: &ast::StmtImportFrom, block: &mut Block<'_>) {
        let module = self.imported_module(import);
        let is_own = root(&module) == root(&self.location.module);
        for alias in &import.names {
            let (module, name) = (ModulePath::new(module.clone(), self.location), alias.name.to_string());
            let local = local_name(alias);
            let is_below = module
                .strip_prefix(&*self.location.module)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            let purpose = if alias.asname.as_deref() == Some(&name)
                || (is_own && self.is_marked_unused(import, alias))
            {
                Purpose::Reexport
            } else if !is_below && self.used.contains(local) {
                Purpose::OwnUse
            } else {
                Purpose::Plain
            };
            let bound =
                if name == WILDCARD { Bound::Star { module } } else { Bound::From { module, name, purpose } };
            block.bind(local, bound, self.site(alias.range));
        }
    }
}
