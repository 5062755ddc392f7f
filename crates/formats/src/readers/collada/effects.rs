//! An `<effect>`'s common profile: the colours and maps of a Phong material.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::{DVec3, Vec3};
use softshade_core::error::Result;
use softshade_core::picture::{Color, srgb_to_linear, unit_range};
use softshade_core::scene::{Filter, Material, Reflection, Slot, Texture, Transparency, Wrap};

use super::exporter::Exporter;
use crate::asset::derived_maps::Remap;
use crate::asset::mend;
use crate::readers::xml::{Element, decimal};

pub(super) struct Effect<'a> {
    /// Without its maps.
    pub material: Material,
    pub maps: Vec<Map<'a>>,
    /// The terms whose textures are not drawn.
    pub unread: Vec<&'a str>,
    /// Whether its opacity came to zero, and was taken as whole.
    pub was_invisible: bool,
    /// The two halves of its `opaque` mode.
    zero_is_opaque: bool,
    reads_alpha: bool,
}

pub(super) struct Map<'a> {
    pub slot: Slot,
    /// Or else the name that led nowhere.
    pub image: std::result::Result<Element<'a>, Cow<'a, str>>,
    /// The name under which an instance binds a set of coordinates to it.
    pub channel: Cow<'a, str>,
    wrap: [Wrap; 2],
    filter: Filter,
    transform: [[f32; 3]; 2],
}

impl Map<'_> {
    pub fn place(&self, picture: Texture) -> Texture {
        Texture { wrap: self.wrap, filter: self.filter.into(), transform: self.transform, ..picture }
    }
}

impl<'a> Effect<'a> {
    /// `None` if it has only shaders of its own.
    pub fn read(effect: Element<'a>, exporter: Exporter) -> Result<Option<Self>> {
        let is_model = |child: &Element<'_>| ["constant", "lambert", "phong", "blinn"].contains(&child.name());
        let techniques = effect.all("profile_COMMON").flat_map(|profile| profile.all("technique"));
        let Some(model) = techniques.flat_map(Element::children).find(is_model) else { return Ok(None) };
        let params = Params(effect.descendants("newparam").map(|param| (param.attribute("sid"), param)).collect());
        let numbers = |term| model.child(term).map_or(Ok(Vec::new()), |term| params.numbers(term));
        let color = |term| {
            let color =
                numbers(term)?.first_chunk().map(|&rgb| DVec3::from(rgb).as_vec3()).filter(|rgb| rgb.is_finite());
            let linear =
                |part: f32| if exporter.is_sketchup { srgb_to_linear(unit_range(part)) } else { part.clamp(0.0, 1e6) };
            Result::Ok(color.map(|color| Color(color.map(linear))))
        };
        let texture = |term| model.child(term)?.child("texture");

        let mut material = Material::matte(color("diffuse")?.unwrap_or(Material::default().diffuse));
        material.emission = color("emission")?.unwrap_or(Color::BLACK);
        // As in MTL, exporters write white or black on everything.
        let ambient = color("ambient")?.filter(|ambient| ambient.0 != Vec3::ZERO && texture("diffuse").is_none());
        material.ambient = ambient.map(|ambient| Color(ambient.0.min(material.diffuse.0)));
        // Two of 3ds Max's exporters state the specular level as an extra: a number, or a map with an amount.
        let level = ["spec_level", "specularLevel"].into_iter().find_map(|name| effect.descendants(name).next());
        let level_map = level.and_then(|level| level.child("texture"));
        if matches!(model.name(), "phong" | "blinn") {
            let shininess = numbers("shininess")?.first().map_or(material.shininess, |&power| power as f32);
            let specular = if texture("specular").is_some() { Some(Color::WHITE) } else { color("specular")? };
            let specular = specular.unwrap_or(Color::BLACK);
            mend::set_highlight(&mut material, specular, shininess);
            let stated =
                level.map_or(Ok(Vec::new()), |level| params.numbers(level))?.first().map(|&level| level as f32);
            match level_map.map(|map| extra(map, "amount", 1.0)).or(stated) {
                _ if material.specular == Color::BLACK => {}
                Some(level) => material.specular = Color(specular.0 * unit_range(level)),
                None if exporter.is_3ds_max => material.specular = mend::at_likely_level(specular, material.shininess),
                None => {}
            }
        }
        material.reflection = if model.name() == "phong" { Reflection::Phong } else { Reflection::BlinnPhong };
        if model.name() == "constant" {
            // It has no diffuse colour by rights, but exporters give it one.
            (material.unlit, material.diffuse, material.ambient) =
                (true, color("diffuse")?.unwrap_or(Color::BLACK), None);
        }

        let stated_mode =
            model.child("transparent").map(|term| term.attribute("opaque")).filter(|mode| !mode.is_empty());
        let mode = stated_mode.as_deref().unwrap_or(exporter.opaque_mode);
        let opacity = match texture("transparent") {
            Some(_) if mode.ends_with("ZERO") => 1.0,
            None if model.child("transparent").or(model.child("transparency")).is_none() => 1.0,
            _ => opacity(mode, &numbers("transparent")?, numbers("transparency")?.first().copied().unwrap_or(1.0)),
        };
        // Many exporters have `transparency` the wrong way round, and none means a surface that cannot be seen.
        material.opacity = if opacity > 0.0 { opacity } else { 1.0 };
        // A diffuse texture's alpha often holds gloss or a mask.
        let ignores_alpha = material.opacity == 1.0 && texture("transparent").is_none() && !exporter.is_sketchup;
        if ignores_alpha && texture("diffuse").is_some() {
            material.transparency = Transparency::Opaque;
        }

        let bump = effect.descendants("bump").next().and_then(|bump| bump.child("texture"));
        material.normal_scale = bump.map_or(1.0, |bump| extra(bump, "amount", 1.0).clamp(-1e3, 1e3));
        let terms = [
            (Slot::BaseColor, texture("diffuse")),
            (Slot::Emission, texture("emission")),
            (Slot::Specular, texture("specular").or(level_map).filter(|_| material.specular != Color::BLACK)),
            (Slot::Opacity, texture("transparent")),
            (Slot::Normal, bump),
        ];
        let maps: Vec<_> = terms.into_iter().filter_map(|(slot, texture)| Some(params.map(slot, texture?))).collect();
        // One that repeats the diffuse texture is drawn as that.
        let diffuse = texture("diffuse").map(|texture| texture.attribute("texture"));
        let is_unread =
            |term: &&'a str| texture(term).is_some_and(|texture| Some(texture.attribute("texture")) != diffuse);
        let unread = ["ambient", "reflective"].into_iter().filter(is_unread).collect();
        let (was_invisible, zero_is_opaque) = (opacity <= 0.0, mode.ends_with("ZERO"));
        Ok(Some(Self { material, maps, unread, was_invisible, zero_is_opaque, reads_alpha: mode.starts_with("A_") }))
    }

