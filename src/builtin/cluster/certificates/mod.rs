//! The group `certificates.k8s.io`.

mod fault;
mod pem;
pub(super) mod pod_request;
#[cfg_attr(not(feature = "certificates"), path = "without_x509.rs")]
mod x509;

use foldhash::HashSet;

pub(super) use self::fault::KeyPairFault;
use self::fault::ProofFault;
use crate::builtin::signer::signer_name;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::{Flaw, bytes, name};
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, OBJECT_NAME, RANGE, Scoped, TOO_LONG, example, required};

rules! {
    /// The `request` of a CertificateSigningRequest is a PEM `CERTIFICATE REQUEST`, signed with its own key and then
    /// encoded as base64. The `trustBundle` of a ClusterTrustBundle is the PEM certificates of CAs, each once.
    PEM_CONTENT = Error("pem-content", 1, example!(
        "certificates.k8s.io/v1", "CertificateSigningRequest", "spec:", "  signerName: example.com/signer",
        "  usages: [client auth]", "  request: aGVsbG8="
    ));
}

#[rustfmt::skip]
const USAGES: &[&str] = &[
    "digital signature", "key encipherment", "client auth", "server auth", "signing", "content commitment",
    "key agreement", "data encipherment", "cert sign", "crl sign", "encipher only", "decipher only", "any",
    "code signing", "email protection", "s/mime", "ipsec end system", "ipsec tunnel", "ipsec user", "timestamping",
    "ocsp signing", "microsoft sgc", "netscape sgc",
];

pub(super) fn signing_request(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), meta::any_name, Scoped::Cluster);
    let spec = object.field("spec");
    let encoded = required(spec, "request");
    if let Some(Ok(Err(fault))) = encoded.str().map(|text| bytes::decode(text).map(|pem| certificate_request(&pem))) {
        encoded.report(&PEM_CONTENT, format!("`request` {fault}"));
    }
    let signer = signer_name(required(spec, "signerName"));
    signer.fail_if(signer.is("kubernetes.io/legacy-unknown"), &ALLOWED_VALUE, || {
        "`kubernetes.io/legacy-unknown` cannot sign new requests".into()
    });
    let usages = required(spec, "usages");
    for usage in usages.items() {
        usage.one_of(USAGES, &ALLOWED_VALUE);
    }
    unique(usages.items(), &DUPLICATE_ITEM);
    spec.field("expirationSeconds").at_least(600, &RANGE);
}

/// The error completes "`request` …".
fn certificate_request(text: &[u8]) -> Result<(), &'static str> {
    let block = pem::blocks(text).next().filter(|block| block.label == "CERTIFICATE REQUEST");
    let block =
        block.ok_or("must be the base64 of a PEM block that starts with `-----BEGIN CERTIFICATE REQUEST-----`")?;
    x509::signed_request(&block.der).map_err(|fault| match fault {
        ProofFault::Unreadable => "holds a PEM block that is no certificate request",
        ProofFault::NotSigned => "is not signed by its own key, so it was changed or damaged",
    })
}

/// The two values of a TLS Secret.
pub(super) fn key_pair(certificates: &[u8], key: &[u8]) -> Result<(), KeyPairFault> {
    let certificate = pem::blocks(certificates).find(|block| block.label == "CERTIFICATE");
    let key = pem::blocks(key).find(|block| block.label.ends_with("PRIVATE KEY"));
    x509::key_pair(&certificate.ok_or(KeyPairFault::Certificate)?.der, key.as_ref().map(|block| &*block.der))
}

pub(super) fn trust_bundle(object: Cursor<'_>) {
    let (metadata, spec) = (object.field("metadata"), object.field("spec"));
    meta::object_meta(metadata, meta::any_name, Scoped::Cluster);
    if let Some(signer) = signer_name(spec.field("signerName").nonzero()).str_or("") {
        let name = metadata.field("name").nonzero().conforms(|name| bundle_name(name, signer), &OBJECT_NAME);
        let prefix = metadata.field("generateName").nonzero().only_if(name.is_absent());
        prefix.conforms(|prefix| bundle_name(&format!("{prefix}x"), signer), &OBJECT_NAME);
    }
    let bundle = required(spec, "trustBundle").max_len(1024 * 1024, &TOO_LONG);
    if let Some(Err(fault)) = bundle.str().map(trust_anchors) {
        bundle.report(&PEM_CONTENT, format!("`trustBundle` {fault}"));
    }
}

/// The error completes "`trustBundle` …".
fn trust_anchors(text: &str) -> Result<(), &'static str> {
    let mut seen = HashSet::default();
    for block in pem::blocks(text.as_bytes()) {
        let is_authority = x509::is_authority(&block.der).filter(|_| block.label == "CERTIFICATE");
        if !is_authority.ok_or("holds a PEM block that is no certificate")? {
            return Err("holds a certificate that is not a CA's");
        }
        if block.has_headers {
            return Err("holds a PEM block with headers");
        }
        if !seen.insert(block.der) {
            return Err("holds the same certificate twice");
        }
    }
    if seen.is_empty() { Err("holds no PEM certificate") } else { Ok(()) }
}

/// A signer's bundle has the signer's name before its own, with `:` for `/`.
fn bundle_name(text: &str, signer: &str) -> Result<(), Flaw> {
    let prefix = if signer.is_empty() { String::new() } else { format!("{}:", signer.replace('/', ":")) };
    let misnamed = || Flaw::new("a name for this signer's bundle", format!("it must start with `{prefix}`"));
    name::dns_subdomain(text.strip_prefix(&prefix).ok_or_else(misnamed)?)
}
