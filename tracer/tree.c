#include "tracer/tree.h"

#include "tracer/clocks.h"
#include "tracer/waits.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#define REGISTER(name) offsetof(struct user, regs.name)

/* The kernel makes the call again, unless a signal handler runs first. */
enum { ERESTARTNOHAND = 514 };

enum { CODE_SEGMENT_64_BIT = 0x33 };

static int open_in_proc(pid_t tid, const char *name, int flags)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", tid, tid, name);
    return open(path, flags | O_CLOEXEC);
}

/* Returns how much it has read. The rest of `bytes` is left as it was. */
static ssize_t read_in_proc(pid_t tid, const char *name, void *bytes, size_t size)
{
    int fd = open_in_proc(tid, name, O_RDONLY);
    ssize_t count = read(fd, bytes, size);
    close(fd);
    return count;
}

static void thread_free(void *data)
{
    struct thread *thread = data;
    close(thread->call_fd);
    g_free(thread);
}

static void tracee_free(void *data)
{
    struct tracee *process = data;
    close(process->memory_fd);
    g_ptr_array_unref(process->timers);
    g_free(process);
}

void tree_init(struct tree *tree, const struct tracer_link *link)
{
    *tree = (struct tree){
        .owner = getppid(),
        .offsets = link->offsets,
        .notes = link->notes,
        .threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free),
        .processes = g_hash_table_new_full(NULL, NULL, NULL, tracee_free),
    };
}

struct thread *tree_find(const struct tree *tree, pid_t tid)
{
    return g_hash_table_lookup(tree->threads, GINT_TO_POINTER(tid));
}

void tracee_reload(struct tracee *process)
{
    Elf64_auxv_t vector[64] = {0};
    close(process->memory_fd);
    process->memory_fd = open_in_proc(process->pid, "mem", O_RDWR);
    process->vdso = 0;
    read_in_proc(process->pid, "auxv", vector, sizeof vector);
    for (size_t i = 0; i < G_N_ELEMENTS(vector); i++)
        if (vector[i].a_type == AT_SYSINFO_EHDR)
            process->vdso = vector[i].a_un.a_val;
}

/* Returns 0 for a thread that has ended. We may hear of its end before we hear of its start from its parent.
 */
static pid_t process_of(pid_t tid)
{
    char status[256] = "";
    read_in_proc(tid, "status", status, sizeof status - 1);
    const char *line = strstr(status, "\nTgid:");
    return line && !strstr(status, "\nState:\tZ") ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;
}

struct thread *tree_add(struct tree *tree, pid_t tid)
{
    pid_t pid = process_of(tid);
    if (!pid)
        return NULL;
    struct tracee *process = g_hash_table_lookup(tree->processes, GINT_TO_POINTER(pid));
    if (!process) {
        process = g_new(struct tracee, 1);
        *process = (struct tracee){
            .tree = tree, .pid = pid, .memory_fd = -1, .timers = g_ptr_array_new_with_free_func(g_free)};
        tracee_reload(process);
        g_hash_table_insert(tree->processes, GINT_TO_POINTER(pid), process);
    }
    process->thread_count++;
    struct thread *thread = g_new(struct thread, 1);
    *thread =
        (struct thread){.tid = tid, .process = process, .call_fd = open_in_proc(tid, "syscall", O_RDONLY)};
    g_hash_table_insert(tree->threads, GINT_TO_POINTER(tid), thread);
    return thread;
}

void tree_remove(struct tree *tree, pid_t tid)
{
    struct thread *thread = tree_find(tree, tid);
    if (thread && --thread->process->thread_count == 0)
        g_hash_table_remove(tree->processes, GINT_TO_POINTER(thread->process->pid));
    g_hash_table_remove(tree->threads, GINT_TO_POINTER(tid));
}

void thread_name(const struct thread *thread, char name[THREAD_NAME_BYTES])
{
    ssize_t count = read_in_proc(thread->tid, "comm", name, THREAD_NAME_BYTES);
    name[MAX(count - 1, 0)] = '\0';
}

/* One that waits for a disk does not sleep. One that has stopped or ended does, once we have been told. */
static bool has_sleeping_state(const struct thread *thread)
{
    /* The line begins "TID (NAME) STATE", where the name may hold anything. */
    char line[64] = "";
    read_in_proc(thread->tid, "stat", line, sizeof line - 1);
    const char *name_end = strrchr(line, ')');
    return name_end && strchr("StTZ", name_end[2]);
}

