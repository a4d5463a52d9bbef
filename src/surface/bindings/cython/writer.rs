//! Writing Python, and noting where each name in it came from.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::declarations::{Tokens, spelling};
use super::scanner::{Source, Token, TokenKind};
use crate::python;
use crate::surface::Site;
use crate::surface::bindings::{Origins, Translation};

#[derive(Default)]
pub struct Writer {
    text: String,
    origins: Vec<(usize, Site)>,
    pub indent: usize,
    /// The names that C code can use anywhere in the module, before their declaration too.
    declared: BTreeSet<String>,
    /// Those of them that Python cannot see.
    hidden: BTreeSet<String>,
}

impl Writer {
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Starts a line.
    pub fn line(&mut self, start: &str) -> &mut Self {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', self.indent));
        self.push(start)
    }

    pub fn push(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// Writes `text` in the place of a token.
    pub fn name(&mut self, source: &Source<'_>, token: &Token<'_>, text: &str) -> &mut Self {
        self.origins.push((self.text.len(), source.site(token)));
        self.push(text)
    }

    /// Copies tokens with all that is between them.
    pub fn copy(&mut self, source: &Source<'_>, tokens: Tokens<'_, '_>) -> &mut Self {
        for token in tokens.iter().filter(|token| token.kind == TokenKind::Name || token.text == "*") {
            self.origins.push((self.text.len() + token.start - tokens[0].start, source.site(token)));
        }
        self.push(source.text_of(tokens))
    }

    /// An expression as it is, or else by its spelling.
    pub fn expression(&mut self, source: &Source<'_>, tokens: Tokens<'_, '_>) -> &mut Self {
        match python::expression(source.text_of(tokens)) {
            Some(_) => self.push("(").copy(source, tokens).push(")"),
            None => self.push(&native(&spelling(tokens))),
        }
    }

    pub fn declare(&mut self, name: &str) {
        if python::expression(&format!("{name}.a")).is_some() && !matches!(name, "None" | "True" | "False") {
            self.declared.insert(name.to_owned());
        }
    }

    pub fn hide(&mut self, name: &str) {
        self.declare(name);
        self.hidden.extend(self.declared.get(name).cloned());
    }

    /// What is declared is bound first, and what is hidden is deleted last.
    pub fn finish(self, site: Site) -> Translation {
        let (mut text, mut origins) = (String::new(), Origins::default());
        // A docstring is no part of what is compared, so it need not stay first.
        text.extend(self.declared.iter().map(|name| format!("{name} = {}\n", native(name))));
        origins.push(0, site.clone());
        self.origins.into_iter().for_each(|(offset, site)| origins.push(text.len() + offset, site));
        text.push_str(&self.text);
        text.extend(self.hidden.iter().map(|name| format!("\ndel {name}")));
        Translation { site, text, origins: Arc::new(origins) }
    }
}

pub fn native(spelling: &str) -> String {
    format!("{}({})", Translation::NATIVE_VALUE, quoted(spelling))
}

/// As a string of Python's.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn is_python(statement: &str) -> bool {
    python::module("", statement).is_ok()
}
