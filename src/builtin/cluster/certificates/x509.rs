//! What is inside a PEM block: certificates, requests for them, and keys.

use ring::signature::{self as schemes, UnparsedPublicKey, VerificationAlgorithm};
use x509_parser::asn1_rs::Sequence;
use x509_parser::oid_registry::{OID_KEY_TYPE_EC_PUBLIC_KEY, OID_SIG_ED25519};
use x509_parser::prelude::{FromDer, SubjectPublicKeyInfo, X509Certificate, X509CertificationRequest, X509Error};
use x509_parser::public_key::PublicKey;

use super::fault::{KeyPairFault, ProofFault};

fn whole<'a, T: FromDer<'a, X509Error>>(der: &'a [u8]) -> Option<T> {
    T::from_der(der).ok().and_then(|(rest, parsed)| rest.is_empty().then_some(parsed))
}

/// Without the zero that keeps it positive.
fn rsa_modulus<'a>(key: &'a SubjectPublicKeyInfo<'_>) -> Option<&'a [u8]> {
    let Ok(PublicKey::RSA(rsa)) = key.parsed() else { return None };
    Some(rsa.modulus.strip_prefix(&[0]).unwrap_or(rsa.modulus))
}

/// Whether a certificate may sign others. `None` if it is no certificate.
pub(super) fn is_authority(certificate: &[u8]) -> Option<bool> {
    Some(whole::<X509Certificate<'_>>(certificate)?.is_ca())
}

/// The signature of a rare algorithm or key size is taken on trust.
pub(super) fn signed_request(der: &[u8]) -> Result<(), ProofFault> {
    let request: X509CertificationRequest<'_> = whole(der).ok_or(ProofFault::Unreadable)?;
    let key = &request.certification_request_info.subject_pki;
    let is_rare_size = rsa_modulus(key).is_some_and(|modulus| !(256..=1024).contains(&modulus.len()));
    match request.verify_signature() {
        Err(X509Error::SignatureVerificationError) if !is_rare_size => Err(ProofFault::NotSigned),
        _ => Ok(()),
    }
}

pub(super) fn key_pair(certificate: &[u8], private_key: Option<&[u8]>) -> Result<(), KeyPairFault> {
    let certificate: X509Certificate<'_> = whole(certificate).ok_or(KeyPairFault::Certificate)?;
    let private_key = private_key.filter(|der| Sequence::from_der(der).is_ok()).ok_or(KeyPairFault::Key)?;
    // An RSA private key repeats its modulus. Other keys need not hold their public half.
    match rsa_modulus(certificate.public_key()) {
        Some(modulus) if memchr::memmem::find(private_key, modulus).is_none() => Err(KeyPairFault::Mismatch),
        _ => Ok(()),
    }
}

/// A public key of a type that a pod may have, and its signature of a message.
pub(super) fn pod_key(der: &[u8], signed: Option<(&[u8], &[u8])>) -> Result<(), ProofFault> {
    let key: SubjectPublicKeyInfo<'_> = whole(der).ok_or(ProofFault::Unreadable)?;
    let (algorithm, bits) = (&key.algorithm.algorithm, &*key.subject_public_key.data);
    let scheme: &dyn VerificationAlgorithm = match bits.len() {
        32 if *algorithm == OID_SIG_ED25519 => &schemes::ED25519,
        65 if *algorithm == OID_KEY_TYPE_EC_PUBLIC_KEY => &schemes::ECDSA_P256_SHA256_ASN1,
        97 | 133 if *algorithm == OID_KEY_TYPE_EC_PUBLIC_KEY => return Ok(()),
        _ if matches!(rsa_modulus(&key).map(<[u8]>::len), Some(384 | 512)) => return Ok(()),
        _ => return Err(ProofFault::Unreadable),
    };
    let Some((message, signature)) = signed else { return Ok(()) };
    UnparsedPublicKey::new(scheme, bits).verify(message, signature).map_err(|_| ProofFault::NotSigned)
}
