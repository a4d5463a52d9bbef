//! `PD_REGISTER_KERNEL(name, BACKEND, LAYOUT, function, type, ...)` and its relatives.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::surface::IgnoreEq;
use crate::surface::cpp::{self, Angles, Token};
use crate::surface::ops::OpText;
use crate::surface::registry::{Kernel, Name, Registry, RegistryFormat, Types, Unread, Why};

pub(super) static FORMAT: RegistryFormat = RegistryFormat {
    title: "Paddle kernels",
    ops: &super::OPS,
    is_source: cpp::is_compiled_alone,
    markers: &["PD_REGISTER_", "PD_BUILD_PHI_KERNEL"],
    homes: &["paddle/phi/kernels", "paddle/fluid/operators"],
    gradient_ending: Some("_grad"),
    variant_endings: &["_raw", "_sr", "_infer"],
    read,
};

/// The backends that the framework itself has.
const ALL_BACKENDS: [&str; 3] = ["CPU", "GPU", "XPU"];
/// How many arguments come before the types.
const LEADING_ARGUMENTS: usize = 4;

/// What a macro's arguments state, after the kernel's name.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    BackendAndTypes,
    Backend,
    Nothing,
    /// The macro is defined in another file.
    Unknown,
}

fn form_of(name: &str) -> Option<Form> {
    Some(match name {
        "PD_REGISTER_KERNEL"
        | "PD_REGISTER_BUILTIN_KERNEL"
        | "PD_REGISTER_PLUGIN_KERNEL"
        | "PD_REGISTER_STRUCT_KERNEL"
        | "PD_BUILD_PHI_KERNEL" => Form::BackendAndTypes,
        "PD_REGISTER_KERNEL_FOR_ALL_DTYPE" | "PD_REGISTER_GENERAL_KERNEL" => Form::Backend,
        "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE" => Form::Nothing,
        _ if name.starts_with("PD_REGISTER_")
            && name.contains("KERNEL")
            && name != "PD_REGISTER_BASE_KERNEL_NAME" =>
        {
            Form::Unknown
        }
        _ => return None,
    })
}

fn read(text: &OpText<'_>) -> Result<Registry> {
    let tokens = cpp::tokens(&text.file.path, text.text)?;
    let aliases = aliases(&tokens);
    let (mut registry, mut rest) = (Registry::default(), &tokens[..]);
    while let Some((token, after)) = rest.split_first() {
        rest = after;
        let Some(form) = token.name().and_then(form_of) else { continue };
        let unclosed =
            || text.error(&token.range, format!("the brackets of `{}` are not closed", token.text));
        let inside;
        (inside, rest) = cpp::group(after).ok_or_else(unclosed)?;
        let arguments = cpp::split(inside, Angles::Brackets);
        let name = arguments.first().and_then(|name| single_name(name));
        let site = IgnoreEq(text.site(inside.first().unwrap_or(token).range.clone()));
        match name.zip(support(form, &arguments, &aliases)) {
            Some((name, (backends, types))) => {
                registry.kernels.extend(backends.into_iter().map(|backend| Kernel {
                    name: Name::plain(name),
                    backend: Some(backend.to_owned()),
                    types: types.clone(),
                    site: site.clone(),
                }))
            }
            None => registry.unread.push(Unread {
                stem: name.map(str::to_owned),
                why: Why::Computed,
                spelling: format!("{}({})", token.text, cpp::spelling(inside)),
                site,
            }),
        }
    }
    Ok(registry)
}

/// The type that each name stands for.
type Aliases<'t> = FxHashMap<&'t str, String>;

/// Of `using half = float16;` and `typedef float16 half;` outside all braces.
fn aliases<'t>(tokens: &'t [Token<'_>]) -> Aliases<'t> {
    let (mut aliases, mut depth) = (Aliases::default(), 0_usize);
    for statement in tokens.split_inclusive(|token| [";", "{", "}"].iter().any(|end| token.is(end))) {
        let alias = match statement {
            [word, name, equals, ty @ .., _] if word.is("using") && equals.is("=") => Some((name, ty)),
            [word, ty @ .., name, _] if word.is("typedef") => Some((name, ty)),
            _ => None,
        };
        if let Some((name, ty)) = alias.filter(|_| depth == 0) {
            aliases.extend(type_name(ty, &aliases).map(|ty| (&*name.text, ty)));
        }
        let ends_with = |sign| usize::from(statement.last().is_some_and(|last| last.is(sign)));
        depth = (depth + ends_with("{")).saturating_sub(ends_with("}"));
    }
    aliases
}

fn single_name<'t>(tokens: &'t [Token<'_>]) -> Option<&'t str> {
    if let [token] = tokens { token.name() } else { None }
}

/// The backends and the types of one registration.
fn support<'t>(
    form: Form,
    arguments: &[&'t [Token<'_>]],
    aliases: &Aliases<'_>,
) -> Option<(Vec<&'t str>, Types)> {
    let backends = match form {
        Form::Unknown => return None,
        Form::Nothing => ALL_BACKENDS.to_vec(),
        Form::Backend | Form::BackendAndTypes => match single_name(arguments.get(1)?)? {
            "ALL_BACKEND" => ALL_BACKENDS.to_vec(),
            // These are other ways to serve the tensors of one device.
            "KPS" | "GPUDNN" => vec!["GPU"],
            other => vec![other],
        },
    };
    if form != Form::BackendAndTypes {
        return Some((backends, Types::All));
    }
    let types = arguments
        .get(LEADING_ARGUMENTS..)?
        .iter()
        .map(|tokens| type_name(tokens, aliases))
        .collect::<Option<_>>()?;
    Some((backends, Types::Listed(types)))
}

/// As Python calls the type. `None` for a macro, which may stand for many.
fn type_name(tokens: &[Token<'_>], aliases: &Aliases<'_>) -> Option<String> {
    if let Some(known) = single_name(tokens).and_then(|name| aliases.get(name)) {
        return Some(known.clone());
    }
    let is_a_namespace = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is("::"));
    let words: Vec<&str> = tokens
        .iter()
        .enumerate()
        .filter(|(at, _)| !is_a_namespace(*at))
        .filter_map(|(_, token)| token.name())
        .collect();
    let name = match words[..] {
        ["float"] => "float32",
        ["double"] => "float64",
        ["int"] => "int32",
        ["short"] => "int16",
        ["long"] | ["long", "long"] => "int64",
        ["signed", "char"] => "int8",
        ["unsigned", "char"] => "uint8",
        ["complex", "float"] => "complex64",
        ["complex", "double"] => "complex128",
        [word] if word.contains(char::is_lowercase) => word.strip_suffix("_t").unwrap_or(word),
        _ => return None,
    };
    Some(name.to_owned())
}
