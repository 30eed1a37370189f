//! URLs without what may be a password or a token: a user, a password and a query.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::hex;

/// `url` as a message may show it. A path comes back as it is, unless it has a `?`.
pub(crate) fn without_secrets(url: &str) -> String {
    let Parts { scheme, address, .. } = Parts::of(url);
    [scheme, address].concat()
}

/// `url` as the pulled folder stores it. A query may tell two files apart, so a digest stands for it.
pub(crate) fn public_url(url: &str) -> String {
    let Parts { scheme, address, query, .. } = Parts::of(url);
    let digest = query.map(|query| format!("#{:.12}", hex(&hmac_sha256::Hash::hash(query.as_bytes()))));
    [scheme, address.trim_end_matches('/'), &digest.unwrap_or_default()].concat()
}

/// What another program or a server has said, with each URL in it [`without_secrets`].
pub(crate) fn without_secrets_in_urls(message: &str) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"://(?:\S*@)?[^\s"']*"#).expect("a constant pattern"));
    URL.replace_all(message, |url: &Captures<'_>| without_secrets(&url[0])).into_owned()
}

/// The password of `url`. A long user that has none is a token.
#[cfg(feature = "network")]
pub(crate) fn password_in(url: &str) -> Option<&str> {
    const SHORTEST_TOKEN: usize = 16;
    let Parts { credentials, .. } = Parts::of(url);
    let token = Some(credentials.trim_end_matches(':')).filter(|user| user.len() >= SHORTEST_TOKEN);
    let password = credentials.split_once(':').map(|(_, password)| password);
    password.into_iter().chain(token).find(|secret| !secret.is_empty())
}

struct Parts<'a> {
    /// With its `://`.
    scheme: &'a str,
    #[cfg_attr(not(feature = "network"), expect(dead_code, reason = "only a pull looks for the password"))]
    credentials: &'a str,
    /// The host and the path.
    address: &'a str,
    query: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn of(url: &'a str) -> Self {
        let scheme_end = url.find("://").filter(|&at| !url[..at].contains(['/', '?'])).map_or(0, |at| at + "://".len());
        let (scheme, rest) = url.split_at(scheme_end);
        // git's `user@host:path` has no password, and keeps its user.
        let (credentials, rest) = split_credentials(rest).filter(|_| !scheme.is_empty()).unwrap_or(("", rest));
        let (address, query) = rest.split_once('?').map_or((rest, None), |(address, query)| (address, Some(query)));
        Self { scheme, credentials, address, query }
    }
}

/// What stands before and after the `@` that precedes the host.
fn split_credentials(after_scheme: &str) -> Option<(&str, &str)> {
    let end_of_host = |from: usize| after_scheme[from..].find(['/', '?']).map_or(after_scheme.len(), |end| from + end);
    let authority = &after_scheme[..end_of_host(0)];
    // A `/` or `?` in a password should be escaped. If it is not, the password's start looks like a faulty port.
    let has_faulty_port =
        authority.rsplit_once(':').is_some_and(|(_, port)| !port.contains(['@', ']']) && port.parse::<u16>().is_err());
    let end = if has_faulty_port { end_of_host(after_scheme.rfind('@')?) } else { authority.len() };
    let at = after_scheme[..end].rfind('@')?;
    Some((&after_scheme[..at], &after_scheme[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_user_password_or_query_is_left() {
        for credentials in ["", "token@", "me:hunter2@", "me:hun@ter2@", "me:hun/ter2@", "me:hun?ter2@", "me:/h'2@"] {
            let url = format!("https://{credentials}example.com:8443/a.json?key=hunter2");
            assert_eq!(without_secrets(&url), "https://example.com:8443/a.json");
            assert_eq!(public_url(&url), "https://example.com:8443/a.json#8525ed03801c");
            assert_eq!(
                without_secrets_in_urls(&format!("get '{url}': no")),
                "get 'https://example.com:8443/a.json': no"
            );
        }
    }

    #[test]
    fn an_at_sign_elsewhere_stays() {
        for url in [
            "https://example.com/a@b.json",
            "https://example.com:8443/a@b.json",
            "https://[::1]/a@b.json",
            "git@example.com:shop/a@b.git",
            "github.com:shop/a@b",
            "C:/crds/a@b.yaml",
            "crds/a@b.yaml",
        ] {
            assert_eq!((without_secrets(url), public_url(url)), (url.to_owned(), url.to_owned()));
        }
    }
}
