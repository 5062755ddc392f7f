//! The `<source>` elements that meshes take their numbers from.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use softshade_core::error::Result;

use crate::files::Files;
use crate::readers::xml::Element;

/// Any number of meshes may name one source, and of sources one array, so each is read once.
#[derive(Default)]
pub(super) struct Arrays {
    numbers: HashMap<usize, Vec<f64>>,
    accessors: HashMap<usize, Accessor>,
}

struct Accessor {
    array: usize,
    count: usize,
    offset: usize,
    stride: usize,
    /// Within a stride, the places of up to four values.
    parts: Vec<usize>,
}

impl Arrays {
    /// Each item of a source. Values that it lacks are `fill`.
    pub fn items<T>(
        &mut self,
        files: &mut Files,
        source: Element<'_>,
        fill: f64,
        item: impl Fn([f64; 4]) -> T,
    ) -> Result<Vec<T>> {
        if !self.accessors.contains_key(&source.place) {
            let accessor = self.accessor(source)?;
            self.accessors.insert(source.place, accessor);
        }
        let Accessor { array, count, offset, stride, parts } = &self.accessors[&source.place];
        files.unpack(source.document.path, (count * size_of::<T>()) as u64)?;
        let strides = self.numbers[array][*offset..].chunks_exact(*stride).take(*count);
        Ok(strides
            .map(|values| item(std::array::from_fn(|nth| parts.get(nth).map_or(fill, |&at| values[at]))))
            .collect())
    }

    fn accessor(&mut self, source: Element<'_>) -> Result<Accessor> {
        let accessor = source.descendants("accessor").next().ok_or_else(|| source.fault("has no <accessor>"))?;
        let array = source.child("float_array").or(source.child("int_array"));
        let array = array.or_else(|| source.document.find("float_array", &accessor.attribute("source")));
        let array = array.ok_or_else(|| source.fault("has no <float_array>"))?;
        let length = match self.numbers.entry(array.place) {
            Entry::Occupied(known) => known.into_mut().len(),
            Entry::Vacant(place) => place.insert(array.numbers()?).len(),
        };

        let params = accessor.all("param").count();
        let stride = accessor.count("stride")?.unwrap_or(params).max(1);
        // A `<param>` without a name is passed over, unless none has one.
        let named =
            accessor.all("param").take(stride).enumerate().filter(|(_, param)| !param.attribute("name").is_empty());
        let mut parts: Vec<usize> = named.map(|(place, _)| place).take(4).collect();
        if parts.len() < 2 {
            parts = (0..stride.min(4)).collect();
        }
        // Exporters miscount, and an index past the end is found when it is used.
        let offset = accessor.count("offset")?.unwrap_or(0).min(length);
        let count = accessor.count("count")?.unwrap_or(usize::MAX).min((length - offset) / stride);
        Ok(Accessor { array: array.place, count, offset, stride, parts })
    }
}
