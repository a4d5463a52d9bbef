//! Findings about importing a module, and not about any name in it.

use crate::findings::catalogue::api;
use crate::findings::{Finding, Place, Side};
use crate::surface::api::{last_part, parent};
use crate::surface::python::{ImportFault, ImportFaultKind};

pub fn finding(fault: ImportFault) -> Option<Finding> {
    let subject = fault.modules.first()?;
    let (package, own) = (parent(subject), last_part(subject));
    let (rule, side, message, witness) = match &fault.kind {
        ImportFaultKind::Fails { module, name } => {
            let needer = if module == subject { "it".to_owned() } else { format!("`{module}`") };
            let message =
                format!("it can no longer be imported: {needer} needs `{name}`, which does not exist");
            (api::IMPORT_FAILS, Side::Head, message, Some(format!("import {subject}")))
        }
        ImportFaultKind::ListsMissing(names) => {
            let message = format!(
                "`import *` now fails: its `__all__` has `{}`, which nothing defines",
                names.join("`, `")
            );
            (api::IMPORT_FAILS, Side::Head, message, Some(format!("from {subject} import *")))
        }
        ImportFaultKind::NotLoaded => {
            let message = format!(
                "`import {package}` no longer loads this module, so callers must import it themselves"
            );
            (api::SUBMODULE_UNLOADED, Side::Base, message, Some(format!("import {package}; {subject}")))
        }
        ImportFaultKind::PerhapsNotLoaded => {
            let message = format!(
                "`import {package}` no longer loads this module, unless the package gets `{own}` in a way that cannot be read"
            );
            (api::PRESENCE_UNVERIFIED, Side::Base, message, None)
        }
        ImportFaultKind::NotPatched { module, class } => {
            let message = format!("importing it no longer runs `{module}`, which gives members to `{class}`");
            (api::PRESENCE_UNVERIFIED, Side::Base, message, None)
        }
    };
    Some(Finding {
        names: fault.modules.clone(),
        witness,
        content: Some(message.clone()),
        is_about_importing: true,
        ..Finding::new(rule, subject, message, Place::at(&fault.site, side))
    })
}