    /// From the picture of its `<transparent>`. Maya states `RGB_ZERO` of a picture whose alpha it means.
    pub fn to_opacity(&self, picture: &Texture) -> Remap {
        match (self.zero_is_opaque, self.reads_alpha) {
            (true, true) => Remap { channel: Some(3), ..Remap::INVERSE },
            (true, false) if !picture.image.is_translucent() => Remap::INVERSE,
            _ => Remap::NONE,
        }
    }
}

/// A number that an exporter has added to a `<texture>`.
fn extra(texture: Element<'_>, name: &'static str, default: f32) -> f32 {
    let written = texture.descendants(name).next().and_then(|value| decimal(value.text()));
    written.map(|value| value as f32).filter(|value| value.is_finite()).unwrap_or(default)
}

fn opacity(mode: &str, color: &[f64], factor: f64) -> f32 {
    let [red, green, blue, alpha] = std::array::from_fn(|part| color.get(part).copied().unwrap_or(1.0));
    let luminance = 0.212_671 * red + 0.715_160 * green + 0.072_169 * blue;
    let share = factor * if mode.starts_with("RGB") { luminance } else { alpha };
    let opacity = unit_range(if mode.ends_with("ZERO") { 1.0 - share } else { share } as f32);
    // The luminance of white is 1 only to six digits.
    if opacity < 1e-5 { 0.0 } else { opacity }
}

/// An effect's `<newparam>` elements, by `sid`.
struct Params<'a>(HashMap<Cow<'a, str>, Element<'a>>);

impl<'a> Params<'a> {
    fn numbers(&self, term: Element<'a>) -> Result<Vec<f64>> {
        let holder = term.child("param").and_then(|param| self.0.get(&param.attribute("ref")).copied()).unwrap_or(term);
        let value = holder.children().find(|value| ["color", "float", "float3", "float4"].contains(&value.name()));
        value.map_or(Ok(Vec::new()), Element::numbers)
    }

    fn map(&self, slot: Slot, texture: Element<'a>) -> Map<'a> {
        let name = texture.attribute("texture");
        let sampler = self.0.get(&name).and_then(|param| param.child("sampler2D"));
        let setting = |name| sampler.and_then(|sampler| sampler.child(name)).map_or("", Element::text);
        // In 1.4 a sampler leads to its image through a surface, and in 1.5 directly. Exporters skip either step.
        let surface =
            self.0.get(setting("source")).or(self.0.get(&name)).and_then(|param| param.descendants("init_from").next());
        let direct = sampler.and_then(|sampler| sampler.child("instance_image")).map(|image| image.attribute("url"));
        let ids = [surface.map_or("", Element::text), &direct.unwrap_or_default(), setting("source"), &name];
        let image = ids.into_iter().filter(|id| !id.is_empty()).find_map(|id| texture.document.find("image", id));

        // Maya's placement, which other exporters write too.
        let extra = |name, default| extra(texture, name, default);
        Map {
            slot,
            image: image.ok_or(name),
            channel: texture.attribute("texcoord"),
            wrap: ["wrap_s", "wrap_t"].map(|axis| match setting(axis) {
                "CLAMP" | "BORDER" => Wrap::Clamp,
                "MIRROR" => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            filter: if setting("magfilter") == "NEAREST" { Filter::Nearest } else { Filter::Trilinear },
            transform: [
                [extra("repeatU", 1.0), 0.0, extra("offsetU", 0.0)],
                [0.0, extra("repeatV", 1.0), extra("offsetV", 0.0)],
            ],
        }
    }
}
