#include "cli/iflow.h"

#include "base/json_text.h"
#include "base/jw.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/template.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/project.h"
#include "sender/iflow/iflow.h"

#define TEMPLATES "fixtures/iflow-suite"

static struct iflow *translate_path(const char *path, GError **error)
{
    g_autoptr(Node) flow = node_new(NODE_MAP, NULL);
    node_put(flow, "iflow", node_new_scalar(path, true, NULL));
    return iflow_translate(flow, error);
}

/* Describing. */

static void print_list(const json_t *report, const char *key, const char *heading)
{
    const json_t *list = json_object_get(report, key);
    if (json_array_size(list) > 0)
        printf("%s\n", heading);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *line = json_array_get(list, i);
        const char *more = json_text(line, json_object_get(line, "reason") ? "reason" : "runs");
        if (json_is_string(line))
            printable_printf(stdout, "  %s\n", json_string_value(line));
        else
            printable_printf(stdout, "  %s (%s)%s%s\n", json_text(line, "name"), json_text(line, "type"),
                             more ? ": " : "", more ? more : "");
    }
}

bool iflow_describe(const char *path, bool as_json, GError **error)
{
    g_autoptr(Iflow) iflow = translate_path(path, error);
    if (!iflow)
        return false;
    /* A channel that lacks a setting is shown as it is, since a scenario can supply that. */
    g_autoptr(Node) applying = iflow_merge_sender(iflow, NULL, NULL, NULL);
    const struct node *sender = applying ? applying : iflow->sender;
    if (as_json) {
        json_object_set_new(iflow->report, "sender", node_to_json(sender));
        g_autofree char *text = jw_dump(iflow->report);
        printable_dump(text, strlen(text));
        putchar('\n');
        return true;
    }
    printable_printf(stdout, "%s: the iFlow \"%s\" %s\nSender:\n", path, json_text(iflow->report, "name"),
                     iflow_check_whole(iflow, NULL, NULL) ? "can run" : "cannot run as it is");
    node_foreach (sender, entry)
        printable_printf(stdout, "  %s: %s\n", entry->key->text, node_text(entry->value, NULL, ""));
    print_list(iflow->report, "steps", "Steps that will run:");
    print_list(iflow->report, "unsupported", "Steps that need `stubs`:");
    print_list(iflow->report, "missing", "Script collections to export too, and to list under `iflow`:");
    print_list(iflow->report, "notUnderstood", "Not understood, and left out:");
    print_list(iflow->report, "notes", "Notes:");
    return true;
}

/* Starting a suite. */

/* JSON's strings are YAML's too, and hold no line break. */
static json_t *quoted(const char *text)
{
    g_autoptr(GString) out = g_string_new(NULL);
    jw_string(out, text);
    return json_string(out->str);
}

static void append_stub(GString *out, const json_t *step, const char *why)
{
    g_autoptr(json_t) name = quoted(json_text(step, "name"));
    g_autofree char *line = printable_line(why);
    g_string_append_printf(
        out, "%s#   %s: {body: \"...\"}  # %s\n",
        out->len ? "" : "# Say what each of these does, as an answer or as a list of steps.\n# stubs:\n",
        json_string_value(name), line);
}

static json_t *stubs_text(const json_t *report)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const json_t *unsupported = json_object_get(report, "unsupported"),
                 *steps = json_object_get(report, "steps");
    for (size_t i = 0; i < json_array_size(unsupported); i++)
        append_stub(out, json_array_get(unsupported, i), json_text(json_array_get(unsupported, i), "reason"));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const char *runs = json_text(json_array_get(steps, i), "runs");
        if (runs && strstr(runs, "needs a stub"))
            append_stub(out, json_array_get(steps, i), runs);
    }
    return json_string(out->str);
}

static void set_text(json_t *values, const char *key, const char *text)
{
    json_object_set_new(values, key, json_string(text));
}

