//! Turns the bytes of a file into an image, a sound or JSON.

use std::borrow::Cow;
use std::error::Error;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, Rgba, RgbaImage,
};
use symphonia::core::audio::GenericAudioBufferRef;
use symphonia::core::errors::Error as AudioError;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::{Content, Sound};
use crate::draw::{Color, Image};

const MAX_DECODED_BYTES: usize = 512 << 20;
const TOO_LARGE: &str = "decoded, it is larger than the limit of 512 MiB";
const UNKNOWN_EXTENSION: &str =
    "an asset's name ends in .png, .jpg, .gif, .wav, .mp3, .ogg or .json";

/// As in browsers, a frame of a GIF that asks for no more than this is shown for the default time.
const NEGLIGIBLE_DELAY_S: f32 = 0.015;
const DEFAULT_DELAY_S: f32 = 0.1;
/// A still image is an animation of one frame, which may last any time.
const STILL_DURATION_S: f32 = 1.0;

type DecodeResult = Result<Content, Box<dyn Error>>;

/// Decodes `bytes` as what the extension of `path` says that they are.
pub(super) fn decode(path: &Path, bytes: Cow<'static, [u8]>) -> Result<Content, String> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (kind, content) = match extension.to_str() {
        Some("png" | "jpg" | "jpeg" | "gif") => ("an image", decode_image(&bytes)),
        Some("wav" | "mp3" | "ogg") => ("a sound", decode_sound(bytes)),
        Some("json") => ("JSON", decode_json(&bytes)),
        _ => return Err(UNKNOWN_EXTENSION.into()),
    };
    content.map_err(|cause| format!("it cannot be read as {kind}: {cause}"))
}

/// Reads JSON as UTF-8, or in the encoding that its byte order mark names.
fn decode_json(bytes: &[u8]) -> DecodeResult {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    Ok(Content::Json(serde_json::from_str(&text)?))
}

fn decode_image(bytes: &[u8]) -> DecodeResult {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if reader.format() == Some(ImageFormat::Gif) {
        return decode_gif(bytes);
    }

    reader.limits(image_limits());
    let mut decoder = reader.into_decoder()?;
    // A camera stores its picture as the sensor saw it, and says which way is up.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);

    let image = premultiplied(&image.into_rgba8());
    Ok(Content::Image(vec![(image, STILL_DURATION_S)]))
}

fn decode_gif(bytes: &[u8]) -> DecodeResult {
    let mut decoder = GifDecoder::new(Cursor::new(bytes))?;
    decoder.set_limits(image_limits())?;

    let mut frames = Vec::new();
    let mut end_s = 0.0;
    for frame in decoder.into_frames() {
        let frame = frame?;
        let total_bytes = (frames.len() + 1) * frame.buffer().len();
        if total_bytes > MAX_DECODED_BYTES {
            return Err(TOO_LARGE.into());
        }

        let delay_s = Duration::from(frame.delay()).as_secs_f32();
        end_s += if delay_s > NEGLIGIBLE_DELAY_S {
            delay_s
        } else {
            DEFAULT_DELAY_S
        };
        frames.push((premultiplied(frame.buffer()), end_s));
    }

    if frames.is_empty() {
        return Err("it has no frames".into());
    }
    Ok(Content::Image(frames))
}

fn image_limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_image_width = Some(Image::MAX_SIDE_PX);
    limits.max_image_height = Some(Image::MAX_SIDE_PX);
    limits
}

/// Copies an image, with each colour multiplied by its alpha.
fn premultiplied(source: &RgbaImage) -> Arc<Image> {
    let pixel = |at: UVec2| {
        // An empty source still gives an image of one pixel.
        let Some(&Rgba([red, green, blue, alpha])) = source.get_pixel_checked(at.x, at.y) else {
            return Color::default();
        };
        let scaled = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
        Color([scaled(red), scaled(green), scaled(blue), alpha])
    };
    Arc::new(Image::from_fn(source.dimensions().into(), pixel))
}

