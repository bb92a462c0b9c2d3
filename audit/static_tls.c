/* With an auditor, the loader lays out static TLS before it has seen the libraries that a program starts with. They
 * must then fit in the small surplus that is meant for dlopen, and a program with jemalloc or TSan can't start.
 *
 * A larger surplus for all would hide a real shortage, and take from every thread's stack. So only a program that needs
 * more is started again, before any of its code has run, with just that much. Where glibc has no tunable for it,
 * the program is started again unwatched. */
#include "audit.h"

#include <fcntl.h>

enum {
    /* What the loader adds for an auditor's own libc. Ours has none, so the program's libraries may have it. */
    SPARE = 288,
    /* The surplus has 1,664 bytes. Aarch64's linkers don't mark a library that uses it, so any might. */
    MOST_UNMARKED = 1024,
    DEFAULT_OPTIONAL = 512,
    MOST_HEADERS = 32,
    /* The kernel allows at most 6 MB of arguments and variables, each with a pointer. */
    MOST_WORDS = 1 << 20,
    MOST_BYTES = 8 << 20,
};

#define TUNABLES "GLIBC_TUNABLES="
#define OPTIONAL "glibc.rtld.optional_static_tls="
#define GRANTED "CUDAPATHFINDER_STATIC_TLS="
#define AUDITORS "LD_AUDIT="

struct restart {
    char *arguments[MOST_WORDS], *variables[MOST_WORDS];
    char command_line[MOST_BYTES], new_variables[MOST_BYTES];
    char program[PATH_SIZE];
};

static size_t tls_size(const char *path) {
    static struct {
        ElfW(Ehdr) file;
        ElfW(Phdr) segments[MOST_HEADERS];
    } headers;
    int fd = open_file(path, O_RDONLY);
    if (fd < 0)
        return 0;
    long size = system_call(SYS_pread64, fd, (long)&headers.file, sizeof headers.file, 0, 0, 0);
    if (size == sizeof headers.file)
        size = system_call(SYS_pread64, fd, (long)headers.segments, sizeof headers.segments, (long)headers.file.e_phoff, 0, 0);
    close_file(fd);
    for (long i = 0; i < headers.file.e_phnum && i < size / (long)sizeof *headers.segments; i++)
        if (headers.segments[i].p_type == PT_TLS)
            return headers.segments[i].p_memsz + headers.segments[i].p_align;
    return 0;
}

static size_t number_in(const char *text) {
    size_t number = 0;
    while (text && *text >= '0' && *text <= '9')
        number = number * 10 + (size_t)(*text++ - '0');
    return number;
}

static char *copy_number(char *to, size_t number) {
    if (number >= 10)
        to = copy_number(to, number / 10);
    *to++ = (char)('0' + number % 10);
    *to = 0;
    return to;
}

static size_t optional_tls(const char *tunables) {
    size_t size = DEFAULT_OPTIONAL;
    for (; *tunables; tunables++)
        if (after(tunables, OPTIONAL))
            size = number_in(after(tunables, OPTIONAL));
    return size;
}

/* The loader may have edited the arguments that it passes on, so they are read from the kernel. */
static bool read_arguments(struct restart *r) {
    int fd = open_file("/proc/self/cmdline", O_RDONLY);
    long size = 0, more;
    if (fd < 0)
        return false;
    while ((more = system_call(SYS_read, fd, (long)(r->command_line + size), MOST_BYTES - 1 - size, 0, 0, 0)) > 0)
        size += more;
    close_file(fd);
    char **argument = r->arguments;
    for (long at = 0; at < size && argument < r->arguments + MOST_WORDS - 1; at++)
        if (at == 0 || !r->command_line[at - 1])
            *argument++ = r->command_line + at;
    return size > 0;
}

/* Copies the variables, less those of two names, and returns where more may follow. */
static char **variables_without(struct restart *r, const char *one, const char *other) {
    char **kept = r->variables;
    for (char **entry = variables; *entry && kept < r->variables + MOST_WORDS - 3; entry++)
        if (!after(*entry, one) && !after(*entry, other))
            *kept++ = *entry;
    return kept;
}

static void add_room(struct restart *r, size_t granted, size_t needed) {
    const char *limit = r->new_variables + MOST_BYTES - PATH_SIZE, *tunables = variable(TUNABLES) ? variable(TUNABLES) : "";
    char **added = variables_without(r, TUNABLES, GRANTED), *end = added[0] = r->new_variables;
    end = copy(copy(end, limit, TUNABLES), limit, tunables);
    end = copy(copy(end, limit, tunables[0] ? ":" : ""), limit, OPTIONAL);
    added[1] = copy_number(end, optional_tls(tunables) + needed - granted) + 1;
    copy_number(copy(added[1], limit, GRANTED), needed);
}

/* The doctor put us last, after any auditors of the user's own. */
static void leave_us_out(struct restart *r) {
    char **added = variables_without(r, AUDITORS, AUDITORS);
    char *end = copy(copy(r->new_variables, r->new_variables + MOST_BYTES, AUDITORS), r->new_variables + MOST_BYTES,
                     variable(AUDITORS) ? variable(AUDITORS) : "");
    while (end > r->new_variables && *end != ':')
        end--;
    if (*end == ':')
        *end = 0, *added = r->new_variables;
    assert_fact(fact_of((const char *[]){"unwatched", "static-tls", "file", r->program, NULL}));
}

static void restart(size_t granted, size_t needed, unsigned audit_version) {
    struct restart *r = map_memory(-1, sizeof *r);
    if (!r)
        return;
    read_link("/proc/self/exe", r->program);
    if (read_arguments(r)) {
        if (audit_version >= 2) /* That is glibc 2.35, the first that is sure to have the tunable. */
            add_room(r, granted, needed);
        else
            leave_us_out(r);
        system_call(SYS_execve, (long)r->program, (long)r->arguments, (long)r->variables, 0, 0, 0);
    }
    system_call(SYS_munmap, (long)r, sizeof *r, 0, 0, 0, 0);
}

void make_room_for_tls(const struct link_map *library, unsigned audit_version) {
    static size_t all, marked;
    size_t size = tls_size(library->l_name);
    all += size;
    marked += dynamic_value(library, DT_FLAGS) & DF_STATIC_TLS ? size : 0;
    size_t granted = audit_version >= 2 ? number_in(variable(GRANTED)) : 0;
    if (marked > granted + SPARE || all > granted + MOST_UNMARKED)
        restart(granted, all > MOST_UNMARKED ? all : marked, audit_version);
}
