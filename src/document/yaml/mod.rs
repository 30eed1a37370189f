//! Parsing one YAML document: by our own scanner, or by libyaml if the scanner has any doubt.

mod diagnose;
mod flow;
mod general;
mod libyaml;
mod plain_lines;
mod scalars;
mod scanner;
mod unfold;

#[cfg(any(test, fuzzing))]
pub(crate) mod agreement;

use super::error::Fault;
use super::{Position, Tree};

/// `source` ends with a line break.
pub(super) fn parse(source: &str, origin: Position) -> Result<Tree, Fault> {
    let parsed = match scanner::scan(source, origin) {
        Some(composer) => composer.finish(),
        None => general::parse(source, origin),
    };
    parsed.map_err(|fault| diagnose::familiar_cause(source, fault))
}
