//! IP addresses and ranges in fields that are older than strict parsing.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use super::example;
use crate::cursor::Cursor;
use crate::finding::{Rule, rules};
use crate::format::Flaw;
use crate::format::ip::{self, Cidr};
use crate::gate::Gate;

rules! {
    /// A field needs an IP address like `192.0.2.1`, or a range like `192.0.2.0/24`. From Kubernetes 1.36, and in
    /// newer kinds, it cannot have leading zeros, be IPv4 written as IPv6, or have bits set after the prefix.
    IP_ADDRESS = Error("ip-address", 1, example!("v1", "Service", "spec:", "  externalIPs: [192.0.2]", "  ports: [{port: 80}]"));

    /// An address or range is not in its standard spelling, so programs may disagree on what it means or fail to
    /// match it. Kubernetes 1.36 refuses most such spellings.
    IP_SPELLING = Warning("ip-spelling", 1, example!(
        "v1", "Service", "spec:", "  externalIPs: [192.0.2.01]", "  ports: [{port: 80}]"
    ));
}

pub(crate) const DEFAULT_NODE_PORTS: RangeInclusive<i64> = 30000..=32767;

/// Checks an address, and returns it if it is known and accepted.
pub(crate) fn ip_address(value: Cursor<'_>) -> Option<IpAddr> {
    let parse = if value.has(Gate::StrictIPCIDRValidation) { ip::address } else { ip::legacy_address };
    let address = parsed(value, parse)?;
    standard_spelling(value, address, &IP_SPELLING);
    Some(address)
}

/// Checks a range, and returns it if it is known and accepted.
pub(crate) fn ip_range(value: Cursor<'_>) -> Option<Cidr> {
    let range = parsed(value, range_format(value))?;
    standard_spelling(value, range.masked(), &IP_SPELLING);
    Some(range.masked())
}

/// How this version reads a range.
pub(crate) fn range_format(at: Cursor<'_>) -> fn(&str) -> Result<Cidr, Flaw> {
    if at.has(Gate::StrictIPCIDRValidation) { ip::subnet } else { ip::legacy_cidr }
}

/// The value in `format`, or else a finding.
pub(crate) fn parsed<T>(value: Cursor<'_>, format: impl FnOnce(&str) -> Result<T, Flaw>) -> Option<T> {
    let mut meant = None;
    value.conforms(|text| format(text).map(|parsed| meant = Some(parsed)), &IP_ADDRESS);
    meant
}

pub(crate) fn standard_spelling(value: Cursor<'_>, meant: impl std::fmt::Display, rule: &'static Rule) {
    if value.str().is_some_and(|text| !ip::is_canonical(text.trim(), &meant)) {
        value.report(rule, format!("{} is not a standard spelling", value.shown())).help(format!("write `{meant}`"));
    }
}
