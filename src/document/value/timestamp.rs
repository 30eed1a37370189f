//! The dates and times that Go's YAML libraries see in text without quotes.

use std::sync::LazyLock;

use regex::Regex;

/// `text` in RFC 3339, as JSON gets it, if YAML reads it as a date or a time.
pub(crate) fn timestamp(text: &str) -> Option<String> {
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let time = r"([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)?";
        Regex::new(&format!(r"^(?-u)(\d{{4}})-(\d\d?)-(\d\d?)(?:{time})?$")).ok()
    });
    if !matches!(text.as_bytes(), [b'0'..=b'9', _, _, b'0'..=b'9', b'-', _, _, _, ..]) {
        return None;
    }
    let parts = FORM.as_ref()?.captures(text)?;
    let part = |group| parts.get(group).map_or("", |part| part.as_str());
    let [month, day, hour, minute, second] = [2, 3, 5, 6, 7].map(|group| part(group).parse().unwrap_or(0));
    let time = jiff::civil::DateTime::new(part(1).parse().ok()?, month, day, hour, minute, second, 0).ok()?;
    // A zone stands after `T`, and only there.
    if matches!(part(4), "T" | "t") == part(9).is_empty() {
        return None;
    }
    let fraction = format!(".{:.9}", part(8));
    let zone = if matches!(part(9), "" | "+00:00" | "-00:00") { "Z" } else { part(9) };
    Some(format!("{time}{}{zone}", fraction.trim_end_matches('0').trim_end_matches('.')))
}
