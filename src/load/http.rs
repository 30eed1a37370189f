//! Downloads of schemas and CRDs, through a cache on disk.

#[cfg(feature = "network")]
mod cache;
#[cfg(feature = "network")]
mod client;
#[cfg(feature = "network")]
mod proxy;
#[cfg(test)]
#[cfg(feature = "network")]
pub(super) mod tests;

#[cfg(feature = "network")]
pub(crate) use client::Downloader;

pub(crate) use crate::deploy::pulled::without_secrets;
use crate::deploy::pulled::without_secrets_in_urls;

/// Whether a location that the user gave is to be downloaded, not read from disk.
pub(crate) fn is_url(location: &str) -> bool {
    location.starts_with("https://") || location.starts_with("http://")
}

/// A URL gave nothing of use. It never means "no such file".
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {failed_to} {url}: {cause}")]
pub(crate) struct DownloadError {
    failed_to: &'static str,
    url: String,
    pub cause: String,
}

impl DownloadError {
    fn new(failed_to: &'static str, url: &str, cause: impl AsRef<str>) -> Self {
        // The cause may name the URL that a redirect led to.
        Self { failed_to, url: without_secrets(url), cause: without_secrets_in_urls(cause.as_ref()) }
    }
}

/// Refuses every URL.
#[cfg(not(feature = "network"))]
#[derive(Clone, Debug)]
pub(crate) struct Downloader;

#[cfg(not(feature = "network"))]
impl Downloader {
    pub fn new(_offline: bool) -> Self {
        Self
    }

    pub fn get<T>(&self, url: &str, _read: impl Fn(&[u8]) -> Result<T, String>) -> Result<Option<T>, DownloadError> {
        Err(DownloadError::new("download", url, "kube-validate was built without its `network` feature"))
    }
}
