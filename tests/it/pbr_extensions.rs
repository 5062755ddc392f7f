//! Thin films, brushed metal, dispersion and diffuse transmission.

use std::f64::consts::PI;

use softshade::*;

use crate::support::*;

/// Head on, with a lamp that shines along a direction.
fn seen(material: Material, light: Light) -> [f64; 3] {
    let mut scene = flat_view([3, 3], [Object::new(rectangle([-9.0; 2], [9.0; 2], 0.0)).with_material(material)]);
    scene.lights = vec![light];
    let [red, green, blue, _] = Renderer::new().data::<[f32; 4]>(&scene, Output::Radiance)[4];
    [red, green, blue].map(f64::from)
}

#[test]
fn a_quarter_wave_coating_mirrors_no_green_and_a_half_wave_one_is_as_if_absent() {
    let (ior, black) = (1.5_f32.sqrt(), Material::pbr(Color::BLACK, 0.0, 0.1));
    let coated = |waves: f32| {
        let film = Material {
            iridescence: 1.0,
            iridescence_ior: ior,
            iridescence_thickness: [waves * 545.0 / ior; 2],
            ..black.clone()
        };
        seen(film, Light::ambient())[1]
    };
    assert!(coated(0.25) < 0.002, "{}", coated(0.25));
    assert!((coated(0.5) - 0.04).abs() < 0.004, "{}", coated(0.5));
    assert_eq!(coated(0.0), seen(black.clone(), Light::ambient())[1]);
}

#[test]
fn brushed_metal_follows_the_anisotropic_ggx_lobe() {
    let (roughness, strength, slant) = (0.4_f64, 0.7_f64, 0.5_f64);
    let across = roughness * roughness;
    let along = across + (1.0 - across) * strength * strength;
    // The half vector leans along the axis whose α this is.
    let expected = |alpha: f64| {
        let ggx = ((slant / 2.0).sin() / alpha).powi(2) + (slant / 2.0).cos().powi(2);
        let visibility = 0.5 / (slant.cos() + (alpha * slant.sin()).hypot(slant.cos()));
        PI * slant.cos() * visibility / (PI * along * across * ggx * ggx)
    };
    let mut tilted = Picture::new([1, 1]).unwrap();
    tilted.pixels_mut()[0] = [128, 255, 255, 255];
    let metal = Material { anisotropy: strength as f32, ..Material::pbr(Color::WHITE, 1.0, roughness as f32) };
    for (material, alpha) in [
        (metal.clone(), along),
        (Material { anisotropy_rotation: 90.0, ..metal.clone() }, across),
        (Material { anisotropy_map: Some(Texture::new(tilted)), ..metal }, across),
    ] {
        let found = seen(material, Light::directional([-slant.sin(), 0.0, -slant.cos()]))[0];
        assert!((found / expected(alpha) - 1.0).abs() < 0.01, "{found} is not {}", expected(alpha));
    }
}

#[test]
fn a_lampshade_shows_the_light_behind_it_in_its_own_colour() {
    let shade = Material {
        diffuse_transmission: 0.25,
        diffuse_transmission_color: Color::linear(1.0, 0.5, 0.0),
        specular_weight: 0.0,
        ..Material::pbr([0.8; 3], 0.0, 1.0)
    };
    for (way, expected) in [(1.0, [0.25, 0.125, 0.0]), (-1.0, [0.6; 3])] {
        let found = seen(shade.clone(), Light::directional([0.0, 0.0, way]));
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3), "{found:?}");
    }
}

#[test]
fn a_prism_bends_blue_more_than_red() {
    let glass =
        Material { transmission: 1.0, thickness: 60.0, dispersion: 12.0, ..Material::pbr(Color::WHITE, 0.0, 0.0) };
    let face = Object::new(rectangle([-90.0; 2], [90.0; 2], 0.0))
        .with_transform(Transform::IDENTITY.rotated([0.0, 45.0, 0.0]).translated([0.0, 0.0, -80.0]));
    let wall = Object::new(rectangle([0.0, -9.0], [99.0, 9.0], -200.0)).with_material(glowing([0.8; 3]));
    let mut scene = flat_view([64, 4], [face.with_material(glass), wall]);
    scene.lights = vec![Light::ambient().with_intensity(0.0)];
    let picture = render(&scene);
    for (part, ior) in [1.35, 1.5, 1.65].into_iter().enumerate() {
        let shift = 60.0 * (PI / 4.0 - (0.5_f64.sqrt() / ior).asin()).sin();
        let edge = (0..64).filter(|&x| picture.pixel(x, 2)[part] < 160).count() as f64;
        assert!((edge - 32.0 - shift).abs() < 0.8, "{edge} for a shift of {shift}");
    }
}

#[test]
fn a_gltf_and_a_scene_file_give_the_same_four_with_the_same_bytes_everywhere() {
    let extensions = r#""KHR_materials_iridescence": {"iridescenceFactor": 0.5, "iridescenceIor": 1.7, "iridescenceThicknessMinimum": 50},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 3.14159265},
        "KHR_materials_dispersion": {"dispersion": 2},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25, "diffuseTransmissionColorFactor": [1, 0.5, 0]}"#;
    let gltf = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}], "materials": [{{"extensions": {{{extensions}}}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"uri": "a.bin", "byteLength": 36}}]}}"#
    );
    let keys =
        "[material.m]\niridescence = 0.5\niridescence_ior = 1.7\niridescence_thickness = [50, 400]\nanisotropy = 0.5
        anisotropy_rotation = 180\ndispersion = 2\ndiffuse_transmission = 0.25\ndiffuse_transmission_color = [1, 0.5, 0]
        [[object]]\nshape = 'torus'\nmaterial = 'm'";
    let corners: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let folder = Folder::new().with("a.gltf", gltf).with("a.bin", bytemuck::bytes_of(&corners)).with("a.toml", keys);
    let [read, typed] = ["a.gltf", "a.toml"].map(|name| folder.load(name));
    assert!(read.warnings.is_empty());
    let (own, other) = (read.scene.objects[0].materials.last().unwrap(), &typed.scene.objects[0].materials[0]);
    let keys = |it: &Material| {
        let numbers = [
            it.iridescence,
            it.iridescence_ior,
            it.anisotropy,
            it.anisotropy_rotation,
            it.dispersion,
            it.diffuse_transmission,
        ];
        (numbers, it.iridescence_thickness, it.diffuse_transmission_color, it.reflection)
    };
    assert_eq!(keys(own), keys(other));
    assert_same_everywhere(&Scene { size: [90, 60], shadows: true, occlusion: true, ..typed.scene });
}
