//! The CI systems, and what their variables say of the build that is running.

use super::Kind;
use super::link::Link;
use crate::git::CommitId;

/// The names of a system's variables. In each list, the first that has a usable value counts.
struct System {
    name: &'static str,
    /// Any of these shows the system. One with `=` must have that value.
    signs: &'static [&'static str],
    /// The forge that the system is a part of.
    part_of: Option<Kind>,
    /// The name of the kind of forge.
    provider: &'static [&'static str],
    /// The pull request's address or number.
    pull: &'static [&'static str],
    /// The commit that is built, where a pull request's build may not know that it is one.
    commit: &'static [&'static str],
    /// The path, page or clone address of the repository that the pull request is for.
    repository: &'static [&'static str],
    target: &'static [&'static str],
    server: &'static [&'static str],
    api: &'static [&'static str],
    /// Signs of a build that a timer started.
    scheduled: &'static [&'static str],
}

const NONE: System = System {
    name: "",
    signs: &[],
    part_of: None,
    provider: &[],
    pull: &[],
    commit: &[],
    repository: &[],
    target: &[],
    server: &[],
    api: &[],
    scheduled: &[],
};

/// Here the event names the pull request.
const GITHUB_ACTIONS: System = System {
    name: "GitHub Actions",
    signs: &["GITHUB_ACTIONS", "GITHUB_EVENT_NAME"],
    part_of: Some(Kind::GitHub),
    repository: &["GITHUB_REPOSITORY"],
    target: &["GITHUB_BASE_REF"],
    server: &["GITHUB_SERVER_URL"],
    api: &["GITHUB_API_URL"],
    ..NONE
};

/// Gitea Actions sets GitHub's variables too, so it comes before.
const SYSTEMS: [System; 8] = [
    System {
        name: "Gitea Actions",
        signs: &["GITEA_ACTIONS", "FORGEJO_ACTIONS"],
        part_of: Some(Kind::Gitea),
        ..GITHUB_ACTIONS
    },
    GITHUB_ACTIONS,
    System {
        name: "GitLab CI",
        signs: &["GITLAB_CI", "CI_API_V4_URL"],
        part_of: Some(Kind::GitLab),
        pull: &["CI_MERGE_REQUEST_IID"],
        // A fork's pipeline has the fork in `CI_PROJECT_*`.
        repository: &[
            "CI_MERGE_REQUEST_PROJECT_PATH",
            "CI_MERGE_REQUEST_PROJECT_URL",
            "CI_PROJECT_PATH",
            "CI_PROJECT_URL",
            "CI_MERGE_REQUEST_PROJECT_ID",
            "CI_PROJECT_ID",
        ],
        target: &["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"],
        server: &["CI_SERVER_URL"],
        api: &["CI_API_V4_URL"],
        scheduled: &["CI_PIPELINE_SOURCE=schedule"],
        ..NONE
    },
    System {
        name: "Woodpecker",
        signs: &["CI=woodpecker", "CI_SYSTEM_NAME=woodpecker"],
        provider: &["CI_FORGE_TYPE"],
        pull: &["CI_COMMIT_PULL_REQUEST"],
        repository: &["CI_REPO_URL", "CI_REPO"],
        target: &["CI_COMMIT_TARGET_BRANCH"],
        server: &["CI_FORGE_URL"],
        scheduled: &["CI_PIPELINE_EVENT=cron"],
        ..NONE
    },
    System {
        name: "Buildkite",
        signs: &["BUILDKITE"],
        provider: &["BUILDKITE_PIPELINE_PROVIDER"],
        pull: &["BUILDKITE_PULL_REQUEST"],
        repository: &["BUILDKITE_REPO"],
        target: &["BUILDKITE_PULL_REQUEST_BASE_BRANCH"],
        scheduled: &["BUILDKITE_SOURCE=schedule"],
        ..NONE
    },
    System {
        name: "CircleCI",
        signs: &["CIRCLECI"],
        pull: &["CIRCLE_PULL_REQUEST", "CIRCLE_PR_NUMBER"],
        // A push that came before its pull request is built once, as a branch.
        commit: &["CIRCLE_SHA1"],
        repository: &["CIRCLE_REPOSITORY_URL", "CIRCLE_PROJECT_USERNAME/CIRCLE_PROJECT_REPONAME"],
        ..NONE
    },
    System {
        name: "Azure Pipelines",
        signs: &["TF_BUILD"],
        provider: &["BUILD_REPOSITORY_PROVIDER"],
        // For GitHub, the second is an id that is not the number.
        pull: &["SYSTEM_PULLREQUEST_PULLREQUESTNUMBER", "SYSTEM_PULLREQUEST_PULLREQUESTID"],
        repository: &["BUILD_REPOSITORY_URI", "BUILD_REPOSITORY_NAME"],
        target: &["SYSTEM_PULLREQUEST_TARGETBRANCH"],
        scheduled: &["BUILD_REASON=Schedule"],
        ..NONE
    },
    // Multibranch pipelines, then the GitHub pull request builder, then the GitLab plugin.
    System {
        name: "Jenkins",
        signs: &["JENKINS_URL", "JENKINS_HOME"],
        pull: &["CHANGE_URL", "CHANGE_ID", "ghprbPullLink", "ghprbPullId", "gitlabMergeRequestIid"],
        repository: &["gitlabTargetRepoHttpUrl", "GIT_URL", "ghprbGhRepository"],
        target: &["CHANGE_TARGET", "ghprbTargetBranch", "gitlabTargetBranch"],
        ..NONE
    },
];

