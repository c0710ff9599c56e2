#include "sim/target/target.h"

#include "sim/faults/http_gate.h"
#include "sim/target/customer_master.h"
#include "sim/target/reconcile.h"
#include "wire/entry.h"

#define FIXED_REPLY "{\"status\":\"RECEIVED\",\"mock\":true}"

struct target {
    struct journal *journal;
    struct customer_master *master;
};

struct target *target_new(struct journal *journal)
{
    struct target *target = g_new(struct target, 1);
    *target = (struct target){journal, customer_master_new()};
    return target;
}

void target_free(struct target *target)
{
    if (!target)
        return;
    customer_master_free(target->master);
    g_free(target);
}

void target_reset(struct target *target)
{
    customer_master_free(target->master);
    target->master = customer_master_new();
}

static void record_call(struct target *target, const struct http_exchange *exchange, unsigned status)
{
    GString *out = journal_begin(target->journal, ENTRY_CALL);
    jw_put_string(out, "method", exchange->method);
    jw_put_string(out, "path", exchange->path);
    jw_put_integer(out, "status", status);
    jw_put_optional(out, "contentType", http_exchange_header(exchange, "Content-Type"));
    jw_put_optional(out, "accept", http_exchange_header(exchange, "Accept"));
    jw_put_boolean(out, "credentials", http_exchange_header(exchange, "Authorization") != NULL);
    jw_put_optional(out, "message", http_exchange_header(exchange, "SAP_MessageProcessingLogID"));
    jw_key(out, "body");
    jw_string_len(out, exchange->body, exchange->body_length);
    journal_end(target->journal);

    if (status / 100 == 2)
        customer_master_apply(target->master, exchange->body, exchange->body_length);
}

static void serve(struct http_gate *gate, struct http_exchange *exchange, void *data)
{
    bool refused = customer_master_refuses(exchange->body, exchange->body_length);
    unsigned status = refused ? 413 : 200;
    record_call(data, exchange, status);
    http_gate_reply(gate, status, "application/json",
                    g_string_new(refused ? "{\"error\":\"the body has too many values\"}" : FIXED_REPLY));
}

static void on_ended(struct http_exchange *exchange, unsigned status, void *data)
{
    if (exchange)
        record_call(data, exchange, status);
}

/* Reading is no delivery, so it stays out of the call log and meets no fault. */
static void serve_read(const struct target *target, struct http_exchange *exchange)
{
    if (!g_str_equal(exchange->path, TARGET_CUSTOMERS_PATH)) {
        http_exchange_reply(
            exchange, 404, "application/json",
            g_string_new("{\"error\":\"POST to " TARGET_PATH ", or GET " TARGET_CUSTOMERS_PATH "\"}"));
        return;
    }
    GString *out = g_string_new(NULL);
    customer_master_write(target->master, out);
    http_exchange_reply(exchange, 200, "application/json", out);
}

void target_serve(struct target *target, struct faults *faults, struct http_exchange *exchange)
{
    static const struct http_gate_callbacks callbacks = {serve, on_ended};

    if (g_str_equal(exchange->method, "GET") || g_str_equal(exchange->method, "HEAD")) {
        serve_read(target, exchange);
        return;
    }
    http_gate_enter(faults, exchange, POINT_TARGET, &callbacks, target);
}

GPtrArray *target_reconcile(const struct target *target, struct records *records, const struct object *object,
                            const GPtrArray *ignored)
{
    return reconcile(target->master, records, object, ignored);
}
