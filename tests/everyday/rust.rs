use std::path::Path;
use std::process::Command;

use sideroom_test_support::{Output, json};

use crate::day::Day;
use crate::desk::Desk;

sideroom_test_support::tests!(
    cargo_fetches_builds_and_tests,
    cargo_fetches_in_full_access,
    cargo_works_from_folders_that_variables_name
);

/// Installs the tests' own toolchain as rustup does, and publishes two crates.
fn set_up(desk: &Desk) {
    let find = |line| Output::of(Command::new("sh").args(["-ec", line])).succeeds().stdout;
    desk.install(find("realpath $(command -v rustup)").trim(), ".cargo/bin/rustup");
    let toolchain = find("rustc --print sysroot");
    for part in ["bin", "lib"] {
        desk.install(
            Path::new(toolchain.trim()).join(part),
            &format!(".rustup/toolchains/mine/{part}"),
        );
    }
    desk.shell(
        r#"for name in cargo cargo-clippy cargo-fmt rustc rustdoc rustfmt; do ln -s rustup ~/.cargo/bin/$name; done
        rustup default mine
        cargo init --name app
        mkdir $REGISTRIES/crates.test; cd $REGISTRIES/crates.test
        echo '{"dl": "http://crates.test/{crate}.crate"}' > config.json
        for name in warm tiny; do
            mkdir -p $name-1.0.0/src ${name:0:2}/${name:2:2}
            printf "[package]\nname = '$name'\nversion = '1.0.0'\n" > $name-1.0.0/Cargo.toml
            echo "pub const WORD: &str = \"$name works\";" > $name-1.0.0/src/lib.rs
            tar czf $name.crate $name-1.0.0
            echo '{"name": "'$name'", "vers": "1.0.0", "deps": [], "features": {},' \
                '"cksum": "'$(sha256sum $name.crate | head -c 64)'"}' > ${name:0:2}/${name:2:2}/$name
        done"#,
    );
    desk.write(
        "src/main.rs",
        "fn main() { println!(\"{}\", warm::WORD) }\n#[test] fn runs() { main() }\n",
    );
    desk.shell("echo \"warm = '1'\" >> Cargo.toml; cargo fetch");
}

fn cargo_fetches_builds_and_tests(desk: Desk) {
    set_up(&desk);
    let mut day = Day::begin(desk);
    if day.has_warm_caches() {
        day.run("cargo build --offline", "Finished");
    }
    day.run_reaching(
        &["crates.test"],
        "echo \"tiny = '1'\" >> Cargo.toml; cargo build",
        "Compiling tiny",
    );
    day.run("cargo run --offline", "warm works");
    day.run("cargo test", "1 passed");
    day.run_failing("cargo test --quiet -- --no-such-flag", "Unrecognized option");
    day.run("cargo fmt && cargo clippy -- -D warnings", "Finished");
    day.run("cargo update && cargo tree", "tiny v1.0.0");
    day.run("cargo new /tmp/$UNIQUE && cd /tmp/$UNIQUE && cargo run", "Hello, world!");
    day.run(
        "cargo install --debug --path . --root /tmp/$UNIQUE && /tmp/$UNIQUE/bin/app",
        "warm works",
    );
    day.end();
}

/// As container images have it, and those who keep their home folder tidy.
fn cargo_works_from_folders_that_variables_name(mut desk: Desk) {
    set_up(&desk);
    desk.shell("mv ~/.cargo ~/cargo; mv ~/.rustup ~/.local/share/rustup");
    desk.variables = vec![
        ("CARGO_HOME", "~/cargo"),
        ("RUSTUP_HOME", "~/.local/share/rustup"),
        ("PATH", "~/cargo/bin:/usr/bin:/bin"),
    ];
    let mut day = Day::begin(desk);
    day.run_reaching(
        &["crates.test"],
        "echo \"tiny = '1'\" >> Cargo.toml; cargo run",
        "warm works",
    );
    day.end();
}

fn cargo_fetches_in_full_access(desk: Desk) {
    set_up(&desk);
    let mut day = Day::begin(desk);
    day.session = day.server.session_with(json!({ "mode": "full-access" }));
    day.run("echo \"tiny = '1'\" >> Cargo.toml; cargo run", "warm works");
    day.end();
}
