//! Prepares on the disk what a helper's layout refers to, and starts the helper.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::Ordering::Relaxed;

use crate::caches::{Caches, Mounting};
use crate::connection::{Connection, Terms};
use crate::environment::{remove_proxy_logins, use_proxy};
use crate::layout::{Source, Tmp};
use crate::protocol::Sandbox;
use crate::{Access, Confiner, Temporary};

pub(crate) async fn start_helper(
    confiner: &Confiner,
    access: &Access,
    temporary: &Temporary,
    terms: Terms,
) -> io::Result<Connection> {
    let mut mounting = match terms.sandbox {
        Sandbox::Bubblewrap { .. } if confiner.lacks_overlays().load(Relaxed) => Mounting::Folders,
        Sandbox::Bubblewrap { .. } => Mounting::Overlays,
        _ => Mounting::None,
    };
    let mut is_second_try = false;
    loop {
        let (hold, mut layout) = (temporary.hold()?, terms.layout.clone());
        let mut variables = confiner.environment().for_command(&temporary.tmpdir());
        let mut caches = None;
        if terms.sandbox != Sandbox::None {
            write_stand_ins(access, temporary)?;
            if !layout.is_full_access() {
                // Tools keep locks there, or else under a fixed name in `/tmp`. The user's are read-only.
                variables.insert("XDG_RUNTIME_DIR".into(), temporary.tmpdir().into());
            }
            if let Tmp::Mounted(users) = &layout.tmp {
                users.iter().try_for_each(|entry| temporary.make_mount_point(entry))?;
            }
            // A full disk must not keep a command from running: it may be the one that makes room.
            let mut folders = terms.caches.iter().cloned().chain([temporary.caches()]);
            caches = folders.find_map(|folder| Caches::open(&folder).ok());
            caches
                .iter()
                .try_for_each(|it| it.set_up(access, mounting, &mut layout, &mut variables))?;
        }
        if terms.has_broker && !layout.network {
            use_proxy(&mut variables);
        } else if terms.sandbox != Sandbox::None && !layout.is_full_access() {
            remove_proxy_logins(&mut variables);
        }
        let has_overlays = layout.mounts.values().any(|it| matches!(it, Source::Overlay { .. }));
        match Connection::open(terms.clone(), layout, variables, (hold, caches)).await {
            // They need bubblewrap 0.11, and a file system that can hold a layer.
            Err(_) if has_overlays => (mounting, is_second_try) = (Mounting::Folders, true),
            opened => {
                confiner.lacks_overlays().fetch_or(is_second_try && opened.is_ok(), Relaxed);
                return opened;
            }
        }
    }
}

fn write_stand_ins(access: &Access, temporary: &Temporary) -> io::Result<()> {
    for text in access.user_home().stand_ins.values() {
        let file = temporary.stand_in(text);
        if !fs::read(&file).is_ok_and(|kept| kept == text.as_bytes()) {
            fs::create_dir_all(file.with_file_name(""))?;
            // PostgreSQL's client warns of a password file that others can read.
            let mut options = fs::OpenOptions::new();
            options.write(true).create(true).truncate(true).mode(0o600);
            options.open(file)?.write_all(text.as_bytes())?;
        }
    }
    Ok(())
}
