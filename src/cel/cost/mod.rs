//! The server's estimate of the most that an expression of a CRD can cost.
//!
//! The aim is the server's number, not a true one, so its blind spots are kept. Costs and sizes saturate, and a size
//! that it cannot tell is the greatest.

mod functions;
mod sizes;
mod trail;

use std::num::Saturating;

use cel::common::ast::{self, CallExpr, EntryExpr, IdedExpr, LiteralValue, SelectExpr, operators};

use super::expr::Fold;
use super::macros::{Macro, bare_name};
use super::{Type, Typed, library};
use crate::gate::Gate;
use crate::model;
use functions::Operand;
use sizes::Part;
pub(crate) use sizes::{Bound, Sizes};
use trail::{Hop, Trail, Trails};

type Number = Saturating<u64>;

const UNKNOWN: Number = Saturating(u64::MAX);
const ZERO: Number = Saturating(0);
const ONE: Number = Saturating(1);
const NEW_LIST: Number = Saturating(10);
const NEW_MAP: Number = Saturating(30);

/// What is known of a value, and the cost of getting it.
#[derive(Clone, Copy, Default)]
struct Estimate {
    cost: Number,
    size: Option<Number>,
    /// Of the elements of a list or map that the expression builds.
    element_size: Option<Number>,
    trail: Trail,
}

impl Estimate {
    fn costing(cost: Number) -> Self {
        Self { cost, ..Self::default() }
    }

    fn sized(self, size: Number) -> Self {
        Self { size: Some(size), ..self }
    }

    fn size(&self) -> Number {
        self.size.unwrap_or(UNKNOWN)
    }
}

impl<'m> Typed<'m> {
    /// The cost of one evaluation, where `self` has the type `schema`.
    pub fn cost(&self, schema: model::Type<'m>, sizes: &Sizes<'m>) -> u64 {
        let (trails, locals) = Default::default();
        Estimator { typed: self, root: Part::Declared(schema), sizes, trails, locals }.estimate(&self.syntax).cost.0
    }
}

struct Estimator<'e, 'm> {
    typed: &'e Typed<'m>,
    root: Part<'m>,
    sizes: &'e Sizes<'m>,
    trails: Trails<'e>,
    /// Each with the step to it from its loop's range, if that is taken anew whenever the variable is read.
    locals: Vec<(&'e str, Trail, Option<Hop<'e>>)>,
}

impl<'e, 'm> Estimator<'e, 'm> {
    fn estimate(&mut self, syntax: &'e IdedExpr) -> Estimate {
        let evaluation = self.evaluation(syntax);
        self.with_size(evaluation, syntax)
    }

