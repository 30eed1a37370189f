//! The names of drivers, pools and attributes.

use crate::format::{Flaw, name};

pub(super) fn driver(text: &str) -> Result<(), Flaw> {
    if text.len() > 63 {
        return Err(Flaw::new("a driver's name", "it is longer than 63 characters"));
    }
    name::in_any_case(text, name::dns_subdomain)
}

/// DNS names with `/` between them.
pub(super) fn pool(text: &str) -> Result<(), Flaw> {
    if text.len() > 253 {
        return Err(Flaw::new("a pool's name", "it is longer than 253 characters"));
    }
    text.split('/').try_for_each(name::dns_subdomain)
}

/// An identifier, after a domain and `/` unless the domain is the driver's.
pub(super) fn attribute(text: &str) -> Result<(), Flaw> {
    let flaw = |reason: String| Flaw::new("the name of an attribute or a capacity", reason);
    let identifier = match text.split_once('/') {
        // The server does not look at a name with several slashes.
        Some((_, rest)) if rest.contains('/') => return Ok(()),
        Some((domain, identifier)) => {
            driver(domain).map_err(|inner| flaw(format!("before `/` comes a domain, and {}", inner.reason)))?;
            identifier
        }
        None => text,
    };
    if identifier.len() > 32 {
        return Err(flaw("it has more than 32 characters after its domain".to_owned()));
    }
    name::c_identifier(identifier)
        .map_err(|_| flaw("it must end in letters, digits and `_`, with no digit first".to_owned()))
}

pub(super) fn attribute_with_domain(text: &str) -> Result<(), Flaw> {
    if !text.contains('/') {
        return Err(Flaw::new("an attribute's full name", "it needs a domain, as in `example.com/model`"));
    }
    attribute(text)
}
