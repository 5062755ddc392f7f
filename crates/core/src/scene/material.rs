//! How a surface answers light.

use std::collections::BTreeMap;

use super::{Texture, Uniform};
use crate::error::{Result, require};
use crate::names::named;
use crate::picture::{Color, Encoding};
use crate::shader::Shader;

/// The four terms of a surface's colour, and its maps. The default is a light grey with no highlight.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// For people, and for saving; it does not affect the picture.
    pub name: String,
    /// Light that the surface gives off by itself. It lights other surfaces only where light [bounces](super::Scene::bounce).
    pub emission: Color,
    /// The share of ambient light that it returns; `None` for the diffuse colour.
    pub ambient: Option<Color>,
    /// The share of direct light that it scatters evenly.
    pub diffuse: Color,
    /// The colour of highlights.
    pub specular: Color,
    /// The highlight's exponent: 10 is broad, 100 is tight. The default is 40.
    pub shininess: f32,
    /// The highlight's formula.
    pub reflection: Reflection,
    /// For [`Reflection::Pbr`]: from 0, the default, to 1 for bare metal.
    pub metallic: f32,
    /// For [`Reflection::Pbr`]: from 0 for polished to 1. The default is 0.5.
    pub roughness: f32,
    /// Its green multiplies the roughness and its blue `metallic`, as plain numbers.
    pub metallic_roughness_map: Option<Texture>,
    /// Shows the diffuse colour and emission as they are, whatever the light.
    pub unlit: bool,
    /// Multiplies the ambient and diffuse colours, and by its alpha the opacity. It is sRGB.
    pub texture: Option<Texture>,
    /// How that texture is laid over the mesh.
    pub mapping: Mapping,
    /// Multiplies the directions of [`Mapping::Cube`]. The default is 1 along each axis.
    pub cube_scale: [f32; 3],
    /// How much of the scene a flat surface mirrors: from 0, the default, to 1. A view has one mirror plane, that of the
    /// first such surface in it.
    pub reflectance: f32,
    /// Whether a mesh's vertex colours multiply those too. By default they do.
    pub vertex_colors: bool,
    /// Multiplies the specular colour. It is sRGB.
    pub specular_map: Option<Texture>,
    /// Multiplies the emission. It is sRGB.
    pub emission_map: Option<Texture>,
    /// Bends the normals of Phong shading. It is in MikkTSpace tangent space, with green toward +v.
    pub normal_map: Option<Texture>,
    /// Multiplies the normal map's tilt. The default is 1.
    pub normal_scale: f32,
    /// From 0 for invisible to 1, the default.
    pub opacity: f32,
    /// Multiplies the opacity by its alpha or, if it has none, by its red as a plain number.
    pub opacity_map: Option<Texture>,
    /// What an opacity under 1 does.
    pub transparency: Transparency,
    /// A fragment shader, which takes the place of light, maps and colours. What it writes is shown as it is, and its alpha
    /// multiplies the opacity.
    pub shader: Option<Shader>,
    /// Moves the vertices, for every output and for shadows. The camera is fitted to them as they were.
    pub vertex_shader: Option<Shader>,
    /// For both, by name. A view sets `model`, `view`, `projection`, `normal_matrix`, `resolution` and `time`, unless
    /// they are given. A sampler that is not given has the material's `texture`.
    pub uniforms: BTreeMap<String, Uniform>,

    /// From here on, all is for [`Reflection::Pbr`], and means what it does in glTF. This map's red is how much
    /// ambient and environment light reaches a point.
    pub occlusion_map: Option<Texture>,
    /// From 0 for no effect to 1, the default.
    pub occlusion_strength: f32,
    /// The index of refraction, which also sets how much a non-metal mirrors: 1 or more, and 1.5 by default. With
    /// 0, it mirrors just its `specular_tint`, as in the specular-glossiness model.
    pub ior: f32,
    /// Multiplies all that a non-metal mirrors. From 0 to 1, the default.
    pub specular_weight: f32,
    /// Its alpha multiplies that.
    pub specular_weight_map: Option<Texture>,
    /// Multiplies what a non-metal mirrors head on. The default is white.
    pub specular_tint: Color,
    /// Multiplies that. It is sRGB.
    pub specular_tint_map: Option<Texture>,
    /// A layer of varnish: from 0, the default, to 1.
    pub clearcoat: f32,
    /// Its red multiplies that.
    pub clearcoat_map: Option<Texture>,
    /// From 0, the default, to 1.
    pub clearcoat_roughness: f32,
    /// Its green multiplies that.
    pub clearcoat_roughness_map: Option<Texture>,
    /// The varnish has normals of its own, which `normal_map` leaves alone.
    pub clearcoat_normal_map: Option<Texture>,
    /// Multiplies that map's tilt. The default is 1.
    pub clearcoat_normal_scale: f32,
    /// The colour of cloth's fuzz. The default is black, for none.
    pub sheen: Color,
    /// Multiplies that. It is sRGB.
    pub sheen_map: Option<Texture>,
    /// From 0, the default, to 1.
    pub sheen_roughness: f32,
    /// Its alpha multiplies that.
    pub sheen_roughness_map: Option<Texture>,
    /// How much light passes through, tinted by the base colour, in place of being scattered: from 0, the
    /// default, to 1 for glass. Roughness blurs what lies behind.
    pub transmission: f32,
    /// Its red multiplies that.
    pub transmission_map: Option<Texture>,
    /// How far a refracted ray goes, in the mesh's units. The default is 0, for a thin wall that bends nothing.
    pub thickness: f32,
    /// Its green multiplies that.
    pub thickness_map: Option<Texture>,
    /// What is left of white light after `attenuation_distance` within. The default is white.
    pub attenuation_color: Color,
    /// In scene units. The default is infinite.
    pub attenuation_distance: f32,
    /// How far solid glass parts the colours: 20 over its Abbe number. The default is 0, and diamond has 0.36.
    pub dispersion: f32,
    /// How much of the scattered light comes from the far side, as through a lampshade: from 0, the default, to 1.
    pub diffuse_transmission: f32,
    /// Its alpha multiplies that.
    pub diffuse_transmission_map: Option<Texture>,
    /// Tints that light. The default is white.
    pub diffuse_transmission_color: Color,
    /// Multiplies that. It is sRGB.
    pub diffuse_transmission_color_map: Option<Texture>,
    /// A thin film, as of soap: from 0, the default, to 1.
    pub iridescence: f32,
    /// Its red multiplies that.
    pub iridescence_map: Option<Texture>,
    /// The film's index of refraction. The default is 1.3.
    pub iridescence_ior: f32,
    /// In nanometres, where its map is 0 and where it is 1 or absent. The default is 100 and 400.
    pub iridescence_thickness: [f32; 2],
    /// Its green chooses between those.
    pub iridescence_thickness_map: Option<Texture>,
    /// How far highlights are stretched along the tangent, as on brushed metal: from 0, the default, to 1.
    pub anisotropy: f32,
    /// Turns that direction toward the bitangent, in degrees.
    pub anisotropy_rotation: f32,
    /// Its red and green give the direction, as a normal map's do, and its blue multiplies the strength.
    pub anisotropy_map: Option<Texture>,
}

