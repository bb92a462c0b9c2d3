/* The log is a hash table of facts, in a file that exists only in the doctor's memory. _loader_log.py makes and
 * reads it. A fact that recurs takes no more room, and no process waits for another, so any may die at any moment. */
#include "audit.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum { LOG_SIZE = 4 << 20, SLOTS = 1 << 14, MOST_PROBES = 64, MOST_FIELDS = 12 };

struct log {
    _Atomic uint32_t used, is_full, is_closed;
    /* Each is zero, or the offset of a fact from the start of the log. */
    _Atomic uint32_t slots[SLOTS];
};

static struct log *shared;

/* The path is in the doctor's part of /proc. Once the doctor has gone, it may lead to anybody's file. */
bool open_log(void) {
    static char target[PATH_SIZE];
    const char *path = variable("CUDAPATHFINDER_LOADER_LOG=");
    if (!path)
        return false;
    read_link(path, target);
    int fd = after(target, "/memfd:cudapathfinder-loader-log") ? open_file(path, O_RDWR) : -1;
    if (fd < 0)
        return false;
    if (system_call(SYS_lseek, fd, 0, SEEK_END, 0, 0, 0) == LOG_SIZE)
        shared = map_memory(fd, LOG_SIZE);
    close_file(fd);
    return shared;
}

static uint32_t hash_of(const char *text, uint32_t size) {
    uint32_t hash = 2166136261u; /* FNV-1a */
    for (uint32_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619u;
    return hash;
}

/* Returns the fact at an offset, if it has a text. Any process may have scribbled on the log. */
static struct fact *fact_with(uint32_t offset, const char *text, uint32_t size) {
    if (offset > LOG_SIZE - sizeof(struct fact) - size || offset % _Alignof(struct fact))
        return NULL;
    struct fact *fact = (struct fact *)((char *)shared + offset);
    uint32_t same = 0;
    while (fact->size == size && same < size && fact->fields[same] == text[same])
        same++;
    return same == size ? fact : NULL;
}

/* Writes a fact where no slot leads yet. Returns its offset, or zero if there is no room. */
static uint32_t write_fact(const char *text, uint32_t size) {
    uint32_t room = (sizeof(struct fact) + size + _Alignof(struct fact) - 1) & -_Alignof(struct fact);
    uint32_t last = LOG_SIZE - sizeof *shared - room, start = shared->used;
    do
        if (start > last)
            return 0;
    while (!atomic_compare_exchange_weak(&shared->used, &start, start + room));
    struct fact *fact = (struct fact *)((char *)(shared + 1) + start);
    fact->size = size;
    for (uint32_t i = 0; i < size; i++)
        fact->fields[i] = text[i];
    return sizeof *shared + start;
}

static struct fact *find_or_add(const char *text, uint32_t size) {
    uint32_t hash = hash_of(text, size), written = 0;
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint32_t *slot = &shared->slots[(hash + probe) % SLOTS];
        uint32_t offset = *slot;
        if (!offset && !written && !(written = write_fact(text, size)))
            break;
        if (!offset && atomic_compare_exchange_strong(slot, &offset, written))
            offset = written;
        struct fact *fact = fact_with(offset, text, size);
        if (fact)
            return fact;
    }
    shared->is_full = true;
    return NULL;
}

struct fact *fact_of(const char *const *fields) {
    static char text[MOST_FIELDS * PATH_SIZE]; /* The loader's lock guards it. */
    if (!shared || shared->is_closed)
        return NULL;
    char *end = text;
    for (; *fields; fields++)
        end = copy(end, end + PATH_SIZE, *fields) + 1;
    return find_or_add(text, (uint32_t)(end - text));
}

void assert_fact(struct fact *fact) {
    if (fact)
        fact->count++;
}

void retract_fact(struct fact *fact) {
    if (fact)
        fact->count--;
}
