//! The bytes of one puffin frame, from a file or a connection.

use std::io::{self, Read};

use super::PuffinError;
use crate::store::UnpackLimit;

/// No part of one frame is larger; a million scopes take 30 MB.
const MAX_PART_BYTES: u64 = 256 << 20;

// puffin's codes for how a frame's streams are compressed.
const UNCOMPRESSED: u8 = 0;
const LZ4: u8 = 1;
const ZSTD: u8 = 2;

/// An empty list, as bincode writes one.
const EMPTY_LIST: [u8; 1] = [0];

/// One frame, unpacked but not yet decoded. Each part is in bincode.
pub(crate) struct Packet {
    /// The digit of PFD1 to PFD4.
    pub(super) version: u8,
    /// Begins with the frame's index. PFD1 has none, and puts the index before the streams.
    pub(super) meta: Vec<u8>,
    /// The scopes of each thread.
    pub(super) streams: Vec<u8>,
    /// The names of the scopes that are new in this frame.
    pub(super) new_scopes: Vec<u8>,
}

impl Packet {
    /// Reads one frame's bytes. Returns `None` at the mark that ends a file.
    pub(crate) fn read(
        input: &mut impl Read,
        limit: &mut UnpackLimit,
    ) -> Result<Option<Self>, PuffinError> {
        let Some(version) = read_version(input)? else {
            return Ok(None);
        };
        let meta = if version >= 2 {
            read_sized_part(input)?
        } else {
            Vec::new()
        };

        let packed_bytes = read_u32(input)?;
        let compression = if version >= 3 {
            u8::from_le_bytes(read_array(input)?)
        } else {
            ZSTD
        };
        let packed = read_part(input, packed_bytes)?;
        let streams = unpack(compression, packed, limit)?;

        let new_scopes = if version >= 4 {
            read_sized_part(input)?
        } else {
            EMPTY_LIST.to_vec()
        };
        Ok(Some(Self {
            version,
            meta,
            streams,
            new_scopes,
        }))
    }

    /// Whether the streams refer to scopes by id. Older ones spell out each name.
    pub(super) fn has_scope_ids(&self) -> bool {
        self.version >= 4
    }
}

/// Reads the four bytes that begin a frame. Returns `None` for those that end a file.
fn read_version(input: &mut impl Read) -> Result<Option<u8>, PuffinError> {
    match read_array(input)? {
        [0, 0, 0, 0] => Ok(None),
        [b'P', b'F', b'D', digit @ b'1'..=b'4'] => Ok(Some(digit - b'0')),
        [b'P', b'F', b'D', digit @ b'5'..=b'9'] => {
            let newer = char::from(digit);
            let cause = format!(
                "a frame is in the newer format PFD{newer}, and this framelab reads PFD1 to PFD4"
            );
            Err(cause.into())
        }
        _ => Err("a frame does not begin with PFD1 to PFD4".into()),
    }
}

fn read_array<const N: usize>(input: &mut impl Read) -> Result<[u8; N], PuffinError> {
    let mut bytes = [0; N];
    match input.read_exact(&mut bytes) {
        Ok(()) => Ok(bytes),
        Err(_) => Err(PuffinError::CutOff),
    }
}

fn read_u32(input: &mut impl Read) -> Result<u32, PuffinError> {
    Ok(u32::from_le_bytes(read_array(input)?))
}

/// Reads `length` bytes. The buffer grows with what arrives, so that a false length asks for no memory.
fn read_part(input: &mut impl Read, length: u32) -> Result<Vec<u8>, PuffinError> {
    let length = u64::from(length);
    if length > MAX_PART_BYTES {
        return Err("a frame claims an impossible size".into());
    }
    let mut part = Vec::new();
    match input.take(length).read_to_end(&mut part) {
        Ok(read) if read as u64 == length => Ok(part),
        _ => Err(PuffinError::CutOff),
    }
}

/// Reads a length, and then that many bytes.
fn read_sized_part(input: &mut impl Read) -> Result<Vec<u8>, PuffinError> {
    let length = read_u32(input)?;
    read_part(input, length)
}

fn unpack(
    compression: u8,
    packed: Vec<u8>,
    limit: &mut UnpackLimit,
) -> Result<Vec<u8>, PuffinError> {
    match compression {
        UNCOMPRESSED => Ok(packed),
        LZ4 => {
            let (length, block) = lz4_flex::block::uncompressed_size(&packed)?;
            limit.spend(length)?;
            Ok(lz4_flex::decompress(block, length)?)
        }
        ZSTD => {
            let decoder = zstd::Decoder::with_buffer(&packed[..])?;
            let mut unpacked = Vec::new();
            io::copy(&mut decoder.take(limit.left_bytes + 1), &mut unpacked)?;
            limit.spend(unpacked.len())?;
            Ok(unpacked)
        }
        _ => Err("a frame is compressed in an unknown way".into()),
    }
}
