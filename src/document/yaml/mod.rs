//! Parsing one YAML document: by our own scanner, or by libyaml if the scanner has any doubt.

mod diagnose;
mod flow;
mod general;
mod libyaml;
mod scalars;
mod scanner;
mod unfold;

#[cfg(any(test, fuzzing))]
pub(crate) mod agreement;

use std::borrow::Cow;

use super::error::Fault;
use super::{Position, Tree};

pub(super) fn parse(source: &str, origin: Position) -> Result<Tree, Fault> {
    let source = with_final_break(source);
    let parsed = match scanner::scan(&source, origin) {
        Some(composer) => composer.finish(),
        None => general::parse(&source, origin),
    };
    parsed.map_err(|fault| diagnose::familiar_cause(&source, fault))
}

/// kubectl ends the last line itself, which shows in a block scalar.
fn with_final_break(source: &str) -> Cow<'_, str> {
    if source.ends_with('\n') { source.into() } else { [source, "\n"].concat().into() }
}
