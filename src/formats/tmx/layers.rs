//! A map's layers, out of their groups.

use std::slice;

use tiled::{LayerType, Map, ObjectLayer};

use super::{
    data::{Block, TileData},
    marks::LayerRules,
};
use crate::formats::{FormatError, LevelSettings};

pub(super) struct Layers<'a> {
    /// Those that the settings leave in, the lowest first.
    pub read: Vec<Layer<'a>>,
    /// The names of all layers and groups.
    pub names: Vec<String>,
}

pub(super) struct Layer<'a> {
    pub name: String,
    pub rules: LayerRules<'a>,
    pub content: Content<'a>,
}

pub(super) enum Content<'a> {
    Tiles(Vec<&'a Block<'a>>),
    Objects(ObjectLayer<'a>),
}

impl Layer<'_> {
    pub fn has_tiles(&self) -> bool {
        matches!(&self.content, Content::Tiles(blocks) if !blocks.is_empty())
    }
}

impl<'a> Layers<'a> {
    pub fn of(
        map: &'a Map,
        data: &'a TileData<'a>,
        settings: &'a LevelSettings,
    ) -> Result<Self, FormatError> {
        let mut all = Self {
            read: Vec::new(),
            names: Vec::new(),
        };
        let rules = LayerRules::outermost(settings);
        all.add(&mut map.layers(), &rules, &mut data.layers.iter())?;
        Ok(all)
    }

    fn add(
        &mut self,
        layers: &mut dyn Iterator<Item = tiled::Layer<'a>>,
        outer: &LayerRules<'a>,
        tile_layers: &mut slice::Iter<'a, Vec<Block<'a>>>,
    ) -> Result<(), FormatError> {
        for layer in layers {
            let (name, rules) = (layer.name.clone(), outer.within(&layer));
            if !rules.offset.is_finite() {
                return Err(FormatError::at(
                    format_args!("layer {name:?}"),
                    format_args!("its offset is {}", rules.offset),
                ));
            }
            self.names.push(name.clone());
            let content = match layer.layer_type() {
                LayerType::Group(group) => {
                    self.add(&mut group.layers(), &rules, tile_layers)?;
                    continue;
                }
                LayerType::Tiles(_) => {
                    // An infinite layer with no tiles has one block, which is no chunk.
                    let holds_tiles = |it: &&Block| it.corner.is_some() || !layer.map().infinite();
                    let blocks = tile_layers.next().into_iter().flatten();
                    Content::Tiles(blocks.filter(holds_tiles).collect())
                }
                LayerType::Objects(objects) => Content::Objects(objects),
                LayerType::Image(_) => continue,
            };
            if rules.is_read {
                self.read.push(Layer {
                    name,
                    rules,
                    content,
                });
            }
        }
        Ok(())
    }
}
