//! An `<effect>`'s common profile: the colours and maps of a Phong material.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::xml::{Element, decimal};
use crate::error::Result;
use crate::picture::{Color, srgb_to_linear, unit_range};
use crate::scene::{Filter, Material, Reflection, Slot, Texture, Wrap};

pub(super) struct Effect<'a> {
    /// Without its maps.
    pub material: Material,
    pub maps: Vec<Map<'a>>,
    /// The terms whose textures are not drawn.
    pub unread: Vec<&'a str>,
    /// Whether its opacity came to zero, and was taken as whole.
    pub was_invisible: bool,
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
        Texture { wrap: self.wrap, filter: self.filter, transform: self.transform, ..picture }
    }
}

impl<'a> Effect<'a> {
    /// `None` if it has only shaders of its own.
    pub fn read(effect: Element<'a>, in_srgb: bool) -> Result<Option<Self>> {
        let is_model = |child: &Element<'_>| ["constant", "lambert", "phong", "blinn"].contains(&child.name());
        let techniques = effect.all("profile_COMMON").flat_map(|profile| profile.all("technique"));
        let Some(model) = techniques.flat_map(Element::children).find(is_model) else { return Ok(None) };
        let params = Params(effect.descendants("newparam").map(|param| (param.attribute("sid"), param)).collect());
        let numbers = |term| model.child(term).map_or(Ok(Vec::new()), |term| params.numbers(term));
        let color = |term| {
            let color =
                numbers(term)?.first_chunk().map(|&rgb| DVec3::from(rgb).as_vec3()).filter(|rgb| rgb.is_finite());
            let linear = |part: f32| if in_srgb { srgb_to_linear(unit_range(part)) } else { part.clamp(0.0, 1e6) };
            Result::Ok(color.map(|color| Color(color.map(linear))))
        };
        let texture = |term| model.child(term)?.child("texture");

        let mut material = Material::matte(color("diffuse")?.unwrap_or(Material::default().diffuse));
        material.emission = color("emission")?.unwrap_or(Color::BLACK);
        // As in MTL, exporters write white or black on everything, and 0 for no highlight.
        let ambient = color("ambient")?.filter(|ambient| ambient.0 != Vec3::ZERO && texture("diffuse").is_none());
        material.ambient = ambient.map(|ambient| Color(ambient.0.min(material.diffuse.0)));
        let power = numbers("shininess")?.first().copied().filter(|power| !power.is_nan());
        material.shininess = power.map_or(material.shininess, |power| power.clamp(0.0, 1e6) as f32);
        let has_highlight = matches!(model.name(), "phong" | "blinn") && material.shininess >= 1.0;
        material.specular = color("specular")?.filter(|_| has_highlight).unwrap_or(Color::BLACK);
        material.reflection = if model.name() == "phong" { Reflection::Phong } else { Reflection::BlinnPhong };
        if model.name() == "constant" {
            (material.unlit, material.diffuse, material.ambient) = (true, Color::BLACK, None);
        }

        let mode = model.child("transparent").map(|term| term.attribute("opaque")).unwrap_or_default();
        let opacity = match texture("transparent") {
            Some(_) if mode.ends_with("ZERO") => 1.0,
            _ => opacity(&mode, &numbers("transparent")?, numbers("transparency")?.first().copied().unwrap_or(1.0)),
        };
        // Many exporters have `transparency` the wrong way round, and none means a surface that cannot be seen.
        material.opacity = if opacity > 0.0 { opacity } else { 1.0 };

        let bump = effect.descendants("bump").next().and_then(|bump| bump.child("texture"));
        let terms = [
            (Slot::BaseColor, texture("diffuse")),
            (Slot::Emission, texture("emission")),
            (Slot::Specular, texture("specular").filter(|_| has_highlight)),
            (Slot::Opacity, texture("transparent").filter(|_| !mode.ends_with("ZERO"))),
            (Slot::Normal, bump),
        ];
        let maps: Vec<_> = terms.into_iter().filter_map(|(slot, texture)| Some(params.map(slot, texture?))).collect();
        // One that repeats the diffuse texture is drawn as that.
        let diffuse = texture("diffuse").map(|texture| texture.attribute("texture"));
        let is_unread = |term: &&'a str| {
            texture(term).is_some_and(|texture| Some(texture.attribute("texture")) != diffuse)
                && (*term != "transparent" || mode.ends_with("ZERO"))
        };
        let unread = ["ambient", "reflective", "transparent"].into_iter().filter(is_unread).collect();
        Ok(Some(Self { material, maps, unread, was_invisible: opacity <= 0.0 }))
    }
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
        let extra = |name, default: f32| {
            let written = texture.descendants(name).next().and_then(|value| decimal(value.text()));
            written.map(|value| value as f32).filter(|value| value.is_finite()).unwrap_or(default)
        };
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
