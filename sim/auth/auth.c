/* Users and apps, as the definition has them. */
#include "base/instant.h"
#include "sim/auth/internal.h"
#include "sim/auth/signature.h"
#include "wire/record_id.h"

#include <string.h>

#define FIRST_USER "integration"
#define FIRST_APP "orgsim"
#define DEFAULT_PASSWORD "Sim-Passw0rd"
#define DEFAULT_SECRET "5EC2E7000000000000000000000000000000000000000000000000000000A11D"

enum { DEFAULT_MAX_INVALID_LOGINS = 10 };

static const struct shape user_shape = {
    SHAPE_RECORD,
    "user",
    .keys = SHAPE_KEYS(
        {"username", &shape_text, "Default: its name, and `@orgsim.example` unless that has an `@`."},
        {"password", &shape_text, "Default `" DEFAULT_PASSWORD "`."},
        {"securityToken", &shape_text, "If given, a login must append it to the password."},
        {"firstName", &shape_text, "None by default."}, {"lastName", &shape_text, "Default: its name."},
        {"email", &shape_text, "Default: its username."}, {"timeZone", &shape_text, "Default `GMT`."},
        {"active", &shape_boolean, "False refuses logins and ends the user's sessions."},
        {"maxInvalidLogins", &shape_count,
         "How many wrong passwords in a row lock the user out. Default 10; 0 is no limit."},
        {"lockout", &shape_duration, "For how long, by the calendar. Default 15m."},
        {"apiEnabled", &shape_boolean, "False lets the user log in, but use no API."}),
    .parts = SHAPE_PARTS(&permissions_shape),
};

static const struct shape app_shape = {
    SHAPE_RECORD,
    "app",
    .keys = SHAPE_KEYS(
        {"clientId", &shape_text, "The consumer key. Default: `3MVG9` and its name."},
        {"clientSecret", &shape_text, "The consumer secret. By default, the one that `orgsim serve` prints."},
        {"runAs", &shape_text, "The user of the client credentials flow. Default `" FIRST_USER "`."},
        {"clientCredentialsFlow", &shape_boolean, "False switches that flow off."},
        {"passwordFlow", &shape_boolean, "False blocks the username and password flow."},
        {"rotateRefreshTokens", &shape_boolean, "True makes each refresh token work only once."},
        {"certificate", &shape_text,
         "A PEM certificate or public key that checks JWT assertions. Without one, any signature passes."},
        {"approvedUsers", &shape_text_list, "The users admitted by JWT. Default: all."},
        {"callbackUrls", &shape_text_list,
         "The redirect URIs of the authorization code flow. Default: any."}),
};

const struct shape auth_users_shape = {SHAPE_MAP, .item = &user_shape};
const struct shape auth_apps_shape = {SHAPE_MAP, .item = &app_shape};

static void user_clear(struct auth_user *user)
{
    char *texts[] = {user->name,       user->username,  user->password, user->security_token,
                     user->first_name, user->last_name, user->email,    user->time_zone};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&user->restrictions, g_hash_table_unref);
}

static void user_free(void *user)
{
    user_clear(user);
    g_free(user);
}

static void app_clear(struct auth_app *app)
{
    g_free(app->name);
    g_free(app->client_id);
    g_free(app->client_secret);
    g_free(app->certificate);
    g_strfreev(app->callback_urls);
    g_strfreev(app->approved);
}

static void app_free(void *app)
{
    app_clear(app);
    g_free(app);
}

struct auth *auth_new(const struct part_env *env, const struct meta *meta, struct records *records)
{
    struct auth *auth = g_new0(struct auth, 1);
    auth->env = *env;
    auth->meta = meta;
    auth->records = records;
    auth->earlier_users = g_array_new(false, false, sizeof(struct auth_user));
    auth->earlier_apps = g_array_new(false, false, sizeof(struct auth_app));
    auth->users = g_ptr_array_new_with_free_func(user_free);
    auth->apps = g_ptr_array_new_with_free_func(app_free);
    sessions_init(auth);
    return auth;
}

static void auth_free(void *self)
{
    struct auth *auth = self;
    g_array_unref(auth->earlier_apps);
    g_array_unref(auth->earlier_users);
    sessions_clear(auth);
    g_ptr_array_unref(auth->apps);
    g_ptr_array_unref(auth->users);
    g_free(auth);
}

const struct auth_user *auth_user_at(const struct auth *auth, size_t index)
{
    return index < auth->users->len ? auth->users->pdata[index] : NULL;
}

const struct auth_app *auth_app_at(const struct auth *auth, size_t index)
{
    return index < auth->apps->len ? auth->apps->pdata[index] : NULL;
}

