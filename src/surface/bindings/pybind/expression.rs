//! Works out an expression. Operators are not understood, but each operand is followed, since it may bind something.

use std::rc::Rc;

use super::syntax::{self, LIBRARY_NAMESPACES, Path, Tokens, after, bracketed};
use super::value::{Arg, Lambda, Value};
use super::walk::{Frame, Walker};
use crate::error::Result;
use crate::surface::cpp::{self, Token, TokenKind};

/// The methods by which a list grows.
const GROWING: [&str; 5] = ["push_back", "emplace_back", "emplace", "insert", "append"];

/// A value, unless nothing is known of it, and the tokens after it.
type Operand<'a> = (Option<Value<'a>>, Tokens<'a>);

impl<'a> Walker<'a> {
    pub fn expression(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Value<'a>> {
        self.nested(frame, tokens, |this, frame| {
            let known = match syntax::assignment(tokens) {
                Some((left, right)) => this.assign(frame, left, right)?,
                None => this.operands(frame, tokens)?,
            };
            match known {
                Some(value) => Ok(value),
                None => this.unknown(frame, tokens),
            }
        })
    }

    /// The values of a call's arguments, with each `pack...` spread out.
    pub fn arguments(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Vec<Value<'a>>> {
        let mut values = Vec::new();
        for argument in syntax::arguments(tokens) {
            match argument {
                [pack @ .., dots] if dots.is("...") => match self.expression(frame, pack)? {
                    Value::List(items) => values.extend_from_slice(&items),
                    _ => values.push(self.unknown(frame, argument)?),
                },
                _ => values.push(self.expression(frame, argument)?),
            }
        }
        Ok(values)
    }

    fn unknown(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Value<'a>> {
        let (mut spelled, mut start) = (String::new(), 0);
        for (at, token) in tokens.iter().enumerate() {
            let is_qualified = at > 0 && ["::", ".", "->"].iter().any(|sign| tokens[at - 1].is(sign));
            let Some(name) = token.name().filter(|_| !is_qualified && at >= start) else { continue };
            if LIBRARY_NAMESPACES.contains(&name) && after("::", &tokens[at + 1..]).is_some() {
                spelled += &cpp::spelling(&tokens[start..at]);
                start = at + 2;
            } else if let Some(value) = self.variable(frame, name)? {
                spelled += &cpp::spelling(&tokens[start..at]);
                start = at + 1;
                // Of a list, only the item that is picked counts.
                let mut picked = None;
                if let (Value::List(items), [open, index, close, ..]) = (&value, &tokens[start..])
                    && open.is("[")
                    && close.is("]")
                {
                    picked = self.position(frame, std::slice::from_ref(index))?.and_then(|at| items.get(at));
                }
                start += if picked.is_some() { 3 } else { 0 };
                spelled += &picked.unwrap_or(&value).spelled(&self.owners);
            }
        }
        spelled += &cpp::spelling(&tokens[start..]);
        self.spend(frame, spelled.len() / 16)?;
        Ok(Value::other(tokens, spelled))
    }

    fn position(&mut self, frame: &mut Frame<'a>, index: Tokens<'a>) -> Result<Option<usize>> {
        Ok(self.expression(frame, index)?.spelled(&self.owners).parse().ok())
    }

