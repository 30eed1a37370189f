//! URLs, with the leniency of Go's `net/url`: nearly any text is a relative URL.

use std::net::Ipv6Addr;

use super::Flaw;

/// The pieces of a URL as written, with escapes left in. An absent piece is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Url<'a> {
    /// In any case.
    pub scheme: &'a str,
    pub user: Option<&'a str>,
    /// With its port.
    pub host: &'a str,
    /// Empty in a URL like `mailto:a@example.com`.
    pub path: &'a str,
    pub query: &'a str,
    pub fragment: &'a str,
}

pub(crate) fn parse(text: &str) -> Result<Url<'_>, Flaw> {
    let (rest, fragment) = text.split_once('#').unwrap_or((text, ""));
    refuse(rest.bytes().any(|byte| byte.is_ascii_control()), "it contains a control character")?;
    refuse(rest.starts_with(':'), "it has no scheme before `:`")?;
    escapes(fragment)?;
    let (scheme, rest) = rest.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", rest));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let mut url = Url { scheme, path: rest, query, fragment, ..Url::default() };
    if !rest.starts_with('/') {
        if !scheme.is_empty() {
            return Ok(Url { path: "", ..url });
        }
        refuse(rest.split('/').next().is_some_and(|first| first.contains(':')), "what precedes `:` is no scheme")?;
    }
    if let Some(rest) = rest.strip_prefix("//").filter(|rest| !scheme.is_empty() || !rest.starts_with('/')) {
        (url.host, url.path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if let Some((name, host)) = url.host.rsplit_once('@') {
            user(name)?;
            (url.user, url.host) = (Some(name), host);
        }
        host(url.host)?;
    }
    escapes(url.path)?;
    Ok(url)
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && made_of(text, b"+-.")
}

fn user(text: &str) -> Result<(), Flaw> {
    refuse(!made_of(text, b"-._:~!$&'()*+,;=%@"), "the part before `@` has a character that needs an escape")?;
    escapes(text)
}

fn host(text: &str) -> Result<(), Flaw> {
    let port = match text.rsplit_once('[') {
        Some((_, rest)) => {
            let (literal, port) = rest.rsplit_once(']').ok_or_else(|| flaw("the host has `[` without `]`"))?;
            let address = literal.split_once("%25").filter(|(_, zone)| !zone.is_empty()).map_or(literal, |it| it.0);
            refuse(address.parse::<Ipv6Addr>().is_err(), "what stands between brackets is no IPv6 address")?;
            port
        }
        None => text.rfind(':').map_or("", |colon| &text[colon..]),
    };
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    refuse(!port.is_empty() && !port.strip_prefix(':').is_some_and(is_number), "the port is no number")?;
    let allowed =
        |byte: u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"-_.~!$&'()*+,;=:[]<>\"%".contains(&byte);
    refuse(!text.bytes().all(allowed), "the host has a character that no host name has")?;
    escapes(text)?;
    let before_zone = if text.contains('[') { text.split("%25").next().unwrap_or(text) } else { text };
    let hides_ascii = |escape: &str| escape < "8" && !escape.starts_with("25");
    refuse(before_zone.split('%').skip(1).any(hides_ascii), "the host has an escaped ASCII character")
}

fn escapes(text: &str) -> Result<(), Flaw> {
    let is_escape = |after: &str| after.as_bytes().get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit));
    refuse(!text.split('%').skip(1).all(is_escape), "a `%` is not followed by two hexadecimal digits")
}

fn made_of(text: &str, punctuation: &[u8]) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}

fn refuse(is_flawed: bool, reason: &'static str) -> Result<(), Flaw> {
    if is_flawed { Err(flaw(reason)) } else { Ok(()) }
}

fn flaw(reason: &'static str) -> Flaw {
    Flaw::new("a URL", reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_url() {
        let url = parse("https://me@[::1]:8443/a%20b?q=%#top").unwrap();
        let expected = Url {
            scheme: "https",
            user: Some("me"),
            host: "[::1]:8443",
            path: "/a%20b",
            query: "q=%",
            fragment: "top",
        };
        assert_eq!(url, expected);
    }

    #[test]
    fn takes_nearly_anything_as_relative() {
        for text in ["", "a b", "é", "*", "a:b", "///a", "../a:b"] {
            assert_eq!(parse(text).unwrap().host, "", "{text}");
        }
    }

    #[test]
    fn brackets_hold_an_ipv6_address() {
        for host in ["[192.0.2.1]", "[example.com]", "[]", "[fe80::1%25]", "a[b", "[::1]]", "[00001::]"] {
            assert!(parse(&format!("https://{host}/")).is_err(), "{host}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in [":a", "50%", "1:b", "a\n", "http://a b/", "http://a:b/", "http://[::1/", "http://%41/", "//é@a"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
