//! Going through one page's directives in order, as Sphinx does, and noting what they name.

use std::mem;

use super::conf::{Conf, Project};
use super::directive::{Directive, Level, Role, Target};
use super::include::{self, Included};
use super::members::{self, Named};
use super::scope::Scope;
use crate::error::Result;
use crate::git::Revision;
use crate::pages::outline::{Fault, below, is_dotted_name, is_templated};
use crate::pages::{Covers, Mention, Pages, files};

/// Files that each include the next one twice would otherwise never end.
const MAX_INCLUDES: usize = 1000;
const MAX_INCLUDE_DEPTH: usize = 8;

struct Page<'a> {
    revision: &'a Revision<'a>,
    /// The folder that `/` stands for in an included path.
    root: &'a str,
    conf: &'a Conf,
    /// The page, and the files being included from it.
    paths: Vec<String>,
    includes: usize,
    is_python_default: bool,
    scope: Scope,
    /// Each mention with the role of its directive.
    found: Vec<(Role, Mention)>,
    /// The latest `automodule`. What it covers depends on the directives after it.
    open_module: Option<OpenModule>,
    pages: Pages,
}

struct OpenModule {
    /// In `found`.
    index: usize,
    /// What it covers if the page goes on to name its objects.
    narrowed: Covers,
}

pub fn read(
    revision: &Revision<'_>,
    project: Option<Project<'_>>,
    path: &str,
    directives: &[Directive],
) -> Result<Pages> {
    let default = Conf::default();
    let Project { folder, conf } =
        project.unwrap_or(Project { folder: files::folder_of(path), conf: &default });
    let mut page = Page {
        revision,
        root: folder,
        conf,
        paths: vec![path.to_owned()],
        includes: 0,
        is_python_default: !conf.has_other_domain,
        scope: Scope::default(),
        found: Vec::new(),
        open_module: None,
        pages: Pages::default(),
    };
    page.visit_all(directives)?;
    page.pages.mentions.extend(page.found.into_iter().map(|(_, mention)| mention));
    Ok(page.pages)
}

