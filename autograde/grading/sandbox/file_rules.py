"""Say, with Landlock, which files a student's code may read and write."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope
from py_landlock.landlock_sys import PathBeneathAttr, RulesetAttr

import textcat_utils

READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
SYSTEM = [
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
    *("/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    "/sys/fs/cgroup/cpu.max",
]
SIGNAL_SCOPE_ABI = 6


class FileRules:
    """Making them raises an error if this system has no Landlock."""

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
        self.cover_signals = abi >= SIGNAL_SCOPE_ABI

    def apply(self) -> None:
        landlock.restrict_self(self.ruleset, None)
        os.close(self.ruleset)  # or the child could add rules for those that come after it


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
