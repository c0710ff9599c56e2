#include "tracer/timers.h"

#include "tracer/clocks.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum timer_kind { KIND_ALARM, KIND_POSIX, KIND_DESCRIPTOR };

struct traced_timer {
    enum timer_kind kind;
    int id; /* a POSIX timer's, or the descriptor */
    clockid_t clock;
    struct sigevent event;
    bool running;
    struct deadline deadline;
    int64_t interval_ns;
};

static struct traced_timer *find(const struct tracee *process, enum timer_kind kind, int id)
{
    for (unsigned i = 0; i < process->timers->len; i++) {
        struct traced_timer *timer = process->timers->pdata[i];
        if (timer->kind == kind && timer->id == id)
            return timer;
    }
    return NULL;
}

static struct traced_timer *find_or_add(struct tracee *process, enum timer_kind kind, int id)
{
    struct traced_timer *timer = find(process, kind, id);
    if (timer)
        return timer;
    timer = g_new(struct traced_timer, 1);
    *timer = (struct traced_timer){.kind = kind, .id = id, .event = {.sigev_signo = SIGALRM}};
    g_ptr_array_add(process->timers, timer);
    return timer;
}

static struct itimerspec get(const struct tree *tree, const struct traced_timer *timer)
{
    int64_t left_ns = timer->running ? MAX(clocks_left_ns(tree, timer->deadline), 1000) : 0;
    return (struct itimerspec){clocks_timespec(timer->interval_ns), clocks_timespec(left_ns)};
}

/* Returns false for a setting that the kernel would refuse. */
static bool set(const struct tree *tree, struct traced_timer *timer, struct itimerspec setting, bool absolute)
{
    int64_t ns, interval_ns;
    if (!clocks_ns(setting.it_value, &ns) || !clocks_ns(setting.it_interval, &interval_ns))
        return false;
    timer->running = ns > 0;
    timer->deadline = absolute ? (struct deadline){timer->clock, ns} : clocks_after(tree, ns);
    timer->interval_ns = interval_ns;
    return true;
}

void timers_on_alarm(struct thread *thread)
{
    struct tree *tree = thread->process->tree;
    struct traced_timer *timer = find_or_add(thread->process, KIND_ALARM, 0);
    struct timespec left = get(tree, timer).it_value;
    set(tree, timer, (struct itimerspec){.it_value = {(unsigned)thread->call.args[0]}}, false);
    thread_skip_call(thread, MAX(left.tv_sec + (left.tv_nsec >= NS_PER_S / 2), left.tv_nsec > 0));
}

static void write_itimerval(const struct thread *thread, uint64_t address, struct itimerspec setting)
{
    struct itimerval value;
    TIMESPEC_TO_TIMEVAL(&value.it_interval, &setting.it_interval);
    TIMESPEC_TO_TIMEVAL(&value.it_value, &setting.it_value);
    tracee_write(thread->process, address, &value, sizeof value);
}

void timers_on_setitimer(struct thread *thread)
{
    struct tree *tree = thread->process->tree;
    struct traced_timer *timer = find_or_add(thread->process, KIND_ALARM, 0);
    struct itimerspec old = get(tree, timer), setting;
    struct itimerval value = {0};
    tracee_read(thread->process, thread->call.args[1], &value, sizeof value);
    setting.it_interval = (struct timespec){value.it_interval.tv_sec,
                                            CLAMP(value.it_interval.tv_usec, -1, G_USEC_PER_SEC) * 1000};
    setting.it_value =
        (struct timespec){value.it_value.tv_sec, CLAMP(value.it_value.tv_usec, -1, G_USEC_PER_SEC) * 1000};
    if (!set(tree, timer, setting, false))
        return;
    write_itimerval(thread, thread->call.args[2], old);
    thread_skip_call(thread, 0);
}

void timers_on_getitimer(struct thread *thread)
{
    const struct traced_timer *timer = find_or_add(thread->process, KIND_ALARM, 0);
    write_itimerval(thread, thread->call.args[1], get(thread->process->tree, timer));
    thread_skip_call(thread, 0);
}

static void on_timer_created(struct thread *thread, int64_t result)
{
    int id;
    if (result != 0 || !tracee_read(thread->process, thread->call.args[2], &id, sizeof id))
        return;
    struct traced_timer *timer = find_or_add(thread->process, KIND_POSIX, id);
    timer->clock = (clockid_t)thread->call.args[0];
    timer->event.sigev_value.sival_int = id;
    tracee_read(thread->process, thread->call.args[1], &timer->event, sizeof timer->event);
}

/* The kernel makes the timer, so that it picks the ID and checks the arguments, but never starts it. */
void timers_on_timer_create(struct thread *thread)
{
    if (clocks_is_moved((clockid_t)thread->call.args[0]))
        thread->on_return = on_timer_created;
}

void timers_on_timer_settime(struct thread *thread)
{
    const uint64_t *args = thread->call.args;
    struct traced_timer *timer = find(thread->process, KIND_POSIX, (int)args[0]);
    struct itimerspec setting;
    if (!timer || !tracee_read(thread->process, args[2], &setting, sizeof setting))
        return;
    struct itimerspec old = get(thread->process->tree, timer);
    if (!set(thread->process->tree, timer, setting, args[1] & TIMER_ABSTIME))
        return;
    tracee_write(thread->process, args[3], &old, sizeof old);
    thread_skip_call(thread, 0);
}

void timers_on_timer_gettime(struct thread *thread)
{
    const struct traced_timer *timer = find(thread->process, KIND_POSIX, (int)thread->call.args[0]);
    if (!timer)
        return;
    struct itimerspec setting = get(thread->process->tree, timer);
    if (tracee_write(thread->process, thread->call.args[1], &setting, sizeof setting))
        thread_skip_call(thread, 0);
}

