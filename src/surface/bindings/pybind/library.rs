//! What the functions of pybind11 and nanobind add to a module or a class.

use std::rc::Rc;

use super::form::Role;
use super::operators;
use super::owners::{OwnerId, OwnerKind, spelled_form};
use super::program::Place;
use super::syntax::{self, Path, Tokens};
use super::value::{Value, spelled_list};
use super::walk::{Frame, Walker};
use crate::error::Result;
use crate::surface::api::Receiver;
use crate::surface::bindings::method_table;
use crate::surface::bindings::model::{Form, Item, ItemKind};
use crate::surface::cpp::{self, Token};

const CLASSES: [&str; 6] = ["class_", "classh", "enum_", "native_enum", "bind_vector", "bind_map"];
const EXCEPTIONS: [&str; 3] = ["exception", "register_exception", "register_local_exception"];

/// Functions that take an owner, a name and a value.
const SETTERS: [&str; 7] = [
    "setattr",
    "PyObject_SetAttrString",
    "PyModule_Add",
    "PyModule_AddObject",
    "PyModule_AddObjectRef",
    "PyModule_AddIntConstant",
    "PyModule_AddStringConstant",
];

/// Attributes that describe their owner, and offer nothing.
const METADATA: [&str; 8] = [
    "__doc__",
    "__name__",
    "__qualname__",
    "__module__",
    "__package__",
    "__path__",
    "__all__",
    "__annotations__",
];

