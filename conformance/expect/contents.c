#include "conformance/expect/contents.h"

#include "conformance/checker/damage.h"
#include "conformance/checker/likeness.h"

const struct shape contents_shape = {
    SHAPE_RECORD, "contents",
    .keys = SHAPE_KEYS(
        {"plain", &shape_text, "The name of an event with plain values. It shows which fields are handed on.",
         true},
        {"required", &shape_text_list, "Fields that must be among those, if that event has them."},
        {"whole", &shape_text_list, "Events whose values must arrive whole in those fields."},
        {"without", &shape_text,
         "An event of another record, whose texts beyond ASCII must not come with the last of those."},
        {"distinct", &shape_text_list, "Events that must not look like the two under `between`."},
        {"between", &shape_text_list,
         "Two ordinary events that are alike: one from before those, one from after."})};

bool check_contents(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    static const char *const lists[] = {"whole", "distinct", "between"};
    const struct node *plain = node_get(pattern, "plain");
    struct pick pick;
    if (node_count(node_get(pattern, "whole")) + node_count(node_get(pattern, "distinct")) == 0)
        return node_fail(pattern, error, "`contents` needs events under `whole` or `distinct`");
    if (node_count(node_get(pattern, "between")) != (node_count(node_get(pattern, "distinct")) ? 2 : 0))
        return node_fail(pattern, error, "`distinct` and two events under `between` need each other");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        node_foreach (node_get(pattern, lists[i]), name)
            if (!names_pick(rehearsal->names, node_text(name->value, NULL, ""), name->value, &pick, error))
                return false;
    const struct node *without = node_get(pattern, "without");
    if (without && node_count(node_get(pattern, "whole")) == 0)
        return node_fail(without, error, "`without` needs an event under `whole`");
    if (without && !names_pick(rehearsal->names, without->text, without, &pick, error))
        return false;
    return names_pick(rehearsal->names, plain->text, plain, &pick, error);
}

/* A name that has raised no event gives an arrival without fields. */
static struct arrival *arrival_of(struct step_context *context, const struct node *name)
{
    struct pick pick;
    bool known = name && names_pick(context->names, name->text, name, &pick, NULL);
    return arrival_read(context->world->journal, known ? names_event_seq(context->names, &pick) : 0,
                        name ? name->text : "");
}

/* A compound's name stands for each of its members. */
static bool is_required(const struct node *pattern, const char *path)
{
    node_foreach (node_get(pattern, "required"), name) {
        size_t length = strlen(name->value->text);
        if (g_ascii_strncasecmp(path, name->value->text, length) == 0 &&
            (!path[length] || path[length] == '.'))
            return true;
    }
    return false;
}

static bool has_required(const struct probe *probe, const struct arrival *plain)
{
    const char *path;
    json_t *value;
    json_object_foreach (plain->fields, path, value)
        if (is_required(probe->pattern, path) && !json_is_null(value) && !damage_is_handed_on(plain, path)) {
            if (probe->why)
                g_string_append_printf(
                    probe->why, "%s must be handed on, and its value in the event \"%s\" did not arrive.\n",
                    path, plain->name);
            return false;
        }
    return true;
}

static bool has_arrived(const struct probe *probe, const struct arrival *arrival)
{
    if (arrival->text->len == 0 && probe->why)
        g_string_append_printf(probe->why, "Nothing arrived between the event \"%s\" and the next.\n",
                               arrival->name);
    return arrival->text->len > 0;
}

static bool has_no_leak(const struct probe *probe)
{
    const struct node *whole = node_get(probe->pattern, "whole"),
                      *without = node_get(probe->pattern, "without");
    if (!without)
        return true;
    g_autoptr(Arrival) earlier = arrival_of(probe->context, without);
    g_autoptr(Arrival) last = arrival_of(probe->context, node_at(whole, node_count(whole) - 1));
    return damage_is_no_leak(earlier, last, probe->why);
}

bool test_contents(const struct probe *probe)
{
    const struct node *between = node_get(probe->pattern, "between");
    g_autoptr(Arrival) plain = arrival_of(probe->context, node_get(probe->pattern, "plain"));
    g_autoptr(Arrival) before = arrival_of(probe->context, node_at(between, 0));
    g_autoptr(Arrival) after = arrival_of(probe->context, node_at(between, 1));
    if (!has_arrived(probe, plain) || !has_required(probe, plain))
        return false;
    bool holds = has_no_leak(probe);
    node_foreach (node_get(probe->pattern, "whole"), name) {
        g_autoptr(Arrival) hard = arrival_of(probe->context, name->value);
        holds &= has_arrived(probe, hard) && damage_is_absent(plain, hard, probe->why);
    }
    node_foreach (node_get(probe->pattern, "distinct"), name) {
        g_autoptr(Arrival) event = arrival_of(probe->context, name->value);
        struct comparison comparison = {.plain = plain, .before = before, .event = event, .after = after};
        holds &= has_arrived(probe, event) &&
                 (!likeness_matters(&comparison) || likeness_differs(&comparison, probe->why));
    }
    return holds;
}

bool contents_survey(struct step_context *context, const struct node *pattern, json_t *fields,
                     GString *losses)
{
    g_autoptr(Arrival) plain = arrival_of(context, node_get(pattern, "plain"));
    g_autoptr(Arrival) before = arrival_of(context, node_at(node_get(pattern, "between"), 0));
    const char *path;
    json_t *value;
    json_object_foreach (plain->fields, path, value)
        if (!json_is_null(value) && !json_is_true(json_object_get(fields, path)))
            json_object_set_new(fields, path, json_boolean(damage_is_handed_on(plain, path)));

    bool judges = false;
    node_foreach (node_get(pattern, "whole"), name) {
        g_autoptr(Arrival) hard = arrival_of(context, name->value);
        judges |= !node_get(pattern, "distinct") && damage_hands_on_any(plain, hard);
    }
    if (judges)
        damage_tell_losses(plain, losses);
    node_foreach (node_get(pattern, "distinct"), name) {
        g_autoptr(Arrival) event = arrival_of(context, name->value);
        judges |= likeness_matters(&(struct comparison){.plain = plain, .before = before, .event = event});
    }
    return judges;
}
