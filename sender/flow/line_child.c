#include "sender/flow/line_child.h"

#include "base/instant.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10 };

struct question {
    GString *line;
    size_t written;
    line_child_answer *answer; /* NULL once cancelled */
    void *user;
};

/* Counted, since a queued send may outlive its owner. */
struct line_child {
    struct loop *loop;
    char **command;
    char *folder;

    GPid pid;   /* 0 while there is no process */
    int socket; /* its standard input and output */
    struct watch *watch;

    struct line_process *spare; /* or NULL */
    GString *greeting;          /* or NULL */
    int answer_seconds;

    GQueue questions;
    enum { IDLE, QUEUED, ASKING } state;
    GString *heard;
    struct timer deadline;
};

struct line_child *line_child_new(struct loop *loop, char **command, char *folder)
{
    struct line_child *child = g_rc_box_new0(struct line_child);
    child->loop = loop;
    child->command = command;
    child->folder = folder;
    child->heard = g_string_new(NULL);
    child->answer_seconds = LINE_CHILD_ANSWER_SECONDS;
    return child;
}

void line_child_keep_warm(struct line_child *child, struct line_process *spare, GString *greeting,
                          int answer_seconds)
{
    /* After a fork, the process is still the parent's. */
    if (spare->pid && spare->parent != getpid()) {
        close(spare->socket);
        spare->pid = 0;
    }
    child->spare = spare;
    child->greeting = greeting;
    child->answer_seconds = answer_seconds;
}

static void question_free(void *data)
{
    struct question *question = data;
    g_string_free(question->line, true);
    g_free(question);
}

static void destroy(void *data)
{
    struct line_child *child = data;
    g_strfreev(child->command);
    g_free(child->folder);
    g_string_free(child->heard, true);
    if (child->greeting)
        g_string_free(child->greeting, true);
}

static void release(void *child)
{
    g_rc_box_release_full(child, destroy);
}

void line_child_restart(struct line_child *child)
{
    if (!child->pid)
        return;
    watch_free(child->watch);
    close(child->socket);
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    child->pid = 0;
}

void line_child_free(struct line_child *child)
{
    if (child->state == ASKING)
        loop_observed(child->loop);
    timer_stop(&child->deadline);
    if (child->spare && !child->spare->pid && child->pid && child->state != ASKING) {
        watch_free(child->watch);
        *child->spare = (struct line_process){.pid = child->pid, .parent = getpid(), .socket = child->socket};
        child->pid = 0;
    }
    line_child_restart(child);
    g_queue_clear_full(&child->questions, question_free);
    release(child);
}

static void ask_next(struct line_child *child);

/* Ends the first question, with what was heard or with `trouble`. Its asker may free the child. */
static void settle(struct line_child *child, const char *trouble)
{
    struct question *question = g_queue_pop_head(&child->questions);
    g_autofree char *text = trouble ? g_strdup_printf("%s %s", child->command[0], trouble) : NULL;
    if (trouble)
        line_child_restart(child);
    timer_stop(&child->deadline);
    child->state = QUEUED;
    loop_observed(child->loop);

    child = g_rc_box_acquire(child);
    if (question->answer)
        question->answer(child, trouble ? NULL : child->heard->str, text, question->user);
    question_free(question);
    child->state = IDLE;
    ask_next(child);
    release(child);
}

