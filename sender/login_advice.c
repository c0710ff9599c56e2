#include "sender/login_advice.h"

#include <glib.h>

enum advised_grant { ANY_GRANT, PASSWORD_GRANT };

/* The first row that fits stands. */
static const struct {
    const char *start;
    enum advised_grant grant;
    const char *advice;
} refusals[] = {
    {"invalid_grant: login rate exceeded", ANY_GRANT, NULL},
    {"invalid_grant: request not supported on this domain", ANY_GRANT,
     "Client credentials work only at the org's My Domain: set `loginUrl` to https://NAME.my.salesforce.com"},
    {"invalid_grant: no client credentials user", ANY_GRANT,
     "Enable the client credentials flow in the connected app's policies, and choose its run-as user"},
    {"invalid_grant: ip restricted", ANY_GRANT,
     "Admit this machine's address in the user's profile, or relax the connected app's IP restrictions"},
    {"invalid_grant: authentication failure", PASSWORD_GRANT,
     "Check the user's name, password and security token, and that the user is not locked out. An org that "
     "blocks the password flow gives the same answer: switch on \"Allow OAuth Username-Password Flows\" "
     "there, or set `oauth2Flow: client-credentials`"},
    {"unsupported_grant_type:", PASSWORD_GRANT,
     "The password flow is not offered there: set `oauth2Flow: client-credentials`, and `loginUrl` to the "
     "org's My Domain"},
    {"unsupported_grant_type:", ANY_GRANT, "Check that `loginUrl` is the org's My Domain"},
    {"invalid_grant: inactive user", ANY_GRANT, "Activate the user, or sign in as another"},
    {"invalid_grant:", ANY_GRANT, "The user's Login History in Setup gives the reason"},
    {"invalid_client_id:", ANY_GRANT, "Check the consumer key in `clientCredential`, and `loginUrl`"},
    {"invalid_client:", ANY_GRANT, "Check the consumer secret in `clientCredential`"},
    {"invalid_app_access:", ANY_GRANT, "Approve the user for the connected app"},
    {"inactive_user:", ANY_GRANT, "Activate the user, or sign in as another"},
    {"inactive_org:", ANY_GRANT, "The org is closed, locked or suspended"},
};

const char *login_advice(const char *error, bool by_password)
{
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        bool fits_grant = refusals[i].grant == ANY_GRANT || by_password;
        if (fits_grant && g_ascii_strncasecmp(error, refusals[i].start, strlen(refusals[i].start)) == 0)
            return refusals[i].advice;
    }
    return NULL;
}
