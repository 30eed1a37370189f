//! Repairs of one scalar.

use base64::Engine;

use super::rewrite::{Rewrite, literal};
use crate::document::{Node, ValueKind};
use crate::finding::{Fix, Safety};
use crate::wording::{closest, quote};

/// Writes `meant` for a key or a string, unless one of its `rivals` is as near. Only a change of case is safe.
pub(crate) fn respell<'r>(node: Node<'_>, meant: &str, rivals: impl IntoIterator<Item = &'r str>) -> Option<Fix> {
    let written = node.text().to_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&written, &candidate.to_lowercase());
    let rival = closest(node.text(), rivals.into_iter().filter(|rival| *rival != meant));
    let is_taken = node.is_key() && node.parent()?.get(meant).is_some();
    if is_taken || rival.is_some_and(|rival| distance(rival) <= distance(meant)) {
        return None;
    }
    let mut rewrite = Rewrite::about(node);
    rewrite.respell(node, meant)?;
    let safety = if node.text().eq_ignore_ascii_case(meant) { Safety::Safe } else { Safety::Unsafe };
    rewrite.finish(safety, format!("Write {}", quote(meant)))
}

/// Writes the one of `candidates` that is nearest.
pub(crate) fn respell_among<'c>(node: Node<'_>, candidates: impl Iterator<Item = &'c str> + Clone) -> Option<Fix> {
    respell(node, closest(node.text(), candidates.clone())?, candidates)
}

/// Adds or removes quotes, if that gives a scalar one of the `expected` types.
pub(crate) fn retype(node: Node<'_>, expected: &[ValueKind]) -> Option<Fix> {
    let (bytes, text, mut rewrite) = (literal(node)?, node.text(), Rewrite::about(node));
    let wants = |kind| expected.contains(&kind);
    let is_quoted = rewrite.text().get(bytes.clone())? != text;
    // YAML would read `010` as 8.
    let is_integer = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    let is_fraction = text.contains('.') && text.parse::<serde_json::Number>().is_ok();
    let (written, title) = match node.kind() {
        ValueKind::Boolean | ValueKind::Integer | ValueKind::Number if wants(ValueKind::String) && !is_quoted => {
            (format!("\"{text}\""), "Put the value in quotes")
        }
        ValueKind::String if is_quoted => {
            let lower = text.to_ascii_lowercase();
            let fits = (wants(ValueKind::Boolean) && matches!(lower.as_str(), "true" | "false"))
                || (wants(ValueKind::Integer) && is_integer)
                || (wants(ValueKind::Number) && (is_integer || is_fraction));
            (fits.then_some(lower)?, "Remove the quotes")
        }
        _ => return None,
    };
    rewrite.replace(bytes, &written);
    rewrite.finish(Safety::Safe, title)
}

/// Writes `512MB` or `2 gi` with the binary unit, which is what people mean by memory and disks.
pub(crate) fn quantity_unit(node: Node<'_>) -> Option<Fix> {
    let (number, unit) = node.text().split_at(node.text().find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let unit = match unit.trim() {
        "m" => "m".to_owned(),
        unit => {
            let prefix = unit.to_ascii_uppercase().trim_end_matches('B').trim_end_matches('I').to_owned();
            matches!(prefix.as_str(), "K" | "M" | "G" | "T" | "P").then(|| prefix + "i")?
        }
    };
    number.parse::<f64>().ok()?;
    respell(node, &format!("{number}{unit}"), []).map(Fix::guessed)
}

pub(crate) fn encode_base64(node: Node<'_>) -> Option<Fix> {
    // A placeholder is filled in later, and would no longer be found.
    let is_plain_text = !["${", "{{", "<", "ENC["].iter().any(|mark| node.text().contains(mark));
    let mut rewrite = Rewrite::about(node);
    is_plain_text.then(|| rewrite.respell(node, &base64::engine::general_purpose::STANDARD.encode(node.text())))??;
    rewrite.finish(Safety::Unsafe, "Encode the value as base64")
}
