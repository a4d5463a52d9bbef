//! The macros that write bindings. A crate's own `macro_rules!` are expanded where they stand for items. Any other
//! such macro, and the definitions that it may use, are computed statements.

mod rules;

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::spanned::Spanned;

use super::attributes::{last_name, spelling};
use super::index::Index;
use super::manifests::Manifests;
use super::parse;
use crate::surface::bindings::model::{Item, ItemKind};
use rules::{Budget, Rules};

const ATTRIBUTES: [&str; 5] = ["pyclass", "pyfunction", "pymethods", "pymodule", "create_exception"];

/// How many tokens all expansions together may look at and write.
const MAX_TOKENS: usize = 2_000_000;
/// How many macros and modules may be inside each other.
const MAX_DEPTH: usize = 32;

/// The macros of all files.
pub struct Macros<'a> {
    /// The words that show that tokens may bind something: PyO3's attributes, and the macros that lead to them.
    binders: BTreeSet<String>,
    /// By crate and name.
    definitions: BTreeMap<(&'a str, String), Rules>,
    /// The names of those that have been expanded somewhere.
    expanded: BTreeSet<String>,
    budget: Budget,
}

impl<'a> Macros<'a> {
    /// Puts in the place of each use of a macro that binds something the items that it writes.
    pub fn expand(files: &mut [(&'a str, syn::File)], manifests: &Manifests<'_>) -> Self {
        let mut pending = Vec::new();
        for (path, file) in files.iter() {
            let home = manifests.crate_of(path);
            pending.extend(
                definitions(&file.items).into_iter().map(|(name, item)| (home, name, item, words(item))),
            );
        }
        let mut this = Self {
            binders: BTreeSet::from(ATTRIBUTES.map(str::to_owned)),
            definitions: BTreeMap::new(),
            expanded: BTreeSet::new(),
            budget: Budget(MAX_TOKENS),
        };
        // Each round finds those that use what the last one found.
        for _ in 0..MAX_DEPTH {
            let found: Vec<_> =
                pending.extract_if(.., |(.., words)| !words.is_disjoint(&this.binders)).collect();
            for (home, name, item, _) in found {
                this.binders.insert(name.clone());
                this.definitions.insert((home, name), Rules::new(item.mac.tokens.clone()));
            }
        }
        for (path, file) in files {
            this.expand_in(&mut file.items, manifests.crate_of(path), 0);
        }
        this
    }

    fn expand_in(&mut self, items: &mut Vec<syn::Item>, home: &'a str, depth: usize) {
        if depth > MAX_DEPTH {
            return;
        }
        for mut item in std::mem::take(items) {
            match &mut item {
                syn::Item::Mod(syn::ItemMod { content: Some((_, inner)), .. }) => {
                    self.expand_in(inner, home, depth + 1)
                }
                syn::Item::Macro(own) if let Some(mut written) = self.written_by(own, home) => {
                    self.expand_in(&mut written, home, depth + 1);
                    items.extend(written);
                    continue;
                }
                _ => {}
            }
            items.push(item);
        }
    }

    fn written_by(&mut self, item: &syn::ItemMacro, home: &'a str) -> Option<Vec<syn::Item>> {
        let (name, input) = (last_name(&item.mac.path), item.mac.tokens.clone());
        let tokens = match self.definitions.get(&(home, name.clone())) {
            Some(rules) => rules.expand(input, item.mac.path.span(), &mut self.budget)?,
            None if name == "paste" => rules::pasted(input)?,
            None => return None,
        };
        let items = parse::items(tokens)?;
        self.expanded.insert(name);
        Some(items)
    }

    /// What is left of the macros of the crate in the folder `home`.
    pub fn computed(&self, index: &Index<'_>, home: &str) -> Vec<Item> {
        let macros = index.macros.iter().filter(|(_, scope)| index.scope(*scope).home == home);
        let mut pending: Vec<_> = macros.map(|(item, scope)| (item, scope, words(item))).collect();
        pending.retain(|(.., words)| !words.is_disjoint(&self.binders));
        let (mut items, mut mentioned) = (Vec::new(), BTreeSet::new());
        for _ in 0..MAX_DEPTH {
            // A definition that was expanded shows in what it wrote, unless something that was not may use it too.
            let is_shown = |name: String| self.expanded.contains(&name) && !mentioned.contains(&name);
            let is_left =
                |item: &syn::ItemMacro| !item.ident.as_ref().is_some_and(|name| is_shown(name.to_string()));
            for (item, scope, words) in Vec::from_iter(pending.extract_if(.., |(item, ..)| is_left(item))) {
                mentioned.extend(words);
                let name = item.ident.as_ref().map_or_else(|| last_name(&item.mac.path), ToString::to_string);
                let kind =
                    ItemKind::Computed(format!("{name}!({})", spelling(interface(item.mac.tokens.clone()))));
                items.push(Item {
                    name: String::new(),
                    site: index.site(*scope, item.mac.path.span()),
                    kind,
                });
            }
        }
        items
    }
}

/// Each `macro_rules!`, with its name.
fn definitions(items: &[syn::Item]) -> Vec<(String, &syn::ItemMacro)> {
    let mut found = Vec::new();
    for item in items {
        match item {
            syn::Item::Macro(own @ syn::ItemMacro { ident: Some(name), .. }) => {
                found.push((name.to_string(), own))
            }
            syn::Item::Mod(syn::ItemMod { content: Some((_, inner)), .. }) => {
                found.extend(definitions(inner))
            }
            _ => {}
        }
    }
    found
}

fn words(item: &syn::ItemMacro) -> BTreeSet<String> {
    let (mut words, mut pending) =
        (BTreeSet::from([last_name(&item.mac.path)]), vec![item.mac.tokens.clone()]);
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            match token {
                TokenTree::Ident(word) => _ = words.insert(word.to_string()),
                TokenTree::Group(group) => pending.push(group.stream()),
                _ => {}
            }
        }
    }
    words
}

/// The tokens without doc comments and without the bodies of functions.
fn interface(tokens: TokenStream) -> TokenStream {
    let (mut kept, mut is_in_header) = (Vec::new(), false);
    for token in tokens {
        match token {
            TokenTree::Group(group) if is_in_header && group.delimiter() == Delimiter::Brace => {
                is_in_header = false
            }
            TokenTree::Group(group) if is_doc(&group) => _ = kept.pop(),
            TokenTree::Group(group) => {
                kept.push(Group::new(group.delimiter(), interface(group.stream())).into())
            }
            other => {
                is_in_header |= matches!(&other, TokenTree::Ident(word) if word == "fn");
                kept.push(other);
            }
        }
    }
    kept.into_iter().collect()
}

fn is_doc(group: &Group) -> bool {
    group.delimiter() == Delimiter::Bracket
        && matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(word)) if word == "doc")
}
