/* Messages over a socket. A pipe won't do: a forked worker that inherits its end would keep it open,
 * and writing to a dead child would raise SIGPIPE in the caller. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gate.h"

/* Waits a short while at most, and counts no more than that. So the time for which a job is stopped, by
 * Ctrl-Z or by a scheduler, isn't taken for a search that hangs. */
static bool wait_for(int fd, short direction, int64_t *time_left) {
    enum { SLICE_MS = 100, SLICE_NS = SLICE_MS * 1000000 };
    int64_t start = cpf_now();
    int ready = poll(&(struct pollfd){.fd = fd, .events = direction}, 1, SLICE_MS);
    int64_t waited = cpf_now() - start;
    *time_left -= waited < SLICE_NS ? waited : SLICE_NS;
    return ready > 0 || (ready < 0 && errno != EINTR); /* Where poll is refused, the transfer finds out. */
}

int cpf_await(int fd, int64_t *time_left) {
    if (wait_for(fd, POLLIN, time_left))
        return 0;
    return *time_left > 0 ? EINPROGRESS : ETIMEDOUT;
}

int cpf_socket_pair(int fds[2]) {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, fds))
        return errno;
    /* Where the caller has closed its standard streams, ours must not take their place. */
    int error = 0;
    for (int i = 0; i < 2; i++) {
        if (fds[i] > STDERR_FILENO)
            continue;
        int moved = fcntl(fds[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (moved < 0)
            error = errno;
        close(fds[i]);
        fds[i] = moved;
    }
    return error;
}

static int transfer(int fd, char *bytes, size_t size, short direction, int64_t *time_left) {
    while (size > 0) {
        ssize_t done = direction == POLLOUT ? send(fd, bytes, size, MSG_NOSIGNAL) : recv(fd, bytes, size, 0);
        if (done > 0) {
            bytes += done;
            size -= (size_t)done;
            continue;
        }
        if (done == 0 || (errno != EAGAIN && errno != EINTR))
            return done == 0 ? EPIPE : errno;
        if (*time_left <= 0)
            return ETIMEDOUT;
        wait_for(fd, direction, time_left);
    }
    return 0;
}

int cpf_send(int fd, const char *message, int64_t *time_left) {
    return transfer(fd, (char *)message, CPF_HEADER_SIZE + cpf_body_size(message), POLLOUT, time_left);
}

int cpf_receive(int fd, char **message, int64_t *time_left) {
    char header[CPF_HEADER_SIZE];
    int error = transfer(fd, header, sizeof header, POLLIN, time_left);
    if (error)
        return error;
    size_t size = cpf_body_size(header);
    char *data = size <= CPF_MAX_SIZE ? malloc(sizeof header + size) : NULL;
    if (!data)
        return size <= CPF_MAX_SIZE ? ENOMEM : EMSGSIZE;
    memcpy(data, header, sizeof header);
    error = transfer(fd, data + sizeof header, size, POLLIN, time_left);
    if (!error && !cpf_well_formed(data))
        error = EBADMSG;
    if (error)
        free(data);
    else
        *message = data;
    return error;
}
