//! Semantic versions.

use std::cmp::Ordering;

use super::{Arguments, Library, not_a, ok, quantity};
use crate::cel::environment::Extension;
use crate::cel::{Failure, Value};

/// Build metadata is checked and then dropped, because no comparison looks at it.
pub(crate) struct Semver {
    release: [u64; 3],
    /// Empty for a release.
    pre_release: String,
}

/// Numbers come before words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'t> {
    Number(u64),
    Word(&'t str),
}

pub(super) fn declare(library: &mut Library) {
    (library.since, library.extension) = (34, Some(Extension::Semver));
    library.add_each(&["string", "string, bool"], "isSemver(T) -> bool", |a| ok(read(a).is_ok()));
    library.add_each(&["string", "string, bool"], "semver(T) -> Semver", |a| Ok(Value::Semver(read(a)?.into())));
    library.add(".major(Semver) -> int", |a| ok(a.semver(0)?.release[0] as i64));
    library.add(".minor(Semver) -> int", |a| ok(a.semver(0)?.release[1] as i64));
    library.add(".patch(Semver) -> int", |a| ok(a.semver(0)?.release[2] as i64));
    quantity::declare_order(library, "Semver");
}

fn read(a: &Arguments<'_, '_>) -> Result<Semver, Failure> {
    let text = a.string(0)?;
    let parsed =
        if matches!(a.at(1), Value::Bool(true)) { Semver::parse(&normalised(text)) } else { Semver::parse(text) };
    parsed.ok_or_else(|| not_a("a semantic version"))
}

/// Without a leading `v` or leading zeros, and with three parts.
fn normalised(text: &str) -> String {
    let trimmed = |part: &str| {
        let rest = part.trim_start_matches('0');
        let needs_zero = !part.is_empty() && !rest.starts_with(|first: char| first.is_ascii_digit());
        format!("{}{rest}", if needs_zero && rest != part { "0" } else { "" })
    };
    let mut parts: Vec<_> = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trimmed).collect();
    if !text.contains(['-', '+']) {
        parts.resize(3, "0".to_owned());
    }
    parts.join(".")
}

fn number(digits: &str) -> Option<u64> {
    (digits == "0" || !digits.starts_with(['0', '+'])).then(|| digits.parse().ok())?
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn identifier(text: &str) -> Option<Identifier<'_>> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        number(text).map(Identifier::Number)
    } else {
        is_word(text).then_some(Identifier::Word(text))
    }
}

impl Semver {
    fn parse(text: &str) -> Option<Self> {
        let (text, build) = text.split_once('+').unwrap_or((text, "0"));
        let (release, pre_release) = text.split_once('-').map_or((text, None), |(release, pre)| (release, Some(pre)));
        let release = release.split('.').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let is_valid = build.split('.').all(is_word)
            && pre_release.is_none_or(|pre_release| pre_release.split('.').all(|part| identifier(part).is_some()));
        is_valid.then(|| Self { release, pre_release: pre_release.unwrap_or_default().to_owned() })
    }

    pub fn precedence(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.release, version.pre_release.is_empty());
        let [ours, theirs] = [self, other].map(|version| version.pre_release.split('.').map(identifier));
        rank(self).cmp(&rank(other)).then_with(|| ours.cmp(theirs))
    }

    pub fn byte_len(&self) -> usize {
        self.pre_release.len()
    }
}
