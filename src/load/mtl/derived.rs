//! Textures that are made from an MTL's pictures, once however many materials share them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::maps::{Map, as_normal_map};
use crate::error::Result;
use crate::load::sources::Sources;
use crate::picture::Picture;
use crate::scene::Texture;

#[derive(Default)]
pub(crate) struct Derived {
    normal_maps: HashMap<PathBuf, Texture>,
    metallic_roughness_maps: HashMap<[Option<PathBuf>; 2], Texture>,
}

impl Derived {
    pub(super) fn normal_map(&mut self, sources: &Sources, bump: &Map) -> Option<Texture> {
        let path = bump.path.as_ref()?;
        let texture = sources.texture(path)?;
        Some(bump.place(self.normal_maps.entry(path.clone()).or_insert_with(|| as_normal_map(texture)).clone()))
    }

    /// Packs roughness into green and metallic into blue. Each is read from that same channel, which suits
    /// grey pictures and those that are packed already. The first map's placement holds for both.
    pub(super) fn metallic_roughness_map(
        &mut self,
        sources: &mut Sources,
        model: &Path,
        maps: [Option<&Map>; 2],
    ) -> Result<Option<Texture>> {
        let Some(first) = maps.into_iter().flatten().next() else { return Ok(None) };
        let paths = maps.map(|map| map?.path.clone());
        let textures = paths.each_ref().map(|path| sources.texture(path.as_ref()?));
        if paths[0] == paths[1] {
            return Ok(textures.into_iter().flatten().next().map(|texture| first.place(texture)));
        }
        if !self.metallic_roughness_maps.contains_key(&paths) {
            let pictures = textures.each_ref().map(|texture| texture.as_ref().map(|texture| texture.image.picture()));
            let larger = pictures.into_iter().flatten().max_by_key(|picture| picture.pixels().len());
            let size = larger.map_or([1; 2], Picture::size);
            sources.unpack(model, 4 * u64::from(size[0]) * u64::from(size[1]))?;
            self.metallic_roughness_maps.insert(paths.clone(), Texture::new(pack(pictures, size)));
        }
        Ok(Some(first.place(self.metallic_roughness_maps[&paths].clone())))
    }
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
