//! Union-find with path halving.

/// Each element holds its parent.
pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn is_root(&self, element: u32) -> bool {
        self.0[element as usize] == element
    }

    pub fn root(&mut self, mut element: u32) -> u32 {
        while !self.is_root(element) {
            let grandparent = self.0[self.0[element as usize] as usize];
            self.0[element as usize] = grandparent;
            element = grandparent;
        }
        element
    }

    pub fn join(&mut self, elements: &[u32]) {
        let mut joined = self.root(elements[0]);
        for &element in &elements[1..] {
            let root = self.root(element);
            self.0[root.max(joined) as usize] = root.min(joined);
            joined = root.min(joined);
        }
    }
}
