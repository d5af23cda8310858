//! Reading the chunks of a file that may be cut off or damaged.

use std::io::{self, Read, Seek, SeekFrom};

use super::{END, Header, MAGIC, Tag, VERSION};
use crate::store::UnpackLimit;

/// A chunk's header is four fields of four bytes, and then their checksum.
const HEADER_BYTES: usize = 20;
/// The file begins with the magic and the version.
const START_BYTES: usize = MAGIC.len() + size_of::<u32>();
/// The end of a file is searched for zeros in blocks of this size.
const BLOCK_BYTES: u64 = 16 << 10;

/// Whether a file was read to its proper end.
#[cfg(feature = "workbench")]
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

/// Where a chunk is in its file.
#[derive(Clone, Copy)]
pub(crate) struct Chunk {
    header: Header,
    offset_bytes: u64,
}

impl Chunk {
    pub(crate) fn tag(&self) -> Tag {
        self.header.tag
    }

    /// Says that the chunk is damaged, and how.
    pub(crate) fn damaged(&self, how: impl std::fmt::Display) -> String {
        damaged_at(self.offset_bytes, how)
    }

    /// Reads the chunk by itself, from the file that it was found in.
    #[cfg(feature = "workbench")]
    pub(crate) fn read_from(&self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>, String> {
        let mut limit = UnpackLimit::for_size(self.header.packed_bytes as usize);
        self.unpack(file, &mut limit)
    }

    fn end_bytes(&self) -> u64 {
        self.offset_bytes + HEADER_BYTES as u64 + u64::from(self.header.packed_bytes)
    }

    fn read_packed(&self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>, String> {
        let mut packed = vec![0; self.header.packed_bytes as usize];
        read_at(file, self.offset_bytes + HEADER_BYTES as u64, &mut packed)?;
        if crc32fast::hash(&packed) != self.header.checksum {
            return Err(self.damaged("a chunk fails its checksum"));
        }
        Ok(packed)
    }

    fn unpack(
        &self,
        file: &mut (impl Read + Seek),
        limit: &mut UnpackLimit,
    ) -> Result<Vec<u8>, String> {
        let packed = self.read_packed(file)?;
        let unpacked_bytes = self.header.unpacked_bytes as usize;
        limit.spend(unpacked_bytes)?;
        lz4_flex::decompress(&packed, unpacked_bytes).map_err(|error| self.damaged(error))
    }
}

/// Goes from one chunk's header to the next, and reads only the contents that are asked for.
pub(crate) struct Reader<R> {
    file: R,
    next_offset_bytes: u64,
    size_bytes: u64,
    /// After a power cut, what was never written reads as zeros. A checksum that fails on bytes
    /// beyond this point means a cut, and not damage.
    before_zeros_bytes: u64,
    limit: UnpackLimit,
    has_ended: bool,
}

impl<R: Read + Seek> Reader<R> {
    /// Begins to read a file that starts with the magic.
    pub(crate) fn new(mut file: R) -> Result<Self, String> {
        let size_bytes = file.seek(SeekFrom::End(0)).map_err(unreadable)?;
        if size_bytes >= START_BYTES as u64 {
            let mut version = [0; size_of::<u32>()];
            read_at(&mut file, MAGIC.len() as u64, &mut version)?;
            check_version(u32::from_le_bytes(version))?;
        }
        Ok(Self {
            before_zeros_bytes: size_without_trailing_zeros(&mut file, size_bytes)?,
            file,
            next_offset_bytes: START_BYTES as u64,
            size_bytes,
            limit: UnpackLimit::for_size(size_bytes as usize),
            has_ended: false,
        })
    }

    /// The next chunk, or `None` at the end of the file or where it is cut off.
    pub(crate) fn next_chunk(&mut self) -> Result<Option<Chunk>, String> {
        let offset_bytes = self.next_offset_bytes;
        let header_end_bytes = offset_bytes + HEADER_BYTES as u64;
        if header_end_bytes > self.size_bytes {
            return Ok(None);
        }
        let mut header = [0; HEADER_BYTES];
        read_at(&mut self.file, offset_bytes, &mut header)?;
        let Some(header) = Header::decode(&header) else {
            if header_end_bytes > self.before_zeros_bytes {
                return Ok(None);
            }
            return Err(damaged_at(
                offset_bytes,
                "a chunk's header fails its checksum",
            ));
        };

        let chunk = Chunk {
            header,
            offset_bytes,
        };
        if chunk.end_bytes() > self.size_bytes {
            return Ok(None);
        }
        let reaches_zeros = chunk.end_bytes() > self.before_zeros_bytes;
        if reaches_zeros && chunk.read_packed(&mut self.file).is_err() {
            return Ok(None);
        }
        if chunk.tag() == END {
            chunk.read_packed(&mut self.file)?;
            self.has_ended = true;
            return Ok(None);
        }
        self.next_offset_bytes = chunk.end_bytes();
        Ok(Some(chunk))
    }

    /// Checks and unpacks a chunk's content.
    pub(crate) fn content(&mut self, chunk: &Chunk) -> Result<Vec<u8>, String> {
        chunk.unpack(&mut self.file, &mut self.limit)
    }

    /// As [`content`](Self::content), for a chunk that is not kept as it is, and so counts against no
    /// limit but its own.
    #[cfg(feature = "workbench")]
    pub(crate) fn passing_content(&mut self, chunk: &Chunk) -> Result<Vec<u8>, String> {
        chunk.read_from(&mut self.file)
    }

    /// Whether the file is whole, once there is no next chunk.
    #[cfg(feature = "workbench")]
    pub(crate) fn completeness(&self) -> Completeness {
        if self.has_ended {
            Completeness::Whole
        } else {
            Completeness::CutOff
        }
    }
}

fn damaged_at(offset_bytes: u64, how: impl std::fmt::Display) -> String {
    format!("it is damaged at byte {offset_bytes}: {how}")
}

fn unreadable(error: io::Error) -> String {
    format!("cannot read it: {error}")
}

fn read_at(
    file: &mut (impl Read + Seek),
    offset_bytes: u64,
    buffer: &mut [u8],
) -> Result<(), String> {
    file.seek(SeekFrom::Start(offset_bytes))
        .map_err(unreadable)?;
    file.read_exact(buffer).map_err(unreadable)
}

fn size_without_trailing_zeros(
    file: &mut (impl Read + Seek),
    size_bytes: u64,
) -> Result<u64, String> {
    let mut end_bytes = size_bytes;
    while end_bytes > 0 {
        let start_bytes = end_bytes.saturating_sub(BLOCK_BYTES);
        let mut block = vec![0; (end_bytes - start_bytes) as usize];
        read_at(file, start_bytes, &mut block)?;
        if let Some(last) = block.iter().rposition(|&byte| byte != 0) {
            return Ok(start_bytes + last as u64 + 1);
        }
        end_bytes = start_bytes;
    }
    Ok(0)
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
