//! Nothing here connects: these only work out where a connection would go.

use secrecy::ExposeSecret;

use super::*;

const TOKENS: &str = "GITHUB_TOKEN=hub GITLAB_TOKEN=lab GITEA_TOKEN=tea";

/// The forge, API, server, repository, token, pull request and target, or the error.
fn found(flags: &Flags, variables: &str) -> String {
    let pairs =
        || variables.split_whitespace().chain(TOKENS.split(' ')).filter_map(|pair| pair.split_once('='));
    let variable = |name: &str| {
        pairs().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned()).filter(|value| !value.is_empty())
    };
    let build = Build::detect(&variable);
    let (kind, api, server, repository, token) = match locate(flags, build.as_ref(), &variable) {
        Ok(Located::GitHub { addresses, repository, token }) => {
            ("github", addresses.api, addresses.server, repository, token)
        }
        Ok(Located::GitLab(site)) => ("gitlab", Some(site.api), site.server, site.repository, site.token),
        Ok(Located::Gitea(site)) => ("gitea", Some(site.api), site.server, site.repository, site.token),
        Err(error) => return error.message,
    };
    let Build { pull, target, .. } = build.unwrap_or_default();
    let token = token.map(|token| token.expose_secret().to_owned());
    let parts = [api.map(String::from), server.map(String::from), Some(repository), token];
    let parts = parts.into_iter().chain([pull.map(|number| number.to_string()), target]);
    parts.fold(kind.to_owned(), |line, part| line + " " + part.as_deref().unwrap_or("-"))
}

#[test]
fn each_system_names_its_forge_repository_pull_request_and_target() {
    for (variables, wanted) in [
        (
            "JENKINS_URL=x CHANGE_ID=7 CHANGE_URL=https://github.com/a/b/pull/7 CHANGE_TARGET=dev GIT_URL=git@github.com:fork/b.git",
            "github - https://github.com/ a/b hub 7 dev",
        ),
        (
            "JENKINS_URL=x CHANGE_URL=https://h.test/a/b/c/-/merge_requests/7",
            "gitlab https://h.test/api/v4 https://h.test/ a/b/c lab 7 -",
        ),
        (
            "JENKINS_URL=x CHANGE_URL=http://h.test:3000/git/a/b/pulls/7",
            "gitea http://h.test:3000/git/api/v1 http://h.test:3000/git/ a/b tea 7 -",
        ),
        ("JENKINS_URL=x ghprbPullId=7 ghprbGhRepository=a/b ghprbTargetBranch=dev", "github - - a/b hub 7 dev"),
        (
            "BUILDKITE=true BUILDKITE_REPO=git@github.com:a/b.git BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_BASE_BRANCH=dev",
            "github - https://github.com/ a/b hub 7 dev",
        ),
        (
            "BUILDKITE=true BUILDKITE_REPO=ssh://git@h.test:22/a/b.git BUILDKITE_PULL_REQUEST=false BUILDKITE_PIPELINE_PROVIDER=gitlab_ee",
            "gitlab https://h.test/api/v4 https://h.test/ a/b lab - -",
        ),
        ("CIRCLECI=true CIRCLE_PULL_REQUEST=https://github.com/a/b/pull/7", "github - https://github.com/ a/b hub 7 -"),
        ("CIRCLECI=true CIRCLE_PR_NUMBER=7 CIRCLE_PROJECT_USERNAME=a CIRCLE_PROJECT_REPONAME=b", "github - - a/b hub 7 -"),
        (
            "TF_BUILD=True BUILD_REPOSITORY_PROVIDER=GitHub BUILD_REPOSITORY_URI=https://user:secret@github.com/a/b
             SYSTEM_PULLREQUEST_PULLREQUESTID=99 SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=7 SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/r/1",
            "github - https://github.com/ a/b hub 7 r/1",
        ),
        (
            "GITLAB_CI=true CI_API_V4_URL=https://h.test/api/v4 CI_PROJECT_PATH=fork/b CI_MERGE_REQUEST_PROJECT_PATH=a/b
             CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=dev",
            "gitlab https://h.test/api/v4 https://h.test/ a/b lab 7 dev",
        ),
        (
            "CI=woodpecker CI_FORGE_TYPE=gitlab CI_FORGE_URL=https://h.test/git CI_REPO_URL=https://h.test/git/a/b/c CI_COMMIT_TARGET_BRANCH=dev",
            "gitlab https://h.test/git/api/v4 https://h.test/git a/b/c lab - -",
        ),
        (
            "CI=woodpecker CI_FORGE_TYPE=forgejo CI_FORGE_URL=https://h.test CI_REPO=a/b CI_COMMIT_PULL_REQUEST=7 CI_COMMIT_TARGET_BRANCH=dev",
            "gitea https://h.test/api/v1 https://h.test/ a/b tea 7 dev",
        ),
        (
            "GITEA_ACTIONS=true GITHUB_ACTIONS=true GITHUB_SERVER_URL=https://h.test GITHUB_REPOSITORY=a/b GITHUB_BASE_REF=dev",
            "gitea https://h.test/api/v1 https://h.test/ a/b tea - dev",
        ),
    ] {
        assert_eq!(found(&Flags::default(), variables), wanted, "{variables}");
    }
}

