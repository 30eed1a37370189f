//! Operators and functions.

use cel::common::ast::{self, CallExpr, IdedExpr, LiteralValue, operators};

use super::{Checked, TypeChecker, constants, too_new};
use crate::cel::expr::{Access, Call, Expr};
use crate::cel::library::{self, Overload};
use crate::cel::macros::bare_name;
use crate::cel::{CompileError, Type};
use crate::wording::{self, did_you_mean, quote};

impl<'c, 'm> TypeChecker<'c, 'm> {
    pub(super) fn call(&mut self, call: &'c CallExpr) -> Checked<'m> {
        match (call.func_name.trim_start_matches('.'), call.target.as_deref(), call.args.as_slice()) {
            (operators::LOGICAL_AND, None, terms) => self.logic(false, terms),
            (operators::LOGICAL_OR, None, terms) => self.logic(true, terms),
            (
                operators::OPT_SELECT,
                None,
                [operand, IdedExpr { expr: ast::Expr::Literal(LiteralValue::String(name)), .. }],
            ) => self.field(operand, name.inner(), Access::Optional),
            (name, None, arguments) => self.function(name, None, arguments),
            (name, Some(receiver), arguments) => {
                self.called_macro(call).unwrap_or_else(|| self.method(name, receiver, arguments))
            }
        }
    }

    fn logic(&mut self, decisive: bool, terms: &'c [IdedExpr]) -> Checked<'m> {
        let mut checked = Vec::with_capacity(terms.len());
        for term in terms {
            checked.push(self.condition(term)?);
        }
        Ok((Expr::Logic { decisive, terms: checked.into() }, Type::Bool))
    }

    fn method(&mut self, name: &str, receiver: &'c IdedExpr, arguments: &'c [IdedExpr]) -> Checked<'m> {
        match bare_name(receiver).and_then(|namespace| library::qualified(namespace, name)) {
            Some(qualified) => self.function(qualified, None, arguments),
            None => self.function(name, Some(receiver), arguments),
        }
    }

    fn function(&mut self, name: &str, receiver: Option<&'c IdedExpr>, arguments: &'c [IdedExpr]) -> Checked<'m> {
        let outer = self.allows_mixed_literals;
        self.allows_mixed_literals |= name == "format";
        let (mut exprs, mut types) = (Vec::new(), Vec::new());
        for argument in receiver.into_iter().chain(arguments) {
            let (expr, of) = self.check(argument)?;
            exprs.push(expr);
            types.push(of);
        }
        self.allows_mixed_literals = outer;
        self.apply(name, receiver.is_some(), exprs, &types)
    }

    /// Picks the overloads that take these types. Where their results differ, the result is `dyn`.
    pub(super) fn apply(
        &mut self,
        name: &str,
        is_method: bool,
        arguments: Vec<Expr>,
        types: &[Type<'m>],
    ) -> Checked<'m> {
        let (mut overloads, mut result) = (Vec::new(), None);
        for overload in library::overloads(name) {
            if overload.is_method != is_method || overload.parameters.len() != types.len() || !self.has(overload) {
                continue;
            }
            if let Some(its) = self.inference.apply(&overload.parameters, &overload.result, types) {
                result = Some(if result.is_none_or(|earlier| earlier == its) { its } else { Type::Dyn });
                overloads.push(overload);
            }
        }
        let result = result.ok_or_else(|| self.no_overload(name, is_method, types))?;
        let mut call = Call { overloads, arguments, pattern: None };
        constants::check(self.environment, name, &mut call, types)?;
        Ok((specialise(name, call), result))
    }

    fn has(&self, overload: &Overload) -> bool {
        self.environment.reaches(overload.since) || overload.extension.is_some_and(|it| self.environment.has(it))
    }

    fn no_overload(&self, name: &str, is_method: bool, types: &[Type<'m>]) -> CompileError {
        let all = library::overloads(name);
        let Some(oldest) = all.iter().map(|overload| overload.since).min().filter(|since| *since != library::NEVER)
        else {
            let help = did_you_mean(name, library::names());
            return CompileError::new(format!("there is no function {}", quote(name))).with_help(help);
        };
        if !all.iter().any(|overload| self.has(overload)) {
            return too_new(name, oldest);
        }
        let found = types.iter().map(|of| self.inference.resolve(of).to_string());
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            let found: Vec<_> = found.collect();
            let help =
                (found.len() == 2 && types.contains(&Type::Null)).then(|| "test for a field with `has(…)`".to_owned());
            let operator = name.replace(['_', '@'], "");
            let operands = if found.len() == 3 && found[0] == "bool" { &found[1..] } else { &found };
            return CompileError::new(format!("`{operator}` does not work on {}", wording::list(operands, "and")))
                .with_help(help);
        }
        let shown = |is_method: bool, mut types: Vec<String>| {
            let receiver = if is_method && !types.is_empty() { types.remove(0) + "." } else { String::new() };
            format!("{receiver}{name}({})", types.join(", "))
        };
        let forms = all.iter().map(|it| shown(it.is_method, it.parameters.iter().map(Type::to_string).collect()));
        let help = (all.len() <= 4).then(|| format!("there is {}", wording::list(forms, "and")));
        CompileError::new(format!("there is no {}", quote(&shown(is_method, found.collect())))).with_help(help)
    }
}

/// Some calls do not simply evaluate all their arguments and apply a function.
fn specialise(name: &str, mut call: Call) -> Expr {
    fn operands<const N: usize>(call: &mut Call) -> Option<Box<[Expr; N]>> {
        (call.arguments.len() == N).then(|| std::mem::take(&mut call.arguments).try_into().ok())?
    }
    let special = match name {
        operators::CONDITIONAL => operands(&mut call).map(Expr::Conditional),
        operators::INDEX => operands(&mut call).map(|operands| Expr::Access(operands, Access::Required)),
        operators::OPT_INDEX => operands(&mut call).map(|operands| Expr::Access(operands, Access::Optional)),
        "or" | "orValue" => operands(&mut call).map(|operands| Expr::Fallback { operands, unwraps: name == "orValue" }),
        _ => None,
    };
    special.unwrap_or_else(|| Expr::Call(call.into()))
}
