//! Getting the text of URLs and files, all at once.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use url::Url;

use crate::error::{Context, Error, Result};
use crate::net::{self, Redirects};
use crate::text::{self, MAX_FILE_SIZE};

pub(super) struct Source {
    /// For messages: a URL has lost its password and query.
    pub name: String,
    pub text: String,
}

/// In the order given. `timeout` bounds each whole download.
pub(super) fn read_all(addresses: &[String], timeout: Duration) -> Result<Vec<Source>> {
    std::thread::scope(|scope| {
        let readers: Vec<_> =
            addresses.iter().map(|address| scope.spawn(move || read(address.trim(), timeout))).collect();
        readers
            .into_iter()
            .map(|reader| reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

fn read(address: &str, timeout: Duration) -> Result<Source> {
    let file = |path: &Path| Ok(Source { name: path.display().to_string(), text: text::read_file(path)? });
    if !address.contains("://") {
        return file(Path::new(address));
    }
    let url = Url::parse(address).context(|| "a source is not a valid URL")?;
    match url.scheme() {
        "http" | "https" => {
            let name = format!("{}{}", url.origin().ascii_serialization(), url.path());
            let bytes = download(url, timeout).map_err(|error| error.in_file(&name))?;
            Ok(Source { text: text::decode(&name, &bytes)?.to_owned(), name })
        }
        "file" => {
            file(&url.to_file_path().map_err(|()| Error::new(format!("`{address}` names no file here")))?)
        }
        scheme => {
            Err(Error::new(format!("cannot read a `{scheme}` URL")).help("use https, or save the page first"))
        }
    }
}

fn download(url: Url, timeout: Duration) -> Result<Vec<u8>> {
    let failed = |why: String| {
        Error::new(format!("cannot download: {why}")).help("save the page and give its path instead")
    };
    let secure = url.scheme() == "https";
    let request = net::blocking_client(timeout, Redirects::Anywhere)?.get(url).timeout(timeout);
    let response = request.send().map_err(|error| failed(net::cause(&error)))?;
    if !response.status().is_success() {
        return Err(failed(format!("the server answered {}", response.status())));
    }
    if secure && response.url().scheme() != "https" {
        return Err(failed("it redirects to a page without TLS".to_owned()));
    }
    let mut bytes = Vec::new();
    response
        .take(MAX_FILE_SIZE as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| failed(net::cause(&error)))?;
    if bytes.len() > MAX_FILE_SIZE {
        return Err(Error::new(format!("the page is over the limit of {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(bytes)
}
