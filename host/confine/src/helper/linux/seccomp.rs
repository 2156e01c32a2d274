//! The system calls that a confined command may not make, or only past the listener.

use std::collections::BTreeMap;

use libc::{AF_INET, AF_INET6, AF_NETLINK, AF_UNIX, c_int};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

use super::file_calls::{self, When};
use super::reads::is_tmp_split;
use crate::layout::{Layout, Tmp};

/// Holds if an argument compares with a value.
type Test = (u8, SeccompCmpOp, c_int);

const FAMILY: u8 = 0;
const TYPE: u8 = 1;
const PROTOCOL: u8 = 2;

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;

pub fn restrict(loopback_only: bool, brokered: bool) -> seccompiler::Result<()> {
    // Each datagram can name its own address, where the broker does not see it.
    let unix_datagrams = vec![(FAMILY, Eq, AF_UNIX), has_bits(TYPE, libc::SOCK_DGRAM)];
    let mut sockets = vec![
        [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK].map(|family| (FAMILY, Ne, family)).to_vec(),
        vec![(FAMILY, Eq, AF_NETLINK), (PROTOCOL, Ne, libc::NETLINK_ROUTE)],
        if brokered { unix_datagrams.clone() } else { vec![(FAMILY, Eq, AF_UNIX)] },
    ];
    let mut denied = BTreeMap::from([
        (libc::SYS_socketpair, vec![unix_datagrams, vec![(FAMILY, Ne, AF_UNIX)]]),
        // A ring opens and connects sockets without a system call for each.
        (libc::SYS_io_uring_setup, vec![]),
        // The kernel's keyrings hold credentials.
        (libc::SYS_add_key, vec![]),
        (libc::SYS_keyctl, vec![]),
        (libc::SYS_request_key, vec![]),
    ]);
    if loopback_only {
        for family in [AF_INET, AF_INET6].map(|family| (FAMILY, Eq, family)) {
            if brokered {
                // Only TCP. SOCK_STREAM is 1, and every other type has one of these bits, or that of
                // SOCK_DGRAM, which the listener refuses.
                sockets.extend([4, 8].map(|bit| vec![family.clone(), has_bits(TYPE, bit)]));
                sockets.push(vec![family, (PROTOCOL, Ne, 0), (PROTOCOL, Ne, libc::IPPROTO_TCP)]);
            } else {
                sockets.push(vec![family]);
            }
        }
    }
    // With this flag, a send connects.
    let sends = [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)];
    denied.extend(sends.map(|(call, at)| (call, vec![vec![has_bits(at, libc::MSG_FASTOPEN)]])));
    denied.insert(libc::SYS_socket, sockets);
    deny(denied)
}

pub fn refuse(calls: Vec<i64>) -> seccompiler::Result<()> {
    deny(calls.into_iter().map(|call| (call, vec![])).collect())
}

fn deny(calls: BTreeMap<i64, Vec<Vec<Test>>>) -> seccompiler::Result<()> {
    let program = compile(calls, SeccompAction::Errno(libc::EPERM as u32))?;
    seccompiler::apply_filter(&[&deny_x32()[..], &program].concat())
}

/// Hands the listener the `brokered` calls, those that it judges, and each call of a program for another
/// architecture, whose numbers differ.
pub fn listened(
    layout: &Layout,
    is_landlock: bool,
    brokered: &[i64],
) -> Result<BpfProgram, BackendError> {
    let of_files = file_calls::calls().filter_map(|(call, when)| match when {
        When::Always => Some((call, vec![])),
        When::Opening(at) => {
            // Programs that walk a tree follow no links. It is enough to hear of the folders that they enter.
            let unheard = if is_tmp_split(layout) { 0 } else { libc::O_NOFOLLOW };
            let reading = (at, MaskedEq((unheard | libc::O_PATH) as u64), 0);
            let flags = file_calls::WRITING_FLAGS.into_iter().chain([libc::O_DIRECTORY]);
            Some((
                call,
                flags.map(|flag| has_bits(at, flag)).chain([reading]).map(|it| vec![it]).collect(),
            ))
        }
        When::GivenPath(at) => Some((call, vec![vec![(at, Ne, 0)]])),
        When::TmpIsLent => (layout.tmp == Tmp::Lent).then_some((call, vec![])),
    });
    let datagrams =
        [AF_INET, AF_INET6].map(|it| vec![(FAMILY, Eq, it), has_bits(TYPE, libc::SOCK_DGRAM)]);
    let datagrams =
        (is_landlock && !layout.network).then(|| (libc::SYS_socket, datagrams.to_vec()));
    let always = [
        libc::SYS_chdir,
        libc::SYS_connect,
        libc::SYS_execve,
        libc::SYS_fchdir,
        libc::SYS_io_uring_setup,
    ];
    let others = brokered.iter().chain(&always).map(|call| (*call, vec![])).chain(datagrams);
    // The compiler does not know the notifying action, so another stands in for it.
    let mut program = compile(of_files.chain(others).collect(), SeccompAction::Trap)?;
    for step in program.iter_mut().filter(|step| step.code == RETURN) {
        if matches!(step.k, libc::SECCOMP_RET_TRAP | libc::SECCOMP_RET_KILL_PROCESS) {
            step.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    Ok(program)
}

/// A call matches if it has no list of tests, or if all the tests of one list hold.
fn compile(
    calls: BTreeMap<i64, Vec<Vec<Test>>>,
    on_match: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    let condition = |(at, comparison, value): Test| {
        SeccompCondition::new(at, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    let rule = |tests: Vec<Test>| {
        SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
    };
    let mut rules = BTreeMap::new();
    for (call, lists) in calls {
        rules.insert(call, lists.into_iter().map(rule).collect::<Result<_, _>>()?);
    }
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::Allow, on_match, architecture)?.try_into()
}

fn has_bits(at: u8, bits: c_int) -> Test {
    (at, MaskedEq(bits as u64), bits)
}

/// x86-64 offers every call a second time under a number with bit 30 set, which no rule would match.
fn deny_x32() -> [sock_filter; 3] {
    let step = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, 1 << 30),
        step(RETURN.into(), 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ]
}