macro_rules! texture_slots {
    ($($slot:ident: $field:ident, $encoding:ident, $parts:expr;)*) => {
        /// A place for a texture in a [`Material`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[doc(hidden)]
        pub enum Slot {
            $($slot),*
        }

        impl Slot {
            pub const ALL: [Self; [$(Self::$slot),*].len()] = [$(Self::$slot),*];

            /// Its field of [`Material`], which is also its key in a scene file.
            pub fn name(self) -> &'static str {
                [$(stringify!($field)),*][self as usize]
            }

            pub fn encoding(self) -> Encoding {
                [$(Encoding::$encoding),*][self as usize]
            }

            /// Which of red, green and blue are read.
            pub fn parts(self) -> std::ops::Range<usize> {
                [$($parts),*][self as usize].clone()
            }
        }

        impl Material {
            #[doc(hidden)]
            pub fn map(&self, slot: Slot) -> Option<&Texture> {
                match slot {
                    $(Slot::$slot => self.$field.as_ref()),*
                }
            }

            #[doc(hidden)]
            pub fn map_mut(&mut self, slot: Slot) -> &mut Option<Texture> {
                match slot {
                    $(Slot::$slot => &mut self.$field),*
                }
            }
        }
    };
}

// A row here has a map checked, bound, interpolated for and sampled. What is left is to use its texel.
texture_slots! {
    BaseColor: texture, Srgb, 0..3;
    Specular: specular_map, Srgb, 0..3;
    Emission: emission_map, Srgb, 0..3;
    MetallicRoughness: metallic_roughness_map, Linear, 1..3;
    Normal: normal_map, Linear, 0..3;
    Opacity: opacity_map, Alpha, 0..1;
    Occlusion: occlusion_map, Linear, 0..1;
    SpecularWeight: specular_weight_map, Alpha, 0..1;
    SpecularTint: specular_tint_map, Srgb, 0..3;
    Clearcoat: clearcoat_map, Linear, 0..1;
    ClearcoatRoughness: clearcoat_roughness_map, Linear, 1..2;
    ClearcoatNormal: clearcoat_normal_map, Linear, 0..3;
    Sheen: sheen_map, Srgb, 0..3;
    SheenRoughness: sheen_roughness_map, Alpha, 0..1;
    Transmission: transmission_map, Linear, 0..1;
    Thickness: thickness_map, Linear, 1..2;
    DiffuseTransmission: diffuse_transmission_map, Alpha, 0..1;
    DiffuseTransmissionColor: diffuse_transmission_color_map, Srgb, 0..3;
    Iridescence: iridescence_map, Linear, 0..1;
    IridescenceThickness: iridescence_thickness_map, Linear, 1..2;
    Anisotropy: anisotropy_map, Linear, 0..3;
}

