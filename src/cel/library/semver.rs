//! Semantic versions.

use semver::Version;

use super::{Arguments, Library, not_a, ok, quantity};
use crate::cel::extension::Extension;
use crate::cel::{Failure, Value};

pub(super) fn declare(library: &mut Library) {
    (library.since, library.extension) = (34, Some(Extension::Semver));
    library.add_each(&["string", "string, bool"], "isSemver(T) -> bool", |a| ok(read(a).is_ok()));
    library.add_each(&["string", "string, bool"], "semver(T) -> Semver", |a| Ok(Value::Semver(read(a)?.into())));
    library.add(".major(Semver) -> int", |a| ok(a.semver(0)?.major as i64));
    library.add(".minor(Semver) -> int", |a| ok(a.semver(0)?.minor as i64));
    library.add(".patch(Semver) -> int", |a| ok(a.semver(0)?.patch as i64));
    quantity::declare_order(library, "Semver");
}

fn read(a: &Arguments<'_, '_>) -> Result<Version, Failure> {
    let text = a.string(0)?;
    let parsed =
        if matches!(a.at(1), Value::Bool(true)) { Version::parse(&normalised(text)) } else { Version::parse(text) };
    parsed.map_err(|_| not_a("a semantic version"))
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
