fn main() {
    // `include_dir!` cannot tell cargo which files it has read.
    for folder in ["templates", "../../../guests/sdk", "../../view/src"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
