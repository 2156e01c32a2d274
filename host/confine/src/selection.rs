//! Picks the best back end that works, by starting a helper under each.

use std::collections::HashMap;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::layout::Layout;
use crate::programs::{self, Installed};
use crate::protocol::{self, Reply, Request, Sandbox, Setup};
use crate::{Backend, Report, Unavailable, helper};

const INSTALL_BUBBLEWRAP: &str = "install your system's `bubblewrap` package, as with \
    `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`";
const ALLOW_NAMESPACES: &str = "allow user namespaces (see the sysctl user.max_user_namespaces; a \
    container must allow them too). Where AppArmor restricts them, as on Ubuntu 24.04, save this as \
    /etc/apparmor.d/bwrap, and run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`:
      abi <abi/4.0>,
      include <tunables/global>
      profile bwrap /usr/bin/bwrap flags=(unconfined) {
        userns,
      }";
const ENABLE_LANDLOCK: &str = "use Linux 6.2 or later, with `landlock` in its `lsm=` boot option";
const ALLOW_SEATBELT: &str = "run Sideroom on macOS, and not inside another sandbox";

#[derive(Default)]
pub(crate) struct Selection {
    configured: Option<Backend>,
    installed: OnceLock<Vec<Installed>>,
    /// Each sandbox's `own_sockets`, or why it does not work.
    probed: Mutex<HashMap<Sandbox, Result<bool, String>>>,
}

impl Selection {
    pub fn new(configured: Option<Backend>) -> Self {
        Self { configured, ..Self::default() }
    }

    /// `roots` are folders that a model can write to, or could in another mode.
    pub fn choose(&self, roots: &[&Path]) -> (Sandbox, Report) {
        let mut report = Report {
            backend: Backend::None,
            configured: self.configured,
            unavailable: Vec::new(),
            own_sockets: true,
        };
        let candidates = match &self.configured {
            Some(configured) => std::slice::from_ref(configured),
            None if cfg!(target_os = "linux") => &[Backend::Bubblewrap, Backend::Landlock],
            None if cfg!(target_os = "macos") => &[Backend::Seatbelt],
            None => &[],
        };
        for &backend in candidates {
            match self.try_backend(backend, roots) {
                Ok((sandbox, own_sockets)) => {
                    return (sandbox, Report { backend, own_sockets, ..report });
                }
                Err(unavailable) => report.unavailable.push(unavailable),
            }
        }
        (Sandbox::None, report)
    }

    fn try_backend(
        &self,
        backend: Backend,
        roots: &[&Path],
    ) -> Result<(Sandbox, bool), Unavailable> {
        let unavailable = |reason, fix: &str| Unavailable { backend, reason, fix: fix.to_owned() };
        let (sandbox, fix) = match backend {
            Backend::Bubblewrap => {
                let program =
                    self.find_bwrap(roots).map_err(|why| unavailable(why, INSTALL_BUBBLEWRAP))?;
                (Sandbox::Bubblewrap { program }, ALLOW_NAMESPACES)
            }
            Backend::Landlock => (Sandbox::Landlock, ENABLE_LANDLOCK),
            Backend::Seatbelt => (Sandbox::Seatbelt, ALLOW_SEATBELT),
            Backend::None => return Ok((Sandbox::None, true)),
        };
        let mut probed = self.probed.lock();
        let outcome = probed
            .entry(sandbox.clone())
            .or_insert_with(|| probe(&sandbox).map_err(|error| error.to_string()));
        outcome.clone().map(|own| (sandbox, own)).map_err(|reason| unavailable(reason, fix))
    }

    fn find_bwrap(&self, roots: &[&Path]) -> Result<PathBuf, String> {
        let installed = self.installed.get_or_init(|| {
            let mut found: Vec<_> = programs::on_path("bwrap").collect();
            // The system's comes first: one that the user owns may lie in another session's root.
            found.sort_by_key(|bwrap| bwrap.owner != 0);
            found
        });
        match installed.iter().find(|bwrap| !bwrap.lies_in(roots)) {
            Some(bwrap) => Ok(bwrap.real.clone()),
            None => Err(installed.first().map_or(programs::missing("bwrap"), Installed::refusal)),
        }
    }
}

fn probe(sandbox: &Sandbox) -> io::Result<bool> {
    let (mut command, socket) = helper::keeper_command()?;
    let mut keeper = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    drop(command);
    let setup = Setup::new(sandbox.clone(), Layout::default());
    let reply = socket
        .set_read_timeout(Some(helper::START_DEADLINE * 2))
        .and_then(|()| protocol::send(&socket, &setup))
        .and_then(|()| protocol::receive(&mut BufReader::new(&socket)));
    if reply.is_err() {
        let _ = keeper.kill();
    }
    let _ = protocol::send(&socket, &Request::Quit);
    // Tearing a sandbox down takes as long as making one, and nobody need wait for it.
    std::thread::Builder::new().spawn(move || keeper.wait())?;
    match reply? {
        Reply::Ready(abilities) => Ok(abilities.own_sockets),
        other => Err(other.into_error()),
    }
}
