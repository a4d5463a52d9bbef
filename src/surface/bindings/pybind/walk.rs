//! Follows the statements that make each module. Every branch is taken, and a loop over a known list is unrolled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::owners::{OwnerId, OwnerKind, Owners};
use super::program::{Function, Place, Program, Source, has_def, mentions_library};
use super::syntax::{self, Parameter, Tokens, after, bracketed};
use super::value::Value;
use crate::error::Result;
use crate::surface::bindings::model::NativeModule;
use crate::surface::cpp::{self, Token};

/// How deep blocks, expressions and calls may be nested, all together.
const MAX_DEPTH: usize = 96;
/// How deep lists and the like may be nested in a variable's value.
const MAX_VALUE_DEPTH: usize = 16;
/// About how many tokens may be looked at.
const BUDGET: usize = 20_000_000;

/// The types of parameters through which a helper is given an owner.
const OWNER_TYPES: [&str; 4] = ["module", "module_", "class_", "enum_"];

/// They differ in whether `*args` and `**kwargs` have an `arg`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Pybind11,
    Nanobind,
}

pub struct Walker<'a> {
    pub program: &'a Program<'a>,
    pub owners: Owners,
    /// Each class with its C++ type as that is spelled, by the last name of the type.
    pub classes: FxHashMap<&'a str, Vec<(String, OwnerId)>>,
    /// The variables that functions assign and do not declare.
    pub globals: FxHashMap<&'a str, Value<'a>>,
    /// The ids of the functions that have been followed.
    pub reached: FxHashSet<usize>,
    /// The ids of those that are being followed.
    pub open: Vec<usize>,
    /// The variables outside functions whose initializers are being worked out.
    pub initializing: Vec<&'a str>,
    depth: usize,
    budget: usize,
}

/// One call of a function.
pub struct Frame<'a> {
    pub function: &'a Function<'a>,
    /// The file of the tokens that are being read. In a lambda that was passed on, it is not the function's.
    pub source: &'a Source<'a>,
    pub module: OwnerId,
    pub tool: Tool,
    /// The variables of each open block.
    pub scopes: Vec<FxHashMap<&'a str, Value<'a>>>,
    pub returned: Option<Value<'a>>,
    /// What the last chain of calls was on.
    pub chained: Option<OwnerId>,
}

impl<'a> Frame<'a> {
    pub fn new(function: &'a Function<'a>, module: OwnerId, tool: Tool) -> Self {
        let scopes = vec![FxHashMap::default()];
        Self { function, source: function.source, module, tool, scopes, returned: None, chained: None }
    }

    pub fn place(&self, token: &'a Token<'a>) -> Place<'a> {
        Place { source: self.source, token }
    }

    pub fn declare(&mut self, name: &'a Token<'a>, value: Value<'a>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(&name.text, value);
        }
    }
}

