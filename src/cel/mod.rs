//! The Common Expression Language as Kubernetes has it.
//!
//! An [`Environment`] declares variables and compiles an expression to a [`Program`], which is evaluated against
//! [`Bindings`] within a [`Budget`]. Values read the document tree in place.

mod check;
mod compile;
mod constant;
mod cost;
mod declared;
mod environment;
mod evaluate;
mod expr;
mod extension;
mod failure;
mod library;
mod macros;
mod parse;
mod program;
mod schema;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub(crate) use crate::budget::Budget;
pub(crate) use check::Typed;
pub(crate) use cost::{Bound, Sizes};
pub(crate) use environment::Environment;
pub(crate) use failure::{CompileError, Failure};
pub(crate) use parse::parse;
pub(crate) use program::{Bindings, Program};
pub(crate) use schema::is_reserved;
pub(crate) use types::Type;
pub(crate) use value::Value;
