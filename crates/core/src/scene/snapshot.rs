//! A scene as bytes. A new field or variant must be listed here before the crate compiles.

use glam::{DAffine3, Vec3};

use super::texture::Image;
use super::{
    Aids, Background, Camera, Cull, Emitter, Falloff, Filter, Filters, FixedFunctionTerms, Framing, Lens, Light,
    LightRig, Mapping, Material, Object, PointSize, Projection, Reflection, Scene, Shading, ShadowFrustum, Texture,
    ToneMap, Transform, Transparency, Uniform, Unit, Variant, Variants, Wrap,
};
use crate::environment::Environment;
use crate::error::Result;
use crate::mesh::{NormalOptions, Weighting};
use crate::picture::{Color, Picture};
use crate::snapshot::{self, Reader, Snapshot, Writer, damaged, snapshot};

impl Scene {
    /// All of the scene with its meshes and textures, for handing to another process. What objects share is
    /// written once, and stays shared. Only the same version of softshade reads it.
    ///
    /// ```
    /// use softshade::{Renderer, Scene};
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// let scene = softshade::load("scenes/torus.toml")?.scene;
    /// let copy = Scene::from_bytes(&scene.to_bytes())?;
    /// assert_eq!(Renderer::new().render(&copy)?, Renderer::new().render(&scene)?);
    /// # Ok::<(), softshade::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        snapshot::to_bytes("scene", self)
    }

    /// A scene that draws exactly like the one that gave [these bytes](Self::to_bytes).
    ///
    /// # Errors
    /// If they are from another version, cut short, or not those of a [valid](Self::validate) scene.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let scene: Self = snapshot::from_bytes("scene", bytes)?;
        scene.validate().map(|()| scene)
    }
}

snapshot!(struct Scene {
    size, samples, sheet, background, camera, lights, key_light, shadows, objects, aids,
    up, fixed_rig, environment, exposure, tone_map, occlusion, ground, vignette, pbr, eye_dome, color_scale,
    rig, edges, edge_width, edge_color, ground_level, section, fixed_function, fog, fog_color, time, bounce,
    supersample, unit, tangent_edges, hidden_lines, wireframe_width, wireframe_color,
});
snapshot!(struct Aids { wireframe, normals, backfaces });
snapshot!(
    enum Background {
        Color(color),
        Backdrop(photograph),
        Transparent,
        Environment,
    }
);
snapshot!(
    enum ToneMap {
        None,
        Neutral,
        Aces,
    }
);
snapshot!(
    enum LightRig {
        Studio,
        Cad,
    }
);
snapshot!(
    enum Unit {
        Micrometre,
        Millimetre,
        Centimetre,
        Metre,
        Inch,
        Foot,
    }
);
snapshot!(Color as Vec3, |color| color.0, Color);

snapshot!(struct Camera {
    position, target, up, azimuth, elevation, zoom, projection, lens, distortion, skew, calibrated_size, aspect, near,
    far, frame, margin, long_lens,
});
snapshot!(
    enum Lens {
        Pinhole,
        Fisheye,
        Equirectangular,
    }
);
snapshot!(
    enum Framing {
        Auto,
        All,
        Subject,
    }
);
snapshot!(enum Projection { Perspective { fov }, Orthographic { height }, Pinhole { fx, fy, cx, cy } });

snapshot!(struct Light { emitter, color, intensity, falloff, range, shadows, shadow_frustum, fixed_function });
snapshot!(struct ShadowFrustum { position, up, half_width, near });
snapshot!(struct FixedFunctionTerms { ambient, specular, attenuation, exponent });
snapshot!(enum Emitter { Ambient, Directional { direction }, Point { position }, Spot { position, direction, cone } });
snapshot!(
    enum Falloff {
        None,
        Linear,
        Quadratic,
    }
);

