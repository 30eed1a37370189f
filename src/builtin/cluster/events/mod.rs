//! Event, in the group `events.k8s.io` and in the core group, which names its fields differently.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name;
use crate::meta::{
    self, ALLOWED_VALUE, FORBIDDEN_FIELD, NAME_FORMAT, RANGE, REQUIRED, Scoped, TOO_LONG, dns_named, example, required,
};

rules! {
    /// An Event lives in the namespace of the object that it is about. For a cluster-scoped object it lives in
    /// `default`, or with an `eventTime` in `kube-system` too.
    EVENT_NAMESPACE = Error("event-namespace", 1, example!(
        "v1", "Event", "  namespace: shop", "involvedObject: {kind: Pod, name: web, namespace: blog}"
    ));

    /// An Event has no namespace, and is accepted only if kubectl fills in that of the object that it is about.
    EVENT_NEEDS_NAMESPACE = Warning("event-needs-namespace", 1, example!(
        "v1", "Event", "involvedObject: {kind: Pod, name: web, namespace: blog}"
    ));
}

pub(super) fn event(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    object.field("eventTime").required(&REQUIRED);
    required(object, "type").one_of(&["Normal", "Warning"], &ALLOWED_VALUE);
    object.field("series").if_present(|series| {
        series.field("count").required(&REQUIRED).at_least(2, &RANGE);
        series.field("lastObservedTime").required(&REQUIRED);
    });
    let source = object.field("deprecatedSource");
    let has_source = ["component", "host"].into_iter().any(|name| source.field(name).nonzero().is_present());
    let older =
        ["deprecatedFirstTimestamp", "deprecatedLastTimestamp", "deprecatedCount"].map(|name| object.field(name));
    for value in older.into_iter().chain([source.only_if(has_source)]) {
        value.nonzero().forbidden("on a new Event", &FORBIDDEN_FIELD);
    }
    timed_event(object, object.field("regarding"), "reportingController", "note");
}

pub(super) fn core_event(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), meta::any_name, Scoped::Namespaced);
    let (subject, time) = (object.field("involvedObject"), object.field("eventTime"));
    if time.is_present() {
        timed_event(object, subject, "reportingComponent", "message");
    } else if time.is_absent() {
        cluster_scoped_subject(object, subject, &["default"]);
        namespaced_subject(object, subject);
    }
}

/// An Event with an `eventTime`.
fn timed_event(object: Cursor<'_>, subject: Cursor<'_>, reporter: &'static str, text: &'static str) {
    cluster_scoped_subject(object, subject, &["default", "kube-system"]);
    required(object, reporter).conforms(name::qualified_name, &NAME_FORMAT);
    for name in ["reportingInstance", "action", "reason"] {
        required(object, name).max_len(128, &TOO_LONG);
    }
    object.field(text).max_len(1024, &TOO_LONG);
}

fn cluster_scoped_subject(object: Cursor<'_>, subject: Cursor<'_>, homes: &[&str]) {
    let (own, theirs) = (object.field("metadata").field("namespace").nonzero(), subject.field("namespace").nonzero());
    if theirs.is_absent() && own.str().is_some_and(|own| !homes.contains(&own)) {
        theirs
            .report(&EVENT_NAMESPACE, format!("an Event in {} must be about an object with a `namespace`", own.shown()))
            .related(own, "the Event's namespace")
            .help("put an Event about a cluster-scoped object in `default`");
    }
}

fn namespaced_subject(object: Cursor<'_>, subject: Cursor<'_>) {
    let (own, theirs) = (object.field("metadata").field("namespace").nonzero(), subject.field("namespace").nonzero());
    let Some(wanted) = theirs.str() else { return };
    if own.str_or("default").is_some_and(|own| own != wanted) {
        let may_be_filled_in = own.is_absent() && name::dns_label(wanted).is_ok();
        theirs
            .report(
                if may_be_filled_in { &EVENT_NEEDS_NAMESPACE } else { &EVENT_NAMESPACE },
                format!("the Event must be in the namespace of its object, {}", theirs.shown()),
            )
            .related(own, "the Event's namespace");
    }
}
