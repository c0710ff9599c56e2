#include "tracer/tracer.h"

#include "tracer/calls.h"
#include "tracer/clocks.h"
#include "tracer/crash.h"
#include "tracer/message.h"
#include "tracer/sockets.h"
#include "tracer/timers.h"
#include "tracer/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS                                                                                              \
    (PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |              \
     PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL)

/* We are not told of a thread that falls asleep without a timeout, so we look again, less and less often. */
#define FIRST_LOOK_NS INT64_C(50000)
#define LAST_LOOK_NS (4 * NS_PER_MS)

#define COUNT_EVERY_US (50 * G_TIME_SPAN_MILLISECOND)

enum { SYSCALL_STOP = SIGTRAP | 0x80, POLLED_MAX = 8 };

struct tracer {
    struct tree tree;
    int link;          /* -1 once the owner has gone */
    uint64_t question; /* the number of the request for quiet that is open, or 0 */
    int64_t look_ns;
    int64_t held_us;            /* when the last look was, if it found the clocks held; or 0 */
    int64_t counted_us, cpu_ns; /* when processor time was last added to the notes, and what it was */
    struct crash crash;
};

struct tracer *tracer_new(const struct tracer_link *link, int fd)
{
    struct tracer *tracer = g_new0(struct tracer, 1);
    tree_init(&tracer->tree, link);
    tracer->tree.sockets = sockets_new(link->wary);
    tracer->link = fd;
    return tracer;
}

/* Each thread takes a descriptor of ours. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

pid_t tracer_fork(struct tracer *tracer)
{
    int go[2];
    if (pipe2(go, O_CLOEXEC) != 0)
        return -1;
    pid_t child = fork();
    if (child == 0) {
        /* A filtered call fails while nobody traces it. */
        close(go[1]);
        if (read(go[0], &(char){0}, 1) != 1 || !calls_install_filter())
            _exit(EXIT_FAILURE);
        return 0;
    }
    bool traced = child > 0 && ptrace(PTRACE_SEIZE, child, 0, OPTIONS) == 0 &&
                  tree_add(&tracer->tree, child) && write(go[1], "", 1) == 1;
    close(go[0]);
    close(go[1]);
    raise_descriptor_limit();
    return traced ? child : -1;
}

/* A forked process has a copy of its parent's vDSO, but the clocks may have moved since. */
static struct thread *find_or_add(struct tree *tree, pid_t tid)
{
    struct thread *thread = tree_find(tree, tid);
    if (thread || !(thread = tree_add(tree, tid)))
        return thread;
    if (thread->process->thread_count == 1)
        thread->process->has_our_clocks = clocks_install(thread->process);
    return thread;
}

static pid_t event_tid(const struct thread *thread)
{
    unsigned long tid = 0;
    ptrace(PTRACE_GETEVENTMSG, thread->tid, 0, &tid);
    return (pid_t)tid;
}

/* Whichever thread has called exec, it goes on as the first one. */
static void on_exec(struct thread *thread)
{
    struct tracee *process = thread->process;
    if (event_tid(thread) != thread->tid)
        tree_remove(process->tree, event_tid(thread));
    *thread = (struct thread){.tid = thread->tid, .process = process, .call_fd = thread->call_fd};
    tracee_reload(process);
    timers_on_exec(process);
    process->has_our_clocks = thread_is_64_bit(thread) && clocks_install(process);
}

static void on_call_start(struct tracer *tracer, struct thread *thread)
{
    crash_on_call(&tracer->crash, thread);
    if (calls_effect(&thread->call) == CALL_READS)
        sockets_on_receive(thread);
    else if (calls_effect(&thread->call) == CALL_WRITES)
        sockets_on_send(thread);
}

static void on_call_end(struct thread *thread, int64_t result)
{
    if (waits_is_under_way(thread))
        waits_end(thread, result);
    if (thread->on_return)
        thread->on_return(thread, result);
    thread->on_return = NULL;
    thread->waits_outside = false;
}

static void on_call(struct tracer *tracer, struct thread *thread)
{
    struct __ptrace_syscall_info info;
    if (!thread->process->has_our_clocks ||
        ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof info, &info) < 0)
        return;
    if (info.op == PTRACE_SYSCALL_INFO_EXIT) {
        on_call_end(thread, info.exit.rval);
        return;
    }
    /* A filtered call is reported with the same members first. */
    thread->call.number = (int)info.entry.nr;
    memcpy(thread->call.args, info.entry.args, sizeof thread->call.args);
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP)
        calls_on_filtered(thread, info.seccomp.ret_data);
    else
        on_call_start(tracer, thread);
}

/* Returns the signal that the thread is to get, or 0. */
static int on_stop(struct tracer *tracer, struct thread *thread, int event, int signal_number)
{
    if (event == PTRACE_EVENT_SECCOMP || signal_number == SYSCALL_STOP) {
        on_call(tracer, thread);
    } else if (event == PTRACE_EVENT_EXEC) {
        on_exec(thread);
    } else if (event == PTRACE_EVENT_STOP) {
        if (thread->nudged)
            thread_hide_interruption(thread);
        thread->nudged = false;
    } else if (event != 0) {
        find_or_add(&tracer->tree, event_tid(thread));
    } else {
        return signal_number;
    }
    return 0;
}

