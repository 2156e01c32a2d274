//! Rewrites the generated files that are stale. It is an example, and not a binary, so that
//! `cargo run` and `cargo install` find only `sideroom`.

fn main() -> anyhow::Result<()> {
    let repository = sideroom_codegen::repository();
    for file in sideroom_codegen::stale_files(&repository)? {
        file.write(&repository)?;
        println!("wrote {}", file.path);
    }
    Ok(())
}
