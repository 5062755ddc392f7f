//! Cutting large and bent polygons into triangles.

use glam::DVec3;
use softshade::*;

fn polygon(corners: &[[f32; 3]]) -> Mesh {
    Mesh::builder(corners).faces([Vec::from_iter(0..corners.len() as u32)]).build().unwrap()
}

#[test]
fn a_bent_face_keeps_every_corner() {
    let mut random = fastrand::Rng::with_seed(5);
    for count in (4..12).cycle().take(400) {
        let corners: Vec<[f32; 3]> = (0..count).map(|_| [(); 3].map(|()| random.f32())).collect();
        let mesh = polygon(&corners);
        let used: std::collections::HashSet<u32> = mesh.triangles().flat_map(|triangle| triangle.vertices).collect();
        assert_eq!((mesh.triangle_count(), used.len()), (count - 2, count), "{corners:?}");
    }
}

#[test]
fn a_flat_face_gains_no_triangle_outside_its_outline() {
    // A square with a spike of no width.
    let corners = [[0, 0], [4, 0], [4, 4], [2, 4], [2, 2], [2, 4], [0, 4], [1, 2]];
    assert_covers(&corners.map(|corner| corner.map(|part| part as f32)), "slit");
}

/// Counter-clockwise triangles whose areas sum to the outline's cannot overlap or spill.
#[track_caller]
fn assert_covers(outline: &[[f32; 2]], case: &str) {
    let point = |nth: usize| glam::Vec2::from(outline[nth % outline.len()]).as_dvec2().extend(0.0);
    let expected = (0..outline.len()).map(|nth| point(nth).cross(point(nth + 1))).sum::<DVec3>();
    let mesh = polygon(&outline.iter().map(|&[x, y]| [x, y, 0.0]).collect::<Vec<_>>());
    let areas = mesh.triangles().map(|triangle| {
        let [a, b, c] = triangle.vertices.map(|vertex| point(vertex as usize));
        (b - a).cross(c - a)
    });
    let (signed, unsigned) =
        areas.fold((0.0, 0.0), |(signed, unsigned), area| (signed + area.z, unsigned + area.z.abs()));
    assert!((signed / expected.z - 1.0).abs() < 1e-9 && (unsigned / expected.z.abs() - 1.0).abs() < 1e-6, "{case}");
}

#[test]
fn huge_concave_faces_are_covered_exactly() {
    const REPEATS: usize = 10_000;
    let along = |cell: &[[f32; 2]]| {
        let cells = (0..REPEATS).flat_map(|nth| cell.iter().map(move |&[x, y]| [x + 8.0 * nth as f32, y]));
        cells.chain([[8.0 * REPEATS as f32, 0.0], [8.0 * REPEATS as f32, 9.0], [-1.0, 9.0]]).collect::<Vec<_>>()
    };
    let comb = along(&[[0.0, 0.0], [0.0, -900.0], [4.0, -900.0], [4.0, 0.0], [4.0, 0.0], [6.0, 0.0]]);
    let keyholes = along(&[[2.0, 0.0], [2.0, 2.0], [2.0, 5.0], [5.0, 5.0], [5.0, 2.0], [2.0, 2.0], [2.0, 0.0]]);
    let polar = |angle: f32, radius: f32| [radius * angle.cos(), radius * angle.sin()];
    let arm = |offset: f32| (0..REPEATS).map(move |nth| polar(nth as f32 / 20.0, offset + nth as f32 / 20.0));
    let spiral = arm(13.0).chain(arm(10.0).rev()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let star = (0..2 * REPEATS).map(|nth| polar(nth as f32 * 3.1 / REPEATS as f32, 1.0 + random.f32())).collect();
    for (case, outline) in [("comb", comb), ("keyholes", keyholes), ("spiral", spiral), ("star", star)] {
        assert_covers(&outline, case);
        assert_covers(&outline.iter().map(|&[x, y]| [y, x]).collect::<Vec<_>>(), case);
    }
}

#[test]
fn a_huge_face_that_crosses_itself_still_gives_a_mesh() {
    let mut random = fastrand::Rng::with_seed(2);
    let corners: Vec<[f32; 3]> = (0..40_000).map(|_| [random.f32(), random.f32(), 0.0]).collect();
    assert_eq!(polygon(&corners).triangle_count(), corners.len() - 2);
}