/* The kernel tells which call a thread is in only if it neither has a processor nor waits for one. */
static bool runs(const struct thread *thread)
{
    char call[8] = "";
    return pread(thread->call_fd, call, sizeof call - 1, 0) > 0 && call[0] == 'r';
}

/* Neither sign is enough, and their order matters. A thread that is being woken does not run yet, but has
 * left the state of sleep. Once it runs, it may take that state again while it looks for work. */
static bool sleeps(const struct thread *thread)
{
    return has_sleeping_state(thread) && !runs(thread);
}

bool tree_seems_asleep(const struct tree *tree)
{
    const struct thread *likeliest = tree_find(tree, tree->last_awake);
    return !likeliest || !runs(likeliest);
}

bool tree_is_asleep(struct tree *tree)
{
    TREE_FOREACH (tree->threads, struct thread, thread)
        if (!sleeps(thread)) {
            tree->last_awake = thread->tid;
            return false;
        }
    return true;
}

bool tree_holds_clocks(const struct tree *tree)
{
    TREE_FOREACH (tree->threads, struct thread, thread)
        if (thread->waits_outside || !thread->process->has_our_clocks)
            return true;
    return false;
}

int64_t tree_cpu_ns(const struct tree *tree)
{
    int64_t sum_ns = 0;
    TREE_FOREACH (tree->processes, struct tracee, process) {
        clockid_t clock;
        if (clock_getcpuclockid(process->pid, &clock) == 0)
            sum_ns += clocks_now_ns(tree, clock);
    }
    return sum_ns;
}

bool thread_is_followed(const struct thread *thread)
{
    return thread->on_return || thread->waits_outside || waits_is_under_way(thread);
}

void tree_watch_every_call(struct tree *tree, const struct thread *stopped)
{
    if (tree->every_call)
        return;
    tree->every_call = true;
    TREE_FOREACH (tree->threads, struct thread, thread)
        if (thread != stopped && !thread_is_followed(thread))
            thread->nudged = ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0) == 0;
}

bool tracee_read(const struct tracee *process, uint64_t address, void *bytes, size_t size)
{
    return address && pread(process->memory_fd, bytes, size, (off_t)address) == (ssize_t)size;
}

bool tracee_write(const struct tracee *process, uint64_t address, const void *bytes, size_t size)
{
    return address && pwrite(process->memory_fd, bytes, size, (off_t)address) == (ssize_t)size;
}

int tracee_borrow(const struct tracee *process, int fd)
{
    int handle = (int)syscall(SYS_pidfd_open, process->pid, 0);
    int copy = (int)syscall(SYS_pidfd_getfd, handle, fd, 0);
    close(handle);
    return copy;
}

char *thread_file(const struct thread *thread, int fd)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", thread->tid, fd);
    return g_file_read_link(path, NULL);
}

void thread_set_arg(const struct thread *thread, int index, uint64_t value)
{
    static const size_t registers[] = {REGISTER(rdi), REGISTER(rsi), REGISTER(rdx),
                                       REGISTER(r10), REGISTER(r8),  REGISTER(r9)};
    ptrace(PTRACE_POKEUSER, thread->tid, registers[index], value);
}

void thread_set_result(const struct thread *thread, int64_t result)
{
    ptrace(PTRACE_POKEUSER, thread->tid, REGISTER(rax), result);
}

void thread_skip_call(const struct thread *thread, int64_t result)
{
    ptrace(PTRACE_POKEUSER, thread->tid, REGISTER(orig_rax), -1L);
    thread_set_result(thread, result);
}

void thread_hide_interruption(const struct thread *thread)
{
    bool in_call = ptrace(PTRACE_PEEKUSER, thread->tid, REGISTER(orig_rax), 0) >= 0;
    if (in_call && ptrace(PTRACE_PEEKUSER, thread->tid, REGISTER(rax), 0) == -EINTR)
        thread_set_result(thread, -ERESTARTNOHAND);
}

bool thread_is_64_bit(const struct thread *thread)
{
    return ptrace(PTRACE_PEEKUSER, thread->tid, REGISTER(cs), 0) == CODE_SEGMENT_64_BIT;
}
