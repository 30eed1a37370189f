//! The shape that nearly every name has, recognised in one pass without a branch.

/// Short enough for every kind of name that asks.
const LONGEST: usize = 63;

const PUNCTUATION: u32 = 1;
const DOT: u32 = 1 << 8;
const SLASH: u32 = 1 << 16;
const OTHER: u32 = 1 << 24;

/// Adding these up counts each sort of byte in a byte of its own.
static WEIGHTS: [u32; 256] = {
    let (mut weights, mut byte) = ([0; 256], 0);
    while byte < weights.len() {
        weights[byte] = match byte as u8 {
            b'a'..=b'z' | b'0'..=b'9' => 0,
            b'-' => PUNCTUATION,
            b'.' => PUNCTUATION + DOT,
            b'/' => PUNCTUATION + SLASH,
            _ => OTHER,
        };
        byte += 1;
    }
    weights
};

/// A short name of lower-case words, each joined to the next by one `-`, `.` or `/`.
pub(super) struct LowercaseName {
    pub dots: u8,
    pub slashes: u8,
}

impl LowercaseName {
    /// `None` says nothing about `text`, except that it needs a closer look.
    #[inline]
    pub fn of(text: &str) -> Option<Self> {
        if text.len() > LONGEST {
            return None;
        }
        // Punctuation at either end counts as standing beside more.
        let (mut sum, mut previous, mut crowded) = (0, PUNCTUATION, 0);
        for weight in text.bytes().map(|byte| WEIGHTS[usize::from(byte)]) {
            (sum, previous, crowded) = (sum + weight, weight, crowded | (previous & weight));
        }
        let [_, dots, slashes, others] = u32::to_le_bytes(sum);
        (others == 0 && (crowded | previous) & PUNCTUATION == 0).then_some(Self { dots, slashes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_only_words_joined_by_single_marks() {
        assert_eq!(LowercaseName::of("app.kubernetes.io/part-of").map(|name| (name.dots, name.slashes)), Some((2, 1)));
        for text in ["", "-a", "a.", "a..b", "a-.b", "a//b", "A", "a_b", "é", &"a".repeat(64)] {
            assert!(LowercaseName::of(text).is_none(), "{text}");
        }
    }
}
