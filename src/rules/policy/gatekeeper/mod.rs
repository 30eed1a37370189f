//! Gatekeeper's ConstraintTemplates and constraints.

mod matching;
#[cfg(feature = "rego")]
mod rego;
mod template;

pub(super) use matching::matcher;
#[cfg(feature = "rego")]
pub(super) use rego::RegoConstraint;

use super::catalog::{Catalog, Declaration, Role};
use super::matcher::Matcher;
use super::verdict::Policy;
use crate::document::Node;
use crate::finding::Severity;
use crate::rules::RuleError;
use crate::rules::read::{self, Read, field, list};
use crate::wording::{did_you_mean, quote};
use template::Template;

pub(super) fn compile(catalog: &mut Catalog<'_>) -> Read<()> {
    let (mut templates, constraints) =
        (catalog.with_role(Role::ConstraintTemplate), catalog.with_role(Role::Constraint));
    catalog.distinct(&mut templates, "a ConstraintTemplate")?;
    let exempt = matching::exempt(&catalog.with_role(Role::GatekeeperConfig));
    for &declaration in &templates {
        let own: Vec<_> = constraints.iter().filter(|constraint| constraint.kind == kind_of(declaration)).collect();
        if own.is_empty() && catalog.is_deployed {
            continue;
        }
        let template = Template::read(declaration);
        if own.is_empty() {
            template.as_ref().err().filter(|error| !error.is_unsupported()).cloned().map_or(Ok(()), Err)?;
            let message =
                format!("the template {} has no constraint, so it checks nothing", quote(declaration.name().text()));
            catalog.warn(
                declaration.name(),
                message,
                &format!("add a {} to the rule files", quote(kind_of(declaration))),
            );
        }
        for &constraint in own {
            let policy =
                template.as_ref().map_err(Clone::clone).and_then(|it| read_constraint(constraint, it, &exempt));
            if let Some(policy) = catalog.accept(constraint, policy)? {
                catalog.describe(constraint, policy.severity, declaration.annotation("description"));
                catalog.policies.push(policy);
            }
        }
    }
    let kinds = || templates.iter().map(|template| kind_of(*template));
    for &orphan in constraints.iter().filter(|constraint| kinds().all(|kind| kind != constraint.kind)) {
        let message = format!("no ConstraintTemplate defines the kind {}", quote(orphan.kind));
        let error = RuleError::at(orphan.node.get("kind").unwrap_or(orphan.node), message);
        catalog.accept::<()>(orphan, Err(error.maybe_help(did_you_mean(orphan.kind, kinds()))))?;
    }
    Ok(())
}

/// The kind of a template's constraints.
fn kind_of(template: Declaration<'_>) -> &str {
    template.node.find(&["spec", "crd", "spec", "names", "kind"]).map_or("", Node::text)
}

fn read_constraint(constraint: Declaration<'_>, template: &Template<'_>, exempt: &Matcher) -> Read<Policy> {
    let keys = ["match", "parameters", "enforcementAction", "scopedEnforcementActions"];
    // A constraint without a `spec` is about everything.
    let spec = field(constraint.node, "spec", |_| constraint.spec("a constraint", &keys))?.unwrap_or(constraint.node);
    let matcher = Matcher::All(vec![matcher(spec)?, template.operations.clone(), exempt.clone().negated()]);
    let engine = template.engine(spec.get("parameters"))?;
    Ok(Policy::new(constraint.name().text(), matcher, engine, Some(severity(spec)?)))
}

/// What is not denied on admission still shows in Gatekeeper's audit, so it is a warning.
fn severity(spec: Node<'_>) -> Read<Severity> {
    const ACTIONS: [(&str, bool); 3] = [("deny", true), ("warn", false), ("dryrun", false)];
    let denies = match field(spec, "enforcementAction", Ok)? {
        Some(action) if action.text() == "scoped" => {
            let scoped = list(spec, "scopedEnforcementActions", |scoped| {
                let points = list(scoped, "enforcementPoints", |point| read::required_text(point, "a point", "name"))?;
                let admits =
                    points.iter().any(|point| matches!(*point, "*" | "validation.gatekeeper.sh" | "vap.k8s.io"));
                Ok(read::choice(read::required(scoped, "a scoped action", "action")?, &ACTIONS)? && admits)
            });
            scoped?.contains(&true)
        }
        Some(action) => read::choice(action, &ACTIONS)?,
        None => true,
    };
    Ok(if denies { Severity::Error } else { Severity::Warning })
}
