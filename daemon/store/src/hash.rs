//! SHA-256, in lowercase hexadecimal.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

pub fn sha256(mut bytes: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match bytes.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

pub fn fingerprint(bytes: &[u8]) -> String {
    sha256(bytes).expect("reading from memory cannot fail")
}
