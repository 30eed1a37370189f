//! What only admission policies use: the authorizer, which type-checks but needs a cluster, and JSON patches.

use super::{Library, NEVER, elsewhere, ok};
use crate::cel::extension::Extension;

pub(super) fn declare(library: &mut Library) {
    let authorizer = [
        ".path(Authorizer, string) -> PathCheck",
        ".group(Authorizer, string) -> GroupCheck",
        ".serviceAccount(Authorizer, string, string) -> Authorizer",
        ".resource(GroupCheck, string) -> ResourceCheck",
        ".subresource(ResourceCheck, string) -> ResourceCheck",
        ".namespace(ResourceCheck, string) -> ResourceCheck",
        ".name(ResourceCheck, string) -> ResourceCheck",
        ".check(PathCheck, string) -> Decision",
        ".check(ResourceCheck, string) -> Decision",
        ".allowed(Decision) -> bool",
        ".reason(Decision) -> string",
        ".errored(Decision) -> bool",
        ".error(Decision) -> string",
    ];
    for signature in authorizer {
        library.add(signature, elsewhere);
    }

    library.since = 32;
    library.add(".fieldSelector(ResourceCheck, string) -> ResourceCheck", elsewhere);
    library.add(".labelSelector(ResourceCheck, string) -> ResourceCheck", elsewhere);

    (library.since, library.extension) = (NEVER, Some(Extension::Patches));
    library.add("jsonpatch.escapeKey(string) -> string", |a| ok(a.string(0)?.replace('~', "~0").replace('/', "~1")));
}
