/* Built on epoll rather than GMainLoop, which polls every descriptor on each turn and has no virtual time. */
#include "base/loop.h"

#include "base/instant.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define WATCHDOG_MS SECONDS(30)
#define NEVER INT64_MAX

/* Starting the gRPC core takes the most: its poller, its wake-ups, and both ends of a connection. */
enum { SPARE_DESCRIPTORS = 10 };

enum clock { CLOCK_TIMERS, CLOCK_CALENDAR, CLOCK_WALL, CLOCKS };

struct queued_send {
    const struct send_kind *kind;
    void *data;
};

struct watch {
    struct loop *loop;
    int fd;
    uint32_t events;
    watch_callback *callback; /* NULL once freed */
    void *data;
};

struct loop {
    bool is_virtual, quit;
    GError *failure;
    int epoll_fd;
    int64_t started_ms;        /* on the monotonic clock */
    int64_t virtual_ms;        /* timer time, on a virtual loop */
    int64_t calendar_ahead_ms; /* of timer time if virtual, else of the wall clock */
    bool skips, about_to_skip;
    int64_t skipped_ms;
    GList *companions;
    int64_t former_effort_ms; /* of companions that have left */
    GSequence *timers[CLOCKS];
    uint64_t timers_started;
    GQueue sends;
    const char *send_name; /* of the last one that was begun */
    bool awaiting;
    GPtrArray *freed_watches; /* kept until the events that may name them are handled */
    struct watch *signal_watch;
    void (*on_lost)(const char *send_name, void *data);
    void *lost_data;
};

/* Signals belong to the process, so these cannot be a loop's. */
static volatile sig_atomic_t interrupted;
static int signal_fd = -1;

/* The system has refused what no part of the program can do without. */
static _Noreturn void give_up(const char *what)
{
    g_printerr("orgsim: cannot %s: %s\n", what, g_strerror(errno));
    _exit(FAIL_HARNESS);
}

static struct loop *loop_new(void)
{
    struct loop *loop = g_new0(struct loop, 1);
    loop->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (loop->epoll_fd < 0)
        give_up("make an event loop");
    loop->started_ms = g_get_monotonic_time() / 1000;
    for (int clock = 0; clock < CLOCKS; clock++)
        loop->timers[clock] = g_sequence_new(NULL);
    loop->freed_watches = g_ptr_array_new_with_free_func(g_free);
    return loop;
}

struct loop *loop_new_virtual(int64_t calendar_ms)
{
    struct loop *loop = loop_new();
    loop->is_virtual = true;
    loop->calendar_ahead_ms = calendar_ms;
    return loop;
}

struct loop *loop_new_real(void)
{
    return loop_new();
}

static void send_free(void *data)
{
    struct queued_send *send = data;
    if (send->kind->release)
        send->kind->release(send->data);
    g_free(send);
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    g_queue_clear_full(&loop->sends, send_free);
    watch_free(loop->signal_watch);
    for (int clock = 0; clock < CLOCKS; clock++)
        g_sequence_free(loop->timers[clock]);
    g_ptr_array_unref(loop->freed_watches);
    close(loop->epoll_fd);
    g_clear_error(&loop->failure);
    g_free(loop);
}

bool loop_is_virtual(const struct loop *loop)
{
    return loop->is_virtual;
}

static int64_t wall_ms(const struct loop *loop)
{
    return g_get_monotonic_time() / 1000 - loop->started_ms;
}

int64_t loop_elapsed_ms(const struct loop *loop)
{
    return loop->is_virtual ? loop->virtual_ms : wall_ms(loop) + loop->skipped_ms;
}

int64_t loop_calendar_ms(const struct loop *loop)
{
    return (loop->is_virtual ? loop->virtual_ms : g_get_real_time() / 1000) + loop->calendar_ahead_ms;
}

static int64_t (*const read_clock[CLOCKS])(const struct loop *) = {loop_elapsed_ms, loop_calendar_ms,
                                                                   wall_ms};

void loop_advance(struct loop *loop, int64_t ms)
{
    loop->calendar_ahead_ms += ms;
    for (const GList *link = loop->companions; link; link = link->next) {
        const struct companion *companion = link->data;
        if (companion->on_clocks_moved)
            companion->on_clocks_moved(companion->data);
    }
}

void loop_skip_idle_time(struct loop *loop, bool skip)
{
    g_assert(!loop->is_virtual);
    loop->skips = skip;
}

bool loop_skips_idle_time(const struct loop *loop)
{
    return loop->skips;
}

int64_t loop_skipped_ms(const struct loop *loop)
{
    return loop->skipped_ms;
}

