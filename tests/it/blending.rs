//! Deep stacks of blended surfaces.

use softshade::*;

use crate::random_scenes::assert_same_everywhere;
use crate::support::*;

fn veil(color: [f32; 3], opacity: f32) -> Material {
    let mut material = glowing(color);
    material.opacity = opacity;
    material
}

#[test]
fn a_tile_with_more_layers_than_it_can_hold_is_right_in_every_part() {
    // Red ones in front of blue ones, each listed back to front.
    let pane = |nth: u16| {
        let color = if nth < 150 { [0.0, 0.0, 1.0] } else { [1.0, 0.0, 0.0] };
        Object::new(rectangle([-50.0; 2], [50.0; 2], f32::from(nth) / 100.0)).with_material(veil(color, 0.005))
    };
    let mut scene = flat_view([70, 66], (0..300).map(pane));
    scene.samples = 4;
    let through = 0.995_f64.powi(150);
    render(&scene)
        .pixels()
        .iter()
        .for_each(|&pixel| assert_pixel(pixel, [1.0 - through, 0.0, through * (1.0 - through)]));
}

#[test]
fn crossing_and_coincident_layers_give_the_same_bytes_everywhere() {
    let pane = |nth: u16| {
        let turn = f64::from(nth / 2) * 7.0;
        Object::new(Shape::Plane.mesh())
            .with_material(veil([f32::from(nth % 3) / 2.0, f32::from(nth % 2), 0.5], 0.1))
            .with_transform(Transform::IDENTITY.rotated([turn, 0.0, 3.0 * turn]))
    };
    let mut scene = Scene::new((0..60).map(pane));
    scene.size = [72, 40];
    assert_same_everywhere(&scene);
}

#[test]
fn blending_past_the_limit_is_refused_and_many_small_layers_are_not() {
    let stack = |half_side: f32| {
        let pane = Object::new(rectangle([-half_side; 2], [half_side; 2], 0.0)).with_material(veil([1.0; 3], 0.5));
        flat_view([256, 256], vec![pane; 5000])
    };
    assert_mentions(&Renderer::new().render(&stack(200.0)).unwrap_err().to_string(), &["1024 times", "cutout"]);
    assert_eq!(middle(&render(&stack(2.0))), [255; 4]);
    // Data sees only the nearest.
    assert_eq!(Renderer::new().ids(&flat_view([8, 8], stack(200.0).objects)), [1; 64]);
}
