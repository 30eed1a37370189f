//! Which addresses may be asked. They come from the repository, which may be a stranger's.

use std::net::IpAddr;

use crate::deploy::pulled::{Remote, password_in, without_secrets_in_urls};
use crate::document::STARS;
use crate::wording::{list, quote};

pub(super) fn permit(remote: &Remote, allows_http: bool) -> Result<(), String> {
    let Some(url) = remote.url() else { return Ok(()) };
    let allowed: &[&str] = match remote {
        Remote::Chart(_) => &["https", "oci"],
        Remote::Git { .. } => &["https", "ssh"],
        _ => &["https"],
    };
    match scheme(url) {
        _ if host(url).is_empty() || host(url).starts_with('-') || url.starts_with('-') => {
            Err("it names no host".into())
        }
        "http" if allows_http || is_loopback(url) => Ok(()),
        "http" => Err("plain http needs `--allow-http`".to_owned()),
        scheme if allowed.contains(&scheme) => Ok(()),
        scheme => Err(format!("only {} can be pulled, not {}", list(allowed, "or"), quote(scheme))),
    }
}

/// git takes `user@host:path` for ssh, and `NAME::ADDRESS` for a program to run.
pub(super) fn scheme(url: &str) -> &str {
    match url.split_once(':') {
        Some((scheme, rest)) if rest.starts_with("//") || rest.starts_with(':') => scheme,
        Some((host, _)) if !host.contains('/') => "ssh",
        _ => "file",
    }
}

fn authority(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    rest.split(['/', '?', '#', '\\']).next().unwrap_or(rest)
}

fn host(url: &str) -> &str {
    let host = authority(url).rsplit('@').next().unwrap_or_default();
    let (host, end) = host.strip_prefix('[').map_or((host, ':'), |address| (address, ']'));
    host.split(end).next().unwrap_or(host)
}

pub(super) fn is_loopback(url: &str) -> bool {
    host(url) == "localhost" || host(url).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

pub(super) fn last_name(url: &str) -> &str {
    let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
    path.rsplit(['/', ':', '@']).next().unwrap_or(path)
}

/// What another program has said about `url`, on one line and with no secret in it.
pub(super) fn scrubbed(message: &str, url: Option<&str>) -> String {
    // A server's answer may repeat the password on its own.
    let message = url.and_then(password_in).map_or(message.to_owned(), |password| message.replace(password, STARS));
    without_secrets_in_urls(&message.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permits(url: &str) -> bool {
        permit(&Remote::Git { url: url.to_owned(), reference: String::new() }, false).is_ok()
    }

    #[test]
    fn only_safe_schemes_are_permitted() {
        for url in ["https://a.example/b", "ssh://git@a.example/b", "git@a.example:b/c", "http://[::1]:80/a"] {
            assert!(permits(url), "{url}");
        }
        let http =
            ["http://a.example", "http://localhost@a.example/", "http://a.example#@localhost", "http://127.0.0.1.a"];
        let others = ["git://a.example/b", "file:///a", "ext::true", "./a:b", "-oOption:a", "ssh://-oOption/a"];
        for url in http.into_iter().chain(others) {
            assert!(!permits(url), "{url}");
        }
    }

    #[test]
    fn a_message_keeps_no_credentials() {
        let message = "cannot get \"https://token@a.example/b?key=1\":\n hunter2 is wrong";
        let scrubbed = scrubbed(message, Some("https://me:hunter2@a.example"));
        assert_eq!(scrubbed, "cannot get \"https://a.example/b\": *** is wrong");
        assert_eq!(super::scrubbed("bad 0123456789abcdef", Some("https://0123456789abcdef@a.example")), "bad ***");
        assert_eq!(super::scrubbed("git says: no", Some("ssh://git@a.example")), "git says: no");
    }
}
