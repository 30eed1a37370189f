//! Semantic versions, as semver.org 2.0.0 defines them.

use std::cmp::Ordering;

use super::Flaw;

/// Build metadata is checked and then dropped, because no comparison looks at it.
pub(crate) struct Semver {
    pub release: [u64; 3],
    /// Empty for a release.
    pre_release: String,
}

/// Numbers come before words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'t> {
    Number(u64),
    Word(&'t str),
}

pub(crate) fn check(text: &str) -> Result<(), Flaw> {
    let flaw =
        || Flaw::new("a semantic version", "it must be like `1.2.3` or `1.2.3-rc.1`, with no `v` or leading zeros");
    Semver::parse(text).map(drop).ok_or_else(flaw)
}

fn number(digits: &str) -> Option<u64> {
    let is_plain = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
    (is_plain && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().unwrap_or(u64::MAX))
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
    pub fn parse(text: &str) -> Option<Self> {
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
