//! An expression after checking, with its names resolved.

use super::constant::Constant;
use super::library::Overload;
use crate::format::pattern::Pattern;

#[derive(Debug)]
pub(super) enum Expr {
    Constant(Constant),
    /// A loop's variable, counted from the outermost.
    Local(usize),
    Global(Box<str>),
    /// `variables.NAME`.
    Lazy(Box<str>),
    /// It type-checks, but its value needs what the text names.
    Unavailable(&'static str),
    /// `a.b` or `a[b]`.
    Access(Box<[Expr; 2]>, Access),
    /// A chain of `||`, where `true` is decisive, or of `&&`.
    Logic {
        decisive: bool,
        terms: Box<[Expr]>,
    },
    Conditional(Box<[Expr; 3]>),
    /// `a.or(b)` and `a.orValue(b)`, which evaluate `b` only if `a` is empty.
    Fallback {
        operands: Box<[Expr; 2]>,
        unwraps: bool,
    },
    Call(Box<Call>),
    List(Box<[Element]>),
    Map(Box<[(Expr, Element)]>),
    Loop(Box<Loop>),
    /// `cel.bind`: a value, and the expression that has it as a local.
    Bind(Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Required,
    /// With `?`.
    Optional,
    /// Inside `has`.
    Presence,
}

#[derive(Debug)]
pub(super) struct Call {
    /// Those that the static types allow. The values pick one.
    pub overloads: Vec<&'static Overload>,
    /// The receiver comes first.
    pub arguments: Vec<Expr>,
    /// The second argument, where that is a constant pattern.
    pub pattern: Option<Pattern>,
}

#[derive(Debug)]
pub(super) struct Element {
    pub value: Expr,
    /// Written with `?`: an optional that is left out if empty.
    pub is_optional: bool,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub fold: Fold,
    pub range: Expr,
    /// Binds an index or key, and a value.
    pub is_paired: bool,
    pub filter: Option<Expr>,
    pub body: Expr,
}

/// What a loop makes of its body's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fold {
    All,
    Exists,
    ExistsOne,
    List,
    Map,
    MergedMaps,
    Sorted,
    /// `optMap` and `optFlatMap`, which loop over an optional.
    Optional,
    FlatOptional,
}
