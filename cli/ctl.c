/* orgsim ctl: one call to the control API of a running `serve`. */
#include "base/http_client.h"
#include "base/json_text.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/command.h"
#include "cli/listen.h"
#include "conformance/step.h"

#include <stdio.h>
#include <unistd.h>

static const struct verb {
    const char *word, *method, *path;
    const char *mark; /* in the reply to a POST, since the mock target answers any POST with 200 too */
} verbs[] = {
    {"reset", "POST", "/reset", "\"orgId\":"},
    {"info", "GET", "/info"},
    {"state", "GET", "/state"},
    {"journal", "GET", "/journal"},
    {"scenario", "GET", "/scenario"},
    {"health", "GET", "/health"},
    {NULL, "POST", "/steps", "\"results\":"},
};

static const struct verb *find_verb(int argc, char **argv)
{
    const struct verb *verb = verbs;
    while (verb->word && (argc != 2 || !g_str_equal(verb->word, argv[1])))
        verb++;
    return verb;
}

/* An operand is `-`, a file, or YAML itself. */
static struct node *read_operand(const char *operand, GError **error)
{
    if (g_str_equal(operand, "-")) {
        size_t length;
        g_autofree char *text = text_read(stdin, "input", YAML_MAX_BYTES, &length, error);
        return text ? yaml_parse("input", text, length, error) : NULL;
    }
    if (g_file_test(operand, G_FILE_TEST_EXISTS))
        return yaml_load(operand, error);
    if (strpbrk(operand, ":{["))
        return yaml_parse("argument", operand, strlen(operand), error);
    fail(error, FAIL_INPUT,
         "\"%s\" is not a file, a step such as `start: {}`, or one of the words that "
         "`orgsim ctl --help` lists, given alone. Put each whole step in quotes.",
         operand);
    return NULL;
}

/* It holds a step, a list of steps or a scenario. */
static bool add_steps(struct node *steps, const char *operand, GError **error)
{
    g_autoptr(Node) given = read_operand(operand, error);
    if (!given)
        return false;
    const struct node *list = node_get(given, "steps") ? node_get(given, "steps") : given;
    if (!node_is(list, NODE_LIST))
        node_append(steps, node_ref(list));
    node_foreach (node_is(list, NODE_LIST) ? list : NULL, entry)
        node_append(steps, node_ref(entry->value));
    return true;
}

/* The shape is checked here too, so that a mistake is told with its place in the user's own text. */
static bool write_steps(GString *body, struct node *steps, char **operands, GError **error)
{
    for (; *operands; operands++)
        if (!add_steps(steps, *operands, error))
            return false;
    yaml_write(body, steps);
    return shape_check(&step_list_shape, steps, error);
}

/* The org names a place in the request. `sent` is that request, and `given` the same tree in the user's text.
 */
static void restore_places(GString *message, const struct node *sent, const struct node *given)
{
    if (!sent || !given)
        return;
    if (given->place.file) {
        g_autofree char *from = g_strdup_printf("request:%u:%u: ", sent->place.line, sent->place.column);
        g_autofree char *to =
            g_strdup_printf("%s:%u:%u: ", given->place.file, given->place.line, given->place.column);
        g_string_replace(message, from, to, 0);
    }
    for (unsigned i = 0; i < MIN(sent->count, given->count); i++) {
        restore_places(message, sent->entries[i].key, given->entries[i].key);
        restore_places(message, sent->entries[i].value, given->entries[i].value);
    }
}

static void print_body(const struct http_reply *reply)
{
    printable_dump(reply->body, reply->body_length);
    if (!g_str_has_suffix(reply->body, "\n"))
        putchar('\n');
}

struct control_call {
    struct loop *loop;
    const char *url;
    const struct verb *verb;
    GError **error;
    bool passed;
};

static void on_reply(const struct http_reply *reply, void *data)
{
    struct control_call *call = data;
    g_autoptr(json_t) body =
        reply->status == 200 ? NULL : json_read(reply->body, reply->body_length, JSON_MAX_VALUES, 0, NULL);
    const char *why = json_string_value(json_object_get(body, "error"));
    call->passed = reply->status == 200 && (!call->verb->mark || strstr(reply->body, call->verb->mark));
    if (call->passed)
        print_body(reply);
    else if (reply->failure != HTTP_ANSWERED)
        fail(call->error, FAIL_HARNESS, "%s: %s; is `orgsim serve` running there?", call->url,
             reply->failure_text);
    else if (!why)
        fail(call->error, FAIL_HARNESS, "%s answered %u, but not as the control API does", call->url,
             reply->status);
    else
        fail(call->error,
             reply->status == 409   ? FAIL_CHECK
             : reply->status == 400 ? FAIL_INPUT
                                    : FAIL_HARNESS,
             "%s", why);
    loop_quit(call->loop);
}

static bool send_request(const char *base, const struct verb *verb, const GString *body, GError **error)
{
    const char *token = g_getenv("ORGSIM_TOKEN");
    g_autofree char *url = g_strconcat(base, verb->path + g_str_has_suffix(base, "/"), NULL);
    g_autofree char *authorization = token ? g_strconcat("Authorization: Bearer ", token, NULL) : NULL;
    struct control_call call = {.loop = loop_new_real(), .url = base, .verb = verb, .error = error};
    struct http_client *client = http_client_new(call.loop, NULL);
    http_client_call(client,
                     &(struct http_request){.method = verb->method,
                                            .url = url,
                                            .headers = (const char *const[]){authorization, NULL},
                                            .body = body->str,
                                            .body_length = body->len},
                     on_reply, &call);
    loop_run(call.loop);
    http_client_free(client);
    loop_free(call.loop);
    return call.passed;
}

int command_ctl(int argc, char **argv)
{
    static const struct command_usage usage = {
        "STEP... | FILE | - | reset | info | state | journal | scenario | health",
        "orgsim ctl 'create: {object: Account, fields: {Name: Elbtal}}' 'advance: 73h'", 1, -1};
    g_autofree char *url = NULL;
    const GOptionEntry entries[] = {
        {"url", 0, 0, G_OPTION_ARG_STRING, &url,
         "The control API (default: $ORGSIM_CONTROL_URL, or http://127.0.0.1:7405)", "URL"},
        {0}};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) body = g_string_new(NULL);
    if (!command_parse(&usage, entries, &argc, &argv, &error))
        return command_fail(error);
    if (!url)
        url = g_strdup(g_getenv("ORGSIM_CONTROL_URL"));
    if (!url)
        url = g_strdup_printf("http://" WORLD_LOOPBACK ":%d", LISTEN_DEFAULT_PORT + LISTEN_CONTROL_OFFSET);

    const struct verb *verb = find_verb(argc, argv);
    g_autoptr(Node) steps = node_new(NODE_LIST, NULL);
    if (!verb->word && !write_steps(body, steps, argv + 1, &error))
        return command_fail(error);
    if (send_request(url, verb, body, &error))
        return 0;
    g_autoptr(Node) sent = yaml_parse("request", body->str, body->len, NULL);
    GString *message = g_string_new(error->message);
    restore_places(message, sent, steps);
    g_free(error->message);
    error->message = g_string_free(message, false);
    return command_fail(error);
}
