/* orgsim send: the sender and its flow in real time. The first signal stops it in good order, and a second at
 * once. */
#include "base/json_text.h"
#include "cli/command.h"
#include "cli/send_file.h"
#include "cli/send_log.h"
#include "wire/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

struct send_command {
    struct send_file *file;
    FILE *journal;      /* or NULL */
    int journal_errno;  /* of the first failure to write it */
    unsigned runs_left; /* with --once */
    bool run_failed;
    bool may_have_lost; /* a position was given up, or an event could not be decoded */
};

static void count_run(struct send_command *send, const char *line, size_t length)
{
    g_autoptr(json_t) run = json_loadb(line, length, 0, NULL);
    const char *status = json_text(run, "status");
    if (g_strcmp0(status, "skipped") == 0)
        return;
    send->run_failed |=
        g_strcmp0(status, "completed") != 0 || json_integer_value(json_object_get(run, "failedMessages")) > 0;
    if (--send->runs_left == 0)
        loop_quit(send->file->loop);
}

static bool tells_of_loss(const char *line, size_t length)
{
    g_autoptr(json_t) error = json_loadb(line, length, 0, NULL);
    return g_strcmp0(json_text(error, "type"), "replay") == 0 ||
           g_strcmp0(json_text(error, "code"), "UNDECODABLE_EVENT") == 0;
}

static void on_entry(const char *kind, const char *line, size_t length, void *data)
{
    struct send_command *send = data;
    send_log_entry(kind, line, length, NULL);
    if (send->journal && !send->journal_errno && fprintf(send->journal, "%.*s\n", (int)length, line) < 0) {
        send->journal_errno = errno;
        loop_quit(send->file->loop);
    }
    static const char undelivered[] = "\"undelivered\":true";
    if (send->runs_left > 0 && strcmp(kind, ENTRY_FINISHED) == 0)
        send->run_failed |= memmem(line, length, undelivered, sizeof undelivered - 1) != NULL;
    if (send->runs_left > 0 && strcmp(kind, ENTRY_ERROR) == 0)
        send->may_have_lost |= tells_of_loss(line, length);
    if (strcmp(kind, ENTRY_STOPPED) == 0)
        loop_quit(send->file->loop);
    else if (send->runs_left > 0 && strcmp(kind, ENTRY_RUN) == 0)
        count_run(send, line, length);
}

static bool open_journal(struct send_command *send, const char *path, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    send->journal = fd < 0 ? NULL : fdopen(fd, "a");
    if (!send->journal)
        return fail(error, FAIL_HARNESS, "%s: %s", path, g_strerror(errno));
    setlinebuf(send->journal);
    return true;
}

/* Another signal now kills the process, which the state is made to survive. */
static void stop(struct send_command *send)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    sender_stop(send->file->sender, NULL);
    while (sender_is_changing(send->file->sender))
        loop_run(send->file->loop);
}

static bool run(struct send_command *send, bool once, GError **error)
{
    struct sender *sender = send->file->sender;
    loop_quit_on_signals(send->file->loop);
    if (!sender_start(sender, NULL, error))
        return false;
    send->runs_left = once ? sender_trigger(sender, NULL, NULL) : 0;
    if (once && send->runs_left == 0)
        return fail(error, FAIL_INPUT, "--once needs a channel that polls or queries");
    loop_run(send->file->loop);
    stop(send);

    if (sender_failure(sender))
        return fail(error, fail_kind_of(sender_failure(sender)), "%s", sender_failure(sender)->message);
    if (send->journal_errno)
        return fail(error, FAIL_HARNESS, "cannot write the journal: %s", g_strerror(send->journal_errno));
    if (send->run_failed || send->runs_left > 0)
        return fail(error, FAIL_CHECK, "not everything was read and delivered");
    return !send->may_have_lost || fail(error, FAIL_CHECK, "events may have been lost, as the log says");
}

int command_send(int argc, char **argv)
{
    static const struct command_usage usage = {"FILE", "orgsim send accounts.yaml", 0, 1};
    gboolean once = false;
    g_autofree char *journal_path = NULL;
    const GOptionEntry options[] = {
        {"once", 0, 0, G_OPTION_ARG_NONE, &once, "Poll or query once, now, and end"},
        {"journal", 0, 0, G_OPTION_ARG_FILENAME, &journal_path,
         "Append the whole journal, message bodies included", "FILE"},
        {0}};
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, options, &argc, &argv, &error))
        return command_fail(error);
    struct send_command send = {send_file_open_with(
        argc > 1 ? argv[1] : NULL, &(struct send_options){once, journal_path != NULL}, &error)};
    if (!send.file)
        return command_fail(error);
    journal_listen(send.file->journal, on_entry, &send);
    bool succeeded = (!journal_path || open_journal(&send, journal_path, &error)) && run(&send, once, &error);
    send_file_close(send.file);
    if (send.journal)
        fclose(send.journal);
    return succeeded ? 0 : command_fail(error);
}
