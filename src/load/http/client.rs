//! Asking a server, with retries and limits.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::cache::Cache;
use super::{DownloadError, proxy};

const ATTEMPTS: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
    pub(super) offline: bool,
    pub(super) cache: Option<Cache>,
    pub(super) timeout: Duration,
    pub(super) first_pause: Duration,
    /// In bytes, after decompression.
    pub(super) size_limit: u64,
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

    /// One that asks the server each time.
    pub fn without_cache(self) -> Self {
        Self { cache: None, ..self }
    }

    /// What `read` makes of the content at `url`, or `None` if its server says that there is none.
    ///
    /// Only content that `read` accepts is cached, so a login page is forgotten as soon as it is gone.
    pub fn get<T>(&self, url: &str, read: impl Fn(&[u8]) -> Result<T, String>) -> Result<Option<T>, DownloadError> {
        let read = |content: Option<&[u8]>| {
            content.map(&read).transpose().map_err(|cause| DownloadError::new("use", url, cause))
        };
        let cached = self.cache.as_ref().and_then(|cache| cache.read(url));
        match cached.filter(|entry| self.offline || entry.is_fresh).map(|entry| read(entry.content.as_deref())) {
            Some(answer) if self.offline || answer.is_ok() => return answer,
            None if self.offline => {
                return Err(DownloadError::new("download", url, "it is not in the cache, and `--offline` is set"));
            }
            _ => {}
        }
        let content = self.download(url).map_err(|cause| DownloadError::new("download", url, cause))?;
        let answer = read(content.as_deref())?;
        if let Some(cache) = &self.cache {
            // A cache that cannot be written, as in a read-only container, only makes the next run slower.
            let _ = cache.write(url, content.as_deref());
        }
        Ok(answer)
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
            .proxy(proxy::for_url(uri)?)
            .https_only(proxy::is_https(uri))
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
