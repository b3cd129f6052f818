//! Splits one of Tiled's files into its tile data and a skeleton: the elements that affect navigation.

use std::{borrow::Cow, fmt::Display, num::NonZeroU32, str::FromStr};

use bevy::prelude::*;
use quick_xml::events::{BytesStart, Event};

use super::{
    data::{Block, Encoding, TileData},
    events::Events,
};
use crate::formats::FormatError;

/// The `tiled` crate recurses for each element.
pub(super) const MAX_DEPTH: usize = 40;

/// The `tiled` crate passes over a tileset's `<grid>`, so an isometric one's width and height reach it
/// as these properties. A tileset's own are dropped.
pub(super) const ISOMETRIC_GRID: [&str; 2] = ["width", "height"];

/// Some text from a file, and the line that it is on.
pub(super) struct Excerpt {
    pub line: usize,
    pub text: String,
}

/// A file without its tile data, and without the elements that do not affect navigation.
#[derive(Default)]
pub(super) struct Skeleton {
    /// The name of its outermost element.
    pub root: String,
    /// A well-formed XML document.
    pub tags: Vec<Excerpt>,
    /// The paths of its tilesets and templates.
    pub references: Vec<Excerpt>,
}

pub(super) fn read(text: &str) -> Result<(Skeleton, TileData<'_>), FormatError> {
    let mut splitter = Splitter {
        events: Events::of(text)?,
        line: 1,
        skeleton: default(),
        tiles: default(),
    };
    loop {
        if let Event::Start(root) = splitter.next()? {
            splitter.skeleton.root = String::from_utf8_lossy(root.name().as_ref()).into();
            splitter.element("", &root, 0)?;
            return Ok((splitter.skeleton, splitter.tiles));
        }
    }
}

struct Splitter<'a> {
    events: Events<'a>,
    line: usize,
    skeleton: Skeleton,
    tiles: TileData<'a>,
}

impl<'a> Splitter<'a> {
    fn error(&self, cause: impl Display) -> FormatError {
        FormatError::on_line(self.line, cause)
    }

