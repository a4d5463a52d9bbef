//! The macros that write bindings. They are not expanded, so each definition and each use is a computed statement.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::spanned::Spanned;

use super::attributes::{last_name, spelling};
use super::index::Index;
use crate::surface::bindings::model::{Item, ItemKind};

const ATTRIBUTES: [&str; 5] = ["pyclass", "pyfunction", "pymethods", "pymodule", "create_exception"];

/// Those of the crate in the folder `home`.
pub fn computed(index: &Index<'_>, home: &str) -> Vec<Item> {
    let macros = index.macros.iter().filter(|(_, scope)| index.scope(*scope).home == home);
    let mut pending: Vec<_> = macros.map(|(item, scope)| (item, scope, words(item))).collect();
    let mut binders = BTreeSet::from(ATTRIBUTES.map(str::to_owned));
    let mut items = Vec::new();
    loop {
        let found: Vec<_> = pending.extract_if(.., |(_, _, words)| !words.is_disjoint(&binders)).collect();
        if found.is_empty() {
            return items;
        }
        for (item, scope, _) in found {
            binders.extend(item.ident.iter().map(ToString::to_string));
            let name = item.ident.as_ref().map_or_else(|| last_name(&item.mac.path), ToString::to_string);
            let kind =
                ItemKind::Computed(format!("{name}!({})", spelling(interface(item.mac.tokens.clone()))));
            items.push(Item { name: String::new(), site: index.site(*scope, item.mac.path.span()), kind });
        }
    }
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
