/* Watches how fast a consumer calls the org and the target, for the checker's own files only. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

enum {
    RETRY_STORM_TRIES = 30,
    RETRY_STORM_MS = 1000,
    LOGIN_STORM_LOGINS = 15,
    LOGIN_STORM_MS = 60000,
};

struct storm {
    int64_t count; /* 0 if there has been none */
    int64_t seq;   /* where the first broke out */
    char *point;
};

struct traffic {
    GHashTable *tries; /* for each point, when it was last tried without progress */
    GArray *logins;    /* the times of the latest ones */
    struct storm retry_storm, login_storm;
};

void traffic_init(struct traffic *traffic);
void traffic_clear(struct traffic *traffic);
void traffic_read(struct traffic *traffic, const char *kind, const json_t *entry);
