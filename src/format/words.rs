//! Short runs of bytes, read a machine word at a time.
//!
//! Keys, names and indentation are mostly under 16 bytes. For those, a call to `memcmp` or `memchr` costs more than the
//! work, and a loop over bytes mispredicts its end.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

/// `a == b`.
#[inline(always)]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        len if len != b.len() => false,
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        _ => a == b,
    }
}

/// The number of spaces that `bytes` starts with.
#[inline(always)]
pub(crate) fn leading_spaces(bytes: &[u8]) -> usize {
    first_marked(bytes, |word| word ^ (ONES * u64::from(b' ')), |byte| byte != b' ')
}

/// Where the first `:`, `#` or control character is, or else the length.
#[inline(always)]
pub(crate) fn first_colon_hash_or_control(bytes: &[u8]) -> usize {
    // A borrow can mark bytes above a true match, but never one below it.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & HIGH_BITS;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let marks = |word| equal(word, b':') | equal(word, b'#') | below(word, b' ');
    first_marked(bytes, marks, |byte| matches!(byte, b':' | b'#' | ..b' '))
}

/// `marks` sets some bit in the first byte of a word for which `is_marked` holds, and none before it.
#[inline(always)]
fn first_marked(bytes: &[u8], marks: impl Fn(u64) -> u64, is_marked: impl Fn(u8) -> bool) -> usize {
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let marked = marks(u64::from_le_bytes(*word));
        if marked != 0 {
            return index * 8 + marked.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| !is_marked(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agrees_with_a_loop_over_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let filler = if random.bool() { b' ' } else { b'a' };
            let length = random.usize(..24);
            let mut draw = || (0..length).map(|_| if random.u8(..12) == 0 { random.u8(..) } else { filler }).collect();
            let (a, b): (Vec<u8>, Vec<u8>) = (draw(), draw());
            assert_eq!(same(&a, &b), a == b);
            assert_eq!(leading_spaces(&a), a.iter().take_while(|&&byte| byte == b' ').count());
            let plain = a.iter().take_while(|&&byte| byte >= b' ' && !b":#".contains(&byte)).count();
            assert_eq!(first_colon_hash_or_control(&a), plain);
        }
    }
}
