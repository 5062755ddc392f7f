//! One side's pictures of the old model, the new one, and their difference.

use glam::{DVec3, Vec3};
use softshade_core::error::Result;
use softshade_core::mesh::Mesh;
use softshade_core::parallel;
use softshade_core::picture::text::Ink;
use softshade_core::picture::{Color, linear_to_srgb};
use softshade_core::render::{Buffer, Renderer};
use softshade_core::scene::{Light, Object, Scene};

use super::changes::{Changes, Kind};
use super::pair::{Pair, plainly};
use super::stage::Sight;
use super::surface::{Enough, Probe, Surface};
use super::triangle::Triangle;

const UNCHANGED: Ink = [0xe4; 3];
/// The share of a hidden change's colour that the shell lets through.
const SHOWS_THROUGH: f32 = 0.85;

impl Kind {
    /// Blue and orange, which differ in lightness too, for eyes of any colour vision.
    pub(super) fn ink(self) -> Ink {
        match self {
            Self::Added => [0x00, 0x72, 0xd8],
            Self::Removed => [0xff, 0x9d, 0x00],
        }
    }
}

/// The changed triangles that no side shows, as an object for each model and kind.
pub(super) struct Hidden {
    scene: Scene,
    sources: Vec<(usize, Kind)>,
}

impl Hidden {
    pub fn of(pair: &Pair, changes: &Changes) -> Option<Self> {
        let mesh_of = |triangles: Vec<Triangle>| {
            let corners = triangles.iter().flat_map(|triangle| triangle.0);
            let positions = Vec::from_iter(corners.map(|corner| (corner + pair.origin()).to_array()));
            let faces = (0..triangles.len() as u32).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]);
            Mesh::builder_f64(&positions).faces(faces).build().ok()
        };
        let of_model = |model: usize| {
            let kinds = [Kind::Added, Kind::Removed].into_iter().zip(changes.hidden_triangles(model));
            kinds.filter_map(move |(kind, triangles)| Some((Object::new(mesh_of(triangles)?), (model, kind))))
        };
        let (objects, sources): (Vec<_>, Vec<_>) = [0, 1].into_iter().flat_map(of_model).unzip();
        (!objects.is_empty()).then(|| Self { scene: plainly(objects.into_iter()), sources })
    }
}

pub(super) struct Panel {
    pub size: [u32; 2],
    pub pixels: Vec<[[u8; 4]; 3]>,
    /// Whether each pixel shows a change.
    pub changed: Vec<bool>,
}

