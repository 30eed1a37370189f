//! The fields of a kustomization, and of the other files that configure a build.

#![cfg_attr(any(), rustfmt::skip)]

use Shape::{Any, Flag, Integer, List, Map, Record, Text};

#[derive(Clone, Copy)]
pub(in super::super) enum Shape {
    Text,
    Flag,
    Integer,
    Any,
    List(&'static Shape),
    Map(&'static Shape),
    /// Its fields, in groups that records share.
    Record(&'static [Group]),
}

type Group = &'static [(&'static str, Shape)];

const TEXTS: Shape = List(&Text);
const TEXT_MAP: Shape = Map(&Text);
const GVK: Group = &[("group", Text), ("version", Text), ("kind", Text)];
const NAMED: Group = &[("name", Text), ("namespace", Text)];
const METADATA: Shape = Record(&[NAMED, &[("labels", TEXT_MAP), ("annotations", TEXT_MAP)]]);
const SELECTOR: Shape = Record(&[GVK, NAMED, &[("labelSelector", Text), ("annotationSelector", Text)]]);
const FIELD_SPECS: Shape = List(&Record(&[GVK, &[("path", Text), ("create", Flag)]]));

const PATCH: Group = &[
    ("path", Text), ("patch", Text), ("target", SELECTOR),
    ("options", Record(&[&[("allowNameChange", Flag), ("allowKindChange", Flag)]])),
];
const IMAGE: Shape =
    Record(&[&[("name", Text), ("newName", Text), ("newTag", Text), ("tagSuffix", Text), ("digest", Text)]]);
const REPLICA: Shape = Record(&[&[("name", Text), ("count", Integer)]]);
const LABEL: Shape =
    Record(&[&[("pairs", TEXT_MAP), ("includeSelectors", Flag), ("includeTemplates", Flag), ("fields", FIELD_SPECS)]]);
const VAR: Shape = Record(&[&[
    ("name", Text),
    ("objref", Record(&[GVK, NAMED, &[("apiVersion", Text)]])),
    ("fieldref", Record(&[&[("fieldPath", Text)]])),
]]);

const FIELD_OPTIONS: Shape = Record(&[&[("delimiter", Text), ("index", Integer), ("encoding", Text), ("create", Flag)]]);
pub const REPLACEMENT: Shape = Record(&[&[
    ("path", Text),
    ("source", Record(&[GVK, NAMED, &[("fieldPath", Text), ("options", FIELD_OPTIONS)]])),
    ("sourceValue", Text),
    ("targets", List(&Record(&[&[
        ("select", SELECTOR), ("reject", List(&SELECTOR)), ("fieldPaths", TEXTS), ("options", FIELD_OPTIONS),
    ]]))),
]]);

const GENERATOR_OPTIONS: Shape =
    Record(&[&[("labels", TEXT_MAP), ("annotations", TEXT_MAP), ("disableNameSuffixHash", Flag), ("immutable", Flag)]]);
const GENERATOR: Group = &[
    ("behavior", Text), ("literals", TEXTS), ("files", TEXTS), ("envs", TEXTS), ("env", Text),
    ("options", GENERATOR_OPTIONS),
];

const HELM_GLOBALS: Group = &[("chartHome", Text), ("configHome", Text)];
const HELM_CHART: Group = &[
    ("version", Text), ("repo", Text), ("releaseName", Text), ("nameTemplate", Text), ("valuesFile", Text),
    ("additionalValuesFiles", TEXTS), ("valuesInline", Map(&Any)), ("valuesMerge", Text), ("includeCRDs", Flag),
    ("skipHooks", Flag), ("skipTests", Flag), ("apiVersions", TEXTS), ("kubeVersion", Text), ("debug", Flag),
    ("devel", Flag),
];
const OLD_HELM_CHART: Shape = Record(&[&[
    ("chartName", Text), ("chartVersion", Text), ("chartRepoUrl", Text), ("chartRepoName", Text), ("chartHome", Text),
    ("helmBin", Text), ("helmHome", Text), ("values", Text), ("valuesLocal", Map(&Any)), ("valuesMerge", Text),
    ("releaseName", Text), ("releaseNamespace", Text), ("extraArgs", TEXTS),
]]);

pub const KUSTOMIZATION: Shape = Record(&[&[
    ("apiVersion", Text), ("kind", Text), ("metadata", METADATA),
    ("resources", TEXTS), ("bases", TEXTS), ("components", TEXTS),
    ("namespace", Text), ("namePrefix", Text), ("nameSuffix", Text),
    ("labels", List(&LABEL)), ("commonLabels", TEXT_MAP), ("commonAnnotations", TEXT_MAP),
    ("patches", List(&Record(&[PATCH]))), ("patchesJson6902", List(&Record(&[PATCH]))), ("patchesStrategicMerge", TEXTS),
    ("images", List(&IMAGE)), ("imageTags", List(&IMAGE)), ("replicas", List(&REPLICA)),
    ("replacements", List(&REPLACEMENT)), ("vars", List(&VAR)),
    ("configMapGenerator", List(&Record(&[NAMED, GENERATOR]))),
    ("secretGenerator", List(&Record(&[NAMED, GENERATOR, &[("type", Text)]]))),
    ("generatorOptions", GENERATOR_OPTIONS),
    ("helmCharts", List(&Record(&[NAMED, HELM_CHART]))), ("helmGlobals", Record(&[HELM_GLOBALS])),
    ("helmChartInflationGenerator", List(&OLD_HELM_CHART)),
    ("generators", TEXTS), ("transformers", TEXTS), ("validators", TEXTS),
    ("configurations", TEXTS), ("crds", TEXTS), ("openapi", TEXT_MAP), ("buildMetadata", TEXTS),
    ("sortOptions", Record(&[&[
        ("order", Text), ("legacySortOptions", Record(&[&[("orderFirst", TEXTS), ("orderLast", TEXTS)]])),
    ]])),
]]);

/// A file under `configurations`.
pub const CONFIGURATION: Shape = Record(&[&[
    ("namePrefix", FIELD_SPECS), ("nameSuffix", FIELD_SPECS), ("namespace", FIELD_SPECS), ("labels", FIELD_SPECS),
    ("commonLabels", FIELD_SPECS), ("templateLabels", FIELD_SPECS), ("commonAnnotations", FIELD_SPECS),
    ("varReference", FIELD_SPECS), ("images", FIELD_SPECS), ("replicas", FIELD_SPECS),
    ("nameReference", List(&Record(&[GVK, &[("fieldSpecs", FIELD_SPECS)]]))),
]]);

/// The settings of any built-in generator or transformer. Each passes over those of the others.
pub const BUILT_IN_PLUGIN: Shape = Record(&[NAMED, PATCH, GENERATOR, HELM_CHART, HELM_GLOBALS, &[
    ("metadata", METADATA), ("fieldSpecs", FIELD_SPECS), ("prefix", Text), ("suffix", Text), ("labels", TEXT_MAP),
    ("annotations", TEXT_MAP), ("unsetOnly", Flag), ("setRoleBindingSubjects", Text), ("imageTag", IMAGE),
    ("replica", REPLICA), ("jsonOp", Text), ("paths", TEXTS), ("patches", Text), ("replacements", List(&REPLACEMENT)),
    ("type", Text), ("value", Text), ("targetFilePath", Text),
    ("targets", List(&Record(&[&[("selector", SELECTOR), ("fieldPath", Text), ("filePathPosition", Integer)]]))),
    ("cloud", Text), ("kubernetesService", Record(&[NAMED])),
    ("serviceAccount", Record(&[&[("name", Text), ("projectId", Text)]])),
]]);

/// A built-in generator has a generator's options, where a transformer has a patch's.
pub const BUILT_IN_GENERATOR: Shape = Record(&[NAMED, GENERATOR, &[("metadata", METADATA), ("type", Text)]]);
