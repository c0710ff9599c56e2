/* The User and Organization records that stand for the org's users and for the org itself. */
#include "sim/auth/internal.h"
#include "sim/org.h"
#include "sim/records/records.h"

enum { ALIAS_LENGTH = 8 };

static const struct writer quiet_writer = {.system = true, .quiet = true};

static void adopt_stored_id(struct org *org, const struct object *object, struct auth_user *user)
{
    g_autoptr(GPtrArray) found = records_find(org->records, object, object_field(object, "Username"),
                                              (struct value){VALUE_TEXT, .text = user->username});
    if (found->len > 0)
        g_strlcpy(user->id, record_id(found->pdata[0]), sizeof user->id);
}

static bool is_stored(struct org *org, const char *id)
{
    g_autoptr(Record) stored = *id ? records_get(org->records, id) : NULL;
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
        {"ProfileId", AUTH_PROFILE_ID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (!record_parse(row, object_field(row->object, fields[i][0]), fields[i][1], error))
            return false;
    }
    return true;
}

static bool store_user(struct org *org, struct record *row, struct auth_user *user, GError **error)
{
    if (is_stored(org, user->id))
        return records_update(org->records, user->id, row, error);
    if (*user->id)
        record_put(row, "Id", user->id);
    return records_create(org->records, row, user->id, error);
}

bool directory_write_user(struct org *org, struct auth_user *user, const struct node *at, GError **error)
{
    const struct object *object = meta_object(org->meta, "User");
    if (user == auth_user_at(org->auth, 0))
        record_id_make(user->id, object->prefix, 1);
    else if (!*user->id)
        adopt_stored_id(org, object, user);

    g_autoptr(Record) row = record_new(object);
    g_autoptr(GError) refusal = NULL;
    records_begin(org->records, &quiet_writer);
    return records_end(org->records,
                       fill_user(row, user, &refusal) && store_user(org, row, user, &refusal)) ||
           node_fail(at, error, "user \"%s\": %s", user->name, refusal->message);
}

void directory_write_organization(struct org *org)
{
    if (is_stored(org, org->id))
        return;
    g_autoptr(Record) row = record_new(meta_object(org->meta, "Organization"));
    record_put(row, "Id", org->id);
    record_put(row, "Name", AUTH_ORG_NAME);
    record_put(row, "InstanceName", "SIM1");
    records_begin(org->records, &quiet_writer);
    records_end(org->records, records_create(org->records, row, NULL, NULL));
}
