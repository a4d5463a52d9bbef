//! All open pull requests with their reviews, last comments and statuses, through GraphQL, which has a quota of its own.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::wire::{self, Sha};
use super::{GitHub, by_submission};
use crate::forge::api::MAX_PAGES;
use crate::forge::{self, Answer, Coverage, Failure, FailureKind, Glance, Seen, Standing, Survey};
use crate::git::CommitId;
use crate::policy::Login;
use crate::report::escape;

/// GitHub gives a query ten seconds. After a page that took longer, the next is half as long, down to the second size.
const PAGE_SIZES: (usize, usize) = (50, 12);

/// In the order of creation, an update between two pages cannot hide a pull request.
const QUERY: &str = "query($owner: String!, $name: String!, $first: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    defaultBranchRef { name target { oid } }
    pullRequests(states: [OPEN], first: $first, after: $after, orderBy: {field: CREATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number url isDraft locked title body updatedAt headRefOid baseRefName
        author { __typename login }
        baseRef { name target { oid } }
        stack { number baseRefName }
        labels(first: 100) { nodes { name } }
        reviews(first: 50, states: [APPROVED, CHANGES_REQUESTED, DISMISSED]) {
          pageInfo { hasNextPage }
          nodes { fullDatabaseId state submittedAt authorCanPushToRepository author { __typename login } }
        }
        comments(last: 20) { nodes { fullDatabaseId body lastEditedAt author { __typename login } } }
        commits(last: 1) {
          nodes { commit { oid status { contexts { context state description targetUrl creator { __typename login } } } } }
        }
      }
    }
  }
}";

/// The line that a server with no stacks turns down.
const STACK: &str = "stack { number baseRefName }";

const COVERAGE: &str = "query($owner: String!, $name: String!, $commit: GitObjectID!) {
  repository(owner: $owner, name: $name) {
    object(oid: $commit) { ... on Commit { status { contexts { context } } } }
    pullRequests(states: [OPEN], first: 100, orderBy: {field: UPDATED_AT, direction: DESC}) {
      nodes { headRefOid baseRefName isCrossRepository }
    }
  }
}";

