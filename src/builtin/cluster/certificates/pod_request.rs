//! PodCertificateRequest.

use super::fault::ProofFault;
use super::x509;
use crate::builtin::signer::{signer_name, user_annotations};
use crate::cursor::Cursor;
use crate::format::{bytes, name};
use crate::meta::{NAME_FORMAT, RANGE, Scoped, TOO_LONG, VALUE_FORMAT, dns_named, required};

const DAY: i64 = 86400;

pub(crate) fn pod_certificate_request(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    let signer = signer_name(required(spec, "signerName"));
    for name in ["podName", "serviceAccountName", "nodeName"] {
        required(spec, name).conforms(name::dns_subdomain, &NAME_FORMAT);
    }
    user_annotations(spec.field("unverifiedUserAnnotations"));
    let [pod, ..] = ["podUID", "serviceAccountUID", "nodeUID"].map(|uid| required(spec, uid).max_len(128, &TOO_LONG));
    let domain = signer.str().and_then(|name| name.split('/').next()).unwrap_or_default();
    let days = if domain == "kubernetes.io" || domain.ends_with(".kubernetes.io") { 1 } else { 91 };
    spec.field("maxExpirationSeconds").within(3600..=days * DAY, &RANGE);
    // Later versions have another way to give the key.
    if object.field("apiVersion").is("certificates.k8s.io/v1alpha1") {
        key_and_proof(required(spec, "pkixPublicKey"), required(spec, "proofOfPossession"), pod);
    }
}

fn key_and_proof(key: Cursor<'_>, proof: Cursor<'_>, pod: Cursor<'_>) {
    let decoded = |value: Cursor<'_>| bytes::decode(value.str()?).ok();
    let (Some(der), signature) = (decoded(key), decoded(proof)) else { return };
    match x509::pod_key(&der, pod.str().map(str::as_bytes).zip(signature.as_deref())) {
        Ok(()) => return,
        Err(ProofFault::Unreadable) => key
            .report(&VALUE_FORMAT, "`pkixPublicKey` must be the base64 of a public key in DER")
            .help("use Ed25519, ECDSA on P-256, P-384 or P-521, or RSA of 3,072 or 4,096 bits"),
        Err(ProofFault::NotSigned) => proof
            .report(&VALUE_FORMAT, "`proofOfPossession` is not this key's signature of `podUID`")
            .related(key, "the key"),
    };
}
