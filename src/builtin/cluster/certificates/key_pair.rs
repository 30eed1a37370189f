//! The certificate and the private key of a TLS Secret.

use super::certificate::Certificate;
use super::der::{Reader, SEQUENCE};
use super::pem;

pub(crate) enum Fault {
    Certificate,
    Key,
    Mismatch,
}

pub(crate) fn check(certificates: &[u8], key: &[u8]) -> Result<(), Fault> {
    let certificate = pem::blocks(certificates).find(|block| block.label == "CERTIFICATE").ok_or(Fault::Certificate)?;
    let public = Certificate::parse(&certificate.der).ok_or(Fault::Certificate)?.key;
    let private = pem::blocks(key).find(|block| block.label.ends_with("PRIVATE KEY"));
    let private = private.filter(|block| Reader(&block.der).next(SEQUENCE).is_some()).ok_or(Fault::Key)?;
    // An RSA private key repeats its modulus. Other keys need not hold their public half.
    match public.rsa_modulus() {
        Some(modulus) if memchr::memmem::find(&private.der, modulus).is_none() => Err(Fault::Mismatch),
        _ => Ok(()),
    }
}
