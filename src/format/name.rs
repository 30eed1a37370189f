//! The kinds of names that Kubernetes knows.

use super::Flaw;
use super::lowercase_name::LowercaseName;
use crate::wording::quote;

const LONGEST_LABEL: usize = 63;
const LONGEST_DOMAIN: usize = 253;

/// Which characters a name is made of, and how a message describes them.
struct Alphabet {
    allows: [bool; 256],
    described: &'static str,
}

impl Alphabet {
    /// Lower-case letters, digits, and these.
    const fn with(mut others: &[u8], described: &'static str) -> Self {
        let (mut allows, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            allows[byte as usize] = byte.is_ascii_lowercase() || byte.is_ascii_digit();
            byte += 1;
        }
        while let [first, rest @ ..] = others {
            allows[*first as usize] = true;
            others = rest;
        }
        Self { allows, described }
    }

    const fn in_any_case(mut self) -> Self {
        let mut byte = b'A';
        while byte <= b'Z' {
            self.allows[byte as usize] = true;
            byte += 1;
        }
        self
    }
}

static LABEL: Alphabet = Alphabet::with(b"-", "lower-case letters, digits and `-`");
static DOMAIN: Alphabet = Alphabet::with(b"-.", "lower-case letters, digits, `-` and `.`");
static WORD: Alphabet = Alphabet::with(b"-_.", "letters, digits, `-`, `_` and `.`").in_any_case();
static IDENTIFIER: Alphabet = Alphabet::with(b"_", "letters, digits and `_`").in_any_case();
static HEADER: Alphabet = Alphabet::with(b"-", "letters, digits and `-`").in_any_case();
static URL_PATH: Alphabet =
    Alphabet::with(b"/-._~%!$&'()*+,;=:", "letters, digits and the punctuation of a URL's path").in_any_case();

/// `web-1`: RFC 1123.
pub(crate) fn dns_label(text: &str) -> Result<(), Flaw> {
    if LowercaseName::of(text).is_some_and(|name| name.dots == 0 && name.slashes == 0) {
        return Ok(());
    }
    let part = Part::whole(text, "a DNS label");
    part.made_of(&LABEL)?.at_most(LONGEST_LABEL)?.alphanumeric_ends()
}

/// A DNS label that starts with a letter: RFC 1035.
pub(crate) fn dns_1035_label(text: &str) -> Result<(), Flaw> {
    dns_label(text)?;
    Part::whole(text, "a DNS label that starts with a letter").refuse(starts_with_digit(text), "starts with a digit")
}

/// `web.example.com`. Only the whole has a length limit.
pub(crate) fn dns_subdomain(text: &str) -> Result<(), Flaw> {
    if LowercaseName::of(text).is_some_and(|name| name.slashes == 0) {
        return Ok(());
    }
    Part::whole(text, "a DNS name").subdomain()
}

/// `*.example.com`
pub(crate) fn wildcard_subdomain(text: &str) -> Result<(), Flaw> {
    let whole = Part::whole(text, "a wildcard DNS name").at_most(LONGEST_DOMAIN)?;
    match text.strip_prefix("*.") {
        Some(domain) => whole.part(domain, "the part after `*.`").subdomain(),
        None => whole.refuse(true, "must start with `*.`, and can have no other `*`"),
    }
}

/// `example.com` or `example.com.`
pub(crate) fn fully_qualified_domain(text: &str) -> Result<(), Flaw> {
    let domain = Part::whole(text.strip_suffix('.').unwrap_or(text), "a fully qualified domain");
    domain.subdomain()?;
    domain.refuse(!domain.text.contains('.'), "needs at least two parts, as in `example.com`")?;
    domain.text.split('.').try_for_each(|label| domain.part(label, "one part").at_most(LONGEST_LABEL).map(drop))
}

/// `app` or `example.com/app`: the key of a label, and much else.
pub(crate) fn qualified_name(text: &str) -> Result<(), Flaw> {
    if LowercaseName::of(text).is_some_and(|name| name.slashes <= 1) {
        return Ok(());
    }
    let mut name = Part::whole(text, "a name like `app` or `example.com/app`");
    if let Some((prefix, rest)) = text.split_once('/') {
        name.refuse(rest.contains('/'), "has more than one `/`")?;
        name.part(prefix, "the part before `/`").subdomain()?;
        name = name.part(rest, "the part after `/`");
    }
    name.made_of(&WORD)?.at_most(LONGEST_LABEL)?.alphanumeric_ends()
}

