//! An X.509 certificate.

use super::der::{BOOLEAN, INTEGER, OBJECT_ID, OCTET_STRING, PublicKey, Reader, SEQUENCE, Signed};

const VERSION: u8 = 0xa0;
const UNIQUE_IDS: [u8; 2] = [0x81, 0x82];
const EXTENSIONS: u8 = 0xa3;
const BASIC_CONSTRAINTS: &[u8] = b"\x55\x1d\x13";

pub(super) struct Certificate<'a> {
    pub key: PublicKey<'a>,
    extensions: Reader<'a>,
}

impl<'a> Certificate<'a> {
    pub fn parse(der: &'a [u8]) -> Option<Self> {
        let mut fields = Signed::parse(der)?.fields;
        fields.next(VERSION);
        // The serial number, the signature's algorithm, the issuer, the validity and the subject.
        for tag in [INTEGER, SEQUENCE, SEQUENCE, SEQUENCE, SEQUENCE] {
            fields.next(tag)?;
        }
        let key = PublicKey::read(&mut fields)?;
        for tag in UNIQUE_IDS {
            fields.next(tag);
        }
        let extensions = fields.next(EXTENSIONS).and_then(|mut wrapper| wrapper.next(SEQUENCE));
        Some(Self { key, extensions: extensions.unwrap_or(Reader(&[])) })
    }

    /// Whether it may sign other certificates.
    pub fn is_authority(&self) -> bool {
        let grants = |mut extension: Reader<'_>| {
            extension.next(OBJECT_ID).filter(|id| id.0 == BASIC_CONSTRAINTS)?;
            let _is_critical = extension.next(BOOLEAN);
            Some(extension.next(OCTET_STRING)?.next(SEQUENCE)?.next(BOOLEAN)?.0 != [0])
        };
        let mut extensions = self.extensions;
        std::iter::from_fn(|| extensions.next(SEQUENCE)).find_map(grants) == Some(true)
    }
}
