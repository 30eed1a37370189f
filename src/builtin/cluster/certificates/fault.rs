//! What can be wrong with keys and certificates.
#![cfg_attr(not(feature = "certificates"), expect(dead_code, reason = "only `x509` finds most of them"))]

/// Of a certificate and its private key.
pub(crate) enum KeyPairFault {
    Certificate,
    Key,
    Mismatch,
}

/// Of something that must be signed by the key in it.
pub(super) enum ProofFault {
    Unreadable,
    NotSigned,
}
