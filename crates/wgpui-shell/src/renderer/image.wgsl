// A texture in a rounded box. All lengths are device pixels, and the texture is premultiplied.

struct Instance {
    @location(0) rect: vec4<f32>,
    @location(1) placement: vec4<f32>,
    @location(2) drawn: vec4<f32>,
    @location(3) drawn_in_clip_space: vec4<f32>,
    @location(4) radii: vec4<f32>,
    @location(5) opacity: f32,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) from_center: vec2<f32>,
    @location(1) in_texture: vec2<f32>,
    @location(2) @interpolate(flat) half_size_and_opacity: vec3<f32>,
    @location(3) @interpolate(flat) radii: vec4<f32>,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Instance) -> Fragment {
    let corner = vec2(f32(index & 1u), f32(index >> 1u));
    let point = quad.drawn.xy + corner * quad.drawn.zw;
    let half_size = quad.rect.zw / 2.0;
    return Fragment(
        vec4(mix(quad.drawn_in_clip_space.xy, quad.drawn_in_clip_space.zw, corner), 0.0, 1.0),
        point - (quad.rect.xy + half_size),
        (point - quad.placement.xy) / quad.placement.zw,
        vec3(half_size, quad.opacity),
        quad.radii,
    );
}

@fragment
fn fragment(quad: Fragment) -> @location(0) vec4<f32> {
    let point = quad.from_center;
    let outside = rounded_box(point, quad.half_size_and_opacity.xy, corner_radius(point, quad.radii));
    let coverage = saturate(0.5 - outside) * quad.half_size_and_opacity.z;
    return textureSample(picture, picture_sampler, quad.in_texture) * coverage;
}
