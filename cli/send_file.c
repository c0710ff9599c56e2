#include "cli/send_file.h"

#include "base/shape.h"
#include "base/tls.h"
#include "base/yaml.h"
#include "cli/send_log.h"
#include "sender/credentials.h"
#include "sender/flow_file.h"
#include "sender/state.h"
#include "sender/url.h"

#include <errno.h>

enum { JOURNAL_BYTES = 64 << 10 };

const struct shape send_file_shape = {
    SHAPE_RECORD, "send file",
    .keys = SHAPE_KEYS(
        {"name", &shape_text, "What this sender is called."}, {"description", &shape_text, "What it is for."},
        {"sender", &shape_any, "A channel's settings, or a list of them.", true},
        {"flow", &shape_any, "A bundled flow's name, a path or a mapping. Default `forward`."},
        {"targetUrl", &shape_text, "Where an `http` step without a `url` posts. Default $ORGSIM_TARGET_URL."},
        {"state", &shape_text,
         "The SQLite file of positions, message log and queues. Default sender.db in $ORGSIM_STATE_DIR, else "
         "this file's name with .db after it."},
        {"credentialsFile", &shape_text,
         "A YAML file of aliases, each with a `user` and a `password`. Default $ORGSIM_CREDENTIALS_FILE."},
        {"caFile", &shape_text,
         "A PEM file of authorities to trust besides the system's. Default $ORGSIM_CA_FILE."},
        {"certificateFile", &shape_text,
         "A PEM certificate, with its chain, which makes `https` channels speak TLS."},
        {"keyFile", &shape_text, "Its private key, in PEM. By default the key is in `certificateFile`."})};

static const char *keep(struct send_file *file, char *text)
{
    g_ptr_array_add(file->texts, text);
    return text;
}

/* An environment variable, or else the same value in what `conform` hands over. */
static const char *ambient(const struct send_file *file, const char *variable, const char *key)
{
    const char *value = g_getenv(variable);
    return value && *value ? value : node_text(file->handed, key, NULL);
}

/* A path in the file is relative to the file. */
static const char *path_of(struct send_file *file, const char *key, const char *fallback)
{
    const struct node *given = file->root == file->handed ? NULL : node_get(file->root, key);
    if (!given || given->kind != NODE_SCALAR)
        return fallback;
    g_autofree char *folder = g_path_get_dirname(given->place.file);
    return g_path_is_absolute(given->text) ? given->text
                                           : keep(file, g_build_filename(folder, given->text, NULL));
}

static bool load_settings(struct send_file *file, const char *path, GError **error)
{
    const char *handed = g_getenv("ORGSIM_SETTINGS");
    if (handed && *handed) {
        file->handed = yaml_load(handed, error);
        if (!file->handed)
            return false;
    }
    if (file->handed && (!path || strcmp(path, handed) == 0)) {
        file->root = node_ref(file->handed);
        return true;
    }
    if (!path)
        return fail(error, FAIL_INPUT, "give the FILE that has the sender's settings");
    file->root = yaml_load(path, error);
    return file->root && shape_check(&send_file_shape, file->root, error);
}

/* A scenario's flow is no more trusted here than under `run`. */
static bool load_flow(struct send_file *file, GError **error)
{
    file->plan = flow_file_load(node_get(file->root, "flow"), error);
    return file->plan && (file->root != file->handed || flow_plan_confine(file->plan, false, error));
}

static bool load_credentials(struct send_file *file, GError **error)
{
    const char *path = path_of(file, "credentialsFile", g_getenv("ORGSIM_CREDENTIALS_FILE"));
    credentials_add_defaults(file->credentials, ambient(file, "ORGSIM_USERNAME", "username"),
                             ambient(file, "ORGSIM_PASSWORD", "password"),
                             ambient(file, "ORGSIM_CLIENT_ID", "clientId"),
                             ambient(file, "ORGSIM_CLIENT_SECRET", "clientSecret"));
    if (path) {
        g_autoptr(Node) entries = yaml_load(path, error);
        if (!entries || !credentials_load(file->credentials, entries, error))
            return false;
    }
    g_auto(GStrv) environment = g_get_environ();
    credentials_add_environment(file->credentials, environment);
    return true;
}

