//! Frames of Gaussian splats at 1920×1080, with harmonics of degree 3.
//!
//! The capture is made up: a ground, and balls that stand on it, tiled with flat splats. As after training, most are small and
//! faint, and a few are needles or wide.

#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use criterion::{Criterion, criterion_group, criterion_main};
use glam::{DQuat, DVec3};
use softshade::*;

fn capture(count: usize) -> Vec<u8> {
    let names = "x y z rot_1 rot_2 rot_3 rot_0 scale_0 scale_1 scale_2 opacity f_dc_0 f_dc_1 f_dc_2"
        .split(' ')
        .map(String::from);
    let header: String = names
        .chain((0..45).map(|nth| format!("f_rest_{nth}")))
        .map(|name| format!("property float {name}\n"))
        .collect();
    let mut ply =
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{header}end_header\n").into_bytes();
    let mut random = fastrand::Rng::with_seed(1);
    let mut bell = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    let balls = [(); 40].map(|()| DVec3::new(1.5 * bell(), -0.4, 1.5 * bell()));
    let spacing = libm::log(10.0 / (count as f64).sqrt());
    for nth in 0..count {
        let (position, normal) = match DVec3::new(bell(), bell(), bell()) {
            way if nth % 3 == 0 => (way * DVec3::new(2.5, 0.005, 2.5), DVec3::Y),
            way => (balls[nth % 40] + way.normalize() * (0.4 + 0.005 * bell()), way.normalize()),
        };
        let turn = DQuat::from_rotation_arc(DVec3::Z, normal) * DQuat::from_xyzw(0.0, 0.0, bell(), bell()).normalize();
        let size = spacing + 0.6 * bell();
        let shape = [size + 0.6 * bell(), size + 0.6 * bell(), size - 2.0, 2.0 * bell() - 0.5];
        let color = (position * 3.0).to_array().map(libm::sin);
        let numbers =
            position.to_array().into_iter().chain(turn.to_array()).chain(shape).chain(color).chain([0.05 * bell(); 45]);
        ply.extend(numbers.flat_map(|number| (number as f32).to_le_bytes()));
    }
    ply
}

fn splats(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("splats");
    group.sample_size(10);
    for count in [250_000, 1_000_000, 4_000_000] {
        let mut scene = Loader::new().load_bytes("capture.ply", capture(count)).expect("it is sound").scene;
        // From within, so that splats fill the picture.
        (scene.size, scene.camera) = ([1920, 1080], Camera::look_at([0.0, -3.0, -5.0], [0.0; 3]));
        for level in [SimdLevel::Auto, SimdLevel::Avx2] {
            let Ok(mut renderer) = Renderer::with_simd(level) else { continue };
            group.bench_function(format!("{count}/{level}"), |bencher| bencher.iter(|| renderer.render(&scene)));
        }
    }
}

criterion_group!(benches, splats);
criterion_main!(benches);
