#include "conformance/consumer/reaper.h"

#include "tracer/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL = 3, LINK, EXIT_CANNOT_RUN = 127 };

static _Noreturn void run_command(const struct process_plan *plan)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    closefrom(CONTROL);
    if (!plan->folder || chdir(plan->folder) == 0)
        execvpe(plan->argv[0], plan->argv, plan->envp);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", plan->argv[0], g_strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

static bool is_our_child(const char *pid)
{
    g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
    g_autofree char *stat = NULL;
    if (!g_ascii_isdigit(*pid) || !g_file_get_contents(path, &stat, NULL, NULL))
        return false;
    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *name_end = strrchr(stat, ')');
    return name_end && strtol(name_end + strlen(") S"), NULL, 10) == getpid();
}

/* A tracer is told of each thread's end, so it takes all that are there. Returns false if none is left. */
static bool reap_some(void)
{
    if (waitpid(-1, NULL, __WALL) < 0)
        return false;
    while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
        continue;
    return true;
}

/* Each one that dies hands its own children to us, so go round until there are none. */
static _Noreturn void kill_descendants(void)
{
    do {
        g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
        for (const char *pid; processes && (pid = g_dir_read_name(processes));)
            if (is_our_child(pid))
                kill((pid_t)strtol(pid, NULL, 10), SIGKILL);
    } while (reap_some());
    _exit(0);
}

/* Returns false once there is no child left. */
static bool reap(const struct process_plan *plan, struct tracer *tracer, pid_t command)
{
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (tracer)
            tracer_notice(tracer, ended, status);
        if (WIFSTOPPED(status))
            continue;
        if (ended == command && write(CONTROL, &status, sizeof status) < 0)
            kill_descendants();
        if (ended == command && plan->may_leave_daemons)
            _exit(0);
    }
    return ended == 0;
}

/* The listeners and connections that came with the fork must close when their owner closes them. */
static void keep_only(int control, int link, int output, int errors)
{
    link = fcntl(link, F_DUPFD, LINK + 1);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    dup2(control, CONTROL);
    closefrom(dup2(link, LINK) == LINK ? LINK + 1 : LINK);
}

void reaper_run(const struct process_plan *plan, const struct tracer_link *link, int control, int output,
                int errors)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    keep_only(control, link ? link->far_fd : -1, output, errors);

    struct tracer *tracer = link ? tracer_new(link, LINK) : NULL;
    pid_t command = tracer ? tracer_fork(tracer) : fork();
    if (command == 0)
        run_command(plan);
    if (command < 0)
        _exit(EXIT_CANNOT_RUN);
    setpgid(command, command);

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    struct pollfd waits[] = {{CONTROL, POLLIN}, {signalfd(-1, &signals, 0), POLLIN}};
    while (reap(plan, tracer, command)) {
        struct signalfd_siginfo ignored;
        if (tracer)
            tracer_poll(tracer, waits, G_N_ELEMENTS(waits));
        else
            poll(waits, G_N_ELEMENTS(waits), -1);
        if (waits[1].revents && read(waits[1].fd, &ignored, sizeof ignored) < 0)
            break;
        if (!waits[0].revents)
            continue;
        bool orphaned = read(CONTROL, &ignored, 1) <= 0;
        kill(-command, orphaned ? SIGKILL : SIGTERM);
        if (orphaned)
            break;
    }
    kill_descendants();
}
