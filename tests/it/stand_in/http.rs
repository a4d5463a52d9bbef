//! A small HTTP server that logs its requests and fails them on demand. It works on bare sockets, since
//! cutting one in mid-reply is among its jobs.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub url: Url,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    /// Whether it was addressed as to a proxy.
    pub proxied: bool,
    pub at: Instant,
}

impl Request {
    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The path's parts, decoded.
    pub fn parts(&self) -> Vec<String> {
        let decode = |part: &str| {
            let query = format!("={}", part.replace('+', "%2B").replace('&', "%26"));
            url::form_urlencoded::parse(query.as_bytes()).next().unwrap().1.into_owned()
        };
        self.url.path_segments().unwrap().map(decode).collect()
    }

    /// `GET /path`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.url.path())
    }

    pub fn is_git(&self) -> bool {
        self.url.path().contains(".git/")
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET"
            && !self.is_git()
            && !self.json()["query"].as_str().is_some_and(|text| text.starts_with("query"))
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, content_type: &str, body: Vec<u8>) -> Self {
        Self { status, headers: vec![("content-type", content_type.to_owned())], body }
    }

    pub fn json(status: u16, value: &Value) -> Self {
        Self::new(
            status,
            "application/json",
            if status == 204 { Vec::new() } else { value.to_string().into() },
        )
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({ "message": message, "documentation_url": "https://docs.example/rest" }))
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// The page of `items` that the request asks for, inside `wrap`, with a link to the next.
    pub fn page(request: &Request, items: Vec<Value>, wrap: impl FnOnce(Value) -> Value) -> Self {
        let number = |name, default| request.query(name).map_or(default, |text| text.parse().unwrap());
        let (page, size): (usize, usize) = (number("page", 1), number("per_page", 30).min(100));
        let has_more = items.len() > page * size;
        let reply = Self::json(200, &wrap(items.into_iter().skip((page - 1) * size).take(size).collect()));
        let mut next = request.url.clone();
        let kept = request.url.query_pairs().filter(|(name, _)| name != "page");
        next.query_pairs_mut().clear().extend_pairs(kept).append_pair("page", &(page + 1).to_string());
        if has_more { reply.with("link", format!("<{next}>; rel=\"next\"")) } else { reply }
    }
}

#[derive(Debug, Clone)]
pub enum Fault {
    /// This is sent, and nothing is done.
    Instead(Reply),
    /// The request is carried out, and then this is sent.
    After(Reply),
    /// The request is carried out, and no reply ever comes.
    Hang,
    /// The request is carried out, and the connection closes halfway through the reply.
    Cut,
}

type Interceptor = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;

struct Shared {
    handler: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    interceptor: Mutex<Interceptor>,
    log: Mutex<Vec<Request>>,
    latency: Mutex<Duration>,
}

/// It serves until the process ends.
pub struct Server {
    pub url: String,
    shared: Arc<Shared>,
}

impl Server {
    pub fn start(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Shared {
            handler: Box::new(handler),
            interceptor: Mutex::new(Box::new(|_| None)),
            log: Mutex::default(),
            latency: Mutex::default(),
        });
        let weak = Arc::downgrade(&shared);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(shared) = weak.upgrade() else { return };
                std::thread::spawn(move || serve(&shared, &stream));
            }
        });
        Self { url, shared }
    }

    /// Sees each request before it is handled, and may change the forge's state or fail the request.
    pub fn intercept(&self, interceptor: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        *self.shared.interceptor.lock().unwrap() = Box::new(interceptor);
    }

    /// Fails, `times` times, the requests whose [`Request::line`] holds `text`.
    pub fn fail(&self, text: &str, mut times: usize, fault: Fault) {
        let text = text.to_owned();
        self.intercept(move |request| {
            (times > 0 && request.line().contains(&text)).then(|| {
                times -= 1;
                fault.clone()
            })
        });
    }

    pub fn heal(&self) {
        self.intercept(|_| None);
    }

    pub fn delay(&self, latency: Duration) {
        *self.shared.latency.lock().unwrap() = latency;
    }

    /// The requests since this was last called.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.log.lock().unwrap())
    }
}

fn serve(shared: &Shared, mut stream: &TcpStream) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream);
    loop {
        let request = read_request(&mut reader)?;
        shared.log.lock().unwrap().push(request.clone());
        let latency = *shared.latency.lock().unwrap();
        std::thread::sleep(latency);
        let fault = shared.interceptor.lock().unwrap()(&request);
        let reply = match &fault {
            Some(Fault::Instead(reply)) => reply.clone(),
            Some(Fault::After(reply)) => ((shared.handler)(&request), reply.clone()).1,
            _ => (shared.handler)(&request),
        };
        let headers: String =
            reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head =
            format!("HTTP/1.1 {} \r\n{headers}content-length: {}\r\n\r\n", reply.status, reply.body.len());
        let bytes = [head.as_bytes(), &reply.body].concat();
        match fault {
            Some(Fault::Hang) => return reader.read(&mut [0]).ok().map(drop),
            Some(Fault::Cut) => {
                return stream.write_all(&bytes[..bytes.len() - 1 - reply.body.len() / 2]).ok();
            }
            _ => stream.write_all(&bytes).ok()?,
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<Request> {
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let header = |line: String| {
        line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    };
    let headers: BTreeMap<_, _> = lines.filter_map(header).collect();
    let (method, rest) = first.split_once(' ')?;
    let target = rest.split(' ').next()?;
    let url = Url::parse(&format!("http://{}", headers.get("host")?)).ok()?.join(target).ok()?;
    let mut body = vec![0; headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    Some(Request {
        method: method.to_owned(),
        url,
        headers,
        body,
        proxied: !target.starts_with('/'),
        at: Instant::now(),
    })
}
