//! What a LimitRange gives to containers, and asks of containers, pods and claims.

use super::amount::{Amount, Amounts, ONE, Side, shown};
use super::defaulted::{Defaulted, Setting};
use super::examples::guarded;
use super::workload::{Claim, Container, Phase};
use crate::cursor::Cursor;
use crate::finding::{Finding, rules};
use crate::wording::quote;

rules! {
    /// With the defaults of its namespace's LimitRanges filled in, a container's request is not above its limit. Each
    /// container, pod and claim is within their `min`, `max` and `maxLimitRequestRatio`.
    LIMIT_RANGE_VIOLATION = Error("limit-range-violation", 2, guarded!(
        "LimitRange",
        "  namespace: shop\nspec:\n  limits: [{type: Container, default: {memory: 256Mi}}]",
        "resources: {requests: {memory: 1Gi}}"
    ));
}

#[derive(Default)]
pub(super) struct LimitRange {
    container: Bounds,
    pod: Bounds,
    claim: Bounds,
}

#[derive(Default)]
struct Bounds {
    min: Amounts,
    max: Amounts,
    ratio: Amounts,
    default_limit: Amounts,
    default_request: Amounts,
}

impl LimitRange {
    pub fn read(spec: Cursor<'_>) -> Option<Self> {
        let mut range = Self::default();
        let limits = Some(spec.field("limits")).filter(|limits| !limits.is_unknown())?;
        for limit in limits.items() {
            let bounds = Bounds {
                min: Amounts::read(limit.field("min"))?,
                max: Amounts::read(limit.field("max"))?,
                ratio: Amounts::read(limit.field("maxLimitRequestRatio"))?,
                default_limit: Amounts::read(limit.field("default"))?,
                default_request: Amounts::read(limit.field("defaultRequest"))?,
            };
            match limit.field("type").str()? {
                "Container" => range.container = bounds,
                "Pod" => range.pod = bounds,
                "PersistentVolumeClaim" => range.claim = bounds,
                _ => {}
            }
        }
        Some(range)
    }

    pub fn len(&self) -> usize {
        let lists = |it: &Bounds| {
            it.min.len() + it.max.len() + it.ratio.len() + it.default_limit.len() + it.default_request.len()
        };
        lists(&self.container) + lists(&self.pod)
    }

    /// The server completes a LimitRange as it stores it: `max` is a default too, and so is `min`.
    pub fn default_of(&self, resource: &str, side: Side) -> Option<&Amount> {
        let Bounds { min, max, default_limit, default_request, .. } = &self.container;
        let sources: &[_] =
            if side == Side::Limit { &[default_limit, max] } else { &[default_request, default_limit, max, min] };
        sources.iter().find_map(|amounts| amounts.get(resource))
    }

    pub fn judge_claim(&self, claim: &Claim, findings: &mut Vec<Finding>) {
        let sizes = Side::BOTH.into_iter().filter_map(|side| Some((side, claim.size(side)?)));
        let broken =
            [(Edge::Min, &self.claim.min), (Edge::Max, &self.claim.max)].into_iter().find_map(|(edge, all)| {
                let bound = all.get("storage")?;
                let mut judged = sizes.clone().filter(|&(side, _)| side == Side::Request || edge == Edge::Min);
                judged.find_map(|(side, size)| edge.passed("claim", side, size, bound))
            });
        findings.extend(broken.map(|finding| finding.at_place(&claim.place)));
    }
}

pub(super) fn judge_pod(pod: Defaulted<'_>, findings: &mut Vec<Finding>) {
    let defaults = pod.ranges.iter().map(|range| &range.container);
    let lists = defaults.flat_map(|it| [&it.default_limit, &it.default_request, &it.max, &it.min]);
    let mut resources: Vec<_> = lists.flat_map(Amounts::iter).map(|amount| amount.resource.as_str()).collect();
    resources.sort_unstable();
    resources.dedup();

    let earlier = findings.len();
    for container in pod.pod.containers.iter().filter(|container| container.resources.is_some()) {
        let subject = Subject { pod, container: Some(container) };
        let before = findings.len();
        pod.ranges.iter().for_each(|range| subject.judge(&range.container, findings));
        if findings.len() == before {
            findings.extend(resources.iter().filter_map(|resource| subject.clashing_default(resource)));
        }
    }
    // What is wrong with a container is often wrong with their sum too.
    if findings.len() == earlier && !pod.pod.is_partial {
        let subject = Subject { pod, container: None };
        pod.ranges.iter().for_each(|range| subject.judge(&range.pod, findings));
        findings.extend(resources.iter().filter_map(|resource| defaults_above_the_pods_own(pod, resource)));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    Min,
    Max,
}

impl Edge {
    fn noun(self) -> &'static str {
        if self == Self::Min { "minimum" } else { "maximum" }
    }

    fn passed(self, subject: &str, side: Side, millis: i64, bound: &Amount) -> Option<Finding> {
        let edge = bound.millis.filter(|&edge| if self == Self::Min { millis < edge } else { millis > edge })?;
        let resource = &bound.resource;
        let message = format!(
            "this {subject}'s {} of {} is {}, and its namespace's {} is {}",
            side.noun(),
            quote(resource),
            shown(resource, millis),
            self.noun(),
            shown(resource, edge),
        );
        Some(beside(bound, message))
    }
}

