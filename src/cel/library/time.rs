//! Durations and timestamps.

use jiff::civil::DateTime;

use super::{Arguments, Implementation, Library, in_range, not_a, ok};
use crate::cel::value::{Evaluated, Instant, SECOND};
use crate::cel::{Failure, Value};
use crate::format::time;

pub(super) fn declare(library: &mut Library) {
    library.add("duration(string) -> duration", |a| {
        time::go_duration(a.string(0)?).map(Value::Duration).map_err(|_| not_a("a duration"))
    });
    // The server declares this conversion, and then fails on it.
    library.add("duration(int) -> duration", |a| Err(a.at(0).is_not("string")));
    library.add("timestamp(string) -> timestamp", |a| {
        Instant::parse(a.string(0)?).ok_or_else(|| not_a("a timestamp"))?.after(0).map(Value::Timestamp)
    });
    library.add("timestamp(int) -> timestamp", |a| {
        let epoch = Instant(time::Timestamp { unix_seconds: 0, nanos: 0, offset_seconds: 0 });
        epoch.after(i128::from(a.int(0)?) * i128::from(SECOND)).map(Value::Timestamp)
    });
    library.add("int(duration) -> int", |a| ok(a.duration(0)?));
    library.add("int(timestamp) -> int", |a| ok(a.timestamp(0)?.0.unix_seconds));

    library.add("_+_(duration, duration) -> duration", |a| {
        in_range(a.duration(0)?.checked_add(a.duration(1)?).map(Value::Duration))
    });
    library.add("_-_(duration, duration) -> duration", |a| {
        in_range(a.duration(0)?.checked_sub(a.duration(1)?).map(Value::Duration))
    });
    library.add("_+_(timestamp, duration) -> timestamp", |a| {
        a.timestamp(0)?.after(a.duration(1)?.into()).map(Value::Timestamp)
    });
    library.add("_+_(duration, timestamp) -> timestamp", |a| {
        a.timestamp(1)?.after(a.duration(0)?.into()).map(Value::Timestamp)
    });
    library.add("_-_(timestamp, duration) -> timestamp", |a| {
        a.timestamp(0)?.after(-i128::from(a.duration(1)?)).map(Value::Timestamp)
    });
    library.add("_-_(timestamp, timestamp) -> duration", |a| {
        in_range(i64::try_from(a.timestamp(0)?.nanos() - a.timestamp(1)?.nanos()).ok().map(Value::Duration))
    });

    library.add(".getHours(duration) -> int", |a| ok(a.duration(0)? / (3600 * SECOND)));
    library.add(".getMinutes(duration) -> int", |a| ok(a.duration(0)? / (60 * SECOND)));
    library.add(".getSeconds(duration) -> int", |a| ok(a.duration(0)? / SECOND));
    library.add(".getMilliseconds(duration) -> int", |a| ok(a.duration(0)? / (SECOND / 1000)));

    let mut part =
        |signature, run: Implementation| library.add_each(&["timestamp", "timestamp, string"], signature, run);
    part(".getFullYear(T) -> int", |a| number(clock(a)?.year()));
    part(".getMonth(T) -> int", |a| number(clock(a)?.month() - 1));
    part(".getDate(T) -> int", |a| number(clock(a)?.day()));
    part(".getDayOfMonth(T) -> int", |a| number(clock(a)?.day() - 1));
    part(".getDayOfYear(T) -> int", |a| number(clock(a)?.day_of_year() - 1));
    part(".getDayOfWeek(T) -> int", |a| number(clock(a)?.weekday().to_sunday_zero_offset()));
    part(".getHours(T) -> int", |a| number(clock(a)?.hour()));
    part(".getMinutes(T) -> int", |a| number(clock(a)?.minute()));
    part(".getSeconds(T) -> int", |a| number(clock(a)?.second()));
    part(".getMilliseconds(T) -> int", |a| number(clock(a)?.millisecond()));
}

fn number<'a>(small: impl Into<i64>) -> Evaluated<'a> {
    ok(small.into())
}

/// What a clock shows at the first argument, in the zone of the second or else in UTC.
fn clock(a: &Arguments<'_, '_>) -> Result<DateTime, Failure> {
    let instant = a.timestamp(0)?;
    let offset = a.at(1).as_str().map_or(Some(0), |zone| offset_seconds(zone, instant));
    instant.clock(offset.ok_or_else(|| not_a("a time zone"))?)
}

fn offset_seconds(zone: &str, at: Instant) -> Option<i32> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let (hours, minutes) = (i32::from(hours.parse::<i8>().ok()?), i32::from(minutes.parse::<u8>().ok()?));
        return Some((hours * 60 + if zone.starts_with('-') { -minutes } else { minutes }) * 60);
    }
    let zone = jiff::tz::TimeZone::get(if matches!(zone, "" | "Local") { "UTC" } else { zone }).ok()?;
    Some(zone.to_offset(jiff::Timestamp::from_second(at.0.unix_seconds).unwrap_or(jiff::Timestamp::MAX)).seconds())
}
