fn main() {
    // `include_dir!` cannot tell cargo which files it has read.
    println!("cargo::rerun-if-changed=../../bundle/page");
}
