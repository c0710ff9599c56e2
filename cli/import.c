/* orgsim import: turns captured messages into a scenario, and describe replies into an org file. */
#include "conformance/import/import.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/command.h"
#include "conformance/evidence.h"
#include "conformance/import/describe.h"
#include "conformance/import/envelope.h"
#include "conformance/import/series.h"
#include "conformance/scenario.h"
#include "conformance/steps/rehearse.h"
#include "conformance/subject.h"
#include "sim/org_file.h"

#include <stdio.h>

#define MASKED_NOTE                                                                                          \
    "# Values are masked. Record IDs, replay IDs, event IDs, the header's numbers and times are as "         \
    "captured.\n"

/* What is written must run, so it is checked as `run` would check it. */
static bool check(const char *name, const GString *text, GError **error)
{
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(json_t) warnings = json_object();
    g_autoptr(Node) document = yaml_parse_file(name, text->str, text->len, error);
    return document && scenario_add(scenarios, name, document, error) &&
           rehearse_scenarios(scenarios, &builtin_subject, &(struct builtin_config){0}, warnings, error);
}

static void print_remarks(const struct remarks *remarks)
{
    g_autoptr(GString) text = g_string_new(NULL);
    remarks_write(remarks, text);
    fflush(stdout);
    printable_printf(stderr, "%s", text->str);
}

static bool read_files(char **paths, struct envelope_search *search, GError **error)
{
    for (; *paths; paths++) {
        g_autofree char *text = text_load(*paths, SERIES_MAX_BYTES, NULL, error);
        if (!text || !envelope_search_text(search, *paths, text, error))
            return false;
    }
    return true;
}

/* Gives an empty list unless the first file holds describe replies. Then every file must. */
static struct node *read_describes(char **paths, GError **error)
{
    g_autoptr(Node) describes = node_new(NODE_LIST, NULL);
    for (char **path = paths; *path; path++) {
        bool is_first = path == paths;
        g_autofree char *text =
            g_file_test(*path, G_FILE_TEST_IS_REGULAR) ? text_load(*path, YAML_MAX_BYTES, NULL, NULL) : NULL;
        bool may_be_describe = text && strstr(text, "\"soapType\"");
        g_autoptr(Node) document = may_be_describe ? yaml_parse_file(*path, text, strlen(text), error) : NULL;
        if (may_be_describe && !document)
            return NULL;
        if (describe_collect(describes, document))
            continue;
        if (is_first)
            break;
        fail(error, FAIL_INPUT, "%s holds no describe reply, as %s does; import messages on their own", *path,
             *paths);
        return NULL;
    }
    return g_steal_pointer(&describes);
}

/* What is written must load, and loading it names the formulas that are not computed. */
static bool check_org(const char *name, const GString *text, GError **error)
{
    g_autoptr(json_t) warnings = json_object();
    g_autoptr(Node) document = yaml_parse_file(name, text->str, text->len, error);
    g_autoptr(Node) definition = document ? org_file_resolve(document, error) : NULL;
    bool loads = definition && rehearse_org(definition, warnings, error);
    evidence_print_warnings(warnings);
    if (!loads)
        g_prefix_error(error, "The org file needs an edit before it loads.\n");
    return loads;
}

static bool import_org(const struct node *describes, const char *base, const char *out, GError **error)
{
    g_autoptr(Remarks) remarks = remarks_new();
    g_autoptr(Node) org = describe_import(describes, base ? base : "default", remarks, error);
    if (!org)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    yaml_write(text, org);
    if (out && !text_save(out, text->str, text->len, error))
        return false;
    if (out)
        printable_printf(stdout, "Wrote %s from %u describe%s. Serve it with: orgsim serve --org %s\n", out,
                         node_count(describes), node_count(describes) == 1 ? "" : "s", out);
    else
        printable_dump(text->str, text->len);
    print_remarks(remarks);
    return check_org(out ? out : "the org file", text, error);
}

static bool import(char **paths, const struct import_options *options, const char *out, GError **error)
{
    g_autoptr(GPtrArray) captures = capture_list_new();
    if (out && g_file_test(out, G_FILE_TEST_EXISTS))
        return fail(error, FAIL_INPUT, "%s is there already; choose another name", out);
    if (options->channel && options->channel[0] != '/')
        return fail(error, FAIL_INPUT, "--channel needs a topic such as /event/Order__e");
    g_autoptr(Node) describes = read_describes(paths, error);
    if (!describes || node_count(describes))
        return describes && import_org(describes, options->org, out, error);
    g_autoptr(Remarks) remarks = remarks_new();
    struct envelope_search search = {
        .captures = captures, .remarks = remarks, .has_channel = options->channel != NULL};
    if (!read_files(paths, &search, error)) {
        g_autoptr(GString) message = g_string_new((*error)->message);
        remarks_write(remarks, g_string_append_c(message, '\n'));
        g_clear_error(error);
        return fail(error, FAIL_INPUT, "%s", g_strchomp(message->str));
    }
    g_autoptr(Node) scenario = import_scenario(captures, options, remarks, error);
    if (!scenario)
        return false;
    g_autoptr(GString) text = g_string_new(options->masked ? MASKED_NOTE : "");
    yaml_write(text, scenario);
    if (out && !text_save(out, text->str, text->len, error))
        return false;
    const char *plural = captures->len == 1 ? "" : "s";
    if (out) {
        printable_printf(stdout, "Wrote %s from %u message%s. Run it with: orgsim run %s\n", out,
                         captures->len, plural, out);
    } else {
        printable_dump(text->str, text->len);
        fflush(stdout);
        printable_printf(stderr, "Took %u message%s.\n", captures->len, plural);
    }
    print_remarks(remarks);
    if (check(out ? out : "the scenario", text, error))
        return true;
    g_prefix_error(error,
                   "The scenario needs an edit before it runs; --org gives it the types of your fields.\n");
    return false;
}

int command_import(int argc, char **argv)
{
    static const struct command_usage usage = {"FILE...", "orgsim import messages.json --out ticket.yaml", 1,
                                               -1};
    g_autofree char *out = NULL, *name = NULL, *org = NULL, *channel = NULL;
    gboolean masked = true;
    const GOptionEntry options[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out,
         "Write the scenario or org file here instead of printing it", "FILE"},
        {"name", 0, 0, G_OPTION_ARG_STRING, &name, "The scenario's name", "TEXT"},
        {"org", 0, 0, G_OPTION_ARG_FILENAME, &org, "The org to extend, for the types of its fields (default)",
         "FILE"},
        {"channel", 0, 0, G_OPTION_ARG_STRING, &channel, "The topic of messages that name none", "TOPIC"},
        {"no-mask", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &masked, "Keep the field values"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, options, &argc, &argv, &error))
        return command_fail(error);
    /* The scenario may be saved anywhere, and must still find the file. */
    g_autofree char *org_path =
        org && g_file_test(org, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(org, NULL) : g_strdup(org);
    return import(argv + 1, &(struct import_options){name, org_path, channel, masked}, out, &error)
               ? 0
               : command_fail(error);
}
