//! Random turns of commands and file tools, among the edits of the user and of a second session.
//! `SIDEROOM_SEED` picks the first seed, and `SIDEROOM_ROUNDS` how many there are.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use sideroom_test_support::*;

use crate::desk::*;

crate::tests![an_undo_gives_the_tree_without_the_turn_or_changes_nothing_and_says_why];

const START: &str =
    "mkdir -p a/a a/b b c/c; for f in a/a/a a/a/b a/c b/a b/b c/a d; do echo $f > $f; done
    seq 30000 > c/b; chmod 600 d; chmod 700 b; ln -s ../d b/c";

fn an_undo_gives_the_tree_without_the_turn_or_changes_nothing_and_says_why(desk: Desk) {
    let (first, rounds) = (number_from("SIDEROOM_SEED", 0), number_from("SIDEROOM_ROUNDS", 40));
    let undone =
        (first..first + rounds).filter(|seed| Round::new(&desk, *seed as u64).play()).count();
    println!("{undone} of {rounds} random turns were undone and redone, and the others refused");
    assert!(undone * 2 >= rounds, "only {undone} of {rounds} were undone");
}

/// One turn in a workspace of its own, and a model of what an undo must leave.
struct Round<'a> {
    desk: &'a Desk,
    random: Rng,
    folder: PathBuf,
    sessions: [Session; 2],
    /// The tree as it would be had the turn never run.
    expected: Tree,
    /// By inode, where each file and folder lies in `expected`. Holding it open keeps its inode its own.
    originals: HashMap<u64, (PathBuf, File)>,
    /// Someone has edited what the turn had changed, so a refusal is right too.
    is_contested: bool,
    story: String,
}

impl<'a> Round<'a> {
    fn new(desk: &'a Desk, seed: u64) -> Self {
        let folder = desk.world.folder(&format!("round-{seed}"));
        desk.user(&format!("cd ../round-{seed}; {START}"));
        let sessions = [(); 2].map(|()| desk.server.session_with(json!({ "workspace": folder })));
        let (expected, story) = (Tree::of(&folder), format!("SIDEROOM_SEED={seed}"));
        let random = Rng::with_seed(seed);
        let mut round = Self {
            desk,
            random,
            folder,
            sessions,
            expected,
            originals: HashMap::new(),
            is_contested: false,
            story,
        };
        round.register(Path::new(""), PathBuf::new());
        for path in round.expected.0.clone().into_keys().filter(|path| path != Path::new("b/c")) {
            round.register(&path, path.clone());
        }
        round
    }

    /// Returns whether the turn was undone.
    fn play(mut self) -> bool {
        self.run_turn();
        self.let_others_work();
        let before_undo = Tree::of(&self.folder);
        let mut undos = 0;
        for command in [format!("/undo {}", self.path()), "/undo".into()]
            .into_iter()
            .skip(self.random.usize(..2))
        {
            let before = Tree::of(&self.folder);
            let said = self.say(&command);
            if said["output"].is_null() {
                before.assert_is_in(&self.folder, &self.story);
                let names_why =
                    ["has been", "cannot go back"].iter().any(|why| said.to_string().contains(why));
                assert!(self.is_contested && names_why, "{}", self.story);
                return false;
            }
            undos += usize::from(!text(&said["output"]).starts_with("No turn"));
        }
        self.expected.assert_is_in(&self.folder, &self.story);
        self.refuses_to_redo_over_an_edit(&before_undo, undos);
        (0..undos).for_each(|_| drop(self.say("/redo")));
        before_undo.assert_is_in(&self.folder, &self.story);
        self.say("/undo");
        self.expected.assert_is_in(&self.folder, &self.story);
        true
    }

    fn refuses_to_redo_over_an_edit(&mut self, redone: &Tree, undos: usize) {
        let is_file = |thing: Option<&Thing>| matches!(thing, Some(Thing::File { .. }));
        let is_rewritten = |path: &&PathBuf| {
            let (now, then) = (self.expected.0.get(*path), redone.0.get(*path));
            path.parent() == Some(Path::new("")) && is_file(now) && now != then
        };
        let Some(path) = self.expected.0.keys().find(is_rewritten).filter(|_| undos == 1).cloned()
        else {
            return;
        };
        let (file, name) = (self.folder.join(&path), path.display().to_string());
        let content = fs::read(&file).unwrap();
        fs::write(&file, "edited after the undo").unwrap();
        let (edited, said) = (Tree::of(&self.folder), self.say("/redo"));
        assert!(
            said.to_string().contains(&format!("{name} has been edited since")),
            "{}",
            self.story
        );
        edited.assert_is_in(&self.folder, &self.story);
        fs::write(file, content).unwrap();
    }

