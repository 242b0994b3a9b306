// Preloaded into a server, this fails the calls that write the store's files: those that append with
// ENOSPC while the file that DISK_FULL names exists, and syncs with EIO while that of SYNC_FAILS does.

#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(int descriptor, const char *variable, int error) {
    char link[64], path[4096] = {0};
    if (access(getenv(variable), F_OK) != 0) return 0;
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) < 0) return 0;
    if (!strstr(path, "/rocksdb/") && !strstr(path, "/journal")) return 0;
    errno = error;
    return 1;
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
    return fails(descriptor, "DISK_FULL", ENOSPC) ? -1 : syscall(SYS_write, descriptor, bytes, count);
}

int fdatasync(int descriptor) {
    return fails(descriptor, "SYNC_FAILS", EIO) ? -1 : syscall(SYS_fdatasync, descriptor);
}
