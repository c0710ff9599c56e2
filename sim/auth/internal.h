/* What the files of this folder share. */
#pragma once

#include "base/shape.h"
#include "sim/auth/sessions.h"
#include "sim/org_settings.h"

struct auth {
    struct part_env env;
    const struct meta *meta;
    struct records *records;
    GPtrArray *users;
    GPtrArray *apps;
    GArray *earlier_users, *earlier_apps; /* shallow copies, while a definition is being applied */

    GPtrArray *sessions;
    GHashTable *by_token; /* the sessions that have an access token */
    GHashTable *logins;   /* user -> struct logins */
    GQueue codes;
    void (*on_revoked)(void *data);
    void *on_revoked_data;
};

/* The keys of a user that take permissions away. */
extern const struct shape permissions_shape;

/* Sets `*restrictions` to a new table, or to NULL if nothing is taken away. */
bool permissions_read(const struct meta *meta, const struct node *user, GHashTable **restrictions,
                      GError **error);

/* Makes or updates the user's User record, and sets `id` if it has none yet. */
bool directory_write_user(struct auth *auth, struct auth_user *user, const struct node *at, GError **error);
void directory_write_organization(struct auth *auth);

void sessions_init(struct auth *auth);
void sessions_clear(struct auth *auth);

/* Ends the sessions of users and apps that a definition has switched off. */
void sessions_review(struct auth *auth);
