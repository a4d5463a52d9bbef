//! A default's Rust expression as Python's value, where that is evident.

use quote::ToTokens;
use syn::{Expr, Lit, UnOp};

use super::attributes::{last_name, spelling};
use super::index::{Defined, Definition, Index, ScopeId, segments};
use crate::surface::bindings::model::NativeDefault;

/// How many constants are followed from one to the next.
const MAX_STEPS: usize = 8;
const NUMBERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

pub fn of(index: &Index<'_>, mut scope: ScopeId, expr: &Expr) -> NativeDefault {
    let mut expr = unwrapped(expr);
    for _ in 0..MAX_STEPS {
        let Expr::Path(own) = expr else { break };
        let is_constant = |one: &Definition<'_>| matches!(one.what, Defined::Constant(_));
        // `u32::MAX` is not the crate's own `MAX`.
        let path = segments(&own.path);
        let is_of_a_number = path.iter().any(|part| NUMBERS.split(' ').any(|number| number == part));
        match index.find(scope, &path, is_constant).map(|id| index.get(id)) {
            Some(Definition { what: Defined::Constant(value), scope: there, .. }) if !is_of_a_number => {
                (expr, scope) = (unwrapped(value), *there);
            }
            _ => break,
        }
    }
    literal(expr)
        .map_or_else(|| NativeDefault::Native(spelling(expr.to_token_stream())), NativeDefault::Python)
}

/// Without what only gives a value another Rust type, as `Some(1)`, `String::from("a")` and `"a".into()` do.
fn unwrapped(mut expr: &Expr) -> &Expr {
    const CONVERSIONS: [&str; 3] = ["into", "to_owned", "to_string"];
    loop {
        expr = match expr {
            Expr::Paren(own) => &own.expr,
            Expr::Reference(own) => &own.expr,
            Expr::MethodCall(call) if CONVERSIONS.iter().any(|name| call.method == name) => &call.receiver,
            Expr::Call(call) if call.args.len() == 1 && matches!(&*callee(call), "Some" | "String::from") => {
                &call.args[0]
            }
            _ => return expr,
        }
    }
}

fn callee(call: &syn::ExprCall) -> String {
    spelling(call.func.to_token_stream())
}

fn literal(expr: &Expr) -> Option<String> {
    let quoted = |text: String| serde_json::Value::from(text).to_string();
    Some(match expr {
        Expr::Lit(own) => match &own.lit {
            Lit::Bool(flag) => if flag.value { "True" } else { "False" }.to_owned(),
            Lit::Int(number) => number.base10_digits().to_owned(),
            Lit::Float(number) => number.base10_digits().to_owned(),
            Lit::Str(text) => quoted(text.value()),
            Lit::Char(letter) => quoted(letter.value().to_string()),
            _ => return None,
        },
        Expr::Unary(own) if matches!(own.op, UnOp::Neg(_)) => format!("-{}", literal(&own.expr)?),
        Expr::Path(own) if own.path.is_ident("None") => "None".to_owned(),
        Expr::Call(call) if callee(call) == "String::new" => quoted(String::new()),
        Expr::Call(call) if callee(call) == "Vec::new" => "[]".to_owned(),
        Expr::Macro(own) if last_name(&own.mac.path) == "vec" && own.mac.tokens.is_empty() => "[]".to_owned(),
        _ => return None,
    })
}
