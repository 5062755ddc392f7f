//! Textures that are made from a file's pictures, once however many materials share them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use glam::Vec3;
use softshade_core::error::Result;
use softshade_core::picture::Picture;
use softshade_core::scene::Texture;

use crate::files::Files;

/// New levels for a picture's red, green and blue: `base + gain × level`, from 0 to 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Remap {
    /// The one channel that all three are read from. The picture then has no alpha.
    pub channel: Option<usize>,
    pub base: f32,
    pub gain: f32,
}

impl Remap {
    pub const NONE: Self = Self { channel: None, base: 0.0, gain: 1.0 };
    /// Roughness from glossiness, or opacity from transparency.
    pub const INVERSE: Self = Self { channel: None, base: 1.0, gain: -1.0 };
}

/// By the addresses of the pictures that they come from, which must outlive this. Each keeps its map's placement.
#[derive(Default)]
pub struct DerivedMaps {
    normals: HashMap<usize, Texture>,
    remapped: HashMap<(usize, Option<usize>, [u32; 2]), Texture>,
    packed: HashMap<[Option<usize>; 2], Texture>,
}

impl DerivedMaps {
    /// From a map of heights or of normals.
    pub fn normals(&mut self, bump: Texture) -> Texture {
        let made = self.normals.entry(address(&bump)).or_insert_with(|| as_normal_map(bump.clone()));
        Texture { image: made.image.clone(), ..bump }
    }

    pub fn remapped(&mut self, files: &mut Files, model: &Path, map: Texture, remap: Remap) -> Result<Texture> {
        if remap == Remap::NONE {
            return Ok(map);
        }
        let Remap { channel, base, gain } = remap;
        let key = (address(&map), channel, [base, gain].map(f32::to_bits));
        if let Entry::Vacant(place) = self.remapped.entry(key) {
            let picture = map.picture();
            files.unpack(model, size_of_val(picture.pixels()) as u64)?;
            let levels: [u8; 256] = std::array::from_fn(|level| (255.0 * base + gain * level as f32 + 0.5) as u8);
            let remap = |pixel: &[u8; 4]| {
                let [red, green, blue] = [0, 1, 2].map(|own| levels[usize::from(pixel[channel.unwrap_or(own)])]);
                [red, green, blue, if channel.is_some() { u8::MAX } else { pixel[3] }]
            };
            place.insert(Texture::new(Picture::from_parts(
                picture.size(),
                picture.pixels().iter().map(remap).collect(),
            )));
        }
        Ok(Texture { image: self.remapped[&key].image.clone(), ..map })
    }

    /// Packs roughness into green and metallic into blue. Each is read from that same channel, which suits
    /// grey pictures and those that are packed already. The first map's placement holds for both.
    pub fn metallic_roughness(
        &mut self,
        files: &mut Files,
        model: &Path,
        maps: [Option<Texture>; 2],
    ) -> Result<Option<Texture>> {
        let Some(first) = maps.iter().flatten().next() else { return Ok(None) };
        let key = maps.each_ref().map(|map| map.as_ref().map(address));
        if key[0] == key[1] {
            return Ok(Some(first.clone()));
        }
        if let Entry::Vacant(place) = self.packed.entry(key) {
            let pictures = maps.each_ref().map(|map| map.as_ref().map(Texture::picture));
            let larger = pictures.into_iter().flatten().max_by_key(|picture| picture.pixels().len());
            let size = larger.map_or([1; 2], Picture::size);
            files.unpack(model, 4 * u64::from(size[0]) * u64::from(size[1]))?;
            place.insert(Texture::new(pack(pictures, size)));
        }
        Ok(Some(Texture { image: self.packed[&key].image.clone(), ..first.clone() }))
    }
}

fn address(texture: &Texture) -> usize {
    std::ptr::from_ref(texture.picture()).addr()
}

/// `bump` means heights, but Blender and others put normal maps there too. Those are blue, and heights are not.
fn as_normal_map(texture: Texture) -> Texture {
    let picture = texture.image.picture();
    let blueness: i64 = picture
        .pixels()
        .iter()
        .map(|&[red, green, blue, _]| 2 * i64::from(blue) - i64::from(red) - i64::from(green))
        .sum();
    if blueness > 80 * picture.pixels().len() as i64 {
        return texture;
    }
    // Files give heights no unit. From black to white is taken as 1/200 of the picture's width.
    let [width, height] = picture.size();
    let relief = width as f32 / 200.0 / 255.0;
    let level = |x: u32, y: u32| f32::from(picture.pixel(x % width, y % height)[1]);
    let normal = |(x, y): (u32, u32)| {
        let (rightward, upward) =
            (level(x + 1, y) - level(x + width - 1, y), level(x, y + height - 1) - level(x, y + 1));
        let [x, y, z] = (Vec3::new(-rightward * relief, -upward * relief, 2.0).normalize() * 127.5 + 128.0).to_array();
        [x as u8, y as u8, z as u8, u8::MAX]
    };
    Texture::new(Picture::from_parts(
        [width, height],
        (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(normal).collect(),
    ))
}

fn pack([roughness, metallic]: [Option<&Picture>; 2], size: [u32; 2]) -> Picture {
    let nearest = |picture: Option<&Picture>, at: [u32; 2], channel: usize| {
        picture.map_or(u8::MAX, |picture| {
            let along = |axis: usize| (2 * u64::from(at[axis]) + 1) * u64::from(picture.size()[axis]);
            let [x, y] = [0, 1].map(|axis| (along(axis) / (2 * u64::from(size[axis]))) as u32);
            picture.pixel(x, y)[channel]
        })
    };
    let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
    Picture::from_parts(
        size,
        places.map(|at| [0, nearest(roughness, at, 1), nearest(metallic, at, 2), u8::MAX]).collect(),
    )
}
