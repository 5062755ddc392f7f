//! Rays in bulk.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::Result;
use crate::mesh::rows;
use crate::pool;
use crate::snapshot::Snapshot;

/// The distances, the ids and faces, and the positions and normals.
type Hits<'py> = (PyReadwriteArray1<'py, f32>, [PyReadwriteArray1<'py, i32>; 2], [PyReadwriteArray1<'py, f32>; 2]);

/// One origin, or one direction, may serve for all rays.
#[pyfunction]
pub fn cast(
    scene: PyRef<'_, Snapshot>,
    rays: [PyReadonlyArray1<'_, f64>; 2],
    near: f64,
    far: f64,
    hits: Hits<'_>,
) -> Result<()> {
    const JOB: usize = 1024;
    let (py, scene, origins, directions) =
        (scene.py(), scene.clone(), rows::<_, 3>(&rays[0])?, rows::<_, 3>(&rays[1])?);
    let (mut distances, [mut ids, mut faces], [mut positions, mut normals]) = hits;
    let (distances, ids, faces) = (writable(&mut distances)?, writable(&mut ids)?, writable(&mut faces)?);
    let (positions, normals) = (writable(&mut positions)?.as_chunks_mut().0, writable(&mut normals)?.as_chunks_mut().0);
    let mut work = |interrupt: softshade::Interrupt| {
        scene.with_renderer(interrupt.clone(), |renderer| {
            let caster = renderer.ray_caster(&scene.loaded.scene)?;
            let numbers = (ids.par_chunks_mut(JOB), faces.par_chunks_mut(JOB));
            let jobs = (
                distances.par_chunks_mut(JOB),
                numbers.0,
                numbers.1,
                positions.par_chunks_mut(JOB),
                normals.par_chunks_mut(JOB),
            );
            jobs.into_par_iter().enumerate().try_for_each(|(job, (distances, ids, faces, positions, normals))| {
                for (nth, distance) in distances.iter_mut().enumerate() {
                    let own = |given: &[[f64; 3]]| given[(job * JOB + nth).min(given.len() - 1)];
                    let (origin, direction) = (own(origins), own(directions));
                    (*distance, ids[nth], faces[nth], positions[nth], normals[nth]) =
                        match caster.cast(origin, direction, near..=far) {
                            Some(hit) => {
                                let (id, face) = (hit.object as i32 + 1, hit.face.map_or(0, |face| face as i32 + 1));
                                (hit.distance as f32, id, face, hit.position.map(|part| part as f32), hit.normal)
                            }
                            None => (f32::INFINITY, 0, 0, [0.0; 3], [0.0; 3]),
                        };
                }
                interrupt.check()
            })
        })
    };
    // A few rays are spared the watching.
    if origins.len().max(directions.len()) > 1 << 18 {
        pool::run_watched(py, work)
    } else {
        pool::run(py, || work(Default::default()))
    }
}

fn writable<'a, T: numpy::Element>(array: &'a mut PyReadwriteArray1<'_, T>) -> PyResult<&'a mut [T]> {
    Ok(array.as_slice_mut()?)
}