impl<'a> Walker<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self {
            program,
            owners: Owners::default(),
            classes: FxHashMap::default(),
            globals: FxHashMap::default(),
            reached: FxHashSet::default(),
            open: Vec::new(),
            initializing: Vec::new(),
            depth: 0,
            budget: BUDGET,
        }
    }

    pub fn modules(mut self) -> Result<Vec<NativeModule>> {
        let mut roots = Vec::new();
        for function in &self.program.functions {
            let tool = match &*function.definition.name.text {
                "PYBIND11_MODULE" => Tool::Pybind11,
                "NB_MODULE" => Tool::Nanobind,
                _ => continue,
            };
            let [name, [variable], ..] = syntax::arguments(function.definition.params)[..] else { continue };
            let module = self.owners.add_root(function.place().site());
            let mut frame = Frame::new(function, module, tool);
            frame.declare(variable, Value::Owner(module));
            self.run(&mut frame)?;
            roots.push((function, module_name(name), module, tool));
        }
        for function in &self.program.functions {
            if self.reached.contains(&function.id) || !binds_something(function) {
                continue;
            }
            let nearest = roots.iter().rev().max_by_key(|(root, ..)| root.source.nearness(function.source));
            let Some(&(_, _, module, tool)) = nearest else { break };
            let mut frame = Frame::new(function, module, tool);
            self.spend(&frame, roots.len())?;
            self.run_unreached(&mut frame)?;
        }
        let module = |(function, name, module, _): (&Function<'_>, _, _, _)| NativeModule {
            name,
            site: function.place().site(),
            items: self.owners.items(module),
        };
        Ok(roots.into_iter().map(module).collect())
    }

    /// A function that no call was seen to reach may still run, from a registry or from generated code.
    fn run_unreached(&mut self, frame: &mut Frame<'a>) -> Result<()> {
        let unknown = self.unknown_owner(frame, frame.function.place())?;
        for parameter in Parameter::list(frame.function.definition.params) {
            if parameter.type_path().is_some_and(|path| OWNER_TYPES.contains(&&*path.name.text))
                && let Some(name) = syntax::declared_name(parameter.declaration)
            {
                frame.declare(name, Value::Owner(unknown));
            }
        }
        self.run(frame)
    }

    /// Stands for whichever module or class it may be.
    pub fn unknown_owner(&mut self, frame: &Frame<'a>, place: Place<'a>) -> Result<OwnerId> {
        self.add_owner(frame.module, OwnerKind::Unnamed, "<unknown>", place)
    }

    pub fn add_owner(
        &mut self,
        parent: OwnerId,
        kind: OwnerKind,
        label: &str,
        place: Place<'a>,
    ) -> Result<OwnerId> {
        let added = self.owners.add_owner(parent, kind, label, place.site());
        added.ok_or_else(|| place.error("modules and classes are nested too deeply"))
    }

    pub fn run(&mut self, frame: &mut Frame<'a>) -> Result<()> {
        self.reached.insert(frame.function.id);
        self.open.push(frame.function.id);
        self.block(frame, frame.function.definition.body)?;
        self.open.pop();
        Ok(())
    }

    pub fn block(&mut self, frame: &mut Frame<'a>, mut tokens: Tokens<'a>) -> Result<()> {
        self.nested(frame, tokens, |this, frame| {
            frame.scopes.push(FxHashMap::default());
            while !tokens.is_empty() {
                tokens = this.statement(frame, tokens)?;
            }
            frame.scopes.pop();
            Ok(())
        })
    }

    /// Follows the first statement, or the part of an `if` before its branch. Gives what is left.
    fn statement(&mut self, frame: &mut Frame<'a>, tokens: Tokens<'a>) -> Result<Tokens<'a>> {
        if let Some((inside, rest)) = bracketed("{", tokens) {
            self.block(frame, inside)?;
            return Ok(rest);
        }
        let Some((first, rest)) = tokens.split_first() else { return Ok(tokens) };
        let keyword = first.name().unwrap_or_default();
        if matches!(keyword, "else" | "try" | "do") {
            return Ok(rest);
        }
        if matches!(keyword, "if" | "while" | "switch" | "catch" | "for")
            && let Some((header, rest)) = bracketed("(", after("constexpr", rest).unwrap_or(rest))
        {
            if keyword == "for" {
                return self.for_loop(frame, header, rest);
            }
            self.expression(frame, header)?;
            return Ok(rest);
        }
        let (statement, rest) = syntax::split_once(tokens, ";").unwrap_or((tokens, &[]));
        // One branch of an `#if` may end a chain that another goes on with.
        if let Some(owner) = frame.chained.filter(|_| first.is(".")) {
            self.methods(frame, Some(Value::Owner(owner)), None, statement)?;
            return Ok(rest);
        }
        match after("return", statement) {
            Some(result) => frame.returned = Some(self.expression(frame, result)?),
            None => _ = self.expression(frame, statement)?,
        }
        Ok(rest)
    }

    /// `tokens` start with its body. Gives what follows that.
    fn for_loop(
        &mut self,
        frame: &mut Frame<'a>,
        header: Tokens<'a>,
        tokens: Tokens<'a>,
    ) -> Result<Tokens<'a>> {
        let (body, rest) =
            bracketed("{", tokens).or_else(|| syntax::split_once(tokens, ";")).unwrap_or((tokens, &[]));
        let Some((declaration, range)) = syntax::split_once(header, ":") else {
            self.counting_loop(frame, header, body)?;
            return Ok(rest);
        };
        let items = match self.expression(frame, range)? {
            Value::List(items) => items.to_vec(),
            unknown => vec![Value::other(range, format!("each of {}", unknown.spelled(&self.owners)))],
        };
        for item in items {
            self.spend(frame, declaration.len())?;
            frame.scopes.push(FxHashMap::default());
            declare_loop_variables(frame, declaration, item);
            self.block(frame, body)?;
            frame.scopes.pop();
        }
        Ok(rest)
    }

    /// One whose body has `names[i]` for a known list is taken to go through all of that. Any other is followed once.
    fn counting_loop(&mut self, frame: &mut Frame<'a>, header: Tokens<'a>, body: Tokens<'a>) -> Result<()> {
        let Some(counter) = syntax::assignment(header).and_then(|(left, _)| syntax::declared_name(left))
        else {
            return self.block(frame, body);
        };
        self.spend(frame, body.len())?;
        let mut count = None;
        for window in body.windows(4) {
            if count.is_none()
                && window[1].is("[")
                && window[2].is(&counter.text)
                && window[3].is("]")
                && let Some(Value::List(items)) = self.variable(frame, &window[0].text)?
            {
                count = Some(items.len());
            }
        }
        let Some(count) = count else { return self.block(frame, body) };
        for index in 0..count {
            frame.scopes.push(FxHashMap::default());
            frame.declare(counter, Value::other(&[], index.to_string()));
            self.block(frame, body)?;
            frame.scopes.pop();
        }
        Ok(())
    }

    /// Does some work on `tokens`, one level deeper.
    pub fn nested<T>(
        &mut self,
        frame: &mut Frame<'a>,
        tokens: Tokens<'a>,
        work: impl FnOnce(&mut Self, &mut Frame<'a>) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(frame.function.place().error("the code that binds is nested too deeply to follow"));
        }
        self.spend(frame, 1 + tokens.len())?;
        self.depth += 1;
        let result = work(self, frame);
        self.depth -= 1;
        result
    }

    pub fn spend(&mut self, frame: &Frame<'a>, work: usize) -> Result<()> {
        let too_much = || frame.function.place().error("the code that binds is too long to follow");
        self.budget = self.budget.checked_sub(work).ok_or_else(too_much)?;
        Ok(())
    }

    /// Pays for going through a value once. Variables can make one far larger than its code.
    pub fn weigh(&mut self, frame: &Frame<'a>, value: &Value<'a>) -> Result<()> {
        let mut pending = vec![(value, 0)];
        while let Some((value, depth)) = pending.pop() {
            if depth > MAX_VALUE_DEPTH {
                return Err(frame.function.place().error("a value is nested too deeply to follow"));
            }
            let of_owner = match value {
                Value::Owner(owner) | Value::Attribute(owner, _) => self.owners.weight(*owner),
                _ => 0,
            };
            self.spend(frame, value.own_weight() + of_owner)?;
            pending.extend(value.parts().into_iter().map(|part| (part, depth + 1)));
        }
        Ok(())
    }
}

