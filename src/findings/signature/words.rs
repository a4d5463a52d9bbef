//! A change to a parameter in words.

use super::{Event, ParamChange};
use crate::config::layout::is_identifier;
use crate::surface::api::last_part;
use crate::surface::{Default, Param, Value};

impl ParamChange {
    /// With defaults as they are written.
    pub fn message(&self) -> String {
        let written = [&self.old, &self.new].map(|param| Some(as_written(param.as_ref()?.default.as_ref()?)));
        match written {
            [Some(was), Some(is)] if was != is => self.message_with(&was, &is),
            _ => self.message_by_value(),
        }
    }

    /// The same however the defaults are spelled, so that an approval outlasts a respelling.
    pub fn message_by_value(&self) -> String {
        let defaults = [&self.old, &self.new].map(|param| param.as_ref()?.default.as_ref());
        let mut values = defaults.map(|default| Some(&default?.value));
        if values[0] == values[1] {
            values = defaults.map(|default| Some(default?.in_effect()));
        }
        let [mut was, mut is] = values.map(|value| value.map(Value::to_string).unwrap_or_default());
        if was == is {
            [was, is] = values.map(|value| value.map(|value| format!("{value:#}")).unwrap_or_default());
        }
        self.message_with(&format!("`{was}`"), &format!("`{is}`"))
    }

    /// `was` and `is` are the two defaults.
    fn message_with(&self, was: &str, is: &str) -> String {
        let name = |param: Option<&Param>| param.map(Param::starred).unwrap_or_default();
        let ty = |param: Option<&Param>| {
            param
                .and_then(|param| Some(format!("`{}`", param.ty.as_ref()?.canonical)))
                .unwrap_or_else(|| "unannotated".to_owned())
        };
        let (old, new) = (name(self.old.as_ref()), name(self.new.as_ref()));
        match &self.event {
            Event::Removed => format!("`{old}` is gone"),
            Event::Absorbed(more @ 1..) => format!(
                "`{old}` and {more} more are gone, and whether `*args` or `**kwargs` still honours them cannot be seen"
            ),
            Event::Absorbed(_) => {
                format!("`{old}` is gone, and whether `*args` or `**kwargs` still honours it cannot be seen")
            }
            Event::Renamed => format!("`{old}` is now `{new}`"),
            Event::Moved(0) => format!("`{old}` has another position"),
            Event::Moved(more) => format!("`{old}` and {more} more have other positions"),
            Event::Added => format!("`{new}` is new and optional"),
            Event::AddedRequired => format!("`{new}` is new and required"),
            Event::MadeRequired => format!("`{new}` is now required"),
            Event::MadeOptional => format!("`{new}` is now optional"),
            Event::Narrowed | Event::Widened => {
                format!("`{old}` is now {}", self.new.as_ref().map_or("", |param| param.kind.name()))
            }
            Event::AliasRemoved(alias) => format!("`{alias}` is no longer accepted for `{new}`"),
            Event::AliasAdded(alias) => format!("`{alias}` is now accepted for `{old}`"),
            Event::DefaultChanged | Event::DefaultMadeNone => {
                format!("the default of `{new}` was {was} and is now {is}")
            }
            Event::DefaultUnknown => {
                format!("the default of `{new}` was {was} and is now {is}, which may or may not be equal")
            }
            Event::Retyped => {
                format!("`{new}` was {} and is now {}", ty(self.old.as_ref()), ty(self.new.as_ref()))
            }
        }
    }
}

/// A name is followed by what it stands for.
fn as_written(default: &Default) -> String {
    let (text, value) = (&*default.text, default.value.to_string());
    let is_name =
        text.split('.').all(is_identifier) && !last_part(text).eq_ignore_ascii_case(last_part(&value));
    if is_name { format!("`{text}` (`{value}`)") } else { format!("`{text}`") }
}

impl Event {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Absorbed(_) => "absorbed",
            Self::Renamed => "renamed",
            Self::Moved(_) => "moved",
            Self::Added => "added",
            Self::AddedRequired => "added-required",
            Self::MadeRequired => "made-required",
            Self::MadeOptional => "made-optional",
            Self::Narrowed => "narrowed",
            Self::Widened => "widened",
            Self::AliasRemoved(_) => "alias-removed",
            Self::AliasAdded(_) => "alias-added",
            Self::DefaultChanged => "default-changed",
            Self::DefaultMadeNone => "default-made-none",
            Self::DefaultUnknown => "default-unknown",
            Self::Retyped => "retyped",
        }
    }
}
