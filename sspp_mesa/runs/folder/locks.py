"""Taking a folder's lock, and saying why that failed."""

import errno
import os
from pathlib import Path
from tempfile import TemporaryFile

from filelock import BaseFileLock, Timeout

from sspp_mesa.errors import InputError

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)


def acquire(lock: BaseFileLock, folder: Path) -> None:
    """Take `lock`, which is in `folder`. A full or read-only disk raises its `OSError`."""
    try:
        lock.acquire()
    except (OSError, NotImplementedError) as error:
        if cause := _why_no_locks(folder):
            raise InputError(
                f"{folder} is on a file system that does not support locks ({cause}), so a second writer could not be "
                "kept out. Choose an --out on a local disk, or ask for this one to be mounted with locks."
            ) from None
        if isinstance(error, Timeout):
            raise InputError(f"{folder} is locked: another process is writing it. Wait, or stop that one.") from None
        raise


def _why_no_locks(folder: Path) -> str:
    """filelock may report a lack of locks as a lock that is held, so this tries a file that nobody holds."""
    if os.name != "posix":
        return ""
    import fcntl

    try:
        with TemporaryFile(dir=folder) as file:
            fcntl.flock(file.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return os.strerror(error.errno) if error.errno in _NO_LOCKS else ""
    return ""
