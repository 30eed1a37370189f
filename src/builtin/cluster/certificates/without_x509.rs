//! Stands in for `x509` without the feature `certificates`: whatever a PEM block holds passes.

use super::fault::{KeyPairFault, ProofFault};

pub(super) fn is_authority(_: &[u8]) -> Option<bool> {
    Some(true)
}

pub(super) fn signed_request(_: &[u8]) -> Result<(), ProofFault> {
    Ok(())
}

pub(super) fn key_pair(_: &[u8], private_key: Option<&[u8]>) -> Result<(), KeyPairFault> {
    private_key.map(drop).ok_or(KeyPairFault::Key)
}

pub(super) fn pod_key(_: &[u8], _: Option<(&[u8], &[u8])>) -> Result<(), ProofFault> {
    Ok(())
}