int64_t loop_calendar_ahead_ms(const struct loop *loop)
{
    return loop->calendar_ahead_ms;
}

int64_t loop_effort_ms(const struct loop *loop)
{
    int64_t effort_ms = loop->former_effort_ms + clock() / (CLOCKS_PER_SEC / 1000);
    for (const GList *link = loop->companions; link; link = link->next) {
        const struct companion *companion = link->data;
        effort_ms += companion->effort_ms(companion->data);
    }
    return effort_ms;
}

bool loop_is_about_to_skip(const struct loop *loop)
{
    return loop->about_to_skip;
}

void loop_add_companion(struct loop *loop, struct companion *companion)
{
    loop->companions = g_list_prepend(loop->companions, companion);
}

void loop_remove_companion(struct loop *loop, struct companion *companion)
{
    if (g_list_find(loop->companions, companion))
        loop->former_effort_ms += companion->effort_ms(companion->data);
    loop->companions = g_list_remove(loop->companions, companion);
}

static int compare_timers(const void *left, const void *right, void *unused)
{
    const struct timer *a = left, *b = right;
    if (a->due_ms != b->due_ms)
        return a->due_ms < b->due_ms ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void start_on(struct loop *loop, enum clock clock, struct timer *timer, int64_t due_ms,
                     loop_callback *callback, void *data)
{
    timer_stop(timer);
    *timer = (struct timer){NULL, due_ms, ++loop->timers_started, callback, data};
    timer->slot = g_sequence_insert_sorted(loop->timers[clock], timer, compare_timers, NULL);
}

void timer_start(struct loop *loop, struct timer *timer, int64_t delay_ms, loop_callback *callback,
                 void *data)
{
    start_on(loop, CLOCK_TIMERS, timer, loop_elapsed_ms(loop) + CLAMP(delay_ms, 0, NEVER / 2), callback,
             data);
}

void timer_start_at(struct loop *loop, struct timer *timer, int64_t calendar_ms, loop_callback *callback,
                    void *data)
{
    start_on(loop, CLOCK_CALENDAR, timer, calendar_ms, callback, data);
}

void timer_start_real(struct loop *loop, struct timer *timer, int64_t delay_ms, loop_callback *callback,
                      void *data)
{
    start_on(loop, CLOCK_WALL, timer, wall_ms(loop) + delay_ms, callback, data);
}

void timer_stop(struct timer *timer)
{
    g_clear_pointer(&timer->slot, g_sequence_remove);
}

bool timer_running(const struct timer *timer)
{
    return timer->slot != NULL;
}

/* The next timer on the clocks from `first` to `last`, and how long it has left; NULL and NEVER if none. */
static struct timer *next_timer(const struct loop *loop, enum clock first, enum clock last, int64_t *left_ms)
{
    struct timer *next = NULL;
    *left_ms = NEVER;
    for (enum clock clock = first; clock <= last; clock++) {
        if (g_sequence_is_empty(loop->timers[clock]))
            continue;
        struct timer *timer = g_sequence_get(g_sequence_get_begin_iter(loop->timers[clock]));
        int64_t left = timer->due_ms - read_clock[clock](loop);
        bool wins_tie = next && left == *left_ms && timer->order < next->order;
        if (!next || left < *left_ms || wins_tie) {
            next = timer;
            *left_ms = left;
        }
    }
    return next;
}

static void fire(struct timer *timer)
{
    timer_stop(timer);
    timer->callback(timer->data);
}

struct watch *watch_new(struct loop *loop, int fd, uint32_t events, watch_callback *callback, void *data)
{
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){loop, fd, events, callback, data};
    if (epoll_ctl(loop->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.ptr = watch}}) != 0)
        give_up("watch a descriptor");
    return watch;
}

void watch_change(struct watch *watch, uint32_t events)
{
    if (events != watch->events)
        epoll_ctl(watch->loop->epoll_fd, EPOLL_CTL_MOD, watch->fd,
                  &(struct epoll_event){events, {.ptr = watch}});
    watch->events = events;
}

