// The shaders of all three renderers. Colours are premultiplied by their alpha.

// The camera of the texture that is drawn to.
struct View {
    origin_px: vec2<f32>,
    size_px: vec2<f32>,
    px_per_unit: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;

// Whether `image` is the batch's own texture, and not egui's discs.
override TEXTURED: bool;
// Whether to count the items over each pixel, in place of drawing them.
override OVERDRAW: bool;

// Added once for each item over a pixel: red, then yellow, then white. See `DebugView::ONE_LAYER`.
const ONE_LAYER = vec4(40.0, 12.0, 4.0, 0.0) / 255.0;

// Converts pixels from the top left to clip space, where y points up.
fn clip_from_px(px: vec2<f32>) -> vec4<f32> {
    let centered = px / view.size_px * 2.0 - 1.0;
    return vec4(centered * vec2(1.0, -1.0), 0.0, 1.0);
}

// Converts a point in the world to pixels from the top left.
fn px_from_world(point: vec2<f32>) -> vec2<f32> {
    return point * view.px_per_unit - view.origin_px;
}

// Samples `image` at a position given in texels.
fn texel_color(texel: vec2<f32>) -> vec4<f32> {
    let uv = texel / vec2<f32>(textureDimensions(image));
    return textureSampleLevel(image, bilinear, uv, 0.0);
}

// Quads, as the `instanced` and `mesh` renderers draw them.

struct QuadFragment {
    @builtin(position) clip: vec4<f32>,
    // The offset from the quad's centre, along its own axes.
    @location(0) local_px: vec2<f32>,
    @location(1) @interpolate(flat, either) half_px: vec2<f32>,
    @location(2) @interpolate(flat, either) color: vec4<f32>,
    // The corner radius, negative for a glow; or the texel under the centre.
    @location(3) @interpolate(flat, either) form_px: vec2<f32>,
}

// The offset of a corner from its quad's centre. Bit 0 of `index` picks the right side, and bit 1
// the bottom.
fn corner_px(index: u32, half_size: vec2<f32>) -> vec2<f32> {
    let side = vec2(f32(index & 1u), f32((index >> 1u) & 1u)) * 2.0 - 1.0;
    // A smoothed edge needs room; a texture brings its own.
    let margin_px = select(0.5, 0.0, TEXTURED);
    return side * (half_size * view.px_per_unit + margin_px);
}

// What a corner at `px` passes on to `fill_quad`.
fn quad_vertex(
    px: vec2<f32>,
    local_px: vec2<f32>,
    half_size: vec2<f32>,
    color: vec4<f32>,
    form: u32,
) -> QuadFragment {
    // `form` holds two 16-bit texel coordinates if the quad is textured, and otherwise a float.
    let texel = vec2(f32(form & 0xFFFFu), f32(form >> 16u));
    let radius_px = bitcast<f32>(form) * view.px_per_unit;
    let form_px = select(vec2(radius_px), texel, TEXTURED);
    return QuadFragment(clip_from_px(px), local_px, half_size * view.px_per_unit, color, form_px);
}

// Makes one corner of a quad that was uploaded whole.
@vertex
fn instanced(
    @builtin(vertex_index) index: u32,
    @location(0) center: vec2<f32>,
    @location(1) half_size: vec2<f32>,
    @location(2) angle: f32,
    @location(3) color: vec4<f32>,
    @location(4) form: u32,
) -> QuadFragment {
    let local_px = corner_px(index, half_size);
    let rotated_px = local_px * cos(angle) + vec2(-local_px.y, local_px.x) * sin(angle);
    return quad_vertex(px_from_world(center) + rotated_px, local_px, half_size, color, form);
}

// Passes on one corner of a quad that the CPU has already placed.
@vertex
fn mesh(
    @builtin(vertex_index) index: u32,
    @location(0) position: vec2<f32>,
    @location(1) half_size: vec2<f32>,
    @location(2) color: vec4<f32>,
    @location(3) form: u32,
) -> QuadFragment {
    let local_px = corner_px(index, half_size);
    return quad_vertex(px_from_world(position), local_px, half_size, color, form);
}

// The share of the pixel at `local_px` that a rectangle with rounded corners covers.
fn rounded_coverage(local_px: vec2<f32>, half_px: vec2<f32>, wanted_radius_px: f32) -> f32 {
    let past_edges_px = abs(local_px) - half_px;
    // The share of the pixel covered along each axis, which holds for slivers too.
    let covered = min(saturate(0.5 - past_edges_px), half_px * 2.0);

    let radius_px = min(wanted_radius_px, min(half_px.x, half_px.y));
    let past_corner_px = length(max(past_edges_px + radius_px, vec2(0.0))) - radius_px;
    let corner_coverage = select(1.0, saturate(0.5 - past_corner_px), radius_px > 0.0);
    return min(covered.x * covered.y, corner_coverage);
}

@fragment
fn fill_quad(in: QuadFragment) -> @location(0) vec4<f32> {
    if OVERDRAW {
        return ONE_LAYER;
    }
    if TEXTURED {
        return in.color * texel_color(in.form_px + in.local_px);
    }

    let radius_px = in.form_px.x;
    if radius_px < 0.0 {
        // A glow fades evenly from its centre to its rim.
        return in.color * saturate(1.0 - length(in.local_px / in.half_px));
    }
    return in.color * rounded_coverage(in.local_px, in.half_px, radius_px);
}

// Triangles: the quads of the `painter` renderer, and the paths and images of every renderer.

struct TriangleFragment {
    @builtin(position) clip: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) color: vec4<f32>,
}

// Passes on a vertex that is already in pixels.
@vertex
fn painter(
    @location(0) px: vec2<f32>,
    @location(1) uv: vec2<f32>,
    @location(2) color: vec4<f32>,
) -> TriangleFragment {
    return TriangleFragment(clip_from_px(px), uv, color);
}

@fragment
fn fill_triangle(in: TriangleFragment) -> @location(0) vec4<f32> {
    if OVERDRAW {
        return ONE_LAYER;
    }

    // Stamps address texels; egui addresses its discs from 0 to 1.
    let texels_per_uv = select(vec2<f32>(textureDimensions(image)), vec2(1.0), TEXTURED);
    return in.color * texel_color(in.uv * texels_per_uv);
}
