//! Users' own shaders among the rest of a scene.

use softshade::*;

use crate::formats::from_bytes;
use crate::support::*;

fn shaded(fragment: &str, vertex: Option<&str>) -> Material {
    Material {
        shader: Some(fragment_shader("own.frag", fragment).unwrap()),
        vertex_shader: vertex.map(|source| vertex_shader("own.vert", source).unwrap()),
        ..Material::default()
    }
}

/// A vertex shader that changes `p`, in the world.
fn moving(statement: &str) -> Shader {
    let head = "uniform mat4 model, view, projection; uniform float time; in vec3 position;";
    let main = format!("vec4 p = model * vec4(position, 1); {statement} gl_Position = projection * view * p;");
    vertex_shader("own.vert", &format!("{head} void main() {{ {main} }}")).unwrap()
}

fn square(material: Material) -> Object {
    Object::new(rectangle([-8.0; 2], [8.0; 2], 0.0)).with_material(material)
}

#[test]
fn the_four_glsl_files_match_the_built_in_modes() {
    let mut own = gallery("shaders");
    own.objects.truncate(4);
    let mut built_in = own.clone();
    built_in.lights = vec![Light::ambient().with_intensity(0.1), Light::directional([0.48, -0.6, -0.64])];
    for (object, mode) in
        built_in.objects.iter_mut().zip([Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative])
    {
        object.materials = vec![Material::matte([0.7, 0.35, 0.2]).with_highlight([0.5; 3], 30.0).into()];
        object.shading = mode;
    }
    (own.samples, built_in.samples) = (1, 1);
    assert_eq!(count_differences(&render(&own), &render(&built_in), 2), 0);
}

#[test]
fn shaders_give_the_same_bytes_everywhere() {
    assert_same_everywhere(&gallery("shaders"));
    let wild = "in vec2 uv; uniform sampler2D map; void main() { vec2 p = 1e3 * uv - 300.0;
        if (fract(9.0 * uv.x) < 0.2) discard;
        gl_FragColor = fract(vec4(43758.5 * sin(p.x), pow(p.y, 1.7), float(int(exp(p.x))) / 7.0, 0.7) + texture(map, p / 99.0)); }";
    let mut material = shaded(wild, None);
    material.uniforms.insert("map".into(), Texture::new(Picture::open("scenes/checks.png").unwrap()).into());
    assert_same_everywhere(&Scene {
        size: [150, 100],
        ..Scene::new([Object::new(Shape::Torus.mesh()).with_material(material)])
    });
}

#[test]
fn levels_are_shown_as_written_and_samplers_give_them_as_stored() {
    let mut picture = Picture::new([2, 2]).unwrap();
    picture.pixels_mut().copy_from_slice(&[[10, 20, 30, 255], [200, 0, 0, 255], [0, 77, 0, 255], [0, 0, 130, 255]]);
    for lookup in ["texelFetch(map, ivec2(2.0 * uv), 0)", "texture(map, floor(2.0 * uv) / 2.0 + 1.25, -9.0)"] {
        let mut material =
            shaded(&format!("uniform sampler2D map; in vec2 uv; void main() {{ gl_FragColor = {lookup}; }}"), None);
        material.uniforms.insert("map".into(), Texture::new(picture.clone()).into());
        let scene = Scene { exposure: 2.0, tone_map: ToneMap::Aces, ..flat_view([16, 16], [square(material)]) };
        assert_eq!(
            [[2, 2], [13, 2], [2, 13], [13, 13]].map(|[x, y]| render(&scene).pixel(x, y)),
            picture.pixels(),
            "{lookup}"
        );
    }
}

