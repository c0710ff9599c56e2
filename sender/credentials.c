#include "sender/credentials.h"

#include "base/jw.h"
#include "base/shape.h"
#include "sender/label.h"

#include <string.h>

#define VARIABLE_PREFIX "ORGSIM_CREDENTIAL_"
#define USER_SUFFIX "_USER"

struct credentials {
    GHashTable *entries; /* by folded alias */
};

static const struct shape entry_shape = {
    SHAPE_RECORD, "credential",
    .keys = SHAPE_KEYS({"user", &shape_text, "A username, or an app's consumer key.", true},
                       {"password", &shape_text,
                        "The password with any security token after it, or the consumer secret.", true})};

const struct shape credentials_shape = {SHAPE_MAP, .item = &entry_shape};

static void free_entry(void *data)
{
    struct credential *entry = data;
    g_free(entry->user);
    g_free(entry->password);
    g_free(entry);
}

struct credentials *credentials_new(void)
{
    struct credentials *credentials = g_new(struct credentials, 1);
    credentials->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    return credentials;
}

void credentials_free(struct credentials *credentials)
{
    g_hash_table_unref(credentials->entries);
    g_free(credentials);
}

/* Copies an entry in, replacing any with the same alias. */
static void credentials_add(struct credentials *credentials, const char *alias, const char *user,
                            const char *password)
{
    if (!user || !password)
        return;
    struct credential *entry = g_new(struct credential, 1);
    *entry = (struct credential){g_strdup(user), g_strdup(password)};
    g_hash_table_insert(credentials->entries, label_fold(alias), entry);
}

void credentials_add_defaults(struct credentials *credentials, const char *username, const char *password,
                              const char *client_id, const char *client_secret)
{
    credentials_add(credentials, CREDENTIALS_USER, username, password);
    credentials_add(credentials, CREDENTIALS_CLIENT, client_id, client_secret);
    credentials_add(credentials, "skyvva-client-credentials", client_id, client_secret);
}

/* Not shape_check(), whose errors quote what they find. */
bool credentials_load(struct credentials *credentials, const struct node *entries, GError **error)
{
    if (!node_is(entries, NODE_MAP) && !node_is(entries, NODE_NULL))
        return node_fail(entries, error, "credentials are a mapping of aliases to a user and a password");
    node_foreach (entries, entry) {
        const struct node *pair = entry->value;
        if (!node_is(pair, NODE_MAP) || node_count(pair) != 2 ||
            !node_is(node_get(pair, "user"), NODE_SCALAR) ||
            !node_is(node_get(pair, "password"), NODE_SCALAR))
            return node_fail(entry->key, error,
                             "a credential has exactly the keys \"user\" and \"password\"");
        credentials_add(credentials, entry->key->text, node_text(pair, "user", NULL),
                        node_text(pair, "password", NULL));
    }
    return true;
}

void credentials_add_environment(struct credentials *credentials, char **environment)
{
    for (char **variable = environment; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        if (!g_str_has_prefix(name, VARIABLE_PREFIX) ||
            !g_str_has_suffix(name + strlen(VARIABLE_PREFIX), USER_SUFFIX))
            continue;
        g_autofree char *stem = g_strndup(name, strlen(name) - strlen(USER_SUFFIX));
        g_autofree char *password = g_strconcat(stem, "_PASSWORD", NULL);
        credentials_add(credentials, stem + strlen(VARIABLE_PREFIX), g_environ_getenv(environment, name),
                        g_environ_getenv(environment, password));
    }
}

const struct credential *credentials_find(const struct credentials *credentials, const char *alias)
{
    g_autofree char *folded = label_fold(alias);
    return g_hash_table_lookup(credentials->entries, folded);
}

static void write_entry(void *alias, void *data, void *out)
{
    const struct credential *entry = data;
    jw_put_object(out, alias);
    jw_put_string(out, "user", entry->user);
    jw_put_string(out, "password", entry->password);
    jw_object_end(out);
}

void credentials_write(const struct credentials *credentials, GString *out)
{
    jw_object(out);
    g_hash_table_foreach(credentials->entries, write_entry, out);
    jw_object_end(out);
}
