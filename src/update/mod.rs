//! Whether a manifest can be applied, over the object that an earlier one stored or over none.

mod apply;
mod change;
mod examples;
mod kinds;
mod relaxed;
mod replaced;
#[cfg(test)]
mod tests;

pub(crate) use replaced::is_replaced;

use self::change::{Change, Update};
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::{Finding, Rule, Severity};
use crate::stored::{ApplyMode, Request, Structure, Written, is_unchanged};

pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [change::RULES, apply::RULES].into_iter().flatten().copied()
}

/// How a target's objects get to the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Method {
    /// `None` if it is not known.
    pub mode: Option<ApplyMode>,
    /// An object that cannot be updated is deleted and created again.
    pub is_replaced: bool,
}

/// Runs the checks of a kind on what a request has written. They belong to other modules.
pub(crate) type KindChecks<'a> = &'a dyn Fn(&Scope, &Request<'_>);

/// Runs `kind_checks`, and adds to their verdict or takes from it what the way of applying and the old object do.
pub(crate) fn check(scope: &Scope, request: &Request<'_>, method: Method, kind_checks: KindChecks<'_>) {
    if method.mode.is_none() && request.written_old().is_none() {
        return kind_checks(scope, request);
    }
    let new = request.written();
    let is_replaced = method.is_replaced || is_replaced(new);
    let old = request.written_old().filter(|old| !is_replaced && kinds::is_comparable(*old, request));
    let application = Application { scope, request, kind_checks };

    let earlier = scope.take_findings();
    kind_checks(scope, &Request::new(scope, new, request.resource));
    let mut findings = scope.take_findings();
    let changed = old.filter(|&old| !is_unchanged(old, new, None));
    if let Some(old) = old.filter(|_| changed.is_some() || findings.iter().any(Finding::fails)) {
        findings = application.as_update(old, findings);
    }
    let refusals = |mode| application.refusals(mode, changed, &findings);
    let refusals = match method.mode.map(|mode| replaced::own_mode(new).unwrap_or(mode)) {
        Some(mode) => {
            let refusals = refusals(mode);
            findings.retain(|finding| !apply::is_settled(finding, mode));
            refusals
        }
        None if changed.is_some() => in_either_mode(refusals(ApplyMode::Server), refusals(ApplyMode::Client)),
        None => Vec::new(),
    };
    findings.retain(|finding| finding.fails() || !refusals.iter().any(|refusal| apply::repeats(finding, refusal)));
    earlier.into_iter().chain(findings).chain(refusals).for_each(|finding| scope.push(finding));
}

struct Application<'a> {
    scope: &'a Scope,
    request: &'a Request<'a>,
    kind_checks: KindChecks<'a>,
}