    /// With a size only if the expression itself tells it.
    fn evaluation(&mut self, syntax: &'e IdedExpr) -> Estimate {
        match &syntax.expr {
            ast::Expr::Literal(LiteralValue::String(text)) => literal(text.inner().chars().count()),
            ast::Expr::Literal(LiteralValue::Bytes(bytes)) => literal(bytes.inner().len()),
            ast::Expr::Literal(_) => literal(1),
            ast::Expr::Select(select) if self.typed.types.contains_key(&select.operand.id) => self.select(select),
            // What else looks like a field is the name of a type, such as `net.IP`.
            ast::Expr::Ident(_) | ast::Expr::Select(_) => self.variable(bare_name(syntax).unwrap_or_default()),
            ast::Expr::Call(call) => self.call(call),
            ast::Expr::List(list) => self.collection(NEW_LIST, &list.elements.iter().collect::<Vec<_>>()),
            ast::Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Some((&entry.key, &entry.value)),
                    EntryExpr::StructField(_) => None,
                });
                let (keys, values): (Vec<_>, Vec<_>) = entries.unzip();
                let with_keys = self.collection(NEW_MAP, &keys).cost;
                self.collection(with_keys, &values)
            }
            ast::Expr::Comprehension(loop_) => Macro::expanded(loop_).map(|it| self.looped(&it)).unwrap_or_default(),
            ast::Expr::Struct(_) | ast::Expr::Unspecified => Estimate::default(),
        }
    }

    fn with_size(&self, estimate: Estimate, syntax: &IdedExpr) -> Estimate {
        let by_type = || match self.type_of(syntax) {
            Type::Optional(inner) if self.tracks_sizes() => is_scalar(inner).then_some(ONE),
            of => is_scalar(of).then_some(ONE),
        };
        Estimate {
            size: estimate.size.or_else(|| self.size_of(self.part_at(estimate.trail))).or_else(by_type),
            ..estimate
        }
    }

    fn type_of(&self, syntax: &IdedExpr) -> &'e Type<'m> {
        self.typed.types.get(&syntax.id).unwrap_or(&Type::Dyn)
    }

    /// Newer servers read a size as soon as they meet a value, and know those of elements and optionals.
    fn tracks_sizes(&self) -> bool {
        self.sizes.features.has(Gate::CelSizeTracking)
    }

    fn part_at(&self, trail: Trail) -> Option<Part<'m>> {
        self.trails.end(trail, self.root)
    }

    fn size_of(&self, part: Option<Part<'m>>) -> Option<Number> {
        part.map(|part| Saturating(self.sizes.largest(part)))
    }

    fn variable(&mut self, name: &'e str) -> Estimate {
        let local = self.locals.iter().rfind(|(local, ..)| *local == name).copied();
        let (_, from, hop) = local.unwrap_or((name, Trail::default(), Some(Hop::Field(name))));
        let trail = hop.map_or(from, |hop| self.trails.extend(from, hop));
        Estimate { trail, ..Estimate::costing(ONE) }
    }

    fn select(&mut self, select: &'e SelectExpr) -> Estimate {
        let operand = self.evaluation(&select.operand);
        if select.test {
            return Estimate::costing(operand.cost);
        }
        let is_priced = matches!(self.type_of(&select.operand), Type::Map(_) | Type::Object(_) | Type::Named(_));
        let trail = self.trails.extend(operand.trail, Hop::Field(&select.field));
        Estimate { trail, ..Estimate::costing(operand.cost + Saturating(is_priced.into())) }
    }

    fn collection(&mut self, base: Number, elements: &[&'e IdedExpr]) -> Estimate {
        let elements: Vec<_> = elements.iter().map(|element| self.estimate(element)).collect();
        let cost = elements.iter().fold(base, |sum, element| sum + element.cost);
        let element_size = elements.iter().map(Estimate::size).max().or(Some(ZERO));
        Estimate { cost, element_size, ..literal(elements.len()) }
    }

    fn call(&mut self, call: &'e CallExpr) -> Estimate {
        if let Some((Ok(written), _)) = Macro::called(call) {
            return self.looped(&written);
        }
        let (name, receiver) = (call.func_name.trim_start_matches('.'), call.target.as_deref());
        let qualified = receiver.and_then(bare_name).and_then(|namespace| library::qualified(namespace, name));
        let operands = self.operands(receiver.filter(|_| qualified.is_none()), &call.args);
        let operands_cost = operands.iter().fold(ZERO, |sum, operand| sum + operand.estimate.cost);
        match (name, operands.iter().map(|operand| operand.estimate).collect::<Vec<_>>().as_slice()) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, _) => Estimate::costing(operands_cost),
            (operators::CONDITIONAL, [condition, then, otherwise]) => Estimate {
                element_size: then.element_size.zip(otherwise.element_size).map(|(one, other)| one.max(other)),
                ..Estimate::costing(condition.cost + then.cost.max(otherwise.cost))
                    .sized(then.size().max(otherwise.size()))
            },
            (operators::INDEX, [container, _]) if !operands.iter().any(|it| matches!(it.of, Type::Optional(_))) => {
                let trail = self.trails.extend(container.trail, Hop::Element);
                let size = container
                    .element_size
                    .or_else(|| self.size_of(self.part_at(trail)))
                    .filter(|_| self.tracks_sizes());
                Estimate { size, trail, ..Estimate::costing(operands_cost + ONE) }
            }
            _ => {
                let own = self.function(qualified.unwrap_or(name), &operands);
                Estimate { cost: own.cost + operands_cost, ..own }
            }
        }
    }

    /// The receiver comes first, and is looked at last.
    fn operands(&mut self, receiver: Option<&'e IdedExpr>, arguments: &'e [IdedExpr]) -> Vec<Operand<'e, 'm>> {
        let visit = if self.tracks_sizes() { Self::estimate } else { Self::evaluation };
        let mut visited: Vec<_> = arguments.iter().chain(receiver).map(|it| (it, visit(self, it))).collect();
        visited.rotate_right(receiver.iter().len());
        let operand = |(syntax, estimate)| Operand {
            syntax,
            of: self.type_of(syntax),
            estimate: self.with_size(estimate, syntax),
        };
        visited.into_iter().map(operand).collect()
    }

    fn looped(&mut self, written: &Macro<'e>) -> Estimate {
        let range = self.evaluation(written.range);
        let hops: &[Hop<'_>] = match (written.second, self.type_of(written.range)) {
            (Some(_), _) => &[Hop::Key, Hop::Element],
            (_, Type::List(_)) => &[Hop::Element],
            _ => &[Hop::Key],
        };
        let outer = self.locals.len();
        for (name, &hop) in [written.first].into_iter().chain(written.second).zip(hops) {
            self.locals.push(match written.fold {
                _ if !self.tracks_sizes() => (name, range.trail, Some(hop)),
                Fold::Optional | Fold::FlatOptional => (name, Trail::default(), None),
                _ => (name, self.trails.extend(range.trail, hop), None),
            });
        }
        let filter = written.filter.map_or(ZERO, |filter| self.estimate(filter).cost);
        let body = self.estimate(written.body);
        self.locals.truncate(outer);
        let range = self.with_size(range, written.range);

        // A macro stands for a loop with an accumulator, which costs so much for each element and so much once.
        let (each, once) = match written.fold {
            Fold::All => (3, 1),
            Fold::Exists => (4, 1),
            Fold::ExistsOne => (2, 2),
            Fold::List => (12, 11),
            Fold::Sorted => (12, 23),
            Fold::Map => (3, 31),
            Fold::MergedMaps => (2, 31),
            Fold::Optional => return Estimate::costing(range.cost + range.cost + body.cost + Saturating(13)),
            Fold::FlatOptional => return Estimate::costing(range.cost + range.cost + body.cost + Saturating(12)),
        };
        let turns = range.size() * (filter + body.cost + Saturating(each));
        let looped = Estimate::costing(range.cost + turns + Saturating(once));
        match written.fold {
            _ if !self.sizes.features.has(Gate::CelMacroResultSize) => looped,
            Fold::List => Estimate { element_size: Some(body.size()), ..looped.sized(range.size()) },
            Fold::Map | Fold::MergedMaps => looped.sized(range.size()),
            Fold::Sorted => {
                let sorted = functions::sorting(range.size(), self.type_of(written.body));
                Estimate { cost: looped.cost + sorted.cost, ..sorted }
            }
            _ => looped,
        }
    }
}

fn literal(size: usize) -> Estimate {
    Estimate::default().sized(Saturating(size as u64))
}

fn is_scalar(of: &Type<'_>) -> bool {
    matches!(of, Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp)
}
