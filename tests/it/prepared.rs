//! What a renderer keeps of one scene never shows in the picture of the next.

use softshade::*;

use crate::support::*;

type Change = (&'static str, fn(&mut Scene));

/// Each list names every field, so that a new one does not compile until it has a change.
macro_rules! changes {
    ($type:ident besides [$($other:ident),*] { $($field:ident: $change:expr,)* }) => {{
        let _ = |$type { $($other: _,)* $($field: _),* }: $type| ();
        let changes: Vec<Change> = vec![$((stringify!($field), $change)),*];
        changes
    }};
}

const BALL: usize = 0;
const SLAB: usize = 1;
const STROKES: usize = 2;

/// A ball over a slab, with a line and points beside it, under a lamp that casts shadows.
fn still_life() -> Scene {
    let ball = Object::new(Shape::Sphere.mesh_with_segments([8, 4]).unwrap());
    let slab = Transform::IDENTITY.scaled([2.0, 0.1, 2.0]).translated([0.0, -1.3, 0.0]);
    let ends = [[1.2, -1.0, 1.0], [-1.0, -1.0, 1.2], [0.5, -1.0, 1.4], [1.4, -1.0, 0.0]];
    let strokes = Mesh::builder(&ends).faces([&[0, 1][..], &[2], &[3]]).build().unwrap();
    Scene {
        size: [64, 48],
        lights: vec![Light::ambient().with_intensity(0.3), Light::directional([-1.0, -2.0, 0.5]).with_intensity(0.5)],
        shadows: true,
        ..Scene::new([ball, Object::new(Shape::Cube.mesh()).with_transform(slab), Object::new(strokes)])
    }
}

fn mirror() -> std::sync::Arc<Material> {
    Material { reflectance: 0.5, ..Material::studio() }.into()
}

/// Makes the changes one after another. Each must show.
fn assert_followed(mut scene: Scene, changes: Vec<Change>) {
    let mut kept = Renderer::new();
    let mut last = kept.render(&scene).unwrap();
    for (field, change) in changes {
        change(&mut scene);
        let picture = kept.render(&scene).unwrap();
        assert!(picture == render(&scene), "{field} is stale");
        assert!(picture != last, "{field} does not show");
        last = picture;
    }
}

#[test]
fn a_renderer_follows_each_field_of_a_scene() {
    let changes = changes!(Scene besides [tangent_edges] {
        size: |scene| scene.size = [300, 40],
        objects: |scene| scene.objects[BALL].color_by = Some(ColorBy::Y),
        color_scale: |scene| scene.color_scale.colormap = Colormap::Magma,
        time: |scene| {
            let shader = Some(Shader::fragment(|stage| stage.uniform("time", 1)));
            (scene.objects[STROKES].materials[0], scene.time) = (Material { shader, ..Material::default() }.into(), 0.5);
        },
        samples: |scene| scene.samples = 1,
        background: |scene| scene.background = Color::WHITE.into(),
        key_light: |scene| scene.key_light = [40.0, 0.0],
        shadows: |scene| (scene.shadows, scene.key_light) = (false, [0.0; 2]),
        eye_dome: |scene| (scene.eye_dome, scene.shadows) = (true, true),
        edges: |scene| scene.edges = true,
        edge_width: |scene| scene.edge_width = 0.5,
        edge_color: |scene| scene.edge_color = Color::srgb(255, 0, 0),
        hidden_lines: |scene| scene.hidden_lines = true,
        wireframe_width: |scene| (scene.aids.wireframe, scene.wireframe_width) = (true, 2.0),
        wireframe_color: |scene| scene.wireframe_color = Color::WHITE,
        exposure: |scene| scene.exposure = 0.5,
        tone_map: |scene| scene.tone_map = ToneMap::Aces,
        lights: |scene| scene.lights.clear(),
        fixed_rig: |scene| (scene.fixed_rig, scene.camera.azimuth) = (true, Some(70.0)),
        rig: |scene| scene.rig = LightRig::Cad,
        aids: |scene| scene.aids.normals = true,
        occlusion: |scene| scene.occlusion = true,
        bounce: |scene| scene.bounce = true,
        supersample: |scene| scene.supersample = Some(2),
        pbr: |scene| scene.pbr = true,
        environment: |scene| scene.environment = Some(Environment::studio()),
        section: |scene| scene.section = Some("x=0.2".parse().unwrap()),
        ground: |scene| (scene.ground, scene.occlusion) = (true, false),
        ground_level: |scene| scene.ground_level = Some(-1.8),
        vignette: |scene| scene.vignette = true,
        up: |scene| scene.up = [0.0, 1.0, 0.3],
        camera: |scene| scene.camera.frame = Framing::Subject,
        fixed_function: |scene| (scene.fixed_function, scene.lights) = (true, vec![Light::point([0.0, 3.0, 1.0])]),
        fog: |scene| scene.fog = Some([0.0, 20.0]),
        fog_color: |scene| scene.fog_color = Color::srgb(255, 0, 0),
        sheet: |scene| (scene.sheet, scene.size) = (true, [160, 120]),
        unit: |scene| scene.unit = Some(Unit::Inch),
    });
    let mut scene = still_life();
    // So that framing matters.
    scene.objects.push(
        Object::new(Shape::Cube.mesh())
            .with_transform(Transform::IDENTITY.scaled([0.01; 3]).translated([-9.0, 0.0, 0.0])),
    );
    scene.camera.frame = Framing::All;
    assert_followed(scene, changes);
}

#[test]
fn a_renderer_follows_each_field_of_an_object() {
    let changes = changes!(Object besides [name, variants, label] {
        transform: |scene| scene.objects[BALL].transform = Transform::IDENTITY.translated([0.2, 0.0, 0.0]),
        normals: |scene| scene.objects[BALL].normals.crease_angle = Some(1.0),
        shading: |scene| scene.objects[BALL].shading = Shading::Flat,
        materials: |scene| scene.objects[BALL].materials = vec![Material { opacity: 0.3, ..Material::studio() }.into()],
        cull: |scene| scene.objects[BALL].cull = Cull::Back,
        color_by: |scene| scene.objects[BALL].color_by = Some(ColorBy::X),
        mesh: |scene| scene.objects[BALL].mesh = Shape::Cube.mesh(),
        line_width: |scene| scene.objects[STROKES].line_width = 6.0,
        point_size: |scene| scene.objects[STROKES].point_size = PointSize::Pixels(12.0),
        round_points: |scene| scene.objects[STROKES].round_points = true,
        eye_dome: |scene| scene.objects[STROKES].eye_dome = true,
        casts_shadow: |scene| (scene.objects[BALL].casts_shadow, scene.objects[SLAB].materials) = (false, vec![mirror()]),
        casts_reflection: |scene| scene.objects[BALL].casts_reflection = false,
        visible: |scene| scene.objects[SLAB].visible = false,
        framed: |scene| scene.objects[SLAB].framed = false,
    });
    let mut scene = Scene { occlusion: true, section: Some("y=0.5".parse().unwrap()), ..still_life() };
    scene.aids.normals = true;
    assert_followed(scene, changes);
}

#[test]
fn shadow_maps_that_are_kept_serve_any_camera() {
    let changes: Vec<Change> = vec![
        ("zoom", |scene| scene.camera.zoom = 6.0),
        ("azimuth", |scene| (scene.camera.azimuth, scene.camera.zoom) = (Some(200.0), 1.0)),
        ("light", |scene| scene.lights[1] = Light::point([0.0, 3.0, 1.0])),
        ("elevation", |scene| scene.camera.elevation = Some(80.0)),
    ];
    assert_followed(still_life(), changes);
}
