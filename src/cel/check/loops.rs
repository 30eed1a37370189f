//! The macros that bind variables: `all`, `map` and their kin.

use cel::common::ast::{CallExpr, ComprehensionExpr, IdedExpr};

use super::{Checked, TypeChecker, too_new};
use crate::cel::expr::{Expr, Fold, Loop};
use crate::cel::extension::Extension;
use crate::cel::macros::{Macro, bare_name, variable};
use crate::cel::{CompileError, Type};

impl<'c, 'm> TypeChecker<'c, 'm> {
    pub(super) fn expanded_loop(&mut self, expanded: &'c ComprehensionExpr) -> Checked<'m> {
        self.looped(
            &Macro::expanded(expanded).ok_or_else(|| CompileError::limit("it has a macro that is not supported"))?,
        )
    }

    /// `None` if the call is no macro.
    pub(super) fn called_macro(&mut self, call: &'c CallExpr) -> Option<Checked<'m>> {
        if let (Some("cel"), "bind", [name, value, body]) =
            (call.target.as_deref().and_then(bare_name), call.func_name.as_str(), call.args.as_slice())
        {
            return Some(self.bind(name, value, body));
        }
        let (written, since) = Macro::called(call)?;
        if !self.environment.reaches(since) {
            let arguments = if call.args.len() > 2 { "k, v, …" } else { "…" };
            return Some(Err(too_new(&format!("{}({arguments})", call.func_name), since)));
        }
        Some(written.and_then(|written| self.looped(&written)))
    }

    fn looped(&mut self, written: &Macro<'c>) -> Checked<'m> {
        let (range, range_type) = self.check(written.range)?;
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

    fn variable_types(&mut self, range: &Type<'m>, written: &Macro<'c>) -> Result<(Type<'m>, Type<'m>), CompileError> {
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
