fn main() {
    // `include_dir!` cannot tell cargo which files it has read.
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=../view/src");
    for folder in ["rust/src", "python/template", "js/template", "js/template-ts"] {
        println!("cargo::rerun-if-changed=../../guests/sdk/{folder}");
    }
}
