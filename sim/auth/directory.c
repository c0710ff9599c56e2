/* The User and Organization records that stand for the org's users and for the org itself. */
#include "sim/auth/internal.h"
#include "sim/records/records.h"

enum { ALIAS_LENGTH = 8 };

static void adopt_stored_id(struct auth *auth, const struct object *object, struct auth_user *user)
{
    g_autoptr(GPtrArray) found = records_find(auth->records, object, object_field(object, "Username"),
                                              (struct value){VALUE_TEXT, .text = user->username});
    if (found->len > 0)
        g_strlcpy(user->id, record_id(found->pdata[0]), sizeof user->id);
}

static bool is_stored(struct auth *auth, const char *id)
{
    g_autoptr(Record) stored = *id ? records_get(auth->records, id) : NULL;
    return stored != NULL;
}

static bool fill_user(struct record *row, const struct auth_user *user, GError **error)
{
    g_autofree char *alias =
        g_utf8_substring(user->name, 0, MIN(g_utf8_strlen(user->name, -1), (glong)ALIAS_LENGTH));
    const char *fields[][2] = {
        {"Username", user->username},
        {"FirstName", user->first_name},
        {"LastName", user->last_name},
        {"Email", user->email},
        {"Alias", alias},
        {"TimeZoneSidKey", user->time_zone},
        {"LocaleSidKey", "en_US"},
        {"LanguageLocaleKey", "en_US"},
        {"EmailEncodingKey", "UTF-8"},
        {"IsActive", user->active ? "true" : "false"},
        {"ProfileId", META_ADMIN_PROFILE_ID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (!record_parse(row, object_field(row->object, fields[i][0]), fields[i][1], error))
            return false;
    }
    return true;
}

static bool store_user(struct auth *auth, struct record *row, struct auth_user *user, GError **error)
{
    if (is_stored(auth, user->id))
        return records_update(auth->records, user->id, row, error);
    if (*user->id)
        record_put(row, "Id", user->id);
    return records_create(auth->records, row, user->id, error);
}

bool directory_write_user(struct auth *auth, struct auth_user *user, const struct node *at, GError **error)
{
    const struct object *object = meta_object(auth->meta, "User");
    if (user == auth_user_at(auth, 0))
        record_id_make(user->id, object->prefix, 1);
    else if (!*user->id)
        adopt_stored_id(auth, object, user);

    g_autoptr(Record) row = record_new(object);
    g_autoptr(GError) refusal = NULL;
    return (fill_user(row, user, &refusal) && store_user(auth, row, user, &refusal)) ||
           node_fail(at, error, "user \"%s\": %s", user->name, refusal->message);
}

void directory_write_organization(struct auth *auth)
{
    if (is_stored(auth, auth->env.org_id))
        return;
    g_autoptr(Record) row = record_new(meta_object(auth->meta, "Organization"));
    record_put(row, "Id", auth->env.org_id);
    record_put(row, "Name", AUTH_ORG_NAME);
    record_put(row, "InstanceName", "SIM1");
    records_create(auth->records, row, NULL, NULL);
}