snapshot!(struct Object {
    name, mesh, materials, transform, visible, framed, label, casts_shadow, casts_reflection, shading, cull, normals, line_width, point_size,
    round_points, eye_dome, color_by, variants,
});
snapshot!(
    enum PointSize {
        Pixels(pixels),
        Auto,
    }
);
snapshot!(struct Filters { magnified, minified });
snapshot!(struct Variants { names, default, others });
snapshot!(struct Variant { material, cull });
snapshot!(Transform as DAffine3, |transform| transform.0, Transform);
snapshot!(
    enum Shading {
        Flat,
        Gouraud,
        Phong,
        Derivative,
        Normals,
    }
);
snapshot!(
    enum Cull {
        None,
        Back,
    }
);
snapshot!(struct NormalOptions { crease_angle, weighting });
snapshot!(
    enum Weighting {
        Unique,
        Angle,
        Area,
    }
);

snapshot!(struct Material {
    name, emission, ambient, diffuse, specular, shininess, reflection, metallic, roughness, metallic_roughness_map,
    unlit, texture, vertex_colors, specular_map, emission_map, normal_map, normal_scale, opacity, opacity_map,
    transparency, occlusion_map, occlusion_strength, ior, specular_weight, specular_weight_map, specular_tint,
    specular_tint_map, clearcoat, clearcoat_map, clearcoat_roughness, clearcoat_roughness_map, clearcoat_normal_map,
    clearcoat_normal_scale, sheen, sheen_map, sheen_roughness, sheen_roughness_map, transmission, transmission_map,
    thickness, thickness_map, attenuation_color, attenuation_distance, mapping, cube_scale, reflectance,
    shader, vertex_shader, uniforms, dispersion,
    diffuse_transmission, diffuse_transmission_map, diffuse_transmission_color, diffuse_transmission_color_map,
    iridescence, iridescence_map, iridescence_ior, iridescence_thickness, iridescence_thickness_map,
    anisotropy, anisotropy_rotation, anisotropy_map,
});
snapshot!(
    enum Uniform {
        Numbers(numbers),
        Texture(texture),
    }
);
snapshot!(
    enum Mapping {
        Uv,
        Cube,
    }
);
snapshot!(
    enum Reflection {
        BlinnPhong,
        Phong,
        Pbr,
    }
);
snapshot!(
    enum Transparency {
        Blend,
        Cutout(threshold),
        Opaque,
    }
);

snapshot!(struct Texture { image, wrap, filter, transform, uv_set });
snapshot!(
    enum Wrap {
        Repeat,
        Clamp,
        Mirror,
    }
);
snapshot!(
    enum Filter {
        Trilinear,
        Nearest,
        Bilinear,
    }
);

impl Snapshot for Image {
    fn write(&self, writer: &mut Writer) {
        writer.shared(self.picture(), |writer| {
            self.picture().size().write(writer);
            writer.bytes(self.picture().pixels().as_flattened());
        });
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.shared(|reader| {
            // A loaded texture may be wider than a picture that we draw.
            let (size, bytes): ([u32; 2], _) = (reader.read()?, reader.bytes()?);
            let (pixels, []) = bytes.as_chunks() else { return Err(damaged()) };
            let count = u64::from(size[0]) * u64::from(size[1]);
            let is_sound =
                pixels.len() as u64 == count && (1..=1 << 30).contains(&count) && size[0].max(size[1]) <= 1 << 20;
            is_sound.then(|| Self::new(Picture::from_parts(size, pixels.to_vec()))).ok_or_else(damaged)
        })
    }
}

impl Snapshot for Environment {
    fn write(&self, writer: &mut Writer) {
        self.size().write(writer);
        writer.bytes(bytemuck::cast_slice(&Vec::from_iter(self.radiance())));
        self.rotation.write(writer);
        self.intensity.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mut environment = Self::new(reader.read()?, &bytemuck::pod_collect_to_vec(reader.bytes()?))?;
        (environment.rotation, environment.intensity) = (reader.read()?, reader.read()?);
        Ok(environment)
    }
}
