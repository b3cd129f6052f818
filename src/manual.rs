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
    levels: "levels.md",
    toolbox: "toolbox.md",
}
