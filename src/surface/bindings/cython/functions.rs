//! A `def` or `cpdef` function as Python: its header without C types, and the little of its body that callers notice.

use std::collections::BTreeMap;

use super::declarations::{Declarator, Header, around, spelling, split};
use super::scanner::{Source, Statement, Token, TokenKind};
use super::translate::Owner;
use super::writer::{Writer, is_python, quoted};
use crate::python;
use crate::surface::Param;
use crate::surface::bindings::Translation;

/// What Python knows a function as. `None` for a hook that only C calls.
pub fn python_name<'a>(header: &Header<'_, 'a>, owner: Owner) -> Option<&'a str> {
    match header.name.text {
        name if owner != Owner::ExtensionType => Some(name),
        "__dealloc__" | "__getbuffer__" | "__releasebuffer__" => None,
        // It is given the constructor's arguments, unless it takes none.
        "__cinit__" => split(header.inside).nth(1).map(|_| "__new__"),
        "__richcmp__" => Some("__eq__"),
        name => Some(name),
    }
}

pub struct Function<'f, 'a> {
    pub source: &'f Source<'a>,
    pub statement: &'f Statement<'a>,
    pub header: Header<'f, 'a>,
    pub owner: Owner,
}

impl Function<'_, '_> {
    pub fn write(&self, name: &str, out: &mut Writer) {
        out.line(if self.statement.first() == "async" { "async def " } else { "def " });
        out.name(self.source, self.header.name, name).push("(");
        let is_comparison = self.header.name.text == "__richcmp__";
        for param in split(self.header.inside).take(if is_comparison { 2 } else { usize::MAX }) {
            self.write_param(param, out);
            out.push(", ");
        }
        out.push(")");
        let (_, returns) = around(self.header.after, "->");
        if !returns.is_empty() && python::expression(self.source.text_of(returns)).is_some() {
            out.push(" -> ").expression(self.source, returns);
        }
        out.push(":");
        out.indent += 1;
        self.write_body(out);
        out.indent -= 1;
    }

    fn write_param(&self, tokens: &[Token<'_>], out: &mut Writer) {
        let is_plain = matches!(tokens[0].text, "*" | "**" | "/");
        let Some(param) = Declarator::parse(tokens).filter(|_| !is_plain) else {
            out.copy(self.source, tokens);
            return;
        };
        out.name(self.source, param.name, param.name.text);
        let c_type = match spelling(param.c_type) {
            c_type if param.refuses_none => format!("{c_type} not None").trim().to_owned(),
            c_type if c_type == "object" => String::new(),
            c_type => c_type,
        };
        if !c_type.is_empty() {
            out.push(": ").push(&quoted(&c_type));
        } else if !param.annotation.is_empty() {
            out.push(": ").expression(self.source, param.annotation);
        }
        if !param.value.is_empty() {
            out.push("=").expression(self.source, param.value);
        }
    }

    /// Its docstring and warnings, whether it only raises or yields, and the attributes that it assigns.
    fn write_body(&self, out: &mut Writer) {
        let mut body = self.statement.body();
        let is_valid = |statement: &Statement<'_>| is_python(self.source.text_of(&statement.tokens));
        if let Some((first, rest)) = body.split_first()
            && first.tokens.iter().all(|token| token.kind == TokenKind::String)
        {
            if is_valid(first) {
                out.line("").copy(self.source, &first.tokens);
            }
            body = rest;
        }
        if let [only] = body
            && only.first() == "raise"
        {
            out.line("raise ").expression(self.source, &only.tokens[1..only.tokens.len().min(2)]);
            return;
        }
        for warning in body.iter().filter(|one| matches!(one.first(), "warn" | "warnings") && is_valid(one)) {
            out.line("").copy(self.source, &warning.tokens);
        }
        let effects = Effects::of(body);
        for attribute in effects.attributes.values().filter(|_| self.owner == Owner::Class) {
            out.line("self.").name(self.source, attribute, attribute.text).push(" = ...");
        }
        // Nothing is known of what becomes of `*args` and `**kwargs`.
        let rest =
            split(self.header.inside).filter(|param| matches!(param[0].text, "*" | "**") && param.len() > 1);
        let rest: Vec<String> = rest.map(|param| spelling(&param[..2])).collect();
        out.line(if effects.yields { "yield " } else { "return " });
        out.push(&format!("{}({})", Translation::NATIVE_VALUE, rest.join(", ")));
    }
}

#[derive(Default)]
struct Effects<'f, 'a> {
    /// Where each is first assigned to `self`.
    attributes: BTreeMap<&'a str, &'f Token<'a>>,
    yields: bool,
}

impl<'f, 'a> Effects<'f, 'a> {
    fn of(body: &'f [Statement<'a>]) -> Self {
        let (mut this, mut pending) = (Self::default(), Vec::from_iter(body.iter().rev()));
        while let Some(statement) = pending.pop() {
            if matches!(statement.first(), "def" | "class") {
                continue;
            }
            pending.extend(statement.body().iter().rev());
            this.yields |= statement.tokens.iter().any(|token| token.text == "yield");
            let last_sign = statement.tokens.iter().rposition(|token| token.text == "=" && token.depth == 0);
            for target in statement.tokens[..last_sign.map_or(0, |at| at + 1)].windows(4) {
                if let [owner, dot, name, next] = target
                    && (owner.text, dot.text, name.kind) == ("self", ".", TokenKind::Name)
                    && next.depth == 0
                    && matches!(next.text, "=" | "," | ":")
                {
                    this.attributes.entry(name.text).or_insert(name);
                }
            }
        }
        this
    }
}

/// Whether a parameter has gained `not None`, or a C type where it had none. A C type is written as a quoted annotation.
pub fn refuses_more(old: &Param, new: &Param) -> bool {
    let c_type = |param: &Param| Some(param.ty.as_ref()?.text.strip_prefix(['"', '\''])?.to_owned());
    let refuses_none = |c_type: &str| c_type.contains("not None");
    let are_cython = [old, new].iter().all(|param| (super::READER.is_source)(&param.site.path));
    match (c_type(old), c_type(new)) {
        (Some(old), Some(new)) => are_cython && refuses_none(&new) && !refuses_none(&old),
        (None, Some(_)) => are_cython && old.ty.is_none(),
        (_, None) => false,
    }
}
