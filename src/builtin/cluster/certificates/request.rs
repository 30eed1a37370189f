//! A certificate request: PKCS #10.

use ring::signature::{self as schemes, VerificationAlgorithm};

use super::der::{INTEGER, PublicKey, SEQUENCE, Signed};
use super::pem;

/// The error completes "`request` …".
pub(super) fn check(text: &[u8]) -> Result<(), &'static str> {
    let block = pem::blocks(text).next().filter(|block| block.label == "CERTIFICATE REQUEST");
    let block =
        block.ok_or("must be the base64 of a PEM block that starts with `-----BEGIN CERTIFICATE REQUEST-----`")?;
    let (request, key) = parse(&block.der).ok_or("holds a PEM block that is no certificate request")?;
    match scheme(request.algorithm, &key) {
        Some(scheme) => schemes::UnparsedPublicKey::new(scheme, key.bits)
            .verify(request.message, request.signature)
            .map_err(|_| "is not signed by its own key, so it was changed or damaged"),
        None => Ok(()),
    }
}

fn parse(der: &[u8]) -> Option<(Signed<'_>, PublicKey<'_>)> {
    let mut request = Signed::parse(der)?;
    let (_version, _subject) = (request.fields.next(INTEGER)?, request.fields.next(SEQUENCE)?);
    let key = PublicKey::read(&mut request.fields)?;
    Some((request, key))
}

/// `None` for the rarer algorithms and key sizes, whose signatures are taken on trust.
fn scheme(algorithm: &[u8], key: &PublicKey<'_>) -> Option<&'static dyn VerificationAlgorithm> {
    const RSA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01";
    const ECDSA: &[u8] = b"\x2a\x86\x48\xce\x3d\x04\x03";
    const EDWARDS: &[u8] = b"\x2b\x65";
    let is_usual_rsa = key.rsa_modulus().is_some_and(|modulus| (257..=1024).contains(&modulus.len()));
    let (variant, family) = algorithm.split_last()?;
    Some(match (family, variant, key.bits.len()) {
        (RSA, 11, _) if is_usual_rsa => &schemes::RSA_PKCS1_2048_8192_SHA256,
        (RSA, 12, _) if is_usual_rsa => &schemes::RSA_PKCS1_2048_8192_SHA384,
        (RSA, 13, _) if is_usual_rsa => &schemes::RSA_PKCS1_2048_8192_SHA512,
        (ECDSA, 2, 65) => &schemes::ECDSA_P256_SHA256_ASN1,
        (ECDSA, 3, 65) => &schemes::ECDSA_P256_SHA384_ASN1,
        (ECDSA, 2, 97) => &schemes::ECDSA_P384_SHA256_ASN1,
        (ECDSA, 3, 97) => &schemes::ECDSA_P384_SHA384_ASN1,
        (EDWARDS, 112, 32) => &schemes::ED25519,
        _ => return None,
    })
}
