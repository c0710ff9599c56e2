/* Security material: a user and a password under an alias. Settings name the alias and never hold a secret.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CREDENTIALS_USER "SalesforceUser"
#define CREDENTIALS_CLIENT "SalesforceClient"

struct credentials;
struct node;
struct shape;

/* A mapping of aliases to `{user, password}`: a credentials file, or the `credentials` key of a scenario. */
extern const struct shape credentials_shape;

struct credential {
    char *user;
    char *password;
};

struct credentials *credentials_new(void);
void credentials_free(struct credentials *credentials);

/* Adds a user and an app under the aliases that the guide uses: SalesforceUser, and SalesforceClient or
 * skyvva-client-credentials. A pair with a NULL in it is left out. */
void credentials_add_defaults(struct credentials *credentials, const char *username, const char *password,
                              const char *client_id, const char *client_secret);

/* Adds the entries of a node of credentials_shape. An error never quotes a value. */
bool credentials_load(struct credentials *credentials, const struct node *entries, GError **error);

/* Adds each pair of ORGSIM_CREDENTIAL_<ALIAS>_USER and ORGSIM_CREDENTIAL_<ALIAS>_PASSWORD in `environment`.
 */
void credentials_add_environment(struct credentials *credentials, char **environment);

/* Borrowed until the alias is added again, or NULL. Case and punctuation in an alias do not count. */
const struct credential *credentials_find(const struct credentials *credentials, const char *alias);

/* Appends a JSON object of them all, secrets included, under aliases that label_fold() has folded. */
void credentials_write(const struct credentials *credentials, GString *out);