void timers_on_timer_delete(struct thread *thread)
{
    g_ptr_array_remove(thread->process->timers, find(thread->process, KIND_POSIX, (int)thread->call.args[0]));
}

void timers_on_exec(struct tracee *process)
{
    for (unsigned i = process->timers->len; i-- > 0;)
        if (((struct traced_timer *)process->timers->pdata[i])->kind == KIND_POSIX)
            g_ptr_array_remove_index(process->timers, i);
}

static void send_signal(const struct tracee *process, const struct traced_timer *timer, int overrun)
{
    const struct sigevent *event = &timer->event;
    siginfo_t info = {.si_signo = event->sigev_signo, .si_code = SI_TIMER};
    info.si_timerid = timer->id;
    info.si_overrun = overrun;
    info.si_value = event->sigev_value;
    if (event->sigev_notify == SIGEV_THREAD_ID)
        syscall(SYS_rt_tgsigqueueinfo, process->pid, event->_sigev_un._tid, info.si_signo, &info);
    else if (event->sigev_notify != SIGEV_NONE)
        syscall(SYS_rt_sigqueueinfo, process->pid, info.si_signo, &info);
}

static void expire(const struct tracee *process, struct traced_timer *timer)
{
    int64_t late_ns = -clocks_left_ns(process->tree, timer->deadline);
    if (late_ns < 0)
        return;
    int64_t missed = timer->interval_ns ? late_ns / timer->interval_ns : 0;
    timer->running = timer->interval_ns > 0;
    timer->deadline.ns += (missed + 1) * timer->interval_ns;
    send_signal(process, timer, (int)MIN(missed, INT_MAX));
}

void timers_expire(struct tree *tree, int64_t *next_ns)
{
    TREE_FOREACH (tree->processes, struct tracee, process)
        for (unsigned i = 0; i < process->timers->len; i++) {
            struct traced_timer *timer = process->timers->pdata[i];
            if (timer->kind == KIND_DESCRIPTOR)
                continue;
            if (timer->running)
                expire(process, timer);
            if (timer->running)
                *next_ns = MIN(*next_ns, clocks_monotonic_ns(tree, timer->deadline));
        }
}

/* The kernel's description of a timerfd, which the caller frees; NULL if it is something else by now. */
static char *describe_descriptor(const struct tracee *process, int fd)
{
    char path[64];
    g_autofree char *text = NULL;
    snprintf(path, sizeof path, "/proc/%d/fdinfo/%d", process->pid, fd);
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "clockid:") ? g_steal_pointer(&text)
                                                                                    : NULL;
}

static void restore_setting(struct thread *thread, int64_t result)
{
    tracee_write(thread->process, thread->call.args[2], &thread->replaced, sizeof thread->replaced);
}

void timers_on_timerfd_settime(struct thread *thread)
{
    struct tracee *process = thread->process;
    const uint64_t *args = thread->call.args;
    struct itimerspec setting;
    int64_t ns;
    find_or_add(process, KIND_DESCRIPTOR, (int)args[0]);
    g_autofree char *text = args[1] & TFD_TIMER_ABSTIME ? describe_descriptor(process, (int)args[0]) : NULL;
    if (!text || !tracee_read(process, args[2], &setting, sizeof setting) ||
        !clocks_ns(setting.it_value, &ns) || ns == 0)
        return;
    clockid_t clock = (clockid_t)strtol(strstr(text, "clockid:") + strlen("clockid:"), NULL, 10);
    thread->replaced = setting;
    thread->on_return = restore_setting;
    setting.it_value = clocks_timespec(MAX(ns - clocks_offset_ns(process->tree, clock), 1));
    tracee_write(process, args[2], &setting, sizeof setting);
}

/* Brings a timerfd forward by `jump_ns`, and lowers `next_ns` to its time. Returns false if it cannot. */
static bool move_descriptor(const struct tracee *process, int fd, int64_t jump_ns, int64_t *next_ns)
{
    struct itimerspec setting;
    int64_t left_ns;
    int copy = tracee_borrow(process, fd);
    if (copy < 0) {
        g_autofree char *text = describe_descriptor(process, fd);
        return !text || strstr(text, "it_value: (0, 0)");
    }
    /* One that has fired and not been read can wake nobody again, and setting it would lose that tick. */
    bool running = timerfd_gettime(copy, &setting) == 0 && clocks_ns(setting.it_value, &left_ns) &&
                   left_ns > 0 && poll(&(struct pollfd){copy, POLLIN}, 1, 0) == 0;
    if (running) {
        *next_ns = MIN(*next_ns, clocks_after(process->tree, left_ns).ns);
        setting.it_value = clocks_timespec(MAX(left_ns - jump_ns, 1));
    }
    if (running && jump_ns > 0)
        timerfd_settime(copy, 0, &setting, NULL);
    close(copy);
    return true;
}

static bool move_descriptors(struct tree *tree, int64_t jump_ns, int64_t *next_ns)
{
    bool movable = true;
    TREE_FOREACH (tree->processes, struct tracee, process)
        for (unsigned i = 0; i < process->timers->len; i++) {
            const struct traced_timer *timer = process->timers->pdata[i];
            if (timer->kind == KIND_DESCRIPTOR)
                movable &= move_descriptor(process, timer->id, jump_ns, next_ns);
        }
    return movable;
}

bool timers_next_descriptor(struct tree *tree, int64_t *next_ns)
{
    return move_descriptors(tree, 0, next_ns);
}

void timers_jump(struct tree *tree, int64_t ns)
{
    move_descriptors(tree, ns, &(int64_t){TRACER_NEVER});
}
