//! Reading a file that the user did not name, and that may be anything.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

const MOST_MIB: u64 = 200;

/// Refuses a FIFO or a device, which could block or never end, and reads no more than the file's stated size.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    } else if metadata.len() > MOST_MIB << 20 {
        return Err(io::Error::other(format!("it is larger than the limit of {MOST_MIB} MiB")));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
