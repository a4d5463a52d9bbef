//! The members of a `#[pyclass]`: its fields, its variants, and its `#[pymethods]`.

use proc_macro2::{Span, TokenStream};
use syn::ImplItem;
use syn::spanned::Spanned;

use super::attributes::{Attributes, plain, spelling};
use super::functions::{Function, add_form};
use super::index::{Defined, Definition, DefinitionId, Index, ScopeId, segments};
use crate::surface::Kind;
use crate::surface::api::Receiver;
use crate::surface::bindings::model::{Form, Item, ItemKind, NativeParam};

/// Only the interpreter calls these.
const HOOKS: [&str; 4] = ["__traverse__", "__clear__", "__getbuffer__", "__releasebuffer__"];

/// The options that write special methods.
const DERIVED: [(&str, &[&str]); 3] =
    [("eq", &["__eq__"]), ("ord", &["__lt__", "__le__", "__gt__", "__ge__"]), ("hash", &["__hash__"])];

pub enum Base {
    Own(DefinitionId),
    /// One of Python's, by its name there.
    Builtin(String),
    /// One whose definition is out of sight, by its name in Rust.
    Unread(String),
}

pub fn base_of(index: &Index<'_>, class: DefinitionId) -> Option<Base> {
    let own = index.get(class);
    let path = match &own.what {
        Defined::Exception(base) => base.clone(),
        _ => segments(&syn::parse2(TokenStream::from_iter(own.attributes.option("extends")?)).ok()?),
    };
    if let Some(base) = index.find(own.scope, &path, Definition::is_class).filter(|base| *base != class) {
        return Some(Base::Own(base));
    }
    let last = path.last().filter(|last| *last != "PyAny")?;
    let Some(name) = last.strip_prefix("Py") else { return Some(Base::Unread(last.clone())) };
    let is_exception =
        ["Error", "Exception", "Warning", "Iteration"].iter().any(|ending| name.ends_with(ending));
    Some(Base::Builtin(if is_exception { name.to_owned() } else { name.to_lowercase() }))
}

pub fn members(index: &Index<'_>, class: DefinitionId) -> Vec<Item> {
    let own = index.get(class);
    let mut members = Members { index, scope: own.scope, items: Vec::new() };
    match own.what {
        Defined::Struct(fields) => members.fields(fields, own),
        Defined::Enum(choices) => {
            for variant in &choices.variants {
                let name = renamed(&variant.ident, &Attributes::of(&variant.attrs), &own.attributes);
                members.add(name, variant.ident.span(), ItemKind::Value);
            }
        }
        _ => {}
    }
    for (_, names) in DERIVED.iter().filter(|(option, _)| own.attributes.has_option(option)) {
        names.iter().for_each(|name| members.special(name, own.name.span()));
    }
    for (block, scope) in index.methods_of(class) {
        members.scope = *scope;
        for item in &block.items {
            match item {
                ImplItem::Fn(method) => members.method(&method.sig, &Attributes::of(&method.attrs)),
                ImplItem::Const(constant) if Attributes::of(&constant.attrs).has("classattr") => {
                    let name = Attributes::of(&constant.attrs).python_name(&constant.ident);
                    members.add(name, constant.ident.span(), ItemKind::Value);
                }
                _ => {}
            }
        }
    }
    members.items
}

struct Members<'m, 'a> {
    index: &'m Index<'a>,
    scope: ScopeId,
    items: Vec<Item>,
}

impl Members<'_, '_> {
    /// A getter and a setter are one property, and two methods of one name are forms of one.
    fn add(&mut self, name: String, span: Span, kind: ItemKind) {
        let known = self.items.iter_mut().find(|item| item.name == name).map(|item| &mut item.kind);
        match (known, kind) {
            (Some(ItemKind::Property { is_settable }), ItemKind::Property { is_settable: other }) => {
                *is_settable |= other
            }
            (Some(ItemKind::Function { forms, .. }), ItemKind::Function { forms: others, .. }) => {
                others.into_iter().for_each(|form| add_form(forms, form))
            }
            (_, kind) => self.items.push(Item { name, site: self.index.site(self.scope, span), kind }),
        }
    }

    fn add_method(&mut self, name: &str, span: Span, receiver: Receiver, form: Form) {
        self.add(name.to_owned(), span, ItemKind::Function { receiver: Some(receiver), forms: vec![form] });
    }

    fn param(&self, name: String, span: Span, kind: Kind) -> NativeParam {
        NativeParam { name, kind, default: None, site: self.index.site(self.scope, span) }
    }

