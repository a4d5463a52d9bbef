//! The attributes of an item, and the options in them.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Attribute, Meta};

/// The attributes whose arguments are options for PyO3.
const WITH_OPTIONS: [&str; 4] = ["pyo3", "pyclass", "pyfunction", "pymodule"];

/// Each by the last part of its name, with its arguments. Those in a `cfg_attr` count as if its test held.
pub struct Attributes(Vec<(String, TokenStream)>);

impl Attributes {
    pub fn of(attributes: &[Attribute]) -> Self {
        let mut all = Vec::new();
        let mut pending: Vec<Meta> = Vec::new();
        pending
            .extend(attributes.iter().filter(|one| !one.path().is_ident("doc")).map(|one| one.meta.clone()));
        while let Some(meta) = pending.pop() {
            let name = last_name(meta.path());
            let arguments = if let Meta::List(list) = meta { list.tokens } else { TokenStream::new() };
            if name == "cfg_attr" {
                let inner = split(arguments).into_iter().skip(1);
                pending.extend(inner.filter_map(|tokens| syn::parse2(TokenStream::from_iter(tokens)).ok()));
            } else {
                all.push((name, arguments));
            }
        }
        Self(all)
    }

    pub fn has(&self, name: &str) -> bool {
        self.arguments(name).is_some()
    }

    pub fn arguments(&self, name: &str) -> Option<&TokenStream> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, arguments)| arguments)
    }

    pub fn is_for_tests(&self) -> bool {
        self.0.iter().any(|(name, arguments)| name == "cfg" && arguments.to_string() == "test")
    }

    /// What follows `key =`, which is nothing for a bare `key`.
    pub fn option(&self, key: &str) -> Option<Vec<TokenTree>> {
        let lists = self.0.iter().filter(|(name, _)| WITH_OPTIONS.contains(&name.as_str()));
        let mut options = lists.flat_map(|(_, arguments)| split(arguments.clone()));
        let found =
            options.find(|tokens| matches!(tokens.first(), Some(TokenTree::Ident(word)) if word == key))?;
        Some(found.into_iter().skip(2).collect())
    }

    pub fn has_option(&self, key: &str) -> bool {
        self.option(key).is_some()
    }

    /// The string in `key = "..."`.
    pub fn text(&self, key: &str) -> Option<String> {
        Some(syn::parse2::<syn::LitStr>(TokenStream::from_iter(self.option(key)?)).ok()?.value())
    }

    /// What Python calls the item that Rust calls `own`.
    pub fn python_name(&self, own: &syn::Ident) -> String {
        self.text("name").unwrap_or_else(|| plain(own))
    }
}

/// The parts between commas.
pub fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(tokens);
    let parts = tokens.split(|token| matches!(token, TokenTree::Punct(sign) if sign.as_char() == ','));
    parts.filter(|part| !part.is_empty()).map(<[_]>::to_vec).collect()
}

/// `r#type` as `type`.
pub fn plain(name: &syn::Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| plain(&last.ident)).unwrap_or_default()
}

/// The tokens on one line, the same however they were laid out.
pub fn spelling(tokens: TokenStream) -> String {
    let (mut text, mut follows_a_word) = (String::new(), false);
    for token in tokens {
        let is_word = matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        if (is_word && follows_a_word) || text.ends_with(',') {
            text.push(' ');
        }
        match token {
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Brace => ['{', '}'],
                    Delimiter::Bracket => ['[', ']'],
                    Delimiter::Parenthesis | Delimiter::None => ['(', ')'],
                };
                text.push_str(&format!("{open}{}{close}", spelling(group.stream())));
            }
            other => text.push_str(&other.to_string()),
        }
        follows_a_word = is_word;
    }
    text.trim_end_matches(',').to_owned()
}
