//! `PD_BUILD_OP(name).Inputs({...}).Outputs({...}).Attrs({...})`. Python passes the inputs, then the attributes.

use crate::error::Result;
use crate::surface::cpp::{self, Angles, Token};
use crate::surface::ops::{Declaration, Op, OpText, Output};
use crate::surface::registry::{Definition, Name, Registry, RegistryFormat, Unread, Why};
use crate::surface::{IgnoreEq, Kind, MAX_PARAMS, Param, Signature, Type};

pub(super) static FORMAT: RegistryFormat = RegistryFormat {
    title: "Paddle custom ops",
    ops: &super::OPS,
    is_source: cpp::is_compiled_alone,
    markers: &["PD_BUILD_OP", "PD_BUILD_STATIC_OP", "PD_BUILD_GRAD_OP"],
    homes: &[],
    gradient_ending: None,
    variant_endings: &[],
    read,
};

/// What `PD_BUILD_STATIC_OP` puts before a name, and its users take off again.
const STATIC_PREFIX: &str = "static_op_";

/// A call in the chain, with what is between its brackets.
type Step<'t, 'a> = (&'t str, &'t [Token<'a>]);

fn read(text: &OpText<'_>) -> Result<Registry> {
    let tokens = cpp::tokens(&text.file.path, text.text)?;
    let (mut registry, mut with_gradient, mut rest) = (Registry::default(), Vec::new(), &tokens[..]);
    while let Some((token, after)) = rest.split_first() {
        rest = after;
        if !FORMAT.markers.iter().any(|name| token.is(name)) {
            continue;
        }
        let unclosed =
            || text.error(&token.range, format!("the brackets of `{}` are not closed", token.text));
        let (inside, steps);
        (inside, rest) = cpp::group(after).ok_or_else(unclosed)?;
        (steps, rest) = chain(rest);
        let Some(first) = inside.first() else { continue };
        let spelled = cpp::spelling(inside);
        let name = spelled.strip_prefix(STATIC_PREFIX).unwrap_or(&spelled);
        if token.is("PD_BUILD_GRAD_OP") {
            with_gradient.push(name.to_owned());
            continue;
        }
        let site = IgnoreEq(text.site(first.range.clone()));
        let declaration = Declaration {
            name: name.to_owned(),
            signature: Signature::default(),
            outputs: Vec::new(),
            site: site.clone(),
        };
        match described(text, text.op(declaration), &steps) {
            Some(op) => {
                let condition = IgnoreEq(token.condition.to_string());
                registry.definitions.push(Definition { name: Name::plain(name), op, condition });
            }
            None => {
                let spelling = cpp::spelling(&after[..after.len() - rest.len()]);
                registry.unread.push(Unread {
                    stem: Some(name.to_owned()),
                    why: Why::Computed,
                    spelling,
                    site,
                });
            }
        }
    }
    for Definition { name, op, .. } in &mut registry.definitions {
        op.backward = with_gradient.contains(&name.local).then(|| format!("{name}_grad"));
    }
    Ok(registry)
}

/// The calls `.Name(...)` that `tokens` start with, and what follows them.
fn chain<'t, 'a>(mut tokens: &'t [Token<'a>]) -> (Vec<Step<'t, 'a>>, &'t [Token<'a>]) {
    let mut steps = Vec::new();
    while let [dot, method, rest @ ..] = tokens
        && dot.is(".")
        && let Some((inside, rest)) = cpp::group(rest)
    {
        steps.push((&*method.text, inside));
        tokens = rest;
    }
    (steps, tokens)
}

/// `None` if a list is not written out.
fn described(text: &OpText<'_>, mut op: Op, steps: &[Step<'_, '_>]) -> Option<Op> {
    let list = |method: &str| match steps.iter().rfind(|(own, _)| *own == method) {
        Some((_, inside)) => Some(cpp::split(cpp::group(inside)?.0, Angles::Operators))
            .filter(|items| items.len() <= MAX_PARAMS),
        None => Some(Vec::new()),
    };
    let param = |name: &str, ty: String, token: &Token<'_>| Param {
        ty: Some(Type { text: IgnoreEq(ty.clone()), canonical: ty }),
        ..Param::new(name, Kind::PositionalOrKeyword, text.site(token.range.clone()))
    };
    let Declaration { signature, outputs, .. } = &mut op.declaration;
    for item in list("Inputs")? {
        let (name, ty, is_optional) = tensor(item)?;
        signature.params.push(param(&name.text, format!("{ty}{}", if is_optional { "?" } else { "" }), name));
    }
    for item in list("Attrs")? {
        let [token] = item else { return None };
        let (name, ty) = token.string()?.split_once(':')?;
        signature.params.push(param(name.trim(), ty.split_whitespace().collect(), token));
    }
    for item in list("Outputs")? {
        let (name, ty, optional) = tensor(item)?;
        outputs.push(Output {
            ty: ty.to_owned(),
            name: Some(name.text.to_string()),
            optional,
            intermediate: false,
        });
    }
    for item in list("SetInplaceMap")? {
        let [input, output] = cpp::split(cpp::group(item)?.0, Angles::Operators)[..] else { return None };
        op.inplace.insert((tensor(input)?.0.text.to_string(), tensor(output)?.0.text.to_string()));
    }
    Some(op)
}

/// The name in `"x"` or `paddle::Optional(paddle::Vec("x"))`, its type, and whether it is optional.
fn tensor<'t, 'a>(item: &'t [Token<'a>]) -> Option<(&'t Token<'a>, &'static str, bool)> {
    let has = |word: &str| item.iter().any(|token| token.is(word));
    let name = item.iter().find(|token| token.string().is_some())?;
    Some((name, if has("Vec") { "Tensor[]" } else { "Tensor" }, has("Optional")))
}
