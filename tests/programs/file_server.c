/* Mounts a folder read-only, with the delays of a file server.
 *
 *     file_server FOLDER MICROSECONDS MEGABYTES_A_SECOND MOUNT_POINT
 *
 * Each request takes a round trip. Up to 64 are under way at once, and their data queue for one link. */
#define _GNU_SOURCE
#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { AT_ONCE = 64, SECOND = 1000000000 };

static int folder;
static int64_t round_trip_ns, megabytes_a_second;
static _Atomic int64_t link_free_at;

static void wait_for_server(int64_t bytes) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    int64_t now = clock.tv_sec * SECOND + clock.tv_nsec, free_at = link_free_at, sent_at;
    do
        sent_at = (free_at > now ? free_at : now) + bytes * 1000 / megabytes_a_second;
    while (!atomic_compare_exchange_weak(&link_free_at, &free_at, sent_at));
    int64_t arrival = sent_at + round_trip_ns;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){arrival / SECOND, arrival % SECOND}, NULL);
}

static int or_errno(long result) { return result < 0 ? -errno : (int)result; }

static int describe(const char *path, struct stat *info, struct fuse_file_info *file) {
    wait_for_server(0);
    return or_errno(fstatat(folder, path + 1, info, AT_EMPTY_PATH));
}

static int open_entry(const char *path, struct fuse_file_info *file) {
    wait_for_server(0);
    int fd = or_errno(openat(folder, path[1] ? path + 1 : ".", O_RDONLY));
    file->fh = (uint64_t)fd;
    file->keep_cache = true;
    return fd < 0 ? fd : 0;
}

static int close_entry(const char *path, struct fuse_file_info *file) { return close((int)file->fh); }

static int read_file(const char *path, char *buffer, size_t size, off_t offset, struct fuse_file_info *file) {
    wait_for_server((int64_t)size);
    return or_errno(pread((int)file->fh, buffer, size, offset));
}

static int list(const char *path, void *listing, fuse_fill_dir_t fill, off_t offset, struct fuse_file_info *file,
                enum fuse_readdir_flags flags) {
    DIR *entries = fdopendir(dup((int)file->fh));
    if (!entries)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat kind = {.st_mode = DTTOIF(entry->d_type)};
        fill(listing, entry->d_name, &kind, 0, 0);
    }
    return closedir(entries);
}

static void *configure(struct fuse_conn_info *connection, struct fuse_config *config) {
    enum { CACHED_SECONDS = 600 };
    connection->max_background = AT_ONCE;
    connection->congestion_threshold = AT_ONCE;
    config->attr_timeout = config->entry_timeout = config->negative_timeout = CACHED_SECONDS;
    return NULL;
}

int main(int argc, char **argv) {
    static const struct fuse_operations operations = {
        .init = configure, .getattr = describe,   .open = open_entry, .read = read_file,
        .release = close_entry, .opendir = open_entry, .readdir = list, .releasedir = close_entry,
    };
    if (argc != 5 || (folder = open(argv[1], O_RDONLY | O_DIRECTORY)) < 0)
        return 2;
    round_trip_ns = atoll(argv[2]) * 1000;
    megabytes_a_second = atoll(argv[3]);
    char *words[] = {argv[0], "-o", "ro,max_threads=64,max_idle_threads=64", argv[4]};
    return fuse_main(4, words, &operations, NULL);
}
