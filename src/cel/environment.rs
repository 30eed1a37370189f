//! What an expression may refer to.

use foldhash::HashMap;

use super::Type;
use super::extension::Extension;
use crate::version::KubernetesVersion;

/// One of `variables`.
#[derive(Clone)]
pub(super) struct NamedExpression<'m> {
    pub result: Type<'m>,
    pub depth: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Environment<'m> {
    /// The server whose limits apply, if any does.
    pub(super) version: Option<KubernetesVersion>,
    pub(super) variables: Vec<(&'m str, Type<'m>)>,
    pub(super) definitions: HashMap<&'m str, NamedExpression<'m>>,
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

    /// Whether what servers allow from 1.`minor` on is allowed here.
    pub(super) fn reaches(&self, minor: u32) -> bool {
        self.version.is_none_or(|version| version.minor() >= minor)
    }

    pub(super) fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(&extension)
    }
}
