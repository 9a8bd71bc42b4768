//! Showing outlines: whole to the operator, and as sketches for a customer's map.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::matching::{Bounds, GminaInput, Place, Shape, Sketch};
use watchpost_domain::time::Timestamp;
use watchpost_store::matching::Outlines;
use watchpost_store::records::place::{Outline, load_place};
use watchpost_store::tasks::{all, compute};

use crate::{Caller, Error, Result, Service};

/// A view with no more municipalities than this shows them in detail.
const FEW_MUNICIPALITIES: usize = 12;
const VERTICES_IN_DETAIL: usize = 1500;
/// About how many points apart the two sides of a map are.
const MAP_RESOLUTION: f64 = 400.0;

/// Give one of the two.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PlaceQuery {
    pub parcel_id: Option<String>,
    pub gmina_teryt: Option<String>,
}

/// If the id means several, as one with no map sheet may, the geometry has them all.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Place)]
pub struct PlaceView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parcel_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gmina_teryt: Option<String>,
    pub name: Option<String>,
    #[schema(value_type = Object)]
    pub geometry: Box<RawValue>,
    pub bbox: Bounds,
    pub loaded_at: Timestamp,
}

#[derive(Clone, Debug, Serialize)]
pub struct MunicipalitySketch {
    pub gmina_teryt: String,
    pub name: Option<String>,
    pub sketch: Sketch,
}

impl Service {
    pub async fn get_place(&self, caller: &Caller, query: &PlaceQuery) -> Result<PlaceView> {
        caller.any_operator()?;
        let asked =
            Place::from_json(query.parcel_id.as_deref(), query.gmina_teryt.as_ref().map(GminaInput::from).as_ref())?;
        let row = load_place(&self.store, &asked).await?;
        let found = row.outlines_of(&asked);
        let (place, name) = match found[..] {
            [] => return Err(Error::not_found("place")),
            [only] => (&only.place, only.name.clone()),
            _ => (&asked, None),
        };
        let outlines = Outlines::new(&self.store);
        let shapes = all(found.iter().map(|outline| outlines.shape(outline))).await?;
        let shape = Shape::joined(shapes.iter().map(|shape| &**shape))?;
        let is_a_parcel = matches!(place, Place::Parcel(_));
        Ok(PlaceView {
            parcel_id: is_a_parcel.then(|| place.to_string()),
            gmina_teryt: (!is_a_parcel).then(|| place.to_string()),
            name,
            geometry: RawValue::from_string(shape.area_as_geojson()).map_err(Error::unreadable)?,
            bbox: shape.bounds(),
            loaded_at: row.since,
        })
    }

    /// Around the loaded municipalities, or else the deployment's coverage.
    pub async fn map_extent(&self, caller: &Caller) -> Result<Bounds> {
        caller.any_customer()?;
        let directory = self.store.place_directory().await?;
        let loaded = Bounds::around(directory.gminas_near(Bounds::WORLD).map(|(_, bounds)| *bounds));
        Ok(loaded.unwrap_or(self.store.settings().await?.coverage))
    }

    /// The background of a map of this view.
    pub async fn municipalities_within(&self, caller: &Caller, view: Bounds) -> Result<Vec<MunicipalitySketch>> {
        caller.any_customer()?;
        let view = view.check()?;
        let store = &self.store;
        let directory = store.place_directory().await?;
        let within: Vec<_> = directory.sketched(store).await?.iter().filter(|it| it.bounds.meets(&view)).collect();
        let named = |outline: &Outline, sketch| MunicipalitySketch {
            gmina_teryt: outline.place.to_string(),
            name: outline.name.clone(),
            sketch,
        };
        let mut sketches = Vec::new();
        let outlines = Outlines::new(store);
        for outline in &within {
            let sketch = if within.len() <= FEW_MUNICIPALITIES {
                let shape = outlines.shape(outline).await?;
                compute(shape.vertices(), move || Sketch::of(&shape, VERTICES_IN_DETAIL)).await
            } else {
                tokio::task::coop::consume_budget().await;
                outline.sketch.as_ref().map(|sketch| sketch.thinned(view.span() / MAP_RESOLUTION)).unwrap_or_default()
            };
            sketches.push(named(outline, sketch));
        }
        Ok(sketches)
    }
}
