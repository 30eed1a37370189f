//! One release from start to end, and which of its failures are the repository's fault.

use super::chart::{LoadedChart, Presence};
use super::complaint::{Complaint, Stage};
use super::invocation::Invocation;
use super::output::{self, Output};
use super::place::Placer;
use super::program::{Reply, RunError};
use super::rules::{HELM_CHART, HELM_TEMPLATE, UNCHECKED_CHART};
use super::unknown::Unknowns;
use super::values::{self, Installed};
use super::{Helm, Release, order, values_schema};
use crate::deploy::{Rendering, Tool, Unchecked};
use crate::document::{Origin, Value};
use crate::finding::{Finding, Region, Severity};
use crate::source::Reader;
use crate::wording::quote;

/// Each costs a run of helm.
const MOST_LEFT_OUT: usize = 8;
const NEEDS_VALUES: &str = "a chart that needs other values";

struct Renderer<'a> {
    helm: &'a Helm,
    reader: &'a Reader<'a>,
    release: &'a Release,
    chart: &'a LoadedChart,
    unknowns: Unknowns,
    lacks_dependency: bool,
    rendering: Rendering,
}

pub(super) fn render(helm: &Helm, reader: &Reader<'_>, release: &Release, chart: &LoadedChart) -> Rendering {
    let (unknowns, rendering) = (Unknowns::new(release.lacks_values), Rendering::default());
    let mut renderer = Renderer { helm, reader, release, chart, unknowns, lacks_dependency: false, rendering };
    renderer.render();
    renderer.rendering
}

/// Lists `what` as unchecked, with a warning.
pub(super) fn leave_unchecked(rendering: &mut Rendering, what: &str, reason: &'static str, warning: Finding) {
    rendering.unchecked.push(Unchecked { what: what.to_owned(), reason, at: warning.region.clone() });
    rendering.findings.push(Finding { rule: UNCHECKED_CHART.id.into(), severity: Severity::Warning, ..warning });
}

impl<'a> Renderer<'a> {
    fn render(&mut self) {
        let (chart, release) = (self.chart, self.release);
        let mut layers = release.values.clone();
        if release.keeps_defaults {
            layers.insert(layers.len().min(1), chart.defaults.clone());
        }
        let given = values::merged(&layers).unwrap_or_else(|| values::empty(&release.declared_at));
        let (_, installed) = values::coalesce(chart, &given);
        if release.is_trial && release.values.is_empty() {
            self.unknowns.add_blanks(&chart.defaults);
        }
        for (absent, remote) in installed.iter().filter_map(|it| Some((it, it.chart.remote.as_ref()?))) {
            self.lacks_dependency = true;
            self.unknowns.add_key(absent.key);
            let named_at = absent.chart.metadata.get("name").filter(|_| chart.presence == Presence::Own);
            let named_at = named_at.map_or(&release.declared_at, Value::origin);
            self.helm.leave_remote(self.reader, remote, named_at, &mut self.rendering);
        }
        if !release.skips_crds {
            installed.iter().for_each(|it| self.add_definitions(it.chart));
        }
        if !release.skips_schema && !self.check_values(&installed) {
            return;
        }
        let marked = self.unknowns.marked(&given);
        let mut invocation = Invocation::new(chart, release, &marked, self.helm.version);
        if release.name.contains("${") {
            invocation.name = self.unknowns.mark(&release.name);
        }
        let templated = self.run(invocation, &values::coalesce(chart, &marked).0);

        // Other tools only take helm's output, and apply it in an order of their own.
        if matches!(release.installer, Tool::Helm | Tool::Flux) {
            let Rendering { objects, findings, .. } = &mut self.rendering;
            findings.extend(order::hook_order(&templated, release.namespace()));
            findings.extend(order::crd_order(&templated, objects, &release.api_versions));
        }
        self.rendering.objects.extend(templated);
    }

    fn add_definitions(&mut self, chart: &LoadedChart) {
        let instead = Some(&self.release.declared_at).filter(|_| chart.presence != Presence::Own);
        for definition in chart.definitions().iter().cloned() {
            match (definition, instead) {
                (Ok(object), None) => self.rendering.objects.push(object),
                (Ok(object), Some(at)) => self.rendering.objects.push(object.relocated(&mut |_| at.clone())),
                (Err(finding), None) => self.rendering.findings.push(finding),
                (Err(finding), Some(at)) => self.rendering.findings.push(finding.at_origin(at)),
            }
        }
    }