fn beside(bound: &Amount, message: String) -> Finding {
    Finding::new(&LIMIT_RANGE_VIOLATION, message).with_related_region(bound.region.clone(), "the LimitRange says so")
}

/// A container, or with none the pod as a whole.
#[derive(Clone, Copy)]
struct Subject<'f> {
    pod: Defaulted<'f>,
    container: Option<&'f Container>,
}

impl<'f> Subject<'f> {
    fn noun(self) -> &'static str {
        if self.container.is_some() { "container" } else { "pod" }
    }

    fn setting(self, resource: &str, side: Side) -> Option<Setting<'f>> {
        match self.container {
            Some(container) => self.pod.of_container(container, resource, side),
            None => self.pod.of_pod(resource, side),
        }
    }

    fn judge(self, bounds: &Bounds, findings: &mut Vec<Finding>) {
        findings.extend(bounds.min.iter().filter_map(|bound| self.beyond(Edge::Min, bound)));
        findings.extend(bounds.max.iter().filter_map(|bound| self.beyond(Edge::Max, bound)));
        findings.extend(bounds.ratio.iter().filter_map(|bound| self.beyond_ratio(bound)));
    }

    /// A minimum needs a request and a maximum needs a limit. Both hold for the other side too, if that is set.
    fn beyond(self, edge: Edge, bound: &Amount) -> Option<Finding> {
        let sides = if edge == Edge::Min { [Side::Request, Side::Limit] } else { [Side::Limit, Side::Request] };
        if self.setting(&bound.resource, sides[0]).is_none() {
            return Some(self.lacks(sides[0], bound, edge.noun()));
        }
        sides.into_iter().find_map(|side| {
            let setting = self.setting(&bound.resource, side)?;
            Some(self.pod.at(edge.passed(self.noun(), side, setting.millis?, bound)?, setting))
        })
    }

    fn beyond_ratio(self, bound: &Amount) -> Option<Finding> {
        let resource = &bound.resource;
        let nonzero = |side| self.setting(resource, side).filter(|setting| setting.millis != Some(0)).ok_or(side);
        let (request, limit) = match (nonzero(Side::Request), nonzero(Side::Limit)) {
            (Ok(request), Ok(limit)) => (request, limit),
            (Err(side), _) | (_, Err(side)) => return Some(self.lacks(side, bound, "`maxLimitRequestRatio`")),
        };
        let (least, most, allowed) = (request.millis?, limit.millis?, bound.millis? as f64);
        (most as f64 / least as f64 * ONE as f64 > allowed).then(|| {
            let message = format!(
                "this {}'s limit of {}, {}, is more than {} times its request, {}",
                self.noun(),
                quote(resource),
                shown(resource, most),
                allowed / ONE as f64,
                shown(resource, least),
            );
            self.at_either(beside(bound, message), limit, request)
        })
    }

    fn lacks(self, side: Side, bound: &Amount, why: &str) -> Finding {
        let (subject, resource) = (self.noun(), quote(&bound.resource));
        let message =
            format!("this {subject} needs a {} of {resource}, since its namespace has a {why} for it", side.noun());
        self.pod.at_container(beside(bound, message), self.container)
    }

    fn clashing_default(self, resource: &str) -> Option<Finding> {
        let (request, limit) = (self.setting(resource, Side::Request)?, self.setting(resource, Side::Limit)?);
        let (least, most) = (request.millis?, limit.millis?);
        (limit.is_default() && least > most).then(|| {
            let (name, least, most) = (quote(resource), shown(resource, least), shown(resource, most));
            let message =
                format!("the request of {name}, {least}, is above the limit of {most} that a LimitRange fills in");
            let finding = Finding::new(&LIMIT_RANGE_VIOLATION, message);
            self.at_either(finding.with_help(format!("give the container a limit of {least} or more")), request, limit)
        })
    }

    /// At `first`, unless only `second` is written.
    fn at_either(self, finding: Finding, first: Setting<'_>, second: Setting<'_>) -> Finding {
        let (at, other) = if first.is_default() && !second.is_default() { (second, first) } else { (first, second) };
        other.explain(self.pod.at(finding, at))
    }
}

/// The containers get their defaults even if the pod has `resources` of its own, and must still fit into those.
fn defaults_above_the_pods_own(pod: Defaulted<'_>, resource: &str) -> Option<Finding> {
    pod.pod.own_resources()?;
    let mains = pod.pod.containers.iter().filter(|container| container.phase == Phase::Main);
    let limits = mains.filter_map(|container| pod.of_container(container, resource, Side::Limit));
    let requests = pod.total(resource, Side::Request).map(|total| (Side::Request, total));
    requests.into_iter().chain(limits.map(|limit| (Side::Limit, limit))).find_map(|(side, needed)| {
        let own = pod.own(resource, side)?;
        let (needed_millis, own_millis) = needed.millis.zip(own.millis).filter(|(needed, own)| needed > own)?;
        let message = format!(
            "with the defaults of a LimitRange, the containers' {} of {} is {}, above the pod's own of {}",
            side.noun(),
            quote(resource),
            shown(resource, needed_millis),
            shown(resource, own_millis),
        );
        Some(needed.explain(pod.at(Finding::new(&LIMIT_RANGE_VIOLATION, message), own)))
    })
}