/// `auto& name` or `auto& [name, function]`.
fn declare_loop_variables<'a>(frame: &mut Frame<'a>, declaration: Tokens<'a>, item: Value<'a>) {
    let Some(open) = declaration.iter().position(|token| token.is("[")) else {
        if let Some(name) = syntax::declared_name(declaration) {
            frame.declare(name, item);
        }
        return;
    };
    for (at, name) in declaration[open..].iter().filter(|token| token.name().is_some()).enumerate() {
        let part = if let Value::List(parts) = &item { parts.get(at) } else { None };
        frame.declare(name, part.unwrap_or(&item).clone());
    }
}

/// A long name in capitals, such as `TORCH_EXTENSION_NAME`, is a macro that the build defines.
fn module_name(tokens: Tokens<'_>) -> Option<String> {
    let name = cpp::spelling(tokens);
    let is_macro = !name.contains(char::is_lowercase) && name.trim_matches('_').len() > 3;
    if tokens.len() == 1 && !is_macro { Some(name) } else { None }
}

/// Other libraries have a `.def` too, and the Python of an embedded module is the program's own.
fn binds_something(function: &Function<'_>) -> bool {
    let definition = &function.definition;
    let takes_an_owner = definition.params.iter().any(|token| OWNER_TYPES.iter().any(|name| token.is(name)));
    let sets_attributes =
        takes_an_owner && definition.body.iter().any(|token| token.is("attr") || token.is("value"));
    let is_of_the_library = takes_an_owner || mentions_library(definition.body);
    (sets_attributes || has_def(definition.body))
        && is_of_the_library
        && !definition.name.is("PYBIND11_EMBEDDED_MODULE")
}
