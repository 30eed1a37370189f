//! Strings and numbers: what the server's decoder asks of them, and what a schema's keywords do.

use super::{Extent, Visit, Walker, custom_example, name_of};
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, Rule, rules};
use crate::format::quantity::Quantity;
use crate::format::{self, Flaw};
use crate::gate::Gate;
use crate::model::{Bound, Codec, Dialect, Keywords, Shape};
use crate::repair;
use crate::wording::{count, quote};

rules! {
    /// A quantity is a number with an optional unit: `m` for thousandths, `k`, `M`, `G`, `T`, `P` and `E` for
    /// powers of 1000, or `Ki`, `Mi`, `Gi`, `Ti`, `Pi` and `Ei` for powers of 1024.
    QUANTITY_FORMAT = Error("quantity-format", 1,
        "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team}\nspec:\n  hard: {memory: 4GB}\n");
    /// A time is written as in RFC 3339, such as `2025-01-31T09:30:00Z`. Those of a Lease and an Event's
    /// `eventTime` need exactly six decimal places.
    TIME_FORMAT = Error("time-format", 1,
        "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: leader}\nspec:\n  renewTime: 2025-01-31\n");
    /// A field of bytes holds padded base64. A Secret takes plain text under `stringData`.
    BASE64_FORMAT = Error("base64-format", 1,
        "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\ndata:\n  user: admin\n");
    /// Most integers in Kubernetes have 32 bits, so they end at 2147483647.
    INTEGER_OVERFLOW = Error("integer-overflow", 1,
        "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: leader}\nspec:\n  leaseTransitions: 4294967296\n");
    /// A string must match its schema's `pattern`.
    SCHEMA_PATTERN = Error("schema-pattern", 1, custom_example!("{type: string, pattern: '^v[0-9]+$'}", "latest"));
    /// A string must be in its schema's `format`, if that is one that Kubernetes knows.
    SCHEMA_FORMAT = Error("schema-format", 1, custom_example!("{type: string, format: ipv4}", "10.0.0.300"));
    /// A string must have from `minLength` to `maxLength` characters.
    SCHEMA_LENGTH = Error("schema-length", 1, custom_example!("{type: string, maxLength: 3}", "abcd"));
    /// A number must keep to its schema's `minimum`, `maximum` and `multipleOf`.
    SCHEMA_RANGE = Error("schema-range", 1, custom_example!("{type: integer, minimum: 1}", "0"));
}

/// Up to here, a float holds every integer.
const LARGEST_EXACT: f64 = ((1_u64 << 53) - 1) as f64;

