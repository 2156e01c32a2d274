//! Passes open files and sockets to another process.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const SPACE: usize = rustix::cmsg_space!(ScmRights(3));

/// Room for a path in which each byte is escaped.
const LONGEST_MESSAGE: usize = 32 * 1024;

/// Takes up to three, for a socket that carries nothing else.
pub(crate) fn send(channel: impl AsFd, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
    send_bytes(channel, &[0], descriptors)
}

/// Fails with `UnexpectedEof` once the other end has closed.
pub(crate) fn receive<const N: usize>(channel: impl AsFd) -> io::Result<[OwnedFd; N]> {
    let (_, descriptors) = receive_bytes(channel, &mut [0])?;
    descriptors.try_into().map_err(|_| io::Error::other("too many files are open"))
}

/// For a socket that keeps messages apart, or carries only this one.
pub(crate) fn send_message(
    channel: impl AsFd,
    message: &impl Serialize,
    descriptor: Option<BorrowedFd<'_>>,
) -> io::Result<()> {
    send_bytes(channel, &serde_json::to_vec(message)?, descriptor.as_slice())
}

pub(crate) fn receive_message<T: DeserializeOwned>(
    channel: impl AsFd,
) -> io::Result<(T, Option<OwnedFd>)> {
    let mut bytes = vec![0; LONGEST_MESSAGE];
    let (length, mut descriptors) = receive_bytes(channel, &mut bytes)?;
    Ok((serde_json::from_slice(&bytes[..length])?, descriptors.pop()))
}

fn send_bytes(channel: impl AsFd, bytes: &[u8], descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    retry_on_intr(|| sendmsg(&channel, &[IoSlice::new(bytes)], &mut control, SendFlags::empty()))?;
    Ok(())
}

fn receive_bytes(channel: impl AsFd, bytes: &mut [u8]) -> io::Result<(usize, Vec<OwnedFd>)> {
    #[cfg(target_os = "linux")]
    const FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    const FLAGS: RecvFlags = RecvFlags::empty();

    let mut space = [MaybeUninit::uninit(); SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received =
        retry_on_intr(|| recvmsg(&channel, &mut [IoSliceMut::new(bytes)], &mut control, FLAGS))?;
    if received.bytes == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut descriptors = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            descriptors.extend(rights);
        }
    }
    for descriptor in &descriptors {
        fcntl_setfd(descriptor, FdFlags::CLOEXEC)?;
    }
    Ok((received.bytes, descriptors))
}