/* The scenarios make the events that the iFlow's channel reads, or else feed it the changes of Accounts. */
static void choose_source(json_t *values, const struct iflow *iflow)
{
    g_autoptr(Node) sender = iflow_merge_sender(iflow, NULL, NULL, NULL);
    const char *topic = node_text(sender, "channelName", ""),
               *managed = node_text(sender, "managedSubscriptionName", NULL);
    bool subscribes = g_str_equal(node_text(sender, "operation", "subscribe"), "subscribe");
    bool of_platform = g_str_equal(node_text(sender, "eventType", ""), "platform-event");
    g_autoptr(GString) org = g_string_new(NULL);
    set_text(values, "sender", "");
    set_text(values, "first",
             "create: {object: Account, as: elbtal, fields: {Name: Elbtal, Phone: +49-30-555-0100}}");
    set_text(values, "change", "update: {record: elbtal, fields: {Phone: +49-30-555-0200}}");
    set_text(values, "clear", "update: {record: elbtal, fields: {Phone: null}}");
    if (subscribes && g_regex_match_simple("^/event/\\w+__e\\z", topic, G_REGEX_RAW, 0)) {
        g_string_printf(org, "events:\n  %s:\n    fields: {Note__c: text}\n", topic + strlen("/event/"));
        json_object_set_new(values, "first",
                            json_sprintf("publish: {channel: %s, fields: {Note__c: first}}", topic));
        json_object_set_new(values, "change",
                            json_sprintf("publish: {channel: %s, fields: {Note__c: second}}", topic));
        json_object_set_new(values, "clear",
                            json_sprintf("publish: {channel: %s, fields: {Note__c: null}}", topic));
    } else if (subscribes && managed && !of_platform) {
        g_autoptr(json_t) name = quoted(managed);
        g_string_printf(
            org,
            "# An export does not have these. Copy them from your org, since they decide what is lost.\n"
            "managedSubscriptions:\n  %s:\n    topicName: /data/AccountChangeEvent\n"
            "    defaultReplay: LATEST\n    errorRecoveryReplay: EARLIEST\n",
            json_string_value(name));
    } else if (!subscribes || (!g_str_equal(topic, "/data/AccountChangeEvent") &&
                               !g_str_equal(topic, "/data/ChangeEvents"))) {
        set_text(
            values, "sender",
            "# The iFlow's own sender does not read the changes of Accounts, so this one takes its place.\n"
            "sender: [{eventType: change-data-capture, channelName: /data/AccountChangeEvent}]\n");
    }
    set_text(values, "definitions", org->str);
}

static bool fill_in(const char *name, const struct node *at, GString *out, void *values, GError **error)
{
    g_string_append(out, json_text(values, name));
    return true;
}

static bool add_file(json_t *texts, const char *name, json_t *values, GError **error)
{
    g_autofree char *templates = text_bundled_path(TEMPLATES);
    g_autofree char *source = g_strdup_printf("%s/%s.template", templates, name);
    g_autofree char *text = text_load(source, YAML_MAX_BYTES, NULL, error);
    g_autoptr(Node) whole = text ? node_new_scalar(text, true, NULL) : NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!whole || !template_expand(whole, fill_in, values, out, error))
        return false;
    g_strchomp(out->str);
    g_string_append_c(g_string_truncate(out, strlen(out->str)), '\n');
    json_object_set_new(texts, name, json_string(out->str));
    return true;
}

bool iflow_start_suite(const char *path, const char *folder, GError **error)
{
    static const char *const files[] = {"flow.yaml", "org.yaml", "scenarios/clear.yaml",
                                        "scenarios/long-weekend.yaml", "scenarios/target-fails.yaml"};
    g_autoptr(Iflow) iflow = translate_path(path, error);
    if (!iflow)
        return false;
    g_autofree char *export = path_between(folder, path);
    g_autoptr(json_t) values =
        json_pack("{soso}", "export", quoted(export), "stubs", stubs_text(iflow->report));
    choose_source(values, iflow);
    g_autoptr(json_t) texts = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (!add_file(texts, files[i], values, error))
            return false;
    if (!project_write(&(struct project){.folder = folder, .files = texts, .runs_scripts = true}, error))
        return false;
    if (!iflow_check_whole(iflow, NULL, NULL))
        printable_printf(
            stdout,
            "First complete flow.yaml, since the iFlow cannot run as it is. To see why: orgsim check %s\n",
            path);
    printable_printf(stdout, "Run it with: orgsim run --allow-exec %s\n", folder);
    return true;
}
