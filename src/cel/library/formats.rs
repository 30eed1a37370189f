//! Named string formats, such as `format.dns1123Label()`.

use super::{Library, url};
use crate::cel::Value;
use crate::format::{Flaw, FormatCheck, name, openapi};

macro_rules! formats {
    ($($name:literal => $check:expr,)+) => {
        const FORMATS: &[(&str, FormatCheck)] = &[$(($name, $check)),+];

        fn declare_each(library: &mut Library) {
            $(library.add(concat!("format.", $name, "() -> Format"), |_| Ok(Value::Format($name)));)+
        }
    };
}

formats! {
    "dns1123Label" => name::dns_label,
    "dns1123Subdomain" => name::dns_subdomain,
    "dns1035Label" => name::dns_1035_label,
    "dns1123LabelPrefix" => |text| prefix(text, name::dns_label),
    "dns1123SubdomainPrefix" => |text| prefix(text, name::dns_subdomain),
    "dns1035LabelPrefix" => |text| prefix(text, name::dns_1035_label),
    "qualifiedName" => name::qualified_name,
    "labelValue" => name::label_value,
    "uri" => uri,
    "uuid" => |text| openapi::check("uuid", text),
    "byte" => |text| openapi::check("byte", text),
    "date" => |text| openapi::check("date", text),
    "datetime" => |text| openapi::check("datetime", text),
}

pub(super) fn declare(library: &mut Library) {
    library.since = 32;
    declare_each(library);
    library.add("format.named(string) -> optional(Format)", |a| {
        Ok(Value::optional(named(a.string(0)?).map(|(name, _)| Value::Format(name))))
    });
    library.add(".validate(Format, string) -> optional(list(string))", |a| {
        let text = a.string(1)?;
        let flaw = named(a.format(0)?).and_then(|(_, check)| check(text).err());
        Ok(Value::optional(flaw.map(|flaw| Value::list([format!("not {}: {}", flaw.expected, flaw.reason).into()]))))
    });
}

fn named(wanted: &str) -> Option<(&'static str, FormatCheck)> {
    FORMATS.iter().find(|(name, _)| *name == wanted).copied()
}

/// The start of a generated name, which may end in a dash.
fn prefix(text: &str, whole: FormatCheck) -> Result<(), Flaw> {
    text.strip_suffix('-')
        .filter(|start| !start.is_empty())
        .map_or_else(|| whole(text), |start| whole(&format!("{start}a")))
}

fn uri(text: &str) -> Result<(), Flaw> {
    if url::is_request_target(text) { Ok(()) } else { Err(Flaw::new("a URI", "it needs a scheme or a leading `/`")) }
}
