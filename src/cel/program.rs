//! A compiled expression, and the values that it runs on.

use std::cell::OnceCell;

use super::expr::Expr;
use super::{Budget, Failure, Value};

#[derive(Debug)]
pub(crate) struct Program {
    pub(super) root: Expr,
    pub(super) globals: Vec<Box<str>>,
    /// How deep evaluation recurses, the `variables` that it reads included.
    pub(super) depth: usize,
}

impl Program {
    /// Whether the expression names this declared variable.
    pub fn uses(&self, variable: &str) -> bool {
        self.globals.iter().any(|global| **global == *variable)
    }
}

pub(super) struct Lazy<'a> {
    name: &'a str,
    pub program: &'a Program,
    pub value: OnceCell<Result<Value<'a>, Failure>>,
}

#[derive(Default)]
pub(crate) struct Bindings<'a> {
    globals: Vec<(&'a str, Value<'a>)>,
    lazies: Vec<Lazy<'a>>,
}

impl<'a> Bindings<'a> {
    pub fn with(mut self, name: &'a str, value: Value<'a>) -> Self {
        self.globals.push((name, value));
        self
    }

    /// `variables.NAME`, evaluated at most once, on first use. Of two with one name, the first counts.
    pub fn with_lazy(mut self, name: &'a str, program: &'a Program) -> Self {
        self.lazies.push(Lazy { name, program, value: OnceCell::new() });
        self
    }

    pub(super) fn global(&self, name: &str) -> Result<&Value<'a>, Failure> {
        let bound = self.globals.iter().rfind(|(global, _)| *global == name);
        bound.ok_or_else(|| Failure::needs(&format!("`{name}`")))?.1.known()
    }

    pub(super) fn lazy(&self, name: &str, budget: &Budget) -> Result<&Lazy<'a>, Failure> {
        budget.spend(self.lazies.len() / 16)?;
        let lazy = self.lazies.iter().find(|lazy| lazy.name == name);
        lazy.ok_or_else(|| Failure::needs(&format!("`variables.{name}`")))
    }
}
