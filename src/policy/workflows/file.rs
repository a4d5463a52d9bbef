//! What one file of a workflow or an action says: whether it concerns the gate, and what it calls.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::ACTION_FILES;
use crate::git;
use crate::text;
use crate::yaml::{self, Content, Dialect, Node};

/// A tag is refused, since `!!binary` spells any word in base64.
const WORKFLOW: Dialect = Dialect { max_depth: 64, max_expansion: 4, allows_tags: false, help: "" };

/// YAML 1.1 ends a line at each of these and 1.2 does not, so a forge may find a key where we see a comment.
const DISPUTED_LINE_ENDS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

/// The scopes of a token that can post a verdict.
const VERDICT_SCOPES: [&str; 2] = ["statuses", "checks"];

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn constant(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid regex")
}

static OPGATE: LazyLock<Regex> = LazyLock::new(|| constant("(?i-u)opgate"));

/// A path in the usual folders, wherever it stands: in a script, or in `uses: acme/repo/.github/actions/a@main`.
static USUAL_PATH: LazyLock<Regex> =
    LazyLock::new(|| constant(r"(?-u)\.(?:github|gitea|forgejo)/(?:workflows|actions)/[\w./-]+"));

/// The `./ci/setup` of `uses: ./ci/setup`, for a file that cannot be parsed.
static LOCAL_USES: LazyLock<Regex> = LazyLock::new(|| constant(r#"(?-u)uses[\s"':]+([.$]/[\w./-]*)"#));

/// How a file could switch the gate off by itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Power {
    #[default]
    None,
    /// It grants `statuses`, `checks` or `write-all`.
    PostsVerdicts,
    /// It mentions opgate, or could not be read and so might.
    RunsTheGate,
}

#[derive(Debug, Default)]
pub(super) struct CiFile {
    pub power: Power,
    /// The files and folders that it runs or names, from the top of the repository. The top itself is empty.
    pub calls: BTreeSet<String>,
    /// For a workflow, the name by which `workflow_run` knows it.
    pub name: Option<String>,
    /// The names, or patterns of names, of the workflows whose end starts this one.
    pub started_by: Vec<String>,
}

impl CiFile {
    pub fn unreadable() -> Self {
        Self { power: Power::RunsTheGate, ..Self::default() }
    }

    pub fn read(path: &str, content: &[u8]) -> Self {
        let mut this = Self::default();
        if OPGATE.is_match(path.as_bytes()) {
            this.power = Power::RunsTheGate;
        }
        this.search(content);

        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_action = ACTION_FILES.contains(&name);
        if is_action && !folder.is_empty() {
            this.calls.insert(folder.to_owned());
        }
        if !is_action && !is_workflow(path) {
            return this;
        }
        let Some(documents) = parse(path, content) else {
            this.power = Power::RunsTheGate;
            for found in LOCAL_USES.captures_iter(content) {
                this.calls.extend(local_path(&String::from_utf8_lossy(&found[1])));
            }
            return this;
        };
        for document in &documents {
            this.visit(document);
            if is_action && folder.is_empty() {
                this.add_entry_points(document);
            }
            if is_workflow(path) {
                this.add_triggers(path, document);
            }
        }
        this
    }

    fn search(&mut self, text: &[u8]) {
        if OPGATE.is_match(text) {
            self.power = Power::RunsTheGate;
        }
        for found in USUAL_PATH.find_iter(text) {
            self.calls.extend(git::join_paths("", &String::from_utf8_lossy(found.as_bytes())));
        }
    }

    /// The parser has undone escapes and folded lines by now, and put each anchor's content in its aliases' place.
    fn visit(&mut self, node: &Node<'_>) {
        match &node.content {
            Content::Null => {}
            Content::Text(text) => self.search(text.as_bytes()),
            Content::List(nodes) | Content::Map(nodes) => nodes.iter().for_each(|node| self.visit(node)),
        }
        for (key, value) in node.entries() {
            let key = word(key);
            // `permission-statuses` is how a step asks for a GitHub App's token.
            let grants = match key.strip_prefix("permission-") {
                Some(scope) => grants_scope(scope, value),
                None => key == "permissions" && grants_verdicts(value),
            };
            if grants {
                self.power = self.power.max(Power::PostsVerdicts);
            }
            if key == "uses" {
                self.calls.extend(value.scalar().and_then(local_path));
            }
        }
    }

    /// The folder of an action at the top is the whole repository, so only the files that it starts from count.
    fn add_entry_points(&mut self, action: &Node<'_>) {
        for runs in values(action, "runs") {
            let files = ["main", "pre", "post", "image"].into_iter().flat_map(|key| values(runs, key));
            self.calls.extend(files.filter_map(Node::scalar).filter_map(|path| git::join_paths("", path)));
        }
    }

    fn add_triggers(&mut self, path: &str, workflow: &Node<'_>) {
        self.name = Some(values(workflow, "name").find_map(Node::scalar).unwrap_or(path).to_owned());
        let events = values(workflow, "on").flat_map(|on| values(on, "workflow_run"));
        for names in events.flat_map(|event| values(event, "workflows")) {
            let names = names.items().iter().chain([names]).filter_map(Node::scalar);
            self.started_by.extend(names.map(str::to_owned));
        }
    }
}

fn is_workflow(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    let is_yaml = lower.ends_with(".yml") || lower.ends_with(".yaml");
    is_yaml && super::is_in_a_usual_folder(path) && path.split('/').nth(1) == Some("workflows")
}

/// `None` unless every forge would read it as we do.
fn parse<'a>(path: &'a str, content: &'a [u8]) -> Option<Vec<Node<'a>>> {
    let text = text::decode(path, content).ok()?;
    // UTF-16 without a byte-order mark is valid UTF-8, with a NUL between its letters.
    if text.contains('\0') || text.contains(DISPUTED_LINE_ENDS) {
        return None;
    }
    Some(yaml::File::new(path, text).parse(0..text.len(), WORKFLOW).ok()?.documents)
}

/// For the value of `permissions`. What is not plainly harmless, such as an expression, is taken to grant them.
fn grants_verdicts(permissions: &Node<'_>) -> bool {
    match &permissions.content {
        Content::Null => false,
        Content::Text(_) => word(permissions) != "read-all",
        Content::List(merged) => merged.iter().any(grants_verdicts),
        Content::Map(_) => permissions.entries().any(|(key, value)| match word(key).as_str() {
            "<<" => grants_verdicts(value),
            scope => grants_scope(scope, value),
        }),
    }
}

fn grants_scope(scope: &str, level: &Node<'_>) -> bool {
    let may_post = VERDICT_SCOPES.contains(&scope) || scope.contains("${{");
    may_post && !matches!(word(level).as_str(), "read" | "none")
}

/// A scalar as a lenient forge would compare it. Empty for anything else.
fn word(node: &Node<'_>) -> String {
    node.scalar().unwrap_or_default().trim().to_lowercase()
}

/// Every value that a mapping has for a key.
fn values<'n, 'a>(map: &'n Node<'a>, key: &'static str) -> impl Iterator<Item = &'n Node<'a>> {
    map.entries().filter(move |(written, _)| word(written) == key).map(|(_, value)| value)
}

/// The path of `uses: ./ci/setup`, or of `uses: $/ci/setup`. `None` for another repository's action.
fn local_path(uses: &str) -> Option<String> {
    let uses = uses.trim().replace('\\', "/");
    git::join_paths("", uses.strip_prefix("./").or(uses.strip_prefix("$/"))?)
}
