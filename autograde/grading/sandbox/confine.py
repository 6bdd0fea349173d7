"""Confine a process on Linux: Landlock for files, seccomp for what Landlock doesn't cover."""

import ctypes
import errno
import os
import socket
from typing import TYPE_CHECKING

import pyseccomp as seccomp

if TYPE_CHECKING:  # its library may be missing, and the rest is still worth applying
    from autograde.grading.sandbox.file_rules import FileRules

REFUSED = (
    "socket connect io_uring_setup "  # the network, and local servers
    "setsid setpgid unshare setns "  # leaving the process group, which is killed as one
    "ptrace process_vm_readv process_vm_writev pidfd_getfd perf_event_open bpf userfaultfd "
    "setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr "
    "shmget shmat msgget msgsnd msgrcv semget semop mq_open keyctl add_key request_key "
    "truncate open_by_handle_at fanotify_init "
    "chown fchown lchown fchownat setxattr fsetxattr lsetxattr "
    "removexattr fremovexattr lremovexattr"
)
# Landlock lets these through to any file that the user owns. They report success and do nothing,
# so that an honest `shutil.copy` still works.
IGNORED = "chmod fchmod fchmodat utime utimes utimensat futimesat"
# Too new for some versions of libseccomp to know by name. Their numbers hold on every processor.
OPENAT2, FCHMODAT2, SETXATTRAT, REMOVEXATTRAT, FILE_SETATTR = 437, 452, 463, 466, 469
SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
PR_SET_NO_NEW_PRIVS = 38
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, F_SETOWN, F_SETOWN_EX = 1, 4, 8, 15
CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2


class Confinement:
    """Rules made once, in the warm parent, for each child to apply to itself.

    Without `files`, it still closes the network and other processes.
    """

    def __init__(self, files: "FileRules | None") -> None:
        self.files = files
        self.filter = _system_call_filter(allow_signals=bool(files and files.cover_signals))
        self.libc = ctypes.CDLL(None, use_errno=True)

    def apply(self) -> None:
        self._drop_privileges()
        if self.libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0):
            raise OSError(ctypes.get_errno(), "could not give up new privileges")
        if self.files:
            self.files.apply()
        self.filter.load()

    def _drop_privileges(self) -> None:
        """Root keeps only the right to read past file modes, and Landlock bounds that."""
        header, sets = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        self.libc.capget(header, sets)
        kept = sets[0] & CAP_DAC_READ_SEARCH
        if self.libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
            raise OSError(ctypes.get_errno(), "could not drop privileges")


def _system_call_filter(*, allow_signals: bool) -> seccomp.SyscallFilter:
    rules, refuse, equal = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM), _equal
    for call in (*REFUSED.split(), SETXATTRAT, REMOVEXATTRAT, FILE_SETATTR):
        rules.add_rule(refuse, call)
    for call in (*IGNORED.split(), FCHMODAT2):
        rules.add_rule(seccomp.ERRNO(0), call)
    for call in ("prlimit64", "sched_setaffinity"):  # on any process but itself
        rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, 0))
    for option in (PR_SET_PDEATHSIG, PR_SET_DUMPABLE):
        rules.add_rule(refuse, "prctl", equal(0, option))
    # A datagram socket can send to a named one without connecting.
    rules.add_rule(refuse, "socketpair", equal(1, socket.SOCK_DGRAM, mask=socket.SOCK_DGRAM))
    # Before Linux 6.2, Landlock lets a read-only open truncate a file.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), OPENAT2)
    for call, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(refuse, call, equal(flags, os.O_TRUNC, mask=os.O_TRUNC | os.O_ACCMODE))
        # Opening for neither reading nor writing asks Landlock for no right at all.
        rules.add_rule(refuse, call, equal(flags, os.O_ACCMODE & 3, mask=3))
    if not allow_signals:
        for call in SIGNALS.split():
            rules.add_rule(refuse, call)
        for command in (F_SETOWN, F_SETOWN_EX):
            rules.add_rule(refuse, "fcntl", equal(1, command))
    return rules


def _equal(argument: int, value: int, mask: int = 0xFFFFFFFF) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)