#[test]
fn what_is_discarded_is_gone_from_data_too_and_alpha_blends() {
    let holed = shaded("in vec2 uv; void main() { if (uv.x < 0.5) discard; gl_FragColor = vec4(1, 0, 0, 1); }", None);
    let behind = Object::new(rectangle([-8.0; 2], [8.0; 2], -1.0))
        .with_material(shaded("void main() { gl_FragColor = vec4(0, 0, 1, 1); }", None));
    let mut scene = flat_view([16, 16], [square(holed), behind]);
    assert_eq!([3, 12].map(|x| render(&scene).pixel(x, 8)), [[0, 0, 255, 255], [255, 0, 0, 255]]);
    assert_eq!([3, 12].map(|x| Renderer::new().ids(&scene)[x]), [2, 1]);
    scene.objects[0] = square(shaded("void main() { gl_FragColor = vec4(1, 0, 0, 0.2); }", None));
    assert_eq!(middle(&render(&scene)), [51, 0, 204, 255]);
}

#[test]
fn a_vertex_shader_moves_the_geometry_for_data_picking_and_shadows() {
    let floor = Object::new(Shape::Plane.mesh())
        .with_transform(Transform::IDENTITY.scaled([4.0; 3]).translated([0.0, -1.5, 0.0]));
    let ball = Object::new(Shape::Sphere.mesh());
    let mut placed = Scene { size: [96, 72], shadows: true, ..Scene::new([ball.clone(), floor]) };
    placed.camera = Camera::look_at([0.0, 4.0, 8.0], [0.0; 3]);
    placed.lights = vec![Light::directional([0.4, -1.0, 0.0])];
    // It comes from far outside the view.
    let mut moved = placed.clone();
    let material =
        Material { vertex_shader: Some(moving("p.x -= 100.0 * time;")), ..Material::clone(&ball.materials[0]) };
    moved.objects[0] = ball.with_material(material).with_transform(Transform::IDENTITY.translated([50.0, 0.0, 0.0]));
    let mut renderer = Renderer::new();
    assert!(!renderer.ids(&moved).contains(&1));
    moved.time = 0.5;
    let depths = [&moved, &placed].map(|scene| renderer.depths(scene));
    assert!(depths[0].iter().zip(&depths[1]).filter(|(a, b)| (*a - *b).abs() > 1e-2).count() < 4);
    assert!(count_differences(&renderer.render(&moved).unwrap(), &render(&placed), 6) < 20);
    assert_eq!(renderer.pick(&moved, [48, 36]).unwrap().unwrap().object, 0);
}

#[test]
fn varyings_are_smooth_flat_or_without_perspective() {
    let vertex = "uniform mat4 model, view, projection; in vec3 position; noperspective out float across; flat out int id; out float w;
        void main() { gl_Position = projection * view * model * vec4(position, 1); across = gl_Position.x / gl_Position.w;
            w = gl_Position.w; id = 77; }";
    let fragment = "noperspective in float across; flat in int id; in float w; uniform vec2 resolution; void main() {
        bool is_right = abs(across - (2.0 * gl_FragCoord.x / resolution.x - 1.0)) < 1e-3 && abs(w * gl_FragCoord.w - 1.0) < 1e-3;
        gl_FragColor = vec4(is_right, float(id) / 255.0, gl_FrontFacing, 1); }";
    let mut scene = flat_view([40, 30], [square(shaded(fragment, Some(vertex)))]);
    for (z, is_front) in [(6.0, 255), (-6.0, 0)] {
        scene.camera = Camera::look_at([3.0, 1.0, z], [0.0; 3]);
        assert!(render(&scene).pixels().iter().all(|&pixel| pixel == [255, 77, is_front, 255]));
    }
}

#[test]
fn a_shader_follows_a_lens() {
    let material =
        shaded("in vec3 world_position; void main() { gl_FragColor = vec4(world_position / 16.0 + 0.5, 1); }", None);
    let mut scene = flat_view([64, 48], [square(material)]);
    scene.camera = Camera {
        lens: Lens::Fisheye,
        projection: Projection::Perspective { fov: 120.0 },
        ..Camera::look_at([0.0, 0.0, 2.0], [0.0; 3])
    };
    let (picture, positions) = (render(&scene), Renderer::new().data::<[f32; 3]>(&scene, Output::Positions));
    let error = |nth: usize| (f32::from(picture.pixels()[nth][0]) - 255.0 * (positions[nth][0] / 16.0 + 0.5)).abs();
    assert!((12..52).all(|x| error(24 * 64 + x) < 2.0));
}

