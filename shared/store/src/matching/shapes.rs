//! Large outlines, kept ready for testing. A municipality's meets many events, and takes far longer to read than to test.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use watchpost_domain::matching::Shape;
use watchpost_domain::stored::Blob;

use crate::tasks::compute;
use crate::{Error, Result, Store, decode};

const CACHE_BYTES: u64 = 48 * 1024 * 1024;
/// So few that the cache stays in one piece, in which the largest outline fits.
const EXPECTED_SHAPES: usize = 32;
/// With its edges and their boxes.
const MEMORY_PER_VERTEX: usize = 100;
const JSON_BYTES_PER_VERTEX: usize = 24;

/// By the name of their chunks, which follows from their content.
pub(crate) struct ShapeCache(Cache<String, Arc<Shape>, ShapeBytes>);

impl Default for ShapeCache {
    fn default() -> Self {
        Self(Cache::with_weighter(EXPECTED_SHAPES, CACHE_BYTES, ShapeBytes))
    }
}

#[derive(Clone)]
struct ShapeBytes;

impl Weighter<String, Arc<Shape>> for ShapeBytes {
    fn weight(&self, _: &String, shape: &Arc<Shape>) -> u64 {
        (shape.vertices() * MEMORY_PER_VERTEX) as u64
    }
}

/// About its size as GeoJSON, which is the unit that work is counted in.
pub fn json_bytes(shape: &Shape) -> usize {
    shape.vertices() * JSON_BYTES_PER_VERTEX
}

pub async fn load_outline(store: &Store, polygons: &Blob) -> Result<Arc<Shape>> {
    let read = async {
        let bytes = store.fetch(polygons).await?;
        let prepare = |bytes: &[u8]| {
            let shape = Shape::of_polygons(decode(bytes)?);
            let shape = shape.map_err(|_| Error::Unreadable("a stored outline is damaged".into()))?;
            shape.prepare_as_outline();
            Ok(Arc::new(shape))
        };
        compute(bytes.len(), move || prepare(&bytes)).await
    };
    match polygons {
        Blob::Inline(_) => read.await,
        Blob::Chunks { name, .. } => store.shape_cache.0.get_or_insert_async(name, read).await,
    }
}
