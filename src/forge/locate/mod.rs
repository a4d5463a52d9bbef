//! Which forge, at which addresses, with which token: from the flags, else from the CI system.
//!
//! A token is only ever paired with addresses that were given for its own kind of forge.

use std::time::Duration;

use secrecy::SecretString;
use url::Url;

use super::ci::{Build, Variables};
use super::github::Addresses;
use super::site::Site;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Kind {
    GitHub,
    GitLab,
    #[value(alias = "forgejo")]
    Gitea,
}

impl Kind {
    /// CI systems write `github`, `GitHubEnterprise`, `gitlab_ee` and the like.
    pub(super) fn of_provider(name: &str) -> Option<Self> {
        let kinds = [
            ("github", Self::GitHub),
            ("gitlab", Self::GitLab),
            ("gitea", Self::Gitea),
            ("forgejo", Self::Gitea),
        ];
        kinds.into_iter().find(|(start, _)| name.to_lowercase().starts_with(start)).map(|(_, kind)| kind)
    }

    fn token_variables(self) -> &'static [&'static str] {
        match self {
            Self::GitHub => &["GITHUB_TOKEN", "GH_TOKEN"],
            Self::GitLab => &["GITLAB_TOKEN"],
            Self::Gitea => &["GITEA_TOKEN", "FORGEJO_TOKEN"],
        }
    }
}

/// What the user has said. Each overrides the environment.
#[derive(Debug, Clone, Default)]
pub struct Flags {
    pub forge: Option<Kind>,
    pub repository: Option<String>,
    pub api: Option<String>,
    pub graphql: Option<String>,
    pub server: Option<String>,
    pub timeout: Duration,
}

/// What a client is made from.
#[derive(Debug)]
pub enum Located {
    GitHub { addresses: Addresses, repository: String, token: Option<SecretString> },
    GitLab(Site),
    Gitea(Site),
}

pub fn locate(flags: &Flags, build: Option<&Build>, variable: Variables<'_>) -> Result<Located> {
    let nowhere = Build::default();
    let build = build.unwrap_or(&nowhere);
    let kind = kind(flags, build, variable)?;
    // What a CI system says of one forge is of no use for another.
    let own = if build.forge.is_none_or(|forge| forge == kind) { build } else { &nowhere };
    // GitHub's variables hold in any CI system, except where Gitea Actions fills them with its own.
    let has_github_variables = kind == Kind::GitHub && build.part_of != Some(Kind::Gitea);
    let github = |name: &'static str| has_github_variables.then_some(name);
    let from = |names: Vec<&str>| names.into_iter().find_map(|name| Some(address(name, &variable(name)?)));
    let flag = |name, value: &Option<String>| value.as_ref().map(|text| address(name, text));
    let given_api =
        flag("--api-url", &flags.api).or_else(|| from(github("GITHUB_API_URL").into_iter().collect()));
    let given_server = flag("--server-url", &flags.server)
        .or_else(|| from(github("GITHUB_SERVER_URL").into_iter().collect()));
    let (given_api, given_server) = (given_api.transpose()?, given_server.transpose()?);

    let built_server = from(own.server.to_vec()).transpose()?;
    let known_server = given_server.as_ref().or(built_server.as_ref());
    let (linked_server, path) = own.repository.as_ref().map(|link| link.split(kind, known_server)).unzip();
    let repository = flags.repository.clone().or(path).or_else(|| variable(github("GITHUB_REPOSITORY")?));
    let repository = repository
        .ok_or_else(|| Error::new("no repository is named").help("pass --repository OWNER/NAME"))?;

    // An address that was given points at an installation. The build's may only complete the same one.
    let agrees = |found: &Url| given_api.iter().chain(&given_server).all(|given| same_host(given, found));
    let api = given_api.clone().or(from(own.api.to_vec()).transpose()?.filter(agrees));
    let server = given_server.clone().or(built_server.or(linked_server.flatten()).filter(agrees));
    let token = token(kind, build, variable)?;
    let site = |suffix| site(suffix, api.clone(), server.clone(), &repository, token.clone(), flags.timeout);
    Ok(match kind {
        Kind::GitLab => Located::GitLab(site("/api/v4")?),
        Kind::Gitea => Located::Gitea(site("/api/v1")?),
        Kind::GitHub => {
            let graphql = flag("--graphql-url", &flags.graphql)
                .or_else(|| from(github("GITHUB_GRAPHQL_URL").into_iter().collect()));
            Located::GitHub {
                addresses: Addresses { api, graphql: graphql.transpose()?, server },
                repository,
                token,
            }
        }
    })
}

