//! Warnings about rules that can be used, but would check less than their author thinks.

use std::fmt;
use std::sync::Arc;

use super::RuleSet;
use super::check::{Check, Operator, Test};
use super::expression::field_chains;
use super::path::{Path, Step};
use super::selector::Selector;
use crate::document::Position;
use crate::model::{Shape, Type};
use crate::wording::{self, quote};

/// A doubt about a rule file.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RuleWarning {
    /// The name that the file was added under.
    pub file: Arc<str>,
    pub position: Position,
    pub message: String,
    pub help: Option<String>,
}

impl fmt::Display for RuleWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.position.line(), self.position.column(), self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

/// The kinds that have a model, as `(apiVersion, kind)`, and a way to get each model.
pub(crate) struct Models<'a> {
    pub kinds: &'a [(&'a str, &'a str)],
    pub root_of: &'a dyn Fn(&str, &str) -> Option<Type<'a>>,
}

impl RuleSet {
    /// The kinds that are likely misspelt, the paths that no matched kind has, and the policies that nothing binds.
    pub(crate) fn warnings(&self, models: &Models<'_>) -> Vec<RuleWarning> {
        let mut warnings = self.policies.warnings();
        for rule in &self.rules {
            let mut lint = Lint { file: &rule.origin, root: Vec::new(), warnings: &mut warnings };
            lint.selector(&rule.selector, models);
            let root = lint.root.clone();
            let parts = if rule.each.is_empty() { root } else { lint.paths(&rule.each, &root) };
            for paths in rule.projections.iter().chain([&rule.nested]) {
                lint.paths(paths, &parts);
            }
            lint.check(&rule.check, &parts);
        }
        for source in &self.sources {
            let mut lint = Lint { file: &source.origin, root: Vec::new(), warnings: &mut warnings };
            lint.selector(&source.selector, models);
            lint.paths(&source.paths, &lint.root.clone());
        }
        warnings.dedup();
        warnings
    }
}

/// The types that a value may have. With none, it may be anything.
type Types<'m> = Vec<Type<'m>>;

/// Lists of paths within each other multiply the types. Past this many, the value may be anything.
const MOST_TYPES: usize = 1000;

struct Lint<'a, 'm> {
    file: &'a Arc<str>,
    root: Types<'m>,
    warnings: &'a mut Vec<RuleWarning>,
}

impl<'m> Lint<'_, 'm> {
    fn warn(&mut self, position: Position, message: String, help: Option<String>) {
        self.warnings.push(RuleWarning { file: Arc::clone(self.file), position, message, help });
    }

    fn selector(&mut self, selector: &Selector, models: &Models<'m>) {
        let mut is_open = false;
        for kind in &selector.kinds.0 {
            let known = models.kinds.iter().filter(|(_, known)| **known == **kind);
            let admitted = known.clone().filter(|(api_version, _)| selector.api_versions.admit(api_version));
            let roots: Types<'m> =
                admitted.filter_map(|(api_version, kind)| (models.root_of)(api_version, kind)).collect();
            is_open |= roots.is_empty();
            self.root.extend(roots);
            let meant = wording::did_you_mean(kind, models.kinds.iter().map(|(_, kind)| *kind));
            if let Some(position) =
                selector.kind_position.filter(|_| known.count() == 0 && meant.is_some() && !kind.contains('*'))
            {
                self.warn(position, format!("no known kind is named {}", quote(kind)), meant);
            }
        }
        if is_open {
            self.root.clear();
        }
        if let Some(condition) = &selector.condition {
            self.check(condition, &self.root.clone());
        }
    }

    fn check(&mut self, check: &Check, types: &[Type<'m>]) {
        match check {
            Check::All(checks) | Check::Any(checks) => checks.iter().for_each(|check| self.check(check, types)),
            Check::Every(paths, check) => {
                let inner = self.paths(paths, types);
                self.check(check, &inner);
            }
            Check::Some(paths, check) => {
                let inner: Types<'m> = self.paths(paths, types).iter().map(|one| one.items().unwrap_or(*one)).collect();
                self.check(check, &inner);
            }
            Check::Unique(paths) => drop(self.paths(paths, types)),
            Check::Worded(_, check) => self.check(check, types),
            Check::Test(Test { operator: Operator::Cel(expression), .. }) => {
                for chain in field_chains(expression.text()) {
                    let steps: Vec<_> = chain.map(|name| Step::Field(name.into())).collect();
                    self.steps(&steps, self.root.clone(), expression.position());
                }
            }
            Check::Test(_) => {}
        }
    }

    fn paths(&mut self, paths: &[Path], from: &[Type<'m>]) -> Types<'m> {
        let follow = |path: &Path| {
            let from = if path.is_absolute { self.root.clone() } else { from.to_vec() };
            self.steps(&path.steps, from, path.position)
        };
        let ends: Vec<_> = paths.iter().map(follow).collect();
        let is_open = ends.iter().any(Vec::is_empty) || ends.iter().map(Vec::len).sum::<usize>() > MOST_TYPES;
        if is_open { Vec::new() } else { ends.concat() }
    }

    fn steps(&mut self, steps: &[Step], mut types: Types<'m>, position: Position) -> Types<'m> {
        for step in steps {
            let Some(&first) = types.first() else { break };
            let Some(next) = types.iter().map(|&one| enter(one, step)).collect::<Option<Vec<_>>>() else {
                return Vec::new();
            };
            if next.iter().all(Option::is_none) {
                let (message, help) = dead_end(first, &types, step);
                self.warn(position, format!("this selects nothing: {message}"), help);
            }
            types = next.into_iter().flatten().collect();
        }
        types
    }
}

/// The type that `step` leads to: `Some(None)` if there is none, and `None` if the model does not say.
fn enter<'m>(from: Type<'m>, step: &Step) -> Option<Option<Type<'m>>> {
    match (from.shape(), step) {
        (Shape::Any, _) | (_, Step::Deep(_) | Step::Json) | (Shape::Object, Step::Keys) => None,
        (Shape::Object, Step::Field(name))
            if from.is_resource() && ["apiVersion", "kind", "metadata"].contains(&&**name) =>
        {
            None
        }
        (Shape::Object, Step::Field(name)) => match from.field(name).or(from.values()) {
            None if !from.has_fields() || from.preserves_unknown_fields() => None,
            field => Some(field),
        },
        (Shape::Object, Step::Each | Step::Filter { .. }) => from.values().map(Some),
        (Shape::Array, Step::Each | Step::Index(_) | Step::Filter { .. }) => from.items().map(Some),
        _ => Some(None),
    }
}

fn dead_end(first: Type<'_>, types: &[Type<'_>], step: &Step) -> (String, Option<String>) {
    let holder = first.name().filter(|_| types.len() == 1).unwrap_or("the model");
    match (first.shape(), step) {
        (Shape::Object, Step::Field(name)) => {
            let fields = types.iter().flat_map(|one| one.fields()).map(|(name, _)| name);
            (format!("{holder} has no field {}", quote(name)), wording::did_you_mean(name, fields))
        }
        (Shape::Array, Step::Field(name)) => {
            (format!("a list has no field {}", quote(name)), Some("write `[*]` before it, for each item".to_owned()))
        }
        (_, Step::Field(name)) => (format!("the value before {} has no fields", quote(name)), None),
        (_, Step::Keys) => ("`keys()` needs a map".to_owned(), None),
        _ => ("the value before the brackets is not a list".to_owned(), None),
    }
}
