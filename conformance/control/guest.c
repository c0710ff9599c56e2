#include "conformance/control/guest.h"

#include "base/instant.h"
#include "conformance/steps/step.h"

static const struct builtin_config no_commands = {.allow_exec = false};

struct guest {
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

bool guest_check(struct node **setup, const struct node *step, GError **error)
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

static void dismiss(struct guest *guest)
{
    g_clear_pointer(&guest->sender, builtin_subject.close);
    g_clear_pointer(&guest->scenario.root, node_unref);
    g_clear_pointer(&guest->setup, node_unref);
}

static bool guest_command(struct subject *subject, enum subject_command command, const struct node *args,
                          GError **error)
{
    struct guest *guest = (struct guest *)subject;
    if (command == SUBJECT_START && node_count(args) > 0)
        extend_setup(&guest->setup, "start", args);
    if (!guest->setup)
        return fail(error, FAIL_CHECK, "there is no sender");
    if (!guest->sender) {
        guest->scenario.root = node_ref(guest->setup);
        guest->sender = builtin_subject.open(&no_commands, &guest->scenario, guest->world, error);
    }
    if (!guest->sender) {
        dismiss(guest);
        return false;
    }
    if (!builtin_subject.command(guest->sender, command, args, error))
        return false;
    guest->running = command == SUBJECT_TRIGGER ? guest->running : command == SUBJECT_START;
    return true;
}

static bool guest_busy(struct subject *subject)
{
    struct guest *guest = (struct guest *)subject;
    return guest->sender && builtin_subject.busy(guest->sender);
}

static void guest_close(struct subject *subject)
{
    dismiss((struct guest *)subject);
    g_free(subject);
}

static const struct subject_type guest_subject = {.name = "sender",
                                                  .patience_ms = MINUTES(5),
                                                  .command = guest_command,
                                                  .busy = guest_busy,
                                                  .close = guest_close};

struct subject *guest_new(struct world *world)
{
    struct guest *guest = g_new(struct guest, 1);
    *guest = (struct guest){{&guest_subject}, world};
    return &guest->base;
}

void guest_put_status(const struct subject *subject, GString *out)
{
    const struct guest *guest = (const struct guest *)subject;
    jw_put_boolean(out, "senderRunning", guest->running);
    if (!guest->sender)
        return;
    jw_key(out, "sender");
    builtin_write_status(guest->sender, out);
}

const struct node *guest_setup(const struct subject *guest)
{
    return ((const struct guest *)guest)->setup;
}
