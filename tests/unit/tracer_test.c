/* This program runs itself under the tracer. Given the name of a wait, it makes that wait for an hour, checks
 * what the call gave, and prints how many minutes have passed on each of its clocks. */
#include "tests/unit/unit.h"

#include "base/instant.h"
#include "conformance/consumer/process.h"
#include "tracer/tracer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOUR_S = 3600 };

static struct timespec in_an_hour(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_sec += HOUR_S;
    return time;
}

static int silent_pipe(void)
{
    int ends[2];
    return pipe(ends) == 0 ? ends[0] : -1;
}

static void on_signal(int number)
{
}

static sigset_t block(int number)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static bool by_nanosleep(void)
{
    return syscall(SYS_nanosleep, &(struct timespec){HOUR_S}, NULL) == 0;
}

static bool by_sleep_until(void)
{
    struct timespec end = in_an_hour(CLOCK_REALTIME);
    return clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &end, NULL) == 0;
}

static bool by_counting_ticks(void)
{
    for (int i = 0; i < 10; i++)
        usleep(100000);
    return sleep(HOUR_S - 1) == 0;
}

static bool by_semaphore(void)
{
    sem_t semaphore;
    struct timespec end = in_an_hour(CLOCK_MONOTONIC);
    sem_init(&semaphore, 0, 0);
    return sem_clockwait(&semaphore, CLOCK_MONOTONIC, &end) == -1 && errno == ETIMEDOUT;
}

static bool by_poll(void)
{
    struct pollfd wait = {silent_pipe(), POLLIN, POLLIN};
    return poll(&wait, 1, HOUR_S * 1000) == 0 && wait.revents == 0;
}

static bool by_select(void)
{
    int fd = silent_pipe();
    struct timeval left = {HOUR_S};
    fd_set set = {0};
    FD_SET(fd, &set);
    return select(fd + 1, &set, NULL, NULL, &left) == 0 && !FD_ISSET(fd, &set) && left.tv_sec == 0;
}

static bool by_epoll(void)
{
    return epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, HOUR_S * 1000) == 0;
}

static bool by_sigtimedwait(void)
{
    sigset_t signals = block(SIGUSR1);
    return sigtimedwait(&signals, NULL, &(struct timespec){HOUR_S}) == -1 && errno == EAGAIN;
}

static bool by_alarm_in_a_sleep(void)
{
    struct timespec left;
    signal(SIGALRM, on_signal);
    alarm(2 * HOUR_S);
    bool replaced = alarm(HOUR_S) == 2 * HOUR_S;
    return replaced && nanosleep(&(struct timespec){HOUR_S + 600, 999999999}, &left) == -1 &&
           left.tv_sec / 60 == 10;
}

static bool by_interval_timer(void)
{
    sigset_t signals = block(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){{HOUR_S / 2}, {HOUR_S / 2}}, NULL);
    int first = sigwaitinfo(&signals, NULL);
    return first == SIGALRM && sigwaitinfo(&signals, NULL) == SIGALRM;
}

static bool by_posix_timer(void)
{
    sigset_t signals = block(SIGUSR2);
    siginfo_t info;
    timer_t timer;
    timer_create(CLOCK_REALTIME, &(struct sigevent){.sigev_signo = SIGUSR2, .sigev_value = {7}}, &timer);
    timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){.it_value = in_an_hour(CLOCK_REALTIME)}, NULL);
    return sigwaitinfo(&signals, &info) == SIGUSR2 && info.si_value.sival_int == 7;
}

static bool by_timerfd(void)
{
    int fd = timerfd_create(CLOCK_REALTIME, 0);
    uint64_t ticks;
    timerfd_settime(fd, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = in_an_hour(CLOCK_REALTIME)},
                    NULL);
    sleep(60);
    return read(fd, &ticks, sizeof ticks) == sizeof ticks && ticks == 1;
}

static bool by_socket_timeout(void)
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){HOUR_S}, sizeof(struct timeval));
    return recv(ends[0], &(char){0}, 1, 0) == -1 && errno == EAGAIN;
}

/* The child's end interrupts the sleep, and the kernel takes it up again. */
static bool by_sleep_across_a_signal(void)
{
    if (fork() == 0)
        _exit((int)sleep(HOUR_S / 2));
    return sleep(HOUR_S) == 0;
}

