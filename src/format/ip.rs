//! IP addresses and ranges.
//!
//! Older API fields take two spellings that programs read differently: leading zeros (`010.0.0.1`), and IPv4 inside
//! IPv6 (`::ffff:10.0.0.1`). The `legacy_` functions take them too, and the others refuse them.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::Flaw;

const ADDRESS: &str = "an IP address";
const RANGE: &str = "an IP range";

/// An address and the length of its network prefix, as written: bits after the prefix may be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cidr {
    pub address: IpAddr,
    pub prefix: u8,
}

impl Cidr {
    /// The same range, starting at its first address.
    pub fn masked(self) -> Self {
        let kept = |bits: u32| u128::MAX.checked_shl(bits.saturating_sub(self.prefix.into())).unwrap_or(0);
        let address = match self.address {
            IpAddr::V4(v4) => Ipv4Addr::from_bits(v4.to_bits() & kept(32) as u32).into(),
            IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() & kept(128)).into(),
        };
        Self { address, ..self }
    }

    pub fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.address, self.prefix)
    }
}

/// An address that every program reads alike.
pub(crate) fn address(text: &str) -> Result<IpAddr, Flaw> {
    let meant = legacy_address(text)?;
    match ambiguity(text) {
        Some(reason) => Err(Flaw::new(ADDRESS, reason).with_help(format!("write `{meant}`"))),
        None => Ok(meant),
    }
}

/// A range that every program reads alike. Bits after the prefix may be set.
pub(crate) fn cidr(text: &str) -> Result<Cidr, Flaw> {
    let meant = legacy_cidr(text)?;
    let (address, prefix) = text.split_once('/').unwrap_or_default();
    let padded = (prefix.len() > 1 && prefix.starts_with('0')).then_some("its prefix length has a leading zero");
    match ambiguity(address).or(padded) {
        Some(reason) => Err(Flaw::new(RANGE, reason).with_help(format!("write `{meant}`"))),
        None => Ok(meant),
    }
}

/// A range that every program reads alike, written with its first address.
pub(crate) fn subnet(text: &str) -> Result<Cidr, Flaw> {
    match cidr(text)? {
        range if range == range.masked() => Ok(range),
        range => {
            Err(Flaw::new(RANGE, "it has bits set after the prefix").with_help(format!("write `{}`", range.masked())))
        }
    }
}

/// An address in any spelling. IPv4 inside IPv6 is returned as IPv4.
pub(crate) fn legacy_address(text: &str) -> Result<IpAddr, Flaw> {
    lenient(text).map(|address| address.to_canonical()).ok_or_else(|| match text.contains('/') {
        true => Flaw::new(ADDRESS, "it cannot have a `/` and a prefix length"),
        false => Flaw::new(ADDRESS, "it must look like `192.0.2.1` or `2001:db8::1`"),
    })
}

/// A range in any spelling.
pub(crate) fn legacy_cidr(text: &str) -> Result<Cidr, Flaw> {
    let (address, prefix) = text.split_once('/').unwrap_or((text, ""));
    let address =
        lenient(address).ok_or_else(|| Flaw::new(RANGE, "it must look like `192.0.2.0/24` or `2001:db8::/64`"))?;
    let bits = if address.is_ipv4() { 32 } else { 128 };
    let prefix = decimal(prefix).filter(|&prefix| prefix <= bits);
    let prefix =
        prefix.ok_or_else(|| Flaw::new(RANGE, format!("it must end with a prefix length from `/0` to `/{bits}`")))?;
    Ok(match address.to_canonical() {
        inner @ IpAddr::V4(_) if address.is_ipv6() && prefix >= 96 => Cidr { address: inner, prefix: prefix - 96 },
        _ => Cidr { address, prefix },
    })
}

/// Whether `text` is the one standard spelling of `value`: for IPv6, lower case and as short as can be.
pub(crate) fn is_canonical(text: &str, value: impl fmt::Display) -> bool {
    struct Unmatched<'a>(&'a str);
    impl fmt::Write for Unmatched<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0 = self.0.strip_prefix(piece).ok_or(fmt::Error)?;
            Ok(())
        }
    }
    let mut rest = Unmatched(text);
    fmt::write(&mut rest, format_args!("{value}")).is_ok() && rest.0.is_empty()
}

fn ambiguity(address: &str) -> Option<&'static str> {
    match address.parse::<IpAddr>() {
        Err(_) => Some("it has a leading zero, which some programs read as octal"),
        Ok(parsed) if parsed != parsed.to_canonical() => Some("it is IPv4 written as IPv6"),
        Ok(_) => None,
    }
}

fn decimal(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn lenient(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| without_leading_zeros(text).parse().ok())
}

#[cold]
fn without_leading_zeros(text: &str) -> String {
    fn trimmed(group: &str) -> &str {
        let zeros = group.as_bytes().windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_hexdigit());
        &group[zeros.count()..]
    }
    text.split_inclusive(['.', ':']).map(trimmed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_legacy_fields_take_ambiguous_spellings() {
        for text in ["010.0.00.1", "::ffff:10.0.0.1", "::ffff:010.0.0.1"] {
            assert_eq!(legacy_address(text), Ok(IpAddr::from([10, 0, 0, 1])), "{text}");
            assert_eq!(address(text).unwrap_err().help.unwrap(), "write `10.0.0.1`");
        }
        assert!(legacy_cidr("10.0.0.0/08").is_ok() && cidr("10.0.0.0/08").is_err());
    }

    #[test]
    fn refuses_what_is_no_address() {
        for text in ["", "1.2.3", "1.2.3.256", "1.2.3.4/8", "fe80::1%eth0", " 1.2.3.4", "é"] {
            assert!(legacy_address(text).is_err(), "{text}");
        }
        for text in ["1.2.3.4", "1.2.3.4/", "1.2.3.4/33", "1.2.3.4/+8", "::/129", "/8"] {
            assert!(legacy_cidr(text).is_err(), "{text}");
        }
    }

    #[test]
    fn ranges_hold_their_own_family_only() {
        let range = cidr("10.1.2.3/8").unwrap();
        assert_eq!(range.masked().to_string(), "10.0.0.0/8");
        assert!(range.contains([10, 9, 9, 9].into()) && !range.contains([11, 0, 0, 0].into()));
        assert!(cidr("0.0.0.0/0").unwrap().contains([11, 0, 0, 0].into()));
        assert!(!cidr("::/0").unwrap().contains([11, 0, 0, 0].into()));
    }

    #[test]
    fn knows_the_standard_spelling() {
        let value = address("2001:DB8:0::1").unwrap();
        assert!(is_canonical("2001:db8::1", value) && !is_canonical("2001:db8:0::1", value));
    }
}
