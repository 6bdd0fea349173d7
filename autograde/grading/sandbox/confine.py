"""Confine a process on Linux: Landlock for files, seccomp for what Landlock doesn't cover."""

import ctypes
import errno
import os
import site
import socket
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope
from py_landlock.landlock_sys import PathBeneathAttr, RulesetAttr
from py_landlock.prctl import set_no_new_privs

import textcat_utils

READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
SYSTEM = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
    *("/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    "/sys/fs/cgroup/cpu.max",
]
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
SIGNAL_SCOPE_ABI = 6
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, F_SETOWN, F_SETOWN_EX = 1, 4, 8, 15
CAPABILITY_VERSION, CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2


class Confinement:
    """Rules made once, in the warm parent, for each child to apply to itself.

    Raises if this system can't confine.
    """

    def __init__(self, scratch: Path, secrets: list[Path]) -> None:
        abi = landlock.get_abi_version()
        handled = get_supported_fs(abi)
        attributes = RulesetAttr()
        attributes.handled_access_fs = handled
        attributes.scoped = get_supported_scope(abi)
        self.ruleset = landlock.create_ruleset(attributes)
        roots = _readable_roots()
        hidden = [*secrets, *_copies_of_autograde(roots)]
        rules = [rule for root in roots for rule in _read_rules(root, hidden)]
        rules.append(
            (Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
        )
        rules.append((scratch, handled & ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)))
        for path, access in rules:
            rule = PathBeneathAttr()
            rule.allowed_access = access & handled
            rule.parent_fd = os.open(path, os.O_PATH)
            landlock.add_rule(self.ruleset, rule)
            os.close(rule.parent_fd)
        self.filter = _system_call_filter(abi)
        self.libc = ctypes.CDLL(None, use_errno=True)

    def apply(self) -> None:
        self._drop_privileges()
        set_no_new_privs()
        landlock.restrict_self(self.ruleset, None)
        os.close(self.ruleset)  # or the child could add rules for those that come after it
        self.filter.load()

    def _drop_privileges(self) -> None:
        """Root keeps only the right to read past file modes, and Landlock bounds that."""
        header, sets = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        self.libc.capget(header, sets)
        kept = sets[0] & CAP_DAC_READ_SEARCH
        if self.libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
            raise OSError(ctypes.get_errno(), "could not drop privileges")


def _readable_roots() -> list[Path]:
    """The Python environment. Not all of sys.path, which can hold a whole checkout."""
    roots = [*SYSTEM, *site.getsitepackages(), *filter(None, [site.getusersitepackages()])]
    roots += [sysconfig.get_path("stdlib"), str(Path(textcat_utils.__file__).parent)]
    roots += [entry for entry in sys.path if entry.endswith("-packages")]
    for prefix in (sys.prefix, sys.base_prefix):
        roots += [f"{prefix}/{part}" for part in ("bin", "lib", "pyvenv.cfg", "share/zoneinfo")]
    return sorted({Path(root).resolve() for root in roots if os.access(root, os.F_OK)})


def _copies_of_autograde(roots: list[Path]) -> Iterator[Path]:
    yield Path(__file__).resolve().parents[2]
    for root in filter(Path.is_dir, roots):
        for pattern in ("autograde", "*-packages/autograde", "python*/*-packages/autograde"):
            yield from (path.resolve() for path in root.glob(pattern))


def _read_rules(path: Path, hidden: list[Path]) -> Iterator[tuple[Path, AccessFs]]:
    """Landlock can only allow, so a folder that holds a hidden one is allowed entry by entry."""
    if path in hidden or path.is_symlink():
        return
    if not path.is_dir():
        yield path, READ_FILE
    elif any(secret.is_relative_to(path) for secret in hidden):
        yield path, AccessFs.READ_DIR
        for entry in path.iterdir():
            yield from _read_rules(entry, hidden)
    else:
        yield path, READ_FILE | AccessFs.READ_DIR


def _system_call_filter(abi: int) -> seccomp.SyscallFilter:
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
    if abi < SIGNAL_SCOPE_ABI:
        for call in SIGNALS.split():
            rules.add_rule(refuse, call)
        for command in (F_SETOWN, F_SETOWN_EX):
            rules.add_rule(refuse, "fcntl", equal(1, command))
    return rules


def _equal(argument: int, value: int, mask: int = 0xFFFFFFFF) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)
