//! Timestamps and durations, as the server reads them.

use jiff::civil::{Date, date};

use super::Flaw;

const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// A moment, and the offset from UTC in which it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Timestamp {
    pub unix_seconds: i64,
    pub nanos: u32,
    pub offset_seconds: i32,
}

/// A time such as `2025-01-31T09:30:00Z`.
pub(crate) fn rfc3339(text: &str) -> Result<Timestamp, Flaw> {
    timestamp(text, None).ok_or_else(|| Flaw::new("a time", "write a real date and time as in `2025-01-31T09:30:00Z`"))
}

/// A time with exactly six decimal places.
pub(crate) fn rfc3339_micro(text: &str) -> Result<Timestamp, Flaw> {
    timestamp(text, Some(6)).ok_or_else(|| {
        Flaw::new("a time in microseconds", "write six decimal places, as in `2025-01-31T09:30:00.000000Z`")
    })
}

fn timestamp(text: &str, decimal_places: Option<usize>) -> Option<Timestamp> {
    let mut rest = Unread(text);
    let (year, month, day) = (rest.number_before(4, '-')?, rest.number_before(2, '-')?, rest.number_before(2, 'T')?);
    let day = Date::new(year as i16, month as i8, day as i8).ok()?;
    let hour = rest.number_before(2, ':').or_else(|| rest.number_before(1, ':'))?;
    let (minute, second) = (rest.number_before(2, ':')?, rest.number(2)?);
    let fraction = if rest.skip(&['.', ',']) { Some(rest.digits()).filter(|digits| !digits.is_empty())? } else { "" };
    let offset_seconds = rest.offset()?;
    if hour > 23 || minute > 59 || second > 59 || decimal_places.is_some_and(|places| places != fraction.len()) {
        return None;
    }
    let midnight = day.duration_since(date(1970, 1, 1)).as_secs();
    let unix_seconds = midnight + i64::from(hour * 3600 + minute * 60 + second - offset_seconds);
    Some(Timestamp { unix_seconds, nanos: part_of(NANOS_PER_SECOND, fraction) as u32, offset_seconds })
}

/// The nanoseconds in a duration such as `1h30m` or `-1.5s`.
pub(crate) fn go_duration(text: &str) -> Result<i64, Flaw> {
    duration(text).ok_or_else(|| {
        Flaw::new("a duration", "write numbers with the units `h`, `m`, `s`, `ms`, `us` or `ns`, as in `1h30m`")
    })
}

fn duration(text: &str) -> Option<i64> {
    let mut rest = Unread(text);
    rest.skip(&['+', '-']);
    if rest.0 == "0" {
        return Some(0);
    }
    let mut total = rest.duration_term()?;
    while !rest.0.is_empty() {
        total = total.checked_add(rest.duration_term()?)?;
    }
    i64::try_from(if text.starts_with('-') { -total } else { total }).ok()
}

/// `unit` times the decimal fraction `0.digits`, rounded down.
fn part_of(unit: i128, digits: &str) -> i128 {
    digits.bytes().rev().fold(0, |carry, digit| (i128::from(digit - b'0') * unit + carry) / 10)
}

/// The text that is still to be read.
struct Unread<'a>(&'a str);

impl<'a> Unread<'a> {
    fn skip(&mut self, any_of: &[char]) -> bool {
        self.0.strip_prefix(any_of).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !wanted(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_digit())
    }

    fn number(&mut self, width: usize) -> Option<i32> {
        Some(self.digits()).filter(|digits| digits.len() == width)?.parse().ok()
    }

    /// Reads nothing unless both the number and the separator are there.
    fn number_before(&mut self, width: usize, separator: char) -> Option<i32> {
        let mut ahead = Unread(self.0);
        let number = ahead.number(width).filter(|_| ahead.skip(&[separator]))?;
        *self = ahead;
        Some(number)
    }

    /// The zone that ends a timestamp.
    fn offset(mut self) -> Option<i32> {
        let sign = match self.0.chars().next()? {
            'Z' if self.0.len() == 1 => return Some(0),
            '+' => 1,
            '-' => -1,
            _ => return None,
        };
        self.skip(&['+', '-']);
        let (hours, minutes) = (self.number_before(2, ':')?, self.number(2)?);
        (hours <= 24 && minutes <= 60 && self.0.is_empty()).then_some(sign * (hours * 3600 + minutes * 60))
    }

    fn duration_term(&mut self) -> Option<i128> {
        let whole = self.digits();
        let fraction = if self.skip(&['.']) { self.digits() } else { "" };
        let unit = match self.take_while(|c| c != '.' && !c.is_ascii_digit()) {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1000,
            "ms" => 1_000_000,
            "s" => NANOS_PER_SECOND,
            "m" => 60 * NANOS_PER_SECOND,
            "h" => 3600 * NANOS_PER_SECOND,
            _ => return None,
        };
        let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
        Some(i128::from(whole) * unit + part_of(unit, fraction))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_timestamps() {
        let read = rfc3339("1970-01-02T01:00:00.25+01:00").unwrap();
        assert_eq!(read, Timestamp { unix_seconds: 86_400, nanos: 250_000_000, offset_seconds: 3600 });
        assert!(rfc3339("2024-02-29T9:00:00,5Z").is_ok());
        for text in ["", "2025-01-31", "2025-02-29T00:00:00Z", "2025-01-31T24:00:00Z", "2025-01-31t00:00:00z"] {
            assert!(rfc3339(text).is_err(), "{text}");
        }
    }

    #[test]
    fn microseconds_need_six_places() {
        assert!(rfc3339_micro("2025-01-31T09:30:00.000001Z").is_ok());
        assert!(rfc3339_micro("2025-01-31T09:30:00Z").is_err());
        assert!(rfc3339_micro("2025-01-31T09:30:00.0000001Z").is_err());
    }

    #[test]
    fn reads_durations() {
        for (text, nanos) in [("0", 0), ("1h1m", 3_660_000_000_000), ("-1.5s", -1_500_000_000), (".5µs", 500)] {
            assert_eq!(go_duration(text), Ok(nanos), "{text}");
        }
        for text in ["", "1", "1d", "s", ".s", "1h 1m", "9999999h"] {
            assert!(go_duration(text).is_err(), "{text}");
        }
    }
}