    pub fn variable(&mut self, frame: &mut Frame<'a>, name: &'a str) -> Result<Option<Value<'a>>> {
        let assigned = frame.scopes.iter().rev().find_map(|scope| scope.get(name)).or(self.globals.get(name));
        if let Some(value) = assigned.cloned() {
            self.weigh(frame, &value)?;
            return Ok(Some(value));
        }
        let Some(initializer) = self.program.variable(frame.source, name) else { return Ok(None) };
        if self.initializing.contains(&name) {
            return Ok(None);
        }
        // It sees none of the function's variables.
        let scopes = std::mem::take(&mut frame.scopes);
        self.initializing.push(name);
        let value = self.expression(frame, initializer);
        self.initializing.pop();
        frame.scopes = scopes;
        value.map(Some)
    }

    fn assign(
        &mut self,
        frame: &mut Frame<'a>,
        left: Tokens<'a>,
        right: Tokens<'a>,
    ) -> Result<Option<Value<'a>>> {
        let value = self.expression(frame, right)?;
        if let [name, sign] = left
            && sign.is("+")
        {
            self.grow(frame, name, &value)?;
            return Ok(None);
        }
        let is_keyword = matches!(left, [.., text, _] if text.kind == TokenKind::String);
        if let Some(name) = syntax::declared_name(left).filter(|_| !is_keyword) {
            if left.len() == 1 {
                self.reassign(frame, name, value.clone());
            } else {
                // A macro without a semicolon may stand before the declaration.
                self.operands(frame, &left[..left.len() - 1])?;
                frame.declare(name, value.clone());
            }
            return Ok(Some(value));
        }
        Ok(match self.last_operand(frame, left)? {
            Some(Value::Arg(arg)) => {
                Some(Value::Arg(Rc::new(Arg { default: Some(value), ..Arg::clone(&arg) })))
            }
            Some(Value::Attribute(owner, name)) => {
                self.set_attribute(frame, owner, &name, &value)?;
                Some(value)
            }
            _ => None,
        })
    }

    fn reassign(&mut self, frame: &mut Frame<'a>, name: &'a Token<'a>, value: Value<'a>) {
        match frame.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(&*name.text)) {
            Some(variable) => *variable = value,
            // Other values of unknown variables would leak from one function into the next.
            None if matches!(value, Value::Owner(_)) => _ = self.globals.insert(&name.text, value),
            None => _ = frame.scopes.first_mut().map(|scope| scope.insert(&name.text, value)),
        }
    }

    /// After `names.push_back(more)` or `name += more`, the variable is unknown, and depends on `more`.
    fn grow(&mut self, frame: &mut Frame<'a>, name: &'a Token<'a>, more: &Value<'a>) -> Result<()> {
        let before = self.variable(frame, &name.text)?.map(|value| value.spelled(&self.owners));
        let spelled = format!("{} + {}", before.unwrap_or_default(), more.spelled(&self.owners));
        self.reassign(frame, name, Value::other(&[], spelled));
        Ok(())
    }

    /// The value of a single operand, or of strings that are added up.
    fn operands(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Option<Value<'a>>> {
        let pointers = tokens.iter().take_while(|token| token.is("*") || token.is("&")).count();
        let (mut known, mut rest) = self.operand(frame, &tokens[pointers..])?;
        while !rest.is_empty() {
            let added = after("+", rest);
            let next;
            (next, rest) = self.operand(frame, added.unwrap_or(rest))?;
            known = match (known, next) {
                (Some(Value::Text(left, place)), Some(Value::Text(right, _))) if added.is_some() => {
                    self.spend(frame, left.len() / 16)?;
                    Some(Value::Text(format!("{left}{right}").into(), place))
                }
                _ => None,
            };
        }
        Ok(known)
    }

    fn last_operand(&mut self, frame: &mut Frame<'a>, mut tokens: Tokens<'a>) -> Result<Option<Value<'a>>> {
        let mut last = None;
        while !tokens.is_empty() {
            (last, tokens) = self.operand(frame, tokens)?;
        }
        Ok(last)
    }

    /// With the methods that are called on it. It takes at least one token, if there is one.
    fn operand(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Operand<'a>> {
        let (value, rest) = self.primary(frame, tokens)?;
        let variable = tokens.first().filter(|_| rest.len() + 1 == tokens.len());
        self.methods(frame, value, variable, rest)
    }

    /// Follows the calls and subscripts that `rest` starts with. `variable` is the one that has `value`, if any.
    pub fn methods(
        &mut self,
        frame: &mut Frame<'a>,
        mut value: Option<Value<'a>>,
        variable: Option<&'a Token<'a>>,
        mut rest: Tokens<'a>,
    ) -> Result<Operand<'a>> {
        loop {
            if let Some(Value::List(items)) = &value
                && let Some((index, further)) = bracketed("[", rest)
            {
                let index = self.position(frame, index)?;
                (value, rest) = (index.and_then(|index| items.get(index)).cloned(), further);
                continue;
            }
            if let Some(Value::Lambda(lambda)) = value
                && let Some((inside, further)) = bracketed("(", rest)
            {
                let arguments = self.arguments(frame, inside)?;
                (value, rest) = (self.call_lambda(frame, lambda, arguments)?, further);
                continue;
            }
            // Only a macro of a header that was not read can stand in a chain like this.
            if let (Some(Value::Owner(owner)), [name, further @ ..]) = (&value, rest)
                && name.name().is_some_and(|name| !name.contains(char::is_lowercase))
            {
                let further = bracketed("(", further).map_or(further, |(_, further)| further);
                let spelled = cpp::spelling(&rest[..rest.len() - further.len()]);
                self.owners.add_computed(*owner, spelled, frame.place(name).site());
                rest = further;
                continue;
            }
            let Some(member) = after(".", rest).or(after("->", rest)) else { break };
            let Some((path, further)) = Path::parse(after("template", member).unwrap_or(member)) else {
                break;
            };
            let Some((inside, further)) = bracketed("(", further) else {
                (value, rest) = (None, further);
                continue;
            };
            let arguments = self.arguments(frame, inside)?;
            if let Some(variable) = variable
                .filter(|_| GROWING.contains(&&*path.name.text) && !matches!(value, Some(Value::Owner(_))))
            {
                self.grow(frame, variable, &Value::List(arguments.clone().into()))?;
            }
            (value, rest) = (self.call_method(frame, value, &path, arguments)?, further);
        }
        Ok((value, rest))
    }

    fn primary(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Operand<'a>> {
        let Some((first, rest)) = tokens.split_first() else { return Ok((None, tokens)) };
        if let Some(text) = first.string() {
            self.spend(frame, text.len() / 16)?;
            let (place, text) = (frame.place(first), Value::Text(text.into(), frame.place(first)));
            return Ok(match after("_a", rest) {
                Some(rest) => {
                    (Some(Value::Arg(Rc::new(Arg { name: Some(text), default: None, place }))), rest)
                }
                None => (Some(text), after("s", rest).or(after("sv", rest)).unwrap_or(rest)),
            });
        }
        if let Some((path, rest)) = Path::parse(tokens) {
            return self.named(frame, &path, tokens, rest);
        }
        let Some((inside, rest)) = cpp::group(tokens) else {
            // A bracket that is not closed has been searched to the end for.
            self.spend(frame, if first.nesting() == 1 { rest.len() } else { 0 })?;
            return Ok((None, rest));
        };
        if first.is("[")
            && let Some((params, body, rest)) = lambda(rest)
        {
            return Ok((Some(Value::Lambda(Lambda { source: frame.source, params, body })), rest));
        }
        let value =
            if first.is("{") { self.braces(frame, inside)? } else { Some(self.expression(frame, inside)?) };
        Ok((value.filter(|value| !first.is("[") && !matches!(value, Value::Other(_))), rest))
    }

    /// A list, or a block that follows a macro.
    fn braces(&mut self, frame: &mut Frame<'a>, inside: Tokens<'a>) -> Result<Option<Value<'a>>> {
        if syntax::split_once(inside, ";").is_some() {
            self.block(frame, inside)?;
            return Ok(None);
        }
        Ok(Some(Value::List(self.arguments(frame, inside)?.into())))
    }

    /// A variable, a call, or a declaration such as `py::class_<Wheel> wheel(m, "Wheel")`. `rest` follows the path.
    fn named(
        &mut self,
        frame: &mut Frame<'a>,
        path: &Path<'a>,
        tokens: Tokens<'a>,
        rest: Tokens<'a>,
    ) -> Result<Operand<'a>> {
        let (declared, brackets) = match rest {
            [name, open, ..] if name.name().is_some() && (open.is("(") || open.is("{")) => {
                (Some(name), &rest[1..])
            }
            _ => (None, rest),
        };
        let is_plain = path.qualifiers.is_empty();
        let variable = if is_plain { self.variable(frame, &path.name.text)? } else { None };
        let Some((inside, further)) = bracketed("(", brackets).or_else(|| bracketed("{", brackets)) else {
            return Ok((variable, rest));
        };
        if let Some(Value::Lambda(_) | Value::Owner(_)) = variable {
            return Ok((variable, rest));
        }
        if syntax::split_once(inside, ";").is_some() {
            self.block(frame, inside)?;
            return Ok((None, further));
        }
        let arguments = self.arguments(frame, inside)?;
        let is_list =
            brackets[0].is("{") && ["vector", "array", "initializer_list"].contains(&&*path.name.text);
        let value = if is_list {
            Some(Value::List(arguments.into()))
        } else {
            self.call(frame, path, arguments, &tokens[..tokens.len() - further.len()])?
        };
        if let Some(name) = declared {
            let value = match &value {
                Some(value) => value.clone(),
                None => self.unknown(frame, &brackets[..inside.len() + 2])?,
            };
            frame.declare(name, value);
        }
        Ok((value, further))
    }
}

/// The parameters and the body of a lambda, and what follows it. `tokens` follow its captures.
fn lambda<'a>(tokens: Tokens<'a>) -> Option<(Tokens<'a>, Tokens<'a>, Tokens<'a>)> {
    /// How many words and signs may stand between the parameters and the body.
    const MAX_SPECIFIERS: usize = 32;
    let (params, rest) = match bracketed("(", tokens) {
        Some(parts) => parts,
        None => (&[][..], after("{", tokens).map(|_| tokens)?),
    };
    let open = syntax::outermost(rest).take(MAX_SPECIFIERS).find(|&at| rest[at].is("{"))?;
    let (body, rest) = cpp::group(&rest[open..])?;
    Some((params, body, rest))
}
