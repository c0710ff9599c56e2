/* An event that a step causes is of round 0. One that the org publishes while it serves a message's write is
 * one round later than the event of that message. Only later rounds are remembered. */
#include "conformance/feedback.h"

#include "base/fail.h"
#include "base/json_text.h"
#include "base/span.h"
#include "wire/entry.h"

/* A loop that branches, or begins with many records, would take too long to reach the last round. */
enum { LAST_ROUND = 20, LATE_ROUND = 5, MAX_LATE_MESSAGES = 1000 };

struct feedback {
    struct loop *loop;
    struct journal *journal;
    GHashTable *events;   /* replay ID -> round */
    GHashTable *messages; /* message ID -> round */
    char *writer;         /* the message whose write the org is serving, or NULL */
    char *last_act;       /* what the latest of those writes did */
    unsigned late_messages;
    bool has_looped;
};

static unsigned round_of(GHashTable *rounds, const char *key)
{
    return key ? GPOINTER_TO_UINT(g_hash_table_lookup(rounds, key)) : 0;
}

static void replace(char **text, char *value)
{
    g_free(*text);
    *text = value;
}

static void read_request(struct feedback *self, const json_t *entry)
{
    if (json_text(entry, "message"))
        replace(&self->writer, g_strdup(json_text(entry, "message")));
}

static void read_answer(struct feedback *self, const json_t *entry)
{
    if (g_strcmp0(json_text(entry, "message"), self->writer) == 0)
        replace(&self->writer, NULL);
}

static void read_step(struct feedback *self, const json_t *entry)
{
    replace(&self->writer, NULL);
}

static void read_written(struct feedback *self, const json_t *entry)
{
    const json_t *change = json_array_get(json_object_get(entry, "changes"), 0);
    if (self->writer && change)
        replace(&self->last_act,
                g_strdup_printf("wrote the %s %s", json_text(change, "object"), json_text(change, "id")));
}

static void read_published(struct feedback *self, const json_t *entry)
{
    const char *replay_id = json_text(entry, "replayId");
    const char *topic = json_string_value(json_array_get(json_object_get(entry, "topics"), 0));
    if (!self->writer || !replay_id || !topic)
        return;
    g_hash_table_insert(self->events, g_strdup(replay_id),
                        GUINT_TO_POINTER(round_of(self->messages, self->writer) + 1));
    if (!self->last_act || g_str_equal(json_text(entry, "type"), "platform-event"))
        replace(&self->last_act, g_strconcat("published on ", topic, NULL));
}

static void read_received(struct feedback *self, const json_t *entry)
{
    unsigned round = round_of(self->events, json_text(entry, "replayId"));
    if (round == 0)
        return;
    g_hash_table_insert(self->messages, g_strdup(json_text(entry, "message")), GUINT_TO_POINTER(round));
    self->late_messages += round >= LATE_ROUND;
    if (round < LAST_ROUND && self->late_messages < MAX_LATE_MESSAGES)
        return;
    self->has_looped = true;
    loop_fail(
        self->loop,
        g_error_new(FAIL_DOMAIN, FAIL_CHECK,
                    "the flow is in a loop: what it writes has come back to it as an event %u times in a "
                    "row. Last it %s. Pass over its own changes with a `route`, or write to "
                    "something that it does not listen to",
                    round, self->last_act));
}

static void on_entry(const char *kind, const char *line, size_t length, void *data)
{
    static const char message_key[] = "\"message\":";
    static const struct {
        const char *kind;
        void (*read)(struct feedback *self, const json_t *entry);
    } readers[] = {
        {ENTRY_REQUEST, read_request},   {ENTRY_ACCEPTED, read_answer}, {ENTRY_REJECTED, read_answer},
        {ENTRY_STEP, read_step},         {ENTRY_WRITTEN, read_written}, {ENTRY_PUBLISHED, read_published},
        {ENTRY_RECEIVED, read_received},
    };
    struct feedback *self = data;
    struct span whole = {line, length};
    bool begins_write = g_str_equal(kind, ENTRY_REQUEST) &&
                        memmem(line, length, message_key, sizeof message_key - 1) &&
                        !span_is(span_get(whole, "point"), "target");
    bool may_be_echo = g_str_equal(kind, ENTRY_RECEIVED) && g_hash_table_size(self->events) > 0;
    if (!self->writer && !begins_write && !may_be_echo)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        g_autoptr(json_t) entry = g_str_equal(kind, readers[i].kind) ? span_to_tree(whole, NULL) : NULL;
        if (entry)
            readers[i].read(self, entry);
    }
}

struct feedback *feedback_new(struct loop *loop, struct journal *journal)
{
    struct feedback *self = g_new(struct feedback, 1);
    *self = (struct feedback){
        .loop = loop,
        .journal = journal,
        .events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .messages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    journal_listen(journal, on_entry, self);
    return self;
}

void feedback_free(struct feedback *self)
{
    journal_listen(self->journal, NULL, NULL);
    g_hash_table_unref(self->events);
    g_hash_table_unref(self->messages);
    g_free(self->writer);
    g_free(self->last_act);
    g_free(self);
}

bool feedback_has_looped(const struct feedback *self)
{
    return self->has_looped;
}
