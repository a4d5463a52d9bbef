//! Writing an API as spec lines.

use md5::{Digest, Md5};
use rayon::prelude::*;

use crate::surface::api::{Api, Doc, Kind, Object, Receiver};
use crate::surface::{self, Param, Value};

/// Unlike Paddle's own tool, it prints every alias, and a class with its constructor.
pub fn write(api: &Api) -> String {
    let objects = api
        .flatten()
        .into_par_iter()
        .filter(|(_, object)| !matches!(object.kind, Kind::Module | Kind::Namespace(_)));
    objects
        .map(|(name, object)| {
            format!("{name} (ArgSpec({}), ('document', '{}'))\n", fields(object), hash(object.doc.as_ref()))
        })
        .collect()
}

fn fields(object: &Object) -> String {
    let Some(signature) = &object.signature else { return String::new() };
    let of_kind =
        |test: fn(surface::Kind) -> bool| signature.params.iter().filter(move |param| test(param.kind));
    let (positional, keyword_only) =
        (of_kind(surface::Kind::by_position), of_kind(|kind| kind == surface::Kind::KeywordOnly));
    let quote = |text: &str| Value::Text(text.to_owned()).to_string();
    let join = |items: Vec<String>| items.join(", ");
    let or_none = |items: Vec<String>, write: &dyn Fn(Vec<String>) -> String| {
        if items.is_empty() { "None".to_owned() } else { write(items) }
    };
    let variadic = |kind| {
        signature
            .params
            .iter()
            .find(|param| param.kind == kind)
            .map_or_else(|| "None".to_owned(), |param| param.run_time_name().to_owned())
    };
    // What is no literal goes in quotes, so that its text cannot unbalance the line.
    let default = |param: &Param| {
        param.default.as_ref().map(|default| {
            if default.value.is_literal() {
                default.value.to_string()
            } else {
                quote(&default.value.to_string())
            }
        })
    };

    let receiver = match object.kind {
        Kind::Method(Receiver::Instance) => Some("self"),
        Kind::Method(Receiver::Class) => Some("cls"),
        _ => None,
    };
    let args = receiver.into_iter().chain(positional.clone().map(Param::run_time_name)).map(quote).collect();
    let returns = object.returns.iter().map(|ty| ("return", ty));
    let annotations = returns
        .chain(signature.params.iter().filter_map(|param| Some((param.run_time_name(), param.ty.as_ref()?))));
    format!(
        "args=[{}], varargs={}, varkw={}, defaults={}, kwonlyargs=[{}], kwonlydefaults={}, annotations={{{}}}",
        join(args),
        variadic(surface::Kind::VarPositional),
        variadic(surface::Kind::VarKeyword),
        or_none(positional.filter_map(default).collect(), &|items| format!(
            "({}{})",
            items.join(", "),
            if items.len() == 1 { "," } else { "" }
        )),
        join(keyword_only.clone().map(|param| quote(param.run_time_name())).collect()),
        or_none(
            keyword_only
                .filter_map(|param| Some(format!("{}: {}", quote(param.run_time_name()), default(param)?)))
                .collect(),
            &|items| format!("{{{}}}", join(items))
        ),
        join(annotations.map(|(name, ty)| format!("{}: {}", quote(name), quote(&ty.text))).collect()),
    )
}

/// The MD5 of the docstring as `inspect.cleandoc` leaves it.
fn hash(doc: Option<&Doc>) -> String {
    let text = doc.map_or("", Doc::text);
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let lines = text
        .lines()
        .enumerate()
        .map(|(at, line)| if at == 0 { line.trim_start() } else { &line[indent(line).min(margin)..] });
    let cleaned = lines.collect::<Vec<_>>().join("\n");
    Md5::digest(cleaned.trim_matches('\n')).iter().map(|byte| format!("{byte:02x}")).collect()
}
