use std::borrow::Cow;
use std::error::Error;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage,
};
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
    let (what, content) = match path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("png" | "jpg" | "jpeg" | "gif") => ("an image", picture(&bytes)),
        Some("wav" | "mp3" | "ogg") => ("a sound", sound(bytes)),
        Some("json") => (
            "JSON",
            serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
                .map(Content::Json)
                .map_err(Into::into),
        ),
        _ => {
            return Err(
                "an asset's name ends in .png, .jpg, .gif, .wav, .mp3, .ogg or .json".into(),
            );
        }
    };
    content.map_err(|cause| format!("it cannot be read as {what}: {cause}"))
}

fn premultiplied(source: &RgbaImage) -> Arc<Image> {
    let pixel = |at: UVec2| {
        let [red, green, blue, alpha] = source
            .get_pixel_checked(at.x, at.y)
            .map_or([0; 4], |pixel| pixel.0);
        Color(
            [red, green, blue, 255]
                .map(|channel| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8),
        )
    };
    Arc::new(Image::from_fn(source.dimensions().into(), pixel))
}

fn picture(bytes: &[u8]) -> Decoded {
    let (mut reader, mut limits) = (
        ImageReader::new(Cursor::new(bytes)).with_guessed_format()?,
        Limits::default(),
    );
    (limits.max_image_width, limits.max_image_height) =
        (Some(Image::MAX_SIDE_PX), Some(Image::MAX_SIDE_PX));
    if reader.format() != Some(ImageFormat::Gif) {
        reader.limits(limits);
        let mut decoder = reader.into_decoder()?;
        // A camera stores its picture as the sensor saw it, and says which way is up.
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        return Ok(Content::Image(vec![(
            premultiplied(&image.into_rgba8()),
            1.0,
        )]));
    }
    let (mut decoder, mut frames, mut end_s) =
        (GifDecoder::new(Cursor::new(bytes))?, Vec::new(), 0.0);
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
    if frames.is_empty() {
        Err("it has no frames".into())
    } else {
        Ok(Content::Image(frames))
    }
}

fn sound(bytes: Cow<'static, [u8]>) -> Decoded {
    let (source, options) = (
        MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default()),
        FormatOptions {
            enable_gapless: true,
            ..Default::default()
        },
    );
    let mut format = symphonia::default::get_probe()
        .format(&Default::default(), source, &options, &Default::default())?
        .format;
    let track = format.default_track().ok_or("it has no track")?.clone();
    let mut decoder =
        symphonia::default::get_codecs().make(&track.codec_params, &Default::default())?;
    let mut sound = Sound {
        frames: Vec::new(),
        rate: track
            .codec_params
            .sample_rate
            .ok_or("it has no sample rate")?,
    };
    while size_of_val(&sound.frames[..]) <= MAX_DECODED_BYTES {
        let packet = match format.next_packet() {
            Err(AudioError::IoError(_)) if !sound.frames.is_empty() => {
                return Ok(Content::Sound(Arc::new(sound)));
            }
            Ok(packet) if packet.track_id() != track.id => continue,
            packet => packet?,
        };
        let decoded = match decoder.decode(&packet) {
            // A damaged packet is a few milliseconds of the sound, and players pass over it too.
            Err(AudioError::DecodeError(_) | AudioError::IoError(_)) => continue,
            decoded => decoded?,
        };
        let (mut samples, channels) = (
            SampleBuffer::<f32>::new(decoded.capacity() as u64, *decoded.spec()),
            decoded.spec().channels.count(),
        );
        samples.copy_interleaved_ref(decoded);
        sound.frames.extend(
            samples
                .samples()
                .chunks_exact(channels)
                .map(|frame| [frame[0], frame[1 % channels]]),
        );
    }
    Err(TOO_LARGE.into())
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
        let Ok(Content::Image(frames)) = picture(&jpeg) else {
            panic!("it was not read")
        };
        assert_eq!(frames[0].0.size_px(), UVec2::new(8, 16));
    }

    #[test]
    fn one_bad_packet_does_not_fail_a_sound() {
        let mut mp3 = include_bytes!("../../tests/sounds/tone.mp3").to_vec();
        let is_header = |at: &usize| mp3[*at] == 0xFF && mp3[at + 1] & 0xE6 == 0xE2;
        let last_packet = (0..mp3.len() - 40).rfind(is_header).unwrap();
        // Its side information now asks for more values than a packet can have.
        mp3[last_packet + 6..last_packet + 12].fill(0xFE);
        let Ok(Content::Sound(sound)) = sound(mp3.into()) else {
            panic!("it was not read")
        };
        assert!(sound.frames.iter().any(|frame| frame[0].abs() > 0.1));
    }
}
