//! Tiled's JSON maps, tilesets and templates, as the events that their XML forms would give.

use std::{collections::BTreeMap, fmt::Display};

use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::skeleton::MAX_DEPTH;
use crate::formats::{FormatError, json::parse};

/// The fields that affect navigation, and that XML has as attributes of the same name.
const ATTRIBUTES: &str = "orientation width height tilewidth tileheight infinite hexsidelength \
    staggeraxis staggerindex skewx skewy firstgid source objectalignment tilerendersize fillmode \
    id name class x y offsetx offsety gid rotation template";

/// Each event, with the line of the JSON that it comes from.
pub(super) fn events(text: &str) -> Result<Vec<(usize, Event<'_>)>, FormatError> {
    let mut translator = Translator {
        text,
        line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
        events: Vec::new(),
    };
    let root = translator.object(parse(text)?)?;
    match translator.text_of(&root, "type")?.as_deref() {
        Some("map") => translator.map(&root)?,
        Some("template") => translator.template(&root)?,
        Some("tileset") => translator.tileset(&root)?,
        // Before Tiled 1.0 a file did not say what it was.
        None if root.get("orientation").is_some() => translator.map(&root)?,
        None if root.get("object").is_some() => translator.template(&root)?,
        None if root.get("tilewidth").is_some() => translator.tileset(&root)?,
        _ => return Err(FormatError::unusable(NOT_FROM_TILED)),
    }
    Ok(translator.events)
}

const NOT_FROM_TILED: &str = "this JSON is not a map, a tileset or a template from Tiled";

/// Its values are parsed only when they are asked for, so that tiles stay as text.
struct Object<'a> {
    line: usize,
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> Object<'a> {
    fn get(&self, key: &str) -> Option<&'a RawValue> {
        (self.fields.get(key).copied()).filter(|value| value.get() != "null")
    }
}

struct Translator<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    events: Vec<(usize, Event<'a>)>,
}

type Outcome<T = ()> = Result<T, FormatError>;

impl<'a> Translator<'a> {
    /// `value` is a slice of the text.
    fn line_of(&self, value: &RawValue) -> usize {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    fn expect<T: Deserialize<'a>>(&self, value: &'a RawValue, expected: &str) -> Outcome<T> {
        serde_json::from_str(value.get())
            .map_err(|_| FormatError::unexpected(self.line_of(value), expected, value.get()))
    }