/// How a material's `texture` is laid over a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mapping {
    /// By the mesh's texture coordinates.
    #[default]
    Uv,
    /// As OpenGL's cube map, by the direction from the mesh's origin. A picture six times as high as wide holds the faces
    /// +X, -X, +Y, -Y, +Z and -Z from the top, and any other serves for all six. Its alpha, and the other maps, do not count.
    Cube,
}

named!(Mapping, "mapping", { "uv" => Uv, "cube" => Cube });

/// What a surface does where its opacity is under 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Transparency {
    /// What lies behind shows through, rightly at every sample, whatever the order of objects.
    #[default]
    Blend,
    /// The surface is whole where its opacity is at least this, and absent elsewhere.
    Cutout(f32),
    /// Nothing.
    Opaque,
}

/// The formula for highlights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reflection {
    /// From the angle between the normal and the vector halfway between light and viewer.
    #[default]
    BlinnPhong,
    /// From the angle between the viewer and the light's mirror image.
    Phong,
    /// The metallic-roughness model of glTF, with `diffuse` as its base colour. It takes `metallic` and
    /// `roughness` in place of `specular` and `shininess`.
    Pbr,
}

named!(Reflection, "reflection", { "blinn-phong" => BlinnPhong, "phong" => Phong, "pbr" => Pbr });

impl Default for Material {
    fn default() -> Self {
        Self::matte(Color::grey(0.7))
    }
}

impl Material {
    /// A surface of one colour, with no highlight.
    pub fn matte(diffuse: impl Into<Color>) -> Self {
        Self {
            name: String::new(),
            emission: Color::BLACK,
            ambient: None,
            diffuse: diffuse.into(),
            specular: Color::BLACK,
            shininess: 40.0,
            reflection: Reflection::default(),
            metallic: 0.0,
            roughness: 0.5,
            metallic_roughness_map: None,
            unlit: false,
            texture: None,
            mapping: Mapping::default(),
            cube_scale: [1.0; 3],
            reflectance: 0.0,
            shader: None,
            vertex_shader: None,
            uniforms: BTreeMap::new(),
            vertex_colors: true,
            specular_map: None,
            emission_map: None,
            normal_map: None,
            normal_scale: 1.0,
            opacity: 1.0,
            opacity_map: None,
            transparency: Transparency::default(),
            occlusion_map: None,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular_weight: 1.0,
            specular_weight_map: None,
            specular_tint: Color::WHITE,
            specular_tint_map: None,
            clearcoat: 0.0,
            clearcoat_map: None,
            clearcoat_roughness: 0.0,
            clearcoat_roughness_map: None,
            clearcoat_normal_map: None,
            clearcoat_normal_scale: 1.0,
            sheen: Color::BLACK,
            sheen_map: None,
            sheen_roughness: 0.0,
            sheen_roughness_map: None,
            transmission: 0.0,
            transmission_map: None,
            thickness: 0.0,
            thickness_map: None,
            attenuation_color: Color::WHITE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_map: None,
            diffuse_transmission_color: Color::WHITE,
            diffuse_transmission_color_map: None,
            iridescence: 0.0,
            iridescence_map: None,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            iridescence_thickness_map: None,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            anisotropy_map: None,
        }
    }

