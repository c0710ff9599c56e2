/* The traced processes and their threads: what is known of each, and the ways to look into them. */
#pragma once

#include "tracer/link.h"

#include <glib.h>
#include <sys/types.h>

enum { THREAD_NAME_BYTES = 16 };

struct deadline {
    clockid_t clock; /* one of the tree's */
    int64_t ns;
};

struct system_call {
    int number;
    uint64_t args[6];
};

/* A call with a timeout. It is kept after its end, since the kernel may take it up again. */
struct wait {
    enum { WAIT_NONE, WAIT_ASLEEP, WAIT_DUE, WAIT_SUSPENDED } state;
    struct system_call call;
    const struct timeout *timeout;
    struct deadline deadline;
    bool absolute;
    bool may_be_passed; /* by a jump */
};

struct thread {
    pid_t tid;
    struct tracee *process;
    int call_fd;                                                /* tells which call it is in */
    enum { ROLE_UNKNOWN, ROLE_PROGRAM, ROLE_HOUSEKEEPER } role; /* known from its first wait on */
    struct system_call call;                                    /* that it last stopped in */
    void (*on_return)(struct thread *thread, int64_t result);   /* of that call; or NULL */
    struct wait wait;
    struct itimerspec replaced; /* what the call's argument in memory is set back to */
    bool nudged;                /* we have interrupted it, which it must not notice */
    bool waits_outside;         /* its call may wait for somebody whose time is real */
};

struct tracee {
    struct tree *tree;
    pid_t pid;
    unsigned thread_count;
    int memory_fd;
    uint64_t vdso;
    bool has_our_clocks;
    GPtrArray *timers; /* timers.c */
};

struct tree {
    pid_t owner;
    struct tracer_offsets offsets;
    struct tracer_notes *notes;
    GHashTable *threads, *processes; /* by ID */
    pid_t last_awake;
    bool every_call; /* threads stop at every system call, and not only where the filter says */
    struct sockets *sockets;
};

/* Runs the statement that follows for each value of a hash table, which it must not change. */
#define TREE_FOREACH(table, type, name)                                                                      \
    for (GHashTableIter name##_at, *name##_once = (g_hash_table_iter_init(&name##_at, table), &name##_at);   \
         name##_once; name##_once = NULL)                                                                    \
        for (type * (name); g_hash_table_iter_next(&name##_at, NULL, (void **)&(name));)

void tree_init(struct tree *tree, const struct tracer_link *link);

struct thread *tree_find(const struct tree *tree, pid_t tid);
/* Adds a thread, and its process if that is new. Returns NULL if it has gone already. */
struct thread *tree_add(struct tree *tree, pid_t tid);
void tree_remove(struct tree *tree, pid_t tid);

/* Whether each thread sleeps. That holds for all at once only if `tree_cpu_ns` was the same before and after,
 * since one may wake another in between. */
bool tree_is_asleep(struct tree *tree);
int64_t tree_cpu_ns(const struct tree *tree);
/* Whether a thread waits for somebody outside, or has the machine's clocks. */
bool tree_holds_clocks(const struct tree *tree);
/* Whether the thread sleeps that was last found awake. */
bool tree_seems_asleep(const struct tree *tree);

/* From now on, threads stop at every system call. `stopped` is one that has stopped already, or NULL. */
void tree_watch_every_call(struct tree *tree, const struct thread *stopped);

/* Opens the memory of a process that has loaded a new program. */
void tracee_reload(struct tracee *process);
bool tracee_read(const struct tracee *process, uint64_t address, void *bytes, size_t size);
bool tracee_write(const struct tracee *process, uint64_t address, const void *bytes, size_t size);

/* A copy of one of its descriptors. Close it at once, since it keeps the file open, and in the process's
 * epoll sets. Returns -1 where that is denied, as it is in most containers. */
int tracee_borrow(const struct tracee *process, int fd);

/* Whether it is in a call at whose end it is to stop. */
bool thread_is_followed(const struct thread *thread);
/* The thread's name, cut as the kernel keeps it. */
void thread_name(const struct thread *thread, char name[THREAD_NAME_BYTES]);
/* What one of its descriptors stands for, as a path or as in "socket:[123]"; or NULL. The caller frees it. */
char *thread_file(const struct thread *thread, int fd);

/* These need a stopped thread. */
void thread_set_arg(const struct thread *thread, int index, uint64_t value);
void thread_set_result(const struct thread *thread, int64_t result);
void thread_skip_call(const struct thread *thread, int64_t result);
/* If a stop has made its call fail with EINTR, has the call made again instead. */
void thread_hide_interruption(const struct thread *thread);
bool thread_is_64_bit(const struct thread *thread);
