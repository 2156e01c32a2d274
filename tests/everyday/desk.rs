//! The desk of a user who is not root: a lived-in home outside `/tmp`, and a project in it.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use sideroom_test_support::*;
use tempfile::TempDir;

use crate::{BINARY, registries};

pub const SECRET: &str = "made-up-for-a-test";

/// Whom the tests become if they are root. PostgreSQL wants a user who has a name.
const NOBODY: u32 = 65534;

const PATH: &str = "~/.local/bin:~/.local/share/pnpm:~/.cargo/bin:~/.nvm/node_modules/.bin:~/.local/go/bin:\
    /usr/local/bin:/usr/bin:/bin";

/// `SECRET` and `PROXY` are filled in.
const DOT_FILES: &[(&str, &str)] = &[
    (".bash_history", "mysql -pSECRET\n"),
    (".bashrc", "export GITHUB_TOKEN=SECRET\n"),
    (".cache/other-agent/token", "SECRET"),
    (
        ".cargo/config.toml",
        "[source.crates-io]\nreplace-with = 'mine'\n\
         [registries.mine]\nindex = 'sparse+http://crates.test/'\ntoken = 'SECRET'\n",
    ),
    (".cargo/credentials.toml", "[registry]\ntoken = 'SECRET'\n"),
    (".claude/.credentials.json", r#"{"accessToken": "SECRET"}"#),
    (".codex/auth.json", r#"{"key": "SECRET"}"#),
    (".config/go/env", "GOPROXY=http://go.test\nGOSUMDB=off\n"),
    (
        ".config/pip/pip.conf",
        "[global]\nindex-url = http://me:SECRET@pypi.test/\ntrusted-host =\n  pypi.test\n",
    ),
    (".config/uv/uv.toml", "[[index]]\nurl = 'http://me:SECRET@pypi.test/'\ndefault = true\n"),
    (
        ".gitconfig",
        "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n\
         [github]\ntoken = SECRET\n",
    ),
    (".local/share/other-agent/auth.json", "SECRET"),
    (
        ".m2/settings.xml",
        "<settings>\
         <servers><server><id>mine</id><username>me</username><password>SECRET</password></server></servers>\
         <mirrors><mirror><id>mine</id><mirrorOf>*</mirrorOf><url>http://maven.test/</url></mirror></mirrors>\
         <proxies><proxy><host>127.0.0.1</host><port>PROXY</port></proxy></proxies>\
         </settings>",
    ),
    (".netrc", "machine example.test login me password SECRET\n"),
    (".npmrc", "registry=http://npm.test/\n//npm.test/:_authToken=SECRET\naudit=false\n"),
    (".pgpass", "db.test:*:*:me:SECRET\n"),
    (".ssh/id_ed25519", "SECRET"),
];

pub struct Desk {
    pub world: World,
    pub backend: String,
    pub proxy: Site,
    /// These are added to the usual ones, with `~` for the home folder.
    pub variables: Vec<(&'static str, &'static str)>,
    /// Holds the home folder and the registries.
    folder: TempDir,
}

impl Desk {
    pub fn new(backend: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("everyday-").tempdir_in("/var/tmp").unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        let (mut world, top) = (World::new(BINARY), folder.path().canonicalize().unwrap());
        let compiled = world.home.join("cache");
        world.user_home = top.join("me");
        world.home = top.join("me/.sideroom");
        world.workspace = top.join("me/code/project");
        world.binary = top.join("bin/sideroom");
        for folder in [&world.workspace, &world.home, &top.join("registries")] {
            fs::create_dir_all(folder).unwrap();
        }
        let desk = Self {
            world,
            backend: backend.into(),
            variables: Vec::new(),
            proxy: registries::serve(top.join("registries")),
            folder,
        };
        desk.configure("");
        desk.as_tester(r#"cp -RL "$1" "$2""#, &[&compiled, &desk.world.home]);
        desk.hand_over(&top, "");
        desk.install(BINARY, "../bin/sideroom");
        let port = desk.proxy.host.rsplit(':').next().unwrap();
        for (file, text) in DOT_FILES {
            let text = text.replace("SECRET", SECRET).replace(">PROXY<", &format!(">{port}<"));
            desk.write(&format!("~/{file}"), &text);
        }
        desk.shell("chmod 600 ~/.pgpass ~/.netrc; mkdir -m 700 $XDG_RUNTIME_DIR");
        desk
    }

    /// Replaces config.toml.
    pub fn configure(&self, toml: &str) {
        self.world.configure(&format!("confinement = {:?}\n{toml}", self.backend));
    }

    /// Puts a program or a toolchain at a path from the home folder, since the user may be unable to read
    /// the original. Its files are hard links where they can be, and so keep their owner.
    pub fn install(&self, original: impl AsRef<Path>, place: &str) {
        let (original, place) = (original.as_ref(), self.world.user_home.join(place));
        assert!(original.exists(), "{} is missing; run scripts/setup", original.display());
        self.shell(&format!("mkdir -p {:?}", place.parent().unwrap()));
        let copy = r#"cp -alT "$1" "$2" 2>/dev/null || cp -aT --remove-destination "$1" "$2""#;
        self.as_tester(copy, &[original, &place]);
        self.hand_over(&place, "-type d");
    }

    /// Any program, started in the project with the user's variables.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let (mut command, home) = (self.world.program(program), steps::utf8(&self.world.user_home));
        let proxy = format!("http://{}", self.proxy.host);
        command
            .env_remove("TMPDIR")
            .env("PATH", PATH.replace('~', home))
            .env("LANG", "C.UTF-8")
            .envs(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map(|it| (it, &proxy)))
            .env("NO_PROXY", "127.0.0.1,localhost")
            .env("GITHUB_TOKEN", SECRET)
            .env("XDG_RUNTIME_DIR", self.folder.path().join("run"))
            .env("PNPM_HOME", format!("{home}/.local/share/pnpm"))
            // Java takes the home folder from /etc/passwd.
            .env("MAVEN_OPTS", format!("-Duser.home={home} -XX:TieredStopAtLevel=1"))
            .env("REGISTRIES", self.folder.path().join("registries"))
            // Under Landlock, tests that run at once share the names in /tmp.
            .env("UNIQUE", self.unique())
            .envs(self.variables.iter().map(|(name, value)| (name, value.replace('~', home))));
        if is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// A name that no other test has. Shell lines have it as `$UNIQUE`.
    pub fn unique(&self) -> &str {
        self.folder.path().file_name().unwrap().to_str().unwrap()
    }

    /// Runs a line with no sandbox, and returns its output.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        Output::of(self.program("bash").args(["-ec", line])).succeeds().stdout
    }

    /// The shell expands `path`. A relative one is in the project.
    #[track_caller]
    pub fn write(&self, path: &str, text: &str) {
        let line = format!("mkdir -p $(dirname {path}); cat > {path}");
        Output::given(self.program("bash").args(["-ec", &line]), text).succeeds();
    }

    /// Starts a server of the user's on a free `$PORT`, and waits until it prints `ready` on stderr.
    pub fn start_server(&self, line: &str, ready: &str) -> (Process, u16) {
        let port = free_port();
        let mut command = self.program("bash");
        let mut server = Process::spawn(command.args(["-ec", line]).env("PORT", port.to_string()));
        server.wait_until(|printed| printed.stderr.contains(ready).then_some(()));
        (server, port)
    }

    /// A line for each entry of the home folder, and for each file's content, but for the projects and
    /// Sideroom's home.
    pub fn describe_home(&self) -> String {
        self.shell(
            "cd; find . -mindepth 1 '(' -path ./code -o -path ./.sideroom ')' -prune \
             -o -printf '%p %y %m %T@ %l\\n' -type f -exec cksum {} + > ../listing",
        );
        fs::read_to_string(self.folder.path().join("listing")).unwrap()
    }

    fn hand_over(&self, folder: &Path, filter: &str) {
        if is_root() {
            let line = format!(r#"find "$1" {filter} -exec chown {NOBODY}:{NOBODY} {{}} +"#);
            self.as_tester(&line, &[folder]);
        }
    }

    fn as_tester(&self, line: &str, paths: &[&Path]) {
        Output::of(Command::new("sh").args(["-ec", line, "sh"]).args(paths)).succeeds();
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        // Go's modules and an overlay's work folder are read-only.
        let unlock = ["-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"];
        let _ = Command::new("find").arg(self.folder.path()).args(unlock).status();
    }
}

/// What scripts/setup has installed for this suite.
pub fn tool(path: &str) -> PathBuf {
    in_checkout("tests/everyday/tools").join(path)
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn is_root() -> bool {
    rustix::process::getuid().is_root()
}
