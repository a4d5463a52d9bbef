//! Sphinx: autodoc, autosummary and the Python domain.
//!
//! `rst` and `myst` turn text into directives. `page` goes through those in order, and asks `scope` what each one
//! names, `members` what it covers, and `include` for the files that it pulls in.

mod conf;
mod directive;
mod include;
mod members;
mod myst;
mod page;
mod rst;
mod scope;

pub use conf::{Conf, Project, SIGNS as CONF_SIGNS, parse as parse_conf};
pub use directive::{Directive, is_directive_name, is_literal};
pub use myst::directive as myst_directive;
pub use page::read as read_page;
pub use rst::{directives as rst_directives, may_have_directive, parse as parse_rst};
