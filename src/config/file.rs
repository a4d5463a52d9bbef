//! The policy file as it is written. The comments on these types are the descriptions in its JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::sources::SourceSettings;

/// Who must approve which changes.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "keys such as `groups` and `rules`")]
#[schemars(deny_unknown_fields, title = "opgate policy")]
pub struct PolicyFile {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    pub version: Option<u32>,
    /// What to read, where detection is not enough.
    pub sources: Option<SourceSettings>,
    /// Which Python names count: `declared` (the default), `importable`, or globs of dotted names.
    pub public: Option<List<String>>,
    /// Globs of release tags, or a map from each source to its own. A break of what no release had needs no approval.
    pub released: Option<ReleaseTags>,
    /// Authors who count as approving their own changes.
    pub self_approve: Option<List<String>>,
    /// What the bot does on a pull request, beside its status and its summary.
    pub review: Option<Review>,
    /// Named lists of people.
    pub groups: Option<BTreeMap<String, Group>>,
    /// The rules. Their order does not matter.
    pub rules: Option<Vec<Rule>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "switches such as `{ requests: false }`")]
#[schemars(deny_unknown_fields)]
pub struct Review {
    /// Whether to request reviews from the people who are needed: true by default.
    pub requests: Option<bool>,
    /// Whether to comment on the lines that a rule fired on: true by default.
    pub line_comments: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(expecting = "a group such as `{ users: [ada], teams: [acme/api] }`")]
#[schemars(deny_unknown_fields)]
pub struct Group {
    /// Logins.
    pub users: Option<List<String>>,
    /// Teams, as `organisation/team`.
    pub teams: Option<List<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(expecting = "a rule with `name` and `when`")]
#[schemars(deny_unknown_fields)]
pub struct Rule {
    /// A rule named `interface` or `gate` replaces the built-in one.
    pub name: String,
    /// Shown to the contributor.
    pub why: Option<String>,
    /// When the rule fires. Without it, on every change, or when the built-in rule of its name would.
    pub when: Option<When>,
    /// Who must approve. Each part of a list needs different people.
    pub require: Option<List<Require>>,
    /// How long an approval of an earlier commit counts: `evidence` by default.
    pub lasts: Option<Lasts>,
    /// No approval lifts the rule.
    #[serde(default)]
    pub forbid: bool,
    /// What the rule matches is still shown, but is taken out of the other rules.
    #[serde(default)]
    pub allow: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lasts {
    /// Until the rule fires on something that was not approved.
    #[default]
    Evidence,
    /// Whatever is pushed later, if the rule fired at the approved commit too.
    Rule,
}

/// Every key must hold: those about files for one file, and those about findings for one finding.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", expecting = "conditions such as `{ paths: [\"src/**\"] }`")]
#[schemars(deny_unknown_fields)]
pub struct When {
    /// Classes of findings, or globs of rule ids.
    pub findings: Option<List<String>>,
    /// Globs of a finding's public names. `*` crosses dots.
    pub subjects: Option<List<String>>,
    /// An interval for a tensor's largest absolute difference, such as ">1e-5".
    pub max_abs_diff: Option<String>,
    /// Globs of changed files. One that starts with `!` excludes.
    pub paths: Option<List<String>>,
    /// What happened to the file.
    pub status: Option<List<Status>>,
    /// An interval for the file's size, such as ">1MB".
    pub file_size: Option<String>,
    /// A regex with a match, in the file at head, that overlaps an added line.
    pub added: Option<List<String>>,
    /// A regex with a match, in the file at base, that overlaps a removed line.
    pub removed: Option<List<String>>,
    /// A regex with a match that overlaps an added or a removed line.
    pub changed: Option<List<String>>,
    /// A regex that lets through each match of `added`, `removed` or `changed` that it is found in.
    pub except: Option<List<String>>,
    /// An interval for the number of changed files that fit the other keys, such as ">=20".
    pub files: Option<String>,
    /// An interval for the lines added to those files.
    pub lines_added: Option<String>,
    /// An interval for the lines removed from those files.
    pub lines_removed: Option<String>,
    /// Globs: no such file changed too.
    pub without: Option<List<String>>,
    /// A regex for the pull request's title.
    pub title: Option<List<String>>,
    /// A regex for the pull request's description.
    pub body: Option<List<String>>,
    /// A regex for the message of any of its commits.
    pub commit_message: Option<List<String>>,
    /// The pull request has one of these labels.
    pub labels: Option<List<String>>,
    /// The author is one of these logins.
    pub author: Option<List<String>>,
    /// Globs of the target branch.
    pub branch: Option<List<String>>,
    /// Each of these holds.
    pub all: Option<List<When>>,
    /// At least one of these holds.
    pub any: Option<List<When>>,
    /// Nothing fits this.
    pub not: Option<List<When>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Added,
    Modified,
    #[serde(alias = "removed")]
    Deleted,
    Renamed,
}

/// Users, teams and groups add up, and `permission` narrows them. With none of them, write access is needed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(expecting = "people such as `{ count: 2, groups: [api] }`")]
#[schemars(deny_unknown_fields)]
pub struct Require {
    /// How many people: 1 by default.
    #[schemars(range(min = 1))]
    pub count: Option<u32>,
    /// Logins.
    pub users: Option<List<String>>,
    /// Teams, as `organisation/team`.
    pub teams: Option<List<String>>,
    /// Names from the policy's `groups`.
    pub groups: Option<List<String>>,
    /// The least access to the repository.
    pub permission: Option<Access>,
    /// Logins or groups: whom to request a review from first, in order. The others still count.
    pub ask: Option<List<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    Triage,
    Write,
    Maintain,
    Admin,
}

#[derive(Debug, JsonSchema)]
#[schemars(untagged)]
pub enum ReleaseTags {
    /// For every source.
    Shared(List<String>),
    /// By a source's path, a folder above it, or its name.
    BySource(BTreeMap<String, List<String>>),
}

impl<'de> Deserialize<'de> for ReleaseTags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ReleaseTagsVisitor)
    }
}

struct ReleaseTagsVisitor;

impl<'de> Visitor<'de> for ReleaseTagsVisitor {
    type Value = ReleaseTags;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, a list, or a map from sources to those")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<ReleaseTags, E> {
        Ok(ReleaseTags::Shared(List(vec![text.to_owned()])))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<ReleaseTags, A::Error> {
        List::deserialize(SeqAccessDeserializer::new(items)).map(ReleaseTags::Shared)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ReleaseTags, A::Error> {
        BTreeMap::deserialize(MapAccessDeserializer::new(map)).map(ReleaseTags::BySource)
    }
}

/// A list, whose brackets may be left out around a single item.
#[derive(Debug)]
pub struct List<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // An untagged enum would lose the position and the reason of an error inside an item.
        deserializer.deserialize_any(ListVisitor(PhantomData)).map(List)
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        T::deserialize(StrDeserializer::new(text)).map(|item| vec![item])
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(|item| vec![item])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items))
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("ListOf{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let item = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [item, { "type": "array", "items": item }] })
    }
}
