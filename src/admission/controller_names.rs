//! Names that the server accepts, and from which a controller then makes one that it refuses.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::dns_label;
use crate::gate::Gate;

macro_rules! stateful_set {
    ($name:literal) => {
        concat!(
            "apiVersion: apps/v1\nkind: StatefulSet\nmetadata:\n  name: ",
            $name,
            "\nspec:\n",
            "  selector: {matchLabels: {app: db}}\n  template:\n    metadata: {labels: {app: db}}\n",
            "    spec: {containers: [{name: db, image: postgres}]}\n"
        )
    };
}

rules! {
    /// A controller can make its pods' names and labels from the workload's name. A StatefulSet's name becomes a label
    /// with a hash after it, and that of a CronJob for indexed Jobs becomes a host name with a time and an index.
    UNUSABLE_NAME = Error("unusable-name", 2, stateful_set!("regional-archive-of-scanned-documents-primary-storage-one"));
    /// A StatefulSet's name has at most 52 characters. With 53 or 54, it gets pods only if the hash of its template
    /// happens to be short.
    RISKY_NAME = Warning("risky-name", 2, stateful_set!("regional-archive-of-scanned-documents-primary-storage"));
}

const LONGEST_LABEL: usize = 63;
/// With its dash. Two hashes in a hundred are this short, and hardly any is shorter.
const SHORT_HASH: usize = 9;
const LONGEST_HASH: usize = 11;
/// A Job of a CronJob is named for the minutes since 1970.
const JOB_SUFFIX: &str = "-30000000";

pub(super) fn stateful_set(object: Cursor<'_>) {
    let name = object.field("metadata").field("name");
    let len = name.str().map_or(0, str::len);
    if len + LONGEST_HASH > LONGEST_LABEL {
        let (rule, outcome) = if len + SHORT_HASH > LONGEST_LABEL {
            (&UNUSABLE_NAME, "gets no pods")
        } else {
            (&RISKY_NAME, "seldom gets pods")
        };
        let message = format!(
            "with a name of {len} characters this StatefulSet {outcome}: their label `controller-revision-hash` is the \
             name and a hash, and may have {LONGEST_LABEL}"
        );
        name.report(rule, message).help(format!("use at most {} characters", LONGEST_LABEL - LONGEST_HASH));
    }
    // It is the pods' subdomain. Newer servers check it themselves.
    let service = object.field("spec").field("serviceName").nonzero();
    service.only_if(!object.has(Gate::StatefulSetServiceNameValidation)).conforms(dns_label, &UNUSABLE_NAME);
}

pub(super) fn cron_job(object: Cursor<'_>) {
    let (name, job) = (object.field("metadata").field("name"), object.field("spec").field("jobTemplate").field("spec"));
    let completions =
        job.field("completions").int().filter(|&count| count > 0 && job.field("completionMode").is("Indexed"));
    let Some((text, completions)) = name.str().zip(completions) else { return };
    if let Err(flaw) = dns_label(&format!("{text}{JOB_SUFFIX}-{}", completions - 1)) {
        let message = format!(
            "this CronJob cannot create its indexed Jobs: with `{JOB_SUFFIX}-{}` after it, its name is not {}: {}",
            completions - 1,
            flaw.expected,
            flaw.reason
        );
        name.report(&UNUSABLE_NAME, message);
    }
}
