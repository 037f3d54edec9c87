//! How a server's project is built.

#[derive(Clone, Copy, PartialEq)]
pub enum Toolchain {
    Npm,
    Pnpm,
    Yarn,
    Uv,
    Pip,
    Go,
    Rust,
    Unknown,
}
