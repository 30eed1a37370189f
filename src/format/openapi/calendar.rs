//! Dates, times and durations in a custom resource.

use crate::format::time;

const SECOND: i64 = 1_000_000_000;

/// Each unit's abbreviations, the stem of its full name, and its nanoseconds.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", 1_000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", SECOND),
    (&["m"], "min", 60 * SECOND),
    (&["h", "hr"], "hour", 3_600 * SECOND),
    (&["d"], "day", 86_400 * SECOND),
    (&["w", "wk"], "week", 604_800 * SECOND),
];

/// The nanoseconds of a duration: Go's form, or else the sum of each number in the text that a unit follows.
pub(crate) fn duration(text: &str) -> Option<i64> {
    time::go_duration(text).ok().or_else(|| spelt_out_duration(text))
}

fn spelt_out_duration(text: &str) -> Option<i64> {
    let (mut total, mut rest) = (None::<i64>, text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (number, after) = take_while(&rest[start..], |c| c.is_ascii_digit());
        let (word, after) = take_while(after.trim_ascii_start(), |c| c.is_ascii_alphabetic() || c == 'µ');
        if let Some(unit) = unit(word) {
            total = Some(total.unwrap_or(0).wrapping_add(number.parse::<i64>().ok()?.wrapping_mul(unit)));
        }
        rest = after;
    }
    total
}

fn unit(word: &str) -> Option<i64> {
    let starts_with = |stem: &str| word.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem));
    let is_one_of = |short: &[&str]| short.iter().any(|short| short.eq_ignore_ascii_case(word));
    UNITS.iter().find(|(short, stem, _)| is_one_of(short) || starts_with(stem)).map(|&(.., nanoseconds)| nanoseconds)
}

fn take_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

/// Whether `text` has a digit wherever `shape` has `0`, and otherwise its characters.
fn has_shape(text: &str, shape: &str) -> bool {
    let fits = |(byte, model): (u8, u8)| if model == b'0' { byte.is_ascii_digit() } else { byte == model };
    text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

pub(super) fn is_date(text: &str) -> bool {
    has_shape(text, "0000-00-00") && text.parse::<jiff::civil::Date>().is_ok()
}

pub(super) fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    parts.next().is_some_and(is_date) && parts.next().is_some_and(is_time)
}

/// Any character may start the fraction, and an offset may be any four digits.
fn is_time(text: &str) -> bool {
    let without_offset = || {
        let (local, offset) = text.split_at_checked(text.len().checked_sub(6)?)?;
        (has_shape(offset, "+00:00") || has_shape(offset, "-00:00")).then_some(local)
    };
    let local = text.strip_suffix(['z', 'Z']).or_else(without_offset);
    let Some((clock, fraction)) = local.and_then(|local| local.split_at_checked(8)) else { return false };
    let digits = || fraction.chars().skip(1);
    has_shape(clock, "00:00:00")
        && clock.split(':').zip(["23", "59", "59"]).all(|(part, most)| part <= most)
        && (fraction.is_empty() || (digits().next().is_some() && digits().all(|c| c.is_ascii_digit())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_up_the_parts_of_a_duration() {
        assert_eq!(duration("1m30s"), Some(90 * SECOND));
        assert_eq!(duration("1 Week, 2d"), Some(9 * 86_400 * SECOND));
        assert_eq!(duration("99999999999999999999d"), None);
    }
}
