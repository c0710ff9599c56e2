/* Takes one HTTP exchange past the faults, to its handler and back. */
#pragma once

#include "sim/faults/faults.h"

struct http_gate;

/* Appends the body of the reply that an API gives for an error, and returns its static content type. `status`
 * starts as that of the error's row. */
typedef const char *http_error_writer(const struct http_exchange *exchange, const GError *error,
                                      GString *body, int *status);

/* A gate ends for its owner in exactly one way: the owner calls http_gate_reply(), or the gate calls
 * `on_ended`. */
struct http_gate_callbacks {
    /* Let the request take effect. The reply may come later. */
    void (*serve)(struct http_gate *gate, struct http_exchange *exchange, void *data);

    /* Optional. A fault is answering with `status`, or with 0 is cutting or ignoring the request. `exchange`
     * is NULL if the client has left. */
    void (*on_ended)(struct http_exchange *exchange, unsigned status, void *data);

    /* Optional, in place of sf_write_body(). It may be called after the owner's part has ended. */
    http_error_writer *write_error;
};

/* Journals the request and applies the fault that fires on it, if any. Borrows `callbacks`. */
void http_gate_enter(struct faults *faults, struct http_exchange *exchange, enum fault_point point,
                     const struct http_gate_callbacks *callbacks, void *data);

/* The same for a caller that has asked the faults itself. `effect` may be NULL. */
void http_gate_apply(struct faults *faults, struct http_exchange *exchange, enum fault_point point,
                     const struct effect *effect, const struct http_gate_callbacks *callbacks, void *data);

/* Applies an effect to a request that is being served. */
void http_gate_strike(struct http_gate *gate, const struct effect *effect);

/* As http_exchange_reply(), except that `content_type` must be static. Add headers to the exchange first. */
void http_gate_reply(struct http_gate *gate, unsigned status, const char *content_type, GString *body);

/* Whether a fault will keep the owner's reply from the client. */
bool http_gate_replaces_reply(const struct http_gate *gate);

/* Ends the exchange with no reply, calling `on_ended`. */
void http_gate_cut(struct http_gate *gate, enum cut how);

/* The `client` of a Sforce-Call-Options value, which may be NULL, as new text; or NULL. */
char *call_options_client(const char *value);
