#include "tracer/message.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* LeakSanitizer traces its own process at the exit, and fails that process if somebody else does. */
char **tracer_environment(char **environment)
{
    const char *own = g_environ_getenv(environment, "LSAN_OPTIONS");
    g_autofree char *options = g_strconcat(own ? own : "", own ? ":" : "", "detect_leaks=0", NULL);
    return g_environ_setenv(environment, "LSAN_OPTIONS", options, true);
}

bool tracer_link_open(struct tracer_link *link, struct tracer_offsets offsets, bool wary)
{
    int ends[2];
    void *notes = mmap(NULL, sizeof *link->notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (notes == MAP_FAILED)
        return false;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        munmap(notes, sizeof *link->notes);
        return false;
    }
    *link = (struct tracer_link){
        .fd = ends[0], .far_fd = ends[1], .wary = wary, .offsets = offsets, .notes = notes};
    return true;
}

void tracer_link_close(struct tracer_link *link)
{
    close(link->fd);
    munmap(link->notes, sizeof *link->notes);
}

static bool send_request(struct tracer_link *link, struct tracer_request request)
{
    request.number = ++link->requests;
    return TEMP_FAILURE_RETRY(send(link->fd, &request, sizeof request, MSG_NOSIGNAL)) == sizeof request;
}

static bool receive_reply(const struct tracer_link *link, struct reply *reply)
{
    return TEMP_FAILURE_RETRY(recv(link->fd, reply, sizeof *reply, 0)) == sizeof *reply;
}

/* A tracer that has gone has no tree left to tell. */
static void command(struct tracer_link *link, struct tracer_request request)
{
    struct reply reply;
    bool sent = send_request(link, request);
    while (sent && receive_reply(link, &reply) && reply.number != link->requests)
        continue;
}

bool tracer_link_await_quiet(struct tracer_link *link, int abort_fd, int timeout_ms, int64_t *left_ms)
{
    struct pollfd waits[] = {{abort_fd, POLLIN}, {link->fd, POLLIN}};
    struct reply reply = {0};
    if (!send_request(link, (struct tracer_request){.kind = REQUEST_QUIET}))
        return false;
    while (reply.number != link->requests) {
        bool answered = poll(waits, G_N_ELEMENTS(waits), timeout_ms) > 0 && waits[1].revents;
        if (!answered || !receive_reply(link, &reply) || waits[0].revents)
            return false;
    }
    int64_t now_us = g_get_monotonic_time() + link->offsets.monotonic_ms * 1000;
    *left_ms = reply.deadline_ns == TRACER_NEVER ? TRACER_NEVER
                                                 : MAX(reply.deadline_ns / 1000 - now_us + 1000, 0) / 1000;
    return true;
}

void tracer_link_set_clocks(struct tracer_link *link, struct tracer_offsets offsets)
{
    link->offsets = offsets;
    command(link, (struct tracer_request){.kind = REQUEST_CLOCKS, .offsets = offsets});
}

void tracer_link_set_crash_point(struct tracer_link *link, unsigned point)
{
    command(link, (struct tracer_request){.kind = REQUEST_CRASH_POINT, .crash_point = point});
}
