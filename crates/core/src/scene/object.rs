//! A mesh with a place and materials.

use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use glam::DVec3;

use super::{ColorBy, Material, Transform, Variants};
use crate::error::{Result, require};
use crate::mesh::{Mesh, NormalOptions, Normals};
use crate::names::named;

/// A mesh, placed in a scene. Any number of objects can share one mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// For people; it does not affect the picture.
    pub name: String,
    /// The geometry.
    pub mesh: Mesh,
    /// One for each material number in the mesh. The last also serves all higher numbers.
    pub materials: Vec<Arc<Material>>,
    /// From the mesh's coordinates to the scene's.
    pub transform: Transform,
    /// An object that is not is in no output, and blocks no light or ray. It keeps its number, and is still
    /// [framed](Self::framed), so that the camera holds still.
    pub visible: bool,
    /// Whether the camera, a sheet's dimensions and the colour scale go by it. By default they do, and where no object is
    /// framed, all are.
    pub framed: bool,
    /// Its value in the output [`Labels`](crate::render::Output::Labels), up to 2³¹ - 1. The default is 0.
    pub label: u32,
    /// Whether it blocks lamps and the sky. By default it does.
    pub casts_shadow: bool,
    /// Whether a [mirror](Material::reflectance) shows it. By default one does.
    pub casts_reflection: bool,
    /// Where light is evaluated.
    pub shading: Shading,
    /// Which faces are left out.
    pub cull: Cull,
    /// How normals are made for Gouraud and Phong shading.
    pub normals: NormalOptions,
    /// The width of the mesh's lines in pixels, up to 256. The default is 1.5.
    pub line_width: f32,
    /// The width of the mesh's points. The default is 3 pixels.
    pub point_size: PointSize,
    /// Draws points as discs, and not as squares.
    pub round_points: bool,
    /// Gives its points [eye-dome lighting](super::Scene::eye_dome) though the scene has none, unless they are
    /// textured, `unlit` or coloured by a scalar.
    pub eye_dome: bool,
    /// A scalar to show in place of the materials, of which only alpha and `unlit` then count. Drawing fails if it
    /// does not fit the mesh.
    pub color_by: Option<ColorBy>,
    /// The materials that [`Scene::set_variant`](super::Scene::set_variant) can give it.
    #[doc(hidden)]
    pub variants: Option<Arc<Variants>>,
}

/// How wide points are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointSize {
    /// So many pixels, up to 256.
    Pixels(f32),
    /// By their spacing, so that they close into a surface at any distance.
    Auto,
}

/// Where light is evaluated, and with which normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// Once per triangle, at its centroid, with its face normal.
    Flat,
    /// At each vertex; the colours are interpolated.
    Gouraud,
    /// At each pixel, with the vertex normals interpolated and normalised again.
    #[default]
    Phong,
    /// At each pixel, with the normal found from how position changes across the screen.
    /// It is faceted, and needs no vertex normals.
    Derivative,
    /// No light: the normal of Phong shading in the scene's space, as a colour. X, Y and Z from -1 to 1
    /// become red, green and blue from 0 to 255.
    Normals,
}

named!(Shading, "shading", { "flat" => Flat, "gouraud" => Gouraud, "phong" => Phong, "derivative" => Derivative, "normals" => Normals });

impl Shading {
    pub(crate) fn reads_vertex_normals(self) -> bool {
        matches!(self, Self::Gouraud | Self::Phong | Self::Normals)
    }
}

/// Which faces are left out. Counter-clockwise is the front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cull {
    /// Both sides are drawn; the back is lit with its normal reversed.
    #[default]
    None,
    /// Faces seen from behind, which a closed mesh hides anyway.
    Back,
}

named!(Cull, "cull", { "none" => None, "back" => Back });

impl Object {
    /// The mesh where it lies, in the [studio material](Material::studio), with Phong shading.
    ///
    /// A cloud of points with neither colours nor normals would be one flat tone. So from 256 points on, it has
    /// `round_points`, [`PointSize::Auto`] and `eye_dome`.
    pub fn new(mesh: Mesh) -> Self {
        static STUDIO: LazyLock<[Arc<Material>; 2]> =
            LazyLock::new(|| [false, true].map(Material::studio_for).map(Arc::new));
        let material = STUDIO[usize::from(!mesh.0.topology.faces.colors.is_empty())].clone();
        let is_bare_cloud = mesh.is_bare_cloud();
        // A scanner that has no camera fills in black, on which no relief would show.
        let is_unpainted =
            is_bare_cloud && mesh.0.topology.faces.colors.first().is_some_and(|color| color[..3] == [0.0; 3]);
        let material =
            if is_unpainted { Arc::new(Material { vertex_colors: false, ..Material::studio() }) } else { material };
        Self {
            name: String::new(),
            mesh,
            materials: vec![material],
            transform: Transform::IDENTITY,
            visible: true,
            framed: true,
            label: 0,
            casts_shadow: true,
            casts_reflection: true,
            shading: Shading::default(),
            cull: Cull::default(),
            normals: NormalOptions::default(),
            line_width: 1.5,
            point_size: if is_bare_cloud { PointSize::Auto } else { PointSize::Pixels(3.0) },
            round_points: is_bare_cloud,
            eye_dome: is_bare_cloud,
            color_by: None,
            variants: None,
        }
    }

