/* The auditor: a library that glibc's loader tells of each load (man 7 rtld-audit), in every process that has it
 * in LD_AUDIT. It is how the doctor watches a trial or a command.
 *
 * It lives in other people's processes, so it has no libc, keeps no descriptor and prints nothing.
 *
 *     events.c      turns the loader's calls into facts
 *     log.c         counts each fact, in memory that all the processes share with the doctor
 *     static_tls.c  gives back the room for static TLS that an auditor takes from a program
 *     system.c      the few system calls and string functions that those need
 */
#ifndef AUDIT_H
#define AUDIT_H

#define _GNU_SOURCE
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

/* No file has a longer path, so a longer name is cut. */
enum { PATH_SIZE = 4096 };

/* ---- system.c ---- */

/* Returns the call's result, or minus its errno. */
long system_call(long number, long a, long b, long c, long d, long e, long f);
int open_file(const char *path, int flags);
void close_file(int fd);
bool exists(const char *path);
/* Returns NULL if it fails. A descriptor of -1 gives private zeros. */
void *map_memory(int fd, size_t size);
/* The text is empty if there is no such link. */
void read_link(const char *path, char target[PATH_SIZE]);

/* Returns what follows a prefix of a text, or NULL. */
const char *after(const char *text, const char *prefix);
bool has_slash(const char *text);
/* Copies as much as fits before limit, with a NUL, and returns the address of that NUL. */
char *copy(char *to, const char *limit, const char *text);

/* The variables that the process started with. */
extern char **variables;
/* Returns the value of a name that ends in "=", or NULL. */
const char *variable(const char *name);

/* ---- log.c ---- */

/* A fact is some keys and values in turn. It holds as often as its count says. */
struct fact {
    _Atomic int32_t count;
    /* How often the process went on to another load. */
    _Atomic int32_t outlived;
    uint32_t size;
    char fields[];
};

/* Reports whether the doctor's log is within this process's reach. */
bool open_log(void);
/* Finds or adds the fact of some fields, which end with NULL. Returns NULL if the log is full or closed. */
struct fact *fact_of(const char *const *fields);
/* Both take NULL. */
void assert_fact(struct fact *fact);
void retract_fact(struct fact *fact);

/* ---- static_tls.c ---- */

/* Takes each library that a program starts with. It may start the program again, and then doesn't return. */
void make_room_for_tls(const struct link_map *library, unsigned audit_version);

/* ---- events.c ---- */

/* Returns the value of a dynamic tag, or zero. */
uintptr_t dynamic_value(const struct link_map *object, long tag);

#pragma GCC visibility pop
#endif
