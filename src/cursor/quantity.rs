//! Reading a quantity, which may be written as a string or as a number.

use super::Cursor;
use crate::document::ValueKind;
use crate::format::quantity::Quantity;

impl Cursor<'_> {
    pub fn quantity(self) -> Option<Quantity> {
        let node = self.node()?;
        match node.kind() {
            ValueKind::String => Quantity::parse(node.text().trim_matches(' ')).ok(),
            ValueKind::Integer => node.as_i64().map(Quantity::from_int),
            ValueKind::Number => Quantity::parse(&format!("{:e}", node.as_f64()?)).ok(),
            _ => None,
        }
    }
}
