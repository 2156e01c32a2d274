fn main() {
    // `include_dir!` cannot tell cargo which files it has read.
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=../view/src");
    for folder in ["rust/src", "python/sideroom", "python/template", "js/sideroom", "js/template"] {
        println!("cargo::rerun-if-changed=../../guests/sdk/{folder}");
    }
}
