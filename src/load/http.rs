//! Downloads of schemas and CRDs, through a cache on disk.

mod cache;
#[cfg(test)]
pub(super) mod tests;

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use cache::Cache;

const ATTEMPTS: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Whether a location that the user gave is to be downloaded, not read from disk.
pub(crate) fn is_url(location: &str) -> bool {
    location.starts_with("https://") || location.starts_with("http://")
}

/// We do not know whether there is anything at a URL.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot download {url}: {cause}")]
pub(crate) struct DownloadError {
    url: String,
    cause: String,
}

/// `url` without the user name, password and query, which may hold a token.
pub(crate) fn without_secrets(url: &str) -> String {
    let url = url.split('?').next().unwrap_or(url);
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split('/').next().unwrap_or(rest);
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

enum Failure {
    /// Worth another attempt, after the pause that the server asked for, if any.
    Passing(String, Option<Duration>),
    Lasting(String),
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        match error {
            ureq::Error::Io(error)
                if matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) =>
            {
                Self::Passing(error.to_string(), None)
            }
            ureq::Error::Io(error) => Self::Lasting(error.to_string()),
            ureq::Error::Timeout(_) => Self::Lasting("the server did not answer in time".to_owned()),
            other => Self::Lasting(other.to_string()),
        }
    }
}

/// Opens no socket and no file until it is asked for a URL.
#[derive(Clone, Debug)]
pub(crate) struct Downloader {
    offline: bool,
    cache: Option<Cache>,
    timeout: Duration,
    first_pause: Duration,
    /// In bytes, after decompression.
    size_limit: u64,
}

impl Downloader {
    /// An `offline` downloader answers from the cache alone, however old that is.
    pub fn new(offline: bool) -> Self {
        Self {
            offline,
            cache: Cache::of_user(),
            timeout: Duration::from_secs(60),
            first_pause: Duration::from_millis(250),
            size_limit: 64 << 20,
        }
    }

    /// The content at `url`, or `None` if its server says that there is none.
    pub fn get(&self, url: &str) -> Result<Option<Vec<u8>>, DownloadError> {
        let failed = |cause| DownloadError { url: without_secrets(url), cause };
        match self.cache.as_ref().and_then(|cache| cache.read(url)) {
            Some(entry) if self.offline || entry.is_fresh => return Ok(entry.content),
            _ if self.offline => return Err(failed("it is not in the cache, and `--offline` is set".to_owned())),
            _ => {}
        }
        let content = self.download(url).map_err(failed)?;
        if let Some(cache) = &self.cache {
            // A cache that cannot be written, as in a read-only container, only makes the next run slower.
            let _ = cache.write(url, content.as_deref());
        }
        Ok(content)
    }

    fn download(&self, url: &str) -> Result<Option<Vec<u8>>, String> {
        let uri: Uri = url.parse().map_err(|_| "it is not a valid URL")?;
        let agent = self.agent(&uri)?;
        let mut attempt = 1;
        loop {
            match self.request(&agent, &uri) {
                Ok(content) => return Ok(content),
                Err(Failure::Lasting(cause)) => return Err(cause),
                Err(Failure::Passing(cause, _)) if attempt == ATTEMPTS => {
                    return Err(format!("{cause} (tried {ATTEMPTS} times)"));
                }
                Err(Failure::Passing(_, asked)) => {
                    std::thread::sleep(asked.unwrap_or(self.first_pause * 2_u32.pow(attempt - 1)).min(LONGEST_PAUSE));
                }
            }
            attempt += 1;
        }
    }

    fn agent(&self, uri: &Uri) -> Result<Agent, String> {
        #[expect(deprecated, reason = "ring has no post-quantum ciphers, but builds without CMake")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy_for(uri)?)
            .https_only(uri.scheme_str() == Some("https"))
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(self.timeout))
            .user_agent(concat!("kube-validate/", env!("CARGO_PKG_VERSION")));
        Ok(config.build().into())
    }

    fn request(&self, agent: &Agent, uri: &Uri) -> Result<Option<Vec<u8>>, Failure> {
        let response = agent.get(uri).call()?;
        let status = response.status();
        let answer = || format!("the server answered {status}");
        match status {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND | StatusCode::GONE => return Ok(None),
            _ if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() => {
                let seconds = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
                return Err(Failure::Passing(answer(), seconds.map(Duration::from_secs)));
            }
            _ => return Err(Failure::Lasting(answer())),
        }
        let mut content = Vec::new();
        let mut body = response.into_body().into_reader().take(self.size_limit + 1);
        body.read_to_end(&mut content).map_err(ureq::Error::from)?;
        if content.len() as u64 > self.size_limit {
            return Err(Failure::Lasting(format!("it is larger than the limit of {} bytes", self.size_limit)));
        }
        Ok(Some(content))
    }
}

/// The proxy that the environment names for this scheme. ureq alone would take any scheme's.
fn proxy_for(uri: &Uri) -> Result<Option<Proxy>, String> {
    let own =
        if uri.scheme_str() == Some("https") { ["https_proxy", "HTTPS_PROXY"] } else { ["http_proxy", "HTTP_PROXY"] };
    let value = |name| Some((name, std::env::var(name).ok().filter(|value| !value.is_empty())?));
    let is_exempt = Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(uri));
    let chosen = own.into_iter().chain(["all_proxy", "ALL_PROXY"]).find_map(value).filter(|_| !is_exempt);
    chosen.map(|(name, address)| Proxy::new(&address).map_err(|_| format!("{name} is not a proxy's URL"))).transpose()
}
