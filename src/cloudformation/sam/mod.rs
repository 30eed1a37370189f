//! What the SAM transform asks of a template beyond the schemas of its types. `services/serverless*.yaml` have the rest.

mod added;
mod events;
mod globals;
mod policy_templates;
mod rules;

pub(super) use added::added_resources;
pub(super) use events::routes;
pub(super) use globals::check_globals;
pub(super) use policy_templates::check_policies;
pub(super) use rules::{EVENT, RULES};

use super::template::{Declaration, Template};
use crate::finding::Finding;

/// SAM follows the links between resources before any function is evaluated, so they are checked as written.
pub(super) fn check_written(template: &Template<'_>, resource: &Declaration<'_>) -> Vec<Finding> {
    if !template.transforms.sam || !resource.is_serverless() {
        return Vec::new();
    }
    let links = events::of(resource).flat_map(|event| event.faults(template));
    links.chain(globals::ignored_faults(template, resource)).collect()
}