impl<'a> Walker<'a> {
    /// Follows `py::class_<Wheel, Part>(m, "Wheel")` and its kin. `None` for any other call.
    pub fn add_class(
        &mut self,
        frame: &mut Frame<'a>,
        path: &Path<'a>,
        arguments: &[Value<'a>],
    ) -> Result<Option<OwnerId>> {
        let is_exception = EXCEPTIONS.contains(&&*path.name.text);
        let [scope, name, extras @ ..] = arguments else { return Ok(None) };
        if !is_exception && !CLASSES.contains(&&*path.name.text) {
            return Ok(None);
        }
        let parent = match self.as_owner(scope) {
            Some(parent) => parent,
            None => self.unknown_owner(frame, frame.function.place())?,
        };
        let class = self.add_named_owner(frame, parent, OwnerKind::Class, name)?;
        self.spend(frame, path.template.len())?;
        let types = syntax::arguments(path.template);
        let mut bases: Vec<OwnerId> = extras.iter().filter_map(|extra| self.as_owner(extra)).collect();
        for base in types.iter().skip(1) {
            bases.extend(self.class_of_type(frame, base)?);
        }
        for &base in &bases {
            self.spend(frame, self.owners.weight(base))?;
            self.owners.add_base(class, base);
        }
        if is_exception {
            let given = extras.first().map(|base| base.spelled(&self.owners));
            let builtin = given.as_deref().map_or(Some("Exception"), |base| base.strip_prefix("PyExc_"));
            self.owners.add_named_base(class, format!("builtins.{}", builtin.unwrap_or("BaseException")));
        } else if path.name.text.starts_with("bind_") {
            // The library gives it the methods of a list or a dict.
            self.owners.add_computed(class, path.name.text.to_string(), frame.place(path.name).site());
        }
        if let Some(own) = types.first()
            && let Some((own_path, _)) = Path::parse(own)
        {
            self.classes.entry(&own_path.name.text).or_default().push((cpp::spelling(own), class));
        }
        Ok(Some(class))
    }

    /// A type may be spelled with more or fewer namespaces. A base is bound before what derives from it.
    fn class_of_type(&mut self, frame: &Frame<'a>, tokens: Tokens<'a>) -> Result<Option<OwnerId>> {
        let Some((path, _)) = Path::parse(tokens) else { return Ok(None) };
        self.spend(frame, self.classes.get(&*path.name.text).map_or(0, Vec::len))?;
        let (spelled, known) = (cpp::spelling(tokens), self.classes.get(&*path.name.text));
        let latest = |fits: &dyn Fn(&str) -> bool| known?.iter().rev().find(|(other, _)| fits(other));
        let found = latest(&|other| other == spelled)
            .or_else(|| latest(&|other| other.ends_with(&spelled) || spelled.ends_with(other)));
        Ok(found.map(|(_, class)| *class))
    }

    fn add_named_owner(
        &mut self,
        frame: &Frame<'a>,
        parent: OwnerId,
        kind: OwnerKind,
        name: &Value<'a>,
    ) -> Result<OwnerId> {
        if let Value::Text(name, place) = name {
            return self.add_owner(parent, kind, name, *place);
        }
        let (label, place) = (format!("<{}>", name.spelled(&self.owners)), frame.function.place());
        self.owners.add_computed(parent, label.clone(), place.site());
        self.add_owner(parent, OwnerKind::Unnamed, &label, place)
    }

    /// Follows `py::setattr(m, "name", value)` and its kin. Tells whether the call, in `tokens`, is one of them.
    pub fn add_by_function(
        &mut self,
        frame: &mut Frame<'a>,
        path: &Path<'a>,
        arguments: &[Value<'a>],
        tokens: Tokens<'a>,
    ) -> Result<bool> {
        let Some(owner) = arguments.first().and_then(|first| self.as_owner(first)) else { return Ok(false) };
        match (arguments, tokens) {
            ([_, name, value], _) if SETTERS.contains(&&*path.name.text) => {
                self.set_attribute(frame, owner, name, value)?
            }
            ([_, Value::List(_)], [.., table, _]) if path.name.is("PyModule_AddFunctions") => {
                self.spend(frame, frame.source.tokens.len())?;
                for item in method_table::functions(frame.source.file, &frame.source.tokens, &table.text)? {
                    match item.kind {
                        ItemKind::Computed(spelled) => self.owners.add_computed(owner, spelled, item.site),
                        _ => self.owners.replace_item(owner, item),
                    }
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn call_on_owner(
        &mut self,
        frame: &mut Frame<'a>,
        owner: OwnerId,
        method: &'a Token<'a>,
        arguments: &[Value<'a>],
    ) -> Result<Option<Value<'a>>> {
        let place = frame.place(method);
        self.spend(frame, self.owners.weight(owner))?;

        match (&*method.text, arguments) {
            ("attr", [name]) => return Ok(Some(Value::Attribute(owner, Rc::new(name.clone())))),
            ("def_submodule", [name, ..]) => {
                return Ok(Some(Value::Owner(self.add_named_owner(
                    frame,
                    owner,
                    OwnerKind::Module,
                    name,
                )?)));
            }
            ("add_object", [name, value, ..]) => self.set_attribute(frame, owner, name, value)?,
            ("value", [name, ..]) => self.add(owner, name, ItemKind::Value, place),
            ("export_values", []) => self.export_values(frame, owner)?,
            ("def" | "def_static", [first, rest @ ..]) => self.def(frame, owner, place, first, rest)?,
            ("def_buffer", _) => {}
            (other, [name, rest @ ..]) if let Some(is_settable) = is_settable_property(other, rest) => {
                self.add(owner, name, ItemKind::Property { is_settable }, place);
            }
            (other, _) if other.starts_with("def_") => {
                let spelled = format!("{other}({})", spelled_list(arguments, &self.owners));
                self.owners.add_computed(owner, spelled, place.site());
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::Owner(owner)))
    }

    fn def(
        &mut self,
        frame: &mut Frame<'a>,
        owner: OwnerId,
        place: Place<'a>,
        first: &Value<'a>,
        rest: &[Value<'a>],
    ) -> Result<()> {
        let special = |name: &str| Value::Text(name.into(), place);
        let method = |form| ItemKind::Function { receiver: Some(Receiver::Instance), forms: vec![form] };
        let unseen = || method(Form::default());
        if ["init", "init_alias", "init_implicit", "new_"].iter().any(|name| first.call_of(name).is_some()) {
            let form = self.form(frame, owner, Role::Function, first, rest, place)?;
            self.add(owner, &special("__init__"), method(form), place);
        } else if first.call_of("pickle").is_some() {
            self.add(owner, &special("__getstate__"), unseen(), place);
            self.add(owner, &special("__setstate__"), unseen(), place);
        } else if let Some(name) = operators::method_name(first) {
            self.add(owner, &special(&name), unseen(), place);
        } else if let [callable, extras @ ..] = rest {
            let (role, receiver) = match self.owners.kind(owner) {
                OwnerKind::Class if place.token.is("def") => (Role::Method, Some(Receiver::Instance)),
                OwnerKind::Class => (Role::Function, Some(Receiver::Static)),
                OwnerKind::Module | OwnerKind::Unnamed => (Role::Function, None),
            };
            let forms = vec![self.form(frame, owner, role, callable, extras, place)?];
            self.add(owner, first, ItemKind::Function { receiver, forms }, place);
        } else {
            self.owners.add_computed(owner, format!("def({})", first.spelled(&self.owners)), place.site());
        }
        Ok(())
    }

    fn add(&mut self, owner: OwnerId, name: &Value<'a>, kind: ItemKind, place: Place<'a>) {
        if let Value::Text(name, place) = name {
            return self.owners.add_item(owner, Item { name: name.to_string(), site: place.site(), kind });
        }
        let mut spelled = format!("<{}>", name.spelled(&self.owners));
        if let ItemKind::Function { forms, .. } = &kind {
            spelled.extend(forms.iter().map(|form| format!("({})", spelled_form(form))));
        }
        self.owners.add_computed(owner, spelled, place.site());
    }

    /// Follows `m.attr(name) = value`.
    pub fn set_attribute(
        &mut self,
        frame: &mut Frame<'a>,
        owner: OwnerId,
        name: &Value<'a>,
        value: &Value<'a>,
    ) -> Result<()> {
        let Value::Text(name, place) = name else {
            self.add(owner, name, ItemKind::Value, frame.function.place());
            return Ok(());
        };
        let original = match value {
            Value::Attribute(other, original) => {
                original.text().map(|original| (*other, original.to_owned()))
            }
            Value::Owner(child) => {
                self.owners.parent(*child).map(|other| (other, self.owners.label(*child).to_owned()))
            }
            _ => None,
        };
        let kind = match original {
            _ if METADATA.contains(&&**name) => return Ok(()),
            Some((other, original)) if other == owner && original == **name => return Ok(()),
            Some((other, original)) if other == owner && self.owners.child(owner, &original).is_some() => {
                ItemKind::Alias(original)
            }
            Some((other, original)) => match self.owners.item(other, &original).map(|item| item.kind.clone())
            {
                Some(_) if other == owner => ItemKind::Alias(original),
                Some(ItemKind::Function { receiver: None, forms }) => {
                    self.spend(frame, forms.iter().map(|form| spelled_form(form).len() + 1).sum())?;
                    ItemKind::Function { receiver: None, forms }
                }
                _ => ItemKind::Value,
            },
            None => match value.call_of("cpp_function").map(|call| &call.arguments[..]) {
                Some([callable, extras @ ..]) => {
                    let (role, receiver) = match self.owners.kind(owner) {
                        OwnerKind::Class
                            if extras.iter().any(|extra| extra.call_of("is_method").is_some()) =>
                        {
                            (Role::Method, Some(Receiver::Instance))
                        }
                        OwnerKind::Class => (Role::Function, Some(Receiver::Static)),
                        OwnerKind::Module | OwnerKind::Unnamed => (Role::Function, None),
                    };
                    ItemKind::Function {
                        receiver,
                        forms: vec![self.form(frame, owner, role, callable, extras, *place)?],
                    }
                }
                _ => ItemKind::Value,
            },
        };
        self.owners.replace_item(owner, Item { name: name.to_string(), site: place.site(), kind });
        Ok(())
    }

    /// An enum's members become names of what it is in.
    fn export_values(&mut self, frame: &Frame<'a>, owner: OwnerId) -> Result<()> {
        let Some(parent) = self.owners.parent(owner) else { return Ok(()) };
        let items: Vec<Item> = self.owners.plain_items(owner).cloned().collect();
        for item in items {
            self.spend(frame, 16 + item.name.len() + self.owners.weight(parent))?;
            match item.kind {
                ItemKind::Value => self.owners.replace_item(parent, item),
                ItemKind::Computed(spelled) => {
                    self.spend(frame, spelled.len() / 16)?;
                    self.owners.add_computed(parent, spelled, item.site);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// `None` if `method` defines no property. `arguments` follow the name.
fn is_settable_property(method: &str, arguments: &[Value<'_>]) -> Option<bool> {
    match method.strip_suffix("_static").unwrap_or(method) {
        "def_readonly" | "def_property_readonly" | "def_ro" | "def_prop_ro" => Some(false),
        "def_readwrite" | "def_rw" => Some(true),
        "def_property" | "def_prop_rw" => {
            Some(!matches!(arguments.get(1), Some(Value::Other(setter)) if setter.spelled == "nullptr"))
        }
        _ => None,
    }
}
