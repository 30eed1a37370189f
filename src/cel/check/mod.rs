//! Type checking, which turns a syntax tree into a program.

mod calls;
mod constants;
mod infer;
mod literals;
mod loops;
mod names;

use cel::common::ast::{self, IdedExpr};
use foldhash::HashMap;

use super::expr::Expr;
use super::parse::{DEEPEST, too_deep};
use super::{CompileError, Environment, Program, Type};
use infer::Inference;

type Checked<'m> = Result<(Expr, Type<'m>), CompileError>;

struct TypeChecker<'c, 'm> {
    environment: &'c Environment<'m>,
    inference: Inference<'m>,
    /// The variables of the enclosing loops, outermost first.
    locals: Vec<(&'c str, Type<'m>)>,
    globals: Vec<Box<str>>,
    types: HashMap<u64, Type<'m>>,
    depth: usize,
    deepest: usize,
    /// Within a call of `format`, whose list may mix types.
    allows_mixed_literals: bool,
}

/// An expression that has passed the checker.
pub(crate) struct Typed<'m> {
    pub program: Program,
    pub(super) result: Type<'m>,
    pub(super) syntax: IdedExpr,
    /// The type of each part of `syntax`, by its id.
    pub(super) types: HashMap<u64, Type<'m>>,
}

pub(super) fn check<'m>(environment: &Environment<'m>, syntax: IdedExpr) -> Result<Typed<'m>, CompileError> {
    let mut checker = TypeChecker {
        environment,
        inference: Inference::default(),
        locals: Vec::new(),
        globals: Vec::new(),
        types: HashMap::default(),
        depth: 0,
        deepest: 0,
        allows_mixed_literals: environment.version.is_none(),
    };
    let (root, result) = checker.check(&syntax)?;
    let result = infer::settle(&checker.inference.resolve(&result));
    let TypeChecker { globals, deepest, types, .. } = checker;
    Ok(Typed { program: Program { root, globals, depth: deepest }, result, syntax, types })
}

impl<'c, 'm> TypeChecker<'c, 'm> {
    fn check(&mut self, syntax: &'c IdedExpr) -> Checked<'m> {
        self.depth += 1;
        self.reach(0)?;
        let checked = match &syntax.expr {
            ast::Expr::Literal(literal) => Ok(literals::scalar(literal)),
            ast::Expr::Ident(name) => self.identifier(name),
            ast::Expr::Select(select) => self.select(select),
            ast::Expr::Call(call) => self.call(call),
            ast::Expr::List(list) => self.list(list),
            ast::Expr::Map(map) => self.map(map),
            ast::Expr::Struct(patch) => self.patch(patch),
            ast::Expr::Comprehension(expanded) => self.expanded_loop(expanded),
            ast::Expr::Unspecified => Err(CompileError::new("it is incomplete")),
        };
        self.depth -= 1;
        let (expr, of) = checked.map(|(expr, of)| (expr, self.inference.resolve(&of)))?;
        self.types.insert(syntax.id, of.clone());
        Ok((expr, of))
    }

    /// Notes that evaluation goes `further` levels below the current one.
    fn reach(&mut self, further: usize) -> Result<(), CompileError> {
        self.deepest = self.deepest.max(self.depth + further);
        if self.deepest > DEEPEST { Err(too_deep()) } else { Ok(()) }
    }

    fn condition(&mut self, syntax: &'c IdedExpr) -> Result<Expr, CompileError> {
        let (expr, of) = self.check(syntax)?;
        self.expect(&of, &Type::Bool, "a condition")?;
        Ok(expr)
    }

    fn expect(&mut self, found: &Type<'m>, wanted: &Type<'m>, what: &str) -> Result<(), CompileError> {
        if self.inference.agree(wanted, found) {
            return Ok(());
        }
        Err(CompileError::new(format!("{what} must be `{wanted}`, not `{found}`")))
    }

    /// The type inside what must be an optional.
    fn unwrap_optional(&mut self, optional: &Type<'m>, what: &str) -> Result<Type<'m>, CompileError> {
        if let Type::Optional(inner) = optional {
            return Ok(Type::clone(inner));
        }
        self.expect(optional, &Type::optional(Type::Dyn), what)?;
        Ok(Type::Dyn)
    }
}

fn too_new(name: &str, minor: u32) -> CompileError {
    CompileError::new(format!("`{name}` needs Kubernetes 1.{minor} or later"))
}
