/* orgsim serve: the org, the mock target, the control API and the console, in real time. */
#include "cli/command.h"
#include "cli/listen.h"
#include "conformance/control/control.h"
#include "conformance/evidence.h"
#include "sim/org_file.h"

#include <stdio.h>

enum { DEFAULT_JOURNAL_MIB = 16, MAX_JOURNAL_MIB = 1 << 16 };

struct serve_options {
    struct listen listen;
    char *org, *data_dir;
    gboolean json;
    int journal_mib;
};

static void print_ready(const struct control *control, bool json)
{
    static const struct {
        const char *key, *label;
    } rows[] = {
        {"controlUrl", "Console and control API"},
        {"controlToken", "Their token"},
        {"loginUrl", "Login URL"},
        {"tlsLoginUrl", "Login URL with TLS"},
        {"pubsubEndpoint", "Pub/Sub"},
        {"pubsubTlsEndpoint", "Pub/Sub with TLS"},
        {"caFile", "Certificate authority"},
        {"targetUrl", "Mock target"},
        {"orgId", "Org ID"},
        {"username", "Username"},
        {"password", "Password"},
        {"clientId", "Client ID"},
        {"clientSecret", "Client secret"},
    };
    g_autoptr(json_t) info = control_info(control);
    g_autofree char *line = jw_dump(info);

    puts(json ? line : "The org is ready. Ctrl-C stops it.\n");
    for (size_t i = 0; !json && i < G_N_ELEMENTS(rows); i++)
        if (json_object_get(info, rows[i].key))
            printf("  %-25s%s\n", rows[i].label, json_string_value(json_object_get(info, rows[i].key)));
    fflush(stdout);
}

static bool serve_world(struct world *world, const struct serve_options *options, GError **error)
{
    int port = options->listen.port ? options->listen.port + LISTEN_CONTROL_OFFSET : 0;
    struct control *control = control_new(world, port, options->listen.token, error);
    g_autoptr(json_t) warnings = json_object();
    if (!control)
        return false;
    evidence_gather_warnings(world->journal, warnings);
    evidence_print_warnings(warnings);
    loop_quit_on_signals(world->loop);
    print_ready(control, options->json);
    loop_run(world->loop);
    control_free(control);
    return true;
}

static bool serve(struct serve_options *options, GError **error)
{
    /* A seed of its own, so that tokens and transaction keys do not repeat from one process to the next. */
    struct world_options settings = {.live = true,
                                     .seed = (uint64_t)g_random_int() << 32 | g_random_int(),
                                     .data_dir = options->data_dir,
                                     .journal_bytes = (size_t)options->journal_mib << 20};
    if (options->journal_mib < 1 || options->journal_mib > MAX_JOURNAL_MIB)
        return fail(error, FAIL_INPUT, "--journal-size must be from 1 to %d", MAX_JOURNAL_MIB);
    g_autoptr(Node) definition = org_file_load(options->org ? options->org : "default", error);
    if (!definition || !listen_prepare(&options->listen, options->data_dir, &settings, error))
        return false;
    struct world *world = world_new(&settings, definition, error);
    bool served = world && serve_world(world, options, error);
    g_clear_pointer(&world, world_free);
    return served;
}

int command_serve(int argc, char **argv)
{
    static const struct command_usage usage = {NULL, "orgsim serve --org org.yaml --port 0 --json", 0, 0};
    struct serve_options options = {LISTEN_DEFAULTS, .journal_mib = DEFAULT_JOURNAL_MIB};
    const GOptionEntry entries[] = {
        {"org", 0, 0, G_OPTION_ARG_FILENAME, &options.org, "An org file, or a bundled org's name", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print one line of JSON when ready"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &options.data_dir,
         "Keep records, events, positions, the calendar and the certificates there", "DIR"},
        LISTEN_OPTIONS(options.listen),
        {"journal-size", 0, 0, G_OPTION_ARG_INT, &options.journal_mib,
         "Keep this many MiB of the journal (default: 16)", "N"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    bool served = command_parse(&usage, entries, &argc, &argv, &error) && serve(&options, &error);
    listen_clear(&options.listen);
    g_free(options.org);
    g_free(options.data_dir);
    return served ? 0 : command_fail(error);
}