const struct auth_user *auth_find_user(const struct auth *auth, const char *text)
{
    for (guint i = 0; i < auth->users->len; i++) {
        const struct auth_user *user = auth->users->pdata[i];
        bool is_id = strlen(text) >= RECORD_ID_SHORT_LENGTH && g_str_has_prefix(user->id, text);
        if (is_id || g_ascii_strcasecmp(text, user->username) == 0 || g_str_equal(text, user->name))
            return user;
    }
    return NULL;
}

const struct auth_app *auth_find_app(const struct auth *auth, const char *client_id)
{
    for (guint i = 0; i < auth->apps->len; i++) {
        const struct auth_app *app = auth->apps->pdata[i];
        if (app->active && g_str_equal(client_id, app->client_id))
            return app;
    }
    return NULL;
}

static gboolean user_is_named(const void *user, const void *name)
{
    return g_str_equal(((const struct auth_user *)user)->name, name);
}

static gboolean app_is_named(const void *app, const void *name)
{
    return g_str_equal(((const struct auth_app *)app)->name, name);
}

/* Returns the element of that name, which may be a new one full of zeros. */
static void *find_or_add(GPtrArray *array, GEqualFunc is_named, const char *name, size_t size)
{
    guint index = 0;
    if (g_ptr_array_find_with_equal_func(array, name, is_named, &index))
        return array->pdata[index];
    void *added = g_malloc0(size);
    g_ptr_array_add(array, added);
    return added;
}

static bool check_time_zone(const struct node *name, GError **error)
{
    if (node_is(name, NODE_NULL))
        return true;
    /* GLib would take a path too. */
    g_autoptr(GTimeZone) zone = g_ascii_isalpha(name->text[0]) && !strchr(name->text, '.')
                                    ? g_time_zone_new_identifier(name->text)
                                    : NULL;
    return zone ||
           node_fail(name, error, "unknown time zone \"%s\"; write one such as Europe/Berlin", name->text);
}

static const char *default_secret(const struct auth *auth, const char *published)
{
    return auth->env.private_secret ? auth->env.private_secret : published;
}

static bool define_user(struct auth *auth, const char *name, const struct node *given, GError **error)
{
    struct auth_user *user = find_or_add(auth->users, user_is_named, name, sizeof *user);
    g_autofree char *usual = g_strconcat(name, strchr(name, '@') ? "" : "@orgsim.example", NULL);
    const char *username = node_text(given, "username", usual);
    struct auth_user fresh = {
        .name = g_strdup(name),
        .username = g_strdup(username),
        .password = g_strdup(node_text(given, "password", default_secret(auth, DEFAULT_PASSWORD))),
        .security_token = g_strdup(node_text(given, "securityToken", "")),
        .first_name = g_strdup(node_text(given, "firstName", NULL)),
        .last_name = g_strdup(node_text(given, "lastName", name)),
        .email = g_strdup(node_text(given, "email", strchr(username, '@') ? username : usual)),
        .time_zone = g_strdup(node_text(given, "timeZone", "GMT")),
        .active = node_boolean(given, "active", true),
        .max_invalid_logins = node_integer(given, "maxInvalidLogins", DEFAULT_MAX_INVALID_LOGINS),
        .lockout_ms = node_duration_ms(given, "lockout", MINUTES(15)),
        .api_enabled = node_boolean(given, "apiEnabled", true),
    };
    g_strlcpy(fresh.id, user->id, sizeof fresh.id);
    *user = fresh;
    for (guint i = 0; i < auth->users->len; i++) {
        const struct auth_user *other = auth->users->pdata[i];
        if (other != user && other->active && g_ascii_strcasecmp(other->username, username) == 0)
            return node_fail(given, error, "users \"%s\" and \"%s\" have the same username", other->name,
                             name);
    }
    return check_time_zone(node_get(given, "timeZone"), error) &&
           permissions_read(auth->meta, given, &user->restrictions, error) &&
           directory_write_user(auth, user, given, error);
}

static const struct auth_user *need_user(const struct auth *auth, const struct node *name, GError **error)
{
    const char *text = node_text(name, NULL, FIRST_USER);
    const struct auth_user *user = auth_find_user(auth, text);
    if (user)
        return user;
    g_autofree const char **names = g_new0(const char *, auth->users->len + 1);
    for (guint i = 0; i < auth->users->len; i++)
        names[i] = auth_user_at(auth, i)->name;
    node_fail_unknown(name, error, "user", text, names);
    return NULL;
}

static char **texts_of(const struct node *list)
{
    if (node_is(list, NODE_NULL))
        return NULL;
    char **texts = g_new0(char *, node_count(list) + 1);
    for (unsigned i = 0; i < node_count(list); i++)
        texts[i] = g_strdup(node_text(node_at(list, i), NULL, ""));
    return texts;
}