impl Page<'_> {
    fn visit_all(&mut self, directives: &[Directive]) -> Result<()> {
        directives.iter().try_for_each(|directive| self.visit(directive))
    }

    fn visit(&mut self, directive: &Directive) -> Result<()> {
        if directive.is_bare && !self.is_python_default {
            return self.visit_all(&directive.children);
        }
        match directive.role {
            Role::Auto(level) | Role::Described(level) => return self.object(directive, level),
            Role::AutoModule | Role::Generator | Role::Module | Role::CurrentModule => self.module(directive),
            Role::Summary => {
                let covers =
                    if directive.option("recursive").is_some() { Covers::Tree } else { Covers::Members };
                for target in &directive.targets {
                    self.mention(directive.role, target, covers.clone());
                }
            }
            Role::DefaultDomain => {
                self.is_python_default = directive.targets.iter().all(|domain| domain.text == "py");
            }
            Role::Include => self.include(directive)?,
        }
        self.visit_all(&directive.children)
    }

    fn module(&mut self, directive: &Directive) {
        let Some(target) = directive.targets.first() else { return };
        let name = self.name_of(target).filter(|name| name != "None");
        let covers =
            |one_by_one| members::covers(directive, self.conf, Named { names: Vec::new(), one_by_one });
        let (whole, narrowed) = (covers(false), covers(true));
        match directive.role {
            Role::AutoModule => {
                let index = self.mention(directive.role, target, whole);
                self.open_module = index.map(|index| OpenModule { index, narrowed });
            }
            Role::Generator => drop(self.mention(directive.role, target, Covers::Tree)),
            Role::Module => drop(self.mention(directive.role, target, Covers::Listed(Vec::new()))),
            _ => {}
        }
        self.scope.module = name;
        self.scope.last_class.clear();
    }

    fn object(&mut self, directive: &Directive, level: Level) -> Result<()> {
        // `:module:` holds for the directive and its content.
        let outer_module = directive.option("module").map(|module| {
            let module = is_dotted_name(module).then(|| module.to_owned());
            mem::replace(&mut self.scope.module, module)
        });
        let first = self.found.len();
        for target in &directive.targets {
            self.mention(directive.role, target, Covers::Members);
        }
        let end = self.found.len();
        if level == Level::Class && first < end {
            let class = self.found[end - 1].1.names.clone();
            let outer_class = mem::replace(&mut self.scope.class, class);
            self.visit_all(&directive.children)?;
            let covers = members::covers(directive, self.conf, self.members_named_since(end));
            for (_, mention) in &mut self.found[first..end] {
                mention.covers = covers.clone();
            }
            self.scope.last_class = mem::replace(&mut self.scope.class, outer_class);
        } else {
            self.visit_all(&directive.children)?;
        }
        if let Some(module) = outer_module {
            self.scope.module = module;
        }
        Ok(())
    }

    /// The current class's members among the mentions from `start` on.
    fn members_named_since(&self, start: usize) -> Named {
        let mut named = Named::default();
        for (role, mention) in &self.found[start..] {
            let member_of = |class: &String| mention.names.iter().find_map(|name| below(class, name));
            if let Some(member) = self.scope.class.iter().find_map(member_of)
                && !member.contains('.')
            {
                named.names.push(member.to_owned());
                named.one_by_one |=
                    matches!(role, Role::Auto(Level::Member) | Role::Described(Level::Member));
            }
        }
        named
    }

    /// Gives its index in `found`, unless the target is no name.
    fn mention(&mut self, role: Role, target: &Target, covers: Covers) -> Option<usize> {
        let written = self.name_of(target)?;
        let names = self.scope.candidates(role, &written);
        if matches!(role, Role::Auto(_) | Role::Described(_) | Role::Summary) {
            self.narrow_open_module(&names[0]);
        }
        let path = self.path().to_owned();
        self.found.push((role, Mention { names, may_omit_package: false, covers, path, line: target.line }));
        Some(self.found.len() - 1)
    }

    fn narrow_open_module(&mut self, object: &str) {
        let holds_object =
            |open: &mut OpenModule| below(&self.found[open.index].1.names[0], object).is_some();
        if let Some(open) = self.open_module.take_if(holds_object) {
            self.found[open.index].1.covers = open.narrowed;
        }
    }

    /// `None` for what is no Python name, such as `operator+`. A placeholder is also a fault.
    fn name_of(&mut self, target: &Target) -> Option<String> {
        if is_templated(&target.text) {
            self.fault(&Fault::Templated { line: target.line, name: target.text.clone() });
            return None;
        }
        // `@` starts a decorator, and autodoc allows `module::Class.method`.
        let name = target.text.trim_start_matches('@').replace("::", ".");
        if is_dotted_name(&name) { Some(name) } else { None }
    }

    fn include(&mut self, directive: &Directive) -> Result<()> {
        let Some(target) = directive.targets.first() else { return Ok(()) };
        if directive.option("literal").is_some() || directive.option("code").is_some() {
            return Ok(());
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES || self.paths.len() > MAX_INCLUDE_DEPTH {
            self.fault(&Fault::at(target.line, "the page includes too many files", "split the page"));
            return Ok(());
        }
        // Sphinx starts from the page, and docutils from the file that has the directive.
        let relative = [files::folder_of(&self.paths[0]), files::folder_of(self.path())];
        let folders: &[&str] = if target.text.starts_with('/') { &[self.root] } else { &relative };
        match include::find(self.revision, folders, target)? {
            Included::File { path, outline } if !self.paths.contains(&path) => {
                self.paths.push(path);
                outline.faults.iter().for_each(|fault| self.fault(fault));
                self.visit_all(&outline.directives)?;
                self.paths.pop();
            }
            Included::Unknown(fault) => self.fault(&fault),
            Included::File { .. } | Included::Nothing => {}
        }
        Ok(())
    }

    /// The file that the current directive is in.
    fn path(&self) -> &str {
        self.paths.last().map_or("", String::as_str)
    }

    fn fault(&mut self, fault: &Fault) {
        self.pages.faults.extend(fault.in_file(self.path()));
    }
}