    fn next(&mut self) -> Result<Event<'a>, FormatError> {
        self.events.next(&mut self.line)
    }

    /// Passes over the rest of the element that has just started.
    fn skip(&mut self) -> Result<(), FormatError> {
        let mut open = 1_usize;
        while open > 0 {
            match self.next()? {
                Event::Start(_) => open += 1,
                Event::End(_) => open -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn optional<T: FromStr>(&self, tag: &BytesStart, name: &str) -> Result<Option<T>, FormatError> {
        let found = tag.try_get_attribute(name);
        let Some(attribute) = found.map_err(|cause| self.error(cause))? else {
            return Ok(None);
        };
        let value = attribute
            .unescape_value()
            .map_err(|cause| self.error(cause))?;
        let refuse = |_| FormatError::unexpected(self.line, format!("a valid `{name}`"), &value);
        value.parse().map(Some).map_err(refuse)
    }

    fn required<T: FromStr>(&self, tag: &BytesStart, name: &str) -> Result<T, FormatError> {
        self.optional(tag, name)?
            .ok_or_else(|| self.error(format_args!("`{name}` is missing")))
    }

    fn size(&self, tag: &BytesStart) -> Result<UVec2, FormatError> {
        Ok(UVec2::new(
            self.required(tag, "width")?,
            self.required(tag, "height")?,
        ))
    }

    fn keep(&mut self, text: String) {
        let line = self.line;
        self.skeleton.tags.push(Excerpt { line, text });
    }

    /// Keeps `tag` without the attributes in `dropped`. `ending` closes it.
    fn keep_tag(
        &mut self,
        tag: &BytesStart,
        dropped: &[&str],
        ending: &str,
    ) -> Result<(), FormatError> {
        let mut text = format!("<{}", String::from_utf8_lossy(tag.name().as_ref()));
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|cause| self.error(cause))?;
            let key = String::from_utf8_lossy(attribute.key.as_ref());
            // The `tiled` crate would take `other:width` for `width`.
            let is_foreign = key.contains(':');
            // An empty `type` would hide a `class`, or the class of a template.
            let is_no_class = key == "type" && attribute.value.is_empty();
            if !dropped.contains(&&*key) && !is_foreign && !is_no_class {
                let value = String::from_utf8_lossy(&attribute.value).replace('"', "&quot;");
                text.extend([" ", &key, "=\"", &value, "\""]);
            }
        }
        self.keep(text + ending);
        Ok(())
    }

    fn keep_leaf(&mut self, tag: &BytesStart, dropped: &[&str]) -> Result<(), FormatError> {
        self.keep_tag(tag, dropped, "/>")?;
        self.skip()
    }

    /// Records the file that an attribute names, and returns whether there is one.
    fn refer(&mut self, tag: &BytesStart, attribute: &str) -> Result<bool, FormatError> {
        let (line, path) = (self.line, self.optional::<String>(tag, attribute)?);
        let refers = path.is_some();
        (self.skeleton.references).extend(path.map(|text| Excerpt { line, text }));
        Ok(refers)
    }

    fn grid(&mut self, tag: &BytesStart) -> Result<(), FormatError> {
        if self.optional::<String>(tag, "orientation")?.as_deref() == Some("isometric") {
            let mut text = String::from("<properties>");
            for side in ISOMETRIC_GRID {
                let length: NonZeroU32 = self.required(tag, side)?;
                text += &format!(r#"<property name="{side}" type="float" value="{length}"/>"#);
            }
            self.keep(text + "</properties>");
        }
        self.skip()
    }

    fn element(&mut self, parent: &str, tag: &BytesStart, depth: usize) -> Result<(), FormatError> {
        if depth > MAX_DEPTH {
            return Err(self.error(format_args!("elements are nested over {MAX_DEPTH} deep")));
        }
        let name = String::from_utf8_lossy(tag.name().into_inner());
        let has = |attribute: &str| matches!(tag.try_get_attribute(attribute), Ok(Some(_)));
        let mut layer_size = UVec2::ZERO;
        match (parent, &*name) {
            ("" | "map" | "template", "tileset") => {
                if parent == "map" {
                    self.tiles.first_gids.push(self.required(tag, "firstgid")?);
                }
                if !parent.is_empty() && self.refer(tag, "source")? {
                    return self.keep_leaf(tag, &["tilecount"]);
                }
                // Room would be reserved for as many tiles as the file claims.
                self.keep_tag(
                    tag,
                    &["tilecount", "columns"],
                    r#" tilecount="0" columns="1">"#,
                )?;
            }
            ("map" | "group", "layer") => {
                layer_size = self.size(tag)?;
                self.tiles.layers.push(Vec::new());
                self.keep_tag(tag, &[], ">")?;
            }
            ("objectgroup" | "template", "object") => {
                self.refer(tag, "template")?;
                self.keep_tag(tag, &[], ">")?;
            }
            // The `tiled` crate demands a version, which other tools leave out.
            ("", "map") => self.keep_tag(tag, &["version"], r#" version="1">"#)?,
            ("", _)
            | ("map" | "group", "group" | "objectgroup")
            | ("tileset", "tile")
            | ("tile", "objectgroup")
            | ("group" | "layer" | "objectgroup" | "object" | "tile" | "property", "properties") => {
                self.keep_tag(tag, &[], ">")?;
            }
            // As text, so that a value of a type which `tiled` cannot read does no harm.
            ("properties", "property") if has("value") => return self.keep_leaf(tag, &["type"]),
            ("properties", "property")
                if self.optional::<String>(tag, "type")?.as_deref() == Some("class") =>
            {
                self.keep_tag(tag, &[], ">")?;
            }
            ("tileset", "grid") => return self.grid(tag),
            ("object", "text") => {
                self.keep("<text></text>".into());
                return self.skip();
            }
            ("tile", "image") if has("source") && has("width") && has("height") => {
                return self.keep_leaf(tag, &[]);
            }
            ("tileset", "tileoffset")
            | ("object", "ellipse" | "capsule" | "point" | "polygon" | "polyline") => {
                return self.keep_leaf(tag, &[]);
            }
            _ => return self.skip(),
        }
        loop {
            match self.next()? {
                Event::Start(child) if name == "layer" && child.name().as_ref() == b"data" => {
                    self.data(&child, layer_size)?;
                }
                Event::Start(child) => self.element(&name, &child, depth + 1)?,
                Event::End(_) => break,
                _ => {}
            }
        }
        self.keep(format!("</{name}>"));
        Ok(())
    }

    fn data(&mut self, tag: &BytesStart, size: UVec2) -> Result<(), FormatError> {
        let word = |name| {
            self.optional::<String>(tag, name)
                .map(Option::unwrap_or_default)
        };
        let encoding = Encoding::named(&word("encoding")?, &word("compression")?);
        let encoding = encoding.map_err(|cause| self.error(cause))?;
        self.block(Block::new(self.line, None, size, encoding))
    }

    /// Fills `block` from the rest of a `<data>` or a `<chunk>`.
    fn block(&mut self, mut block: Block<'a>) -> Result<(), FormatError> {
        let mut holds_chunks = false;
        loop {
            match self.next()? {
                Event::Text(text) => {
                    block.append(text.unescape().map_err(|cause| self.error(cause))?)
                }
                Event::CData(text) => {
                    block.append(Cow::Owned(String::from_utf8_lossy(&text).into()))
                }
                Event::Start(tag) if tag.name().as_ref() == b"chunk" && block.corner.is_none() => {
                    let corner = IVec2::new(self.required(&tag, "x")?, self.required(&tag, "y")?);
                    self.block(Block::new(
                        self.line,
                        Some(corner),
                        self.size(&tag)?,
                        block.encoding,
                    ))?;
                    holds_chunks = true;
                }
                Event::Start(tag) => {
                    if tag.name().as_ref() == b"tile" {
                        block.listed.push(self.optional(&tag, "gid")?.unwrap_or(0));
                    }
                    self.skip()?;
                }
                Event::End(_) => break,
                _ => {}
            }
        }
        if let (false, Some(layer)) = (holds_chunks, self.tiles.layers.last_mut()) {
            layer.push(block);
        }
        Ok(())
    }
}
