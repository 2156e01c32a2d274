//! A pseudo-terminal, and the screen that its output draws.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Instant;

use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, ioctl_tiocsctty, kill_process, setsid};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};
use vt100::{MouseProtocolMode, Parser, Screen};

use crate::PATIENCE;

const END_OF_PICTURE: &[u8] = b"\x1b[?2026l";

pub struct Terminal {
    /// All that the program has written.
    pub written: Vec<u8>,
    master: File,
    output: Receiver<Vec<u8>>,
    parser: Parser,
    child: Child,
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        let master = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        fcntl_setfd(&master, FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty());
        let slave = slave.unwrap();
        let (rows, columns) = (36, 120);
        tcsetwinsize(&master, size(rows, columns)).unwrap();
        let end = || slave.try_clone().unwrap();
        command.env("TERM", "xterm-256color").stdin(end()).stdout(end()).stderr(end());
        #[allow(unsafe_code)]
        // SAFETY: it makes two system calls, and neither allocates nor locks.
        unsafe {
            command.pre_exec(move || Ok(setsid().and_then(|_| ioctl_tiocsctty(&slave))?));
        }
        let child = command.spawn().unwrap();

        let ((sender, output), mut reader) = (channel(), master.try_clone().unwrap());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self { written: Vec::new(), master, output, parser: Parser::new(rows, columns, 0), child }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn control(&mut self, letter: char) -> &mut Self {
        self.press(&char::from(letter as u8 & 0x1f).to_string())
    }

    pub fn send(&mut self, text: &str) -> &mut Self {
        self.press(text).press("\r")
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    pub fn resize(&mut self, rows: u16, columns: u16) -> &mut Self {
        // Blank, so that whatever is seen next was drawn for the new size.
        self.parser.screen_mut().set_size(rows, columns);
        self.parser.process(b"\x1b[2J");
        tcsetwinsize(&self.master, size(rows, columns)).unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    pub fn screen(&self) -> &Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    /// The row and the column at which `text` starts.
    #[track_caller]
    pub fn place_of(&self, text: &str) -> (u16, u16) {
        let (rows, columns) = self.screen().size();
        let mut places = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let starts_here = |&(row, column): &(u16, u16)| {
            self.screen().contents_between(row, column, row, columns).starts_with(text)
        };
        places.find(starts_here).unwrap_or_else(|| panic!("no {text:?} in:\n{}", self.text()))
    }

    #[track_caller]
    pub fn cell_of(&self, text: &str) -> &vt100::Cell {
        let (row, column) = self.place_of(text);
        self.screen().cell(row, column).unwrap()
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.wait(&format!("{text:?}"), |terminal| terminal.text().contains(text))
    }

    #[track_caller]
    pub fn sees_no(&mut self, text: &str) -> &mut Self {
        self.wait(&format!("no {text:?}"), |terminal| !terminal.text().contains(text))
    }

    /// Looks only at whole pictures.
    #[track_caller]
    pub fn wait(&mut self, what: &str, is_there: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while self.is_mid_picture() || !is_there(self) {
            assert!(self.read(deadline), "it ended before {what}:\n{}", self.text());
        }
        self
    }

    /// Waits for the program's end, and checks that it has given the terminal back.
    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline) {}
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), MouseProtocolMode::None);
        let modes = tcgetattr(&self.master).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG));
        self.child.wait().unwrap()
    }

    fn is_mid_picture(&self) -> bool {
        self.screen().alternate_screen() && !self.written.ends_with(END_OF_PICTURE)
    }

    /// Returns whether the terminal is still open.
    #[track_caller]
    fn read(&mut self, deadline: Instant) -> bool {
        let left = deadline.checked_duration_since(Instant::now());
        match left.map(|left| self.output.recv_timeout(left)) {
            Some(Ok(bytes)) => {
                self.parser.process(&bytes);
                self.written.extend(bytes);
                true
            }
            Some(Err(RecvTimeoutError::Disconnected)) => false,
            _ => panic!("waited in vain; the screen shows:\n{}", self.text()),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn size(rows: u16, columns: u16) -> Winsize {
    Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }
}