/// `example.com/some/path`
pub(crate) fn domain_prefixed_path(text: &str) -> Result<(), Flaw> {
    let whole = Part::whole(text, "a domain and a path like `example.com/name`");
    let Some((domain, path)) = text.split_once('/') else { return whole.refuse(true, "has no `/`") };
    whole.part(domain, "the part before `/`").subdomain()?;
    whole.part(path, "the part after `/`").made_of(&URL_PATH).map(drop)
}

/// The value of a label, which may be empty.
pub(crate) fn label_value(text: &str) -> Result<(), Flaw> {
    if text.is_empty() {
        return Ok(());
    }
    Part::whole(text, "a label value").made_of(&WORD)?.at_most(LONGEST_LABEL)?.alphanumeric_ends()
}

/// `http-metrics`: an IANA service name.
pub(crate) fn port_name(text: &str) -> Result<(), Flaw> {
    let name = Part::whole(text, "a port name").made_of(&LABEL)?.at_most(15)?;
    name.alphanumeric_ends()?;
    name.refuse(text.contains("--"), "has two `-` in a row")?;
    name.refuse(!text.bytes().any(|byte| byte.is_ascii_lowercase()), "has no letter")
        .map_err(|flaw| if text.contains('-') { flaw } else { flaw.with_help("write a port number without quotes") })
}

/// A key of a ConfigMap or Secret, which becomes a file's name.
pub(crate) fn config_key(text: &str) -> Result<(), Flaw> {
    let key = Part::whole(text, "a data key").made_of(&WORD)?.at_most(LONGEST_DOMAIN)?;
    key.refuse(text == "." || text.starts_with(".."), "cannot be `.` or start with `..`")
}

/// Anything that can stand between two `/` of a URL, the empty string included.
pub(crate) fn path_segment(text: &str) -> Result<(), Flaw> {
    let name = Part::whole(text, "usable as a name");
    name.refuse(matches!(text, "." | ".."), "cannot be `.` or `..`")?;
    name.refuse(text.bytes().any(|byte| matches!(byte, b'/' | b'%')), "cannot contain `/` or `%`")
}

/// `my_name`
pub(crate) fn c_identifier(text: &str) -> Result<(), Flaw> {
    Part::whole(text, "an identifier").made_of(&IDENTIFIER)?.refuse(starts_with_digit(text), "starts with a digit")
}

/// `X-Request-Id`
pub(crate) fn http_header(text: &str) -> Result<(), Flaw> {
    Part::whole(text, "an HTTP header name").made_of(&HEADER).map(drop)
}

/// Applies a lower-case `format` to a name in which the server ignores case.
pub(crate) fn in_any_case(text: &str, format: fn(&str) -> Result<(), Flaw>) -> Result<(), Flaw> {
    const SHORT: usize = 128;
    if !text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        return format(text);
    }
    let mut buffer = [0; SHORT];
    match buffer.get_mut(..text.len()).filter(|_| text.is_ascii()) {
        Some(lower) => {
            lower.copy_from_slice(text.as_bytes());
            lower.make_ascii_lowercase();
            format(str::from_utf8(lower).unwrap_or(text))
        }
        None => format(&text.to_lowercase()),
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// A name or a piece of one, with the words that a flaw in it needs.
#[derive(Clone, Copy)]
struct Part<'a> {
    text: &'a str,
    subject: &'static str,
    expected: &'static str,
}

impl<'a> Part<'a> {
    fn whole(text: &'a str, expected: &'static str) -> Self {
        Self { text, subject: "it", expected }
    }

    fn part(self, text: &'a str, subject: &'static str) -> Self {
        Self { text, subject, ..self }
    }

    #[cold]
    fn flaw(self, predicate: &str) -> Flaw {
        Flaw::new(self.expected, format!("{} {predicate}", self.subject))
    }

    #[inline]
    fn refuse(self, is_flawed: bool, predicate: &str) -> Result<(), Flaw> {
        if is_flawed { Err(self.flaw(predicate)) } else { Ok(()) }
    }

