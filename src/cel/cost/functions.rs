//! The price of each function and operator, without that of its operands, and the size of its result.

use std::num::Saturating;

use cel::common::ast::{self, IdedExpr, LiteralValue};

use super::{Estimate, Estimator, NEW_LIST, Number, ONE, Part, Trail, UNKNOWN, ZERO};
use crate::cel::Type;
use crate::gate::Gate;

/// The price of passing over one byte of text.
const PER_BYTE: f64 = 0.1;
/// The size that the server assumes for the pattern behind a named format.
const FORMAT_PATTERN: Number = Saturating(128);

pub(super) struct Operand<'e, 'm> {
    pub syntax: &'e IdedExpr,
    pub of: &'e Type<'m>,
    pub estimate: Estimate,
}

impl Operand<'_, '_> {
    fn size(&self) -> Number {
        self.estimate.size()
    }

    /// What is known only at run time is priced as the dearest thing that it may be.
    fn may_be_text(&self) -> bool {
        is_text(self.of) || self.of.is_open()
    }

    fn may_be_list(&self) -> bool {
        matches!(self.of, Type::List(_)) || self.of.is_open()
    }

    fn constant(&self) -> Option<Number> {
        let ast::Expr::Literal(LiteralValue::Int(number)) = &self.syntax.expr else { return None };
        Some(Saturating((*number.inner()).try_into().unwrap_or(0)))
    }
}

impl<'m> Estimator<'_, 'm> {
    /// A method's receiver is the first operand.
    pub(super) fn function(&self, name: &str, operands: &[Operand<'_, 'm>]) -> Estimate {
        let priced = (self.of_library_equality(name, operands))
            .or_else(|| operator(name, operands))
            .or_else(|| self.of_lists(name, operands))
            .or_else(|| of_strings(name, operands))
            .or_else(|| self.of_parsers(name, operands));
        priced.unwrap_or(Estimate::costing(ONE))
    }

    fn of_library_equality(&self, name: &str, operands: &[Operand<'_, 'm>]) -> Option<Estimate> {
        let last =
            operands.last().filter(|_| name == "_==_" && self.sizes.features.has(Gate::CelLibraryEqualityCost))?;
        Some(Estimate::costing(match last.of {
            Type::Named("net.IP" | "net.CIDR" | "Quantity" | "Semver") => ONE,
            Type::Named("Format") => reading(Saturating(64)),
            Type::Named("URL") => reading(last.estimate.size.unwrap_or(ONE)),
            _ => return None,
        }))
    }

    fn of_lists(&self, name: &str, operands: &[Operand<'_, 'm>]) -> Option<Estimate> {
        let (list, rest) = operands.split_first()?;
        let (count, item) = (list.size(), list.of.parts().first());
        let item_size = || self.size_of(self.part_at(list.estimate.trail).and_then(Part::element)).unwrap_or(UNKNOWN);
        Some(match (name, rest) {
            ("dyn", []) => Estimate { cost: ONE, trail: Trail::default(), ..list.estimate },
            ("isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf" | "includes", _) => {
                Estimate::costing(match item {
                    Some(item) if is_text(item) => count * (ONE + reading(item_size())),
                    None if name != "includes" => reading(count),
                    _ => count,
                })
            }
            ("join", separator) => {
                let separators = separator.first().map_or(ZERO, |separator| separator.size() * (count - ONE));
                let size = item.map_or(ZERO, |_| count * item_size()) + separators;
                Estimate::costing(reading(size)).sized(size)
            }
            ("sets.contains" | "sets.intersects", [other]) => Estimate::costing(count * other.size() + ONE),
            ("sets.equivalent", [other]) => Estimate::costing(scaled(count * other.size(), 2.0) + ONE),
            ("lists.range", []) => building(list.constant().unwrap_or(UNKNOWN), 1.0),
            ("slice", [from, to]) => building(to.constant().unwrap_or(count) - from.constant().unwrap_or(ZERO), 1.0),
            ("reverse" | "flatten", []) => building(count, 1.0),
            ("flatten", [depth]) => building(count, depth.constant().unwrap_or(UNKNOWN).0 as f64),
            ("distinct", []) => building(count * count, 2.0),
            ("sort", []) => sorting(count, item.unwrap_or(&Type::String)),
            _ => return None,
        })
    }

    /// The functions that read a URL, a quantity, an address, a version or a named format.
    fn of_parsers(&self, name: &str, operands: &[Operand<'_, 'm>]) -> Option<Estimate> {
        let text = operands.last()?;
        let parsing = if text.may_be_text() { reading(text.size()) } else { ZERO };
        Some(Estimate::costing(match name {
            "url" if self.sizes.features.has(Gate::CelLibraryEqualityCost) => {
                return Some(Estimate::costing(parsing).sized(text.size()));
            }
            "url" => parsing,
            "quantity" | "isQuantity" if self.sizes.features.has(Gate::CelQuantityCost) => parsing,
            "ip" | "cidr" | "isIP" | "isCIDR" if text.may_be_text() => parsing,
            "semver" | "isSemver" => reading(operands.first()?.size()),
            "ip.isCanonical" => scaled(text.size(), 2.0 * PER_BYTE),
            "containsIP" => parsing + Saturating(4),
            "containsCIDR" => parsing + Saturating(7),
            "validate" => parsing * pattern_weight(FORMAT_PATTERN),
            _ => return None,
        }))
    }
}

