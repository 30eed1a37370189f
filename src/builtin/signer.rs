//! What a request for a certificate says to its signer.

use crate::cursor::Cursor;
use crate::format::{Flaw, name};
use crate::meta::{self, NAME_FORMAT, TOO_LONG};

pub(super) fn signer_name(signer: Cursor<'_>) -> Cursor<'_> {
    signer.max_len(571, &TOO_LONG).conforms(signer_format, &NAME_FORMAT)
}

fn signer_format(text: &str) -> Result<(), Flaw> {
    let is_domain = |domain: &str| !domain.ends_with('.') && name::fully_qualified_domain(domain).is_ok();
    let is_path = |path: &str| path.split('.').all(|part| name::dns_subdomain(part).is_ok());
    match text.split_once('/') {
        Some((domain, path)) if is_domain(domain) && is_path(path) => Ok(()),
        _ => Err(Flaw::new(
            "a signer's name",
            "it must be a domain, `/` and a lower-case name, like `example.com/signer`",
        )),
    }
}

/// Annotations for the signer, whose keys need a domain.
pub(super) fn user_annotations(annotations: Cursor<'_>) {
    for (key, _) in annotations.entries() {
        key.fail_if(key.str().is_some_and(|key| !key.contains('/')), &NAME_FORMAT, || {
            format!("{} needs a domain before it, as in `example.com/team`", key.shown())
        });
    }
    meta::annotations(annotations);
}
