//! What Python passes to a Rust function.

use proc_macro2::TokenTree;
use syn::parse::{ParseStream, Parser};
use syn::{FnArg, Pat, Token, Type};

use super::attributes::{Attributes, last_name, plain};
use super::defaults;
use super::index::{Index, ScopeId};
use crate::surface::Kind;
use crate::surface::bindings::model::{Form, NativeDefault, NativeParam};

pub struct Function<'f, 'a> {
    pub index: &'f Index<'a>,
    pub scope: ScopeId,
    pub header: &'f syn::Signature,
    pub attributes: &'f Attributes,
    /// Whether its first parameter is the instance, the class or the module, whatever it is called.
    pub has_receiver: bool,
}

impl Function<'_, '_> {
    pub fn form(&self) -> Form {
        let params = match self.attributes.option("signature").as_deref() {
            Some([TokenTree::Group(list), ..]) => {
                (|input: ParseStream<'_>| self.stated(input)).parse2(list.stream()).ok()
            }
            // `#[args]` is what PyO3 had before `signature`.
            _ if self.attributes.has("args") => None,
            _ => self.implied(),
        };
        Form {
            params,
            advertised: self.attributes.text("text_signature").map(|text| advertised(&text)),
            is_async: self.header.asyncness.is_some(),
        }
    }

    fn param(&self, name: &syn::Ident, kind: Kind) -> NativeParam {
        NativeParam { name: plain(name), kind, default: None, site: self.index.site(self.scope, name.span()) }
    }

    /// From `signature = (a, /, b: "int" = 1, *, c, **rest)`.
    fn stated(&self, input: ParseStream<'_>) -> syn::Result<Vec<NativeParam>> {
        let (mut params, mut kind) = (Vec::<NativeParam>::new(), Kind::PositionalOrKeyword);
        while !input.is_empty() {
            if input.parse::<Option<Token![/]>>()?.is_some() {
                params.iter_mut().for_each(|param| param.kind = Kind::PositionalOnly);
            }
            let mut own_kind = kind;
            if input.parse::<Option<Token![*]>>()?.is_some() {
                let has_two = input.parse::<Option<Token![*]>>()?.is_some();
                (own_kind, kind) =
                    (if has_two { Kind::VarKeyword } else { Kind::VarPositional }, Kind::KeywordOnly);
            }
            if !input.is_empty() && !input.peek(Token![,]) {
                let mut param =
                    self.param(&input.call(<syn::Ident as syn::ext::IdentExt>::parse_any)?, own_kind);
                if input.parse::<Option<Token![:]>>()?.is_some() {
                    input.parse::<syn::LitStr>()?;
                }
                if input.parse::<Option<Token![=]>>()?.is_some() {
                    param.default = Some(defaults::of(self.index, self.scope, &input.parse()?));
                }
                params.push(param);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(params)
    }

    /// Without a `signature`, the Rust names are the keywords.
    fn implied(&self) -> Option<Vec<NativeParam>> {
        let mut params = Vec::new();
        let mut is_trailing = self.index.scope(self.scope).has_implicit_defaults;
        for input in self.header.inputs.iter().skip(usize::from(self.has_receiver)).rev() {
            let FnArg::Typed(input) = input else { continue };
            let type_name =
                if let Type::Path(own) = &*input.ty { last_name(&own.path) } else { String::new() };
            if type_name == "Python" || Attributes::of(&input.attrs).has_option("cancel_handle") {
                continue;
            }
            let Pat::Ident(pattern) = &*input.pat else { return None };
            is_trailing &= type_name == "Option";
            let default = if is_trailing { Some(NativeDefault::Python("None".to_owned())) } else { None };
            params.push(NativeParam { default, ..self.param(&pattern.ident, Kind::PositionalOrKeyword) });
        }
        params.reverse();
        Some(params)
    }
}

/// A `text_signature` as a `def` line. Its `$self` is a receiver, and its `$module` is none.
fn advertised(text: &str) -> String {
    let text = ["$module, /,", "$module, /", "$module,", "$module"]
        .iter()
        .fold(text.to_owned(), |text, module| text.replace(module, ""));
    format!("def f{}", text.replace("$self", "self").replace("$cls", "cls").replace("$type", "cls"))
}

/// Adds a form that another platform or feature gives to a function, unless calls could not tell the two apart.
pub fn add_form(forms: &mut Vec<Form>, form: Form) {
    let outline = |form: &Form| -> Vec<_> {
        form.params
            .iter()
            .flatten()
            .map(|param| (param.name.clone(), param.kind, param.default.clone()))
            .collect()
    };
    if !forms.iter().any(|known| outline(known) == outline(&form)) {
        forms.push(form);
    }
}
