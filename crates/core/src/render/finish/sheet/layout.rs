//! Where a sheet's views go, in third-angle projection:
//!
//! ```text
//!          Top      Three-quarter
//!   Left   Front    Right   Back
//!          Bottom   Overall size
//! ```
//!
//! Each column is as wide as its views and each row as high, so that the scale is the largest that fits.

use glam::{DVec2, DVec3};

use crate::picture::text::figure;
use crate::scene::{Camera, Framing, Projection, Scene, Subject, Unit, View};

/// The share of the sheet's height that the three-quarter view has at least.
const THREE_QUARTER_HEIGHT: f64 = 0.36;

/// A view's name, azimuth and elevation; its column and row; and the rows that its rectangle spans.
type Side = (&'static str, [f64; 2], [usize; 2], [usize; 2]);

const SIDES: [Side; 6] = [
    ("Front", [0.0, 0.0], [1, 1], [1, 2]),
    ("Right", [90.0, 0.0], [2, 1], [1, 3]),
    ("Back", [180.0, 0.0], [3, 1], [1, 3]),
    ("Left", [270.0, 0.0], [0, 1], [0, 3]),
    ("Top", [0.0, 90.0], [1, 0], [0, 1]),
    ("Bottom", [0.0, -90.0], [1, 2], [2, 3]),
];

/// Places are in pixels from the sheet's top left corner.
pub(in crate::render) struct Layout {
    /// They cover the sheet, and do not overlap. On a sheet of a few pixels, some are left out.
    pub panels: Vec<Panel>,
    /// The size of the lettering.
    pub em: f64,
    /// Width, depth and height.
    pub dimensions: [Dimension; 3],
    /// The middle of the space for the overall size.
    pub title_block: DVec2,
    pub unit: Option<Unit>,
}

pub(in crate::render) struct Panel {
    pub view: View,
    pub corner: [u32; 2],
    pub is_three_quarter: bool,
    /// The middle of its name.
    pub label: DVec2,
}

pub(in crate::render) struct Dimension {
    /// As in "Width (X)".
    pub name: String,
    pub figure: String,
    /// The ends of the side that it measures, in a view's box around the objects.
    pub ends: [DVec2; 2],
    /// The unit vector away from that box.
    pub outward: DVec2,
}

/// A column or a row.
#[derive(Clone, Copy)]
struct Track {
    /// That of its views, in scene units.
    extent: f64,
    /// The pixels that it takes however small its views are, not counting the margins.
    least: f64,
    margins: [f64; 2],
}

impl Layout {
    /// `own` gives the sheet's size and the three-quarter view's camera.
    pub fn new(scene: &Scene, own: &View) -> Self {
        let compass = scene.compass();
        let axes = [compass.x_axis, compass.z_axis, compass.y_axis];
        let shown = scene.worth_showing();
        let support = |axis: DVec3| if scene.objects.is_empty() { 0.0 } else { shown.support(axis) };
        let extents @ [width, depth, height] = axes.map(|axis| support(axis) + support(-axis));
        let centre: DVec3 = axes.map(|axis| axis * (support(axis) - support(-axis)) / 2.0).iter().sum();
        let figures = extents.map(|extent| figure(extent, width.max(depth).max(height), 5));

        // A colour bar takes its room from the right side alone.
        let size =
            DVec2::from(own.size.map(f64::from)) * DVec2::new(scene.width_beside_colorbar(own.size).midpoint(1.0), 1.0);
        // Lettering stays legible on a small sheet, until it would take the views' room.
        let cell = (size / DVec2::new(4.0, 3.0)).min_element();
        let em = (cell / 17.0).max(10.0).min(cell / 11.0);
        let track = |extent, least, margins: [f64; 2]| Track { extent, least, margins: margins.map(|ems| ems * em) };
        let column = |extent, right| track(extent, 3.0 * em, [0.8, right]);
        let beside_height = 2.4 + 0.6 * figures[2].len() as f64;
        let columns = [column(depth, 0.8), column(width, beside_height), column(depth, 0.8), column(width, 0.8)];
        let rows = [
            track(depth, THREE_QUARTER_HEIGHT * size.y - 3.0 * em, [2.4, 0.6]),
            track(height, 0.0, [2.4, 3.2]),
            track(depth, 4.0 * em, [2.4, 1.0]),
        ];
        let scale = largest_scale(&columns, size.x).min(largest_scale(&rows, size.y));
        let scale = if scale.is_normal() && scale > 0.0 { scale } else { 1.0 };
        let ((mut across, middles_across), (down, middles_down)) =
            (place(&columns, scale, size.x), place(&rows, scale, size.y));
        across[4] = own.size[0];
        let box_at = |[column, row]: [usize; 2]| {
            let middle = DVec2::new(middles_across[column], middles_down[row]);
            let half_size = DVec2::new(columns[column].extent, rows[row].extent) * scale / 2.0;
            [middle - half_size, middle + half_size]
        };

        let side = |(name, [azimuth, elevation], cell @ [column, _], [first_row, end_row]): Side| {
            let corner = [across[column], down[first_row]];
            let size = [across[column + 1] - corner[0], down[end_row] - corner[1]];
            let [least, greatest] = box_at(cell);
            let middle = least.midpoint(greatest);
            let rectangle_middle = DVec2::from(corner.map(f64::from)) + DVec2::from(size.map(f64::from)) / 2.0;
            let mut camera = Camera {
                up: Some(compass.y_axis.into()),
                frame: shown.framing,
                azimuth: Some(azimuth),
                elevation: Some(elevation),
                projection: Projection::Orthographic { height: Some(f64::from(size[1]) / scale) },
                ..Camera::default()
            };
            let ([right, top, _], offset) = (camera.axes(), (rectangle_middle - middle) / scale);
            camera.target = Some((centre + right * offset.x - top * offset.y).into());
            let label = DVec2::new(middle.x, least.y - 1.1 * em);
            Panel { view: View { name: name.into(), camera, size }, corner, is_three_quarter: false, label }
        };
        let right_half = f64::from(across[2]).midpoint(own.size[0].into());
        let beside_colorbar = (size.x - right_half) / (f64::from(own.size[0]) - right_half);
        // A camera that is zoomed would not look for a subject by itself.
        let has_subject = Subject::framed_by(scene, &own.camera).framing == Framing::Subject;
        let three_quarter = Panel {
            view: View {
                name: "Three-quarter".into(),
                // It makes room for the name and a colour bar.
                camera: Camera {
                    zoom: own.camera.zoom * (1.0 - 3.0 * em / f64::from(down[1])).min(beside_colorbar).max(0.5),
                    frame: if has_subject { Framing::Subject } else { own.camera.frame },
                    ..own.camera.scaled_to([across[4] - across[2], down[1]]).into_owned()
                },
                size: [across[4] - across[2], down[1]],
            },
            corner: [across[2], 0],
            is_three_quarter: true,
            label: DVec2::new(right_half, 1.3 * em),
        };

        let dimension = |nth: usize, word: &str, cell, outward: DVec2| {
            let [least, greatest] = box_at(cell);
            let start = DVec2::select(outward.cmpgt(DVec2::ZERO), greatest, least);
            Dimension { name: named(word, axes[nth]), figure: figures[nth].clone(), ends: [start, greatest], outward }
        };
        Self {
            panels: SIDES
                .map(side)
                .into_iter()
                .chain([three_quarter])
                .filter(|panel| panel.view.pixel_count() > 0)
                .collect(),
            em,
            unit: scene.unit,
            dimensions: [
                dimension(0, "Width", [1, 1], DVec2::Y),
                dimension(1, "Depth", [2, 1], DVec2::Y),
                dimension(2, "Height", [1, 1], DVec2::X),
            ],
            title_block: DVec2::new(right_half, f64::from(down[2]).midpoint(size.y)),
        }
    }
}

/// The most pixels to a unit at which the tracks fit a length, whichever of them take more than their least.
fn largest_scale(tracks: &[Track], length: f64) -> f64 {
    let scale = |growing: usize| {
        let (mut room, mut extent) = (length, 0.0);
        for (nth, track) in tracks.iter().enumerate() {
            let grows = growing >> nth & 1 == 1;
            room -= track.margins[0] + track.margins[1] + if grows { 0.0 } else { track.least };
            extent += if grows { track.extent } else { 0.0 };
        }
        room / extent
    };
    // Not `f64::min`: Rust 1.95 vectorises that over a constant, odd count, and loses the last item.
    (1..1 << tracks.len()).map(scale).fold(f64::INFINITY, |least, scale| if scale < least { scale } else { least })
}

/// The tracks' borders, from 0 to `length`, and the middles of their views. They share what is left over.
fn place(tracks: &[Track], scale: f64, length: f64) -> (Vec<u32>, Vec<f64>) {
    let needed = |track: &Track| track.margins[0] + (track.extent * scale).max(track.least) + track.margins[1];
    let spare = (length - tracks.iter().map(needed).sum::<f64>()).max(0.0) / tracks.len() as f64;
    let (mut borders, mut middles, mut start) = (vec![0], Vec::new(), 0.0);
    for track in tracks {
        let end = start + needed(track) + spare;
        borders.push(end.min(length).round() as u32);
        middles.push((start + track.margins[0]).midpoint(end - track.margins[1]).round());
        start = end;
    }
    (borders, middles)
}

/// Adds the scene's axis that a dimension runs along, if there is one.
fn named(word: &str, direction: DVec3) -> String {
    let axis = direction.abs().to_array().iter().position(|&part| part > 1.0 - 1e-12);
    axis.map_or_else(|| word.into(), |axis| format!("{word} ({})", ["X", "Y", "Z"][axis]))
}
