//! Feature gates, and the other changes to the server's rules from one release to the next.

mod table;

use std::fmt;
use std::str::FromStr;

pub(crate) use table::Gate;

use crate::version::KubernetesVersion;
use crate::wording::{closest, quote};

/// The gates that a cluster sets, written as for the server's own flag: `ImageVolume=true,HPAScaleToZero=false`.
///
/// ```
/// let gates: kube_validate::FeatureGates = "ImageVolume=true".parse()?;
/// assert!(gates.verify("1.33".parse()?).is_ok());
/// assert!(gates.verify("1.30".parse()?).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FeatureGates {
    on: u64,
    off: u64,
}

/// Feature gates that cannot be read, or with which a server would not start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct FeatureGateError(String);

impl FeatureGates {
    /// Fails if a server of `version` would refuse to start: it lacks one of the gates, or has locked it the other way.
    pub fn verify(self, version: KubernetesVersion) -> Result<(), FeatureGateError> {
        for (gate, is_on) in self.settings() {
            let (name, life) = (gate.name(), gate.life());
            let fault = if !life.added.is_in(version) {
                format!("Kubernetes {version} has no feature gate `{name}`; it comes with {}", life.added)
            } else if life.removed.is_in(version) {
                format!("Kubernetes {version} has no feature gate `{name}`; from {} it is always on", life.locked)
            } else if life.locked.is_in(version) && !is_on {
                format!("the feature gate `{name}` cannot be turned off from Kubernetes {}", life.locked)
            } else {
                continue;
            };
            return Err(FeatureGateError(fault));
        }
        Ok(())
    }

    /// These settings and those of `later`, which win.
    pub fn and(self, later: Self) -> Self {
        Self { on: self.on & !later.off | later.on, off: self.off & !later.on | later.off }
    }

    #[inline]
    fn setting(self, gate: Gate) -> Option<bool> {
        ((self.on | self.off) & gate.bit() != 0).then_some(self.on & gate.bit() != 0)
    }

    fn settings(self) -> impl Iterator<Item = (Gate, bool)> {
        Gate::SWITCHES.iter().filter_map(move |&gate| Some((gate, self.setting(gate)?)))
    }

    fn one(setting: &str) -> Result<Self, FeatureGateError> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let bit = switch_named(name.trim())?.bit();
        match value.trim() {
            "true" | "True" | "TRUE" | "t" | "T" | "1" => Ok(Self { on: bit, off: 0 }),
            "false" | "False" | "FALSE" | "f" | "F" | "0" => Ok(Self { on: 0, off: bit }),
            _ => Err(FeatureGateError(format!("{} must end in `=true` or `=false`", quote(setting)))),
        }
    }
}

fn switch_named(name: &str) -> Result<Gate, FeatureGateError> {
    Gate::SWITCHES.iter().copied().find(|gate| gate.name() == name).ok_or_else(|| {
        let names = Gate::SWITCHES.iter().map(|gate| gate.name());
        let advice = match closest(name, names.clone()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("choose from {}", names.collect::<Vec<_>>().join(", ")),
        };
        FeatureGateError(format!("{} is not a feature gate that changes a check; {advice}", quote(name)))
    })
}

impl FromStr for FeatureGates {
    type Err = FeatureGateError;

    fn from_str(text: &str) -> Result<Self, FeatureGateError> {
        let mut settings = text.split(',').map(str::trim).filter(|setting| !setting.is_empty());
        settings.try_fold(Self::default(), |gates, setting| Ok(gates.and(Self::one(setting)?)))
    }
}

impl fmt::Display for FeatureGates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings: Vec<_> = self.settings().map(|(gate, is_on)| format!("{}={is_on}", gate.name())).collect();
        f.write_str(&settings.join(","))
    }
}

impl TryFrom<String> for FeatureGates {
    type Error = FeatureGateError;

    fn try_from(text: String) -> Result<Self, FeatureGateError> {
        text.parse()
    }
}

impl From<FeatureGates> for String {
    fn from(gates: FeatureGates) -> Self {
        gates.to_string()
    }
}

/// What one server does: its release, and the gates that it was started with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    pub version: KubernetesVersion,
    pub gates: FeatureGates,
}

impl Features {
    /// A setting counts only in the releases that accept it.
    #[inline]
    pub fn has(self, gate: Gate) -> bool {
        let life = gate.life();
        let can_be_set = || life.added.is_in(self.version) && !life.locked.is_in(self.version);
        self.gates.setting(gate).filter(|_| can_be_set()).unwrap_or(life.on.is_in(self.version))
    }

    /// Whether the release has the feature at all, be it on or off.
    pub fn knows(self, gate: Gate) -> bool {
        gate.life().added.is_in(self.version)
    }
}

impl From<KubernetesVersion> for Features {
    fn from(version: KubernetesVersion) -> Self {
        Self { version, gates: FeatureGates::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(version: &str, gates: &str, gate: Gate) -> bool {
        Features { version: version.parse().unwrap(), gates: gates.parse().unwrap() }.has(gate)
    }

    #[test]
    fn a_setting_overrides_the_default_and_the_last_one_wins() {
        assert!(!has("1.33", "", Gate::ImageVolume));
        assert!(has("1.33", " ImageVolume = true ,", Gate::ImageVolume));
        assert!(has("1.35", "HPAScaleToZero=false", Gate::ImageVolume));
        assert!(!has("1.35", "ImageVolume=true,ImageVolume=false", Gate::ImageVolume));
    }

    #[test]
    fn refuses_what_a_server_would_not_start_with() {
        let fault = |version: &str, gates: &str| {
            let verdict = gates.parse().and_then(|gates: FeatureGates| gates.verify(version.parse().unwrap()));
            verdict.map_or_else(|error| error.to_string(), |()| String::new())
        };
        assert_eq!(fault("1.36", "ImageVolume=true"), "");
        assert!(fault("1.36", "ImageVolume=false").contains("cannot be turned off from Kubernetes 1.36"));
        assert!(fault("1.30", "ImageVolume=false").contains("it comes with 1.31"));
        assert!(fault("1.33", "AppArmorFields=true").contains("from 1.31 it is always on"));
        assert!(fault("1.33", "ImageVolumes=true").ends_with("did you mean `ImageVolume`?"));
        assert!(fault("1.33", "ImageVolume").contains("`=true` or `=false`"));
        assert!(fault("1.33", "StatefulSetPodValidation=false").contains("not a feature gate"));
    }

    #[test]
    fn is_stored_as_the_text_that_it_is_read_from() {
        let text = r#""HPAScaleToZero=false,ImageVolume=true""#;
        assert_eq!(serde_json::to_string(&serde_json::from_str::<FeatureGates>(text).unwrap()).unwrap(), text);
    }
}
