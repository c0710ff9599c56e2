#include "conformance/steps/live_sender.h"

#include "base/instant.h"
#include "conformance/step.h"

static const struct builtin_config no_commands = {.allow_exec = false};

struct live_sender {
    struct subject base;
    struct world *world;
    struct node *setup;       /* grows with each start */
    struct scenario scenario; /* has only a root: the first setup */
    struct subject *sender;
    bool running;
};

/* A new scenario that also has this step. The first step gives it its sender and flow. */
static struct node *setup_with(const struct node *setup, const char *kind, const struct node *args)
{
    struct node *grown = setup ? node_without(setup, "steps") : node_new(NODE_MAP, args);
    struct node *steps = node_new(NODE_LIST, args), *step = node_new(NODE_MAP, args);
    if (!setup)
        node_put(grown, "sender", node_without(args, "flow"));
    if (!setup && node_get(args, "flow"))
        node_put(grown, "flow", node_ref(node_get(args, "flow")));
    node_foreach (node_get(setup, "steps"), entry)
        node_append(steps, node_ref(entry->value));
    node_put(step, kind, node_ref(args));
    node_append(steps, step);
    node_put(grown, "steps", steps);
    return grown;
}

static void extend_setup(struct node **setup, const char *kind, const struct node *args)
{
    g_autoptr(Node) before = *setup;
    *setup = setup_with(before, kind, args);
}

bool live_sender_check(struct node **setup, const struct node *step, GError **error)
{
    const struct node *args = step_args(step);
    const char *kind = step_of(step)->key.name;
    if (g_str_equal(kind, "post"))
        return node_fail(step, error, "`post` is for scenarios only");
    if (!*setup && (!g_str_equal(kind, "start") || node_count(args) == 0))
        return node_fail(step, error, "there is no sender here yet; a `start` with its settings makes one");
    extend_setup(setup, kind, args);
    return builtin_subject.check(&no_commands, &(struct scenario){.root = *setup}, error);
}

static void dismiss(struct live_sender *live_sender)
{
    g_clear_pointer(&live_sender->sender, builtin_subject.close);
    g_clear_pointer(&live_sender->scenario.root, node_unref);
    g_clear_pointer(&live_sender->setup, node_unref);
}

static bool live_sender_command(struct subject *subject, enum subject_command command,
                                const struct node *args, GError **error)
{
    struct live_sender *live_sender = (struct live_sender *)subject;
    if (command == SUBJECT_START && node_count(args) > 0)
        extend_setup(&live_sender->setup, "start", args);
    if (!live_sender->setup)
        return fail(error, FAIL_CHECK, "there is no sender");
    if (!live_sender->sender) {
        live_sender->scenario.root = node_ref(live_sender->setup);
        live_sender->sender =
            builtin_subject.open(&no_commands, &live_sender->scenario, live_sender->world, error);
    }
    if (!live_sender->sender) {
        dismiss(live_sender);
        return false;
    }
    if (!builtin_subject.command(live_sender->sender, command, args, error))
        return false;
    live_sender->running = command == SUBJECT_TRIGGER ? live_sender->running : command == SUBJECT_START;
    return true;
}

static bool live_sender_busy(struct subject *subject)
{
    struct live_sender *live_sender = (struct live_sender *)subject;
    return live_sender->sender && builtin_subject.busy(live_sender->sender);
}

static void live_sender_close(struct subject *subject)
{
    dismiss((struct live_sender *)subject);
    g_free(subject);
}

static const struct subject_type live_sender_subject = {.name = "sender",
                                                        .patience_ms = MINUTES(5),
                                                        .command = live_sender_command,
                                                        .busy = live_sender_busy,
                                                        .close = live_sender_close};

struct subject *live_sender_new(struct world *world)
{
    struct live_sender *live_sender = g_new(struct live_sender, 1);
    *live_sender = (struct live_sender){{&live_sender_subject}, world};
    return &live_sender->base;
}

void live_sender_put_status(const struct subject *subject, GString *out)
{
    const struct live_sender *live_sender = (const struct live_sender *)subject;
    jw_put_boolean(out, "senderRunning", live_sender->running);
    if (!live_sender->sender)
        return;
    jw_key(out, "sender");
    builtin_write_status(live_sender->sender, out);
}

const struct node *live_sender_setup(const struct subject *live_sender)
{
    return ((const struct live_sender *)live_sender)->setup;
}
