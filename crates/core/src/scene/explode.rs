//! An exploded view.

use glam::DVec3;

use super::{Object, Scene};

impl Scene {
    /// Moves each part away from the middle of them all, by so many times its distance from there. The parts are the
    /// [objects](Object::part_name) or, if there is only one, its separate bodies.
    pub fn explode(&mut self, factor: f64) {
        if let [only] = &mut self.objects[..] {
            only.mesh = only.mesh.exploded(factor);
            return;
        }
        let Some(middle) = self.bounds().map(|[min, max]| DVec3::from(min).midpoint(max.into())) else { return };
        let is_one_part =
            |a: &Object, b: &Object| a.name != b.name && a.part_name() == b.part_name() && a.transform == b.transform;
        for part in self.objects.chunk_by_mut(is_one_part) {
            let reach = |axis: DVec3| Object::support_of(part.iter(), axis);
            let away = DVec3::from(DVec3::AXES.map(|axis| reach(axis).midpoint(-reach(-axis)))) - middle;
            part.iter_mut().for_each(|object| object.transform = object.transform.translated(away * factor));
        }
    }
}

impl Object {
    /// Its name, without the ending that tells apart the primitives of one glTF mesh.
    pub fn part_name(&self) -> &str {
        self.name.rsplit_once(", primitive ").map_or(&self.name, |(part, _)| part)
    }
}
