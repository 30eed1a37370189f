//! The schedule and the time zone of a CronJob.

use super::{Flaw, time};
use crate::wording::{count, did_you_mean, list, quote};

const SCHEDULE: &str = "a cron schedule";
const ZONE: &str = "a time zone";
const MACROS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

struct CronField {
    name: &'static str,
    least: i64,
    most: i64,
    /// Words for the numbers from `least` on.
    words: &'static [&'static str],
}

const FIELDS: [CronField; 5] = [
    CronField { name: "minute", least: 0, most: 59, words: &[] },
    CronField { name: "hour", least: 0, most: 23, words: &[] },
    CronField { name: "day of the month", least: 1, most: 31, words: &[] },
    CronField {
        name: "month",
        least: 1,
        most: 12,
        words: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    },
    CronField { name: "day of the week", least: 0, most: 6, words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];

/// Five fields, a macro such as `@daily`, or `@every` and a duration.
pub(crate) fn schedule(text: &str) -> Result<(), Flaw> {
    if text.contains("TZ") {
        return Err(Flaw::new(SCHEDULE, "it cannot name a time zone").with_help("put the zone in `timeZone`"));
    }
    if let Some(interval) = text.strip_prefix("@every ") {
        let flaw = |_| Flaw::new(SCHEDULE, format!("{} is not a duration such as `1h30m`", quote(interval)));
        return time::go_duration(interval).map(drop).map_err(flaw);
    }
    if MACROS.contains(&text) {
        return Ok(());
    }
    if text.starts_with('@') {
        let flaw = Flaw::new(SCHEDULE, format!("the macros are {}", list(MACROS, "and")));
        return Err(Flaw { help: did_you_mean(text, MACROS), ..flaw });
    }
    let written = text.split_whitespace().count();
    if written != FIELDS.len() {
        return Err(Flaw::new(SCHEDULE, format!("it has {}, and needs 5", count(written, "field")))
            .with_help("the fields are minute, hour, day of the month, month and day of the week"));
    }
    for (field, terms) in FIELDS.iter().zip(text.split_whitespace()) {
        let mut terms = terms.split(',').filter(|term| !term.is_empty());
        terms.try_for_each(|term| field.term(term)).map_err(|reason| Flaw::new(SCHEDULE, reason))?;
    }
    Ok(())
}

impl CronField {
    /// `*`, `5` or `1-5`, each with an optional step.
    fn term(&self, term: &str) -> Result<(), String> {
        let (range, step) = term.split_once('/').unwrap_or((term, "1"));
        if !step.parse::<i64>().is_ok_and(|step| step > 0) {
            return Err(format!("the step in {} must be a number above 0", quote(term)));
        }
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        if !matches!(first, "*" | "?") && self.value(first)? > self.value(last)? {
            return Err(format!("the range {} runs backwards", quote(range)));
        }
        Ok(())
    }

    fn value(&self, text: &str) -> Result<i64, String> {
        let Self { name, least, most, words } = *self;
        let by_word = (least..).zip(words).find(|(_, word)| word.eq_ignore_ascii_case(text)).map(|(value, _)| value);
        by_word
            .or_else(|| text.parse().ok().filter(|value| !text.starts_with('-') && (least..=most).contains(value)))
            .ok_or_else(|| format!("the {name} must be from {least} to {most}, not {}", quote(text)))
    }
}

/// A name in the IANA database, in its exact case, or another file that the database installs on a server.
pub(crate) fn time_zone(name: &str) -> Result<(), Flaw> {
    let database = jiff::tz::TimeZoneDatabase::bundled();
    let plain = name.strip_prefix("posix/").or(name.strip_prefix("right/")).unwrap_or(name);
    if matches!(name, "posixrules" | "localtime")
        || database.get(plain).is_ok_and(|zone| zone.iana_name() == Some(plain))
    {
        return Ok(());
    }
    let known: Vec<_> = database.available().collect();
    // Abbreviations of quite different zones differ by one letter.
    let candidates =
        known.iter().map(|zone| zone.as_str()).filter(|zone| zone.contains('/') || zone.eq_ignore_ascii_case(name));
    let help = did_you_mean(name, candidates);
    Err(Flaw::new(ZONE, "the IANA database has no such name")
        .with_help(help.unwrap_or_else(|| "use a name such as `Europe/Oslo` or `UTC`".to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_the_controller_reads() {
        let odd = ["0,,5 * * * *", "*-9 * * * *", "+5 * * * *", "5/10 * * * *", " 0\t0 ? * * "];
        for text in ["*/5 * * * *", "0 0 1 JAN mon-Fri", "@daily", "@every 1h30m"].into_iter().chain(odd) {
            assert_eq!(schedule(text), Ok(()), "{text}");
        }
    }

    #[test]
    fn says_which_part_of_a_schedule_is_wrong() {
        for (text, reason) in [
            ("* * * *", "it has 4 fields"),
            ("60 * * * *", "the minute must be from 0 to 59"),
            ("0 0 * * 7", "the day of the week must be from 0 to 6"),
            ("0 0 L * *", "the day of the month"),
            ("1-2-3 * * * *", "the minute"),
            ("5-1 * * * *", "runs backwards"),
            ("*/0 * * * *", "the step"),
            ("*/2/2 * * * *", "the step"),
            ("CRON_TZ=UTC 0 0 * * *", "time zone"),
            ("@reboot", "the macros are"),
            ("@every 1d", "not a duration"),
        ] {
            assert!(schedule(text).unwrap_err().reason.contains(reason), "{text}");
        }
    }

    #[test]
    fn the_other_files_of_the_database_are_time_zones() {
        for name in ["posixrules", "localtime", "Factory", "posix/Europe/Oslo", "right/UTC"] {
            assert_eq!(time_zone(name), Ok(()), "{name}");
        }
        for name in ["posix/posixrules", "posix/right/UTC", "right/", "leapseconds", "zone.tab", "Europe"] {
            assert!(time_zone(name).is_err(), "{name}");
        }
    }

    #[test]
    fn time_zones_are_case_sensitive() {
        for name in ["UTC", "Etc/UTC", "Europe/Oslo", "Etc/GMT+2", "US/Pacific"] {
            assert_eq!(time_zone(name), Ok(()), "{name}");
        }
        for name in ["", "Local", "utc", "+02:00", "Etc/Unknown", "Europe/Atlantis"] {
            assert!(time_zone(name).is_err(), "{name}");
        }
        assert_eq!(time_zone("europe/oslo").unwrap_err().help.unwrap(), "did you mean `Europe/Oslo`?");
    }
}