static bool by_other_programs(void)
{
    int status;
    if (fork() == 0)
        _exit(execlp("timeout", "timeout", "1h", "sleep", "2h", NULL));
    return wait(&status) > 0 && WEXITSTATUS(status) == 124;
}

static void *work(void *semaphore)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
        continue;
    sem_post(semaphore);
    return NULL;
}

static bool by_sleep_after_work(void)
{
    sem_t done;
    struct timespec end = in_an_hour(CLOCK_REALTIME);
    sem_init(&done, 0, 0);
    pthread_create(&(pthread_t){0}, NULL, work, &done);
    return sem_timedwait(&done, &end) == 0 && clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &end, NULL) == 0;
}

static const struct wait {
    const char *name;
    bool (*make)(void);
} waits[] = {
    {"nanosleep", by_nanosleep},
    {"sleep until", by_sleep_until},
    {"counting ticks", by_counting_ticks},
    {"semaphore", by_semaphore},
    {"poll", by_poll},
    {"select", by_select},
    {"epoll", by_epoll},
    {"sigtimedwait", by_sigtimedwait},
    {"alarm", by_alarm_in_a_sleep},
    {"interval timer", by_interval_timer},
    {"POSIX timer", by_posix_timer},
    {"timerfd", by_timerfd},
    {"socket timeout", by_socket_timeout},
    {"across a signal", by_sleep_across_a_signal},
    {"other programs", by_other_programs},
    {"after work", by_sleep_after_work},
};

/* Three of the clocks are read by system call. */
static void read_clocks(int64_t seconds[7])
{
    struct timespec precise[3];
    struct timeval coarse[2];
    clock_gettime(CLOCK_MONOTONIC, &precise[0]);
    clock_gettime(CLOCK_REALTIME, &precise[1]);
    syscall(SYS_clock_gettime, CLOCK_BOOTTIME, &precise[2]);
    gettimeofday(&coarse[0], NULL);
    syscall(SYS_gettimeofday, &coarse[1], NULL);
    memcpy(seconds,
           (int64_t[]){precise[0].tv_sec, precise[1].tv_sec, precise[2].tv_sec, coarse[0].tv_sec,
                       coarse[1].tv_sec, time(NULL), syscall(SYS_time, NULL)},
           7 * sizeof *seconds);
}

static void make_wait(const struct wait *wait)
{
    int64_t before[7], after[7];
    read_clocks(before);
    printf("%s: %s, minutes:", wait->name, wait->make() ? "right" : "wrong");
    read_clocks(after);
    for (size_t i = 0; i < G_N_ELEMENTS(after); i++)
        printf(" %d", (int)(after[i] - before[i] + 1) / 60);
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/* Sends "ab" in two pieces, of which Nagle's algorithm may hold back the second, and waits for the answer. */
static bool ask(int fd)
{
    return write(fd, "a", 1) == 1 && write(fd, "b", 1) == 1 &&
           poll(&(struct pollfd){fd, POLLIN}, 1, HOUR_S * 1000) == 1 && read(fd, &(char){0}, 1) == 1;
}

static void be_client(const char *port, const char *folder)
{
    struct sockaddr_in address = loopback((int)strtol(port, NULL, 10));
    int fd = socket(AF_INET, SOCK_STREAM, 0), answers = 0;
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0 || chdir(folder) != 0)
        return;
    while (answers < 3 && ask(fd))
        answers++;
    int file = open("position.new", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool saved = write(file, "1", 1) == 1 && rename("position.new", "position") == 0;
    sleep(HOUR_S);
    printf("%d answers%s", answers, saved ? ", saved" : "");
}

/* As the subshell of a script does. */
static void run_grandchildren(void)
{
    if (fork() == 0) {
        for (int i = 0; i < 2000; i++)
            if (fork() == 0 || wait(NULL) < 0)
                break;
        _exit(0);
    }
    wait(NULL);
    printf("%u left", sleep(30));
}

static void be_traced(char **argv)
{
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++)
        if (strcmp(argv[0], waits[i].name) == 0)
            make_wait(&waits[i]);
    if (strcmp(argv[0], "client") == 0)
        be_client(argv[1], argv[2]);
    if (strcmp(argv[0], "grandchildren") == 0)
        run_grandchildren();
    if (strcmp(argv[0], "lock") == 0)
        printf("%d", flock(open(argv[1], O_RDONLY), LOCK_EX));
    if (strcmp(argv[0], "date") == 0)
        printf("%d days", sleep(HOUR_S) == 0 ? (int)(time(NULL) / 86400) : 0);
}

