//! The least that a Rust program does to keep what it is given: the peer for a hook.

use std::fs::File;
use std::io::{self, Read, Write};

fn main() -> io::Result<()> {
    let path = std::env::args_os().nth(1).ok_or(io::ErrorKind::InvalidInput)?;
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let mut file = File::options().create(true).append(true).open(path)?;
    file.write_all(&bytes)?;
    file.sync_data()
}
