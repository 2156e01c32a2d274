# List the recipes
default:
    @just --list

# Install what the other recipes need
setup:
    scripts/setup

# Renew what follows from wit/ and host/view
generate:
    scripts/generate

# Rebuild the committed guests, fixtures and page, or only the parts named
bundle *parts:
    scripts/bundle {{parts}}

# Run the tests that need only Rust
test *arguments:
    cargo test {{arguments}}

# Run the tests that need more: browsers, other languages, and servers that we did not write
test-all:
    scripts/test-all

# Check formatting and lints, with warnings denied
lint:
    scripts/lint

# Time Sideroom beside its peers; name rows to run only those
bench *rows:
    scripts/bench {{rows}}

# Make a release archive: the binary, shell completions and man pages
dist:
    scripts/dist

# Pack the runtime, API and SDK crates, and build each from its package
package *arguments:
    scripts/package {{arguments}}

# Fuzz the parsers for ten minutes each, or only the targets named
fuzz *targets:
    scripts/fuzz {{targets}}

# Run 1,000 kills, 200 full disks and ten minutes of load, and print the figures
endure *filter:
    SIDEROOM_KILLS=1000 SIDEROOM_FULL_DISKS=100 SIDEROOM_SESSIONS=1000 SIDEROOM_RELOADS=600 \
        cargo test --release --test endurance -- --include-ignored --nocapture --test-threads 1 {{filter}}
