/* Takes the tracer's place on processors whose registers and system calls it does not know. */
#include "tracer/tracer.h"

#include <glib.h>

const char *tracer_why_unavailable(void)
{
    return "tracing needs an x86-64 processor";
}

struct tracer *tracer_new(const struct tracer_link *link, int fd)
{
    g_assert_not_reached();
}

pid_t tracer_fork(struct tracer *tracer)
{
    g_assert_not_reached();
}

void tracer_notice(struct tracer *tracer, pid_t tid, int status)
{
    g_assert_not_reached();
}

void tracer_poll(struct tracer *tracer, struct pollfd *fds, size_t count)
{
    g_assert_not_reached();
}
