//! Reading a policy's text into its types. This is the one place that calls serde_yaml.

use std::rc::Rc;

use super::file::PolicyFile;
use super::outline::{self, Node, Shape};
use super::schema;
use crate::error::Error;

/// The version of the policy format that this release reads.
const VERSION: u32 = 1;

/// A policy whose values have the right types.
pub struct Document {
    pub file: PolicyFile,
    /// Where each value stands.
    pub outline: Rc<Node>,
}

/// Adds what is wrong to `errors`. A document may come with errors, so that the rest can be checked too.
pub fn parse(path: &str, text: &str, errors: &mut Vec<Error>) -> Option<Document> {
    let outline = outline::read(path, text).map_err(|error| errors.push(error)).ok()?;
    if matches!(outline.shape, Shape::Null) {
        return Some(Document { file: PolicyFile::default(), outline });
    }
    // A later version may have keys that are no mistakes.
    let version = outline.key("version");
    if version.text().parse().is_ok_and(|version: u32| version != VERSION) {
        let message = format!("this release of opgate reads version {VERSION} of the policy format");
        errors.push(
            version.error(path, message).help(format!("upgrade opgate, or write `version: {VERSION}`")),
        );
        return None;
    }
    errors.extend(schema::mistakes(path, &outline));
    match serde_yaml::from_str(text) {
        Ok(file) => Some(Document { file, outline }),
        Err(error) => {
            let error = explain(path, &error);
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
