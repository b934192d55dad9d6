//! A history as rows of numbers.

use std::collections::BTreeSet;

use itertools::Itertools;
use ndarray::Array1;

use super::history::History;
use super::repeats::Repeats;
use crate::data::{Setting, Value};
use crate::learn::Dataset;
use crate::sizing::features::Encoder;

/// A row for each setting, with its median runtime. Were repeats rows of their own, a model would be judged on
/// settings that it had seen.
pub(super) struct Training<'a> {
    pub settings: Vec<&'a Repeats>,
    pub columns: Columns,
    pub data: Dataset,
}

impl<'a> Training<'a> {
    /// None for an empty history.
    pub fn of(history: &'a History) -> Option<Self> {
        let settings = history.settings().sorted_by_key(|repeats| repeats.last_turn()).collect_vec();
        let images = Images::of(settings.iter().map(|repeats| repeats.setting()));
        let inputs = settings.iter().map(|repeats| inputs(repeats.setting(), repeats.setting().image.as_ref()));
        let inputs = inputs.collect_vec();
        let inputs = inputs.iter().collect_vec();
        let encoder = Encoder::fit(&inputs);
        let targets = settings.iter().map(|repeats| repeats.centre()).collect();
        let data = Dataset::new(encoder.encode_all(&inputs), targets).ok()?;
        Some(Self { settings, columns: Columns { encoder, images }, data })
    }
}

/// Turns a setting into a row.
#[derive(Debug, Clone)]
pub(super) struct Columns {
    pub encoder: Encoder,
    images: Images,
}

impl Columns {
    /// A run of an image not seen is taken to be like those of the newest.
    pub fn encode(&self, setting: &Setting) -> Array1<f64> {
        let image = setting.image.as_ref().filter(|&image| self.images.all.contains(image));
        self.encoder.encode(&inputs(setting, image.or(self.images.newest.as_ref())))
    }

    /// Whether the setting names an image, and the history only others.
    pub fn is_new_image(&self, setting: &Setting) -> bool {
        !self.images.all.is_empty() && setting.image.as_ref().is_some_and(|image| !self.images.all.contains(image))
    }
}

#[derive(Debug, Clone)]
struct Images {
    all: BTreeSet<String>,
    newest: Option<String>,
}

impl Images {
    fn of<'a>(oldest_first: impl Iterator<Item = &'a Setting>) -> Self {
        let images = oldest_first.filter_map(|setting| setting.image.clone()).collect_vec();
        Self { newest: images.last().cloned(), all: images.into_iter().collect() }
    }
}

/// A new build can be faster or slower throughout, so the image is learnt from like a parameter.
fn inputs(setting: &Setting, image: Option<&String>) -> Setting {
    let mut parameters = setting.parameters.clone();
    if let Some(image) = image {
        parameters.entry("image".to_owned()).or_insert_with(|| Value::Text(image.clone()));
    }
    Setting { parameters, cpus: setting.cpus, ranks: setting.ranks.or(Some(1)), ..Setting::default() }
}
