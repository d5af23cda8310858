struct View {
    origin_px: vec2<f32>,
    size_px: vec2<f32>,
    px_per_unit: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;

override TEXTURED: bool;
override OVERDRAW: bool;

// Added once for each item over a pixel: red, then yellow, then white.
const ONE_LAYER = vec4(40.0, 12.0, 4.0, 0.0) / 255.0;

struct QuadFragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) local_px: vec2<f32>,
    @location(1) @interpolate(flat, either) half_px: vec2<f32>,
    @location(2) @interpolate(flat, either) color: vec4<f32>,
    // The corner radius, negative for a glow; or the texel under the centre.
    @location(3) @interpolate(flat, either) form_px: vec2<f32>,
}

fn clip_from_px(px: vec2<f32>) -> vec4<f32> {
    return vec4((px / view.size_px * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

fn corner_px(index: u32, half_size: vec2<f32>) -> vec2<f32> {
    let side = vec2(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
    return side * (half_size * view.px_per_unit + select(0.5, 0.0, TEXTURED));
}

fn quad_vertex(px: vec2<f32>, local_px: vec2<f32>, half_size: vec2<f32>, color: vec4<f32>, form: u32) -> QuadFragment {
    let texel = vec2(f32(form & 0xFFFFu), f32(form >> 16u));
    let form_px = select(vec2(bitcast<f32>(form) * view.px_per_unit), texel, TEXTURED);
    return QuadFragment(clip_from_px(px), local_px, half_size * view.px_per_unit, color, form_px);
}

@vertex
fn instanced(
    @builtin(vertex_index) index: u32,
    @location(0) center: vec2<f32>,
    @location(1) half_size: vec2<f32>,
    @location(2) angle: f32,
    @location(3) color: vec4<f32>,
    @location(4) form: u32,
) -> QuadFragment {
    let local = corner_px(index, half_size);
    let turned = local * cos(angle) + vec2(-local.y, local.x) * sin(angle);
    return quad_vertex(center * view.px_per_unit - view.origin_px + turned, local, half_size, color, form);
}

@vertex
fn mesh(
    @builtin(vertex_index) index: u32,
    @location(0) position: vec2<f32>,
    @location(1) half_size: vec2<f32>,
    @location(2) color: vec4<f32>,
    @location(3) form: u32,
) -> QuadFragment {
    return quad_vertex(position * view.px_per_unit - view.origin_px, corner_px(index, half_size), half_size, color, form);
}

fn texel_color(texel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(image, bilinear, texel / vec2<f32>(textureDimensions(image)), 0.0);
}

@fragment
fn fill_quad(in: QuadFragment) -> @location(0) vec4<f32> {
    if OVERDRAW {
        return ONE_LAYER;
    }
    if TEXTURED {
        return in.color * texel_color(in.form_px + in.local_px);
    }
    if in.form_px.x < 0.0 {
        return in.color * saturate(1.0 - length(in.local_px / in.half_px));
    }
    let beyond = abs(in.local_px) - in.half_px;
    // The share of the pixel covered along each axis, which holds for slivers too.
    let covered = min(saturate(0.5 - beyond), in.half_px * 2.0);
    let radius = min(in.form_px.x, min(in.half_px.x, in.half_px.y));
    let past_corner = length(max(beyond + radius, vec2(0.0))) - radius;
    return in.color * min(covered.x * covered.y, select(1.0, saturate(0.5 - past_corner), radius > 0.0));
}

struct TriangleFragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) texel: vec2<f32>,
    @location(1) color: vec4<f32>,
}

@vertex
fn painter(@location(0) px: vec2<f32>, @location(1) uv: vec2<f32>, @location(2) color: vec4<f32>) -> TriangleFragment {
    return TriangleFragment(clip_from_px(px), uv, color);
}

@fragment
fn fill_triangle(in: TriangleFragment) -> @location(0) vec4<f32> {
    if OVERDRAW {
        return ONE_LAYER;
    }
    // Stamps address texels; egui addresses its discs from 0 to 1.
    return in.color * texel_color(in.texel * select(vec2<f32>(textureDimensions(image)), vec2(1.0), TEXTURED));
}
