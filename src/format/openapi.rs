//! The string formats that Kubernetes enforces in a custom resource. Most are looser than their standards.

mod calendar;
mod email;

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use regex::RegexSet;

pub(crate) use calendar::duration;

use super::{Flaw, FormatCheck, ip, name, url};

/// Checks `text` against the format of this name. A format that Kubernetes does not know accepts everything.
pub(crate) fn check(format: &str, text: &str) -> Result<(), Flaw> {
    checker(format).map_or(Ok(()), |check| check(text))
}

/// Whether a server knows this format. Only some have those for Kubernetes' own names.
pub(crate) fn is_enforced(format: &str, has_name_formats: bool) -> bool {
    checker(format).is_some() && (has_name_formats || !format.starts_with("k8s"))
}

fn checker(format: &str) -> Option<FormatCheck> {
    // Dashes do not count: `date-time` is `datetime`.
    let (mut letters, mut len) = ([0; 12], 0);
    for byte in format.bytes().filter(|&byte| byte != b'-') {
        *letters.get_mut(len)? = byte;
        len += 1;
    }
    Some(match &letters[..len] {
        b"date" => |text| expect(calendar::is_date(text), "a date", "write a day that exists, like `2024-05-31`"),
        b"datetime" => {
            |text| expect(calendar::is_date_time(text), "a date and time", "write it like `2024-05-31T10:00:00Z`")
        }
        b"duration" => |text| expect(duration(text).is_some(), "a duration", "write it like `90s`, `1h30m` or `2w`"),
        b"uri" => |text| expect(is_request_uri(text), "a URI", "write an absolute URL, or a path that starts with `/`"),
        b"email" => |text| expect(email::is_address(text), "an email address", "write it like `ann@example.com`"),
        b"hostname" => |text| expect(is_hostname(text), "a host name", "write it like `www.example.com`"),
        b"ipv4" => |text| {
            let is_ipv4 = text.contains('.') && ip::legacy_address(text).is_ok();
            expect(is_ipv4, "an IPv4 address", "write it like `192.0.2.1`")
        },
        b"ipv6" => |text| expect(text.parse::<Ipv6Addr>().is_ok(), "an IPv6 address", "write it like `2001:db8::1`"),
        b"cidr" => |text| ip::legacy_cidr(text).map(drop),
        b"mac" => |text| expect(is_mac(text), "a MAC address", "write it like `00:00:5e:00:53:01`"),
        b"uuid" => |text| expect(uuid_digits(text).is_some(), "a UUID", UUID_SHAPE),
        b"uuid3" => |text| expect(uuid_digits(text).is_some_and(|id| id[12] == b'3'), "a version 3 UUID", UUID_SHAPE),
        b"uuid4" => |text| expect(is_uuid_version(text, b'4'), "a version 4 UUID", UUID_SHAPE),
        b"uuid5" => |text| expect(is_uuid_version(text, b'5'), "a version 5 UUID", UUID_SHAPE),
        b"isbn" => |text| expect(is_isbn10(text) || is_isbn13(text), "an ISBN", CHECK_DIGIT),
        b"isbn10" => |text| expect(is_isbn10(text), "an ISBN of 10 digits", CHECK_DIGIT),
        b"isbn13" => |text| expect(is_isbn13(text), "an ISBN of 13 digits", CHECK_DIGIT),
        b"creditcard" => |text| expect(is_card_number(text), "a card number", CHECK_DIGIT),
        b"ssn" => |text| expect(is_ssn(text), "a social security number", "write it like `000-12-3456`"),
        b"hexcolor" => |text| expect(is_hex_colour(text), "a colour", "write it like `#0af` or `#00aaff`"),
        b"rgbcolor" => |text| expect(is_rgb_colour(text), "a colour", "write it like `rgb(0, 170, 255)`"),
        b"bsonobjectid" => |text| expect(is_hex(text, 24), "an object id", "write 24 hexadecimal digits"),
        b"byte" => |text| expect(is_base64(text), "base64", "write padded base64 on one line, not empty"),
        b"password" => |_| Ok(()),
        b"k8sshortname" => name::dns_label,
        b"k8slongname" => name::dns_subdomain,
        _ => return None,
    })
}

const UUID_SHAPE: &str = "write hexadecimal digits in groups of 8, 4, 4, 4 and 12";
const CHECK_DIGIT: &str = "its length or its check digit is wrong";

fn expect(holds: bool, expected: &'static str, reason: &'static str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw::new(expected, reason)) }
}

