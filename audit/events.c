/* The loader tells of each step that works, and never of a failure. So each step asserts the fact that would hold if
 * the load went no further, and the next step retracts it. Go's package trial reads these facts:
 *
 *     program PATH    a process started
 *     loaded PATH     a file was loaded. With a count of zero, it was only mapped, for a load that failed
 *     unwatched WHY   a program, whose file follows, runs without us
 *     stopped STAGE   a load went no further. Its name, its asker and the like follow
 *
 * The stages:
 *
 *     search     the search for a library ended, at a file or at none
 *     link       all the files were mapped, and the first was not relocated
 *     unsure     all were mapped. The process was then killed, or closed them, or they could not be linked
 */
#include "audit.h"

#define EXPORTED __attribute__((visibility("default")))

static bool is_watching, has_started, is_exiting;
static unsigned audit_version;
static char program[PATH_SIZE];

/* The latest load: a dlopen, or the program's start, which has no asker. */
static struct {
    char asker[PATH_SIZE], name[PATH_SIZE];
    /* The library that is being searched for. needed_by is empty if that is the one that was asked for. */
    char library[PATH_SIZE], needed_by[PATH_SIZE];
    /* The first file that it mapped, or NULL, and whether the loader is still looking for what that links. */
    const struct link_map *first;
    bool is_mapping;
    /* The word that the loader relocates last in the first file, what that held before, and whether it must change. */
    const uintptr_t *last_word;
    uintptr_t unrelocated;
    bool must_change;
    bool has_failed;
    struct fact *if_stopped;
    /* if_stopped, where that is a search which found nothing. */
    struct fact *vain_search;
} load;

__attribute__((constructor)) static void prepare(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    variables = environment;
}

