//! Git's smart HTTP protocol over our own client, since libgit2's would need OpenSSL.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use backon::BackoffBuilder;
use git2::transport::{Service, SmartSubtransport, SmartSubtransportStream, Transport};
use http::header::{ACCEPT, CONTENT_TYPE};
use reqwest::blocking::{Client, Response};
use secrecy::{ExposeSecret, SecretString};
use url::{Position, Url};

use crate::error::Result;
use crate::net;

/// What libgit2 is told to fetch from. The real address and the token never reach it, nor its messages.
const ADDRESS: &str = "opgate://remote";

/// What git says of a wanted commit that it does not have, or will not send. The commit's id follows.
pub(super) const NOT_OUR_REF: &str = "not our ref";

/// A whole fetch may take this many times as long as a silence in it.
const FETCH_TIMEOUTS: u32 = 5;

/// A repository on a forge.
#[derive(Debug, Clone)]
pub struct Remote {
    pub url: Url,
    /// The name that goes with the token.
    pub user: &'static str,
    pub token: Option<SecretString>,
    /// The longest silence.
    pub timeout: Duration,
}

#[derive(Clone)]
pub(super) struct Connection {
    remote: Arc<Remote>,
    client: Client,
    /// The repository's address, once the request for its refs has followed any redirect. As in git, the POSTs
    /// go straight there: a redirect would turn them into GETs.
    base: Arc<OnceLock<String>>,
    /// What the server said when it last turned a request down.
    refusal: Arc<Mutex<Option<Refusal>>>,
    /// When the fetch under way is given up, so that a pack that trickles cannot hold a run for ever.
    deadline: Instant,
}

#[derive(Default)]
struct Refusal {
    lasting: bool,
    pause: Option<Duration>,
}

thread_local! {
    /// libgit2 makes a transport through a process-wide factory that takes no arguments of ours.
    static CURRENT: RefCell<Option<Connection>> = const { RefCell::new(None) };
}

impl Connection {
    pub fn new(remote: Remote) -> Result<Self> {
        register();
        let client = net::blocking_client(remote.timeout, net::Redirects::SameOrigin)?;
        let (base, refusal) = Default::default();
        Ok(Self { remote: Arc::new(remote), client, base, refusal, deadline: Instant::now() })
    }

    /// Does something with the remote, and again if it fails for a reason that may pass.
    pub fn with<T>(
        &self,
        repository: &git2::Repository,
        action: impl Fn(&mut git2::Remote<'_>) -> Result<T, git2::Error>,
    ) -> Result<T, git2::Error> {
        self.retrying(|connection| {
            CURRENT.set(Some(connection.clone()));
            action(&mut repository.remote_anonymous(ADDRESS)?)
        })
    }

    /// Tries again after a failure that may pass. All the tries have one deadline.
    pub fn retrying<T>(&self, action: impl Fn(&Self) -> Result<T, git2::Error>) -> Result<T, git2::Error> {
        let timed = Self { deadline: Instant::now() + self.remote.timeout * FETCH_TIMEOUTS, ..self.clone() };
        let mut pauses = net::backoff().build();
        loop {
            let error = match action(&timed) {
                Ok(done) => return Ok(done),
                Err(error) => error,
            };
            let refusal =
                self.refusal.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
            let is_lasting =
                refusal.lasting || error.message().contains(NOT_OUR_REF) || Instant::now() > timed.deadline;
            std::thread::sleep(
                net::pause(pauses.next(), refusal.pause).filter(|_| !is_lasting).ok_or(error)?,
            );
        }
    }

    /// Sends a request for a pack, or asks for the list of refs if the body is empty.
    pub fn send(&self, body: Vec<u8>) -> io::Result<Reply> {
        let base = self.base.get().map_or(self.remote.url.as_str().trim_end_matches('/'), String::as_str);
        let mut request = if body.is_empty() {
            self.client.get(format!("{base}/info/refs?service=git-upload-pack"))
        } else {
            self.client
                .post(format!("{base}/git-upload-pack"))
                .header(CONTENT_TYPE, "application/x-git-upload-pack-request")
                .header(ACCEPT, "application/x-git-upload-pack-result")
                .body(body)
        };
        // Some forges speak git only to a client whose name starts like git's.
        request = request.header(http::header::USER_AGENT, format!("git/2.0 ({})", net::USER_AGENT));
        if let Some(token) = &self.remote.token {
            request = request.basic_auth(self.remote.user, Some(token.expose_secret()));
        }
        let response = request.send().map_err(|error| io::Error::other(net::cause(&error)))?;
        let status = response.status();
        if status.is_success() {
            if let Some(base) = response.url()[..Position::AfterPath].strip_suffix("/info/refs") {
                self.base.get_or_init(|| base.to_owned());
            }
            return Ok(Reply { response, deadline: self.deadline });
        }
        let pause = net::asked_pause(status, response.headers());
        let lasting = pause.is_none() && !status.is_server_error();
        *self.refusal.lock().unwrap_or_else(PoisonError::into_inner) = Some(Refusal { lasting, pause });
        Err(io::Error::other(format!("the server answered {status}")))
    }
}

/// The body of a reply, until the deadline.
pub(super) struct Reply {
    response: Response,
    deadline: Instant,
}

impl Read for Reply {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline {
            return Err(io::Error::other("the fetch took too long"));
        }
        self.response.read(buffer).map_err(|error| io::Error::other(net::cause(&error)))
    }
}

impl SmartSubtransport for Connection {
    fn action(&self, _: &str, _: Service) -> Result<Box<dyn SmartSubtransportStream>, git2::Error> {
        Ok(Box::new(Exchange { connection: self.clone(), request: Vec::new(), response: None }))
    }

    fn close(&self) -> Result<(), git2::Error> {
        Ok(())
    }
}

/// One request and its reply. libgit2 writes the whole request before it reads.
struct Exchange {
    connection: Connection,
    request: Vec<u8>,
    response: Option<Box<dyn Read + Send>>,
}

impl Write for Exchange {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.request.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Exchange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let response = match &mut self.response {
            Some(response) => response,
            none if self.request.is_empty() => {
                none.insert(Box::new(as_utf8(self.connection.send(Vec::new())?)?))
            }
            none => none.insert(Box::new(self.connection.send(std::mem::take(&mut self.request))?)),
        };
        response.read(buffer)
    }
}

/// git2 panics on a ref whose name is not UTF-8. Each line states its length, so each such byte becomes one `?`.
fn as_utf8(mut refs: Reply) -> io::Result<impl Read> {
    let mut bytes = Vec::new();
    refs.read_to_end(&mut bytes)?;
    let parts = bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]);
    Ok(io::Cursor::new(parts.collect::<String>()))
}

#[expect(unsafe_code, reason = "libgit2's list of transports is process-wide")]
fn register() {
    static ONCE: Once = Once::new();
    // SAFETY: this runs once, and every transport is made through a `Connection`, so after it.
    ONCE.call_once(|| unsafe {
        // If this fails, the first fetch says that the protocol is not supported.
        let _ = git2::transport::register("opgate", |remote| {
            let connection = CURRENT.take();
            Transport::smart(remote, true, connection.ok_or_else(|| git2::Error::from_str("no connection"))?)
        });
    });
}