impl<'a> Walker<'_, 'a> {
    #[inline]
    pub(super) fn scalar(&mut self, visit: &Visit<'_, 'a>) {
        let Visit { node, expected, .. } = *visit;
        match (node.kind(), expected.codec()) {
            (ValueKind::String, Codec::Plain) if expected.shape() == Shape::Quantity => {
                self.conform(node, Quantity::parse(node.text().trim_matches(' ')), &QUANTITY_FORMAT);
            }
            (ValueKind::String, Codec::Bytes) => self.base64(node),
            (ValueKind::String, Codec::Time) => self.conform(node, format::time::rfc3339(node.text()), &TIME_FORMAT),
            (ValueKind::String, Codec::MicroTime) => {
                self.conform(node, format::time::rfc3339_micro(node.text()), &TIME_FORMAT);
            }
            (ValueKind::Integer, Codec::Int32) => self.int32(node),
            _ => {}
        }
        match (node.kind(), expected.keywords().filter(|_| self.extent == Extent::Whole)) {
            (ValueKind::String, Some(keywords)) => self.string(node, keywords),
            (ValueKind::Integer | ValueKind::Number, Some(keywords)) => self.number(node, keywords),
            _ => {}
        }
    }

    #[inline]
    fn conform<T>(&mut self, node: Node<'_>, parsed: Result<T, Flaw>, rule: &'static Rule) {
        if let Err(Flaw { expected, reason, help }) = parsed {
            let message = || format!("{} is not {expected}: {reason}", node.shown());
            let fix = || match rule.id {
                id if id == QUANTITY_FORMAT.id => repair::quantity_unit(node),
                id if id == BASE64_FORMAT.id && node.is_secret() => repair::encode_base64(node),
                _ => None,
            };
            self.reject(node, || Finding { help, ..Finding::new(rule, message()).with_fix(fix()) });
        }
    }

    fn base64(&mut self, node: Node<'_>) {
        let help = |flaw: Flaw| match node.is_secret() {
            true => flaw.with_help("encode it with `base64`, or put the plain text under `stringData`"),
            false => flaw,
        };
        self.conform(node, format::bytes::check(node.text()).map_err(help), &BASE64_FORMAT);
    }

    fn int32(&mut self, node: Node<'_>) {
        if node.as_i64().is_some_and(|number| i32::try_from(number).is_err()) {
            self.must_be(node, &INTEGER_OVERFLOW, || format!("from {} to {}", i32::MIN, i32::MAX));
        }
    }

    fn string(&mut self, node: Node<'_>, keywords: &Keywords) {
        let text = node.text();
        if keywords.min_length.is_some() || keywords.max_length.is_some() {
            let limits = (keywords.min_length, keywords.max_length);
            self.size(node, text.chars().count(), limits, "character", &SCHEMA_LENGTH);
        }
        if let Some(pattern) = &keywords.pattern
            && self.search(pattern, text, node) == Some(false)
        {
            self.reject_but_keep(node, || {
                let message = format!("{} does not have the form that {} needs", node.shown(), name_of(node));
                Finding::new(&SCHEMA_PATTERN, message)
                    .with_help(format!("its schema gives the pattern {}", quote(pattern.source())))
            });
        }
        match (self.dialect, keywords.format.as_deref()) {
            (Dialect::CloudFormation, _) | (_, None) => {}
            (Dialect::OpenApi | Dialect::Swagger12, Some("byte")) => self.base64(node),
            (_, Some(name)) if !format::openapi::is_enforced(name, self.scope.features().has(Gate::NameFormats)) => {}
            (_, Some(name)) => self.conform(node, format::openapi::check(name, text), &SCHEMA_FORMAT),
        }
    }

    fn number(&mut self, node: Node<'_>, keywords: &Keywords) {
        let Some(number) = node.as_f64() else { return };
        // The server cuts the fraction off a limit before it compares an integer with it.
        let cuts = self.dialect == Dialect::Crd && node.kind() == ValueKind::Integer;
        let as_compared = |limit: f64| if cuts { limit.trunc() } else { limit };
        let breaks = |bound: &Bound, is_beyond: fn(&f64, &f64) -> bool| {
            let limit = as_compared(bound.limit);
            is_beyond(&number, &limit) || (bound.is_exclusive && number == limit)
        };
        if let Some(Bound { limit, is_exclusive }) = keywords.minimum.filter(|bound| breaks(bound, f64::lt)) {
            let what = || if is_exclusive { format!("more than {limit}") } else { format!("{limit} or more") };
            self.must_be(node, &SCHEMA_RANGE, what);
        }
        if let Some(Bound { limit, is_exclusive }) = keywords.maximum.filter(|bound| breaks(bound, f64::gt)) {
            let what = || if is_exclusive { format!("less than {limit}") } else { format!("{limit} or less") };
            self.must_be(node, &SCHEMA_RANGE, what);
        }
        match keywords.multiple_of.map(as_compared) {
            Some(factor) if factor <= 0.0 && self.dialect == Dialect::Crd => self.reject(node, || {
                let message = format!("the server refuses {} because its `multipleOf` is less than 1", node.shown());
                Finding::new(&SCHEMA_RANGE, message).with_help("remove `multipleOf` from the CRD")
            }),
            Some(factor) if factor > 0.0 && !is_multiple(node, number, factor) => {
                self.must_be(node, &SCHEMA_RANGE, || format!("a multiple of {factor}"));
            }
            Some(factor) if self.dialect == Dialect::Crd && !cuts && (number / factor).abs() > LARGEST_EXACT => {
                self.must_be(node, &SCHEMA_RANGE, || format!("less than 2^53 times its `multipleOf`, {factor}"));
            }
            _ => {}
        }
        let formats_limit_numbers = match self.dialect {
            Dialect::Crd | Dialect::JsonSchema => self.scope.features().has(Gate::NumberFormats),
            dialect => dialect != Dialect::CloudFormation,
        };
        match keywords.format.as_deref().filter(|_| formats_limit_numbers) {
            Some("int32") => self.int32(node),
            Some("float") if number.abs() > f32::MAX.into() => {
                self.must_be(node, &SCHEMA_RANGE, || "within the range of a 32-bit float".to_owned());
            }
            _ => {}
        }
    }

    fn must_be(&mut self, node: Node<'_>, rule: &'static Rule, what: impl FnOnce() -> String) {
        self.reject_but_keep(node, || {
            Finding::new(rule, format!("{} must be {}, not {}", name_of(node), what(), node.shown()))
        });
    }

    /// `node` has `size` of `unit`, which must lie within the limits.
    pub(super) fn size(
        &mut self,
        node: Node<'_>,
        size: usize,
        (least, most): (Option<i64>, Option<i64>),
        unit: &str,
        rule: &'static Rule,
    ) {
        let (verdict, limit) = match (least, most) {
            (Some(least), _) if (size as i64) < least => ("it needs at least", least),
            (_, Some(most)) if size as i64 > most => ("the limit is", most),
            _ => return,
        };
        let finding =
            || Finding::new(rule, format!("{} has {}, and {verdict} {limit}", name_of(node), count(size, unit)));
        // The server runs no rule on what is too large, since the estimate of its cost would not hold.
        if (size as i64) < limit { self.reject_but_keep(node, finding) } else { self.reject(node, finding) }
    }
}

fn is_multiple(node: Node<'_>, number: f64, factor: f64) -> bool {
    if let Some(whole) = node.as_i64().filter(|_| factor.fract() == 0.0) {
        return whole % factor as i64 == 0;
    }
    let quotient = number / factor;
    (quotient - quotient.round()).abs() <= quotient.abs() * 1e-9
}
