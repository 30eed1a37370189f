//! URLs, as an HTTP request takes them: absolute, or an absolute path.

use std::collections::BTreeMap;

use super::{Arguments, Library, not_a, ok};
use crate::cel::value::Evaluated;
use crate::cel::{Failure, Value};
use crate::format::url::{self, Url};

pub(super) fn declare(library: &mut Library) {
    library.add("isURL(string) -> bool", |a| ok(is_request_target(a.string(0)?)));
    library.add("url(string) -> URL", |a| match a.at(0) {
        Value::String(text) if is_request_target(text) && url::parse(text).is_ok() => Ok(Value::Url(text.clone())),
        _ => Err(not_a("a URL")),
    });
    library.add(".getScheme(URL) -> string", |a| ok(pieces(a)?.scheme.to_ascii_lowercase()));
    library.add(".getHost(URL) -> string", |a| ok(pieces(a)?.host.to_owned()));
    library.add(".getHostname(URL) -> string", |a| ok(host_and_port(pieces(a)?.host).0.to_owned()));
    library.add(".getPort(URL) -> string", |a| ok(host_and_port(pieces(a)?.host).1.to_owned()));
    library.add(".getEscapedPath(URL) -> string", |a| ok(escaped_path(pieces(a)?.path)));
    library.add(".getQuery(URL) -> map(string, list(string))", query);
}

/// A request has no fragment, so `#` is an ordinary character here, and `//` starts no host without a scheme.
pub(super) fn is_request_target(text: &str) -> bool {
    let whole = text.replace('#', "%23");
    match text {
        "*" => true,
        _ if text.starts_with('/') => url::parse(&format!("/.{whole}")).is_ok(),
        _ => url::parse(&whole).is_ok_and(|url| !url.scheme.is_empty()),
    }
}

fn pieces<'c>(a: &Arguments<'c, '_>) -> Result<Url<'c>, Failure> {
    url::parse(a.url(0)?).map_err(|_| not_a("a URL"))
}

fn host_and_port(host: &str) -> (&str, &str) {
    let split = host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    let (name, port) = split.unwrap_or((host, ""));
    (name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name), port)
}

/// A path that is properly escaped stays as it is. Any other is escaped afresh.
fn escaped_path(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
    if path.bytes().all(|byte| is_plain(byte) || b"!'()*[]%".contains(&byte)) {
        return path.to_owned();
    }
    let escape = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    unescaped(path).unwrap_or_default().into_iter().map(escape).collect()
}

fn unescaped(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

/// A pair that cannot be read is left out.
fn query<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let decoded = |text: &str| Some(String::from_utf8_lossy(&unescaped(&text.replace('+', " "))?).into_owned());
    let mut values: BTreeMap<String, Vec<Value<'a>>> = BTreeMap::new();
    for pair in pieces(a)?.query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
        a.budget.spend_on_items(4)?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        if let Some((key, value)) = decoded(key).zip(decoded(value)) {
            values.entry(key).or_default().push(value.into());
        }
    }
    Ok(Value::map(values.into_iter().map(|(key, values)| (key.into(), Value::list(values)))))
}
