/* The options that say where a live world listens, and the certificates for it. */
#pragma once

#include "conformance/world.h"

/* The ports run from here in the order of `enum world_port`, and the control API's comes last. */
enum { LISTEN_DEFAULT_PORT = 7400, LISTEN_CONTROL_OFFSET = WORLD_PORT_COUNT };

/* Start from LISTEN_DEFAULTS. */
struct listen {
    int port;
    char *bind, *hostname;
    struct tls_authority *tls;
    char *token; /* $ORGSIM_TOKEN; else a random one beyond loopback, and NULL on it */
    bool
        for_any_date; /* the clients' calendar is the org's, so the certificates must not depend on today's */
    char *ca_file;
    char *temporary; /* the folder of `ca_file`, if it goes with the process */
};

#define LISTEN_DEFAULTS                                                                                      \
    {                                                                                                        \
        LISTEN_DEFAULT_PORT                                                                                  \
    }

/* Three rows for a table of options. */
#define LISTEN_OPTIONS(listen)                                                                               \
    {"port",                                                                                                 \
     0,                                                                                                      \
     0,                                                                                                      \
     G_OPTION_ARG_INT,                                                                                       \
     &(listen).port,                                                                                         \
     "The first of six ports; 0 picks free ones (default: 7400)",                                            \
     "N"},                                                                                                   \
        {"bind",   0, 0, G_OPTION_ARG_STRING, &(listen).bind, "Listen on this address (default: 127.0.0.1)", \
         "ADDRESS"},                                                                                         \
    {                                                                                                        \
        "hostname", 0, 0, G_OPTION_ARG_STRING, &(listen).hostname,                                           \
            "The name by which clients reach this machine", "NAME"                                           \
    }

/* Makes the certificates, and fills in the addresses, TLS and secret of `world`, which then borrows from
 * `listen`. With a `folder` the certificates are kept there from run to run. */
bool listen_prepare(struct listen *listen, const char *folder, struct world_options *world, GError **error);
void listen_clear(struct listen *listen);
