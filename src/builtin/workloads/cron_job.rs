//! CronJob.

use super::job::{self, JOB_NAME, JOB_SELECTOR};
use super::job_policies::JobOwner;
use super::pod;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::cron;
use crate::meta::{ALLOWED_VALUE, name_and_length, not_negative, required};

macro_rules! cron_job {
    ($($line:literal),*) => {
        object!(
            "batch/v1", "CronJob", "spec:", $(concat!("  ", $line),)*
            "  jobTemplate:\n    spec:\n      template:\n        spec:\n          restartPolicy: Never",
            "          containers: [{name: task, image: busybox}]",
        )
    };
}

rules! {
    /// A schedule has five fields: minute, hour, day of the month, month, and day of the week from 0 to 6. It can also
    /// be a macro such as `@daily`. It names no time zone; `timeZone` does.
    SCHEDULE = Error("cron-schedule", 1, cron_job!("schedule: 0 24 * * *"));
    /// A time zone is a name from the IANA database, in its exact case, such as `Europe/Oslo`.
    TIME_ZONE = Error("cron-time-zone", 1, cron_job!("schedule: 0 3 * * *", "timeZone: PST"));
}

pub(super) fn cron_job(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    if let Some((name, length)) = name_and_length(metadata) {
        name.fail_if(length > 52, &JOB_NAME, || {
            format!("a CronJob's name can have 52 characters, and this has {length}")
        });
    }
    pod::workload_metadata(metadata);
    required(spec, "schedule").conforms(cron::schedule, &SCHEDULE);
    spec.field("timeZone").conforms(cron::time_zone, &TIME_ZONE);
    spec.field("concurrencyPolicy").nonzero().one_of(&["Allow", "Forbid", "Replace"], &ALLOWED_VALUE);
    not_negative(spec, &["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"]);

    let job_spec = spec.field("jobTemplate").field("spec");
    job::job_spec(job_spec, JobOwner::CronJob);
    let selectors = [job_spec.field("selector"), job_spec.field("manualSelector").nonzero()];
    if let Some(field) = selectors.into_iter().find(|field| field.is_present()) {
        field.forbidden("in a CronJob, whose Jobs each get a selector of their own", &JOB_SELECTOR);
    }
}
