//! The container: a header, then checked and compressed chunks, so that whatever was written
//! before a crash can still be read.

#[cfg(feature = "player")]
mod reading;

use std::io::{self, Write};

#[cfg(feature = "player")]
pub(crate) use reading::Reader;
#[cfg(feature = "workbench")]
pub(crate) use reading::{Chunk, Completeness};

pub(crate) const MAGIC: &[u8; 8] = b"FRAMELAB";
pub(crate) const VERSION: u32 = 1;

/// Says what a chunk holds.
pub(crate) type Tag = [u8; 4];
pub(crate) const INFO: Tag = *b"HEAD";
pub(crate) const NAMES: Tag = *b"NAME";
pub(crate) const FRAMES: Tag = *b"FRMS";
pub(crate) const OUTLINES: Tag = *b"OUTL";
pub(crate) const DETAILS: Tag = *b"MORE";
#[cfg(feature = "workbench")]
pub(crate) const FUNCTIONS: Tag = *b"FUNC";
#[cfg(feature = "workbench")]
pub(crate) const RUN: Tag = *b"PLAY";
pub(crate) const BOXES: Tag = *b"BOXS";
#[cfg(feature = "workbench")]
pub(crate) const PICTURE: Tag = *b"PICT";
#[cfg(feature = "workbench")]
pub(crate) const THUMBNAIL: Tag = *b"THMB";
pub(crate) const END: Tag = *b"END.";

/// What stands before each chunk's compressed content.
#[derive(Clone, Copy)]
struct Header {
    tag: Tag,
    packed_bytes: u32,
    unpacked_bytes: u32,
    /// The CRC-32 of the compressed content.
    checksum: u32,
}

impl Header {
    fn encode(&self) -> Vec<u8> {
        let fields = [
            self.tag,
            self.packed_bytes.to_le_bytes(),
            self.unpacked_bytes.to_le_bytes(),
            self.checksum.to_le_bytes(),
        ];
        let mut bytes = fields.concat();
        let header_checksum = crc32fast::hash(&bytes);
        bytes.extend(header_checksum.to_le_bytes());
        bytes
    }
}

/// Compresses `content` and writes it as one chunk.
pub(crate) fn write(out: &mut dyn Write, tag: Tag, content: &[u8]) -> io::Result<()> {
    let packed = lz4_flex::compress(content);
    let header = Header {
        tag,
        packed_bytes: u32::try_from(packed.len()).map_err(io::Error::other)?,
        unpacked_bytes: u32::try_from(content.len()).map_err(io::Error::other)?,
        checksum: crc32fast::hash(&packed),
    };
    out.write_all(&header.encode())?;
    out.write_all(&packed)
}