/// A host's kind is never guessed from the tokens at hand, or the wrong one would be sent there.
fn kind(flags: &Flags, build: &Build, variable: Variables<'_>) -> Result<Kind> {
    let api = flags.api.as_deref().unwrap_or_default().trim_end_matches('/');
    let by_api = [("/api/v4", Kind::GitLab), ("/api/v1", Kind::Gitea), ("/api/v3", Kind::GitHub)]
        .into_iter()
        .find_map(|(end, kind)| api.ends_with(end).then_some(kind));
    let names_github = flags.api.is_some() || variable("GITHUB_API_URL").is_some();
    let host = build.repository.as_ref().and_then(|link| link.origin.as_ref()?.host_str());
    match (flags.forge.or(by_api).or(build.forge), host) {
        (Some(kind), _) => Ok(kind),
        (None, Some(host)) if !names_github => {
            Err(Error::new(format!("{} does not say which kind of forge {host} is", build.system))
                .help("pass --forge github, gitlab or gitea; with any other forge, use `opgate check`"))
        }
        (None, _) => Ok(Kind::GitHub),
    }
}

/// GitHub's API may be on `api.` in front of its host.
fn same_host(one: &Url, other: &Url) -> bool {
    let host =
        |url: &Url| (url.host_str().map(|host| host.trim_start_matches("api.").to_owned()), url.port());
    host(one) == host(other)
}

/// GitLab and Gitea have their API at `suffix` below their own address, so either gives the other.
fn site(
    suffix: &str,
    api: Option<Url>,
    server: Option<Url>,
    repository: &str,
    token: Option<SecretString>,
    timeout: Duration,
) -> Result<Site> {
    let bare = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
    let api = api.or_else(|| (bare(server.as_ref()?) + suffix).parse().ok());
    let api = api.ok_or_else(|| Error::new("the forge's address is unknown").help("pass --server-url"))?;
    let server = server.or_else(|| bare(&api).strip_suffix(suffix)?.parse().ok());
    if !repository.split('/').all(is_name) {
        return Err(not_a_repository(repository));
    }
    Ok(Site { api, server, repository: repository.to_owned(), token, timeout })
}

/// Whether this can be a part of a repository's path.
pub(super) fn is_name(part: &str) -> bool {
    !matches!(part, "" | "." | "..") && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

pub(super) fn not_a_repository(repository: &str) -> Error {
    Error::new(format!("`{repository}` is not a repository")).help("write it as OWNER/NAME")
}

/// The message leaves the value out, since an address can hold a password.
fn address(name: &str, text: &str) -> Result<Url> {
    let url = text.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.filter(|url| url.username().is_empty() && url.password().is_none()).ok_or_else(|| {
        Error::new(format!("{name} is not a web address"))
            .help("write it as https://HOST/PATH, with no user or password")
    })
}

fn token(kind: Kind, build: &Build, variable: Variables<'_>) -> Result<Option<SecretString>> {
    // A workflow's own token arrives under these two names, and is for the forge that runs the workflow.
    let runner = build.part_of.filter(|&forge| forge != Kind::GitLab).unwrap_or(Kind::GitHub);
    let is_foreign = |name: &str| runner != kind && matches!(name, "INPUT_TOKEN" | "GITHUB_TOKEN");
    let mut names = ["OPGATE_TOKEN", "INPUT_TOKEN"].iter().chain(kind.token_variables());
    let Some((name, token)) =
        names.find_map(|name| Some((name, variable(name).filter(|_| !is_foreign(name))?)))
    else {
        tracing::warn!("there is no token in {}, so nothing can be posted", kind.token_variables()[0]);
        return Ok(None);
    };
    if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(
            Error::new(format!("{name} is not a token")).help("it may hold only ASCII, with no spaces")
        );
    }
    Ok(Some(token.into()))
}

#[cfg(test)]
mod tests;
