#include "conformance/consumer/reaper.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 65536, LINE_MAX_BYTES = 1 << 20 };

struct output_pipe {
    struct process *process;
    int fd;
    struct watch *watch; /* NULL once it has ended */
    GString *line;
};

struct process {
    struct process_plan plan;
    pid_t reaper;
    int control;
    struct watch *watch; /* NULL once the reaper has gone */
    struct output_pipe output, errors;
    bool ended;
    int status;
    struct loop *loop;
    int64_t started_us;
    struct companion companion;
    struct tracer_link link; /* if it is traced */
};

static void end_line(struct output_pipe *outlet)
{
    struct process *process = outlet->process;
    process->plan.on_line(outlet->line->str, outlet == &process->errors, process->plan.data);
    g_string_truncate(outlet->line, 0);
}

/* Returns whether there may be more to read at once. */
static bool read_outlet(struct output_pipe *outlet)
{
    char bytes[READ_BYTES];
    ssize_t count = outlet->watch ? read(outlet->fd, bytes, sizeof bytes) : -1;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] != '\n')
            g_string_append_c(outlet->line, bytes[i] ? bytes[i] : ' ');
        if (bytes[i] == '\n' || outlet->line->len == LINE_MAX_BYTES)
            end_line(outlet);
    }
    if (count == 0) {
        g_clear_pointer(&outlet->watch, watch_free);
        if (outlet->line->len > 0)
            end_line(outlet);
    }
    return count > 0;
}

static void on_outlet(uint32_t events, void *data)
{
    read_outlet(data);
}

/* Only once nobody can write any more. */
static void drain(struct process *process)
{
    while (read_outlet(&process->output) || read_outlet(&process->errors))
        continue;
}

static void on_control(uint32_t events, void *data)
{
    struct process *process = data;
    int status;
    if (read(process->control, &status, sizeof status) == sizeof status) {
        process->status = status;
    } else {
        g_clear_pointer(&process->watch, watch_free);
        loop_remove_companion(process->loop, &process->companion);
        drain(process);
    }
    process->ended = true;
}

static void open_outlet(struct process *process, struct output_pipe *outlet, struct loop *loop,
                        const int ends[2])
{
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *outlet = (struct output_pipe){process, ends[0], NULL, g_string_new(NULL)};
    outlet->watch = watch_new(loop, ends[0], EPOLLIN, on_outlet, outlet);
}

static void close_outlet(struct output_pipe *outlet)
{
    g_clear_pointer(&outlet->watch, watch_free);
    close(outlet->fd);
    g_string_free(outlet->line, true);
}

static struct tracer_offsets offsets_of(const struct loop *loop)
{
    return (struct tracer_offsets){loop_skipped_ms(loop), loop_calendar_ahead_ms(loop)};
}

static bool await_idle(void *data, int abort_fd, int timeout_ms, int64_t *left_ms)
{
    struct process *process = data;
    return tracer_link_await_quiet(&process->link, abort_fd, timeout_ms, left_ms);
}

static void on_clocks_moved(void *data)
{
    struct process *process = data;
    tracer_link_set_clocks(&process->link, offsets_of(process->loop));
}

static int64_t effort_ms(void *data)
{
    const struct process *process = data;
    return process->plan.traced ? process->link.notes->effort_ns / 1000000
                                : (g_get_monotonic_time() - process->started_us) / 1000;
}

static void accompany(struct process *process, struct loop *loop, struct tracer_link link)
{
    process->loop = loop;
    process->link = link;
    process->started_us = g_get_monotonic_time();
    process->companion = (struct companion){.effort_ms = effort_ms, .data = process};
    if (process->plan.traced) {
        close(link.far_fd);
        process->companion.await_idle = await_idle;
        process->companion.on_clocks_moved = on_clocks_moved;
    }
    loop_add_companion(loop, &process->companion);
}

struct process *process_start(struct loop *loop, const struct process_plan *plan, GError **error)
{
    int ends[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    int *control = ends[0], *output = ends[1], *errors = ends[2];
    struct tracer_link link = {0};
    pid_t reaper = -1;
    bool has_pipes = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) == 0 &&
                     pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0;
    if (has_pipes && (!plan->traced || tracer_link_open(&link, offsets_of(loop), plan->wary)))
        reaper = fork();
    if (reaper == 0)
        reaper_run(plan, plan->traced ? &link : NULL, control[1], output[1],
                   plan->split_errors ? errors[1] : output[1]);
    if (reaper < 0) {
        fail(error, FAIL_HARNESS, "cannot start %s: %s", plan->argv[0], g_strerror(errno));
        for (size_t i = 0; i < 2 * G_N_ELEMENTS(ends) && ends[i / 2][0] >= 0; i++)
            close(ends[i / 2][i % 2]);
        if (link.notes) {
            close(link.far_fd);
            tracer_link_close(&link);
        }
        return NULL;
    }

    struct process *process = g_new(struct process, 1);
    *process = (struct process){*plan, reaper, control[0], .status = W_EXITCODE(0, SIGKILL)};
    close(control[1]);
    accompany(process, loop, link);
    process->watch = watch_new(loop, control[0], EPOLLIN, on_control, process);
    open_outlet(process, &process->output, loop, output);
    open_outlet(process, &process->errors, loop, errors);
    return process;
}

void process_free(struct process *process)
{
    if (!process)
        return;
    g_clear_pointer(&process->watch, watch_free);
    loop_remove_companion(process->loop, &process->companion);
    close(process->control);
    while (waitpid(process->reaper, NULL, 0) < 0 && errno == EINTR)
        continue;
    drain(process);
    close_outlet(&process->output);
    close_outlet(&process->errors);
    if (process->plan.traced)
        tracer_link_close(&process->link);
    g_free(process);
}

void process_terminate(struct process *process)
{
    send(process->control, "", 1, MSG_NOSIGNAL);
}

struct activity process_activity(const struct process *process)
{
    return activity_read(process->reaper);
}

bool process_ended(const struct process *process)
{
    return process->ended;
}

bool process_gone(const struct process *process)
{
    return !process->watch;
}

bool process_succeeded(const struct process *process)
{
    return process->status == 0;
}

char *process_ending(const struct process *process)
{
    if (WIFEXITED(process->status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(process->status));
    int number = WTERMSIG(process->status);
    const char *name = sigabbrev_np(number); /* real-time signals have none */
    return name ? g_strdup_printf("was ended by SIG%s", name)
                : g_strdup_printf("was ended by signal %d", number);
}

const struct tracer_notes *process_notes(const struct process *process)
{
    return process->link.notes;
}

void process_set_crash_point(struct process *process, unsigned point)
{
    tracer_link_set_crash_point(&process->link, point);
}