fn decode_sound(bytes: Cow<'static, [u8]>) -> DecodeResult {
    let mut container = open_container(bytes)?;
    let track = container
        .default_track(TrackType::Audio)
        .ok_or("it has no track")?
        .clone();
    let codec = track
        .codec_params
        .as_ref()
        .and_then(|codec| codec.audio())
        .ok_or("its codec is not known")?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;
    let rate = codec.sample_rate.ok_or("it has no sample rate")?;

    let mut frames = Vec::new();
    while size_of_val(frames.as_slice()) <= MAX_DECODED_BYTES {
        let packet = match container.next_packet() {
            Ok(Some(packet)) => packet,
            Ok(None) if frames.is_empty() => return Err("it holds no sound".into()),
            Ok(None) => return Ok(Content::Sound(Arc::new(Sound { frames, rate }))),
            // A file that is cut short plays as far as it goes.
            Err(AudioError::IoError(_)) if !frames.is_empty() => {
                return Ok(Content::Sound(Arc::new(Sound { frames, rate })));
            }
            Err(error) => return Err(error.into()),
        };
        if packet.track_id != track.id {
            continue;
        }

        match decoder.decode(&packet) {
            Ok(decoded) => append_as_stereo(&mut frames, decoded),
            // A damaged packet is a few milliseconds of the sound, and players pass over it too.
            Err(AudioError::DecodeError(_) | AudioError::IoError(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Err(TOO_LARGE.into())
}

/// Finds out from its bytes what format a sound file has, and opens it to read its packets.
fn open_container(bytes: Cow<'static, [u8]>) -> Result<Box<dyn FormatReader>, AudioError> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe = symphonia::default::get_probe();
    probe.probe(
        &Default::default(),
        source,
        Default::default(),
        Default::default(),
    )
}

/// Appends the first two channels of a packet to `frames`. A single channel goes to both sides.
fn append_as_stereo(frames: &mut Vec<[f32; 2]>, decoded: GenericAudioBufferRef<'_>) {
    let channels = decoded.num_planes();
    let mut interleaved = Vec::<f32>::new();
    decoded.copy_to_vec_interleaved(&mut interleaved);

    let right_channel = if channels == 1 { 0 } else { 1 };
    let source_frames = interleaved.chunks_exact(channels);
    frames.extend(source_frames.map(|frame| [frame[0], frame[right_channel]]));
}

#[cfg(test)]
mod tests {
    use image::ImageEncoder;

    use super::*;

    #[test]
    fn a_photo_is_turned_the_way_its_exif_says() {
        // One TIFF entry: the orientation, 6, which is a quarter turn.
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        let mut jpeg = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        encoder
            .write_image(&[9; 16 * 8], 16, 8, image::ExtendedColorType::L8)
            .unwrap();

        let Ok(Content::Image(frames)) = decode_image(&jpeg) else {
            panic!("it was not read")
        };
        let (image, _) = &frames[0];
        assert_eq!(image.size_px(), UVec2::new(8, 16));
    }

    #[test]
    fn one_bad_packet_does_not_fail_a_sound() {
        let mut mp3 = include_bytes!("../../tests/sounds/tone.mp3").to_vec();
        // An MP3 packet starts with eleven set bits, and soon after names its layer, III.
        let is_header = |&at: &usize| mp3[at] == 0xFF && mp3[at + 1] & 0xE6 == 0xE2;
        let last_packet = (0..mp3.len() - 40).rfind(is_header).unwrap();
        // This makes its side information ask for more values than a packet can have.
        mp3[last_packet + 6..last_packet + 12].fill(0xFE);

        let Ok(Content::Sound(sound)) = decode_sound(mp3.into()) else {
            panic!("it was not read")
        };
        assert!(sound.frames.iter().any(|frame| frame[0].abs() > 0.1));
    }
}
