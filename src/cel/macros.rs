//! Reading the macros that bind variables, `all`, `map` and their kin, from a syntax tree.

use cel::common::ast::{self, CallExpr, ComprehensionExpr, IdedExpr, operators};

use super::CompileError;
use super::expr::Fold;
use super::library::LIST_EXTENSIONS;

/// The first release that allows two variables in a new expression.
const PAIRED_LOOPS: u32 = 33;

pub(super) struct Macro<'c> {
    pub fold: Fold,
    pub range: &'c IdedExpr,
    pub first: &'c str,
    pub second: Option<&'c str>,
    pub filter: Option<&'c IdedExpr>,
    pub body: &'c IdedExpr,
}

impl<'c> Macro<'c> {
    /// The parser expands the standard macros into a fold over an accumulator. This reads the macro back from its step.
    pub fn expanded(expanded: &'c ComprehensionExpr) -> Option<Self> {
        let (filter, step) = match operation(&expanded.loop_step)? {
            (operators::CONDITIONAL, [filter, step, _]) => (Some(filter), operation(step)?),
            step => (None, step),
        };
        let (fold, filter, body) = match step {
            (operators::LOGICAL_AND, [_, body]) => (Fold::All, None, body),
            (operators::LOGICAL_OR, [_, body]) => (Fold::Exists, None, body),
            (_, [_, IdedExpr { expr: ast::Expr::List(added), .. }]) => (Fold::List, filter, added.elements.first()?),
            _ => (Fold::ExistsOne, None, filter?),
        };
        Some(Self { fold, range: &expanded.iter_range, first: &expanded.iter_var, second: None, filter, body })
    }

    /// A macro that the parser leaves as a call, and the first release that allows it. `None` if this is none of them.
    pub fn called(call: &'c CallExpr) -> Option<(Result<Self, CompileError>, u32)> {
        let (fold, since) = match (call.func_name.as_str(), call.args.len()) {
            ("optMap", 2) => (Fold::Optional, 0),
            ("optFlatMap", 2) => (Fold::FlatOptional, 0),
            ("sortBy", 2) => (Fold::Sorted, LIST_EXTENSIONS),
            ("all", 3) => (Fold::All, PAIRED_LOOPS),
            ("exists", 3) => (Fold::Exists, PAIRED_LOOPS),
            ("exists_one" | "existsOne", 3) => (Fold::ExistsOne, PAIRED_LOOPS),
            ("transformList", 3 | 4) => (Fold::List, PAIRED_LOOPS),
            ("transformMap", 3 | 4) => (Fold::Map, PAIRED_LOOPS),
            ("transformMapEntry", 3 | 4) => (Fold::MergedMaps, PAIRED_LOOPS),
            _ => return None,
        };
        let (Some(range), [first, between @ .., body]) = (call.target.as_deref(), call.args.as_slice()) else {
            return None;
        };
        let read = variable(first).and_then(|first| {
            let second = between.first().map(variable).transpose()?;
            if second == Some(first) {
                return Err(CompileError::new("a macro's two variables need different names"));
            }
            Ok(Self { fold, range, first, second, filter: between.get(1), body })
        });
        Some((read, since))
    }
}

fn operation(syntax: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
    if let ast::Expr::Call(call) = &syntax.expr { Some((&call.func_name, &call.args)) } else { None }
}

pub(super) fn bare_name(syntax: &IdedExpr) -> Option<&str> {
    if let ast::Expr::Ident(name) = &syntax.expr { Some(name) } else { None }
}

pub(super) fn variable(syntax: &IdedExpr) -> Result<&str, CompileError> {
    bare_name(syntax).ok_or_else(|| CompileError::new("a macro's variable must be a plain name"))
}
