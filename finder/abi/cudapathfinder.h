/* cudapathfinder: finds CUDA's libraries however they were installed, and loads a set that fits.
 *
 * Every function may be called from any thread. Strings are bytes on Linux, and UTF-8 on Windows.
 * A name is a component, such as "cublas", or a file name, such as "libcublas.so.12".
 *
 * `error` may be NULL. Otherwise it is set to NULL on success, and on failure to a message that
 * gives the cause and the fix (or to NULL, if there was no memory for one). */
#ifndef CUDAPATHFINDER_H
#define CUDAPATHFINDER_H

#ifndef CUDAPATHFINDER_API
#define CUDAPATHFINDER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the path that a load would use, or NULL. Loads nothing. */
CUDAPATHFINDER_API char *cudapathfinder_find_library(const char *name, char **error);

/* Loads a library with all that it needs, and makes its symbols global. Returns a handle for dlsym
 * or GetProcAddress, or NULL. The library is never unloaded. */
CUDAPATHFINDER_API void *cudapathfinder_load_library(const char *name, char **error);

/* Carries any other request. Both messages are in the wire format: a length, as four little-endian
 * bytes, and then that many bytes of keys and values, each ended by NUL. An error is a reply like any
 * other, so this returns NULL only when there is no memory for one. */
CUDAPATHFINDER_API char *cudapathfinder_call(const char *request);

/* Frees a path, an error or a reply. NULL is allowed. */
CUDAPATHFINDER_API void cudapathfinder_free(void *memory);

/* The first two, under short names. Define CUDAPATHFINDER_NO_SHORT_NAMES if those clash with yours. */
#ifndef CUDAPATHFINDER_NO_SHORT_NAMES
CUDAPATHFINDER_API char *find_library(const char *name, char **error);
CUDAPATHFINDER_API void *load_library(const char *name, char **error);
#endif

#ifdef __cplusplus
}
#endif

#endif
