//! As much of DER as it takes to find the key and the signature of a certificate or a request for one.

pub(super) const BOOLEAN: u8 = 0x01;
pub(super) const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
pub(super) const OCTET_STRING: u8 = 0x04;
pub(super) const OBJECT_ID: u8 = 0x06;
pub(super) const SEQUENCE: u8 = 0x30;

const RSA_KEY: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";

/// The elements that are left to read.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The content of the next element. If that has another tag, nothing is read.
    pub fn next(&mut self, tag: u8) -> Option<Self> {
        let (&first, rest) = self.0.strip_prefix(&[tag])?.split_first()?;
        let (len, rest) = match first {
            ..=0x7f => (first.into(), rest),
            0x81..=0x83 => {
                let (digits, rest) = rest.split_at_checked(usize::from(first - 0x80))?;
                (digits.iter().fold(0, |len, &digit| len << 8 | usize::from(digit)), rest)
            }
            _ => return None,
        };
        let (content, rest) = rest.split_at_checked(len)?;
        self.0 = rest;
        Some(Self(content))
    }

    fn bits(&mut self) -> Option<&'a [u8]> {
        self.next(BIT_STRING)?.0.get(1..)
    }
}

/// The outer layer of a certificate or a request.
pub(super) struct Signed<'a> {
    /// The bytes that the signature covers.
    pub message: &'a [u8],
    pub fields: Reader<'a>,
    pub algorithm: &'a [u8],
    pub signature: &'a [u8],
}

impl<'a> Signed<'a> {
    pub fn parse(der: &'a [u8]) -> Option<Self> {
        let mut whole = Reader(der);
        let mut parts = whole.next(SEQUENCE).filter(|_| whole.0.is_empty())?;
        let start = parts.0;
        let fields = parts.next(SEQUENCE)?;
        let message = start.get(..start.len() - parts.0.len())?;
        Some(Self { message, fields, algorithm: parts.next(SEQUENCE)?.next(OBJECT_ID)?.0, signature: parts.bits()? })
    }
}

pub(super) struct PublicKey<'a> {
    pub algorithm: &'a [u8],
    pub bits: &'a [u8],
}

impl<'a> PublicKey<'a> {
    pub fn read(fields: &mut Reader<'a>) -> Option<Self> {
        let mut key = fields.next(SEQUENCE)?;
        Some(Self { algorithm: key.next(SEQUENCE)?.next(OBJECT_ID)?.0, bits: key.bits()? })
    }

    pub fn rsa_modulus(&self) -> Option<&'a [u8]> {
        Some(Reader(self.bits).next(SEQUENCE).filter(|_| self.algorithm == RSA_KEY)?.next(INTEGER)?.0)
    }
}