static bool read_connection(struct send_file *file, struct sender_env *env, GError **error)
{
    const char *tls_url = ambient(file, "ORGSIM_TLS_LOGIN_URL", "tlsLoginUrl");
    const char *plain_endpoint = ambient(file, "ORGSIM_PUBSUB_ENDPOINT", "pubsubEndpoint");
    env->login_url = tls_url ? tls_url : ambient(file, "ORGSIM_LOGIN_URL", "loginUrl");
    env->pubsub_endpoint = ambient(file, "ORGSIM_PUBSUB_TLS_ENDPOINT", "pubsubTlsEndpoint");
    if (!env->pubsub_endpoint && plain_endpoint)
        env->pubsub_endpoint = keep(file, g_strconcat(URL_PLAIN, plain_endpoint, NULL));
    env->ca_file = path_of(file, "caFile", ambient(file, "ORGSIM_CA_FILE", "caFile"));
    env->target_url = node_text(file->root, "targetUrl", ambient(file, "ORGSIM_TARGET_URL", "targetUrl"));
    env->pinned = file->root == file->handed;

    if (env->pinned && (!env->login_url || !env->pubsub_endpoint))
        return fail(error, FAIL_INPUT, "$ORGSIM_SETTINGS has no loginUrl or no pubsubEndpoint");
    if (env->login_url && !url_is_private(env->login_url))
        return fail(error, FAIL_INPUT,
                    "the login URL in the environment must be https://, or http:// on this machine");
    if (env->pubsub_endpoint && !url_is_endpoint(env->pubsub_endpoint))
        return fail(error, FAIL_INPUT,
                    "the Pub/Sub endpoint in the environment must be HOST:PORT; $ORGSIM_PUBSUB_ENDPOINT has "
                    "no TLS, so it must be on this machine");
    return !env->ca_file || tls_check_ca_file(env->ca_file, error);
}

static bool load_certificate(struct send_file *file, GError **error)
{
    const char *certificate = path_of(file, "certificateFile", NULL);
    const char *key = path_of(file, "keyFile", certificate);
    if (!certificate)
        return !key || node_fail(node_key(file->root, "keyFile"), error, "`keyFile` needs `certificateFile`");
    file->certificate = tls_authority_load(certificate, key, error);
    return file->certificate != NULL;
}

static const char *state_path(struct send_file *file, const char *path)
{
    const char *folder = ambient(file, "ORGSIM_STATE_DIR", "stateDir");
    char *fallback = folder ? g_build_filename(folder, "sender.db", NULL)
                            : g_strconcat(path ? path : "sender", ".db", NULL);
    return path_of(file, "state", keep(file, fallback));
}

static bool make_sender(struct send_file *file, const char *path, struct sender_env *env, GError **error)
{
    env->state_path = state_path(file, path);
    g_autofree char *folder = g_path_get_dirname(env->state_path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, FAIL_HARNESS, "%s: %s", folder, g_strerror(errno));
    file->sender = sender_new(env, node_get(file->root, "sender"), error);
    return file->sender != NULL;
}

static struct send_file *send_file_new(void)
{
    struct send_file *file = g_new0(struct send_file, 1);
    file->loop = loop_new_real();
    file->journal = journal_new(file->loop, JOURNAL_BYTES);
    file->credentials = credentials_new();
    file->texts = g_ptr_array_new_with_free_func(g_free);
    journal_listen(file->journal, send_log_entry, NULL);
    return file;
}

struct state *send_file_read_state(const char *path, GError **error)
{
    struct send_file *file = send_file_new();
    struct state *state =
        load_settings(file, path, error) ? state_open_to_read(state_path(file, path), error) : NULL;
    send_file_close(file);
    return state;
}

struct send_file *send_file_open_with(const char *path, const struct send_options *options, GError **error)
{
    struct send_file *file = send_file_new();
    struct sender_env env = {file->loop, file->journal, .credentials = file->credentials,
                             .triggered = options->triggered, .traced = options->traced};
    bool loaded = load_settings(file, path, error) && load_flow(file, error) &&
                  load_credentials(file, error) && read_connection(file, &env, error) &&
                  load_certificate(file, error);
    env.plan = file->plan;
    env.certificate = file->certificate;
    if (!loaded || !make_sender(file, path, &env, error))
        g_clear_pointer(&file, send_file_close);
    return file;
}

struct send_file *send_file_open(const char *path, GError **error)
{
    return send_file_open_with(path, &(struct send_options){0}, error);
}

void send_file_close(struct send_file *file)
{
    g_clear_pointer(&file->sender, sender_free);
    g_clear_pointer(&file->plan, flow_plan_free);
    g_clear_pointer(&file->root, node_unref);
    g_clear_pointer(&file->handed, node_unref);
    credentials_free(file->credentials);
    tls_authority_free(file->certificate);
    g_ptr_array_unref(file->texts);
    journal_free(file->journal);
    loop_free(file->loop);
    g_free(file);
}
