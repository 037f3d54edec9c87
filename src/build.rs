//! Links the release binary at a fixed address, as Go does. Relocating it adds a millisecond to each run.

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    let variable = |name| std::env::var(name).unwrap_or_default();
    // A static build asks for the same with `-C relocation-model=static`.
    let is_dynamic = !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("TARGET") == "x86_64-unknown-linux-gnu" && variable("PROFILE") == "release" && is_dynamic {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
