//! Borders that are only the lips of a crack.
//!
//! An exporter that tessellates each CAD face by itself follows their common curve with two different polylines.
//! The gap between those is far too wide to stitch without moving lines off the surface, so both stay where they
//! are, and only lose their ink.

use super::adjacency::HalfEdge;
use super::point_tree::PointTree;
use crate::mesh::MeshData;
use crate::parallel;

/// The widest crack, as a share of the mesh's size, and of the length of its lip.
const OF_MESH: f64 = 1.5e-3;
const OF_LIP: f64 = 0.1;
/// The other lip must pass all these points of a border.
const CHECKED: [f64; 3] = [0.2, 0.5, 0.8];

/// For each border, the one across from it, if the surface goes on there with no crease. That one's `backward`
/// is relative to this one's ends.
pub(super) fn other_lips(
    mesh: &MeshData,
    borders: &[HalfEdge],
    is_crease: &(impl Fn([HalfEdge; 2]) -> bool + Sync),
) -> Vec<Option<HalfEdge>> {
    let ends = |half: &HalfEdge| half.ends.map(|end| mesh.position(end));
    let point = |number: usize| {
        let [from, to] = ends(&borders[number / CHECKED.len()]);
        from.lerp(to, CHECKED[number % CHECKED.len()])
    };
    let count = CHECKED.len() * borders.len();
    let tree = PointTree::new((0..count).map(|number| (number as u32, point(number))));
    let widest = 2.0 * OF_MESH * f64::from(mesh.bounds.half_size().max_element());

    let passed_by = |lip: &HalfEdge| {
        let ([from, to], inward, mut passed) = (ends(lip), lip.inward(mesh), Vec::new());
        tree.near_segment([from, to], widest.min(OF_LIP * from.distance(to)), |number, fraction| {
            let border = borders[number as usize / CHECKED.len()];
            let ([start, end], border_inward) = (ends(&border), border.inward(mesh));
            let lip = HalfEdge { backward: lip.backward != ((end - start).dot(to - from) < 0.0), ..*lip };
            // Lips may overlap a little. The two sides of a narrow ribbon do so by all of its width.
            let overlap = (point(number as usize) - from.lerp(to, fraction)).dot(inward.normalize());
            if passed.len() < 64
                && inward.dot(border_inward) < -0.7 * inward.length() * border_inward.length()
                && 2.0 * overlap < inward.length().max(border_inward.length())
                && !is_crease([border, lip])
            {
                passed.push((number as usize, lip));
            }
        });
        passed
    };
    let mut across = vec![None; count];
    for (number, lip) in parallel::flat_map(borders.len(), |nth| passed_by(&borders[nth])) {
        across[number] = Some(lip);
    }
    across.chunks(CHECKED.len()).map(|lips| lips[1].filter(|_| lips.iter().all(Option::is_some))).collect()
}
