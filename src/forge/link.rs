//! What a repository's path, its clone address or a pull request's page tells of where it is.

use url::Url;

use super::Kind;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Link {
    /// The host's web address, with no path, user or password.
    pub origin: Option<Url>,
    pub path: String,
    pub forge: Option<Kind>,
    pub pull: Option<u64>,
}

/// What stands between a repository's path and a pull request's number.
const PAGES: [(&str, Kind); 4] = [
    ("/-/merge_requests", Kind::GitLab),
    ("/merge_requests", Kind::GitLab),
    ("/pull", Kind::GitHub),
    ("/pulls", Kind::Gitea),
];

impl Link {
    pub fn parse(text: &str) -> Self {
        let url = match text.split_once(':') {
            Some((_, rest)) if rest.starts_with("//") => text.parse::<Url>().ok(),
            // As scp writes it: `git@host:owner/name.git`.
            Some((host, path)) => format!("ssh://{host}/{}", path.trim_start_matches('/')).parse().ok(),
            None => return Self { path: text.to_owned(), ..Self::default() },
        };
        let Some(url) = url else { return Self::default() };
        let origin = match url.scheme() {
            "http" | "https" => Some(url.origin().ascii_serialization()),
            // SSH's port is not the web's.
            _ => url.host_str().map(|host| format!("https://{host}")),
        };
        let forge = match url.host_str() {
            Some("github.com") => Some(Kind::GitHub),
            Some("gitlab.com") => Some(Kind::GitLab),
            Some("codeberg.org" | "gitea.com") => Some(Kind::Gitea),
            _ => None,
        };
        let origin = origin.and_then(|origin| origin.parse().ok());
        let path = url.path().trim_matches('/');
        let page = path.rsplit_once('/').and_then(|(before, number)| {
            let repository = |&(middle, kind)| Some((before.strip_suffix::<&str>(middle)?, kind));
            Some((PAGES.iter().find_map(repository)?, number.parse().ok()?))
        });
        match page {
            Some(((path, kind), number)) => {
                Self { origin, path: path.to_owned(), forge: forge.or(Some(kind)), pull: Some(number) }
            }
            None => {
                Self { origin, path: path.strip_suffix(".git").unwrap_or(path).to_owned(), forge, pull: None }
            }
        }
    }

    /// The forge's address and the repository's path. A forge may be served below a path of its own: GitLab's,
    /// whose groups nest, is known only from `server`.
    pub fn split(&self, kind: Kind, server: Option<&Url>) -> (Option<Url>, String) {
        let Some(origin) = &self.origin else { return (None, self.path.clone()) };
        let start = if kind == Kind::GitLab {
            let prefix = server.map(|server| format!("{}/", server.path().trim_matches('/')));
            prefix.filter(|prefix| self.path.starts_with(prefix)).map_or(0, |prefix| prefix.len())
        } else {
            self.path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1)
        };
        let mut server = origin.clone();
        server.set_path(&self.path[..start]);
        (Some(server), self.path[start..].to_owned())
    }
}
