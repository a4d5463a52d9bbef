//! Paddle's two proto2 schemas. On the wire they differ only in the number of the root's one field.

use prost::Message;

use super::{Schema, Table};

#[derive(Clone, PartialEq, Message)]
struct Root {
    /// `ExternalErrorDesc.errors`
    #[prost(message, repeated, tag = "1")]
    by_library: Vec<Group>,
    /// `cudaerrorDesc.AllMessages`
    #[prost(message, repeated, tag = "2")]
    by_version: Vec<Group>,
}

/// `AllMessageDesc`
#[derive(Clone, PartialEq, Message)]
struct Group {
    /// The version, or the `ApiType`.
    #[prost(int32, required, tag = "1")]
    key: i32,
    #[prost(message, repeated, tag = "2")]
    entries: Vec<Entry>,
}

/// `MessageDesc`
#[derive(Clone, PartialEq, Message)]
struct Entry {
    #[prost(int32, required, tag = "1")]
    code: i32,
    #[prost(string, required, tag = "2")]
    message: String,
}

pub(super) fn encode(schema: Schema, tables: &[Table]) -> Vec<u8> {
    let group = |table: &Table| {
        let entries = table.codes.iter().map(|code| Entry {
            code: code.code,
            message: match schema {
                Schema::Cuda => code.description.clone(),
                Schema::External => format!("'{}'. {}", code.name, code.description).trim_end().to_owned(),
            },
        });
        Group { key: table.version.unwrap_or(table.library as i32), entries: entries.collect() }
    };
    let groups = tables.iter().map(group).collect();
    let root = match schema {
        Schema::Cuda => Root { by_version: groups, ..Root::default() },
        Schema::External => Root { by_library: groups, ..Root::default() },
    };
    root.encode_to_vec()
}

/// A line per code. The schemas have no room for a mark, so a file is ours if it is exactly such a table.
pub(super) fn view(bytes: &[u8]) -> Option<String> {
    let root = Root::decode(bytes).ok().filter(|root| root.encode_to_vec() == bytes)?;
    let groups = [("library", &root.by_library), ("version", &root.by_version)];
    let mut text = String::new();
    for (kind, group) in
        groups.into_iter().flat_map(|(kind, groups)| groups.iter().map(move |group| (kind, group)))
    {
        text += &format!("{kind} {}\n", group.key);
        text.extend(group.entries.iter().map(|entry| format!("  {}: {:?}\n", entry.code, entry.message)));
    }
    Some(text)
}
