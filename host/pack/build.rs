const ENGINE: &str = "../../bundle/engines/javascript.wasm";

fn main() {
    // `include_dir!` cannot tell cargo which files it has read.
    for folder in ["engines/javascript/library", "sdk/js/sideroom", "sdk/python/sideroom"] {
        println!("cargo::rerun-if-changed=../../guests/{folder}");
    }
    // Hashing it at each start would take as long as starting a script.
    println!("cargo::rerun-if-changed={ENGINE}");
    let digest = blake3::hash(&std::fs::read(ENGINE).expect("bundle/ has the engine"));
    println!("cargo::rustc-env=JAVASCRIPT_DIGEST={digest}");
}