    /// `__hash__`, or a comparison.
    fn special(&mut self, name: &str, span: Span) {
        let other = self.param("other".to_owned(), span, Kind::PositionalOnly);
        let params = if name == "__hash__" { Vec::new() } else { vec![other] };
        self.add_method(name, span, Receiver::Instance, Form { params: Some(params), ..Form::default() });
    }

    fn fields(&mut self, fields: &syn::Fields, class: &Definition<'_>) {
        let mut params = Vec::new();
        for field in fields {
            let own = Attributes::of(&field.attrs);
            let name =
                field.ident.as_ref().map(|name| renamed(name, &own, &class.attributes)).or(own.text("name"));
            let (Some(name), span) = (name, field.ident.as_ref().map_or(field.ty.span(), syn::Ident::span))
            else {
                continue;
            };
            params.extend(
                field.ident.iter().map(|name| self.param(plain(name), span, Kind::PositionalOrKeyword)),
            );
            let is_settable = own.has_option("set") || class.attributes.has_option("set_all");
            if is_settable || own.has_option("get") || class.attributes.has_option("get_all") {
                self.add(name, span, ItemKind::Property { is_settable });
            }
        }
        if class.attributes.text("new").as_deref() == Some("from_fields") {
            let form = Form { params: Some(params), ..Form::default() };
            self.add_method("__init__", class.name.span(), Receiver::Instance, form);
        }
    }

    fn method(&mut self, header: &syn::Signature, attributes: &Attributes) {
        let (name, span) = (attributes.python_name(&header.ident), header.ident.span());
        for (mark, prefix) in [("getter", "get_"), ("setter", "set_")] {
            let Some(argument) = attributes.arguments(mark) else { continue };
            let stated = spelling(argument.clone());
            let name = match stated.trim_matches('"').trim_start_matches("r#") {
                "" if !attributes.has_option("name") => name.strip_prefix(prefix).unwrap_or(&name),
                "" => &name,
                stated => stated,
            };
            return self.add(name.to_owned(), span, ItemKind::Property { is_settable: mark == "setter" });
        }
        if HOOKS.contains(&name.as_str()) || attributes.has("deleter") {
            return;
        }
        if attributes.has("classattr") {
            return self.add(name, span, ItemKind::Value);
        }
        if name == "__richcmp__" {
            return self.special("__eq__", span);
        }
        let (is_new, is_of_class) = (attributes.has("new"), attributes.has("classmethod"));
        let (name, receiver) = match is_new {
            true => ("__init__", Receiver::Instance),
            false if is_of_class => (name.as_str(), Receiver::Class),
            false if attributes.has("staticmethod") => (name.as_str(), Receiver::Static),
            false => (name.as_str(), Receiver::Instance),
        };
        let has_receiver = is_of_class || !(is_new || receiver == Receiver::Static);
        let form = Function { index: self.index, scope: self.scope, header, attributes, has_receiver }.form();
        if let Some(arguments) = attributes.arguments("args") {
            self.add(
                String::new(),
                span,
                ItemKind::Computed(format!("{name}({})", spelling(arguments.clone()))),
            );
        }
        self.add_method(name, span, receiver, form);
    }
}

/// The Python name of a field or a variant, which its class's `rename_all` may decide.
fn renamed(name: &syn::Ident, own: &Attributes, class: &Attributes) -> String {
    let Some(rule) = class.text("rename_all").filter(|_| !own.has_option("name")) else {
        return own.python_name(name);
    };
    let words = words(&plain(name));
    let capitalized = |word: &String| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    match rule.as_str() {
        "snake_case" => words.join("_"),
        "kebab-case" => words.join("-"),
        "SCREAMING_SNAKE_CASE" => words.join("_").to_uppercase(),
        "SCREAMING-KEBAB-CASE" => words.join("-").to_uppercase(),
        "PascalCase" => words.iter().map(capitalized).collect(),
        "camelCase" => words.iter().take(1).cloned().chain(words.iter().skip(1).map(capitalized)).collect(),
        "UPPERCASE" => plain(name).to_uppercase(),
        _ => plain(name).to_lowercase(),
    }
}

/// `HTTPError` and `http_error` both have `http` and `error`.
fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.chars());
    let mut spaced = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let follows_a_word = letters[..at].last().is_some_and(|before| !before.is_uppercase());
        if letter.is_uppercase()
            && (follows_a_word || letters.get(at + 1).is_some_and(|next| next.is_lowercase()))
        {
            spaced.push('_');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