/* A child that has gone is noticed by reading. */
static void write_question(struct line_child *child)
{
    struct question *question = g_queue_peek_head(&child->questions);
    ssize_t sent = send(child->socket, question->line->str + question->written,
                        question->line->len - question->written, MSG_DONTWAIT | MSG_NOSIGNAL);
    question->written += (size_t)MAX(sent, 0);
    watch_change(child->watch, question->written < question->line->len ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

static void read_answer(struct line_child *child)
{
    char bytes[READ_BYTES];
    ssize_t count = recv(child->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0) {
        settle(child, "ended without answering");
        return;
    }
    const char *newline = memchr(bytes, '\n', (size_t)count);
    g_string_append_len(child->heard, bytes, newline ? newline - bytes : count);
    if (child->heard->len > LINE_CHILD_MAX_LINE_BYTES) {
        settle(child, "answered with a line of more than 256 MiB");
    } else if (newline) {
        const struct question *question = g_queue_peek_head(&child->questions);
        if (newline != bytes + count - 1 || question->written < question->line->len)
            line_child_restart(child);
        settle(child, NULL);
    }
}

static void on_ready(uint32_t events, void *data)
{
    struct line_child *child = data;
    if (child->state != ASKING) {
        line_child_restart(child); /* it has ended, or speaks out of turn */
        return;
    }
    if (events & EPOLLOUT)
        write_question(child);
    read_answer(child);
}

/* In a group of its own, Ctrl-C leaves it to finish the messages under way, and a kill reaches what it
 * started. */
static void leave_group(void *data)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
}

/* Leaves out the variables that hold a credential, or lead to a file that does. */
static GStrv environment_without_secrets(void)
{
    static const char *const prefixes[] = {"ORGSIM_CREDENTIAL", "ORGSIM_USERNAME=", "ORGSIM_PASSWORD=",
                                           "ORGSIM_CLIENT_",    "ORGSIM_SETTINGS=", "ORGSIM_TOKEN="};
    g_auto(GStrv) all = g_get_environ();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **variable = all; *variable; variable++) {
        bool is_secret = false;
        for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
            is_secret |= g_str_has_prefix(*variable, prefixes[i]);
        if (!is_secret)
            g_strv_builder_add(kept, *variable);
    }
    return g_strv_builder_end(kept);
}

static bool spawn(struct line_child *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    g_auto(GStrv) environment = environment_without_secrets();
    bool started = g_spawn_async_with_fds(child->folder, child->command, environment,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, leave_group, NULL,
                                          &child->pid, ends[1], ends[1], -1, NULL);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    child->socket = ends[0];
    child->watch = watch_new(child->loop, child->socket, EPOLLIN, on_ready, child);
    return true;
}

static bool adopt(struct line_child *child)
{
    if (!child->spare || !child->spare->pid)
        return false;
    struct line_process spare = *child->spare;
    child->spare->pid = 0;
    if (waitpid(spare.pid, NULL, WNOHANG) != 0) {
        close(spare.socket);
        return false;
    }
    child->pid = spare.pid;
    child->socket = spare.socket;
    child->watch = watch_new(child->loop, child->socket, EPOLLIN, on_ready, child);
    return true;
}

static void on_not_started(void *child)
{
    settle(child, "could not be started");
}

static void on_deadline(void *data)
{
    struct line_child *child = data;
    g_autofree char *trouble =
        g_strdup_printf("did not answer within %d s%s", child->answer_seconds,
                        child->spare ? "" : "; it must flush its output after each line");
    settle(child, trouble);
}

static enum send_outcome perform(void *data)
{
    struct line_child *child = data;
    const struct question *question;
    while ((question = g_queue_peek_head(&child->questions)) && !question->answer)
        question_free(g_queue_pop_head(&child->questions));
    child->state = question ? ASKING : IDLE;
    if (!question)
        return SEND_DONE;

    g_string_truncate(child->heard, 0);
    if (!child->pid && child->greeting)
        g_string_prepend(question->line, child->greeting->str);
    if (child->pid || adopt(child) || spawn(child)) {
        timer_start_real(child->loop, &child->deadline, SECONDS(child->answer_seconds), on_deadline, child);
        write_question(child);
    } else {
        timer_start_real(child->loop, &child->deadline, 0, on_not_started, child);
    }
    return SEND_AWAITED;
}

static void ask_next(struct line_child *child)
{
    static const struct send_kind kind = {"line to a command", perform, release};

    if (child->state != IDLE || !child->questions.head)
        return;
    child->state = QUEUED;
    loop_send(child->loop, &kind, g_rc_box_acquire(child));
}

void *line_child_ask(struct line_child *child, GString *line, line_child_answer *answer, void *user)
{
    struct question *question = g_new(struct question, 1);
    *question = (struct question){.line = line, .written = 0, .answer = answer, .user = user};
    g_queue_push_tail(&child->questions, question);
    ask_next(child);
    return question;
}

void line_child_cancel(void *asked)
{
    ((struct question *)asked)->answer = NULL;
}