    /// Whether there are values enough to render with.
    fn check_values(&mut self, installed: &[Installed<'_>]) -> bool {
        let may_get_more = self.release.is_trial || self.release.lacks_values || self.lacks_dependency;
        let findings = installed.iter().flat_map(|it| values_schema::check(it, self.chart, &self.release.declared_at));
        let (wanted, refused): (Vec<_>, _) = findings.partition(|it| may_get_more && values_schema::asks_for_more(it));
        self.rendering.findings.extend(refused);
        let Some(first) = wanted.into_iter().next() else { return true };
        self.unchecked(NEEDS_VALUES, first);
        false
    }

    /// The objects of the templates.
    fn run(&mut self, mut invocation: Invocation<'a>, values: &Value) -> Vec<Value> {
        let outline = self.chart.outline();
        if self.lacks_dependency {
            let templates = self.chart.family().into_iter().flat_map(LoadedChart::manifest_templates);
            let is_steered = |file: &_| outline.template(file).is_some_and(|it| outline.branches_on_undefined(it));
            invocation.left_out.extend(templates.filter(is_steered));
        }
        for _ in 0..=MOST_LEFT_OUT {
            let Some(Reply { manifests, complaint }) = self.reply(&invocation) else { break };
            let Some(complaint) = complaint.map(|text| Complaint::read(&text, self.chart)) else {
                return self.objects(self.read(&manifests, values));
            };
            match (complaint.stage, complaint.calls.first()) {
                (Stage::Refusal | Stage::Running | Stage::Output, Some((template, _))) if self.lacks_dependency => {
                    invocation.left_out.insert(template.source.file().clone());
                }
                (Stage::Output, _) => {
                    invocation.flags.push("--debug".to_owned());
                    let printed = self.reply(&invocation).map(|reply| self.read(&reply.manifests, values));
                    let output = printed.unwrap_or_default();
                    if output.syntax_errors.is_empty() {
                        self.report(&complaint);
                    }
                    return self.objects(output);
                }
                _ => {
                    self.report(&complaint);
                    break;
                }
            }
        }
        Vec::new()
    }

    fn reply(&mut self, invocation: &Invocation<'_>) -> Option<Reply> {
        let at = &self.release.declared_at;
        match self.helm.run(invocation) {
            Some(Ok(reply)) => return Some(reply),
            Some(Err(error @ RunError::Broken(_))) => {
                self.unchecked(
                    "a chart, as helm does not run",
                    Finding::new(&UNCHECKED_CHART, error.to_string()).at_origin(at),
                );
            }
            Some(Err(error)) => {
                self.rendering.findings.push(Finding::new(&HELM_TEMPLATE, error.to_string()).at_origin(at))
            }
            None => {
                let finding = Finding::new(&UNCHECKED_CHART, "there is no `helm` on the PATH").at_origin(at);
                self.unchecked("a chart, for want of helm", finding.with_help("install Helm 3 or 4"));
            }
        }
        None
    }

    fn read(&self, manifests: &str, values: &Value) -> Output {
        let at = &self.release.declared_at;
        output::read(manifests, self.chart, &mut Placer::new(self.chart, values, &self.unknowns, at), at)
    }

    fn objects(&mut self, Output { mut objects, syntax_errors, repeated_keys }: Output) -> Vec<Value> {
        for finding in syntax_errors {
            self.fail(finding, self.release.lacks_values);
        }
        // Helm keeps the last of two keys. Flux passes the output through kustomize, which refuses them.
        let is_refused = self.release.installer == Tool::Flux && !self.release.lacks_values;
        let severity = if is_refused { Severity::Error } else { Severity::Warning };
        self.rendering.findings.extend(repeated_keys.into_iter().map(|finding| Finding { severity, ..finding }));
        objects.retain(|object| match order::hook_events(object)[..] {
            [] => true,
            ["test" | "test-success" | "test-failure"] => !self.release.skips_hooks && !self.release.skips_tests,
            _ => !self.release.skips_hooks,
        });
        objects
    }

    fn report(&mut self, complaint: &Complaint<'_>) {
        let Complaint { stage, cause, calls } = complaint;
        let own: Vec<&Origin> = calls.iter().filter(|(template, _)| !template.is_foreign).map(|(_, at)| at).collect();
        let in_metadata = complaint.metadata_key().filter(|_| self.chart.presence == Presence::Own);
        let in_metadata = in_metadata.map(|key| self.chart.metadata.get(key).unwrap_or(&self.chart.metadata).origin());
        let at = own.last().copied().or(in_metadata).unwrap_or(&self.release.declared_at);
        let cause = self.unknowns.restored(cause).unwrap_or_else(|| cause.clone());
        let mut finding = match stage {
            Stage::Loading => Finding::new(&HELM_CHART, format!("helm refuses the chart: {cause}")),
            Stage::Parsing => Finding::new(&HELM_TEMPLATE, format!("helm cannot parse the template: {cause}")),
            Stage::Refusal => Finding::new(&HELM_TEMPLATE, format!("the chart refuses its values: {cause}")),
            Stage::Running | Stage::Output => Finding::new(&HELM_TEMPLATE, format!("the template fails: {cause}")),
        }
        .at_origin(at);
        if let [first, .., _] = own[..] {
            finding = finding.with_related_region(Region::of_origin(first), "included from here");
        } else if let Some((_, foreign)) = calls.last().filter(|_| own.is_empty()) {
            finding = finding.with_help(format!("helm stopped at {foreign:?}"));
        }
        // Offline, `lookup` finds nothing, and the cluster may serve more than we know of.
        let asks_cluster = calls.first().is_some_and(|(template, _)| {
            let mentions = |name| self.chart.outline().template_mentions(template, name);
            mentions("lookup") || (*stage == Stage::Refusal && mentions("APIVersions") && cause.contains('/'))
        });
        let is_doubtful = match stage {
            Stage::Loading | Stage::Parsing => false,
            Stage::Refusal => self.release.is_trial || self.unknowns.exist() || asks_cluster,
            Stage::Running | Stage::Output => self.unknowns.exist() || asks_cluster,
        };
        // What the schema refuses is the likely cause, and is reported already.
        if matches!(stage, Stage::Loading | Stage::Parsing) || !self.rendering.findings.iter().any(Finding::fails) {
            self.fail(finding, is_doubtful);
        }
    }

    fn fail(&mut self, finding: Finding, is_doubtful: bool) {
        if is_doubtful { self.unchecked(NEEDS_VALUES, finding) } else { self.rendering.findings.push(finding) }
    }

    fn unchecked(&mut self, reason: &'static str, cause: Finding) {
        let message = format!("the chart {} is not checked: {}", quote(self.chart.name()), cause.message);
        let give_values = "give it values in `ci/NAME-values.yaml`, or with `--helm-values FILE`".to_owned();
        let help = cause.help.clone().or(Some(give_values).filter(|_| self.release.is_trial && reason == NEEDS_VALUES));
        leave_unchecked(&mut self.rendering, self.chart.name(), reason, Finding { message, help, ..cause });
    }
}
