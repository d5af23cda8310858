//! The container: a header, then checked and compressed chunks, so that whatever was written
//! before a crash can still be read.

use std::io::{self, Write};

use bytesize::ByteSize;

pub(crate) const MAGIC: &[u8; 8] = b"FRAMELAB";
pub(crate) const VERSION: u32 = 1;

pub(crate) type Tag = [u8; 4];
pub(crate) const DETAILS: Tag = *b"HEAD";
pub(crate) const NAMES: Tag = *b"NAME";
pub(crate) const FRAMES: Tag = *b"FRMS";
pub(crate) const FUNCTIONS: Tag = *b"FUNC";
pub(crate) const RUN: Tag = *b"PLAY";
pub(crate) const BOXES: Tag = *b"BOXS";
pub(crate) const PICTURE: Tag = *b"PICT";
pub(crate) const END: Tag = *b"END.";

/// How much a file's compressed parts may unpack to in all.
pub(crate) struct Expansion {
    pub left_bytes: u64,
    limit_bytes: u64,
}

impl Expansion {
    /// Real captures unpack to under 50 times their size.
    pub fn of(packed_bytes: usize) -> Self {
        let limit_bytes = (packed_bytes as u64 * 100).clamp(64 << 20, 4 << 30);
        Self {
            left_bytes: limit_bytes,
            limit_bytes,
        }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), String> {
        let refusal = || {
            format!(
                "it unpacks to more than {}, the limit for a file of its size",
                ByteSize(self.limit_bytes)
            )
        };
        self.left_bytes = self
            .left_bytes
            .checked_sub(bytes as u64)
            .ok_or_else(refusal)?;
        Ok(())
    }
}

pub(crate) fn write(out: &mut dyn Write, tag: Tag, content: &[u8]) -> io::Result<()> {
    let packed = lz4_flex::compress(content);
    let length = |bytes: &[u8]| {
        u32::try_from(bytes.len())
            .map(u32::to_le_bytes)
            .map_err(io::Error::other)
    };
    let mut head = [
        tag,
        length(&packed)?,
        length(content)?,
        crc32fast::hash(&packed).to_le_bytes(),
    ]
    .concat();
    head.extend(crc32fast::hash(&head).to_le_bytes());
    out.write_all(&head)?;
    out.write_all(&packed)
}

/// Hands each chunk whose tag is `wanted` to `receive`, and says whether the file is whole.
pub(crate) fn read(
    file: &[u8],
    wanted: impl Fn(Tag) -> bool,
    mut receive: impl FnMut(Tag, &[u8]) -> Result<(), String>,
) -> Result<bool, String> {
    let Some((version, mut rest)) = file.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk)
    else {
        return Ok(false);
    };
    match u32::from_le_bytes(*version) {
        VERSION => {}
        0 => return Err("it is damaged: it has no format version".into()),
        newer => {
            return Err(format!(
                "it is in the newer format {newer}, and this framelab reads format {VERSION}"
            ));
        }
    }
    // After a power cut, what was never written reads as zeros.
    let (mut expansion, unwritten) = (
        Expansion::of(file.len()),
        file.iter().rev().take_while(|&&byte| byte == 0).count(),
    );
    while let Some((head, body)) = rest.split_first_chunk::<20>() {
        let damaged =
            |what: &str| format!("it is damaged at byte {}: {what}", file.len() - rest.len());
        let word = |index: usize| head.as_chunks::<4>().0[index];
        let (tag, [packed_len, len, checksum, head_checksum]) = (
            word(0),
            [1, 2, 3, 4].map(|index| u32::from_le_bytes(word(index))),
        );
        let fails = |what, after: usize| {
            if after < unwritten {
                Ok(false)
            } else {
                Err(damaged(what))
            }
        };
        if crc32fast::hash(&head[..16]) != head_checksum {
            return fails("a chunk's header fails its checksum", body.len());
        }
        let Some((packed, after)) = body.split_at_checked(packed_len as usize) else {
            break;
        };
        if crc32fast::hash(packed) != checksum {
            return fails("a chunk fails its checksum", after.len());
        } else if tag == END {
            return Ok(true);
        } else if wanted(tag) {
            expansion.spend(len as usize)?;
            let content = lz4_flex::decompress(packed, len as usize)
                .map_err(|error| damaged(&error.to_string()))?;
            receive(tag, &content).map_err(|cause| damaged(&cause))?;
        }
        rest = after;
    }
    Ok(false)
}
