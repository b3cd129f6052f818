//! Compiles and runs the Rust blocks of the manual.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {
        $(
            #[doc = include_str!(concat!("../docs/", $file))]
            mod $name {}
        )*
    };
}

pages! {
    crowds: "crowds.md",
    guide: "guide.md",
    levels: "levels.md",
    searching: "searching.md",
    toolbox: "toolbox.md",
    troubleshooting: "troubleshooting.md",
}