void tracer_notice(struct tracer *tracer, pid_t tid, int status)
{
    tracer->look_ns = FIRST_LOOK_NS;
    if (!WIFSTOPPED(status)) {
        tree_remove(&tracer->tree, tid);
        return;
    }
    struct thread *thread = find_or_add(&tracer->tree, tid);
    int event = status >> 16;
    bool stopped_by_job_control = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    if (!thread || stopped_by_job_control) {
        ptrace(thread ? PTRACE_LISTEN : PTRACE_CONT, tid, 0, 0);
        return;
    }
    long signal_number = on_stop(tracer, thread, event, WSTOPSIG(status));
    bool follow = tracer->tree.every_call || thread_is_followed(thread);
    ptrace(follow ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0, signal_number);
}

static bool has_news_of_a_child(void)
{
    siginfo_t info = {0};
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 && info.si_pid != 0;
}

enum tree_state { BUSY, HELD, QUIET };

/* Whatever may wake a thread is looked at before the threads are. The first look at those is the cheap one,
 * which most often says no. */
static enum tree_state look(struct tree *tree, int64_t *deadline_ns)
{
    if (!tree_seems_asleep(tree))
        return BUSY;
    int64_t cpu_ns = tree_cpu_ns(tree);
    if (tree_holds_clocks(tree) || !timers_next_descriptor(tree, deadline_ns) || !sockets_are_still(tree))
        return HELD;
    return tree_is_asleep(tree) && tree_cpu_ns(tree) == cpu_ns && !has_news_of_a_child() ? QUIET : BUSY;
}

/* The tree's processor time falls when a process ends. */
static void count_effort(struct tracer *tracer, enum tree_state state)
{
    struct tree *tree = &tracer->tree;
    int64_t now_us = g_get_monotonic_time();
    if (tracer->held_us && state == HELD)
        tree->notes->effort_ns += (now_us - tracer->held_us) * 1000;
    tracer->held_us = state == HELD ? now_us : 0;
    if (now_us - tracer->counted_us < COUNT_EVERY_US)
        return;
    int64_t cpu_ns = tree_cpu_ns(tree) + clocks_now_ns(tree, CLOCK_PROCESS_CPUTIME_ID);
    tree->notes->effort_ns += MAX(cpu_ns - tracer->cpu_ns, 0);
    tracer->cpu_ns = cpu_ns;
    tracer->counted_us = now_us;
}

static void send_reply(const struct tracer *tracer, struct reply reply)
{
    send(tracer->link, &reply, sizeof reply, MSG_NOSIGNAL);
}

static void set_clocks(struct tree *tree, struct tracer_offsets offsets)
{
    int64_t jump_ms = offsets.monotonic_ms - tree->offsets.monotonic_ms;
    g_assert(jump_ms >= 0);
    tree->offsets = offsets;
    TREE_FOREACH (tree->processes, struct tracee, process)
        clocks_update(process);
    timers_jump(tree, jump_ms * NS_PER_MS);
}

static void serve_owner(struct tracer *tracer)
{
    struct tracer_request request;
    if (recv(tracer->link, &request, sizeof request, 0) != sizeof request) {
        tracer->link = -1;
        return;
    }
    tracer->question = request.kind == REQUEST_QUIET ? request.number : 0;
    tracer->look_ns = FIRST_LOOK_NS;
    if (request.kind == REQUEST_CLOCKS)
        set_clocks(&tracer->tree, request.offsets);
    else if (request.kind == REQUEST_CRASH_POINT)
        crash_plan(&tracer->crash, &tracer->tree, request.crash_point);
    if (!tracer->question)
        send_reply(tracer, (struct reply){.number = request.number});
}

/* Does what is due, and returns how long there is nothing more to do. */
static int64_t keep_time(struct tracer *tracer)
{
    struct tree *tree = &tracer->tree;
    int64_t next_ns = TRACER_NEVER;
    timers_expire(tree, &next_ns);
    int64_t binding_ns = next_ns;
    waits_expire(tree, &next_ns, &binding_ns);
    enum tree_state state = tracer->question ? look(tree, &binding_ns) : BUSY;
    if (tracer->question)
        count_effort(tracer, state);
    if (state == QUIET) {
        send_reply(tracer, (struct reply){tracer->question, binding_ns});
        tracer->question = 0;
    }
    int64_t idle_ns = MAX(next_ns - clocks_now_ns(tree, CLOCK_MONOTONIC), 0);
    if (!tracer->question)
        return idle_ns;
    idle_ns = MIN(idle_ns, tracer->look_ns);
    tracer->look_ns = MIN(2 * tracer->look_ns, LAST_LOOK_NS);
    return idle_ns;
}

void tracer_poll(struct tracer *tracer, struct pollfd *fds, size_t count)
{
    struct pollfd polled[POLLED_MAX];
    g_assert(count < POLLED_MAX);
    struct timespec idle = clocks_timespec(keep_time(tracer));
    memcpy(polled, fds, count * sizeof *fds);
    polled[count] = (struct pollfd){tracer->link, POLLIN};
    ppoll(polled, count + 1, &idle, NULL);
    memcpy(fds, polled, count * sizeof *fds);
    if (polled[count].revents)
        serve_owner(tracer);
}
