//! Every gate, with its releases and its place in the source of Kubernetes. A new release is an edit to this table.

use std::fmt;

use crate::version::KubernetesVersion;

/// A minor release from which something holds. It need not be bundled, and `_` in the table is none so far.
#[derive(Clone, Copy)]
pub(super) struct Since(u32);

impl Since {
    #[inline]
    pub fn is_in(self, version: KubernetesVersion) -> bool {
        version.minor() >= self.0
    }
}

impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

pub(super) struct Life {
    pub added: Since,
    /// On by default.
    pub on: Since,
    pub locked: Since,
    pub removed: Since,
}

macro_rules! since {
    (_) => {
        Since(u32::MAX)
    };
    ($minor:literal) => {
        Since($minor)
    };
}

macro_rules! gates {
    (
        switches { $($features:literal { $($switch:ident $added:tt $on:tt $locked:tt $removed:tt,)+ })+ }
        changes { $($source:literal { $($change:ident $since:literal,)+ })+ }
    ) => {
        /// Something that some servers do and others do not.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Gate {
            $($(#[doc = concat!("A feature gate of `", $features, "`.")] $switch,)+)+
            $($(#[doc = concat!("A change to `", $source, "`.")] $change,)+)+
        }

        impl Gate {
            /// The feature gates proper, which a cluster can set.
            pub(super) const SWITCHES: &[Self] = &[$($(Self::$switch,)+)+];

            pub(super) fn name(self) -> &'static str {
                match self {
                    $($(Self::$switch => stringify!($switch),)+)+
                    $($(Self::$change => stringify!($change),)+)+
                }
            }

            #[inline]
            pub(super) fn life(self) -> Life {
                let [added, on, locked, removed] = match self {
                    $($(Self::$switch => [since!($added), since!($on), since!($locked), since!($removed)],)+)+
                    $($(Self::$change => [Since($since); 4],)+)+
                };
                Life { added, on, locked, removed }
            }
        }
    };
}

const _: () = assert!(Gate::SWITCHES.len() <= u64::BITS as usize);

impl Gate {
    /// A change has none, so nothing can set it.
    #[inline]
    pub(super) fn bit(self) -> u64 {
        if (self as usize) < Self::SWITCHES.len() { 1 << self as u32 } else { 0 }
    }
}

gates! {
    // The releases in which each was added, turned on by default, locked and removed.
    switches {
        "pkg/features" {
            AppArmorFields                                  30 30 31 33,
            CSIServiceAccountTokenSecrets                   35 35 36  _,
            ClusterTrustBundleProjection                    29 37  _  _,
            ContainerRestartRules                           34 35  _  _,
            ContainerStopSignals                            33  _  _  _,
            DRAAdminAccess                                  32 34 36  _,
            DRAConsumableCapacity                           34 36  _  _,
            DRADeviceBindingConditions                      34 36  _  _,
            DRADeviceTaints                                 33 36 37  _,
            DRAExtendedResource                             34 36 37  _,
            DRAPartitionableDevices                         33 36  _  _,
            DRAPrioritizedList                              33 34 37  _,
            DynamicResourceAllocation                       26 34 35  _,
            EnvFiles                                        34 35  _  _,
            HPAConfigurableTolerance                        33 35 37  _,
            HPAGeneration                                   37 37  _  _,
            HPAScaleToZero                                  16 37  _  _,
            HostnameOverride                                34 35 37  _,
            ImageVolume                                     31 35 36  _,
            InPlacePodVerticalScaling                       27 33 35  _,
            JobManagedBy                                    30 32 35  _,
            JobSuccessPolicy                                30 31 33 37,
            MatchLabelKeysInPodAffinity                     29 31 33  _,
            MatchLabelKeysInPodTopologySpreadSelectorMerge  34 34  _  _,
            MaxUnavailableStatefulSet                       24 37  _  _,
            MutableCSINodeAllocatableCount                  33 35 36  _,
            MutablePVNodeAffinity                           35  _  _  _,
            MutablePodResourcesForSuspendedJobs             35 36  _  _,
            PodCertificateRequest                           34 37  _  _,
            PodLevelResources                               32 34  _  _,
            PodLevelResourcesFixDefaulting                  37 37  _  _,
            PodLifecycleSleepAction                         29 30 34 37,
            PodLifecycleSleepActionAllowZero                32 33 34 37,
            PreferSameTrafficDistribution                   33 34 35  _,
            ProcMountType                                   12 33 36  _,
            RecursiveReadOnlyMounts                         30 31 33  _,
            RelaxedDNSSearchValidation                      32 33 34 37,
            RelaxedEnvironmentVariableValidation            30 32 34  _,
            RelaxedServiceNameValidation                    34 36 37  _,
            RestartAllContainersOnContainerExits            35 36  _  _,
            SELinuxChangePolicy                             32 33 36  _,
            SELinuxMount                                    30 37  _  _,
            ServiceTrafficDistribution                      30 31 33 36,
            StatefulSetRecreateStrategy                     37  _  _  _,
            StrictIPCIDRValidation                          33 36  _  _,
            SupplementalGroupsPolicy                        31 33 35  _,
            TaintTolerationComparisonOperators              35  _  _  _,
            UserNamespacesHostNetworkSupport                35  _  _  _,
            UserNamespacesPodSecurityStandards              29  _  _ 35,
            UserNamespacesSupport                           25 33 36  _,
            VolumeAttributesClass                           29 34 36  _,
        }
        "staging/src/k8s.io/apiserver/pkg/features" {
            AuthorizeWithSelectors                          31 32 34 37,
            ZeroLimitedNominalConcurrencyShares             29 30 30 32,
        }
        "staging/src/k8s.io/apiextensions-apiserver/pkg/features" {
            CRDValidationRatcheting                         28 30 33  _,
            CustomResourceFieldSelectors                    30 31 32  _,
        }
    }
    // These came with no switch, so the names are ours. Each has the release that brought it.
    changes {
        "pkg/apis/core/validation" {
            TokenPathValidation                             30,
            LoadBalancerOnKubeletPort                       33,
            NodeSelectorValueValidation                     33,
            QuotaVolumeAttributesScope                      33,
            UserNamespaceDeviceValidation                   34,
            InitContainerResizeValidation                   36,
            BindingTargetValidation                         37,
            ImageVolumeReferenceInTemplates                 37,
        }
        "pkg/registry/core" {
            DisabledVolumeFieldsDropped                     31,
            MountableSecretsDeprecation                     32,
            PodGeneration                                   33,
        }
        "pkg/api/pod/warnings.go" {
            DuplicatePortNameWarning                        33,
        }
        "github.com/google/cel-go/checker/cost.go" {
            CelMacroResultSize                              30,
            CelSizeTracking                                 33,
        }
        "regexp/syntax" {
            UnicodeClassAliases                             34,
        }
        "k8s.io/apiextensions-apiserver/pkg/apiserver/validation" {
            NameFormats                                     35,
            NumberFormats                                   36,
        }
        "k8s.io/apiserver/pkg/cel" {
            CelQuantityCost                                 30,
            CelLibraryEqualityCost                          32,
            CelIntOrStringMaxLength                         34,
        }
        "pkg/api/service/warnings.go" {
            PreferCloseDeprecation                          35,
            ExternalIpsDeprecation                          36,
        }
        "pkg/apis/apps/validation" {
            ControllerRevisionDataValidation                31,
            MutableRevisionHistoryLimit                     33,
            StatefulSetServiceNameValidation                33,
            StatefulSetPodValidation                        34,
        }
        "pkg/apis/autoscaling/validation" {
            ScaleTargetVersionValidation                    34,
        }
        "pkg/apis/batch/v1" {
            CronJobConditionStatusDefault                   34,
        }
        "pkg/apis/coordination/validation" {
            LeaseCandidateStrategy                          32,
        }
        "pkg/apis/discovery/validation" {
            CanonicalEndpointIpv6                           33,
        }
        "pkg/apis/storage/validation" {
            MutableCsiDriverSettings                        30,
        }
        "staging/src/k8s.io/api/core/v1" {
            ListKeyDefaults                                 30,
        }
        "staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/validation" {
            RequiredFieldRatcheting                         31,
        }
        "pkg/apis/resource/validation" {
            OptionalBasicDevice                             33,
            DeviceTaintEffectNone                           35,
            DeviceListAttributes                            36,
        }
    }
}
