//! Brings a texture's pixels back from the GPU.

use image::RgbaImage;
use wgpu::BufferUsages;

use super::pipelines::BYTES_PER_PIXEL;
use super::{Gpu, GpuError};

/// Waits for all that was submitted, and returns the pixels of `texture`.
pub(crate) fn read_pixels(gpu: &Gpu, texture: &wgpu::Texture) -> Result<RgbaImage, GpuError> {
    let width = texture.width();
    let height = texture.height();
    let row_bytes = width * BYTES_PER_PIXEL;
    let padded_row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);

    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let buffer = gpu.buffer((padded_row_bytes * height) as usize, usage);
    let destination = wgpu::TexelCopyBufferInfo {
        buffer: &buffer,
        layout: wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(padded_row_bytes),
            ..Default::default()
        },
    };

    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
    gpu.queue.submit([encoder.finish()]);
    gpu.wait()?;

    let padded_pixels = buffer.get_mapped_range(..);
    let mut pixels = Vec::with_capacity((row_bytes * height) as usize);
    for padded_row in padded_pixels.chunks(padded_row_bytes as usize) {
        pixels.extend_from_slice(&padded_row[..row_bytes as usize]);
    }
    Ok(RgbaImage::from_raw(width, height, pixels).expect("sized from the texture"))
}