struct rig {
    struct loop *loop;
    struct process *process;
    GString *printed;
    char *folder;
    int listener, connection;
    struct watch *watch;
    struct timer timer;
};

static int set_up(void **state)
{
    struct rig *rig = *state = g_new0(struct rig, 1);
    rig->loop = loop_new_real();
    rig->printed = g_string_new(NULL);
    rig->folder = g_dir_make_tmp("orgsim-tracer-XXXXXX", NULL);
    loop_skip_idle_time(rig->loop, true);
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;
    process_free(rig->process);
    watch_free(rig->watch);
    loop_free(rig->loop);
    g_string_free(rig->printed, true);
    g_autoptr(GDir) files = g_dir_open(rig->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(rig->folder, name, NULL);
        remove(path);
    }
    remove(rig->folder);
    g_free(rig->folder);
    g_free(rig);
    return 0;
}

static void on_line(const char *line, bool is_error, void *data)
{
    g_string_append(((struct rig *)data)->printed, line);
}

#define START(rig, ...) start(rig, (const char *[]){"/proc/self/exe", __VA_ARGS__, NULL})

static void start(struct rig *rig, const char **argv)
{
    g_auto(GStrv) environment = tracer_environment(g_get_environ());
    process_free(rig->process);
    g_string_truncate(rig->printed, 0);
    struct process_plan plan = {
        .argv = (char **)argv, .envp = environment, .traced = true, .on_line = on_line, .data = rig};
    rig->process = process_start(rig->loop, &plan, NULL);
}

static bool is_gone(void *process)
{
    return process_gone(process);
}

static const char *finish(struct rig *rig)
{
    assert_true(loop_wait_until(rig->loop, DAYS(1), is_gone, rig->process, NULL));
    return rig->printed->str;
}

static void test_tracing_is_possible_here(void **state)
{
    assert_string_equal(tracer_why_unavailable() ? tracer_why_unavailable() : "", "");
}

/* The calendar is first set behind the machine's, where the kernel would end a wait for it too early. */
static void test_each_way_to_wait_takes_an_hour_on_every_clock(void **state)
{
    struct rig *rig = *state;
    loop_advance(rig->loop, -DAYS(400));
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        g_autofree char *expected =
            g_strconcat(waits[i].name, ": right, minutes: 60 60 60 60 60 60 60", NULL);
        int64_t began_ms = loop_elapsed_ms(rig->loop);
        START(rig, waits[i].name);
        assert_string_equal(finish(rig), expected);
        assert_true(process_succeeded(rig->process));
        assert_int_equal((loop_elapsed_ms(rig->loop) - began_ms) / MINUTES(1), 60);
    }
}

static void test_the_calendar_is_the_loops(void **state)
{
    struct rig *rig = *state;
    loop_advance(rig->loop, DAYS(10000) - loop_calendar_ms(rig->loop));
    START(rig, "date");
    assert_true(loop_wait(rig->loop, MINUTES(30), NULL));
    loop_advance(rig->loop, DAYS(3));
    assert_string_equal(finish(rig), "10003 days");
}

/* On several processors a parent wakes slowly. On one, a child can end before its start is reported. */
static void test_short_lived_processes_neither_hurry_nor_hold_the_clocks(void **state)
{
    struct rig *rig = *state;
    cpu_set_t all, one = {0};
    sched_getaffinity(0, sizeof all, &all);
    CPU_SET(sched_getcpu(), &one);
    const cpu_set_t *processors[] = {&one, &all};
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++) {
        int64_t skipped_ms = loop_skipped_ms(rig->loop);
        sched_setaffinity(0, sizeof all, processors[i]);
        START(rig, "grandchildren");
        assert_string_equal(finish(rig), "0 left");
        assert_in_range(loop_skipped_ms(rig->loop) - skipped_ms, 1, 30000);
    }
}