    /// This object with one material all over. Objects that share an `Arc` are shaded together, which is faster.
    #[must_use]
    pub fn with_material(self, material: impl Into<Arc<Material>>) -> Self {
        Self { materials: vec![material.into()], ..self }
    }

    /// This object in another place.
    #[must_use]
    pub fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// This object with another kind of shading.
    #[must_use]
    pub fn with_shading(self, shading: Shading) -> Self {
        Self { shading, ..self }
    }

    /// The number of vertices once they are split at sharp edges: distinct pairs of position and
    /// normal. Flat and derivative shading read no vertex normals, and split nothing.
    ///
    /// # Errors
    /// If the crease angle is outside 0 to 180.
    pub fn vertex_count(&self) -> Result<usize> {
        Ok(self
            .vertex_normals()?
            .map_or_else(|| self.mesh.point_count(), |normals| normals.count_vertices(&self.mesh.0)))
    }

    #[doc(hidden)]
    pub fn material(&self, number: u32) -> &Arc<Material> {
        &self.materials[(number as usize).min(self.materials.len() - 1)]
    }

    /// Splats that are coloured by a scalar are drawn as points.
    pub(crate) fn shows_splats(&self) -> bool {
        self.mesh.has_splats() && self.color_by.is_none()
    }

    pub(crate) fn reads_vertex_normals(&self) -> bool {
        self.shading.reads_vertex_normals() && !self.shows_splats()
    }

    /// `None`, with none made, if the shading reads none.
    pub(crate) fn vertex_normals(&self) -> Result<Option<Normals>> {
        self.reads_vertex_normals().then(|| self.mesh.normals(self.normals)).transpose()
    }

    /// A box around the object in the scene, found without touching its vertices.
    #[doc(hidden)]
    pub fn loose_bounds(&self) -> [DVec3; 2] {
        let (mesh, placement) = (&self.mesh.0, &self.transform.0);
        let centre = placement.transform_point3(mesh.origin + mesh.bounds.centre().as_dvec3());
        let half_size = placement.matrix3.abs() * mesh.bounds.half_size().as_dvec3();
        [centre - half_size, centre + half_size]
    }

    /// The greatest `direction · position` of any vertex in the scene, or `to_beat` if that is greater.
    pub(crate) fn support(&self, direction: DVec3, to_beat: f64) -> f64 {
        let offset = direction.dot(self.transform.0.translation);
        let within_mesh = self.mesh.support(self.transform.0.matrix3.transpose() * direction, to_beat - offset);
        if within_mesh > to_beat - offset { offset + within_mesh } else { to_beat }
    }

    /// The same for all of some objects. One that likely reaches farthest sets a bar that few others' boxes clear.
    pub(crate) fn support_of<'a>(objects: impl Iterator<Item = &'a Self> + Clone, direction: DVec3) -> f64 {
        let reach = |object: &Self| {
            direction.dot(
                object.transform.0.transform_point3(object.mesh.0.origin + object.mesh.0.bounds.centre().as_dvec3()),
            )
        };
        let likely = objects
            .clone()
            .take(if objects.clone().nth(4).is_some() { usize::MAX } else { 0 })
            .map(|object| (reach(object), object));
        let bar =
            likely.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, object)| object.support(direction, f64::NEG_INFINITY));
        // A little lower, so that rounding picks the same vertex as it would with no bar.
        let bar = bar.map_or(f64::NEG_INFINITY, |bar| bar - 1e-9 * bar.abs());
        objects.fold(bar, |best, object| object.support(direction, best))
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.check_besides(&mut HashSet::default())
    }

    /// Passes over the materials that are listed, and adds its own.
    pub(super) fn check_besides(&self, checked: &mut HashSet<*const Material>) -> Result<()> {
        self.transform.check()?;
        self.normals.check()?;
        let point_size =
            if let PointSize::Pixels(pixels) = self.point_size { Some(("point_size", pixels)) } else { None };
        for (setting, pixels) in [("line_width", self.line_width)].into_iter().chain(point_size) {
            require(
                pixels > 0.0 && pixels <= 256.0,
                setting,
                format_args!("must be over 0 and up to 256 pixels, not {pixels:?}"),
            )?;
        }
        require(
            self.label <= i32::MAX as u32,
            "label",
            format_args!("must be up to {}, not {}", i32::MAX, self.label),
        )?;
        require(!self.materials.is_empty(), "materials", "must hold at least one")?;
        let mut unchecked = self.materials.iter().filter(|material| checked.insert(Arc::as_ptr(material)));
        unchecked.try_for_each(|material| material.check().map_err(|error| error.within("material")))
    }
}
