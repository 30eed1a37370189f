//! Server-side and client-side apply: what each cannot send, and what each would store.

mod lists;
mod merge;
mod server_side;

pub(super) use merge::merge;

use super::examples::update;
use super::replaced::{has_sync_option, is_hook};
use crate::finding::{Finding, FindingKind, rules};
use crate::meta::{GENERATE_NAME, TOO_LARGE_TO_APPLY, example};
use crate::stored::{ApplyMode, Request};

rules! {
    /// Server-side apply, which Flux uses, refuses some manifests that could be created. It tells the items of a list
    /// apart by a key, so no `env` name or port may be repeated, and it takes neither `managedFields` nor a null
    /// that a CRD does not allow.
    SERVER_SIDE_APPLY = Error("server-side-apply", 2, concat!(
        "# validate --apply server\n",
        example!(
            "v1", "Pod", "spec:", "  containers:", "  - name: web", "    image: nginx",
            "    env: [{name: MODE, value: a}, {name: MODE, value: b}]"
        ),
    ));
    /// Client-side apply, which `kubectl apply` and Argo CD use by default, refuses some manifests that could be
    /// created. It needs a `name`, keeps a copy in an annotation of at most 256 KiB, and pairs items by their key.
    CLIENT_SIDE_APPLY = Error(
        "client-side-apply", 2,
        "# validate --apply client\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  generateName: web-\n",
    );
    /// The manifest is valid, but applying it keeps a default that the server gave the old object, and the two do not
    /// fit together. Most often `rollingUpdate` stays behind when a strategy's `type` changes.
    LEFTOVER_FIELD = Error("leftover-field", 2, update!(
        " --apply server", "apps/v1", "Deployment",
        ["spec:", "  selector: {matchLabels: {app: web}}", "  template:", "    metadata: {labels: {app: web}}",
         "    spec: {containers: [{name: web, image: nginx}]}"],
        "  replicas: 1" => "  strategy: {type: Recreate}",
    ));
}

/// Why the manifest cannot be applied in this mode, whatever is stored. `known` has the findings of a create.
pub(super) fn unsendable(request: &Request<'_>, mode: ApplyMode, known: &[Finding]) -> Vec<Finding> {
    let (object, scope) = (request.written(), request.scope.fresh());
    if mode == ApplyMode::Server {
        server_side::check(scope.cursor(object), request.resource.structure);
    }
    // With these, the tool creates the object itself.
    let is_applied = || !is_hook(object) && !has_sync_option(object, "Replace=true");
    let is_fatal = |warning: &&Finding| {
        warning.rule == GENERATE_NAME.id || (warning.rule == TOO_LARGE_TO_APPLY.id && mode == ApplyMode::Client)
    };
    let rule = if mode == ApplyMode::Server { &SERVER_SIDE_APPLY } else { &CLIENT_SIDE_APPLY };
    for warning in known.iter().filter(is_fatal).filter(|_| is_applied()) {
        scope.push(Finding { rule: rule.id.into(), severity: rule.severity, ..warning.clone() });
    }
    let mut refusals = scope.into_findings();
    refusals.retain(|refusal| !known.iter().any(|error| error.fails() && error.path == refusal.path));
    refusals
}

/// Whether a warning is about another mode than the one that is used.
pub(super) fn is_settled(finding: &Finding, mode: ApplyMode) -> bool {
    mode == ApplyMode::Server && finding.rule == TOO_LARGE_TO_APPLY.id
}

/// Whether a warning on create only foretells this refusal.
pub(super) fn repeats(warning: &Finding, refusal: &Finding) -> bool {
    warning.path == refusal.path && [SERVER_SIDE_APPLY.id, CLIENT_SIDE_APPLY.id].contains(&refusal.rule())
}

/// An error that the merged object has, and the manifest does not.
pub(super) fn leftover(error: Finding, mode: ApplyMode) -> Finding {
    let is_missing = matches!(error.kind, FindingKind::MissingField { .. });
    let help = match mode {
        ApplyMode::Server if is_missing => "a field is removed if nothing but empty lists is left in it",
        ApplyMode::Server => "first apply the old manifest with that default written out, and then this one",
        ApplyMode::Client => "set the field that stays behind to null",
    };
    let message = format!("after {mode}-side apply has merged this into the old object, {}", error.message);
    Finding { path: error.path, ..Finding::new(&LEFTOVER_FIELD, message).with_help(help) }
}
