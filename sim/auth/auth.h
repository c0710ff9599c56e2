/* Who may sign in, who is signed in, and what each user may see.
 *
 * Users and apps come from the `users` and `apps` keys. A `define` changes them in place and a removed user
 * is only deactivated, so every pointer to a user stays valid for the life of the org. A user may do
 * everything that the org file does not take away, and a NULL user is the org itself, which may do anything.
 */
#pragma once

#include "sim/part.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define AUTH_ORG_NAME "Simulated Org"

struct auth;
struct meta;
struct records;

enum auth_access {
    AUTH_READ = 1 << 0,   /* of an event or a channel: subscribe */
    AUTH_CREATE = 1 << 1, /* of an event or a channel: publish */
    AUTH_EDIT = 1 << 2,
    AUTH_DELETE = 1 << 3,
    AUTH_VIEW_ALL = 1 << 4, /* what change events require */
};

struct auth_user {
    char id[19];
    char *name; /* its key under `users` */
    char *username;
    char *password;
    char *security_token; /* "" if none is needed */
    char *first_name;     /* or NULL */
    char *last_name;
    char *email;
    char *time_zone;
    bool active;
    bool api_enabled;
    int64_t max_invalid_logins; /* 0 for no limit */
    int64_t lockout_ms;
    GHashTable *restrictions; /* NULL if the user may do everything: a quick way round per-field checks */
};

struct auth_app {
    char *name; /* its key under `apps` */
    char *client_id;
    char *client_secret;
    const struct auth_user *run_as; /* NULL switches the client-credentials flow off */
    bool active;
    bool password_flow;
    bool rotate_refresh_tokens;
    char *certificate;    /* PEM, for the JWT bearer flow; or NULL */
    char **callback_urls; /* NULL accepts any */
    char **approved;      /* names of the users admitted by JWT; NULL admits all */
};

extern const struct shape auth_users_shape;
extern const struct shape auth_apps_shape;

extern const struct part auth_part;
struct auth *auth_new(const struct part_env *env, const struct meta *meta, struct records *records);

/* Users in the order they were defined, or NULL past the last. User 0 makes the writes of steps. */
const struct auth_user *auth_user_at(const struct auth *auth, size_t index);
const struct auth_app *auth_app_at(const struct auth *auth, size_t index);

/* Finds a user by its key, its username or its ID. */
const struct auth_user *auth_find_user(const struct auth *auth, const char *text);

/* Active apps only. */
const struct auth_app *auth_find_app(const struct auth *auth, const char *client_id);

/* Returns the user of a live session and restarts its idle time, or NULL. `token` may be NULL. */
const struct auth_user *auth_check_token(struct auth *auth, const char *token);

/* `entity` is the name of an object or a platform event, or a generic channel; `access` may have several
 * bits. */
bool auth_can(const struct auth_user *user, const char *entity, unsigned access);

/* Field-level security, for AUTH_READ or AUTH_EDIT. */
bool auth_can_field(const struct auth_user *user, const char *entity, const char *field, unsigned access);
