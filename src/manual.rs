//! The manual. Start with the [`guide`].

/// As modules, the pages are published with the API and have their Rust blocks tested. Of two
/// definitions of a link the first holds, so `manual_links.md` turns links to files into links to modules.
macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {
        $(
            #[doc = include_str!("manual_links.md")]
            #[doc = include_str!(concat!("../", $file))]
            pub mod $name {}
        )*
    };
}

pages! {
    architecture: "docs/architecture.md",
    baking: "docs/baking.md",
    changelog: "CHANGELOG.md",
    crowds: "docs/crowds.md",
    examples: "docs/examples.md",
    guide: "docs/guide.md",
    levels: "docs/levels.md",
    meshes: "docs/meshes.md",
    performance: "docs/performance.md",
    searching: "docs/searching.md",
    toolbox: "docs/toolbox.md",
    troubleshooting: "docs/troubleshooting.md",
    web: "docs/web.md",
}
