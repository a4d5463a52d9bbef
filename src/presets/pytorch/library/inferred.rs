//! The schema that PyTorch infers from a Python function's annotations.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::values::Values;
use crate::python;
use crate::surface::ops::{Declaration, OpText, Output};
use crate::surface::python::{last_name, value_of_repr};
use crate::surface::{Default, IgnoreEq, Kind, Param, Signature, Type, Value};

const TYPES: [(&str, &str); 6] = [
    ("int", "SymInt"),
    ("dtype", "ScalarType"),
    ("device", "Device"),
    ("Number", "Scalar"),
    ("layout", "Layout"),
    ("memory_format", "MemoryFormat"),
];
/// How deep the parts of an annotation are followed.
const MAX_DEPTH: usize = 16;

pub(super) struct Inference<'t, 'a> {
    pub text: &'t OpText<'t>,
    pub values: &'t Values<'a>,
}

impl<'a> Inference<'_, 'a> {
    /// `is_written` tells whether the op writes to a parameter.
    pub fn declaration(
        &self,
        name: &str,
        function: &'a ast::StmtFunctionDef,
        is_written: impl Fn(&str) -> bool,
    ) -> Declaration {
        let mut signature = self.signature(&function.parameters);
        for (param, written) in signature.params.iter_mut().zip(function.parameters.iter()) {
            let ty = written.annotation().map(|annotation| self.type_of(annotation, 0)).unwrap_or_default();
            let ty = if is_written(&param.name) { ty.replacen("Tensor", "Tensor(a!)", 1) } else { ty };
            param.ty = Some(Type { text: IgnoreEq(ty.clone()), canonical: ty });
        }
        let results: Vec<&Expr> = match function.returns.as_deref().map(|returns| self.values.behind(returns))
        {
            None | Some(Expr::NoneLiteral(_)) => Vec::new(),
            Some(Expr::Subscript(tuple))
                if last_name(&tuple.value).is_some_and(|name| name.eq_ignore_ascii_case("tuple")) =>
            {
                parts(&tuple.slice)
            }
            Some(one) => vec![one],
        };
        let output =
            |result| Output { ty: self.type_of(result, 0), name: None, optional: false, intermediate: false };
        Declaration {
            name: name.to_owned(),
            signature,
            outputs: results.into_iter().map(output).collect(),
            site: IgnoreEq(self.text.site(function.name.range().into())),
        }
    }

    /// With no types.
    pub fn signature(&self, parameters: &'a ast::Parameters) -> Signature {
        let param = |written: &ast::Parameter, kind| {
            Param::new(written.name.as_str(), kind, self.text.site(written.name.range().into()))
        };
        let with_default = |written: &'a ast::ParameterWithDefault, kind| Param {
            default: written.default().map(|default| self.default(default)),
            ..param(&written.parameter, kind)
        };
        let positional = parameters.posonlyargs.iter().chain(&parameters.args);
        let params = positional
            .map(|written| with_default(written, Kind::PositionalOrKeyword))
            .chain(parameters.vararg.iter().map(|written| param(written, Kind::VarPositional)))
            .chain(parameters.kwonlyargs.iter().map(|written| with_default(written, Kind::KeywordOnly)))
            .chain(parameters.kwarg.iter().map(|written| param(written, Kind::VarKeyword)));
        Signature { params: params.collect() }
    }

    fn default(&self, default: &'a Expr) -> Default {
        let written = &self.text.text[self.values.behind(default).range()];
        let value = match value_of_repr(written) {
            // A schema says `float16` for `torch.float16`.
            Value::Unknown(name) if name.starts_with("torch.") => Value::Atom(name.replacen("torch.", "", 1)),
            value => value,
        };
        Default::new(value, written)
    }

    fn type_of(&self, annotation: &'a Expr, depth: usize) -> String {
        type_of(self.values.behind(annotation), &|part| self.type_of(part, depth + 1), depth)
    }
}

/// `inner` gives the type of a part.
fn type_of<'e>(annotation: &'e Expr, inner: &dyn Fn(&'e Expr) -> String, depth: usize) -> String {
    fn of_quoted(annotation: &Expr, depth: usize) -> String {
        type_of(annotation, &|part| of_quoted(part, depth + 1), depth)
    }
    match annotation {
        _ if depth > MAX_DEPTH => String::new(),
        Expr::NoneLiteral(_) => "None".to_owned(),
        Expr::StringLiteral(quoted) => python::expression(quoted.value.to_str())
            .map(|parsed| of_quoted(&parsed, depth + 1))
            .unwrap_or_default(),
        Expr::BinOp(choice) => union(vec![inner(&choice.left), inner(&choice.right)]),
        Expr::Subscript(generic) => {
            let parts: Vec<String> = parts(&generic.slice).into_iter().map(inner).collect();
            match last_name(&generic.value).unwrap_or_default() {
                "Optional" => union([parts, vec!["None".to_owned()]].concat()),
                "Union" => union(parts),
                "list" | "List" | "Sequence" => format!("{}[]", parts.concat()),
                other => format!("{other}({})", parts.join(",")),
            }
        }
        other => {
            let name = last_name(other).unwrap_or_default();
            TYPES.iter().find(|(python, _)| *python == name).map_or(name, |(_, schema)| schema).to_owned()
        }
    }
}

fn parts(slice: &Expr) -> Vec<&Expr> {
    slice.as_tuple_expr().map_or_else(|| vec![slice], |tuple| tuple.iter().collect())
}

fn union(types: Vec<String>) -> String {
    let is_optional = types.iter().any(|ty| ty == "None" || ty.ends_with('?'));
    let mut others: Vec<&str> =
        types.iter().filter(|ty| *ty != "None").map(|ty| ty.trim_end_matches('?')).collect();
    others.sort_unstable();
    // PyTorch takes no other union than that of numbers.
    let ty = if others.len() > 1 { "Scalar" } else { others.first().copied().unwrap_or_default() };
    format!("{ty}{}", if is_optional { "?" } else { "" })
}
