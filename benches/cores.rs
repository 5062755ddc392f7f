//! The speed-up to expect on many cores, estimated from one thread's time for each job and each serial stretch.

#![allow(missing_docs, reason = "it is a program")]

use softshade::*;
use softshade_core::parallel::Trace;

/// A hundred textured, shadowed tori on a grid: 230,000 triangles.
fn scene(size: [u32; 2]) -> Scene {
    let checks =
        (0..1 << 20).map(|nth: u32| if (nth >> 5 ^ nth >> 15) & 1 == 0 { [200, 60, 40, 255] } else { [255; 4] });
    let texture = Texture::new(Picture::from_pixels([1024; 2], Vec::from_iter(checks)).unwrap());
    let material = Material { texture: Some(texture), reflection: Reflection::Pbr, ..Material::default() };
    let torus = Object::new(Shape::Torus.mesh_with_segments([48, 24]).unwrap()).with_material(material);
    let place = |nth: u32| Transform::IDENTITY.translated([2.5 * f64::from(nth % 10), 0.0, 2.5 * f64::from(nth / 10)]);
    let objects = Vec::from_iter((0..100).map(|nth| torus.clone().with_transform(place(nth))));
    Scene { size, shadows: true, ..Scene::new(objects) }
}

fn report(name: &str, mut work: impl FnMut()) {
    // The least of several, since a stall in one job would pass for a long job.
    let mut best = |threads: usize| {
        let traces = Vec::from_iter((0..15).map(|_| Trace::record(threads, &mut work)));
        let least = |seconds: &dyn Fn(&Trace) -> f64| 1e3 * traces.iter().map(seconds).fold(f64::MAX, f64::min);
        (least(&|trace| trace.seconds_on(threads)), least(&Trace::serial_seconds))
    };
    let (alone, _) = best(1);
    print!("{name}: {alone:.1} ms on one core");
    for threads in [2, 16, 64] {
        let (time, serial) = best(threads);
        print!("; {:.1} times on {threads}, with {serial:.2} ms serial", alone / time);
    }
    println!();
}

fn main() {
    // Unoptimised, as `cargo test --benches` runs it, the times would mean nothing.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let (large, mut renderer) = (scene([1920, 1080]), Renderer::new());
    let mut picture = Picture::new(large.size).unwrap();
    report("A 1920x1080 frame", || renderer.render_into(&large, picture.canvas()).unwrap());
    report("Its PNG", || picture.write(PictureFormat::Png, std::io::sink()).unwrap());

    let small = scene([128, 128]);
    let (views, mut pixels) = (small.turntable_views(128).unwrap(), vec![[0; 4]; 128 * 128 * 128]);
    report("128 views of 128x128", || renderer.render_views(&small, &views, [Buffer::color(&mut pixels)]).unwrap());
}
