#include "conformance/control/guest.h"

#include "base/instant.h"
#include "conformance/steps/step.h"

static const struct builtin_config no_commands = {.allow_exec = false};

struct guest {
    struct subject base;
    struct world *world;
    struct scenario scenario; /* has only a root */
    struct subject *sender;
    bool running;
};

static bool makes_anew(const struct node *setup, const struct node *args)
{
    g_autoptr(json_t) had = node_to_json(node_get(setup, "flow"));
    g_autoptr(json_t) given = node_to_json(node_get(args, "flow"));
    return !setup || (node_get(args, "flow") && !json_equal(had, given));
}

static struct node *setup_of(const struct node *args)
{
    struct node *setup = node_new(NODE_MAP, args);
    node_put(setup, "sender", node_without(args, "flow"));
    if (node_get(args, "flow"))
        node_put(setup, "flow", node_ref(node_get(args, "flow")));
    return setup;
}

bool guest_check(struct node **setup, const struct node *step, GError **error)
{
    const struct node *args = step_args(step);
    const char *kind = step_of(step)->key.name;
    if (g_str_equal(kind, "post"))
        return node_fail(step, error, "`post` is for scenarios only");
    if (!*setup && (!g_str_equal(kind, "start") || node_count(args) == 0))
        return node_fail(step, error, "there is no sender here yet; a `start` with its settings makes one");
    if (makes_anew(*setup, args)) {
        node_unref(*setup);
        *setup = setup_of(args);
    }

    g_autoptr(Node) root = node_without(*setup, "steps");
    struct node *steps = node_new(NODE_LIST, step), *plain = node_new(NODE_MAP, step);
    node_put(plain, kind, node_without(args, "flow"));
    node_append(steps, plain);
    node_put(root, "steps", steps);
    return builtin_subject.check(&no_commands, &(struct scenario){.root = root}, error);
}

static void dismiss(struct guest *guest)
{
    g_clear_pointer(&guest->sender, builtin_subject.close);
    g_clear_pointer(&guest->scenario.root, node_unref);
    guest->running = false;
}

static bool guest_command(struct subject *subject, enum subject_command command, const struct node *args,
                          GError **error)
{
    struct guest *guest = (struct guest *)subject;
    if (command == SUBJECT_START && makes_anew(guest->scenario.root, args)) {
        dismiss(guest);
        guest->scenario.root = setup_of(args);
        guest->sender = builtin_subject.open(&no_commands, &guest->scenario, guest->world, error);
    } else if (!guest->sender) {
        fail(error, FAIL_CHECK, "there is no sender");
    }
    if (!guest->sender) {
        dismiss(guest);
        return false;
    }
    g_autoptr(Node) settings = node_without(args, "flow");
    if (!builtin_subject.command(guest->sender, command, settings, error))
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

bool guest_is_running(const struct subject *guest)
{
    return ((const struct guest *)guest)->running;
}

const struct node *guest_setup(const struct subject *guest)
{
    return ((const struct guest *)guest)->scenario.root;
}
