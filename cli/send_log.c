#include "cli/send_log.h"

#include "base/json_text.h"
#include "base/printable.h"
#include "wire/entry.h"

#include <stdio.h>

/* Each of these appends the text of an entry's line and returns its level. */
typedef const char *describe_fn(const json_t *entry, GString *text);

static const char *field(const json_t *entry, const char *key)
{
    const char *text = json_text(entry, key);
    return text ? text : "";
}

static long long count(const json_t *entry, const char *key)
{
    return json_integer_value(json_object_get(entry, key));
}

static const char *describe_log(const json_t *entry, GString *text)
{
    g_string_append(text, field(entry, "text"));
    return field(entry, "level");
}

static const char *describe_error(const json_t *entry, GString *text)
{
    g_string_append_printf(text, "%s error: %s", field(entry, "type"), field(entry, "text"));
    if (!strstr(field(entry, "text"), field(entry, "code")))
        g_string_append_printf(text, " [%s]", field(entry, "code"));
    return "error";
}

static const char *describe_run(const json_t *entry, GString *text)
{
    long long records = count(entry, "records"), messages = count(entry, "messages");
    g_string_append_printf(text, "Run %s: %lld record%s in %lld message%s, of which %lld failed%s%s",
                           field(entry, "status"), records, records == 1 ? "" : "s", messages,
                           messages == 1 ? "" : "s", count(entry, "failedMessages"),
                           *field(entry, "text") ? ". " : "", field(entry, "text"));
    return strcmp(field(entry, "status"), "completed") == 0 && count(entry, "failedMessages") == 0
               ? "info"
               : "warning";
}

static const char *describe_finished(const json_t *entry, GString *text)
{
    const char *status = field(entry, "status");
    bool failed = strcmp(status, "failed") == 0;
    bool undelivered = json_is_true(json_object_get(entry, "undelivered"));
    const char *fate = "had an error that the flow handled";
    if (failed)
        fate = "failed, and stays in the message log";
    else if (undelivered)
        fate = "was not delivered after an error that the flow handled, and stays in the message log";
    else if (strcmp(status, "retry") == 0)
        fate = "will be tried again";
    g_string_append_printf(text, "Message %s %s: %s", field(entry, "message"), fate,
                           field(json_object_get(entry, "error"), "text"));
    return failed || undelivered ? "error" : "warning";
}

static const char *describe_dead_letter(const json_t *entry, GString *text)
{
    g_string_append_printf(text, "Message %s has used up its retries in the queue %s",
                           field(entry, "message"), field(entry, "queue"));
    return "error";
}

/* Texts hold what the org and the target said, which must not forge a line or steer the terminal. */
static void print_line(describe_fn *describe, const char *line, size_t length)
{
    g_autoptr(json_t) entry = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *level = g_ascii_strup(describe(entry, text), -1);
    g_autofree char *safe = printable_line(text->str);
    const char *channel = field(entry, "channel");
    fprintf(stderr, "%s %-7s %s%s%s\n", field(entry, "at"), level, channel, *channel ? ": " : "", safe);
}

void send_log_entry(const char *kind, const char *line, size_t length, void *data)
{
    static const char has_error[] = "\"error\":{";
    static const struct {
        const char *kind;
        describe_fn *describe;
    } shown[] = {
        {ENTRY_FINISHED, describe_finished},
        {ENTRY_LOG, describe_log},
        {ENTRY_ERROR, describe_error},
        {ENTRY_RUN, describe_run},
        {ENTRY_DEAD_LETTERED, describe_dead_letter},
    };
    if (strcmp(kind, ENTRY_FINISHED) == 0 && !memmem(line, length, has_error, sizeof has_error - 1))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        if (strcmp(kind, shown[i].kind) == 0)
            print_line(shown[i].describe, line, length);
}
