//! Which members a directive covers, by its options and the project's defaults.

use super::conf::Conf;
use super::directive::{Directive, Role};
use crate::pages::Covers;

/// What a page says of an object's members outside the directive's options.
#[derive(Default)]
pub struct Named {
    /// The members that the directive's content names.
    pub names: Vec<String>,
    /// Whether members have directives of their own. A summary table alone does not make a selection.
    pub one_by_one: bool,
}

pub fn covers(directive: &Directive, conf: &Conf, named: Named) -> Covers {
    if !matches!(directive.role, Role::Auto(_) | Role::AutoModule) {
        return if named.one_by_one { Covers::listed(named.names) } else { Covers::Members };
    }
    let is_default = |name: &str, is_set: bool| is_set && directive.option(&format!("no-{name}")).is_none();
    let has_all_by_default = is_default("members", conf.members);
    let is_selection = match directive.option("members") {
        // `+` adds to the default.
        Some(list) if list.starts_with('+') => !has_all_by_default,
        Some(list) => !names_in(list).is_empty(),
        None => named.one_by_one && !has_all_by_default,
    };
    // With this option autodoc shows all that a class has, whatever `:members:` lists.
    let has_inherited = directive.role != Role::AutoModule
        && (directive.option("inherited-members").is_some()
            || is_default("inherited-members", conf.inherited_members));
    if is_selection && !has_inherited {
        let lists = ["members", "special-members", "private-members"].map(|name| directive.option(name));
        return Covers::listed(lists.into_iter().flatten().flat_map(names_in).chain(named.names));
    }
    let own = directive.option("exclude-members");
    let mut excluded = names_in(own.unwrap_or_default());
    if is_default("exclude-members", own.is_none_or(|list| list.starts_with('+'))) {
        excluded.extend(names_in(&conf.exclude_members));
    }
    // A member is often excluded only to be written out by hand.
    excluded.retain(|name| !named.names.contains(name));
    Covers::all_but(excluded)
}

fn names_in(list: &str) -> Vec<String> {
    let names = list.split(|letter: char| letter.is_whitespace() || ",+\\".contains(letter));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