/// `None` where GraphQL cannot be asked.
pub(super) async fn read(github: &GitHub) -> Answer<Option<Survey>> {
    let survey = match read_with(github, QUERY).await {
        Err(failure) if failure.kind == FailureKind::Rejected => {
            read_with(github, &QUERY.replace(STACK, "")).await
        }
        other => other,
    };
    match survey {
        Err(failure) if failure.is_lasting() => {
            tracing::warn!("{}; reading the pull requests one by one", escape::line(&failure.message));
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub(super) async fn coverage(github: &GitHub, commit: CommitId) -> Answer<Option<Coverage>> {
    let commit = commit.to_string();
    let variables = json!({ "owner": github.owner, "name": github.name, "commit": commit });
    let data = match github.graphql(COVERAGE, variables).await {
        Err(failure) if failure.is_lasting() => return Ok(None),
        other => other?,
    };
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let statuses = data["repository"]["object"]["status"]["contexts"].as_array().into_iter().flatten();
    let pulls = data["repository"]["pullRequests"]["nodes"].as_array().into_iter().flatten();
    let of_forks = pulls.filter(|pull| pull["headRefOid"] == commit && pull["isCrossRepository"] == true);
    Ok(Some(Coverage {
        statuses: statuses.filter_map(|status| text(&status["context"])).collect(),
        targets_of_forks: of_forks.filter_map(|pull| text(&pull["baseRefName"])).collect(),
    }))
}

async fn read_with(github: &GitHub, query: &str) -> Answer<Survey> {
    let (mut size, smallest) = PAGE_SIZES;
    let (mut survey, mut after) = (Survey::default(), None);
    for _ in 0..MAX_PAGES {
        let variables = json!({ "owner": github.owner, "name": github.name, "first": size, "after": after });
        let data = match github.graphql(query, variables).await {
            Err(failure) if failure.may_have_taken_effect() && size > smallest => {
                size /= 2;
                continue;
            }
            other => other?,
        };
        let Repository { default_branch_ref, pull_requests } = repository(data)?;
        if let Some(branch) = default_branch_ref {
            github.default_branch.get_or_init(|| branch.name.clone());
            survey.tips.insert(branch.name, branch.target.oid.0);
        }
        let PageInfo { has_next_page, end_cursor } = pull_requests.page_info;
        for pull in pull_requests.nodes.into_iter().flatten() {
            pull.add_to(&mut survey);
        }
        if !has_next_page {
            return Ok(survey);
        }
        after = end_cursor;
    }
    Err(Failure::new(FailureKind::Broken, "GraphQL: the pull requests do not end"))
}

fn repository(mut data: Value) -> Answer<Repository> {
    let repository = data.get_mut("repository").map(Value::take).unwrap_or_default();
    serde_json::from_value(repository).map_err(|error| {
        Failure::new(FailureKind::Rejected, format!("GraphQL: the pull requests cannot be read: {error}"))
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    default_branch_ref: Option<Branch>,
    pull_requests: Page<Pull>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<N> {
    #[serde(default)]
    page_info: PageInfo,
    nodes: Vec<Option<N>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

fn nodes<N>(page: Option<Page<N>>) -> impl Iterator<Item = N> {
    page.into_iter().flat_map(|page| page.nodes).flatten()
}

#[derive(Deserialize)]
struct Branch {
    name: String,
    target: Object,
}

#[derive(Deserialize)]
struct Object {
    oid: Sha,
}

#[derive(Deserialize)]
struct Actor {
    #[serde(rename = "__typename")]
    kind: String,
    login: String,
}

impl Actor {
    fn is_bot(&self) -> bool {
        self.kind == "Bot"
    }

    /// As REST spells it.
    fn login(&self) -> Login {
        let suffix = if self.is_bot() && !self.login.ends_with("[bot]") { "[bot]" } else { "" };
        Login::new(&format!("{}{suffix}", self.login))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pull {
    number: u64,
    url: String,
    is_draft: bool,
    locked: bool,
    title: String,
    body: String,
    updated_at: Timestamp,
    head_ref_oid: Sha,
    base_ref_name: String,
    author: Option<Actor>,
    base_ref: Option<Branch>,
    stack: Option<Stack>,
    labels: Option<Page<Label>>,
    reviews: Option<Page<Review>>,
    comments: Option<Page<Comment>>,
    commits: Option<Page<PullCommit>>,
}

impl Pull {
    fn add_to(self, survey: &mut Survey) {
        survey.tips.extend(self.base_ref.map(|branch| (branch.name, branch.target.oid.0)));
        let has_all_reviews = self.reviews.as_ref().is_some_and(|page| !page.page_info.has_next_page);
        let mut reviews = Vec::new();
        for review in nodes(self.reviews) {
            let Some(neutral) = review.to_neutral() else { continue };
            survey.may_push.insert(neutral.by.clone(), review.author_can_push_to_repository);
            reviews.push(neutral);
        }
        let head =
            nodes(self.commits).map(|node| node.commit).find(|commit| commit.oid.0 == self.head_ref_oid.0);
        let statuses = head.map(|commit| commit.status.map(|all| all.contexts).unwrap_or_default());
        let stack = self.stack.map(|stack| (Some(stack.number), stack.base_ref_name));
        let (target, stack) = wire::target_and_stack(self.base_ref_name, stack);
        let pull = forge::Pull {
            number: self.number,
            url: self.url,
            open: true,
            draft: self.is_draft,
            author: self.author.map_or_else(|| Login::new("ghost"), |author| author.login()),
            title: self.title,
            body: self.body,
            labels: nodes(self.labels).map(|label| label.name).collect(),
            head: self.head_ref_oid.0,
            source: None,
            target,
            stack,
            updated: Some(self.updated_at),
            locked: self.locked,
            requested_users: Vec::new(),
            requested_teams: Vec::new(),
        };
        survey.glances.push(Glance {
            pull,
            reviews: if has_all_reviews { Some(by_submission(reviews)) } else { None },
            comments: Some(nodes(self.comments).filter_map(Comment::into_neutral).collect()),
            statuses: statuses.map(|all| all.into_iter().map(Status::into_neutral).collect()),
        });
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stack {
    number: u64,
    base_ref_name: String,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    full_database_id: Option<String>,
    state: String,
    submitted_at: Option<Timestamp>,
    author_can_push_to_repository: bool,
    author: Option<Actor>,
}

impl Review {
    fn to_neutral(&self) -> Option<forge::Review> {
        Some(forge::Review {
            id: self.full_database_id.as_ref()?.parse().ok()?,
            by: self.author.as_ref()?.login(),
            state: wire::review_state(&self.state)?,
            at: self.submitted_at,
            seen: Seen::Unknown("its commit was not read".to_owned()),
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    full_database_id: Option<String>,
    body: String,
    last_edited_at: Option<Timestamp>,
    author: Option<Actor>,
}

impl Comment {
    fn into_neutral(self) -> Option<forge::Comment> {
        let author = self.author?;
        Some(forge::Comment {
            id: self.full_database_id?.parse().ok()?,
            thread: None,
            author: author.login(),
            by_bot: author.is_bot(),
            edited: self.last_edited_at.is_some(),
            body: self.body,
        })
    }
}

#[derive(Deserialize)]
struct PullCommit {
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    oid: Sha,
    status: Option<Statuses>,
}

#[derive(Deserialize)]
struct Statuses {
    contexts: Vec<Status>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    context: String,
    state: String,
    description: Option<String>,
    target_url: Option<String>,
    creator: Option<Actor>,
}

impl Status {
    fn into_neutral(self) -> Standing {
        let status = forge::Status {
            context: self.context,
            state: wire::status_state(&self.state),
            description: self.description.unwrap_or_default(),
            url: self.target_url,
        };
        Standing { status, by: self.creator.map(|creator| creator.login()), room: None }
    }
}
