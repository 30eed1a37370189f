//! The macros that bind variables: `all`, `map` and their kin.

use cel::common::ast::{self, ComprehensionExpr, IdedExpr, operators};

use super::names::bare_name;
use super::{Checked, Checker, too_new};
use crate::cel::environment::Extension;
use crate::cel::expr::{Expr, Fold, Loop};
use crate::cel::library::LIST_EXTENSIONS;
use crate::cel::{CompileError, Type};

/// The first release that allows two variables in a new expression.
const PAIRED_LOOPS: u32 = 33;

struct Written<'c> {
    fold: Fold,
    first: &'c str,
    second: Option<&'c str>,
    filter: Option<&'c IdedExpr>,
    body: &'c IdedExpr,
}

fn operation(syntax: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
    if let ast::Expr::Call(call) = &syntax.expr { Some((&call.func_name, &call.args)) } else { None }
}

/// The parser expands the standard macros into a fold over an accumulator. This reads the macro back from its step.
fn recognise(expanded: &ComprehensionExpr) -> Option<Written<'_>> {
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
    Some(Written { fold, first: &expanded.iter_var, second: None, filter, body })
}

fn variable(syntax: &IdedExpr) -> Result<&str, CompileError> {
    bare_name(syntax).ok_or_else(|| CompileError::new("a macro's variable must be a plain name"))
}

impl<'c, 'm> Checker<'c, 'm> {
    pub(super) fn expanded_loop(&mut self, expanded: &'c ComprehensionExpr) -> Checked<'m> {
        let written = recognise(expanded).ok_or_else(|| CompileError::limit("it has a macro that is not supported"))?;
        self.looped(&expanded.iter_range, &written)
    }

    /// The macros that the parser leaves as calls. `None` if this is none of them.
    pub(super) fn written_loop(
        &mut self,
        name: &str,
        range: &'c IdedExpr,
        arguments: &'c [IdedExpr],
    ) -> Option<Checked<'m>> {
        let (fold, since) = match (name, arguments) {
            ("bind", [name, value, body]) if bare_name(range) == Some("cel") => {
                return Some(self.bind(name, value, body));
            }
            ("optMap", [_, _]) => (Fold::Optional, 0),
            ("optFlatMap", [_, _]) => (Fold::FlatOptional, 0),
            ("sortBy", [_, _]) => (Fold::Sorted, LIST_EXTENSIONS),
            ("all", [_, _, _]) => (Fold::All, PAIRED_LOOPS),
            ("exists", [_, _, _]) => (Fold::Exists, PAIRED_LOOPS),
            ("exists_one" | "existsOne", [_, _, _]) => (Fold::ExistsOne, PAIRED_LOOPS),
            ("transformList", [_, _, _] | [_, _, _, _]) => (Fold::List, PAIRED_LOOPS),
            ("transformMap", [_, _, _] | [_, _, _, _]) => (Fold::Map, PAIRED_LOOPS),
            ("transformMapEntry", [_, _, _] | [_, _, _, _]) => (Fold::MergedMaps, PAIRED_LOOPS),
            _ => return None,
        };
        if !self.environment.reaches(since) {
            return Some(Err(too_new(
                &format!("{name}({})", if arguments.len() > 2 { "k, v, …" } else { "…" }),
                since,
            )));
        }
        let [first, between @ .., body] = arguments else { return None };
        Some(variable(first).and_then(|first| {
            let second = between.first().map(variable).transpose()?;
            if second == Some(first) {
                return Err(CompileError::new("a macro's two variables need different names"));
            }
            self.looped(range, &Written { fold, first, second, filter: between.get(1), body })
        }))
    }

    fn looped(&mut self, range: &'c IdedExpr, written: &Written<'c>) -> Checked<'m> {
        let (range, range_type) = self.check(range)?;
        let (first, second) = self.variable_types(&range_type, written)?;
        let outer = self.locals.len();
        self.locals.push((written.first, first.clone()));
        self.locals.extend(written.second.map(|name| (name, second)));
        let filter = written.filter.map(|filter| self.condition(filter)).transpose()?;
        let (body, body_type) = self.check(written.body)?;
        self.locals.truncate(outer);
        let result = self.loop_result(written.fold, first, body_type)?;
        let is_paired = written.second.is_some();
        Ok((Expr::Loop(Loop { fold: written.fold, range, is_paired, filter, body }.into()), result))
    }

    fn variable_types(
        &mut self,
        range: &Type<'m>,
        written: &Written<'c>,
    ) -> Result<(Type<'m>, Type<'m>), CompileError> {
        Ok(match range {
            _ if matches!(written.fold, Fold::Optional | Fold::FlatOptional) => {
                (self.unwrap_optional(range, "what `optMap` or `optFlatMap` maps")?, Type::Dyn)
            }
            Type::List(item) if written.second.is_some() => (Type::Int, Type::clone(item)),
            Type::List(item) => (Type::clone(item), Type::Dyn),
            Type::Map(entry) => (entry[0].clone(), entry[1].clone()),
            _ if range.is_open() => (Type::Dyn, Type::Dyn),
            _ => return Err(CompileError::new(format!("a macro loops over a list or a map, not over `{range}`"))),
        })
    }

    fn loop_result(&mut self, fold: Fold, variable: Type<'m>, body: Type<'m>) -> Result<Type<'m>, CompileError> {
        Ok(match fold {
            Fold::All | Fold::Exists | Fold::ExistsOne => {
                self.expect(&body, &Type::Bool, "a condition").map(|()| Type::Bool)?
            }
            Fold::List => Type::list(body),
            Fold::Map => Type::map(variable, body),
            Fold::Sorted => Type::list(variable),
            Fold::Optional => Type::optional(body),
            Fold::FlatOptional => {
                self.expect(&body, &Type::optional(Type::Dyn), "the result of `optFlatMap`").map(|()| body)?
            }
            Fold::MergedMaps => {
                let any_map = Type::map(Type::Dyn, Type::Dyn);
                self.expect(&body, &any_map, "the result of `transformMapEntry`")?;
                if body.is_open() { any_map } else { body }
            }
        })
    }

    fn bind(&mut self, name: &'c IdedExpr, value: &'c IdedExpr, body: &'c IdedExpr) -> Checked<'m> {
        if !self.environment.has(Extension::Bind) {
            return Err(CompileError::new("`cel.bind` is allowed only in device selectors"));
        }
        let (value, of) = self.check(value)?;
        self.locals.push((variable(name)?, of));
        let (body, result) = self.check(body)?;
        self.locals.pop();
        Ok((Expr::Bind([value, body].into()), result))
    }
}
