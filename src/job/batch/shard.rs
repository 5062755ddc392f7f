//! Dividing a batch among machines.

use crate::job::Input;

/// One of several parts of a batch. Together they write exactly the files of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// `None` unless the number is from 1 to the count.
    pub fn new(number: u32, count: u32) -> Option<Self> {
        (1..=count).contains(&number).then_some(Self { number, count })
    }

    /// By the CRC-32 of the name, so an input keeps its shard as others come and go.
    pub fn holds(self, input: &Input) -> bool {
        let parts: Vec<&[u8]> = input.name.iter().map(|part| part.as_encoded_bytes()).collect();
        let mut checksum = flate2::Crc::new();
        checksum.update(&parts.join(&b'/'));
        checksum.sum() % self.count + 1 == self.number
    }
}
