#include "conformance/consumer/activity.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static void add_process(struct activity *activity, long pid);

/* Gives an empty text for a thread that has just ended. */
static char *read_thread_file(const char *folder, const char *thread, const char *name)
{
    g_autofree char *path = g_build_filename(folder, thread, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static void add_thread(struct activity *activity, const char *folder, const char *thread)
{
    /* The file reads "PID (NAME) STATE ...", where the name may hold anything. */
    g_autofree char *stat = read_thread_file(folder, thread, "stat");
    const char *name_end = strrchr(stat, ')');
    activity->working |= name_end && strspn(name_end + strlen(") "), "RDt") > 0;

    g_autofree char *times_ns = read_thread_file(folder, thread, "schedstat");
    char *rest;
    activity->used_us += g_ascii_strtoll(times_ns, &rest, 10) / 1000;
    int64_t delayed_us = g_ascii_strtoll(rest, NULL, 10) / 1000;
    activity->delayed_us = MAX(activity->delayed_us, delayed_us);

    g_autofree char *children = read_thread_file(folder, thread, "children");
    rest = children;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        add_process(activity, child);
}

static void add_process(struct activity *activity, long pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%ld/task", pid);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));)
        add_thread(activity, folder, thread);
}

struct activity activity_read(pid_t root)
{
    struct activity activity = {0};
    add_process(&activity, root);
    return activity;
}
