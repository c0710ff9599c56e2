/* The org's HTTP front door. For every request it finds the route, passes the fault gate, checks the session
 * and the API quota, journals a `request` entry, and sends the handler's reply, compressed and indented on
 * request. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/errors.h"
#include "sim/faults/http_gate.h"

#include <jansson.h>

struct auth_user;
struct router;

#define API_NEWEST_VERSION 68
#define API_MAX_ARGS 4

/* Valid until the handler returns. */
struct api_request {
    struct api_org *org;
    struct http_exchange *exchange;
    const char *method; /* HEAD reaches a GET route as GET */
    const char *path;   /* as sent, without the query */
    const char *query;  /* as sent; "" if there is none */
    const char *body;   /* decompressed, and followed by a NUL */
    size_t body_length;
    const struct route *route;
    int version;                    /* 66 for v66.0; 0 if the route has no version */
    const char *args[API_MAX_ARGS]; /* what each `*` of the pattern matched, decoded */
    const struct auth_user *user;   /* NULL in a family that needs no session */
    const char *client;             /* from Sforce-Call-Options, or NULL */
    json_t *part_headers;           /* the `httpHeaders` of a composite request's part, or NULL */
    const GError *scripted;   /* on a ROUTE_SAVES_EACH, the error that a fault gives each record; or NULL */
    GPtrArray *scratch;       /* freed with the request, by g_free */
    const char *instance_url; /* once api_instance_url() has worked it out */
};

struct api_response {
    int status;               /* starts as 200 */
    const char *content_type; /* static; starts as JSON */
    GString *body;            /* starts empty */
    GPtrArray *headers;       /* name, value, name, value, ...; NULL until one is added */
};

/* On failure the error becomes the reply, in place of whatever was written. */
typedef bool api_handler(struct api_request *request, struct api_response *response, GError **error);

enum route_flags {
    ROUTE_NO_NESTING = 1 << 0, /* cannot be a sub-request */
    ROUTE_SAVES_EACH = 1 << 1, /* each record has a result of its own */
};

/* A table of routes ends with a row of zeros; the first row that fits wins. In a pattern, `*` is one segment,
 * a last `**` is any number of them, a leading `$V` is /services/data/vNN.0, and a trailing slash on the
 * request is ignored. Letter case is too. The method "*" is any.
 */
struct route {
    const char *method;
    const char *pattern;
    enum fault_point point;
    api_handler *handle;
    unsigned flags;
    bool (*applies)(struct api_request *request); /* optional: a further condition for the row to fit */
    const char *feature;                          /* in a row for what is not simulated: its name */
};

/* What the routes of one kind of API share. */
struct api_family {
    /* Where a request carries its session. NULL lets anybody in, and leaves any check to the handlers. */
    const char *(*token_of)(const struct api_request *request);
    bool uses_quota;                /* a request counts as an API call */
    bool nests;                     /* its routes can be parts of a composite request */
    http_error_writer *write_error; /* NULL is sf_write_body() */
};

/* The REST API with its bearer tokens, and the paths that need no session. */
extern const struct api_family api_rest_family, api_open_family;

/* The router tries a list of these in order. It ends with a row of zeros. */
struct route_table {
    const struct route *routes;
    const struct api_family *family;
};

/* Borrows `tables`. */
struct router *router_new(struct api_org *org, const struct route_table *tables);
extern const struct part router_part;
void router_serve(struct router *router, struct http_exchange *exchange);

/* Runs a sub-request of `parent` as the same user, past no gate, quota or journal. `url` has path and query,
 * and `body` may be NULL. Fills in `response`, which must be initialised; an error becomes its status and
 * body. */
void router_dispatch(const struct api_request *parent, const char *method, const char *url, const char *body,
                     struct api_response *response);

/* When the org was last defined, in whole seconds, each time later than the last. */
int64_t router_defined_ms(const struct router *router);

/* API calls in the last 24 hours; and a way to count more, for the parts of a batch. */
int64_t router_calls_used(struct router *router);
void router_count_calls(struct router *router, int64_t count);

/* The maximum that clients are shown, which an org without a limit never reaches. */
int64_t router_calls_allowed(struct router *router);

/* These return NULL for what is absent, and otherwise text that lives as long as the request. */
const char *api_header(const struct api_request *request, const char *name);
const char *api_param(struct api_request *request, const char *name);      /* of the query, decoded */
const char *api_form_field(struct api_request *request, const char *name); /* of the body, else the query */

/* Hands `text` to the request, which frees it when it ends. Returns it. */
char *api_keep(struct api_request *request, char *text);

/* Scheme, host and port as the client wrote them, with no trailing slash. A `move` may replace the host. */
const char *api_instance_url(struct api_request *request);

/* The token in an Authorization header, with or without a scheme; NULL for a NULL header. */
const char *api_bearer_token(const char *authorization);

/* Reads "66.0". Returns 0 if `text` is not a version that the org has. */
int api_parse_version(const char *text);

/* Parses the body, or fails with JSON_PARSER_ERROR. The caller owns the result. */
json_t *api_json_body(const struct api_request *request, GError **error);

/* Adds line and column to an error about an unreadable value, if the body names its field just once. */
void api_place_error(const struct api_request *request, GError **error);

void api_response_init(struct api_response *response);
void api_response_clear(struct api_response *response);
void api_response_add_header(struct api_response *response, const char *name, const char *value);
