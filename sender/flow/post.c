#include "sender/flow/post.h"

#include "base/http_client.h"
#include "base/instant.h"
#include "base/match.h"
#include "sender/flow/content.h"
#include "sender/flow/plan.h"
#include "sender/flow/sample_upload.h"
#include "sender/receiver/upload.h"
#include "wire/entry.h"

#include <glib/gstdio.h>

static const struct shape post_options_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"path", &shape_text, "The `https` setting of the channel to call.", true},
        {"contentType", &shape_text, "By default that of XML or JSON, whichever the body looks like."},
        {"caller",
         SHAPE_RECORD_OF({"user", &shape_text, "The name.", true},
                         {"password", &shape_text, "The password.", true}),
         "Who calls. By default it is the holder of the channel's `httpsCredential`."},
        {"reply",
         SHAPE_RECORD_OF({"status", &shape_any, "The HTTP status."},
                         {"body", &shape_any, "The body: JSON as its value, anything else as text."}),
         "What the answer must match. By default any answer will do."})};

const struct shape post_shape = {
    SHAPE_ONE_OF, .parts = SHAPE_PARTS(&post_options_shape),
    .keys =
        SHAPE_KEYS({"file", &shape_text, "A file beside the scenario, or in a folder there, sent as it is."},
                   {"body", &shape_any, "Text as it is, or a mapping or list as JSON."},
                   {"generate", &sample_upload_shape, "Made-up Accounts with Contacts."})};

struct answer {
    const struct node *arguments;
    struct journal *journal;
    bool came;
    GError *error;
};

/* A scenario may have come on a ticket, so it reads nothing outside its own folder, by a link either. */
static bool check_file(const struct node *file, GError **error)
{
    g_autofree char *folder = plan_folder_of(file);
    g_autofree char *path = node_path(file, error);
    if (!path)
        return false;
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *real_path = realpath(path, NULL);
    GStatBuf status;
    if (!real_folder || !real_path || g_stat(real_path, &status) != 0 || !S_ISREG(status.st_mode))
        return node_fail(file, error, "there is no file %s", path);
    g_autofree char *inside = g_build_filename(real_folder, "/", NULL);
    if (!g_str_has_prefix(real_path, inside))
        return node_fail(file, error, "the file must be beside the scenario, or in a folder there");
    if (status.st_size > ENDPOINT_MAX_BODY_BYTES)
        return node_fail(file, error, "the file is larger than the %d MiB that a flow accepts",
                         ENDPOINT_MAX_BODY_BYTES >> 20);
    return true;
}

static const struct node *given(const struct node *arguments, const char *key)
{
    const struct node *value = node_get(arguments, key);
    return node_is(value, NODE_NULL) ? NULL : value;
}

bool post_check(const struct node *arguments, GError **error)
{
    const struct node *file = given(arguments, "file");
    const struct node *generate = given(arguments, "generate");
    const struct node *reply = given(arguments, "reply");
    if (!file && !generate && !given(arguments, "body"))
        return node_fail(arguments, error, "`post` needs a value for `file`, `body` or `generate`");
    return (!file || check_file(file, error)) && (!generate || sample_upload_check(generate, error)) &&
           (!reply || match_check(reply, error));
}

static GBytes *load_body(const struct node *arguments, GError **error)
{
    const struct node *file = given(arguments, "file");
    const struct node *body = given(arguments, "body");
    if (file) {
        g_autofree char *path = node_path(file, error);
        char *bytes;
        size_t size;
        return path && g_file_get_contents(path, &bytes, &size, error) ? g_bytes_new_take(bytes, size) : NULL;
    }
    if (!body)
        return g_string_free_to_bytes(sample_upload(node_get(arguments, "generate")));
    g_autoptr(json_t) value = node_to_json(body);
    char *text = node_is(body, NODE_SCALAR) ? g_strdup(body->text) : jw_dump(value);
    return g_bytes_new_take(text, strlen(text));
}

static void judge(struct answer *answer, const struct http_reply *reply)
{
    const struct node *expected = given(answer->arguments, "reply");
    if (!expected)
        return;
    struct content content;
    content_init(&content, "", reply->body, reply->body_length, NULL);
    g_autoptr(json_t) actual =
        json_pack("{s:i, s:O*}", "status", reply->status, "body", content_value(&content));
    content_clear(&content);
    g_autoptr(GString) why = g_string_new(NULL);
    if (match(expected, actual, why))
        return;
    node_fail(expected, &answer->error, "the flow's answer differs\n%s", g_strchomp(why->str));
    answer->error->code = FAIL_CHECK;
}

static void on_reply(const struct http_reply *reply, void *data)
{
    struct answer *answer = data;
    answer->came = true;
    GString *out = journal_begin(answer->journal, ENTRY_POSTED);
    jw_put_string(out, "path", node_text(answer->arguments, "path", NULL));
    jw_put_integer(out, "status", reply->status);
    content_journal_body(reply->body, reply->body_length, out);
    journal_end(answer->journal);
    judge(answer, reply);
}

static bool has_come(void *data)
{
    return ((const struct answer *)data)->came;
}

static bool send_post(struct http_client *client, const struct endpoint_options *options,
                      struct answer *answer, GError **error)
{
    g_autoptr(GBytes) body = load_body(answer->arguments, error);
    if (!body)
        return false;
    const struct node *caller = node_get(answer->arguments, "caller");
    g_autofree char *path = g_uri_escape_string(options->path, "/", false);
    g_autofree char *url = g_strdup_printf("http://" ENDPOINT_ADDRESS ":%d%s", options->port, path);
    struct http_request request = {
        .method = "POST",
        .url = url,
        .username = node_text(caller, "user", options->user),
        .password = node_text(caller, "password", options->password),
    };
    request.body = g_bytes_get_data(body, &request.body_length);
    const char *guess = upload_format_of(request.body, request.body_length)->content_type;
    g_autofree char *type =
        g_strconcat("Content-Type: ", node_text(answer->arguments, "contentType", guess), NULL);
    request.headers = (const char *const[]){type, NULL};
    http_client_call(client, &request, on_reply, answer);
    return true;
}

bool post_run(struct loop *loop, struct journal *journal, const struct endpoint *endpoint,
              const struct node *arguments, GError **error)
{
    if (!endpoint)
        return node_fail(node_get(arguments, "path"), error,
                         "no running channel has this `https` path; has a `start` step come first?");
    struct answer answer = {arguments, journal};
    struct http_client *client = http_client_new(loop, NULL);
    bool ran = send_post(client, endpoint_options(endpoint), &answer, error) &&
               loop_wait_until(loop, DAYS(1), has_come, &answer, error);
    http_client_free(client);
    if (ran && answer.error) {
        g_propagate_error(error, answer.error);
        return false;
    }
    g_clear_error(&answer.error);
    return ran && (answer.came || fail(error, FAIL_CHECK, "the flow did not answer within a day"));
}
