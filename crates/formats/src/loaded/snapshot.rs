//! What was loaded, as bytes.

use softshade_core::error::Result;
use softshade_core::snapshot::{self, Reader, Snapshot, Writer};

use super::Loaded;

impl Loaded {
    /// Like [`Scene::to_bytes`](softshade_core::scene::Scene::to_bytes), with the file's clips, cameras and lights too. The copy needs
    /// no file, and so lists none.
    pub fn to_bytes(&self) -> Vec<u8> {
        snapshot::to_bytes("loaded scene", self)
    }

    /// One that draws and plays exactly like the one that gave [these bytes](Self::to_bytes).
    ///
    /// # Errors
    /// As for [`Scene::from_bytes`](softshade_core::scene::Scene::from_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let loaded: Self = snapshot::from_bytes("loaded scene", bytes)?;
        loaded.scene.validate().map(|()| loaded)
    }
}

impl Snapshot for Loaded {
    fn write(&self, writer: &mut Writer) {
        self.scene.write(writer);
        self.warnings.write(writer);
        self.cameras.write(writer);
        self.lights.write(writer);
        self.animations.write(writer);
        self.properties.write(writer);
        self.unused.write(writer);
        self.fit.write(writer);
        self.animator.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self {
            scene: reader.read()?,
            warnings: reader.read()?,
            cameras: reader.read()?,
            lights: reader.read()?,
            animations: reader.read()?,
            properties: reader.read()?,
            unused: reader.read()?,
            fit: reader.read()?,
            animator: reader.read()?,
            ..Self::default()
        })
    }
}
