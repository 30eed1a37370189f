//! Job, and the job spec that a CronJob embeds.

use super::controllers::{self, RESTART_POLICY, known_labels};
use super::job_policies::{self, JobOwner};
use super::pod;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::domain_prefixed_path;
use crate::gate::Gate;
use crate::meta::{self, ALLOWED_VALUE, NAME_FORMAT, REQUIRED, TOO_LONG, name_and_length, not_negative};

rules! {
    /// The server makes a Job's selector, and the labels `job-name` and `controller-uid` of its pods. Leave them out,
    /// also of a Job exported from a cluster, or set `manualSelector: true`.
    JOB_SELECTOR = Error("job-selector", 1, job!("selector:", "  matchLabels: {app: task}"));
    /// A Job's name becomes a label, so it has at most 63 characters. In an indexed Job it is a DNS label even with
    /// `-INDEX` after it. A CronJob's name has at most 52 characters, which leaves room for its Jobs' suffix.
    JOB_NAME = Error(
        "job-name", 1,
        concat!(
            "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: task.v2\nspec:\n  completionMode: Indexed\n",
            "  template:\n    spec:\n      restartPolicy: Never\n      containers: [{name: task, image: busybox}]\n",
        ),
    );
    /// An indexed Job states its `completions`, and stays within the limits on its size. Only an indexed Job has
    /// `backoffLimitPerIndex`, `maxFailedIndexes` or a `successPolicy`.
    INDEXED_JOB = Error("indexed-job", 1, job!("backoffLimitPerIndex: 2"));
    /// With over 100,000 completions and a parallelism over 10,000, a Job's status may grow too large to store.
    HUGE_JOB = Warning("huge-indexed-job", 1, job!("completionMode: Indexed", "completions: 200000", "parallelism: 20000"));
}

const NAME_LABELS: [&str; 2] = ["batch.kubernetes.io/job-name", "job-name"];
const UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];
/// Stands for a value that the server makes up, which no label in a manifest can equal.
const GENERATED: &str = "\0";

const MANY_INDEXES: i64 = 100_000;
/// The limit on `parallelism` and `maxFailedIndexes` in a Job with more than `MANY_INDEXES`.
const FEWER_INDEXES: i64 = 10_000;

pub(super) fn job(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    let is_manual = spec.field("manualSelector").bool_or(false);
    job_name(metadata, spec, is_manual);
    pod::workload_metadata(metadata);
    job_spec(spec, JobOwner::Job);

    let (selector, template) = (spec.field("selector"), spec.field("template"));
    meta::label_selector(selector);
    match (is_manual, metadata.field("name").nonzero().str_or(GENERATED)) {
        (Some(true), _) => controllers::selects_template(selector.required(&REQUIRED), template),
        (Some(false), name) => generated_selector(selector, template.field("metadata").field("labels"), name),
        (None, _) => {}
    }
}

fn job_name(metadata: Cursor<'_>, spec: Cursor<'_>, is_manual: Option<bool>) {
    let Some((name, length)) = name_and_length(metadata) else { return };
    let last_index = completions(spec, JobOwner::Job).filter(|count| *count > 0).map(|count| count - 1);
    if let Some(index) = last_index.filter(|_| spec.field("completionMode").is("Indexed")) {
        let suffix = format!("-{index}");
        name.fail_if(
            length + suffix.len() > 63 || name.str().is_some_and(|name| name.contains('.')),
            &JOB_NAME,
            || {
                format!(
                    "with `{suffix}` after it this is a pod's host name, so it needs no dots and at most 63 characters"
                )
            },
        );
    } else if is_manual == Some(false) {
        name.fail_if(length > 63, &JOB_NAME, || format!("a Job's name can have 63 characters, and this has {length}"));
    }
}

fn generated_selector(selector: Cursor<'_>, labels: Cursor<'_>, name: Option<&str>) {
    let is_overridden = |key: &str, label: Cursor<'_>| {
        UID_LABELS.contains(&key) || (NAME_LABELS.contains(&key) && name.is_some() && label.str_or("") != name)
    };
    if let Some((_, label)) =
        labels.entries().find(|(key, label)| key.str().is_some_and(|key| is_overridden(key, *label)))
    {
        label.report(&JOB_SELECTOR, format!("the server sets the label {} itself", label.name())).help("remove it");
        return;
    }
    let Some((name, own_labels)) = name.filter(|_| selector.is_present()).zip(known_labels(labels)) else { return };
    let generated =
        |key: &str| NAME_LABELS.contains(&key).then_some(name).or(UID_LABELS.contains(&key).then_some(GENERATED));
    // The selector must match the generated labels alone, and also together with the template's.
    let labels_fit = known_labels(selector.field("matchLabels"))
        .is_none_or(|wanted| wanted.iter().all(|(key, value)| generated(key) == Some(value)));
    let expressions_fit = selector.field("matchExpressions").items().all(|expression| {
        expression.field("key").str().is_none_or(|key| {
            admits(expression, generated(key)) && admits(expression, generated(key).or(own_labels.get(key).copied()))
        })
    });
    if !(labels_fit && expressions_fit) {
        selector
            .report(&JOB_SELECTOR, "the server makes a Job's `selector` itself")
            .help("remove it, or set `manualSelector: true`");
    }
}

