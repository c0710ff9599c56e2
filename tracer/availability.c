/* Finds out whether tracing works here by trying each thing that it needs, in a process made for that. */
#include "tracer/tracer.h"

#include "tracer/clocks.h"
#include "tracer/tcp.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum missing_support { NONE, NO_PTRACE, NO_SECCOMP, OLD_KERNEL, NO_VDSO, NO_SOCK_DIAG, LACK_COUNT };

static const char *const descriptions[LACK_COUNT] = {
    [NO_PTRACE] = "the system denies ptrace",
    [NO_SECCOMP] = "the system denies seccomp filters",
    [OLD_KERNEL] = "tracing needs Linux 5.3 or later",
    [NO_VDSO] = "the system does not let a tracer replace the vDSO",
    [NO_SOCK_DIAG] = "the system does not report on TCP sockets (sock_diag)",
};

static enum missing_support try_on_child(pid_t child, const struct tracer_link *link)
{
    struct __ptrace_syscall_info info;
    struct tree tree;
    int status;
    if (waitpid(child, &status, __WALL) != child || status >> 16 != PTRACE_EVENT_SECCOMP)
        return NO_SECCOMP;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof info, &info) < 0)
        return OLD_KERNEL;
    tree_init(&tree, link);
    const struct thread *thread = tree_add(&tree, child);
    if (!thread || !clocks_install(thread->process))
        return NO_VDSO;
    return tcp_listeners(tcp_open()) ? NONE : NO_SOCK_DIAG;
}

static enum missing_support try_tracing(void)
{
    const struct tracer_link link = {0};
    signal(SIGCHLD, SIG_DFL);
    pid_t child = tracer_fork(tracer_new(&link, -1));
    if (child == 0) {
        syscall(SYS_time, NULL);
        _exit(0);
    }
    enum missing_support lack = child > 0 ? try_on_child(child, &link) : NO_PTRACE;
    if (lack != NO_PTRACE && lack != NO_SECCOMP)
        kill(child, SIGKILL);
    waitpid(-1, NULL, __WALL);
    return lack;
}

const char *tracer_why_unavailable(void)
{
    int status;
    pid_t prober = fork();
    if (prober == 0)
        _exit(try_tracing());
    bool answered = prober > 0 && TEMP_FAILURE_RETRY(waitpid(prober, &status, 0)) == prober &&
                    WIFEXITED(status) && WEXITSTATUS(status) < LACK_COUNT;
    return descriptions[answered ? WEXITSTATUS(status) : NO_PTRACE];
}
