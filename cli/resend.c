/* `orgsim resend`: lists what the message log of `orgsim send` has kept, and sends it again. */
#include "base/instant.h"
#include "base/printable.h"
#include "cli/command.h"
#include "cli/send_file.h"
#include "sender/flow/message_log.h"
#include "sender/flow/queues.h"
#include "sender/sender.h"
#include "sender/state.h"

#include <stdio.h>

struct resend_options {
    gboolean all, json, show, discard;
};

struct resend_outcome {
    bool ended, completed;
};

static void print_line(const struct resend_options *options, const char *id, const char *status,
                       const char *where, int64_t at_ms, const char *error)
{
    char at[INSTANT_SIZE];
    instant_format(at_ms, at);
    g_autoptr(GString) line = g_string_new(NULL);
    if (options->json) {
        jw_object(line);
        jw_put_string(line, "id", id);
        jw_put_string(line, "status", status);
        jw_put_string(line, g_str_equal(status, "queued") ? "queue" : "channel", where);
        jw_put_string(line, "at", at);
        jw_put_optional(line, "error", error);
        jw_object_end(line);
    } else {
        g_string_printf(line, "%-12s %-13s %s  %s  %s", id, status, at, where, error ? error : "");
        g_autofree char *safe = printable_line(line->str);
        g_string_assign(line, g_strchomp(safe));
    }
    g_string_append_c(line, '\n');
    printable_dump(line->str, line->len);
}

static void print_queued(const struct queued_message *message, void *options)
{
    print_line(options, message->id, "queued", message->queue, message->due_ms, message->error);
}

/* Messages that could not be read must not pass for none. */
static bool is_sound(const struct state *state, GError **error)
{
    return !state_failure(state) || fail(error, FAIL_HARNESS, "%s", state_failure(state)->message);
}

static bool list(struct state *state, const GPtrArray *kept, struct resend_options *options, GError **error)
{
    for (unsigned i = 0; i < kept->len; i++) {
        const struct kept_message *message = kept->pdata[i];
        print_line(options, message->id, message->status, message->channel, message->at_ms, message->error);
    }
    queues_each(state, print_queued, options);
    if (!is_sound(state, error))
        return false;
    if (kept->len == 0 && !options->json)
        puts("The message log is empty.");
    return true;
}

/* The kept messages with these IDs, oldest first; all of them if there is no ID. */
static GPtrArray *choose(const GPtrArray *kept, char **ids, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (char **id = ids; *id; id++)
        g_hash_table_add(wanted, *id);
    for (unsigned i = 0; i < kept->len; i++) {
        struct kept_message *message = kept->pdata[i];
        if (!*ids || g_hash_table_contains(wanted, message->id)) {
            g_hash_table_add(found, message->id);
            g_ptr_array_add(chosen, message);
        }
    }
    for (char **id = ids; *id; id++) {
        if (!g_hash_table_contains(found, *id)) {
            fail(error, FAIL_INPUT, "the message log holds no message %s", *id);
            return NULL;
        }
    }
    return g_steal_pointer(&chosen);
}

static void on_done(const struct flow_outcome *outcome, void *user)
{
    *(struct resend_outcome *)user = (struct resend_outcome){true, !outcome->kept};
    printf("%s %s\n", outcome->message_id, outcome->kept ? "failed again" : "completed");
}

static bool has_ended(void *data)
{
    return ((const struct resend_outcome *)data)->ended;
}

static bool resend(struct send_file *file, struct flow *flow, const GPtrArray *chosen, GError **error)
{
    unsigned failures = 0;
    for (unsigned i = 0; i < chosen->len; i++) {
        struct resend_outcome attempt = {0};
        if (!message_log_resend(flow, chosen->pdata[i], on_done, &attempt, error) ||
            !loop_wait_until(file->loop, INT64_MAX, has_ended, &attempt, error) ||
            !is_sound(flow->env.state, error))
            return false;
        failures += !attempt.completed;
    }
    return failures == 0 || fail(error, FAIL_CHECK, "%u of %u messages failed again, and stay in the log",
                                 failures, chosen->len);
}

static bool discard(struct flow *flow, const GPtrArray *chosen, GError **error)
{
    for (unsigned i = 0; i < chosen->len; i++) {
        const struct kept_message *message = chosen->pdata[i];
        if (!message_log_discard(flow, message, error))
            return false;
        printf("%s discarded\n", message->id);
    }
    return true;
}

static bool show(struct state *state, const GPtrArray *chosen, GError **error)
{
    for (unsigned i = 0; i < chosen->len; i++) {
        g_autoptr(GBytes) body = message_log_body(state, chosen->pdata[i], error);
        if (!body)
            return false;
        size_t size;
        const void *bytes = g_bytes_get_data(body, &size);
        printable_dump(bytes, size);
        putchar('\n');
    }
    return true;
}

/* Listing and showing only read the state, so they work beside a running sender. */
static bool look(const char *path, char **ids, struct resend_options *options, GError **error)
{
    struct state *state = send_file_read_state(path, error);
    if (!state)
        return false;
    g_autoptr(GPtrArray) kept = message_log_list(state);
    g_autoptr(GPtrArray) chosen = is_sound(state, error) ? choose(kept, ids, error) : NULL;
    bool ok = chosen && (options->show ? show(state, chosen, error) : list(state, chosen, options, error));
    state_close(state);
    return ok;
}

static bool change(const char *path, char **ids, const struct resend_options *options, GError **error)
{
    struct send_file *file = send_file_open(path, error);
    if (!file)
        return false;
    struct flow *flow = sender_flow(file->sender, error);
    g_autoptr(GPtrArray) kept = flow ? message_log_list(flow->env.state) : NULL;
    g_autoptr(GPtrArray) chosen = kept && is_sound(flow->env.state, error) ? choose(kept, ids, error) : NULL;
    bool ok = chosen && (options->discard ? discard(flow, chosen, error) : resend(file, flow, chosen, error));
    send_file_close(file);
    return ok;
}

static bool check_options(const struct resend_options *options, bool has_ids, GError **error)
{
    if (options->all && has_ids)
        return fail(error, FAIL_INPUT, "give --all or message IDs, not both");
    if (options->show && options->discard)
        return fail(error, FAIL_INPUT, "give --show or --discard, not both");
    bool chooses = options->all || has_ids;
    if ((options->show || options->discard) && !chooses)
        return fail(error, FAIL_INPUT, "say which messages: give their IDs, or --all");
    return !(options->json && chooses) ||
           fail(error, FAIL_INPUT, "--json is for the list, which takes no IDs");
}

int command_resend(int argc, char **argv)
{
    static const struct command_usage usage = {"FILE [MESSAGE...]", "orgsim resend sender.yaml --all", 1, -1};
    struct resend_options options = {0};
    const GOptionEntry entries[] = {
        {"all", 0, 0, G_OPTION_ARG_NONE, &options.all, "Take every kept message, oldest first"},
        {"show", 0, 0, G_OPTION_ARG_NONE, &options.show, "Print the bodies instead of sending them"},
        {"discard", 0, 0, G_OPTION_ARG_NONE, &options.discard, "Delete the messages instead of sending them"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "List as one JSON object a line"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, entries, &argc, &argv, &error) || !check_options(&options, argc > 2, &error))
        return command_fail(error);
    bool changes = (options.all || argc > 2) && !options.show;
    bool ok =
        changes ? change(argv[1], argv + 2, &options, &error) : look(argv[1], argv + 2, &options, &error);
    return ok ? 0 : command_fail(error);
}