static bool define_app(struct auth *auth, const char *name, const struct node *given, GError **error)
{
    const struct auth_user *run_as = need_user(auth, node_get(given, "runAs"), error);
    if (!run_as)
        return false;
    node_foreach (node_get(given, "approvedUsers"), approved) {
        if (!need_user(auth, approved->value, error))
            return false;
    }
    const char *certificate = node_text(given, "certificate", NULL);
    if (certificate && !signature_is_key(certificate))
        return node_fail(node_get(given, "certificate"), error,
                         "expected the text of a PEM certificate or public key, from its -----BEGIN line on");
    g_autofree char *usual_id = g_strconcat("3MVG9", name, NULL);
    const char *client_id = node_text(given, "clientId", usual_id);
    const struct auth_app *other = auth_find_app(auth, client_id);
    if (other && !app_is_named(other, name))
        return node_fail(given, error, "apps \"%s\" and \"%s\" have the same clientId", other->name, name);

    struct auth_app *app = find_or_add(auth->apps, app_is_named, name, sizeof *app);
    *app = (struct auth_app){
        .name = g_strdup(name),
        .client_id = g_strdup(client_id),
        .client_secret = g_strdup(node_text(given, "clientSecret", default_secret(auth, DEFAULT_SECRET))),
        .run_as = node_boolean(given, "clientCredentialsFlow", true) ? run_as : NULL,
        .active = true,
        .password_flow = node_boolean(given, "passwordFlow", true),
        .rotate_refresh_tokens = node_boolean(given, "rotateRefreshTokens", false),
        .certificate = g_strdup(certificate),
        .callback_urls = texts_of(node_get(given, "callbackUrls")),
        .approved = texts_of(node_get(given, "approvedUsers")),
    };
    return true;
}

typedef bool definer(struct auth *auth, const char *name, const struct node *given, GError **error);

/* `first` is defined whether or not the mapping has it. */
static bool define_each(struct auth *auth, const struct node *all, const char *first, definer *define,
                        GError **error)
{
    if (!define(auth, first, node_get(all, first), error))
        return false;
    node_foreach (all, entry) {
        if (!g_str_equal(entry->key->text, first) && !define(auth, entry->key->text, entry->value, error))
            return false;
    }
    return true;
}

/* Users and apps are overwritten in place, since sessions point to them. Until the definition is settled, the
 * earlier copy of each that was overwritten owns its earlier texts. */
static bool prepare(void *self, const struct node *definition, GError **error)
{
    struct auth *auth = self;
    for (guint i = 0; i < auth->users->len; i++) {
        g_array_append_vals(auth->earlier_users, auth->users->pdata[i], 1);
        ((struct auth_user *)auth->users->pdata[i])->active = false;
    }
    for (guint i = 0; i < auth->apps->len; i++) {
        g_array_append_vals(auth->earlier_apps, auth->apps->pdata[i], 1);
        ((struct auth_app *)auth->apps->pdata[i])->active = false;
    }
    if (!define_each(auth, node_get(definition, "users"), FIRST_USER, define_user, error) ||
        !define_each(auth, node_get(definition, "apps"), FIRST_APP, define_app, error))
        return false;
    directory_write_organization(auth);
    return true;
}

/* Frees the version of each user and app that is not wanted. */
static void settle(struct auth *auth, bool accepted)
{
    for (guint i = 0; i < auth->earlier_users->len; i++) {
        struct auth_user *now = auth->users->pdata[i];
        struct auth_user *earlier = &g_array_index(auth->earlier_users, struct auth_user, i);
        if (now->name != earlier->name)
            user_clear(accepted ? earlier : now);
        if (!accepted)
            *now = *earlier;
    }
    for (guint i = 0; i < auth->earlier_apps->len; i++) {
        struct auth_app *now = auth->apps->pdata[i];
        struct auth_app *earlier = &g_array_index(auth->earlier_apps, struct auth_app, i);
        if (now->name != earlier->name)
            app_clear(accepted ? earlier : now);
        if (!accepted)
            *now = *earlier;
    }
    g_array_set_size(auth->earlier_users, 0);
    g_array_set_size(auth->earlier_apps, 0);
}

static void commit(void *self, const struct node *definition)
{
    settle(self, true);
    sessions_review(self);
}

static void abandon(void *self)
{
    struct auth *auth = self;
    g_ptr_array_set_size(auth->users, (gint)auth->earlier_users->len);
    g_ptr_array_set_size(auth->apps, (gint)auth->earlier_apps->len);
    settle(auth, false);
}

const struct part auth_part = {.prepare = prepare, .commit = commit, .abandon = abandon, .free = auth_free};
