//! Text to a program, in an environment.

use super::environment::NamedExpression;
use super::{CompileError, Environment, Program, Type, Typed, check, parse};

impl<'m> Environment<'m> {
    /// Compiles `variables.NAME`, and declares it for later expressions, even if it is faulty.
    pub fn define(&mut self, name: &'m str, source: &str) -> Result<Program, CompileError> {
        let checked = self.check(source);
        let definition = match &checked {
            Ok(Typed { program, result, .. }) => NamedExpression { result: plain(result), depth: program.depth },
            Err(_) => NamedExpression { result: Type::Dyn, depth: 0 },
        };
        // Of two with one name, the first is evaluated, so its depth must still count.
        let depth = self.definitions.get(name).map_or(0, |earlier| earlier.depth).max(definition.depth);
        self.definitions.insert(name, NamedExpression { depth, ..definition });
        Ok(checked?.program)
    }

    pub fn compile(&self, source: &str) -> Result<Program, CompileError> {
        Ok(self.check(source)?.program)
    }

    /// The result must have exactly one of these types, as the server demands. A message names the first.
    pub fn compile_as_any(&self, source: &str, allowed: &[Type<'m>]) -> Result<Program, CompileError> {
        Ok(self.check_as_any(source, allowed)?.program)
    }

    /// As `compile_as_any`, with what an estimate of the cost needs.
    pub fn check_as_any(&self, source: &str, allowed: &[Type<'m>]) -> Result<Typed<'m>, CompileError> {
        let typed = self.check(source)?;
        let result = &typed.result;
        let Some(wanted) = allowed.first().filter(|_| !allowed.contains(result)) else { return Ok(typed) };
        let help = (*result == Type::Dyn && matches!(wanted, Type::Bool | Type::String))
            .then(|| format!("its type must be known in advance: wrap it in `{wanted}(…)`"));
        Err(CompileError::new(format!("its result is `{result}`, and must be `{wanted}`")).with_help(help))
    }

    fn check(&self, source: &str) -> Result<Typed<'m>, CompileError> {
        check::check(self, parse::parse(source)?)
    }
}

/// What the server remembers of a variable's type: scalars, lists and maps.
fn plain<'m>(result: &Type<'m>) -> Type<'m> {
    match result {
        Type::Optional(_) | Type::Named(_) | Type::Object(_) | Type::Meta => Type::Dyn,
        _ => result.map_parts(plain),
    }
}