    /// One or more characters of `alphabet`.
    #[inline(always)]
    fn made_of(self, alphabet: &Alphabet) -> Result<Self, Flaw> {
        self.refuse(self.text.is_empty(), "is empty")?;
        match self.text.bytes().position(|byte| !alphabet.allows[usize::from(byte)]) {
            Some(at) => Err(self.stray_character(at, alphabet)),
            None => Ok(self),
        }
    }

    #[cold]
    fn stray_character(self, at: usize, alphabet: &Alphabet) -> Flaw {
        let stray = match self.text.get(at..).and_then(|rest| rest.chars().next()) {
            Some(' ') | None => "a space".to_owned(),
            Some(stray) => quote(&stray.to_string()),
        };
        self.flaw(&format!("contains {stray}")).with_help(format!("use only {}", alphabet.described))
    }

    #[inline]
    fn at_most(self, most: usize) -> Result<Self, Flaw> {
        match self.text.len() {
            len if len > most => Err(self.flaw(&format!("is {len} characters long, and the limit is {most}"))),
            _ => Ok(self),
        }
    }

    #[inline]
    fn alphanumeric_ends(self) -> Result<(), Flaw> {
        let bytes = self.text.as_bytes();
        self.refuse(!bytes.first().is_some_and(u8::is_ascii_alphanumeric), "must start with a letter or digit")?;
        self.refuse(!bytes.last().is_some_and(u8::is_ascii_alphanumeric), "must end with a letter or digit")
    }

    fn subdomain(self) -> Result<(), Flaw> {
        self.made_of(&DOMAIN)?.at_most(LONGEST_DOMAIN)?.alphanumeric_ends()?;
        let bare_dot = self.text.as_bytes().windows(2).any(|pair| matches!(pair, b".." | b".-" | b"-."));
        self.refuse(bare_dot, "needs a letter or digit on both sides of each `.`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn sorts(format: fn(&str) -> Result<(), Flaw>, good: &[&str], bad: &[&str]) {
        good.iter().for_each(|text| assert_eq!(format(text), Ok(()), "{text}"));
        bad.iter().for_each(|text| assert!(format(text).is_err(), "{text}"));
    }

    #[test]
    fn dns_names() {
        let long = "a".repeat(64);
        sorts(dns_label, &["a", "1st", "a--b", &long[1..]], &["", "A", "-a", "a-", "a.b", "é", &long]);
        sorts(dns_1035_label, &["a1"], &["1st", ""]);
        sorts(dns_subdomain, &["a.b", "192.0.2.1", &long], &["", "a..b", "a.-b", "a-.b", "a.", &long.repeat(4)]);
        sorts(wildcard_subdomain, &["*.a"], &["*", "*.", "a.*.b", "*a.b", "a"]);
        sorts(fully_qualified_domain, &["a.b", "a.b."], &["a", "a.", &format!("{long}.b")]);
    }

    #[test]
    fn prefixed_names() {
        sorts(qualified_name, &["A_b.c", "a.b/C"], &["", "/a", "a/", "a/b/c", "A/b", "a/_b"]);
        sorts(|text| in_any_case(text, qualified_name), &["Example.com/A"], &["É"]);
        sorts(domain_prefixed_path, &["a/b/c:d"], &["a", "a/", "/b", "A/b", "a/b c"]);
    }

    #[test]
    fn other_names() {
        sorts(label_value, &["", "V1.2_b"], &["-a", "a/b"]);
        sorts(port_name, &["a", "8-a"], &["", "80", "a--b", "abcdefghijklmnop"]);
        sorts(config_key, &[".env", "a..b", "-"], &["", ".", "..", "..a", "a/b"]);
        sorts(path_segment, &["system:A b", "..."], &[".", "..", "a/b", "5%"]);
        sorts(c_identifier, &["_a1"], &["", "1a", "a-b"]);
        sorts(http_header, &["X-A"], &["", "a_b"]);
    }

    #[test]
    fn says_which_part_is_wrong() {
        assert_eq!(qualified_name("Example.com/a").unwrap_err().reason, "the part before `/` contains `E`");
    }
}
