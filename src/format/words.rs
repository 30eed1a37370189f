//! Short runs of bytes, read many at a time.
//!
//! Keys, names and indentation are mostly under 16 bytes. For those, a call to `memcmp` or `memchr` costs more than the
//! work, and a loop over bytes mispredicts its end.

use wide::u8x16;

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
    first_marked(bytes, |lanes| !lanes.cmp_eq(u8x16::splat(b' ')).move_mask() & 0xFFFF, |byte| byte != b' ')
}

/// Where the first `:`, `#` or control character is, or else the length.
#[inline(always)]
pub(crate) fn first_colon_hash_or_control(bytes: &[u8]) -> usize {
    let marks = |lanes: u8x16| {
        let is_control = lanes.min(u8x16::splat(b' ' - 1)).cmp_eq(lanes);
        (lanes.cmp_eq(u8x16::splat(b':')) | lanes.cmp_eq(u8x16::splat(b'#')) | is_control).move_mask()
    };
    first_marked(bytes, marks, |byte| matches!(byte, b':' | b'#' | ..b' '))
}

/// `marks` has a bit for each of sixteen bytes for which `is_marked` holds.
#[inline(always)]
fn first_marked(bytes: &[u8], marks: impl Fn(u8x16) -> i32, is_marked: impl Fn(u8) -> bool) -> usize {
    let mut passed = 0;
    while let Some(lanes) = bytes.get(passed..).and_then(<[u8]>::first_chunk) {
        match marks(u8x16::new(*lanes)) {
            0 => passed += lanes.len(),
            marked => return passed + marked.trailing_zeros() as usize,
        }
    }
    passed + bytes.iter().skip(passed).take_while(|&&byte| !is_marked(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agrees_with_a_loop_over_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let filler = if random.bool() { b' ' } else { b'a' };
            let length = random.usize(..40);
            let mut draw = || (0..length).map(|_| if random.u8(..12) == 0 { random.u8(..) } else { filler }).collect();
            let (a, b): (Vec<u8>, Vec<u8>) = (draw(), draw());
            assert_eq!(same(&a, &b), a == b);
            assert_eq!(leading_spaces(&a), a.iter().take_while(|&&byte| byte == b' ').count());
            let plain = a.iter().take_while(|&&byte| byte >= b' ' && !b":#".contains(&byte)).count();
            assert_eq!(first_colon_hash_or_control(&a), plain);
        }
    }
}
