//! Semantic versions, as semver.org 2.0.0 defines them.

use semver::Version;

use super::Flaw;

pub(crate) fn check(text: &str) -> Result<(), Flaw> {
    let flaw =
        |_| Flaw::new("a semantic version", "it must be like `1.2.3` or `1.2.3-rc.1`, with no `v` or leading zeros");
    Version::parse(text).map(drop).map_err(flaw)
}

/// The server only matches a device's version against a pattern, so its numbers need not fit 64 bits.
pub(crate) fn check_syntax(text: &str) -> Result<(), Flaw> {
    let (release, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let shortened = release.split('.').map(|part| part.get(..2).filter(|_| is_number(part)).unwrap_or(part));
    check(&(shortened.collect::<Vec<_>>().join(".") + rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_syntax_check_takes_huge_numbers() {
        let huge = "1.99999999999999999999999.0-rc.1";
        assert!(check(huge).is_err() && check_syntax(huge).is_ok());
        assert!(["1.012.0", "1.12x.0", "1.2", "1.2.3-"].iter().all(|text| check_syntax(text).is_err()));
    }
}
