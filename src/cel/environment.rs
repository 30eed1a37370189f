//! What an expression may refer to.

use foldhash::HashMap;

use super::{CompileError, Program, Type, check, parse};
use crate::version::KubernetesVersion;

/// Functions and syntax that only some expressions have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extension {
    /// `cel.bind`.
    Bind,
    /// `Object{…}`, `JSONPatch{…}` and `jsonpatch.escapeKey`.
    Patches,
    /// Semantic versions, before every expression had them.
    Semver,
}

/// One of `variables`.
#[derive(Clone)]
pub(super) struct Definition<'m> {
    pub result: Type<'m>,
    pub depth: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Environment<'m> {
    /// The server whose limits apply, if any does.
    pub(super) version: Option<KubernetesVersion>,
    pub(super) variables: Vec<(&'m str, Type<'m>)>,
    pub(super) definitions: HashMap<&'m str, Definition<'m>>,
    extensions: &'static [Extension],
}

impl<'m> Environment<'m> {
    /// The functions that a server of this version allows in a new expression.
    pub fn new(version: KubernetesVersion) -> Self {
        Self { version: Some(version), ..Self::default() }
    }

    /// Every function, and literals of mixed types: for expressions that are already stored or that no server sees.
    pub fn complete() -> Self {
        Self { extensions: &[Extension::Bind], ..Self::default() }
    }

    pub fn variable(mut self, name: &'m str, of: Type<'m>) -> Self {
        self.variables.push((name, of));
        self
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.variables.retain(|(name, _)| *name != variable);
        self
    }

    /// Allows any `variables.NAME`, for when it is not known which are defined.
    pub fn with_any_variables(mut self) -> Self {
        self.definitions = HashMap::default();
        self.without("variables").variable("variables", Type::Dyn)
    }

    /// Declares `object`, `oldObject`, `request` and `namespaceObject`.
    pub fn admission(self) -> Self {
        self.variable("object", Type::Dyn)
            .variable("oldObject", Type::Dyn)
            .variable("request", Type::Named("AdmissionRequest"))
            .variable("namespaceObject", Type::Named("Namespace"))
    }

    /// Declares `authorizer`, which needs no binding and evaluates to `Failure::Unsupported`.
    pub fn authorizer(self) -> Self {
        self.variable("authorizer", Type::Named("Authorizer"))
    }

    /// Allows the patches that a mutation builds.
    pub fn patches(self) -> Self {
        Self { extensions: &[Extension::Patches], ..self }
    }

    /// Declares `device`, with the functions of a device selector.
    pub fn device(self) -> Self {
        Self { extensions: &[Extension::Bind, Extension::Semver], ..self }.variable("device", Type::Named("Device"))
    }

    /// Compiles `variables.NAME`, and declares it for later expressions, even if it is faulty.
    pub fn define(&mut self, name: &'m str, source: &str) -> Result<Program, CompileError> {
        let checked = self.check(source);
        let definition = match &checked {
            Ok((program, result)) => Definition { result: plain(result), depth: program.depth },
            Err(_) => Definition { result: Type::Dyn, depth: 0 },
        };
        // Of two with one name, the first is evaluated, so its depth must still count.
        let depth = self.definitions.get(name).map_or(0, |earlier| earlier.depth).max(definition.depth);
        self.definitions.insert(name, Definition { depth, ..definition });
        Ok(checked?.0)
    }

    pub fn compile(&self, source: &str) -> Result<Program, CompileError> {
        Ok(self.check(source)?.0)
    }

    /// The result must have exactly this type, as the server demands: `dyn` is refused.
    pub fn compile_as(&self, source: &str, result: &Type<'m>) -> Result<Program, CompileError> {
        self.compile_as_any(source, std::slice::from_ref(result))
    }

    /// The result must have one of these types. A message names the first.
    pub fn compile_as_any(&self, source: &str, allowed: &[Type<'m>]) -> Result<Program, CompileError> {
        let (program, result) = self.check(source)?;
        let Some(wanted) = allowed.first().filter(|_| !allowed.contains(&result)) else { return Ok(program) };
        let help = (result == Type::Dyn && matches!(wanted, Type::Bool | Type::String))
            .then(|| format!("its type must be known in advance: wrap it in `{wanted}(…)`"));
        Err(CompileError::new(format!("its result is `{result}`, and must be `{wanted}`")).with_help(help))
    }

    fn check(&self, source: &str) -> Result<(Program, Type<'m>), CompileError> {
        check::check(self, &parse::parse(source)?)
    }

    /// Whether what servers allow from 1.`minor` on is allowed here.
    pub(super) fn reaches(&self, minor: u32) -> bool {
        self.version.is_none_or(|version| version.minor() >= minor)
    }

    pub(super) fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(&extension)
    }
}

/// What the server remembers of a variable's type: scalars, lists and maps.
fn plain<'m>(result: &Type<'m>) -> Type<'m> {
    match result {
        Type::Optional(_) | Type::Named(_) | Type::Object(_) | Type::Meta => Type::Dyn,
        _ => result.map_parts(plain),
    }
}