#[test]
fn a_token_is_never_paired_with_another_forge_s_host() {
    let flags = |forge, server: Option<&str>| Flags {
        forge,
        repository: Some("a/b".to_owned()),
        server: server.map(str::to_owned),
        ..Flags::default()
    };
    let in_gitlab = "GITLAB_CI=true CI_SERVER_URL=https://lab.test CI_API_V4_URL=https://lab.test/api/v4";
    let in_github = "GITHUB_ACTIONS=true GITHUB_API_URL=https://hub.test/api/v3 INPUT_TOKEN=job";
    let in_gitea = "GITEA_ACTIONS=true GITHUB_API_URL=https://tea.test/api/v1 INPUT_TOKEN=job";
    for (flags, variables, wanted) in [
        (flags(Some(Kind::GitHub), None), in_gitlab, "github - - a/b hub - -"),
        (flags(Some(Kind::Gitea), None), in_gitlab, "the forge's address is unknown"),
        (flags(Some(Kind::GitHub), None), in_gitea, "github - - a/b - - -"),
        (flags(None, None), in_gitea, "gitea https://tea.test/api/v1 https://tea.test/ a/b job - -"),
        (
            flags(Some(Kind::GitLab), Some("https://lab.test")),
            in_github,
            "gitlab https://lab.test/api/v4 https://lab.test/ a/b lab - -",
        ),
        (
            flags(None, Some("https://other.test")),
            in_gitlab,
            "gitlab https://other.test/api/v4 https://other.test/ a/b lab - -",
        ),
        (
            flags(None, None),
            "JENKINS_URL=x CHANGE_URL=https://github.com/a/b/pull/7 GITHUB_API_URL=https://hub.test/api/v3",
            "github https://hub.test/api/v3 - a/b hub 7 -",
        ),
        (
            flags(None, None),
            "BUILDKITE=true BUILDKITE_REPO=git@h.test:a/b.git",
            "Buildkite does not say which kind of forge h.test is",
        ),
    ] {
        assert_eq!(found(&flags, variables), wanted, "{variables}");
    }
}

proptest::proptest! {
    #[test]
    fn no_address_makes_it_panic(text in "(https?://|git@|ssh://)?[a-c.é@:/%]{0,12}(/-/merge_requests|/pulls?)?(/[0-9]{0,22})?") {
        for forge in [None, Some(Kind::GitLab), Some(Kind::Gitea)] {
            found(&Flags { forge, ..Flags::default() }, &format!("JENKINS_URL=x CHANGE_URL={text} GIT_URL={text}"));
        }
    }
}