fn is_hex(text: &str, len: usize) -> bool {
    text.len() == len && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What an HTTP request may ask for. It has no fragment, so `#` is allowed just where a blank is.
fn is_request_uri(text: &str) -> bool {
    let text = text.replace('#', " ");
    match text.strip_prefix('/') {
        Some(path) => url::parse(&format!("/{}", path.trim_start_matches('/'))).is_ok(),
        None => text == "*" || url::parse(&text).is_ok_and(|url| !url.scheme.is_empty()),
    }
}

/// Symbols and letters of any script count as letters. A name without a dot has a dash only in second place.
fn is_hostname(text: &str) -> bool {
    static CLASSES: LazyLock<Option<RegexSet>> = LazyLock::new(|| RegexSet::new([r"\pL", r"\pS"]).ok());
    let is_in =
        |class, c: char| CLASSES.as_ref().is_some_and(|set| set.matches(c.encode_utf8(&mut [0; 4])).matched(class));
    let is_alphabetic = |c: char| c.is_ascii_alphabetic() || (!c.is_ascii() && is_in(0, c));
    let is_letter = |c: char| is_alphabetic(c) || c.is_ascii_digit() || (c != '-' && is_in(1, c));
    let is_label = |label: &str| {
        label.starts_with(is_letter) && label.ends_with(is_letter) && label.chars().all(|c| c == '-' || is_letter(c))
    };
    let has_shape = match text.rsplit_once('.') {
        Some((labels, top)) => {
            labels.split('.').all(is_label) && top.chars().count() >= 2 && top.chars().all(is_alphabetic)
        }
        None => !text.is_empty() && text.chars().enumerate().all(|(at, c)| is_letter(c) || (at, c) == (1, '-')),
    };
    has_shape && text.len() <= 255 && text.split('.').all(|label| label.len() <= 63)
}

/// 6, 8 or 20 bytes, as `00:00:…`, `00-00-…` or `0000.…`.
fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let groups = text.split(separator);
        groups.clone().all(|group| is_hex(group, width)) && matches!(groups.count() * width, 12 | 16 | 40)
    })
}

/// Each of the four dashes is optional.
fn uuid_digits(text: &str) -> Option<[u8; 32]> {
    let mut digits = [0; 32];
    let mut bytes = text.bytes().peekable();
    for (at, digit) in digits.iter_mut().enumerate() {
        bytes.next_if(|&byte| byte == b'-' && matches!(at, 8 | 12 | 16 | 20));
        *digit = bytes.next().filter(u8::is_ascii_hexdigit)?;
    }
    bytes.next().is_none().then_some(digits)
}

fn is_uuid_version(text: &str, version: u8) -> bool {
    uuid_digits(text).is_some_and(|digits| digits[12] == version && b"89abAB".contains(&digits[16]))
}

/// Whether `text` has `len` digits whose weighted sum is a multiple of `modulus`. A tenth and last `X` is 10.
fn is_isbn(text: &str, len: u32, modulus: u32, weight: fn(u32) -> u32) -> bool {
    let digits = || (1..=len + 1).zip(text.chars().filter(|&c| c != '-' && !c.is_ascii_whitespace()));
    let value = |(place, c): (u32, char)| if (place, len, c) == (10, 10, 'X') { Some(10) } else { c.to_digit(10) };
    let sum: Option<u32> = digits().map(|digit| Some(weight(digit.0) * value(digit)?)).sum();
    digits().count() == len as usize && sum.is_some_and(|sum| sum % modulus == 0)
}

fn is_isbn10(text: &str) -> bool {
    is_isbn(text, 10, 11, |place| place)
}

fn is_isbn13(text: &str) -> bool {
    is_isbn(text, 13, 10, |place| if place % 2 == 0 { 3 } else { 1 })
}

/// A known issuer and length, and Luhn's check digit. Whatever is no digit is ignored.
fn is_card_number(text: &str) -> bool {
    let digits: Vec<u32> = text.chars().filter_map(|c| c.to_digit(10)).collect();
    let has_issuer = matches!(
        (digits.len(), digits.as_slice()),
        (13 | 16, [4, ..])
            | (14, [3, 0, 0..=5, ..] | [3, 6 | 8, ..])
            | (15, [3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..])
            | (16, [5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6 | 3, 5, ..])
    );
    let weighted = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    has_issuer && weighted.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

fn is_ssn(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| if at == 3 || at == 6 { b"- ".contains(&byte) } else { byte.is_ascii_digit() };
    text.len() == 11 && text.bytes().enumerate().all(fits)
}

fn is_hex_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    is_hex(digits, 3) || is_hex(digits, 6)
}

