//! Reading the chunks of a file that may be cut off or damaged.

use super::{END, Header, MAGIC, Tag, VERSION};
use crate::store::UnpackLimit;

/// A chunk's header is four fields of four bytes, and then their checksum.
const HEADER_BYTES: usize = 20;

/// Whether a file was read to its proper end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completeness {
    Whole,
    /// The file stops early, as when its program was killed.
    CutOff,
}

impl Header {
    /// Reads a header, unless it fails its own checksum.
    fn decode(bytes: &[u8; HEADER_BYTES]) -> Option<Self> {
        let (words, _) = bytes.as_chunks::<4>();
        let (header_checksum, fields) = words.split_last()?;
        if crc32fast::hash(fields.as_flattened()) != u32::from_le_bytes(*header_checksum) {
            return None;
        }
        Some(Self {
            tag: fields[0],
            packed_bytes: u32::from_le_bytes(fields[1]),
            unpacked_bytes: u32::from_le_bytes(fields[2]),
            checksum: u32::from_le_bytes(fields[3]),
        })
    }
}

/// Hands each chunk whose tag is `wanted` to `receive`, and says whether the file is whole.
pub(crate) fn read(
    file: &[u8],
    wanted: impl Fn(Tag) -> bool,
    mut receive: impl FnMut(Tag, &[u8]) -> Result<(), String>,
) -> Result<Completeness, String> {
    let after_magic = file.strip_prefix(MAGIC).unwrap_or_default();
    let Some((version, mut rest)) = after_magic.split_first_chunk() else {
        return Ok(Completeness::CutOff);
    };
    check_version(u32::from_le_bytes(*version))?;

    // After a power cut, what was never written reads as zeros. A checksum that fails on bytes
    // which reach into those zeros means a cut, and not damage.
    let trailing_zeros = file.iter().rev().take_while(|&&byte| byte == 0).count();
    let mut limit = UnpackLimit::for_size(file.len());

    while let Some((header, after_header)) = rest.split_first_chunk() {
        let offset = file.len() - rest.len();
        let damaged = |what: &str| format!("it is damaged at byte {offset}: {what}");

        let Some(header) = Header::decode(header) else {
            if after_header.len() < trailing_zeros {
                break;
            }
            return Err(damaged("a chunk's header fails its checksum"));
        };
        let Some((packed, after_chunk)) =
            after_header.split_at_checked(header.packed_bytes as usize)
        else {
            break;
        };
        if crc32fast::hash(packed) != header.checksum {
            if after_chunk.len() < trailing_zeros {
                break;
            }
            return Err(damaged("a chunk fails its checksum"));
        }

        if header.tag == END {
            return Ok(Completeness::Whole);
        }
        if wanted(header.tag) {
            let unpacked_bytes = header.unpacked_bytes as usize;
            limit.spend(unpacked_bytes)?;
            let content = lz4_flex::decompress(packed, unpacked_bytes)
                .map_err(|error| damaged(&error.to_string()))?;
            receive(header.tag, &content).map_err(|cause| damaged(&cause))?;
        }
        rest = after_chunk;
    }
    Ok(Completeness::CutOff)
}

fn check_version(version: u32) -> Result<(), String> {
    match version {
        VERSION => Ok(()),
        0 => Err("it is damaged: it has no format version".into()),
        newer => Err(format!(
            "it is in the newer format {newer}, and this framelab reads format {VERSION}"
        )),
    }
}
