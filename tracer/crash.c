#include "tracer/crash.h"

#include "tracer/calls.h"
#include "tracer/sockets.h"

#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

void crash_plan(struct crash *crash, struct tree *tree, unsigned point)
{
    *crash = (struct crash){.points_left = point, .owner_reads = sockets_owner_reads(tree->sockets)};
    if (point > 0)
        tree_watch_every_call(tree, NULL);
}

static char *describe_rename(const struct thread *thread)
{
    char path[PATH_MAX] = "";
    uint64_t address = thread->call.args[thread->call.number == SYS_rename ? 1 : 3];
    /* The read is cut short where the process's memory ends. */
    tracee_read(thread->process, address, path, sizeof path - 1);
    g_autofree char *name = g_filename_display_basename(path);
    return g_strconcat("a rename to ", name, NULL);
}

/* Returns NULL for a write that leaves nothing behind: to a pipe, a device, or what wakes another thread. */
static char *describe_write(const struct thread *thread)
{
    g_autofree char *file = thread_file(thread, (int)thread->call.args[0]);
    const char *peer = sockets_peer(thread);
    if (peer)
        return g_strconcat("a send to ", peer, NULL);
    if (!file || *file != '/' || g_str_has_prefix(file, "/dev/null") || g_str_has_prefix(file, "/proc/"))
        return NULL;
    g_autofree char *name = g_filename_display_basename(file);
    return g_strconcat("a write to ", name, NULL);
}

void crash_on_call(struct crash *crash, struct thread *thread)
{
    struct tree *tree = thread->process->tree;
    enum call_effect effect = calls_effect(&thread->call);
    bool counting = crash->points_left > 0 && sockets_owner_reads(tree->sockets) != crash->owner_reads;
    if (!counting || (effect != CALL_WRITES && effect != CALL_RENAMES))
        return;
    g_autofree char *point = effect == CALL_RENAMES ? describe_rename(thread) : describe_write(thread);
    if (!point || --crash->points_left > 0)
        return;
    g_strlcpy(tree->notes->crashed_before, point, sizeof tree->notes->crashed_before);
    thread_skip_call(thread, 0);
    TREE_FOREACH (tree->processes, struct tracee, process)
        kill(process->pid, SIGKILL);
}
