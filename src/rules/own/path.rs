//! The paths of a rule file.

use std::ops::Deref;

use crate::document::{Node, Position};
use crate::path_pattern::PathPattern;
use crate::rules::RuleError;
use crate::rules::read::{self, Read};

#[derive(Debug)]
pub(super) struct Path {
    pattern: PathPattern,
    pub position: Position,
}

impl Deref for Path {
    type Target = PathPattern;

    fn deref(&self) -> &PathPattern {
        &self.pattern
    }
}

impl Path {
    fn read(node: Node<'_>) -> Read<Self> {
        let pattern =
            read::text(node)?.parse::<PathPattern>().map_err(|error| RuleError::at(node, error.to_string()))?;
        Ok(Self { pattern, position: node.position() })
    }

    /// One path, or a list of them.
    pub fn read_several(node: Node<'_>) -> Read<Vec<Self>> {
        read::several(node, Self::read)
    }
}
