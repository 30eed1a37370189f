//! Variables and fields.

use cel::common::ast::{self, IdedExpr, SelectExpr};

use super::{Checked, TypeChecker};
use crate::cel::constant::Constant;
use crate::cel::expr::{Access, Expr};
use crate::cel::macros::bare_name;
use crate::cel::{CompileError, Type, declared, schema};
use crate::wording::{self, did_you_mean, quote};

const TYPE_NAMES: &[&str] = &[
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "net.IP",
    "net.CIDR",
];

const AUTHORIZER: Expr = Expr::Unavailable("the cluster's authorizer");

/// From this release on, a field named like a reserved word needs no escape.
const BARE_RESERVED_WORDS: u32 = 32;

const SHARED_DEVICES: u32 = 35;

const MOST_NAMES: usize = 300;
const LONGEST_NAME: usize = 256;

fn type_name<'m>(name: &str) -> Option<(Expr, Type<'m>)> {
    TYPE_NAMES.iter().find(|known| **known == name).map(|name| (Expr::Constant(Constant::Type(name)), Type::Meta))
}

impl<'c, 'm> TypeChecker<'c, 'm> {
    pub(super) fn identifier(&mut self, written: &str) -> Checked<'m> {
        if let Some(index) = self.local(written) {
            return Ok((Expr::Local(index), self.locals[index].1.clone()));
        }
        let name = written.trim_start_matches('.');
        match self.environment.variables.iter().rfind(|(variable, _)| *variable == name) {
            Some((_, of @ Type::Named("Authorizer"))) => Ok((AUTHORIZER, of.clone())),
            Some((_, of)) => {
                if !self.globals.iter().any(|global| **global == *name) {
                    self.globals.push(name.into());
                }
                Ok((Expr::Global(name.into()), of.clone()))
            }
            None if self.is_definitions(name) => Ok((Expr::Unavailable("`variables` as a whole"), Type::Dyn)),
            None => type_name(name).ok_or_else(|| self.undeclared(name)),
        }
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|(local, _)| *local == name)
    }

    fn is_definitions(&self, name: &str) -> bool {
        name == "variables" && self.local(name).is_none() && !self.environment.definitions.is_empty()
    }

    fn undeclared(&self, name: &str) -> CompileError {
        let globals = self.environment.variables.iter().map(|(name, _)| *name);
        let help = did_you_mean(name, globals.clone().chain(self.locals.iter().map(|(name, _)| *name)))
            .unwrap_or_else(|| format!("it can use {}", wording::list(globals, "and")));
        CompileError::new(format!("there is no variable {}", quote(name))).with_help(Some(help))
    }

    pub(super) fn select(&mut self, select: &'c SelectExpr) -> Checked<'m> {
        let access = if select.test { Access::Presence } else { Access::Required };
        self.qualified_type(select).map_or_else(|| self.field(&select.operand, &select.field, access), Ok)
    }

    fn qualified_type(&self, select: &SelectExpr) -> Option<(Expr, Type<'m>)> {
        let package = match &select.operand.expr {
            ast::Expr::Ident(name) if name == "net" && self.local(name).is_none() => "net",
            ast::Expr::Select(inner) if inner.field == "protobuf" && bare_name(&inner.operand) == Some("google") => {
                "google.protobuf"
            }
            _ => return None,
        };
        type_name(&format!("{package}.{}", select.field))
    }

    pub(super) fn field(&mut self, operand: &'c IdedExpr, name: &str, access: Access) -> Checked<'m> {
        if bare_name(operand).is_some_and(|operand| self.is_definitions(operand)) {
            return self.definition(name, access);
        }
        let (container, of) = self.check(operand)?;
        let result = match (&of, access) {
            (_, Access::Presence) => self.field_type(&of, name).map(|_| Type::Bool),
            (Type::Optional(_), _) | (_, Access::Optional) => self.field_type(&of, name).map(Type::optional),
            (_, Access::Required) => self.field_type(&of, name),
        };
        Ok((Expr::Access([container, Expr::Constant(Constant::String(name.into()))].into(), access), result?))
    }

    fn field_type(&self, container: &Type<'m>, name: &str) -> Result<Type<'m>, CompileError> {
        let container = if let Type::Optional(inner) = container { inner } else { container };
        let found = match container {
            _ if container.is_open() => Some(Type::Dyn),
            Type::Named("Device")
                if name == "allowMultipleAllocations" && !self.environment.reaches(SHARED_DEVICES) =>
            {
                None
            }
            Type::Map(entry) => Some(entry[1].clone()),
            Type::Named("Authorizer") if name == "requestResource" => Some(Type::Named("ResourceCheck")),
            Type::Object(_) if !self.environment.reaches(BARE_RESERVED_WORDS) && schema::is_reserved(name) => None,
            _ => container.field(name),
        };
        found.ok_or_else(|| no_field(container, name))
    }

    fn definition(&mut self, name: &str, access: Access) -> Checked<'m> {
        let definitions = &self.environment.definitions;
        let Some(definition) = definitions.get(name) else {
            let help = did_you_mean(name, definitions.keys().copied().take_while(|_| definitions.len() <= 200));
            return Err(
                CompileError::new(format!("`variables` has no {} before this point", quote(name))).with_help(help)
            );
        };
        self.reach(definition.depth)?;
        let (value, of) = (Expr::Lazy(name.into()), definition.result.clone());
        match access {
            Access::Required => Ok((value, of)),
            Access::Presence => Ok((Expr::Constant(Constant::Bool(true)), Type::Bool)),
            Access::Optional => self.apply("optional.of", false, vec![value], &[of]),
        }
    }
}

fn no_field(container: &Type<'_>, name: &str) -> CompileError {
    let names = container.field_names();
    let help = match schema::escape(name) {
        _ if matches!(container, Type::Object(_)) && names.iter().any(|known| known == name) => {
            Some("an expression sees only fields that have a `type`".into())
        }
        escaped if escaped != name && names.contains(&escaped) => Some(format!("write it as {}", quote(&escaped))),
        _ => did_you_mean(name, names.iter().map(String::as_str)),
    };
    let owner = if matches!(container, Type::Object(_)) { "the object".to_owned() } else { format!("`{container}`") };
    CompileError::new(format!("{owner} has no field {}", quote(name))).with_help(help)
}

impl Type<'_> {
    pub(super) fn field(&self, name: &str) -> Option<Self> {
        match self {
            Self::Object(object) => schema::field_type(*object, name),
            Self::Named(object) => declared::field_type(object, name),
            _ => None,
        }
    }

    /// As an expression spells them, and no more than are worth searching for a suggestion.
    fn field_names(&self) -> Vec<String> {
        match self {
            Self::Object(object) => {
                let names = object.fields().take(MOST_NAMES).filter(|(name, _)| name.len() <= LONGEST_NAME);
                names.map(|(name, _)| schema::escape(name)).collect()
            }
            Self::Named(object) => declared::fields(object).map(|(name, _)| name.to_owned()).collect(),
            _ => Vec::new(),
        }
    }
}
