//! A pod's requests and limits once the server has filled in the defaults.

use super::amount::{Amount, Side};
use super::limit_range::LimitRange;
use super::workload::{Container, Phase, Pod};
use crate::finding::Finding;

/// A request or a limit that is set, and where it comes from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'f> {
    /// `None` if it is unknown.
    pub millis: Option<i64>,
    /// For a total, this and the next are those of its largest part.
    container: Option<&'f Container>,
    source: Source<'f>,
}

#[derive(Clone, Copy)]
enum Source<'f> {
    Written(Side, &'f Amount),
    LimitRange(&'f Amount),
}

impl Setting<'_> {
    pub fn is_default(&self) -> bool {
        matches!(self.source, Source::LimitRange(_))
    }

    /// Shows the default beside the finding, if this is one.
    pub fn explain(&self, finding: Finding) -> Finding {
        match self.source {
            Source::LimitRange(default) => finding.with_related_region(default.region.clone(), "this is the default"),
            Source::Written(..) => finding,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Defaulted<'f> {
    pub pod: &'f Pod,
    pub ranges: &'f [&'f LimitRange],
}

impl<'f> Defaulted<'f> {
    pub fn of_container(self, container: &'f Container, resource: &str, side: Side) -> Option<Setting<'f>> {
        let resources = container.resources.as_ref()?;
        let written =
            |side| resources.of(side).get(resource).map(|amount| (amount.millis, Source::Written(side, amount)));
        // A request defaults to the container's own limit before any LimitRange is asked.
        let (millis, source) =
            written(side).or_else(|| written(Side::Limit)).or_else(|| self.default(resource, side))?;
        Some(Setting { millis, container: Some(container), source })
    }

    /// The server takes the LimitRanges in no fixed order, so defaults that differ leave the value unknown.
    fn default(self, resource: &str, side: Side) -> Option<(Option<i64>, Source<'f>)> {
        let mut defaults = self.ranges.iter().filter_map(|range| range.default_of(resource, side));
        let first = defaults.next()?;
        Some((first.millis.filter(|_| defaults.all(|other| other.millis == first.millis)), Source::LimitRange(first)))
    }

    pub fn of_pod(self, resource: &str, side: Side) -> Option<Setting<'f>> {
        self.own(resource, side).or_else(|| self.total(resource, side))
    }

    /// What `spec.resources` says, or implies: with limits there, a missing request is filled in.
    pub fn own(self, resource: &str, side: Side) -> Option<Setting<'f>> {
        let own = self.pod.own_resources()?;
        let written = |side| {
            let amount = own.of(side).get(resource)?;
            Some(Setting { millis: amount.millis, container: None, source: Source::Written(side, amount) })
        };
        let is_implied = side == Side::Request && own.of(Side::Limit).len() > 0 && matches!(resource, "cpu" | "memory");
        let of_containers = || Self { ranges: &[], ..self }.total(resource, side).filter(|_| is_implied);
        written(side).or_else(of_containers).or_else(|| written(Side::Limit))
    }

    /// The most that the containers need at one time. Each init container runs beside the sidecars before it.
    pub fn total(self, resource: &str, side: Side) -> Option<Setting<'f>> {
        let (mut running, mut peak, mut is_known) = (0_i64, 0, true);
        let settings =
            self.pod.containers.iter().filter_map(|it| Some((it.phase, self.of_container(it, resource, side)?)));
        let largest = settings.map(|(phase, setting)| {
            let together = running.saturating_add(setting.millis.unwrap_or(0));
            running = if phase == Phase::Init { running } else { together };
            (peak, is_known) = (together.max(peak), is_known && setting.millis.is_some());
            setting
        });
        let largest = largest.max_by_key(|setting| setting.millis)?;
        Some(Setting { millis: is_known.then_some(peak), ..largest })
    }

    /// Whether the pod asks for neither CPU nor memory.
    pub fn is_best_effort(self) -> Option<bool> {
        let of = if self.pod.own_resources().is_some() { Self::own } else { Self::total };
        let pairs = ["cpu", "memory"].into_iter().flat_map(|resource| Side::BOTH.map(|side| (resource, side)));
        let amounts: Vec<_> = pairs.filter_map(|(resource, side)| Some(of(self, resource, side)?.millis)).collect();
        let asks = amounts.iter().any(|&millis| millis > Some(0));
        (asks || !(self.pod.is_partial || amounts.contains(&None))).then_some(!asks)
    }

    /// Places a finding where `setting` is written, or else at the container that gets it as a default.
    pub fn at(self, finding: Finding, setting: Setting<'_>) -> Finding {
        match (setting.source, setting.container) {
            (Source::Written(side, amount), container) => self.pod.at_amount(finding, container, side, amount),
            (_, container) => setting.explain(self.at_container(finding, container)),
        }
    }

    /// At `container`, or for the pod as a whole at its first main container.
    pub fn at_container(self, finding: Finding, container: Option<&Container>) -> Finding {
        match container.or_else(|| self.pod.containers.iter().find(|container| container.phase == Phase::Main)) {
            Some(container) => self.pod.at_container(finding, container),
            None => finding,
        }
    }
}
