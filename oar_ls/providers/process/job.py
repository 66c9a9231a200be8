"""A Windows Job Object. The system ends its processes when its handle closes, as it does when we die."""

import struct
import sys

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
_LIMITS = "qqINNINII6Q4N"
"""The layout of `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`, whose third field holds the flags."""


class Job:
    def __init__(self) -> None:
        if sys.platform == "win32":
            import ctypes

            self._kernel = kernel = ctypes.WinDLL("kernel32", use_last_error=True)
            kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
            self._handle = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
            limits = struct.pack(_LIMITS, 0, 0, _KILL_ON_JOB_CLOSE, *[0] * 16)
            if not kernel.SetInformationJobObject(
                self._handle, _EXTENDED_LIMIT_INFORMATION, limits, len(limits)
            ):
                raise ctypes.WinError(ctypes.get_last_error())

    def add(self, pid: int) -> None:
        """Does nothing for a process that has already ended."""
        if sys.platform == "win32":
            import ctypes

            if process := ctypes.c_void_p(self._kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)):
                self._kernel.AssignProcessToJobObject(self._handle, process)
                self._kernel.CloseHandle(process)

    def close(self) -> None:
        if sys.platform == "win32":
            self._kernel.CloseHandle(self._handle)
