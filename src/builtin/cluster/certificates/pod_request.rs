//! PodCertificateRequest.

use ring::signature::{self as schemes, UnparsedPublicKey, VerificationAlgorithm};

use super::der::{PublicKey, Reader};
use super::signer_name;
use crate::builtin::cluster::common::{named, required};
use crate::cursor::Cursor;
use crate::format::{bytes, name};
use crate::meta::{NAME_FORMAT, RANGE, Scoped, TOO_LONG, VALUE_FORMAT};

const ELLIPTIC_KEY: &[u8] = b"\x2a\x86\x48\xce\x3d\x02\x01";
const ED25519_KEY: &[u8] = b"\x2b\x65\x70";
const DAY: i64 = 86400;

pub(crate) fn pod_certificate_request(object: Cursor<'_>) {
    named(object, Scoped::Namespaced);
    let spec = object.field("spec");
    let signer = signer_name(required(spec, "signerName"));
    for name in ["podName", "serviceAccountName", "nodeName"] {
        required(spec, name).conforms(name::dns_subdomain, &NAME_FORMAT);
    }
    let [pod, ..] = ["podUID", "serviceAccountUID", "nodeUID"].map(|uid| required(spec, uid).max_len(128, &TOO_LONG));
    let domain = signer.str().and_then(|name| name.split('/').next()).unwrap_or_default();
    let days = if domain == "kubernetes.io" || domain.ends_with(".kubernetes.io") { 1 } else { 91 };
    spec.field("maxExpirationSeconds").within(3600..=days * DAY, &RANGE);
    // Later versions have another way to give the key.
    if object.field("apiVersion").is("certificates.k8s.io/v1alpha1") {
        key_and_proof(required(spec, "pkixPublicKey"), required(spec, "proofOfPossession"), pod);
    }
}

fn key_and_proof(written: Cursor<'_>, proof: Cursor<'_>, pod: Cursor<'_>) {
    let decoded = |value: Cursor<'_>| bytes::decode(value.str()?).ok();
    let Some(der) = decoded(written) else { return };
    let Some(key) = PublicKey::read(&mut Reader(&der)).filter(is_allowed) else {
        written
            .report(&VALUE_FORMAT, "`pkixPublicKey` must be the base64 of a public key in DER")
            .help("use Ed25519, ECDSA on P-256, P-384 or P-521, or RSA of 3,072 or 4,096 bits");
        return;
    };
    let scheme: &dyn VerificationAlgorithm = match (key.algorithm, key.bits.len()) {
        (ED25519_KEY, _) => &schemes::ED25519,
        (ELLIPTIC_KEY, 65) => &schemes::ECDSA_P256_SHA256_ASN1,
        _ => return,
    };
    let Some((uid, signature)) = pod.str().zip(decoded(proof)) else { return };
    if UnparsedPublicKey::new(scheme, key.bits).verify(uid.as_bytes(), &signature).is_err() {
        proof
            .report(&VALUE_FORMAT, "`proofOfPossession` is not this key's signature of `podUID`")
            .related(written, "the key");
    }
}

fn is_allowed(key: &PublicKey<'_>) -> bool {
    let modulus_bytes = key.rsa_modulus().map(|modulus| modulus.strip_prefix(&[0]).unwrap_or(modulus).len());
    matches!((key.algorithm, key.bits.len()), (ED25519_KEY, 32) | (ELLIPTIC_KEY, 65 | 97 | 133))
        || matches!(modulus_bytes, Some(384 | 512))
}