fn is_rgb_colour(text: &str) -> bool {
    let is_channel = |part: &str| part.parse::<u8>().is_ok() && (part == "0" || !part.starts_with(['0', '+']));
    let channels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')).map(|inner| inner.split(','));
    channels.is_some_and(|parts| parts.clone().count() == 3 && parts.map(str::trim_ascii).all(is_channel))
}

fn is_base64(text: &str) -> bool {
    let payload = text.trim_end_matches('=');
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    !text.is_empty() && text.len().is_multiple_of(4) && text.len() - payload.len() <= 2 && payload.bytes().all(is_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each format, with what the API server accepts and what it refuses.
    const CASES: &[(&str, &[&str], &[&str])] = &[
        ("date", &["2024-02-29"], &["2023-02-29", "2024-5-1", "2024-05-01T10:00:00Z", ""]),
        (
            "date-time",
            &["2024-05-01T10:00:00Z", "2024-05-01t10:00:00,5z", "2024-05-01T10:00:00.25+99:00"],
            &["2024-05-01", "2024-05-01 10:00:00Z", "2024-05-01T24:00:00Z", "2024-05-01T10:00:00"],
        ),
        ("duration", &["0", "1h30m", "1.5h", "2w", "22 ns", "3 days", "about 5 mins"], &["", "5", "1y", "soon"]),
        ("uri", &["https://example.com/a?b", "/a", "a:b", "*"], &["", "a/b", "example.com", "http://a b/"]),
        (
            "email",
            &["a@b", "Ann <a@example.com>", "\"a b\"@example.com", "a@b (Ann)", "a@[192.0.2.1]"],
            &["a", "a@", "@b", "a..b@c", "a b@c", "a@b, c@d", "Ann <a@b"],
        ),
        (
            "hostname",
            &["web", "a-b", "www.example.com", "é.fr", "a€.org", "a+b.org"],
            &["", "my-host", "a.b", "192.0.2.1", "-a.com"],
        ),
        (
            "hostname",
            &[],
            &[
                "shop\u{ff0e}org",
                "my\u{2013}shop.org",
                "shop\u{200b}.org",
                "a\u{660}.org",
                "a.o\u{2167}",
                "e\u{301}.fr",
            ],
        ),
        ("uri", &["https://[::ffff:10.0.0.1]", "https://[fe80::1%25eth0]:80"], &["https://[::ffff:010.0.0.1]"]),
        ("ipv4", &["192.0.2.1", "192.0.02.1", "::ffff:192.0.2.1"], &["2001:db8::1", "192.0.2", "192.0.2.256"]),
        ("ipv6", &["2001:db8::1", "::ffff:192.0.2.1"], &["192.0.2.1", "fe80::1%eth0"]),
        ("cidr", &["192.0.2.1/24", "2001:db8::/32"], &["192.0.2.1", "192.0.2.1/33"]),
        (
            "mac",
            &["00:00:5e:00:53:01", "00-00-5E-00-53-01", "0000.5e00.5301"],
            &["00:00:5e:00:53", "00:00-5e:00:53:01"],
        ),
        ("uuid", &["123e4567-e89b-12d3-a456-426614174000", "123E4567e89b12d3a456426614174000"], &["123e4567-e89b"]),
        ("uuid4", &["123e4567-e89b-42d3-a456-426614174000"], &["123e4567-e89b-42d3-c456-426614174000"]),
        ("isbn", &["0321751043", "978-0321751041", "080442957X"], &["0321751044", "9780321751042", ""]),
        ("creditcard", &["4111 1111 1111 1111"], &["4111 1111 1111 1112", "1234"]),
        ("ssn", &["000-12-3456", "000 12 3456"], &["000123456"]),
        ("hexcolor", &["#0af", "00AAFF"], &["#0a", "blue"]),
        ("rgbcolor", &["rgb(0, 170,255)"], &["rgb(0,0)", "rgb(0,0,256)", "rgb(00,0,0)"]),
        ("bsonobjectid", &["507f1f77bcf86cd799439011"], &["507f"]),
        ("byte", &["aGk=", "aGVsbG8h"], &["", "aGk", "aGk=\n", "a==="]),
        ("no-such-format", &["", "anything"], &[]),
    ];

    #[test]
    fn agrees_with_the_server() {
        for (format, accepted, refused) in CASES {
            for text in *accepted {
                assert_eq!(check(format, text), Ok(()), "{format}: {text}");
            }
            for text in *refused {
                assert!(check(format, text).is_err(), "{format}: {text}");
            }
        }
    }

    #[test]
    fn the_name_formats_are_not_enforced_everywhere() {
        assert!(!is_enforced("k8s-short-name", false));
        assert!(is_enforced("k8s-short-name", true));
    }
}