/// Looks up an environment variable. An empty one is not set.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The environment of this process. An Action's inputs arrive empty when they are not given.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

#[derive(Debug, Clone, Default)]
pub struct Build {
    pub system: &'static str,
    pub pull: Option<u64>,
    /// The commit by which to find the pull request, if the system may not name it.
    pub commit: Option<CommitId>,
    /// The name of the pull request's target branch.
    pub target: Option<String>,
    /// Whether it is a pull request's build, even if it does not say which one's.
    pub is_for_pull: bool,
    pub scheduled: bool,
    pub(super) part_of: Option<Kind>,
    pub(super) forge: Option<Kind>,
    pub(super) repository: Option<Link>,
    /// The names of the variables that hold the forge's addresses.
    pub(super) server: &'static [&'static str],
    pub(super) api: &'static [&'static str],
}

impl Build {
    /// `None` outside CI.
    pub fn detect(variable: Variables<'_>) -> Option<Self> {
        let shows = |sign: &&str| match sign.split_once('=') {
            Some((name, wanted)) => variable(name).is_some_and(|value| value.eq_ignore_ascii_case(wanted)),
            None => variable(sign).is_some_and(|value| value != "false"),
        };
        // `A/B` is the two values with a slash between them.
        let value = |name: &&str| Some(name.split('/').map(variable).collect::<Option<Vec<_>>>()?.join("/"));
        let values = |names: &'static [&'static str]| names.iter().filter_map(value);
        let system = SYSTEMS.iter().find(|system| system.signs.iter().any(shows))?;

        let page = values(system.pull).map(|text| Link::parse(&text)).find(|link| link.pull.is_some());
        let pull = page.as_ref().and_then(|page| page.pull);
        let pull = pull.or_else(|| values(system.pull).find_map(|text| text.parse().ok()));
        let repository = page.or_else(|| values(system.repository).next().map(|text| Link::parse(&text)));
        let provider = values(system.provider).find_map(|name| Kind::of_provider(&name));
        // Some systems name a target branch for a push too.
        let target = values(system.target).next().filter(|_| pull.is_some() || system.pull.is_empty());
        let is_pull_event =
            variable("GITHUB_EVENT_NAME").is_some_and(|event| event.starts_with("pull_request"));
        Some(Self {
            system: system.name,
            pull,
            commit: values(system.commit).find_map(|text| text.parse().ok()),
            is_for_pull: pull.is_some() || target.is_some() || is_pull_event,
            target: target.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()),
            scheduled: system.scheduled.iter().any(shows),
            part_of: system.part_of,
            forge: system.part_of.or(provider).or(repository.as_ref().and_then(|link| link.forge)),
            repository,
            server: system.server,
            api: system.api,
        })
    }

    /// `this Jenkins build is not for a pull request`
    pub fn not_a_pull(&self) -> String {
        let noun = if self.forge == Some(Kind::GitLab) { "merge" } else { "pull" };
        format!("this {} build is not for a {noun} request", self.system)
    }
}