fn operator(name: &str, operands: &[Operand<'_, '_>]) -> Option<Estimate> {
    let [left, right] = operands else { return None };
    let comparison = Estimate::costing(reading(left.size().min(right.size())));
    let are_texts = left.may_be_text() && right.may_be_text();
    let both = left.size() + right.size();
    Some(match name {
        "_==_" | "_!=_" => comparison,
        "_<_" | "_<=_" | "_>_" | "_>=_" if are_texts => comparison,
        "_+_" if are_texts => Estimate::costing(reading(both)).sized(both),
        "_+_" if left.may_be_list() && right.may_be_list() => {
            let elements = left.estimate.element_size.zip(right.estimate.element_size);
            Estimate { element_size: elements.map(|(a, b)| a.max(b)), ..Estimate::costing(ONE).sized(both) }
        }
        "@in" if right.may_be_list() => Estimate::costing(right.size()),
        _ => return None,
    })
}

fn of_strings(name: &str, operands: &[Operand<'_, '_>]) -> Option<Estimate> {
    let (text, rest) = operands.split_first()?;
    let size = text.size();
    let read = Estimate::costing(reading(size));
    let read_and_written = Estimate::costing(scaled(size, 2.0 * PER_BYTE));
    let searched = |pattern: &Operand<'_, '_>| Estimate::costing(reading(size + ONE) * pattern_weight(pattern.size()));
    Some(match (name, rest) {
        ("startsWith" | "endsWith", [affix]) => Estimate::costing(reading(affix.size())),
        ("contains", [part]) => Estimate::costing(reading(size) * reading(part.size())),
        ("matches", [pattern]) => searched(pattern),
        ("find" | "findAll", [pattern, ..]) => searched(pattern).sized(size),
        ("lowerAscii" | "upperAscii" | "substring" | "trim", _) => read.sized(size),
        ("split", [_, most @ ..]) => read_and_written.sized(most.first().and_then(Operand::constant).unwrap_or(size)),
        ("replace", [old, new, ..]) => read_and_written.sized(replaced(size, old, new.size())),
        ("format", _) => read,
        ("strings.quote", _) => read.sized(size + size + Saturating(2)),
        ("string", _) if *text.of == Type::Bytes || text.of.is_open() => read.sized(size),
        ("bytes", _) if *text.of != Type::Bytes => read.sized(size * Saturating(4)),
        _ => return None,
    })
}

/// The size of a text once each `old` in it has become a text of the size `new`.
fn replaced(size: Number, old: &Operand<'_, '_>, new: Number) -> Number {
    let shortest = if matches!(old.syntax.expr, ast::Expr::Literal(_)) { old.size() } else { ZERO };
    match shortest {
        ZERO => size + (size + ONE) * new,
        _ if new <= shortest => size,
        _ => Saturating(size.0.div_ceil(shortest.0)) * new,
    }
}

pub(super) fn sorting(count: Number, key: &Type<'_>) -> Estimate {
    building(count * count, if is_text(key) { 2.0 + PER_BYTE } else { 2.0 })
}

/// A new list of this size, at a price for each item.
fn building(size: Number, each: f64) -> Estimate {
    Estimate::costing(scaled(size, each) + NEW_LIST + ONE).sized(size)
}

fn reading(bytes: Number) -> Number {
    scaled(bytes, PER_BYTE)
}

fn pattern_weight(length: Number) -> Number {
    scaled(length, 0.25)
}

/// In floating point and rounded up, so that the last unit is the server's too.
fn scaled(size: Number, factor: f64) -> Number {
    Saturating((size.0 as f64 * factor).ceil() as u64)
}

fn is_text(of: &Type<'_>) -> bool {
    matches!(of, Type::String | Type::Bytes)
}
