#include "conformance/pool.h"

#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_JOBS = 256 };

/* In memory that the workers share. */
struct shared_progress {
    atomic_size_t next;
    atomic_size_t current[MAX_JOBS]; /* a worker's task, plus one; 0 between tasks */
};

struct worker {
    struct pool_run *run;
    pid_t pid; /* 0 when there is none */
    int fd;
    struct watch *watch;
    GString *unread; /* lines of "TASK JSON" */
};

struct pool_run {
    const struct pool *pool;
    struct loop *loop;
    struct shared_progress *shared;
    struct worker workers[MAX_JOBS];
    int running;
    GError *failure;
};

static G_NORETURN void serve_tasks(const struct pool_run *run, atomic_size_t *current, int fd)
{
    const struct pool *pool = run->pool;
    FILE *results = fdopen(fd, "w");
    size_t task;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    while (!loop_interrupted() && (task = atomic_fetch_add(&run->shared->next, 1)) < pool->task_count) {
        *current = task + 1;
        g_autoptr(json_t) result = pool->work(task, pool->data);
        g_autofree char *text = jw_dump(result);
        if (!loop_interrupted() && (fprintf(results, "%zu %s\n", task, text) < 0 || fflush(results) != 0))
            break;
        *current = 0;
    }
    fclose(results);
    exit(0);
}

static void collect(struct pool_run *run, size_t task, json_t *result)
{
    if (!run->pool->collect(task, result, run->pool->data))
        run->shared->next = run->pool->task_count;
}

static void collect_lines(struct worker *worker, size_t fresh)
{
    GString *unread = worker->unread;
    char *line = unread->str, *end = line + unread->len - fresh;
    for (; (end = strchr(end, '\n')); line = ++end) {
        char *text;
        size_t task = g_ascii_strtoull(line, &text, 10);
        g_autoptr(json_t) result =
            json_loadb(text, (size_t)(end - text), JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        collect(worker->run, task, result);
    }
    g_string_erase(unread, 0, line - unread->str);
}

/* Returns the wait status. */
static int reap(struct worker *worker)
{
    int status = 0;
    watch_free(worker->watch);
    close(worker->fd);
    waitpid(worker->pid, &status, 0);
    g_string_free(worker->unread, TRUE);
    worker->pid = 0;
    worker->run->running--;
    return status;
}

static void start_worker(struct pool_run *run, struct worker *worker);

static void on_output(uint32_t events, void *data)
{
    struct worker *worker = data;
    struct pool_run *run = worker->run;
    char bytes[65536];
    ssize_t length = read(worker->fd, bytes, sizeof bytes);
    if (length > 0) {
        g_string_append_len(worker->unread, bytes, length);
        collect_lines(worker, (size_t)length);
        return;
    }
    int status = reap(worker);
    size_t task = atomic_exchange(&run->shared->current[worker - run->workers], 0);
    if (loop_interrupted())
        return;
    if (task) {
        collect(run, task - 1, NULL);
        start_worker(run, worker);
    } else if (status != 0 && !run->failure) {
        fail(&run->failure, FAIL_HARNESS, "a worker process failed after its last task");
    }
}

static void start_worker(struct pool_run *run, struct worker *worker)
{
    int ends[2] = {-1, -1};
    fflush(NULL);
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        serve_tasks(run, &run->shared->current[worker - run->workers], ends[1]);
    }
    if (pid < 0 && !run->failure)
        fail(&run->failure, FAIL_HARNESS, "cannot start a worker process: %s", g_strerror(errno));
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return;
    }
    *worker = (struct worker){run, pid, ends[0], .unread = g_string_new(NULL)};
    worker->watch = watch_new(run->loop, worker->fd, EPOLLIN, on_output, worker);
    run->running++;
}

static bool all_ended(void *data)
{
    return ((struct pool_run *)data)->running == 0;
}

static bool run_forked(const struct pool *pool, int jobs, GError **error)
{
    struct pool_run run = {pool};
    run.shared = mmap(NULL, sizeof *run.shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (run.shared == MAP_FAILED)
        return fail(error, FAIL_HARNESS, "cannot share memory with workers: %s", g_strerror(errno));
    run.loop = loop_new_real();
    loop_quit_on_signals(run.loop);
    for (int i = 0; i < jobs; i++)
        start_worker(&run, &run.workers[i]);
    loop_wait_until(run.loop, INT64_MAX, all_ended, &run, NULL);

    for (int i = 0; i < jobs; i++)
        if (run.workers[i].pid)
            kill(run.workers[i].pid, SIGTERM);
    for (int i = 0; i < jobs; i++)
        if (run.workers[i].pid)
            reap(&run.workers[i]);
    loop_free(run.loop);
    munmap(run.shared, sizeof *run.shared);
    if (!run.failure)
        return true;
    g_propagate_error(error, run.failure);
    return false;
}

bool pool_run(const struct pool *pool, GError **error)
{
    /* Each task builds a whole org and frees it, and the next one needs the same memory again. */
    mallopt(M_MXFAST, 0);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    size_t jobs = pool->jobs > 0 ? (size_t)pool->jobs : g_get_num_processors();
    jobs = MIN(jobs, pool->task_count);
    if (jobs > 1)
        return run_forked(pool, (int)MIN(jobs, MAX_JOBS), error);
    for (size_t task = 0; task < pool->task_count; task++) {
        g_autoptr(json_t) result = pool->work(task, pool->data);
        if (loop_interrupted() || !pool->collect(task, result, pool->data))
            break;
    }
    return true;
}