    fn run_turn(&mut self) {
        let steps =
            Vec::from_iter((0..self.random.usize(2..7)).map(|_| (self.step(), Gate::new())));
        let model = &self.desk.world.model;
        model.push(steps[0].0.0.clone().held_by(&steps[0].1));
        self.sessions[0].send("Go").ok();
        for (index, ((_, told), gate)) in steps.iter().enumerate() {
            gate.wait_until_reached();
            self.let_others_work();
            if let Some(((next, _), gate)) = steps.get(index + 1) {
                model.push(next.clone().held_by(gate));
            }
            self.story += &format!("\nmodel: {told}");
            gate.open();
        }
        self.sessions[0].wait_until_idle();
    }

    /// Many of its operations fail, as their paths are drawn blindly.
    fn step(&mut self) -> (Reply, String) {
        let (path, word) = (self.path(), self.word());
        match self.random.usize(..8) {
            0 => (
                reads(&path).and_call("write", json!({ "path": path, "content": word })),
                format!("write {path}"),
            ),
            1 => (edits(&path, "\n", &format!(" {word}\n")), format!("edit {path}")),
            _ => {
                let line = Vec::from_iter((0..self.random.usize(1..9)).map(|_| self.operation()))
                    .join("; ");
                (command(&format!("{line}; true")), line)
            }
        }
    }

    fn operation(&mut self) -> String {
        let (one, other, word) = (self.path(), self.path(), self.word());
        match self.random.usize(..17) {
            0 => format!("echo {word} > {one}"),
            1 | 2 => format!("echo {word} >> {one}"),
            3 => format!("sed -i 's/$/ {word}/' {one}"),
            4 => format!("rm {one}"),
            5 => format!("rm -r {one}"),
            6 => format!("mkdir -p {one}"),
            7..=9 => format!("mv {one} {other}"),
            10 => format!("mv -T {one} {other}"),
            11 => format!("mv {one} t && mv {other} {one}; mv t {other}"),
            12 => format!("cp -a {one} {other}"),
            13 => format!("chmod {} {one}", self.random.choice([700, 750, 755, 777]).unwrap()),
            14 => format!("ln -sfn {} {one}", self.random.choice(["a", "b", "d"]).unwrap()),
            15 => format!("(echo {word} >> {one} & mkdir {other} & wait)"),
            // Long enough for what came before to be settled on its own.
            _ => "sleep 0.01".into(),
        }
    }

    /// The user or the second session creates a file in an original folder, or appends to an original
    /// file. Either may have been moved or changed by the turn.
    fn let_others_work(&mut self) {
        while self.random.usize(..3) == 0 {
            let paths = Tree::of(&self.folder).0.into_keys().chain([PathBuf::new()]);
            let known =
                Vec::from_iter(paths.filter_map(|path| Some((self.original_of(&path)?, path))));
            let (mut original, mut path) = self.random.choice(known).unwrap();
            let (word, found) = (self.word(), Thing::at(&self.folder.join(&path)));
            if matches!(found, Thing::Folder { .. }) {
                (original, path) = (original.join(&word), path.join(&word));
            } else if self
                .original_of(path.parent().unwrap())
                .map(|it| it.join(path.file_name().unwrap()))
                != Some(original.clone())
            {
                continue;
            } else {
                self.is_contested |= self.expected.0[&original] != found;
            }
            let line = format!("echo {word} >> {}", path.display());
            if self.random.bool() {
                self.desk.user(&format!("cd '{}'; {line}", self.folder.display()));
            } else {
                self.desk.turn_in(&self.sessions[1], [command(&line)]).ok();
            }
            self.story += &format!("\nsomeone else: {line}");
            self.expected.0.insert(original.clone(), Thing::at(&self.folder.join(&path)));
            self.register(&path, original);
        }
    }

    fn register(&mut self, path: &Path, original: PathBuf) {
        let file = File::open(self.folder.join(path)).unwrap();
        self.originals.insert(file.metadata().unwrap().ino(), (original, file));
    }

    fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let inode = self.folder.join(path).symlink_metadata().unwrap().ino();
        Some(self.originals.get(&inode)?.0.clone())
    }

    fn say(&mut self, command: &str) -> Value {
        let said = self.sessions[0].send(command).json();
        self.story += &format!("\n{command}: {said}");
        said
    }

    fn path(&mut self) -> String {
        let depth = self.random.choice([1, 1, 2, 2, 2, 3]).unwrap();
        Vec::from_iter((0..depth).map(|_| self.random.char('a'..='d').to_string())).join("/")
    }

    fn word(&mut self) -> String {
        format!("w{}", self.random.u32(..))
    }
}
