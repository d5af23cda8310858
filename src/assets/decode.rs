use std::borrow::Cow;
use std::error::Error;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage};
use symphonia::core::audio::SampleBuffer;
use symphonia::core::errors::Error as AudioError;
use symphonia::core::formats::FormatOptions;
use symphonia::core::io::MediaSourceStream;

use super::{Content, Sound};
use crate::draw::{Color, Image};

const MAX_DECODED_BYTES: usize = 512 << 20;
const TOO_LARGE: &str = "decoded, it is larger than the limit of 512 MiB";

type Decoded = Result<Content, Box<dyn Error>>;

pub(super) fn any(path: &Path, bytes: Cow<'static, [u8]>) -> Result<Content, String> {
    let (what, content) = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("png" | "jpg" | "jpeg" | "gif") => ("an image", picture(&bytes)),
        Some("wav" | "mp3" | "ogg") => ("a sound", sound(bytes)),
        Some("json") => {
            ("JSON", serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map(Content::Json).map_err(Into::into))
        }
        _ => return Err("an asset's name ends in .png, .jpg, .gif, .wav, .mp3, .ogg or .json".into()),
    };
    content.map_err(|cause| format!("it cannot be read as {what}: {cause}"))
}

fn premultiplied(source: &RgbaImage) -> Arc<Image> {
    let pixel = |at: UVec2| {
        let [red, green, blue, alpha] = source.get_pixel_checked(at.x, at.y).map_or([0; 4], |pixel| pixel.0);
        Color([red, green, blue, 255].map(|channel| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8))
    };
    Arc::new(Image::from_fn(source.dimensions().into(), pixel))
}

fn picture(bytes: &[u8]) -> Decoded {
    let (mut reader, mut limits) = (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(Image::MAX_SIDE_PX), Some(Image::MAX_SIDE_PX));
    if reader.format() != Some(ImageFormat::Gif) {
        reader.limits(limits);
        return Ok(Content::Image(vec![(premultiplied(&reader.decode()?.into_rgba8()), 1.0)]));
    }
    let (mut decoder, mut frames, mut end_s) = (GifDecoder::new(Cursor::new(bytes))?, Vec::new(), 0.0);
    decoder.set_limits(limits)?;
    for frame in decoder.into_frames() {
        let frame = frame?;
        if (frames.len() + 1) * frame.buffer().len() > MAX_DECODED_BYTES {
            return Err(TOO_LARGE.into());
        }
        // Browsers show a frame that asks for next to no time for a tenth of a second.
        end_s += Some(std::time::Duration::from(frame.delay()).as_secs_f32())
            .filter(|delay_s| *delay_s > 0.015)
            .unwrap_or(0.1);
        frames.push((premultiplied(frame.buffer()), end_s));
    }
    if frames.is_empty() { Err("it has no frames".into()) } else { Ok(Content::Image(frames)) }
}

fn sound(bytes: Cow<'static, [u8]>) -> Decoded {
    let (source, options) = (
        MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default()),
        FormatOptions { enable_gapless: true, ..Default::default() },
    );
    let mut format =
        symphonia::default::get_probe().format(&Default::default(), source, &options, &Default::default())?.format;
    let track = format.default_track().ok_or("it has no track")?.clone();
    let mut decoder = symphonia::default::get_codecs().make(&track.codec_params, &Default::default())?;
    let mut sound = Sound { frames: Vec::new(), rate: track.codec_params.sample_rate.ok_or("it has no sample rate")? };
    while size_of_val(&sound.frames[..]) <= MAX_DECODED_BYTES {
        let decoded = match format.next_packet() {
            Err(AudioError::IoError(_)) if !sound.frames.is_empty() => return Ok(Content::Sound(Arc::new(sound))),
            Ok(packet) if packet.track_id() != track.id => continue,
            packet => decoder.decode(&packet?)?,
        };
        let (mut samples, channels) =
            (SampleBuffer::<f32>::new(decoded.capacity() as u64, *decoded.spec()), decoded.spec().channels.count());
        samples.copy_interleaved_ref(decoded);
        sound.frames.extend(samples.samples().chunks_exact(channels).map(|frame| [frame[0], frame[1 % channels]]));
    }
    Err(TOO_LARGE.into())
}
