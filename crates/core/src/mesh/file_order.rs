//! A file's own numbering of its vertices.
//!
//! A reader may store them in another order, and repeats one at which colours meet. People keep labels, landmarks and
//! shapes by the file's numbers, so those are what goes in and out of a [`Mesh`](super::Mesh).

use super::{Faces, MeshData, Scalars};
use crate::lazy::made_once;
use crate::simd::Float4;
use crate::snapshot::snapshot;

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct FileOrder {
    /// For each stored vertex, the file's. Each of those is there at least once.
    places: Vec<u32>,
    count: usize,
}

snapshot!(struct FileOrder { places, count });

impl FileOrder {
    /// From the file's vertex for each that the faces use, and the number in the file. The rest are stored after those.
    pub fn new(mut places: Vec<u32>, count: usize) -> Self {
        let mut is_used = vec![false; count];
        places.iter().for_each(|&place| is_used[place as usize] = true);
        places.extend((0..count as u32).filter(|&place| !is_used[place as usize]));
        Self { places, count }
    }

    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// From a value for each of the file's vertices to one for each that is stored.
    pub fn spread<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.places.iter().map(|&place| values[place as usize]).collect()
    }

    pub fn spread_scalars(&self, values: &Scalars) -> Scalars {
        self.places.iter().map(|&place| values.get(place as usize)).collect()
    }

    pub(super) fn is_sound(&self, stored: usize) -> bool {
        let Self { places, count } = self;
        let are_in_range = *count <= stored && places.iter().all(|&place| (place as usize) < *count);
        are_in_range && places.len() == stored && Self::new(places.clone(), *count).places.len() == stored
    }
}

impl Faces {
    /// Notes that copies of these vertices follow the `stored` ones.
    pub fn note_copies(&mut self, stored: usize, originals: impl IntoIterator<Item = u32>) {
        for original in originals {
            let order = self.file_order.get_or_insert_with(|| FileOrder::new(Vec::new(), stored));
            order.places.push(order.places[original as usize]);
        }
    }
}

/// What a mesh with a [`FileOrder`] lists, by the file's numbers.
pub(super) struct Listing {
    /// For each of the file's vertices, the first that is stored of it.
    stored: Vec<u32>,
    pub vertex_of_corner: Vec<u32>,
    /// These two are empty if the copies of a vertex differ.
    pub colors: Vec<Float4>,
    pub tangents: Vec<Float4>,
}

impl Listing {
    fn new(mesh: &MeshData, FileOrder { places, count }: &FileOrder) -> Self {
        let mut stored = vec![0; *count];
        places.iter().enumerate().rev().for_each(|(vertex, &place)| stored[place as usize] = vertex as u32);
        let gather = |values: &[Float4]| {
            let listed = Vec::from_iter(stored.iter().map_while(|&vertex| values.get(vertex as usize).copied()));
            let copies_agree =
                values.iter().zip(places).all(|(value, &place)| listed.get(place as usize) == Some(value));
            if copies_agree { listed } else { Vec::new() }
        };
        let faces = &mesh.topology.faces;
        let vertex_of_corner = faces.vertex_of_corner.iter().map(|&vertex| places[vertex as usize]).collect();
        Self { vertex_of_corner, colors: gather(&faces.colors), tangents: gather(mesh.own_tangents()), stored }
    }
}

impl MeshData {
    pub fn file_order(&self) -> Option<&FileOrder> {
        self.topology.faces.file_order.as_ref()
    }

    /// The number of the vertices that the faces name, where the others were stored only for the file's numbering.
    pub fn needed_vertices(&self) -> usize {
        let last = self.file_order().and_then(|_| self.topology.faces.vertex_of_corner.iter().max());
        last.map_or(self.positions.len(), |&last| last as usize + 1)
    }

    pub(super) fn listing(&self) -> Option<&Listing> {
        self.file_order().map(|order| made_once(&self.listing, || Listing::new(self, order)))
    }

    pub(super) fn listed_count(&self) -> usize {
        self.file_order().map_or(self.positions.len(), |order| order.count)
    }

    pub(super) fn listed_corners(&self) -> &[u32] {
        self.listing().map_or(&self.topology.faces.vertex_of_corner, |listing| &listing.vertex_of_corner)
    }

    pub(super) fn stored_vertex(&self, listed: usize) -> usize {
        self.listing().map_or(listed, |listing| listing.stored[listed] as usize)
    }
}
