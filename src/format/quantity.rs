//! Kubernetes quantities, such as `250m`, `1.5Gi` and `1e3`.

use super::Flaw;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
/// Digits after these only decide whether to round up.
const SIGNIFICANT_DIGITS: usize = 37;

/// An amount, rounded away from zero to billionths. Amounts past 10^29 are all equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Quantity {
    nanos: i128,
}

#[derive(Clone, Copy)]
enum Multiplier {
    PowerOfTen(i64),
    PowerOfTwo(u32),
}

impl Quantity {
    pub const ZERO: Self = Self { nanos: 0 };

    pub const fn from_int(units: i64) -> Self {
        Self { nanos: units as i128 * NANOS_PER_UNIT }
    }

    pub fn parse(text: &str) -> Result<Self, Flaw> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let has_digits = !whole.is_empty() || !fraction.is_empty();
        let digits = || whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0');
        let places = fraction.len() as i64;
        let nanos = match Multiplier::of(suffix) {
            // The server reads a small suffix with no number before it as zero.
            Some(Multiplier::PowerOfTen(-9..) | Multiplier::PowerOfTwo(..=40)) if !has_digits && !text.is_empty() => 0,
            Some(Multiplier::PowerOfTen(exponent)) if has_digits => scaled(digits(), exponent + 9 - places),
            Some(Multiplier::PowerOfTwo(exponent)) if has_digits => binary(whole, fraction, exponent),
            _ => return Err(flaw(has_digits, suffix)),
        };
        Ok(Self { nanos: if text.starts_with('-') { -nanos } else { nanos } })
    }

    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }

    pub fn is_whole(self) -> bool {
        self.nanos % NANOS_PER_UNIT == 0
    }

    /// Rounded away from zero, and clamped to 64 bits.
    pub fn to_i64(self) -> i64 {
        self.in_units_of(NANOS_PER_UNIT)
    }

    /// In thousandths, rounded away from zero, and clamped to 64 bits.
    pub fn to_milli(self) -> i64 {
        self.in_units_of(NANOS_PER_UNIT / 1000)
    }

    pub fn to_f64(self) -> f64 {
        self.nanos as f64 / NANOS_PER_UNIT as f64
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.nanos.checked_add(other.nanos).map(|nanos| Self { nanos })
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.nanos.checked_sub(other.nanos).map(|nanos| Self { nanos })
    }

    fn in_units_of(self, nanos: i128) -> i64 {
        let rounded = self.nanos / nanos + (self.nanos % nanos).signum();
        rounded.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }
}

impl Multiplier {
    fn of(suffix: &str) -> Option<Self> {
        const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
        const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
        if let Some(step) = DECIMAL.iter().position(|known| *known == suffix) {
            return Some(Self::PowerOfTen(step as i64 * 3 - 9));
        }
        if let Some(step) = BINARY.iter().position(|known| *known == suffix) {
            return Some(Self::PowerOfTwo(step as u32 * 10 + 10));
        }
        let exponent: i64 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Self::PowerOfTen(exponent.clamp(i32::MIN.into(), i32::MAX.into())))
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The number that `digits` spell, times ten to the `exponent`, rounded up and saturating.
fn scaled(digits: impl Iterator<Item = u8>, mut exponent: i64) -> i128 {
    let (mut mantissa, mut is_inexact) = (0, false);
    for (place, digit) in digits.skip_while(|&digit| digit == 0).enumerate() {
        if place < SIGNIFICANT_DIGITS {
            mantissa = mantissa * 10 + i128::from(digit);
        } else {
            exponent += 1;
            is_inexact |= digit != 0;
        }
    }
    let power = 10_i128.saturating_pow(exponent.unsigned_abs().min(40) as u32);
    if exponent >= 0 {
        return mantissa.saturating_mul(power).saturating_add(is_inexact.into());
    }
    mantissa / power + i128::from(is_inexact || mantissa % power != 0)
}

/// The billionths in `whole.fraction` times two to the `exponent`. Such an amount stops at the largest 64-bit integer.
fn binary(whole: &str, fraction: &str, exponent: u32) -> i128 {
    let factor = NANOS_PER_UNIT << exponent;
    let units = scaled(whole.bytes().map(|digit| digit - b'0'), 0);
    let part = fraction.bytes().rev().fold(0, |carry, digit| (i128::from(digit - b'0') * factor + carry + 9) / 10);
    units.saturating_mul(factor).saturating_add(part).min(Quantity::from_int(i64::MAX).nanos)
}

#[cold]
fn flaw(has_digits: bool, suffix: &str) -> Flaw {
    const EXPECTED: &str = "a quantity";
    if !has_digits {
        return Flaw::new(EXPECTED, "it must start with a number, as in `250m` or `1.5Gi`");
    }
    let flaw = Flaw::new(EXPECTED, "the number must end there, or with a unit such as `m`, `k`, `M`, `Mi` or `Gi`");
    let unit = suffix.trim().to_ascii_lowercase();
    let meant = match unit.trim_end_matches(['b', 'i']) {
        "k" => "`Ki` or `k`",
        "m" if suffix.trim() == "m" => "`m`",
        "m" => "`Mi` or `M`",
        "g" => "`Gi` or `G`",
        "t" => "`Ti` or `T`",
        _ => return flaw,
    };
    flaw.with_help(format!("write the unit as {meant}, straight after the number"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn milli(text: &str) -> i64 {
        Quantity::parse(text).unwrap().to_milli()
    }

    #[test]
    fn reads_each_notation() {
        let cases = [("250m", 250), ("1.5", 1500), (".5", 500), ("2.", 2000), ("+1k", 1_000_000), ("-1e-1", -100)];
        for (text, expected) in cases.into_iter().chain([("1.5Ki", 1_536_000), ("1E3", 1_000_000), ("Mi", 0)]) {
            assert_eq!(milli(text), expected, "{text}");
        }
        assert_eq!(Quantity::parse("1E").unwrap().to_i64(), 1_000_000_000_000_000_000);
    }

    #[test]
    fn rounds_away_from_zero() {
        assert_eq!((milli("1n"), milli("-1n"), milli("1e-400")), (1, -1, 1));
        assert_eq!(Quantity::parse("0.1n"), Quantity::parse("1n"));
        assert_eq!(Quantity::parse("1001m").unwrap().to_i64(), 2);
    }

    #[test]
    fn huge_amounts_saturate() {
        assert_eq!(Quantity::parse("9999Ei").unwrap(), Quantity::from_int(i64::MAX));
        assert_eq!(Quantity::parse(&"9".repeat(500)).unwrap().to_i64(), i64::MAX);
        assert_eq!(Quantity::parse("0e9999999999").unwrap(), Quantity::ZERO);
    }

    #[test]
    fn refuses_other_units() {
        for text in ["", "1K", "1GB", "1 Gi", "1.2.3", "1e", "1e1.5", "1mi", "lots", "Ei", "--1", "1,5"] {
            assert!(Quantity::parse(text).is_err(), "{text}");
        }
        assert!(Quantity::parse("1GB").unwrap_err().help.unwrap().contains("`Gi` or `G`"));
    }
}
