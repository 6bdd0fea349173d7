"""Give files back to their owners where user ids have changed, as after a move to a new machine."""

import os
import pwd

from autograde.hub.layout import Layout
from autograde.hub.unix import find_account, run


def return_files_to_owners(layout: Layout) -> None:
    """A home folder's name tells whose its old user id was. With no such account, root keeps it."""
    new_ids, strays = dict[int, int](), []
    for home in layout.homes.iterdir():
        account, old = find_account(home.name), home.lstat().st_uid
        uid, gid = (account.pw_uid, account.pw_gid) if account else (0, 0)
        if old != uid:
            strays.append((home, f"{uid}:{gid}"))
            new_ids |= {old: uid} if old else {}
    if new_ids and layout.exchange.exists():
        graders = pwd.getpwnam(layout.account).pw_gid
        for _, folders, files, parent in os.fwalk(layout.exchange):
            for name in folders + files:
                if (old := os.lstat(name, dir_fd=parent).st_uid) in new_ids:
                    os.chown(name, new_ids[old], graders, dir_fd=parent, follow_symlinks=False)
    for home, owner in strays:
        run("chown", "-hR", owner, home, doing=f"give {home} back to its owner")
