//! Reading a policy's text into its types. This is the one place that calls serde_yaml.

use super::file::PolicyFile;
use super::{outline, schema};
use crate::error::Error;
use crate::yaml::{self, Node};

/// The version of the policy format that this release reads.
const VERSION: u32 = 1;

/// A policy whose values have the right types.
pub struct Document<'a> {
    pub file: PolicyFile,
    /// Where each value stands.
    pub outline: Node<'a>,
}

/// Adds what is wrong to `errors`. A document may come with errors, so that the rest can be checked too.
pub fn parse<'a>(yaml: &yaml::File<'a>, errors: &mut Vec<Error>) -> Option<Document<'a>> {
    let outline = outline::read(yaml).map_err(|error| errors.push(error)).ok()?;
    if outline.is_null() {
        return Some(Document { file: PolicyFile::default(), outline });
    }
    // A later version may have keys that are no mistakes.
    let version = outline.key("version");
    if version.scalar().unwrap_or_default().parse().is_ok_and(|version: u32| version != VERSION) {
        let message = format!("this release of opgate reads version {VERSION} of the policy format");
        errors.push(
            yaml.error(version, message).help(format!("upgrade opgate, or write `version: {VERSION}`")),
        );
        return None;
    }
    errors.extend(schema::mistakes(yaml, &outline));
    match serde_yaml::from_str(yaml.text) {
        Ok(file) => Some(Document { file, outline }),
        Err(error) => {
            let error = explain(yaml.path, &error);
            let line = |error: &Error| error.location.as_ref().and_then(|place| place.line);
            if !errors.iter().any(|known| line(known) == line(&error)) {
                errors.push(error);
            }
            None
        }
    }
}

fn explain(path: &str, error: &serde_yaml::Error) -> Error {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
    let mut quoted = message.split('`').skip(1).step_by(2);
    let explained = match quoted.next() {
        Some(value) if message.contains("unknown variant") => {
            Error::new(format!("unknown value `{value}`")).help(schema::choices(value, quoted))
        }
        _ if message.contains("expected a string") => {
            Error::new(message).help("put the value between quotes, such as '[10, 500)'")
        }
        _ => Error::new(message.replace("missing field", "missing key").replace("u32", "a whole number")),
    };
    let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
    explained.at(path, line as u32, column as u32)
}
