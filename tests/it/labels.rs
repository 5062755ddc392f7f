//! Hidden objects, and the outputs `labels`, `range` and `amodal`.

use softshade::*;

use crate::support::*;

#[test]
fn labels_range_and_amodal_have_their_values_on_paper() {
    let strip = |left, right, z, label| Object { label, ..Object::new(rectangle([left, -1.0], [right, 1.0], z)) };
    let hidden = Object { visible: false, ..strip(-2.0, 2.0, 3.0, 9) };
    let scene = flat_view([4, 1], [hidden, strip(-2.0, 0.0, 1.0, 7), strip(-1.0, 1.0, 0.0, 0)]);
    let (mut ids, mut labels, mut ranges, mut amodal) = ([9; 4], [9; 4], [9.0; 4], [9; 12]);
    let buffers =
        [Buffer::ids(&mut ids), Buffer::labels(&mut labels), Buffer::range(&mut ranges), Buffer::amodal(&mut amodal)];
    Renderer::new().render_views(&scene, &[scene.view()], buffers).unwrap();
    assert_eq!((ids, labels), ([2, 2, 3, 0], [7, 7, 0, 0]));
    assert!(
        ranges.iter().zip([9.0, 9.0, 10.0, 0.0]).all(|(range, expected)| (range - expected).abs() < 1e-4),
        "{ranges:?}"
    );
    assert_eq!(amodal, [0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0]);
}

#[test]
fn a_hidden_object_casts_no_shadow() {
    let mut scene = gallery("shadows-spot");
    scene.objects[1].visible = false;
    let hidden = render(&scene);
    scene.objects.remove(1);
    assert_eq!(count_differences(&hidden, &render(&scene), 8), 0);
}
