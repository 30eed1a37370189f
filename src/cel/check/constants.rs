//! Constant arguments, which the server checks as it compiles.

use crate::cel::constant::Constant;
use crate::cel::expr::{Call, Expr};
use crate::cel::library::{self, Arguments};
use crate::cel::{Budget, CompileError, Environment, Failure, Type, Value};
use crate::format::pattern;
use crate::wording::quote;

/// Before this release, a faulty template fails only at run time.
const CHECKED_TEMPLATES: u32 = 31;

pub(super) fn check(
    environment: &Environment<'_>,
    name: &str,
    call: &mut Call,
    types: &[Type<'_>],
) -> Result<(), CompileError> {
    match (name, call.arguments.as_slice()) {
        ("matches" | "find" | "findAll", [_, Expr::Constant(Constant::String(source)), ..]) => {
            let compiled = pattern::compile(source).map_err(|flaw| CompileError {
                is_limit: pattern::is_limit(&flaw),
                message: format!("the pattern of `{name}` is not {}: {}", flaw.expected, flaw.reason),
                help: flaw.help,
            });
            call.pattern = Some(compiled?);
            Ok(())
        }
        ("bool" | "int" | "uint" | "double" | "string" | "duration" | "timestamp", [Expr::Constant(constant)]) => {
            conversion(name, call, constant.into())
        }
        ("format", [Expr::Constant(Constant::String(template)), list]) if environment.reaches(CHECKED_TEMPLATES) => {
            let count = match list {
                Expr::List(items) if items.iter().all(|item| !item.is_optional) => items.len(),
                Expr::Constant(Constant::List(items)) => items.len(),
                _ => return Ok(()),
            };
            let item = types.last().and_then(|list| list.parts().first()).unwrap_or(&Type::Dyn);
            library::check_template(template, count, item).map_err(CompileError::new)
        }
        _ => Ok(()),
    }
}

fn conversion(name: &str, call: &Call, value: Value<'_>) -> Result<(), CompileError> {
    let shown = value.as_str().map_or("a constant".to_owned(), quote);
    match library::dispatch(&call.overloads, &Arguments { values: &[value], budget: &Budget::default(), pattern: None })
    {
        Err(Failure::Runtime(_)) => Err(CompileError::new(format!("{shown} cannot be converted to `{name}`"))),
        _ => Ok(()),
    }
}
