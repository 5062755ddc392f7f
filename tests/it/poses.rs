//! Many poses in one call.

use softshade::*;

use crate::support::*;

#[test]
fn poses_side_by_side_have_the_bytes_of_a_loop() {
    let pose = |nth: usize, scene: &mut Scene| {
        let turn = Transform::IDENTITY.rotated([0.0, 25.0 * nth as f64, 0.0]);
        scene.objects[0].transform = turn.translated([0.0, 0.1 * nth as f64, 0.0]);
        Ok(())
    };
    for name in ["shadows-spot", "clay", "glass", "section", "scalars"] {
        let scene = Scene { size: [48, 32], ..gallery(name) };
        let looped = Vec::from_iter((0..5).flat_map(|nth| {
            let mut posed = scene.clone();
            pose(nth, &mut posed).unwrap();
            render(&posed).into_pixels()
        }));
        for threads in [1, 3] {
            let (mut together, views) = (vec![[0; 4]; looped.len()], vec![scene.view(); 5]);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Renderer::new().render_poses(&scene, &views, [Buffer::color(&mut together)], &pose))
                .unwrap();
            assert!(together == looped, "{name} on {threads} threads");
        }
    }
}