static char *listen_on_loopback(struct rig *rig)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    rig->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(rig->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(rig->listener, 1), 0);
    getsockname(rig->listener, (struct sockaddr *)&address, &size);
    return g_strdup_printf("%d", ntohs(address.sin_port));
}

static void on_request(uint32_t events, void *data)
{
    struct rig *rig = data;
    char byte;
    if (read(rig->connection, &byte, 1) != 1 || (byte == 'b' && write(rig->connection, "c", 1) != 1)) {
        g_clear_pointer(&rig->watch, watch_free);
        close(rig->connection);
    }
}

static void start_client_of_the_owner(struct rig *rig, unsigned crash_point)
{
    g_autofree char *port = listen_on_loopback(rig);
    START(rig, "client", port, rig->folder);
    rig->connection = accept(rig->listener, NULL, NULL);
    process_set_crash_point(rig->process, crash_point);
    rig->watch = watch_new(rig->loop, rig->connection, EPOLLIN, on_request, rig);
}

static void test_time_stands_while_bytes_are_in_flight(void **state)
{
    struct rig *rig = *state;
    start_client_of_the_owner(rig, 0);
    assert_string_equal(finish(rig), "3 answers, saved");
    assert_int_equal(process_notes(rig->process)->owner_connections, 1);
    assert_int_equal(process_notes(rig->process)->outside_connections, 0);
}

static void test_time_stands_while_somebody_outside_owes_an_answer(void **state)
{
    struct rig *rig = *state;
    g_autofree char *port = listen_on_loopback(rig);
    pid_t server = fork();
    if (server == 0) {
        int fd = accept(rig->listener, NULL, NULL);
        for (char byte; read(fd, &byte, 1) == 1;)
            if (byte == 'b' && (usleep(150000) != 0 || write(fd, "c", 1) != 1))
                break;
        _exit(0);
    }
    close(rig->listener);
    START(rig, "client", port, rig->folder);
    assert_string_equal(finish(rig), "3 answers, saved");
    assert_int_equal(process_notes(rig->process)->outside_connections, 1);
    waitpid(server, NULL, 0);
}

static void unlock(void *data)
{
    flock(((struct rig *)data)->connection, LOCK_UN);
}

static void test_time_stands_while_a_lock_is_awaited(void **state)
{
    struct rig *rig = *state;
    rig->connection = open(rig->folder, O_RDONLY);
    flock(rig->connection, LOCK_EX);
    timer_start_real(rig->loop, &rig->timer, 300, unlock, rig);
    START(rig, "lock", rig->folder);
    assert_string_equal(finish(rig), "0");
    assert_int_equal(loop_skipped_ms(rig->loop), 0);
}

static void test_crash_points_follow_the_first_answer(void **state)
{
    struct rig *rig = *state;
    g_autofree char *position = g_build_filename(rig->folder, "position", NULL);
    static const char *const points[] = {
        [4] = "a send to port ", [5] = "a write to position.new", [6] = "a rename to position", [7] = ""};
    for (unsigned point = 4; point < G_N_ELEMENTS(points); point++) {
        bool reached = *points[point];
        start_client_of_the_owner(rig, point);
        assert_string_equal(finish(rig), reached ? "" : "3 answers, saved");
        assert_true(g_str_has_prefix(process_notes(rig->process)->crashed_before, points[point]));
        assert_int_equal(g_file_test(position, G_FILE_TEST_EXISTS), !reached);
        g_clear_pointer(&rig->watch, watch_free);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc > 1) {
        be_traced(argv + 1);
        putchar('\n');
        return 0;
    }
    const struct CMUnitTest tests[] = {
        TEST(test_tracing_is_possible_here),
        TEST(test_each_way_to_wait_takes_an_hour_on_every_clock),
        TEST(test_the_calendar_is_the_loops),
        TEST(test_short_lived_processes_neither_hurry_nor_hold_the_clocks),
        TEST(test_time_stands_while_bytes_are_in_flight),
        TEST(test_time_stands_while_somebody_outside_owes_an_answer),
        TEST(test_time_stands_while_a_lock_is_awaited),
        TEST(test_crash_points_follow_the_first_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