#[test]
fn a_closure_gives_the_bytes_of_the_same_glsl() {
    let glsl = "in vec3 eye_normal; uniform vec3 tint; void main() { gl_FragColor = vec4(tint * sin(9.0 * eye_normal.y), 1); }";
    let closure =
        Shader::fragment(|stage| stage.uniform("tint", 3) * (stage.input("eye_normal", 3).part(1) * 9.0).sin());
    let [a, b] = [fragment_shader("a", glsl).unwrap(), closure].map(|shader| {
        let uniforms = [("tint".into(), [1.0, 0.5, 0.2].into())].into();
        let ball = Object::new(Shape::Sphere.mesh()).with_material(Material {
            shader: Some(shader),
            uniforms,
            ..Material::default()
        });
        render(&Scene { size: [64, 48], ..Scene::new([ball]) })
    });
    assert!(a == b && a.pixels().iter().any(|pixel| pixel[0] > 250 && pixel[1] < 130));
}

#[test]
fn settings_give_shaders_uniforms_and_the_time() {
    let source = "struct Lamp { vec2 color; }; uniform Lamp lamps[2]; uniform float time; uniform mat2 m;
        void main() { gl_FragColor = vec4(lamps[1].color.y, m[1][0], time, 1); }";
    let scene = "[material.m]\nshader = 'a.frag'\n[material.m.uniforms]\nlamps = [{color = [0, 0]}, {color = [0, 0.2]}]\n[[object]]\nshape = 'sphere'\nmaterial = 'm'";
    let folder = Folder::new().with("a.frag", source).with("s.toml", scene);
    let mut loaded = folder.load("s.toml");
    loaded
        .apply(
            Settings::new()
                .parse("uniforms", "m=0,0.4,0,0")
                .unwrap()
                .set("time", 0.6)
                .unwrap()
                .set("size", 32)
                .unwrap(),
        )
        .unwrap();
    assert_eq!(middle(&render(&loaded.scene)), [51, 102, 153, 255]);
    let playback = Playback::of_frames(&loaded, 6).unwrap();
    assert_eq!(middle(&render(&playback.scene(5).unwrap()))[2], 204);

    let refusal =
        |text| loaded.clone().apply(Settings::new().parse("uniforms", text).unwrap()).unwrap_err().to_string();
    assert_mentions(&refusal("tiem=1"), &["`tiem`", "`time`"]);
    assert_mentions(&refusal("m=1,2,3"), &["uniforms.m", "4"]);
    let folder = folder.with("a.frag", "in vec3 vNormal; void main() { gl_FragColor.rgb = vNormal; }");
    assert_mentions(&folder.refusal("s.toml"), &["s.toml:2", "`vNormal`", "eye_normal"]);
}

#[test]
fn a_shader_file_alone_fills_the_picture() {
    let toy = "\u{feff}void mainImage(out vec4 c, vec2 at) {\r\n c = vec4(at / iResolution.xy, 0, 0); }\r\n";
    let mut scene = Folder::new().with("toy.frag", toy).load("toy.frag").scene;
    scene.size = [51, 17];
    let picture = render(&scene);
    for (x, y) in (0..51).flat_map(|x| (0..17).map(move |y| (x, y))) {
        let [red, green, _, alpha] = picture.pixel(x, y).map(u32::from);
        assert!(red.abs_diff(5 * x + 2) <= 1 && green.abs_diff(15 * (16 - y) + 7) <= 1 && alpha == 255, "at {x}, {y}");
    }
}

#[test]
fn a_point_without_a_normal_faces_the_viewer() {
    let mut point = from_bytes("m.xyz", "0 0 0").scene.objects.remove(0);
    for name in ["eye_normal", "world_normal"] {
        let source = format!("in vec3 {name}; void main() {{ gl_FragColor = vec4({name}, 1); }}");
        point = point.with_material(shaded(&source, None));
        assert_eq!(middle(&render(&flat_view([9, 9], [point.clone()]))), [0, 0, 255, 255]);
    }
}
