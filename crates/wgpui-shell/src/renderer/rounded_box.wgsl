// The distance from a box around the origin. It is negative inside.
fn rounded_box(point: vec2<f32>, half_size: vec2<f32>, radius: f32) -> f32 {
    let past = abs(point) - half_size + radius;
    return length(max(past, vec2(0.0))) + min(max(past.x, past.y), 0.0) - radius;
}

// The radius of the corner that `point` is nearest to. `radii` go clockwise from the top left.
fn corner_radius(point: vec2<f32>, radii: vec4<f32>) -> f32 {
    let side = select(radii.yz, radii.xw, point.x < 0.0);
    return select(side.y, side.x, point.y < 0.0);
}
