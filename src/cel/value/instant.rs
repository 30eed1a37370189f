//! The value of a timestamp.

use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::cel::Failure;
use crate::format::time;

pub(in crate::cel) const SECOND: i64 = 1_000_000_000;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// The seconds of the years 1 to 9999.
const CALENDAR: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

/// A moment, and the offset that it was written with.
#[derive(Clone, Copy)]
pub(crate) struct Instant(pub time::Timestamp);

impl Instant {
    pub fn parse(text: &str) -> Option<Self> {
        time::rfc3339(text).ok().map(Self)
    }

    /// Since 1970.
    pub fn nanos(self) -> i128 {
        i128::from(self.0.unix_seconds) * i128::from(SECOND) + i128::from(self.0.nanos)
    }

    pub fn after(self, nanos: i128) -> Result<Self, Failure> {
        let (sum, second) = (self.nanos() + nanos, i128::from(SECOND));
        let seconds = i64::try_from(sum.div_euclid(second)).ok().filter(|seconds| CALENDAR.contains(seconds));
        let nanos = sum.rem_euclid(second) as u32;
        Ok(Self(time::Timestamp { unix_seconds: seconds.ok_or_else(Failure::overflow)?, nanos, ..self.0 }))
    }

    pub fn clock(self, offset_seconds: i32) -> Result<DateTime, Failure> {
        let elapsed = SignedDuration::new(self.0.unix_seconds + i64::from(offset_seconds), self.0.nanos as i32);
        EPOCH.checked_add(elapsed).map_err(|_| Failure::overflow())
    }

    pub fn to_rfc3339(self) -> Result<String, Failure> {
        let clock = self.clock(self.0.offset_seconds)?;
        let (sign, minutes) = (if self.0.offset_seconds < 0 { '-' } else { '+' }, self.0.offset_seconds.abs() / 60);
        Ok(if minutes == 0 {
            format!("{clock}Z")
        } else {
            format!("{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        })
    }
}
