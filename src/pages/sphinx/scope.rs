//! The full names that a directive's target may stand for, given the current module and class.

use super::directive::{Level, Role};
use crate::pages::outline::below;

/// A nested name has a candidate for each of its class's, so their number needs a limit.
const MAX_CANDIDATES: usize = 8;

#[derive(Debug, Default)]
pub struct Scope {
    pub module: Option<String>,
    /// The candidates of the class in whose content we are.
    pub class: Vec<String>,
    /// Those of the class before this point. Pages often leave its methods unindented.
    pub last_class: Vec<String>,
}

impl Scope {
    /// Best first. Sphinx tries fewer: the others are what an author may have meant.
    pub fn candidates(&self, role: Role, written: &str) -> Vec<String> {
        let as_written = vec![written.to_owned()];
        let in_module: Vec<String> = self.module.iter().map(|module| format!("{module}.{written}")).collect();
        let in_class = members_of(&self.class, written);
        let dots = written.matches('.').count();
        let groups = match role {
            Role::Auto(Level::Member) | Role::Described(Level::Member) if dots == 0 => {
                if in_class.is_empty() {
                    vec![members_of(&self.last_class, written), in_module]
                } else {
                    vec![in_class]
                }
            }
            Role::Auto(Level::Member) if dots == 1 => vec![in_class, in_module, as_written],
            // Autodoc takes what comes before the object's own name for a whole module.
            Role::Auto(_) if dots > 0 => vec![as_written, in_class, in_module],
            Role::Auto(_) => vec![in_module, in_class],
            Role::Described(_) if dots == 0 => vec![in_class, in_module],
            Role::Described(_) | Role::Summary => vec![in_class, in_module, as_written],
            _ => vec![as_written],
        };
        let mut names = Vec::new();
        for name in groups.into_iter().flatten() {
            if !names.contains(&name) && names.len() < MAX_CANDIDATES {
                names.push(name);
            }
        }
        if names.is_empty() {
            names.push(written.to_owned());
        }
        names
    }
}

/// In the class `acme.Session`, each of `get`, `Session.get` and `acme.Session.get` is `acme.Session.get`.
fn members_of(class: &[String], written: &str) -> Vec<String> {
    let member_of = |class: &String| {
        let own_name = class.rsplit('.').next().unwrap_or_default();
        let member = below(class, written).or(below(own_name, written)).unwrap_or(written);
        format!("{class}.{member}")
    };
    class.iter().map(member_of).collect()
}
