//! Rules that can be read, but whose kind, `apiVersion` or path can never match.

use super::OwnRules;
use super::check::{Check, Operator, Test};
use super::path::Path;
use super::reach::{DeadEnd, Reach};
use super::selector::{KindPattern, Selector, is_api};
use crate::document::{FileName, Position};
use crate::finding::{Finding, Region};
use crate::kind_name::meant_api;
use crate::model::Type;
use crate::path_pattern::Segment;
use crate::rules::focus::field_chains;
use crate::rules::idle;
use crate::wording::{did_you_mean, quote};

/// The kinds that have a model, as `(apiVersion, kind)`, and a way to get each model.
pub(crate) struct Models<'a> {
    pub kinds: &'a [(&'a str, &'a str)],
    pub root_of: &'a dyn Fn(&str, &str) -> Option<Type<'a>>,
}

impl OwnRules {
    pub fn faults(&self, models: &Models<'_>) -> Vec<Finding> {
        let mut faults = Vec::new();
        for rule in &self.rules.all {
            let mut lint = Lint { file: &rule.file, models, root: Reach::anything(), faults: &mut faults };
            rule.exclusions.iter().for_each(|exclusion| lint.names(exclusion));
            let root = lint.selector(&rule.selector);
            let parts = if rule.each.is_empty() { root } else { lint.paths(&rule.each, &root) };
            for paths in rule.projections.iter().chain([&rule.nested]) {
                lint.paths(paths, &parts);
            }
            // A nested part may be of any type.
            lint.check(&rule.check, &if rule.nested.is_empty() { parts } else { Reach::anything() });
        }
        for source in &self.sources.all {
            let mut lint = Lint { file: &source.file, models, root: Reach::anything(), faults: &mut faults };
            let root = lint.selector(&source.selector);
            lint.paths(&source.paths, &root);
        }
        faults
    }
}

struct Lint<'a, 'm> {
    file: &'a FileName,
    models: &'a Models<'m>,
    root: Reach<'m>,
    faults: &'a mut Vec<Finding>,
}

impl<'m> Lint<'_, 'm> {
    fn report(&mut self, position: Position, message: String, help: Option<String>) {
        self.faults.push(Finding { help, region: Region::point_in(self.file, position), ..idle(message) });
    }

    /// Returns the types of the objects that it selects.
    fn selector(&mut self, selector: &Selector) -> Reach<'m> {
        self.names(selector);
        let Models { kinds, root_of } = self.models;
        let roots = |(pattern, _): &(KindPattern, _)| {
            let named =
                kinds.iter().filter(|(api, kind)| pattern.matches(api, kind) && selector.admits_kind(api, kind));
            let is_name = matches!(pattern, KindPattern::Name(_));
            Reach::of(named.filter(|_| is_name).filter_map(|(api, kind)| root_of(api, kind)).collect())
        };
        self.root = Reach::joined(selector.kinds.iter().map(roots).collect());
        if let Some(condition) = &selector.condition {
            self.check(condition, &self.root.clone());
        }
        self.root.clone()
    }

    fn names(&mut self, selector: &Selector) {
        let known = self.models.kinds;
        for (pattern, position) in &selector.kinds {
            // An `apiVersion` of its own says that the kind is a custom one.
            let is_custom = selector
                .api_versions
                .iter()
                .any(|(api, _)| api.contains('.') && known.iter().all(|it| !is_api(api, it.0)));
            match pattern {
                KindPattern::Name(name) if !is_custom => {
                    name.verify(known).unwrap_or_else(|error| self.report(*position, error.message, Some(error.help)));
                }
                KindPattern::Wildcard(text) if known.iter().all(|(api, kind)| !pattern.matches(api, kind)) => {
                    let lower = KindPattern::Wildcard(text.to_lowercase().into());
                    if let Some((_, kind)) = known.iter().find(|(api, kind)| lower.matches(api, &kind.to_lowercase())) {
                        let message = format!("no known kind matches {}", quote(text));
                        self.report(*position, message, Some(format!("with `*`, case matters: it is {}", quote(kind))));
                    }
                }
                _ => {}
            }
        }
        let is_known = |(pattern, _): &(KindPattern, _)| known.iter().any(|(api, kind)| pattern.matches(api, kind));
        let is_named = |api, kind| selector.kinds.iter().any(|(pattern, _)| pattern.matches(api, kind));
        for (api, position) in selector.api_versions.iter().filter(|(api, _)| !api.contains('*')) {
            let has_known_kinds = !selector.kinds.is_empty() && selector.kinds.iter().all(is_known);
            let served =
                known.iter().filter(|(api, kind)| !has_known_kinds || is_named(api, kind)).map(|(api, _)| *api);
            if served.clone().any(|served| is_api(api, served)) {
                continue;
            }
            // Without kinds to go by, only a near miss tells what was meant.
            let group = api.split('/').next().unwrap_or_default();
            let groups = served.clone().filter_map(|served| served.split('/').next());
            let help = match meant_api(api, served.clone()) {
                Some(meant) if has_known_kinds || meant.starts_with(&format!("{group}/")) => {
                    Some(format!("did you mean `{meant}`?"))
                }
                Some(_) => did_you_mean(group, groups),
                None => None,
            };
            if help.is_some() {
                self.report(*position, format!("no kind that this rule is about is in {}", quote(api)), help);
            }
        }
    }

    fn check(&mut self, check: &Check, from: &Reach<'m>) {
        match check {
            Check::All(checks) | Check::Any(checks) => checks.iter().for_each(|check| self.check(check, from)),
            Check::Every(paths, check) => {
                let inner = self.paths(paths, from);
                self.check(check, &inner);
            }
            Check::Some(paths, check) => {
                let inner = self.paths(paths, from).spread();
                self.check(check, &inner);
            }
            Check::Unique(paths) => drop(self.paths(paths, from)),
            Check::Worded(_, check) => self.check(check, from),
            Check::Test(Test { operator: Operator::Cel(expression), .. }) => {
                for chain in field_chains(expression.text()) {
                    let segments: Vec<_> = chain.map(|name| Segment::Field(name.into())).collect();
                    self.follow(&segments, self.root.clone(), expression.position());
                }
            }
            Check::Test(_) => {}
        }
    }

    fn paths(&mut self, paths: &[Path], from: &Reach<'m>) -> Reach<'m> {
        let follow = |path: &Path| {
            let from = if path.is_absolute { self.root.clone() } else { from.clone() };
            self.follow(&path.segments, from, path.position)
        };
        Reach::joined(paths.iter().map(follow).collect())
    }

    fn follow(&mut self, segments: &[Segment], from: Reach<'m>, position: Position) -> Reach<'m> {
        segments.iter().try_fold(from, |reach, segment| reach.enter(segment)).unwrap_or_else(
            |DeadEnd { message, help }| {
                self.report(position, format!("this selects nothing: {message}"), help);
                Reach::anything()
            },
        )
    }
}
