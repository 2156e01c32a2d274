//! Everyday programs, each with its own way of changing a file.

use sideroom_test_support::*;

use crate::desk::*;

crate::tests![editors_and_formatters, git, archivers_and_copiers, python];

const PROJECT: &str = "mkdir -p src/deep docs empty; echo 'fn  main( ){ }' > src/main.rs; echo deep > src/deep/d.txt
    printf 'one\ntwo\n' > notes.txt; echo secret > .env; chmod 600 .env; echo x > run.sh; chmod 750 run.sh
    ln -s notes.txt link; seq 50000 > docs/large.txt";

fn editors_and_formatters(desk: Desk) {
    desk.user(PROJECT);
    // The test's own toolchain, since the world's user has none.
    let toolchain = Output::of(std::process::Command::new("rustc").args(["--print", "sysroot"]))
        .succeeds()
        .stdout;
    for line in [
        "sed -i s/e/E/ notes.txt .env docs/large.txt link",
        "sed -i.bak s/x/y/ run.sh",
        "perl -pi -e s/one/1/ notes.txt",
        &format!("'{}/bin/rustfmt' src/main.rs", toolchain.trim()),
        "sort -r -o notes.txt notes.txt",
        // As most editors save, and as Vim does.
        "echo new > .notes.tmp; chmod 640 .notes.tmp; mv .notes.tmp notes.txt",
        "mv notes.txt notes.txt~; echo new > notes.txt; rm notes.txt~",
        "dd if=/dev/zero of=docs/large.txt bs=1 count=9 seek=70000 conv=notrunc; install -m 700 run.sh bin",
    ] {
        desk.undoes_exactly(line);
    }
}

fn git(desk: Desk) {
    desk.user(PROJECT);
    desk.user(
        "git init -q; echo .env > .gitignore; git add .; git commit -qm first; git rm -q run.sh; echo later > later
        git add later; git commit -qm second; echo unsaved >> notes.txt; echo draft > src/untracked",
    );
    for line in [
        "git mv src lib",
        "git clean -qfdx",
        "git stash -qu",
        "git reset -q --hard",
        "git reset -q --hard HEAD~1",
        "git checkout -- .",
    ] {
        let head = desk.user("git rev-parse HEAD");
        desk.undoes_exactly(line);
        desk.user(&format!("git reset -q {}", head.trim()));
    }
}

fn archivers_and_copiers(desk: Desk) {
    desk.user(PROJECT);
    desk.user(
        "mkdir -p ../new/src/added; cd ../new; echo other > notes.txt; echo new > src/added/a; ln src/added/a src/added/b
        ln -s src link; chmod 700 src; tar -cf ../new.tar *",
    );
    for line in [
        "tar -xpf ../new.tar",
        "tar -czf all.tgz --remove-files src docs",
        "rsync -a --delete ../new/ .",
        "rsync -a --inplace ../new/ .",
        "cp -a --remove-destination ../new/. .",
        "gzip -r docs; find src -name '*.txt' -delete",
    ] {
        desk.undoes_exactly(line);
    }
}

fn python(desk: Desk) {
    desk.user(PROJECT);
    for code in [
        "shutil.rmtree('src'); shutil.move('docs', 'empty')",
        "shutil.copytree('src', 'docs', dirs_exist_ok=True); shutil.copy2('.env', 'notes.txt')",
        "f = open('docs/large.txt', 'r+b'); mmap.mmap(f.fileno(), 0)[:2] = b'xx'; os.truncate('notes.txt', 1)",
        "f = os.open('.', os.O_TMPFILE | os.O_WRONLY); os.write(f, b'x'); os.link(f'/proc/self/fd/{f}', 'named', src_dir_fd=f)",
        "assert ctypes.CDLL(None).renameat2(-100, b'src', -100, b'docs', 2) == 0",
        "sqlite3.connect('data.db').executescript('create table t(a); insert into t values (1)')",
    ] {
        desk.undoes_exactly(&format!(
            "python3 -c \"import ctypes, mmap, os, shutil, sqlite3; {code}\""
        ));
    }
}
