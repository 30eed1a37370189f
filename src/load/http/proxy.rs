//! The proxy that the environment names for a URL.
//!
//! ureq's own choice takes any scheme's proxy, and reads less of `NO_PROXY` than curl and kubectl do.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use crate::format::ip;

pub(super) fn for_url(uri: &Uri) -> Result<Option<Proxy>, String> {
    let first_set = |names: &[&'static str]| {
        names.iter().find_map(|&name| Some((name, std::env::var(name).ok().filter(|value| !value.is_empty())?)))
    };
    if first_set(&["no_proxy", "NO_PROXY"]).is_some_and(|(_, entries)| is_exempt(uri, &entries)) {
        return Ok(None);
    }
    let own = if is_https(uri) { ["https_proxy", "HTTPS_PROXY"] } else { ["http_proxy", "HTTP_PROXY"] };
    let chosen = first_set(&own).or_else(|| first_set(&["all_proxy", "ALL_PROXY"]));
    chosen.map(|(name, address)| Proxy::new(&address).map_err(|_| format!("{name} is not a proxy's URL"))).transpose()
}

pub(super) fn is_https(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

fn is_exempt(uri: &Uri, no_proxy: &str) -> bool {
    let host = bare_host(uri.host().unwrap_or_default());
    let port = format!(":{}", uri.port_u16().unwrap_or(if is_https(uri) { 443 } else { 80 }));
    let entries = no_proxy.split(|c: char| c == ',' || c.is_whitespace());
    let mut entries = entries.flat_map(|entry| [Some(entry), entry.strip_suffix(&port)]).flatten().map(bare_host);
    entries.any(|entry| entry == "*" || covers(&entry, &host))
}

/// Without an IPv6 address's brackets or a name's final dot.
fn bare_host(host: &str) -> String {
    host.trim_start_matches('[').trim_end_matches([']', '.']).to_ascii_lowercase()
}

fn covers(entry: &str, host: &str) -> bool {
    if let Ok(address) = host.parse::<IpAddr>() {
        return entry.parse() == Ok(address) || ip::cidr(entry).is_ok_and(|network| network.contains(address));
    }
    let domain = entry.trim_start_matches(['*', '.']);
    !domain.is_empty() && host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_takes_domains_ports_and_networks() {
        for (url, no_proxy, expected) in [
            ("https://git.example.com", "example.com", true),
            ("https://git.example.com", "localhost, .EXAMPLE.com", true),
            ("https://git.example.com", "localhost *.example.com", true),
            ("https://git.example.com.", "example.com:443", true),
            ("https://git.example.com", "*", true),
            ("https://git.example.com:8443", "example.com:443", false),
            ("https://badexample.com", "example.com,,", false),
            ("http://192.0.2.7:8080", "192.0.2.0/24", true),
            ("http://192.0.2.7:8080", "192.0.2.7:8080", true),
            ("http://192.0.2.7", "2.7,198.51.100.0/24,2001:db8::/32", false),
            ("http://[2001:db8::1]", "2001:db8::/32", true),
            ("http://[2001:db8::1]:81", "[2001:db8:0::1]:81", true),
        ] {
            assert_eq!(is_exempt(&url.parse().unwrap(), no_proxy), expected, "{url} {no_proxy}");
        }
    }
}