impl Application<'_> {
    /// What the kind's checks find in `object`, apart from all other findings.
    fn findings_of(&self, object: Node<'_>, old: Option<Node<'_>>) -> Vec<Finding> {
        let scope = self.scope.fresh();
        let request = Request::new(&scope, object, self.request.resource);
        (self.kind_checks)(&scope, &old.into_iter().fold(request, Request::with_old));
        scope.into_findings()
    }

    fn errors_of(&self, object: Node<'_>) -> Vec<Finding> {
        self.findings_of(object, None).into_iter().filter(Finding::fails).collect()
    }

    /// The kind's own verdict on an update, given that on a create.
    fn as_update(&self, old: Node<'_>, on_create: Vec<Finding>) -> Vec<Finding> {
        match self.request.resource.structure {
            Structure::BuiltIn(_) if !on_create.iter().any(Finding::fails) => on_create,
            Structure::BuiltIn(_) => relaxed::relax(self.request, on_create, &self.errors_of(old)),
            // A CRD has its own rules for updates.
            _ => self.findings_of(self.request.written(), Some(old)),
        }
    }

    /// Why an apply in this mode would fail, apart from `known`. `old` is `None` unless the object changes.
    fn refusals(&self, mode: ApplyMode, old: Option<Node<'_>>, known: &[Finding]) -> Vec<Finding> {
        let unsendable = apply::unsendable(self.request, mode, known);
        let Some(old) = old else { return unsendable };
        let mut refused = self.refused_changes(mode, old, &[known, &unsendable].concat());
        refused.retain(|refusal| !unsendable.iter().any(|other| other.path == refusal.path));
        if !refused.is_empty() && !self.errors_of(old).is_empty() {
            let doubt = "the old manifest has errors too, so the cluster may hold something else";
            refused = refused.into_iter().map(|refusal| doubted(refusal, doubt)).collect();
        }
        [unsendable, refused].concat()
    }

    fn refused_changes(&self, mode: ApplyMode, old: Node<'_>, known: &[Finding]) -> Vec<Finding> {
        let (request, scope) = (self.request, self.scope.fresh());
        let Some(live) = request.old() else { return Vec::new() };
        let applied = match apply::merge(request, mode, live, old) {
            Ok(applied) => applied.to_tree(),
            Err(refusal) => return vec![*refusal],
        };
        let stored = Request::new(&scope, applied.root(), request.resource);
        let update = Update { mode, manifests: [scope.cursor(old), self.scope.cursor(request.written())] };
        kinds::check(Change::new(&scope, live, stored.stored(), &request.resource, &update), &request.resource);

        let mut refusals = scope.take_findings();
        if refusals.is_empty() && !known.iter().any(Finding::fails) {
            refusals = self.leftovers(applied.root(), live, mode, known);
        }
        let written = Written::new(request.written());
        refusals.into_iter().map(|refusal| in_manifest(refusal, &written)).collect()
    }

    /// Mistakes that the manifest does not have, and the object has once it is merged.
    fn leftovers(&self, applied: Node<'_>, live: Node<'_>, mode: ApplyMode, known: &[Finding]) -> Vec<Finding> {
        let mut errors = self.findings_of(applied, self.request.written_old());
        errors.retain(Finding::fails);
        if !errors.is_empty() {
            let before = self.errors_of(live);
            errors.retain(|error| !known.iter().chain(&before).any(|other| is_same(error, other)));
            errors.retain(|error| !relaxed::is_left_out_of_updates(self.request.resource.kind, error, live, applied));
        }
        errors.into_iter().map(|error| apply::leftover(error, mode)).collect()
    }
}

fn is_same(one: &Finding, other: &Finding) -> bool {
    one.rule == other.rule && one.path == other.path
}

/// Moves a finding about the merged object to the nearest line that the manifest has.
fn in_manifest(finding: Finding, manifest: &Written<'_>) -> Finding {
    let (steps, finding) = (finding.path.clone(), Finding { related: Vec::new(), ..finding });
    match manifest.at(steps.steps()) {
        Some(node) => finding.at(node),
        None => Finding { path: manifest.object().path().join(&steps), ..finding.at(manifest.nearest(steps.steps())) },
    }
}

/// What both modes refuse is an error. If one accepts the update, what the other has against it is a warning.
fn in_either_mode(server: Vec<Finding>, client: Vec<Finding>) -> Vec<Finding> {
    let (shared, server): (Vec<_>, Vec<_>) =
        server.into_iter().partition(|own| client.iter().any(|other| is_same(own, other)));
    let client: Vec<_> = client.into_iter().filter(|own| !shared.iter().any(|other| is_same(own, other))).collect();
    let fails_either_way = shared.is_empty() && [&server, &client].iter().all(|own| own.iter().any(Finding::fails));
    let one_sided = [(server, "server"), (client, "client")].into_iter().flat_map(|(refusals, side)| {
        let doubt = format!("this holds only for {side}-side apply, and `--apply` says which is used");
        refusals.into_iter().map(move |refusal| if fails_either_way { refusal } else { doubted(refusal, &doubt) })
    });
    shared.into_iter().chain(one_sided).collect()
}

fn doubted(finding: Finding, doubt: &str) -> Finding {
    let help = finding.help().map_or(doubt.to_owned(), |help| format!("{help}; {doubt}"));
    Finding { severity: Severity::Warning, ..finding.with_help(help) }
}