    /// A surface of glTF's metallic-roughness model. Both numbers run from 0 to 1.
    pub fn pbr(base_color: impl Into<Color>, metallic: f32, roughness: f32) -> Self {
        Self { reflection: Reflection::Pbr, metallic, roughness, ..Self::matte(base_color) }
    }

    /// The satin porcelain that a mesh gets when nothing names its material.
    pub fn studio() -> Self {
        Self::matte([0.66, 0.6, 0.52]).with_highlight(Color::grey(0.28), 64.0)
    }

    /// A surface in a texture's own colours, with no highlight.
    pub fn textured(texture: Texture) -> Self {
        Self { texture: Some(texture), ..Self::matte(Color::WHITE) }
    }

    /// The studio material, in white if that is to let a mesh's own colours show.
    #[doc(hidden)]
    pub fn studio_for(has_colors: bool) -> Self {
        if has_colors { Self::matte(Color::WHITE).with_highlight(Color::grey(0.08), 64.0) } else { Self::studio() }
    }

    /// This material with highlights.
    #[must_use]
    pub fn with_highlight(self, specular: impl Into<Color>, shininess: f32) -> Self {
        Self { specular: specular.into(), shininess, ..self }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.check_shaders()?;
        self.emission.check("emission")?;
        self.ambient.unwrap_or(Color::BLACK).check("ambient")?;
        self.diffuse.check("diffuse")?;
        self.specular.check("specular")?;
        self.specular_tint.check("specular_tint")?;
        self.sheen.check("sheen")?;
        self.diffuse_transmission_color.check("diffuse_transmission_color")?;
        self.attenuation_color.check("attenuation_color")?;
        let threshold = if let Transparency::Cutout(threshold) = self.transparency { threshold } else { 0.0 };
        for (setting, share) in [
            ("opacity", self.opacity),
            ("cutout", threshold),
            ("reflectance", self.reflectance),
            ("metallic", self.metallic),
            ("roughness", self.roughness),
            ("occlusion_strength", self.occlusion_strength),
            ("specular_weight", self.specular_weight),
            ("clearcoat", self.clearcoat),
            ("clearcoat_roughness", self.clearcoat_roughness),
            ("sheen_roughness", self.sheen_roughness),
            ("transmission", self.transmission),
            ("diffuse_transmission", self.diffuse_transmission),
            ("iridescence", self.iridescence),
            ("anisotropy", self.anisotropy),
        ] {
            require((0.0..=1.0).contains(&share), setting, format_args!("must be from 0 to 1, not {share:?}"))?;
        }
        for (setting, scale) in [
            ("normal_scale", self.normal_scale),
            ("clearcoat_normal_scale", self.clearcoat_normal_scale),
            ("anisotropy_rotation", self.anisotropy_rotation),
        ] {
            require(scale.abs() <= 1e6, setting, format_args!("must be within ±1e6, not {scale:?}"))?;
        }
        let [thinnest, thickest] = self.iridescence_thickness;
        for (setting, least, number) in [
            ("shininess", 0.0, self.shininess),
            ("dispersion", 0.0, self.dispersion),
            ("iridescence_ior", 1.0, self.iridescence_ior),
            ("iridescence_thickness", 0.0, thinnest),
            ("iridescence_thickness", 0.0, thickest),
        ] {
            require(
                (least..=1e6).contains(&number),
                setting,
                format_args!("must be from {least} to 1e6, not {number:?}"),
            )?;
        }
        require(self.cube_scale.iter().all(|factor| factor.is_finite()), "cube_scale", "must be finite")?;
        let Self { ior, thickness, attenuation_distance: distance, .. } = *self;
        require(
            ior == 0.0 || (1.0..=1e6).contains(&ior),
            "ior",
            format_args!("must be from 1 to 1e6, or 0, not {ior:?}"),
        )?;
        require(
            (0.0..=f32::MAX).contains(&thickness),
            "thickness",
            format_args!("must be finite and 0 or more, not {thickness:?}"),
        )?;
        require(distance > 0.0, "attenuation_distance", format_args!("must be greater than 0, not {distance:?}"))?;
        Slot::ALL.into_iter().try_for_each(|slot| self.map(slot).map_or(Ok(()), |map| map.check(slot.name())))
    }

    /// Whether it may be less than opaque, on a mesh whose colours have no alpha.
    pub(crate) fn may_have_alpha(&self) -> bool {
        let has_map = self.opacity_map.is_some() || self.texture.as_ref().is_some_and(|map| map.image.is_translucent());
        self.transparency != Transparency::Opaque && (self.opacity < 1.0 || has_map)
    }
}