impl Panel {
    /// Which model shows is settled sample by sample, so the sight has so many each way to a pixel.
    pub fn draw(
        renderer: &mut Renderer,
        pair: &Pair,
        changes: Option<(&Changes, Option<&Hidden>)>,
        sight: &Sight,
        samples: u32,
    ) -> Result<Self> {
        let layers = [Layer::draw(renderer, &pair.shapes[0], sight)?, Layer::draw(renderer, &pair.shapes[1], sight)?];
        let hidden = changes.and_then(|(_, hidden)| hidden);
        let hidden = hidden.map(|it| Layer::draw(renderer, &it.scene, sight).map(|layer| (it, layer))).transpose()?;
        let [added, removed, unchanged] =
            [Kind::Added.ink(), Kind::Removed.ink(), UNCHANGED].map(|[r, g, b]| Color::srgb(r, g, b).0);
        let limit = pair.thresholds.limit;

        let shade = |place @ [x, y]: [u32; 2], gauge: Option<&mut Gauge<'_>>| {
            let nth = y as usize * sight.view.size[0] as usize + x as usize;
            let [old, new] = layers.each_ref().map(|layer| layer.shown(nth, unchanged));
            let Some(gauge) = gauge else { return ([old, new, new], false) };
            let mut has_changed = |model: usize, layer: &Layer| {
                layer.depth(nth).is_finite() && gauge.is_past(limit, model, sight.point_at(place, layer.depth(nth)))
            };
            // What is in front was added, or removed. Two points on one ray are no nearer than their surfaces.
            let gap = layers[0].depth(nth) - layers[1].depth(nth);
            let in_sight = f64::from(gap.abs()) > limit / 2.0 && (0..2).any(|model| has_changed(model, &layers[model]));
            let outside = match in_sight {
                true if gap > 0.0 => layers[1].shown(nth, added),
                true => layers[0].shown(nth, removed),
                false => new,
            };
            let inside = hidden.as_ref().and_then(|(hidden, layer)| {
                let &(model, kind) = hidden.sources.get((layer.ids[nth] as usize).checked_sub(1)?)?;
                has_changed(model, layer).then(|| layer.shown(nth, if kind == Kind::Added { added } else { removed }))
            });
            let difference = inside.map_or(outside, |inside| outside.lerp(inside, SHOWS_THROUGH));
            ([old, new, difference], in_sight || inside.is_some())
        };
        let size @ [width, height] = sight.view.size.map(|side| side / samples);
        let draw_row = |row: u32| {
            let mut gauge = changes.map(|(changes, _)| Gauge(changes.surfaces.each_ref().map(Surface::probe)));
            (0..width).map(move |column| {
                let (mut sums, mut has_changed) = ([Vec3::ZERO; 3], false);
                for sample in 0..samples * samples {
                    let place = [column * samples + sample % samples, row * samples + sample / samples];
                    let (colors, is_change) = shade(place, gauge.as_mut());
                    sums.iter_mut().zip(colors).for_each(|(sum, color)| *sum += color);
                    has_changed |= is_change;
                }
                (sums.map(|sum| encoded(sum / (samples * samples) as f32)), has_changed)
            })
        };
        let (pixels, changed) =
            parallel::map(0..height, |row| Vec::from_iter(draw_row(row))).into_iter().flatten().unzip();
        Ok(Self { size, pixels, changed })
    }
}

/// What a scene shows at each sample.
struct Layer {
    depths: Vec<f32>,
    lights: Vec<[f32; 4]>,
    ids: Vec<u32>,
}

impl Layer {
    /// In white light from over the left shoulder, under which no face is dark enough to hide its colour.
    fn draw(renderer: &mut Renderer, shape: &Scene, sight: &Sight) -> Result<Self> {
        let ([right, top, back], count) = (sight.view.camera.axes(), sight.view.pixel_count());
        let key = Light::directional(0.4 * right - 0.65 * top - 0.65 * back).with_intensity(0.85);
        let lit = Scene { lights: vec![key, Light::ambient().with_intensity(0.4)], ..shape.clone() };
        let mut layer = Self { depths: vec![0.0; count], lights: vec![[0.0; 4]; count], ids: vec![0; count] };
        let buffers =
            [Buffer::depth(&mut layer.depths), Buffer::linear(&mut layer.lights), Buffer::ids(&mut layer.ids)];
        renderer.render_views(&lit, std::slice::from_ref(&sight.view), buffers)?;
        Ok(layer)
    }

    fn depth(&self, nth: usize) -> f32 {
        if self.ids[nth] == 0 { f32::INFINITY } else { self.depths[nth] }
    }

    fn shown(&self, nth: usize, tint: Vec3) -> Vec3 {
        if self.ids[nth] == 0 { Vec3::ONE } else { tint * self.lights[nth][0] }
    }
}

/// Measures what the samples of a row show.
struct Gauge<'a>([Probe<'a>; 2]);

impl Gauge<'_> {
    /// A sample's point is first moved onto its own model. It may lie well off a triangle that is seen edge on, or off
    /// a line or point that is some pixels wide.
    fn is_past(&mut self, limit: f64, model: usize, point: DVec3) -> bool {
        let is_near =
            |probe: &mut Probe<'_>, point| probe.distance_up_to(point, Enough::within(limit), limit).is_some();
        !is_near(&mut self.0[1 - model], point) && {
            self.0[model].distance(point, Enough::within(limit / 2.0));
            let settled = self.0[model].triangle().nearest(point).0;
            !is_near(&mut self.0[1 - model], settled)
        }
    }
}

fn encoded(light: Vec3) -> [u8; 4] {
    let [red, green, blue] = light.to_array().map(|part| (255.0 * linear_to_srgb(part.min(1.0)) + 0.5) as u8);
    [red, green, blue, 255]
}
