//! Parsing one YAML document.

mod general;
mod libyaml;

use std::borrow::Cow;

use super::error::Fault;
use super::{Position, Tree};

pub(super) fn parse(source: &str, origin: Position) -> Result<Tree, Fault> {
    // kubectl ends the last line itself, which shows in a block scalar.
    let source: Cow<'_, str> = if source.ends_with('\n') { source.into() } else { format!("{source}\n").into() };
    general::parse(&source, origin)
}
