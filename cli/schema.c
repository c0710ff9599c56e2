/* orgsim schema: the file formats, for editors and for the reference page. */
#include "cli/schema.h"

#include "base/jw.h"
#include "base/shape_describe.h"
#include "base/template.h"
#include "cli/command.h"
#include "cli/send_file.h"
#include "conformance/consumer/consumer.h"
#include "sender/flow/flow.h"
#include "sender/flow/steps.h"
#include "sender/label.h"
#include "sender/sender.h"
#include "sender/settings_table.h"
#include "sim/faults/faults.h"
#include "sim/org_file.h"
#include "wire/entry.h"

#include <stdio.h>

static const struct shape *const sender_key_shape =
    SHAPE_EITHER_OF(&sender_shape, SHAPE_LIST_OF(&sender_shape));

/* A file's keys, with `sender` spelled out: when checking it is left to the sender, which also takes
 * the labels of the adapter's screens. */
static GArray *describable_keys(const struct shape *file)
{
    GArray *keys = g_array_new(TRUE, TRUE, sizeof(struct shape_key));
    for (const struct shape_key *key = file->keys; key->name; key++) {
        struct shape_key copy = *key;
        if (g_str_equal(key->name, "sender"))
            copy.shape = sender_key_shape;
        copy.required &= file != &scenario_shape; /* its cases may have it instead */
        g_array_append_val(keys, copy);
    }
    return keys;
}

/* Borrows `keys`, which are from describable_keys(). */
static struct shape described_as(const struct shape *file, const GArray *keys)
{
    return (struct shape){
        .kind = SHAPE_RECORD, .name = file->name, .keys = (const struct shape_key *)keys->data};
}

static void write_reference(GString *out, const struct shape *scenario)
{
    g_string_append(
        out, "# Reference\n\nEvery key of scenario, org, flow, send and consumer files. `orgsim schema "
             "--markdown` "
             "writes this page, and\n`orgsim schema` writes the same as a JSON Schema for editors.\n\n");
    shape_describe_markdown(scenario, out);
    shape_describe_markdown(&send_file_shape, out);
    shape_describe_markdown(&consumer_shape, out);
    faults_write_reference(out);
    entry_write_reference(out);
}

static void describe_labels(json_t *definitions)
{
    json_t *receiver = template_path(definitions, "flow-step.properties.skyvva.anyOf[0]");
    if (receiver)
        label_describe(&flow_receiver_screen, receiver);
    settings_table_describe_labels(definitions);
}

static const char *const formats[] = {"scenario", "org", "flow", "send", "consumer", NULL};

char *schema_text(const char *format)
{
    g_autoptr(GArray) keys = describable_keys(&scenario_shape);
    g_autoptr(GArray) send_keys = describable_keys(&send_file_shape);
    struct shape scenario = described_as(&scenario_shape, keys),
                 send = described_as(&send_file_shape, send_keys);
    const struct shape *const shapes[] = {&scenario, &org_shape, &flow_shape, &send, &consumer_shape};
    const struct node asked = {.kind = NODE_SCALAR, .text = (char *)format};
    const struct shape *shape = shapes[node_word(&asked, NULL, formats, 0)];

    g_autofree char *title = g_strdup_printf("orgsim %s file", format);
    g_autoptr(json_t) schema = shape_describe_schema(shape, title, shape == &scenario);
    describe_labels(json_object_get(schema, "definitions"));
    g_autofree char *compact = jw_dump(schema);
    GString *out = g_string_new(NULL);
    jw_pretty(out, compact, strlen(compact), ": ");
    return g_string_free(g_string_append_c(out, '\n'), false);
}

static char *reference_text(void)
{
    g_autoptr(GArray) keys = describable_keys(&scenario_shape);
    struct shape scenario = described_as(&scenario_shape, keys);
    GString *out = g_string_new(NULL);
    write_reference(out, &scenario);
    return g_string_free(out, false);
}

int command_schema(int argc, char **argv)
{
    static const struct command_usage usage = {"[scenario|org|flow|send|consumer]",
                                               "orgsim schema > scenario.schema.json", 0, 1};
    gboolean markdown = FALSE;
    const GOptionEntry entries[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Print the reference page for all of them"}, {0}};
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, entries, &argc, &argv, &error))
        return command_fail(error);
    const char *format = argc > 1 ? argv[1] : "scenario";
    if (!g_strv_contains(formats, format)) {
        node_fail_unknown(NULL, &error, "format", format, formats);
        return command_fail(error);
    }
    g_autofree char *text = markdown ? reference_text() : schema_text(format);
    fputs(text, stdout);
    return 0;
}