    fn object(&self, value: &'a RawValue) -> Outcome<Object<'a>> {
        Ok(Object {
            line: self.line_of(value),
            fields: self.expect(value, "an object")?,
        })
    }

    fn child(&self, parent: &Object<'a>, key: &str) -> Outcome<Option<Object<'a>>> {
        parent.get(key).map(|value| self.object(value)).transpose()
    }

    fn list(&self, parent: &Object<'a>, key: &str) -> Outcome<Vec<&'a RawValue>> {
        let list = parent.get(key).map(|value| self.expect(value, "a list"));
        Ok(list.transpose()?.unwrap_or_default())
    }

    /// A value as XML would spell it.
    fn spell(&self, value: &'a RawValue) -> Outcome<String> {
        Ok(match value.get() {
            "true" => "1".into(),
            "false" => "0".into(),
            text if text.starts_with('"') => self.expect(value, "a string")?,
            text => text.strip_suffix(".0").unwrap_or(text).into(),
        })
    }

    fn text_of(&self, object: &Object<'a>, key: &str) -> Outcome<Option<String>> {
        object.get(key).map(|value| self.spell(value)).transpose()
    }

    /// `renamed` pairs fields with the attributes that they become.
    fn tag(
        &self,
        name: &'static str,
        object: &Object<'a>,
        renamed: impl IntoIterator<Item = (&'static str, &'static str)>,
    ) -> Outcome<BytesStart<'a>> {
        let mut tag = BytesStart::new(name);
        for (field, attribute) in renamed {
            if let Some(value) = self.text_of(object, field)? {
                tag.push_attribute((attribute, &*value));
            } else if let ("x" | "y" | "width" | "height", Some(null)) =
                (field, object.fields.get(field))
            {
                // JavaScript writes this for a number that is not finite. Zero would move a wall.
                return Err(FormatError::unexpected(
                    self.line_of(null),
                    "a number",
                    "null",
                ));
            }
        }
        Ok(tag)
    }

    fn usual_tag(&self, name: &'static str, object: &Object<'a>) -> Outcome<BytesStart<'a>> {
        // Elsewhere `type` is the kind of element, and not its class.
        let class = matches!(name, "object" | "tile").then_some("type");
        let fields = ATTRIBUTES.split(' ').chain(class);
        self.tag(name, object, fields.map(|field| (field, field)))
    }

    fn element(
        &mut self,
        line: usize,
        tag: BytesStart<'a>,
        inside: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.events.push((line, Event::Start(tag)));
        inside(self)?;
        // The reader takes an end for that of the open element, whatever its name.
        self.events.push((line, Event::End(BytesEnd::new(""))));
        Ok(())
    }

    fn leaf(&mut self, line: usize, tag: BytesStart<'a>) -> Outcome {
        self.element(line, tag, |_| Ok(()))
    }

    fn map(&mut self, map: &Object<'a>) -> Outcome {
        self.element(map.line, self.usual_tag("map", map)?, |this| {
            for tileset in this.list(map, "tilesets")? {
                this.tileset(&this.object(tileset)?)?;
            }
            this.layers(map, 0)
        })
    }

    fn template(&mut self, template: &Object<'a>) -> Outcome {
        self.element(template.line, BytesStart::new("template"), |this| {
            if let Some(tileset) = this.child(template, "tileset")? {
                this.tileset(&tileset)?;
            }
            let object = this.child(template, "object")?;
            object.map_or(Ok(()), |object| this.map_object(&object))
        })
    }

    fn tileset(&mut self, tileset: &Object<'a>) -> Outcome {
        self.element(tileset.line, self.usual_tag("tileset", tileset)?, |this| {
            for name in ["tileoffset", "grid"] {
                if let Some(child) = this.child(tileset, name)? {
                    this.leaf(child.line, this.usual_tag(name, &child)?)?;
                }
            }
            if (tileset.get("tiles")).is_some_and(|tiles| tiles.get().starts_with('[')) {
                for tile in this.list(tileset, "tiles")? {
                    let tile = this.object(tile)?;
                    this.tile(this.usual_tag("tile", &tile)?, &tile)?;
                }
                return Ok(());
            }
            this.tiles_by_id(tileset)
        })
    }

    /// Before Tiled 1.2, tiles and their properties were in two objects, keyed by the tiles' ids.
    fn tiles_by_id(&mut self, tileset: &Object<'a>) -> Outcome {
        let mut tiles = BTreeMap::new();
        for (id, tile) in (self.child(tileset, "tiles")?.into_iter()).flat_map(|it| it.fields) {
            tiles.insert(id, self.object(tile)?);
        }
        let properties = self.child(tileset, "tileproperties")?;
        for (id, properties) in properties.into_iter().flat_map(|it| it.fields) {
            let tile = tiles.entry(id).or_insert(Object {
                line: self.line_of(properties),
                fields: BTreeMap::new(),
            });
            tile.fields.insert("properties".into(), properties);
        }
        for (id, mut tile) in tiles {
            tile.fields.remove("id");
            let tag = self.usual_tag("tile", &tile)?;
            self.tile(tag.with_attributes([("id", &*id)]), &tile)?;
        }
        Ok(())
    }

    fn tile(&mut self, tag: BytesStart<'a>, tile: &Object<'a>) -> Outcome {
        self.element(tile.line, tag, |this| {
            let image = [
                ("image", "source"),
                ("imagewidth", "width"),
                ("imageheight", "height"),
            ];
            this.leaf(tile.line, this.tag("image", tile, image)?)?;
            this.properties(tile.get("properties"), 0)?;
            let shapes = this.child(tile, "objectgroup")?;
            shapes.map_or(Ok(()), |shapes| this.layer("objectgroup", &shapes, 0))
        })
    }

    fn layers(&mut self, parent: &Object<'a>, depth: usize) -> Outcome {
        check_depth(parent.line, depth)?;
        for layer in self.list(parent, "layers")? {
            let layer = self.object(layer)?;
            let name = match self.text_of(&layer, "type")?.unwrap_or_default().as_str() {
                "tilelayer" => "layer",
                "objectgroup" => "objectgroup",
                "group" => "group",
                "imagelayer" => continue,
                other => {
                    return Err(FormatError::unexpected(
                        layer.line,
                        "a layer's `type`",
                        other,
                    ));
                }
            };
            self.layer(name, &layer, depth)?;
        }
        Ok(())
    }

    fn layer(&mut self, name: &'static str, layer: &Object<'a>, depth: usize) -> Outcome {
        self.element(layer.line, self.usual_tag(name, layer)?, |this| {
            this.properties(layer.get("properties"), 0)?;
            match name {
                "layer" => this.data(layer),
                "group" => this.layers(layer, depth + 1),
                _ => (this.list(layer, "objects")?.into_iter())
                    .try_for_each(|object| this.map_object(&this.object(object)?)),
            }
        })
    }

    fn data(&mut self, layer: &Object<'a>) -> Outcome {
        let encoding = self.text_of(layer, "encoding")?;
        let encoding = encoding.as_deref().unwrap_or("csv");
        let compression = (encoding != "csv").then_some(("compression", "compression"));
        let tag = self.tag("data", layer, compression)?;
        let data = layer.get("data");
        let line = data.map_or(layer.line, |data| self.line_of(data));
        self.element(
            line,
            tag.with_attributes([("encoding", encoding)]),
            |this| {
                for chunk in this.list(layer, "chunks")? {
                    let chunk = this.object(chunk)?;
                    let data = chunk.get("data");
                    let line = data.map_or(chunk.line, |data| this.line_of(data));
                    this.element(line, this.usual_tag("chunk", &chunk)?, |this| {
                        this.ids(data)
                    })?;
                }
                this.ids(data)
            },
        )
    }

    /// The inside of a list of numbers is already CSV.
    fn ids(&mut self, data: Option<&'a RawValue>) -> Outcome {
        let Some(data) = data else { return Ok(()) };
        let text = match data
            .get()
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'))
        {
            Some(csv) => BytesText::from_escaped(csv),
            None => BytesText::new(&self.spell(data)?).into_owned(),
        };
        self.events.push((self.line_of(data), Event::Text(text)));
        Ok(())
    }

    fn map_object(&mut self, object: &Object<'a>) -> Outcome {
        self.element(object.line, self.usual_tag("object", object)?, |this| {
            for shape in ["ellipse", "capsule", "point", "text"] {
                if object.get(shape).is_some_and(|it| it.get() != "false") {
                    this.leaf(object.line, BytesStart::new(shape))?;
                }
            }
            for shape in ["polygon", "polyline"] {
                if let Some(points) = object.get(shape) {
                    let points: Vec<Point> = this.expect(points, "a list of `x` and `y`")?;
                    let points = Vec::from_iter(points.iter().map(Point::to_string)).join(" ");
                    let tag = BytesStart::new(shape).with_attributes([("points", &*points)]);
                    this.leaf(object.line, tag)?;
                }
            }
            this.properties(object.get("properties"), 0)
        })
    }

    /// A list of properties, or an object of names and values: the members of a class, or the
    /// properties of a file from before Tiled 1.2.
    fn properties(&mut self, properties: Option<&'a RawValue>, depth: usize) -> Outcome {
        let Some(properties) = properties else {
            return Ok(());
        };
        let line = self.line_of(properties);
        check_depth(line, depth)?;
        self.element(line, BytesStart::new("properties"), |this| {
            if properties.get().starts_with('{') {
                for (name, value) in this.object(properties)?.fields {
                    let tag = BytesStart::new("property").with_attributes([("name", &*name)]);
                    this.property(tag, value, depth)?;
                }
                return Ok(());
            }
            for property in this.expect::<Vec<&RawValue>>(properties, "a list of properties")? {
                let property = this.object(property)?;
                let fields = ["name", "propertytype"].map(|field| (field, field));
                if let Some(value) = property.get("value") {
                    this.property(this.tag("property", &property, fields)?, value, depth)?;
                }
            }
            Ok(())
        })
    }

    fn property(&mut self, tag: BytesStart<'a>, value: &'a RawValue, depth: usize) -> Outcome {
        let line = self.line_of(value);
        let text = match value.get() {
            members if members.starts_with('{') => {
                let tag = tag.with_attributes([("type", "class")]);
                return self.element(line, tag, |this| this.properties(Some(value), depth + 1));
            }
            other if other == "null" || other.starts_with('[') => return Ok(()),
            // Unlike an attribute, a property spells these out.
            flag @ ("true" | "false") => flag.into(),
            _ => self.spell(value)?,
        };
        self.leaf(line, tag.with_attributes([("value", &*text)]))
    }
}

fn check_depth(line: usize, depth: usize) -> Outcome {
    match depth > MAX_DEPTH {
        true => Err(FormatError::on_line(
            line,
            format_args!("objects are nested over {MAX_DEPTH} deep"),
        )),
        false => Ok(()),
    }
}

#[derive(Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

impl Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}