/// Whether a selector's expression may hold for a label with this value.
fn admits(expression: Cursor<'_>, value: Option<&str>) -> bool {
    let values = expression.field("values");
    let is_listed = value.is_some() && values.items().any(|listed| listed.str_or("") == value);
    match expression.field("operator").str() {
        Some("Exists") => value.is_some(),
        Some("DoesNotExist") => value.is_none(),
        Some("In") => is_listed || (value.is_some() && (values.is_unknown() || values.items().any(Cursor::is_unknown))),
        Some("NotIn") => !is_listed,
        _ => true,
    }
}

pub(super) fn job_spec(spec: Cursor<'_>, owner: JobOwner) {
    not_negative(spec, &["parallelism", "completions", "backoffLimit", "backoffLimitPerIndex", "maxFailedIndexes"]);
    not_negative(spec, &["activeDeadlineSeconds", "ttlSecondsAfterFinished"]);
    let gated = |name, gate| spec.field(name).only_if(owner == JobOwner::CronJob || spec.has(gate));
    gated("managedBy", Gate::JobManagedBy).max_len(63, &TOO_LONG).conforms(domain_prefixed_path, &NAME_FORMAT);

    let template = spec.field("template").required(&REQUIRED);
    restart_policy(template.field("spec"));
    pod::template(template);
    job_policies::failure_policy(spec, owner);

    let success_policy = gated("successPolicy", Gate::JobSuccessPolicy);
    match spec.field("completionMode").one_of(&["NonIndexed", "Indexed"], &ALLOWED_VALUE).str_or("NonIndexed") {
        Some("Indexed") => {
            indexed(spec, owner);
            success_policy.if_present(|policy| job_policies::success_policy(policy, completions(spec, owner)));
        }
        Some(_) => {
            let fields = [spec.field("backoffLimitPerIndex"), spec.field("maxFailedIndexes"), success_policy];
            if let Some(field) = fields.into_iter().find(|field| field.is_present()) {
                field.forbidden("unless `completionMode` is `Indexed`", &INDEXED_JOB);
            }
        }
        None => {}
    }
}

fn restart_policy(pod_spec: Cursor<'_>) {
    let policy = pod_spec.field("restartPolicy").nonzero();
    if policy.is_absent() && pod_spec.is_present() {
        policy.report(&RESTART_POLICY, "the pods of a Job need a `restartPolicy`").help("use `Never` or `OnFailure`");
    }
    policy.one_of(&["Never", "OnFailure"], &RESTART_POLICY);
}

/// A Job with neither `completions` nor `parallelism` runs once.
fn completions(spec: Cursor<'_>, owner: JobOwner) -> Option<i64> {
    let stated = spec.field("completions");
    if owner == JobOwner::Job && spec.field("parallelism").is_absent() { stated.int_or(1) } else { stated.int() }
}

fn indexed(spec: Cursor<'_>, owner: JobOwner) {
    let completions = completions(spec, owner);
    if completions.is_none() && spec.field("completions").is_absent() && !spec.field("parallelism").is_unknown() {
        spec.field("completions").report(&INDEXED_JOB, "an indexed Job needs `completions`");
    }
    let per_index = spec.field("backoffLimitPerIndex");
    let is_huge = completions.is_some_and(|count| count > MANY_INDEXES);
    let most = if is_huge && per_index.is_present() { FEWER_INDEXES } else { MANY_INDEXES };
    let parallelism = spec.field("parallelism").at_most(most, &INDEXED_JOB);
    let max_failed =
        spec.field("maxFailedIndexes").at_most(completions.map_or(most, |count| count.min(most)), &INDEXED_JOB);

    if max_failed.is_present() && per_index.is_absent() {
        per_index
            .report(&INDEXED_JOB, "`maxFailedIndexes` needs `backoffLimitPerIndex`")
            .related(max_failed, "set here");
    } else if is_huge && per_index.is_present() && max_failed.is_absent() {
        max_failed
            .report(&INDEXED_JOB, "with over 100,000 completions, `backoffLimitPerIndex` needs `maxFailedIndexes`");
    } else if is_huge && parallelism.int().is_some_and(|count| count > FEWER_INDEXES) {
        parallelism.report(&HUGE_JOB, "with this many completions and pods, the Job may lose track of failed indexes");
    }
}
