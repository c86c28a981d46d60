// One distance field draws fill, corners, border and shadow. All lengths are device pixels.

struct Instance {
    @location(0) rect: vec4<f32>,
    @location(1) drawn: vec4<f32>,
    @location(2) drawn_in_clip_space: vec4<f32>,
    @location(3) radii: vec4<f32>,
    @location(4) border: vec4<f32>,
    @location(5) fill: vec4<f32>,
    @location(6) border_color: vec4<f32>,
    @location(7) blur: f32,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) from_center: vec2<f32>,
    @location(1) @interpolate(flat) half_size_and_blur: vec3<f32>,
    @location(2) @interpolate(flat) radii: vec4<f32>,
    @location(3) @interpolate(flat) border: vec4<f32>,
    @location(4) @interpolate(flat) fill: vec4<f32>,
    @location(5) @interpolate(flat) border_color: vec4<f32>,
}

fn premultiply(color: vec4<f32>) -> vec4<f32> {
    return vec4(color.rgb * color.a, color.a);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Instance) -> Fragment {
    let corner = vec2(f32(index & 1u), f32(index >> 1u));
    let half_size = quad.rect.zw / 2.0;
    return Fragment(
        vec4(mix(quad.drawn_in_clip_space.xy, quad.drawn_in_clip_space.zw, corner), 0.0, 1.0),
        quad.drawn.xy + corner * quad.drawn.zw - (quad.rect.xy + half_size),
        vec3(half_size, quad.blur),
        quad.radii,
        quad.border,
        premultiply(quad.fill),
        premultiply(quad.border_color),
    );
}

@fragment
fn fragment(quad: Fragment) -> @location(0) vec4<f32> {
    let point = quad.from_center;
    let half_size = quad.half_size_and_blur.xy;
    let blur = quad.half_size_and_blur.z;
    let radius = corner_radius(point, quad.radii);
    let outer = rounded_box(point, half_size, radius);
    if blur > 0.0 {
        return quad.fill * (1.0 - smoothstep(-blur, blur, outer));
    }

    // The border is (top, right, bottom, left); what it encloses is a second rounded box.
    let near = quad.border.wx;
    let far = quad.border.yz;
    let nearest = select(far, near, point < vec2(0.0));
    let inner_radius = max(radius - max(nearest.x, nearest.y), 0.0);
    let inner = rounded_box(point - (near - far) / 2.0, half_size - (near + far) / 2.0, inner_radius);
    let coverage = saturate(0.5 - outer);
    let border = quad.border_color * max(coverage - saturate(0.5 - inner), 0.0);
    return border + quad.fill * coverage * (1.0 - border.a);
}
