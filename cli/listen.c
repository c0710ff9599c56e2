#include "cli/listen.h"

#include "base/address.h"
#include "base/text.h"
#include "base/tls.h"

#include <glib/gstdio.h>
#include <gnutls/crypto.h>

enum { LAST_PORT = 65535 };

static bool check_options(struct listen *listen, GError **error)
{
    if (listen->port < 0 || listen->port > LAST_PORT - LISTEN_CONTROL_OFFSET)
        return fail(error, FAIL_INPUT, "--port must be from 0 to %d", LAST_PORT - LISTEN_CONTROL_OFFSET);
    if (!listen->bind || g_str_equal(listen->bind, "localhost")) {
        g_free(listen->bind);
        listen->bind = g_strdup(WORLD_LOOPBACK);
    }
    if (!g_hostname_is_ip_address(listen->bind))
        return fail(error, FAIL_INPUT, "--bind must be an address such as 0.0.0.0, not \"%s\"", listen->bind);
    if (listen->hostname &&
        !g_regex_match_simple("^[A-Za-z0-9_.-]{1,253}$", listen->hostname, G_REGEX_DOLLAR_ENDONLY, 0) &&
        !g_hostname_is_ip_address(listen->hostname))
        return fail(error, FAIL_INPUT, "--hostname must be a host name or an address, not \"%s\"",
                    listen->hostname);
    if (!listen->hostname &&
        !g_strv_contains((const char *const[]){WORLD_LOOPBACK, "0.0.0.0", "::", NULL}, listen->bind))
        listen->hostname = g_strdup(listen->bind);
    return true;
}

static char *make_token(void)
{
    guchar bytes[32];
    if (gnutls_rnd(GNUTLS_RND_KEY, bytes, sizeof bytes) != 0)
        g_error("the system gives no random numbers");
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
}

static void choose_token(struct listen *listen, struct world_options *world)
{
    const char *given = g_getenv("ORGSIM_TOKEN");
    listen->token = given && *given ? g_strdup(given) : NULL;
    if (address_is_loopback(listen->bind))
        return;
    if (!listen->token)
        listen->token = make_token();
    world->private_secret = listen->token;
}

bool listen_prepare(struct listen *listen, const char *folder, struct world_options *world, GError **error)
{
    if (!check_options(listen, error))
        return false;
    const char *const hostnames[] = {listen->hostname, NULL};
    listen->tls = tls_authority_new(hostnames, folder, listen->for_any_date, error);
    if (listen->tls && !folder)
        folder = listen->temporary = g_dir_make_tmp("orgsim-XXXXXX", error);
    if (!listen->tls || !folder)
        return false;
    g_autofree char *path = g_build_filename(folder, TLS_CA_FILE, NULL);
    listen->ca_file = g_canonicalize_filename(path, NULL);
    choose_token(listen, world);
    world->tls = listen->tls;
    world->ca_file = listen->ca_file;
    world->bind = listen->bind;
    world->hostname = listen->hostname;
    for (int i = 0; listen->port && i < WORLD_PORT_COUNT; i++)
        world->ports[i] = listen->port + i;
    return text_save(listen->ca_file, listen->tls->ca_pem, strlen(listen->tls->ca_pem), error);
}

void listen_clear(struct listen *listen)
{
    if (listen->temporary) {
        g_remove(listen->ca_file);
        g_rmdir(listen->temporary);
    }
    g_clear_pointer(&listen->tls, tls_authority_free);
    g_free(listen->bind);
    g_free(listen->hostname);
    g_free(listen->token);
    g_free(listen->ca_file);
    g_free(listen->temporary);
}