void watch_free(struct watch *watch)
{
    if (!watch)
        return;
    epoll_ctl(watch->loop->epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
    watch->callback = NULL;
    g_ptr_array_add(watch->loop->freed_watches, watch);
}

/* One turn in real time: waits at most `max_ms` for descriptors, then fires the timers that real time drives.
 * A timer started by one of those waits for the next turn, so that descriptors are never starved. */
static void turn(struct loop *loop, int64_t max_ms)
{
    enum clock first = loop->is_virtual ? CLOCK_WALL : CLOCK_TIMERS;
    struct epoll_event events[64];
    int64_t left_ms;

    next_timer(loop, first, CLOCK_WALL, &left_ms);
    int timeout_ms = (int)CLAMP(MIN(left_ms, max_ms), 0, INT_MAX);
    int count = epoll_wait(loop->epoll_fd, events, G_N_ELEMENTS(events), timeout_ms);
    for (int i = 0; i < count; i++) {
        struct watch *watch = events[i].data.ptr;
        if (watch->callback)
            watch->callback(events[i].events, watch->data);
    }
    if (loop->freed_watches->len)
        g_ptr_array_set_size(loop->freed_watches, 0);

    uint64_t started_before = loop->timers_started;
    struct timer *timer;
    while ((timer = next_timer(loop, first, CLOCK_WALL, &left_ms)) && left_ms <= 0 &&
           timer->order <= started_before)
        fire(timer);
}

static bool stopped(const struct loop *loop)
{
    return loop->quit || loop->failure || (loop->signal_watch && interrupted);
}

static bool check_running(const struct loop *loop, GError **error)
{
    if (loop->failure)
        return fail(error, fail_kind_of(loop->failure), "%s", loop->failure->message);
    return !stopped(loop) || fail(error, FAIL_HARNESS, "interrupted");
}

static void begin_next_send(struct loop *loop)
{
    struct queued_send *send = g_queue_pop_head(&loop->sends);
    loop->send_name = send->kind->name;

    /* The observation can come before `perform` returns, when it fails at once. */
    loop->awaiting = true;
    enum send_outcome outcome = send->kind->perform(send->data);
    send_free(send);
    if (outcome != SEND_AWAITED)
        loop->awaiting = false;
    if (outcome == SEND_LOST && loop->on_lost)
        loop->on_lost(loop->send_name, loop->lost_data);
}

void loop_send_now_if_next(struct loop *loop, const void *data)
{
    const struct queued_send *next = g_queue_peek_head(&loop->sends);
    if (next && next->data == data && !loop->awaiting && !stopped(loop))
        begin_next_send(loop);
}

static bool perform_next_send(struct loop *loop, GError **error)
{
    begin_next_send(loop);
    int64_t deadline_ms = wall_ms(loop) + WATCHDOG_MS;
    while (loop->awaiting && !stopped(loop)) {
        if (wall_ms(loop) >= deadline_ms)
            return fail(error, FAIL_HARNESS,
                        "watchdog: a send (%s) was not observed within %d s of real time", loop->send_name,
                        (int)(WATCHDOG_MS / 1000));
        turn(loop, deadline_ms - wall_ms(loop));
    }
    return true;
}

static bool wait_virtual(struct loop *loop, int64_t end_ms, bool (*done)(void *data), void *data,
                         GError **error)
{
    while (check_running(loop, error)) {
        if (loop->sends.length) {
            if (!perform_next_send(loop, error))
                return false;
            continue;
        }
        int64_t left_ms;
        struct timer *timer = next_timer(loop, CLOCK_TIMERS, CLOCK_CALENDAR, &left_ms);
        if (left_ms <= 0)
            fire(timer);
        else if (loop->virtual_ms == end_ms || (done && done(data)))
            return true;
        else
            loop->virtual_ms += MIN(left_ms, end_ms - loop->virtual_ms);
    }
    return false;
}

/* Waits until nobody has anything to do, and gives the timer time at which somebody has, `end_ms` at the
 * latest. Returns false as soon as the loop has something to do. Wall-clock timers are a transport's: one
 * that is due is work, but a later one is a timeout that a jump may pass. */
static bool await_idle(struct loop *loop, int64_t end_ms, int64_t *wake_ms)
{
    int64_t left_ms;
    struct pollfd ready = {loop->epoll_fd, POLLIN};
    next_timer(loop, CLOCK_TIMERS, CLOCK_CALENDAR, &left_ms);
    *wake_ms = loop_elapsed_ms(loop) + MIN(left_ms, end_ms - loop_elapsed_ms(loop));
    for (const GList *link = loop->companions; link; link = link->next) {
        const struct companion *companion = link->data;
        next_timer(loop, CLOCK_WALL, CLOCK_WALL, &left_ms);
        int timeout_ms = (int)CLAMP(MIN(left_ms, *wake_ms - loop_elapsed_ms(loop)), 0, INT_MAX);
        if (timeout_ms == 0 || !companion->await_idle ||
            !companion->await_idle(companion->data, loop->epoll_fd, timeout_ms, &left_ms))
            return false;
        *wake_ms = MIN(*wake_ms, loop_elapsed_ms(loop) + MIN(left_ms, NEVER / 2));
    }
    next_timer(loop, CLOCK_WALL, CLOCK_WALL, &left_ms);
    return left_ms > 0 && poll(&ready, 1, 0) == 0;
}

/* Jumps to `wake_ms`, unless `done` holds, which it returns, or has given the loop something to do. */
static bool skip_to(struct loop *loop, int64_t wake_ms, bool (*done)(void *data), void *data)
{
    uint64_t timers_started = loop->timers_started;
    const GList *companions = loop->companions;
    loop->about_to_skip = true;
    bool is_done = done && done(data);
    loop->about_to_skip = false;
    int64_t jump_ms = wake_ms - loop_elapsed_ms(loop);
    if (!is_done && jump_ms > 0 && loop->timers_started == timers_started && loop->companions == companions) {
        loop->skipped_ms += jump_ms;
        loop_advance(loop, jump_ms);
    }
    return is_done;
}

bool loop_wait_until(struct loop *loop, int64_t ms, bool (*done)(void *data), void *data, GError **error)
{
    int64_t end_ms = loop_elapsed_ms(loop) + CLAMP(ms, 0, NEVER / 2);
    if (loop->is_virtual)
        return wait_virtual(loop, end_ms, done, data, error);

    turn(loop, 0);
    while (!stopped(loop) && !(done && done(data)) && loop_elapsed_ms(loop) < end_ms) {
        int64_t wake_ms;
        bool idle = loop->skips && await_idle(loop, end_ms, &wake_ms);
        if (idle && skip_to(loop, wake_ms, done, data))
            break;
        turn(loop, idle ? 0 : end_ms - loop_elapsed_ms(loop));
    }
    return check_running(loop, error);
}

bool loop_wait(struct loop *loop, int64_t ms, GError **error)
{
    return loop_wait_until(loop, ms, NULL, NULL, error);
}

bool loop_settle(struct loop *loop, GError **error)
{
    return loop_wait(loop, 0, error);
}

void loop_run(struct loop *loop)
{
    while (!loop->quit)
        turn(loop, NEVER);
    loop->quit = false;
    /* The signal has been answered, so the loop may run again to shut down in good order. */
    g_clear_pointer(&loop->signal_watch, watch_free);
}

void loop_quit(struct loop *loop)
{
    loop->quit = true;
}

void loop_fail(struct loop *loop, GError *error)
{
    g_assert(loop->is_virtual);
    g_propagate_error(loop->failure ? NULL : &loop->failure, error);
}

static void on_signal(int number)
{
    int saved = errno;
    interrupted = 1;
    eventfd_write(signal_fd, 1); // NOLINT(bugprone-signal-handler): a plain write
    errno = saved;
}

/* The descriptor is never read, and forked workers share it: only the flag says whose signal it was. */
static void on_signal_readable(uint32_t events, void *data)
{
    if (interrupted)
        loop_quit(data);
}

void loop_quit_on_signals(struct loop *loop)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

    if (signal_fd < 0)
        signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (signal_fd < 0)
        give_up("wait for signals");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    if (!loop->signal_watch)
        loop->signal_watch = watch_new(loop, signal_fd, EPOLLIN | EPOLLET, on_signal_readable, loop);
}

bool loop_interrupted(void)
{
    return interrupted;
}

bool loop_may_connect(struct loop *loop)
{
    int spare[SPARE_DESCRIPTORS];
    int count = 0;
    while (count < SPARE_DESCRIPTORS && (spare[count] = fcntl(loop->epoll_fd, F_DUPFD_CLOEXEC, 0)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(spare[i]);
    if (count < SPARE_DESCRIPTORS && loop->is_virtual)
        loop_fail(loop, g_error_new_literal(FAIL_DOMAIN, FAIL_HARNESS, LOOP_NO_DESCRIPTORS));
    return count == SPARE_DESCRIPTORS;
}

void loop_send(struct loop *loop, const struct send_kind *kind, void *data)
{
    if (loop->is_virtual) {
        struct queued_send send = {kind, data};
        g_queue_push_tail(&loop->sends, g_memdup2(&send, sizeof send));
        return;
    }
    kind->perform(data);
    if (kind->release)
        kind->release(data);
}

void loop_observed(struct loop *loop)
{
    loop->awaiting = false;
}

void loop_on_lost(struct loop *loop, void (*callback)(const char *send_name, void *data), void *data)
{
    loop->on_lost = callback;
    loop->lost_data = data;
}