uintptr_t dynamic_value(const struct link_map *object, long tag) {
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* Makes a relative path absolute, since the doctor is in another folder. A bare name stays as it is. */
static const char *anchored(const char *name, char path[PATH_SIZE]) {
    char *end = path;
    long size = name[0] != '/' && has_slash(name) ? system_call(SYS_getcwd, (long)path, PATH_SIZE - 1, 0, 0, 0, 0) : 0;
    if (size > 0)
        end = copy(path + size - 1, path + PATH_SIZE, "/");
    copy(end, path + PATH_SIZE, name);
    return path;
}

static const char *path_of(const struct link_map *object, char path[PATH_SIZE]) {
    return anchored(object->l_name[0] ? object->l_name : program, path);
}

static struct fact *loaded_fact(const struct link_map *object) {
    static char path[PATH_SIZE];
    return fact_of((const char *[]){"loaded", path_of(object, path), NULL});
}

static void went_on(void) {
    retract_fact(load.if_stopped);
    load.if_stopped = NULL;
}

static void may_stop(const char *stage, const char *file) {
    went_on();
    load.if_stopped = fact_of((const char *[]){"stopped", stage, "name", load.name, "asker", load.asker, "library", load.library,
                                               "needed-by", load.needed_by, "file", file, NULL});
    assert_fact(load.if_stopped);
    load.vain_search = file[0] ? NULL : load.if_stopped;
}

static void may_stop_unlinked(const char *stage) {
    static char path[PATH_SIZE];
    load.library[0] = load.needed_by[0] = 0;
    may_stop(stage, path_of(load.first, path));
}

static void begin_load(const char *name, const struct link_map *asker) {
    if (load.if_stopped)
        load.if_stopped->outlived++;
    load.if_stopped = NULL;
    load.first = NULL;
    load.has_failed = false;
    anchored(name, load.name);
    load.asker[0] = 0;
    if (asker)
        path_of(asker, load.asker);
}

static void begin_search(const char *name, const struct link_map *asker) {
    load.needed_by[0] = 0;
    if (!load.is_mapping)
        begin_load(name, asker);
    else if (asker)
        path_of(asker, load.needed_by);
    anchored(name, load.library);
    if (has_slash(name))
        may_stop("search", exists(name) ? load.library : "");
    else
        went_on();
}

static void note_last_word(const struct link_map *object) {
    uintptr_t size = dynamic_value(object, DT_PLTRELSZ), table = dynamic_value(object, DT_JMPREL);
    load.must_change = size >= sizeof(ElfW(Rela)); /* Elsewhere a weak symbol may leave a zero as it was. */
    if (!load.must_change)
        size = dynamic_value(object, DT_RELASZ), table = dynamic_value(object, DT_RELA);
    load.last_word = NULL;
    if (size < sizeof(ElfW(Rela)))
        return;
    if (table < object->l_addr) /* A read-only dynamic section isn't relocated. */
        table += object->l_addr;
    const ElfW(Rela) *last = (const ElfW(Rela) *)table + size / sizeof *last - 1;
    if (ELF64_R_TYPE(last->r_info) != 0) { /* Padding has no address. */
        load.last_word = (const uintptr_t *)(object->l_addr + last->r_offset);
        load.unrelocated = *load.last_word;
    }
}

/* A load that can't be linked is closed just as one that the program has finished with. Only the file tells which. */
static void close_first(void) {
    bool is_relocated = load.last_word && *load.last_word != load.unrelocated;
    bool is_unlinked = load.last_word && !is_relocated && load.must_change;
    if (!load.is_mapping && !is_relocated) {
        if (load.vain_search) /* From 2.41, glibc says that it has finished mapping even where it gave up. */
            assert_fact(load.if_stopped = load.vain_search);
        else
            may_stop_unlinked(is_unlinked ? "link" : "unsure");
    }
    load.has_failed = load.is_mapping || !is_relocated;
    load.first = NULL;
    load.is_mapping = false;
}

EXPORTED unsigned la_version(unsigned version) {
    audit_version = version;
#ifdef __aarch64__
    if (version < 2) /* Before 2.35, glibc loses some registers in each call between the libraries of an audited program. */
        return 0;
#endif
    /* ldd has the loader list what is missing, which fails nothing. */
    is_watching = !variable("LD_TRACE_LOADED_OBJECTS=") && open_log();
    return version < 2 ? version : 2;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    enum { FIRST_PAGE = 4096 };
    static char path[PATH_SIZE];
    if (!is_watching)
        return (char *)name;
    if (flag == LA_SER_ORIG) /* For dlmopen, old glibc takes the cookie's address from a null pointer. */
        begin_search(name, (uintptr_t)cookie < FIRST_PAGE ? NULL : (const struct link_map *)*cookie);
    else if (exists(name))
        may_stop("search", anchored(name, path));
    else if (flag == LA_SER_DEFAULT) /* A search that ends before the last folders was cut short. */
        may_stop("search", "");
    return (char *)name;
}

EXPORTED unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie) {
    (void)space, (void)cookie;
    if (!has_started && has_slash(object->l_name)) {
        went_on(); /* A process that starts again hasn't stopped. */
        make_room_for_tls(object, audit_version);
    }
    if (!is_watching)
        return 0;
    if (!has_started && !load.first) {
        read_link("/proc/self/exe", program);
        assert_fact(fact_of((const char *[]){"program", program, NULL}));
        begin_load(program, NULL);
    } else if (has_slash(object->l_name)) {
        assert_fact(loaded_fact(object));
    }
    if (!load.first) {
        load.first = object;
        load.is_mapping = true;
        note_last_word(object);
    }
    may_stop_unlinked("unsure");
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    if (flag != LA_ACT_CONSISTENT)
        return;
    if (load.is_mapping)
        went_on();
    load.is_mapping = load.has_failed = false;
    has_started = true;
}

EXPORTED unsigned la_objclose(uintptr_t *cookie) {
    const struct link_map *object = (const struct link_map *)*cookie;
    is_exiting |= !object->l_name[0]; /* The program comes first as the process ends. */
    if (!is_watching || is_exiting)
        return 0;
    if (object == load.first)
        close_first();
    if (load.has_failed)
        retract_fact(loaded_fact(object));
    return 0;
}
