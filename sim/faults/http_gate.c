/* A gate lives as long as its exchange. Its owner's part may end sooner: under a silence, or while a reply
 * waits out a delay. */
#include "sim/faults/http_gate.h"

#include "sim/faults/internal.h"

enum { FIRST_ERROR_STATUS = 400 };

struct http_gate {
    struct faults *faults;
    struct http_exchange *exchange;
    enum fault_point point;
    const struct effect *effect;                 /* still to be applied, or NULL */
    const struct effect *silence;                /* the one that has left it unanswered, or NULL */
    const struct http_gate_callbacks *callbacks; /* NULL once the owner's part has ended */
    void *data;
    http_error_writer *write_error;
    struct timer timer;
    GList link;

    /* The owner's reply, while it is held back. */
    unsigned status;
    const char *content_type;
    GString *body;
};

char *call_options_client(const char *value)
{
    static const char key[] = "client=";
    const char *found = value ? strstr(value, key) : NULL;
    if (!found)
        return NULL;
    found += strlen(key);
    return g_strchomp(g_utf8_make_valid(found, (gssize)strcspn(found, ",;")));
}

static void release_owner(struct http_gate *gate, struct http_exchange *exchange, unsigned status)
{
    const struct http_gate_callbacks *callbacks = g_steal_pointer(&gate->callbacks);
    if (callbacks && callbacks->on_ended)
        callbacks->on_ended(exchange, status, gate->data);
}

/* Frees the gate, and leaves the exchange to the caller. */
static struct http_exchange *close_gate(struct http_gate *gate)
{
    struct http_exchange *exchange = gate->exchange;
    timer_stop(&gate->timer);
    g_queue_unlink(&gate->faults->http_gates, &gate->link);
    if (gate->body)
        g_string_free(gate->body, true);
    g_free(gate);
    return exchange;
}

static void on_gone(void *gate)
{
    release_owner(gate, NULL, 0);
    close_gate(gate);
}

void http_gate_cut(struct http_gate *gate, enum cut how)
{
    release_owner(gate, gate->exchange, 0);
    http_exchange_cut(close_gate(gate), how);
}

void http_gates_cut_all(struct faults *faults)
{
    while (faults->http_gates.head)
        http_gate_cut(faults->http_gates.head->data, CUT_RESET);
}

static void answer(struct http_gate *gate, unsigned status, const char *content_type, GString *body)
{
    release_owner(gate, gate->exchange, status);
    http_exchange_reply(close_gate(gate), status, content_type, body);
}

static char *client_of(const struct http_exchange *exchange)
{
    return call_options_client(http_exchange_header(exchange, "Sforce-Call-Options"));
}

/* The target journals its own calls, whatever their status. */
static void journal_refusal(const struct http_gate *gate, unsigned status, const char *code, const char *text)
{
    if (gate->point == POINT_TARGET || status < FIRST_ERROR_STATUS)
        return;
    g_autofree char *client = client_of(gate->exchange);
    faults_journal_status(gate->faults, &(struct fault_context){gate->point, client}, (int)status, code, text,
                          NULL);
}

static void answer_error(struct http_gate *gate, const GError *error)
{
    const struct sf_row *row = sf_row_of(error);
    int status = row->status;
    GString *body = g_string_new(NULL);
    const char *content_type = gate->write_error ? gate->write_error(gate->exchange, error, body, &status)
                                                 : sf_write_body(body, error);
    journal_refusal(gate, (unsigned)status, row->code, error->message);
    answer(gate, (unsigned)status, content_type, body);
}

static void answer_as_given(struct http_gate *gate, const struct effect *effect)
{
    node_foreach (effect->headers, header)
        http_exchange_add_header(gate->exchange, header->key->text, node_text(header->value, NULL, ""));
    journal_refusal(gate, effect->status, "reply", effect->body);
    answer(gate, effect->status, effect->content_type, g_string_new(effect->body));
}

static void take_effect(void *data)
{
    struct http_gate *gate = data;
    const struct effect *effect = g_steal_pointer(&gate->effect);
    switch (effect->kind) {
    case EFFECT_PASS:
        if (gate->callbacks)
            gate->callbacks->serve(gate, gate->exchange, gate->data);
        else
            answer(gate, gate->status, gate->content_type, g_steal_pointer(&gate->body));
        break;
    case EFFECT_ERROR:
        answer_error(gate, effect->error);
        break;
    case EFFECT_REPLY:
        answer_as_given(gate, effect);
        break;
    case EFFECT_SILENCE:
        gate->silence = effect;
        release_owner(gate, gate->exchange, 0);
        break;
    case EFFECT_CUT:
        http_gate_cut(gate, effect->cut);
        break;
    }
}

static void reset(void *gate)
{
    http_gate_cut(gate, CUT_RESET);
}

void http_gates_count_held(const struct faults *faults, unsigned *holds)
{
    for (const GList *link = faults->http_gates.head; link; link = link->next) {
        const struct http_gate *gate = link->data;
        if (gate->silence)
            holds[gate->silence->fault]++;
        else if (gate->effect && timer_running(&gate->timer))
            holds[gate->effect->fault]++;
    }
}

void http_gates_release(struct faults *faults, struct fault_choice choice)
{
    for (GList *link = faults->http_gates.head; link; link = link->next) {
        struct http_gate *gate = link->data;
        if (effect_is_chosen(gate->silence, choice))
            timer_start(faults->env.loop, &gate->timer, 0, reset, gate);
        else if (effect_is_chosen(gate->effect, choice) && timer_running(&gate->timer))
            timer_start(faults->env.loop, &gate->timer, 0, take_effect, gate);
    }
}

static void take_effect_in_time(struct http_gate *gate)
{
    if (gate->effect->delay_ms)
        timer_start(gate->faults->env.loop, &gate->timer, gate->effect->delay_ms, take_effect, gate);
    else
        take_effect(gate);
}

static void set_effect(struct http_gate *gate, const struct effect *effect)
{
    gate->effect = effect;
    if (effect && effect->chunk_bytes)
        http_exchange_set_chunk(gate->exchange, effect->chunk_bytes);
}

void http_gate_apply(struct faults *faults, struct http_exchange *exchange, enum fault_point point,
                     const struct effect *effect, const struct http_gate_callbacks *callbacks, void *data)
{
    struct http_gate *gate = g_new(struct http_gate, 1);
    *gate = (struct http_gate){faults,        exchange,
                               point,         .callbacks = callbacks,
                               .data = data,  .write_error = callbacks->write_error,
                               .link = {gate}};
    g_queue_push_tail_link(&faults->http_gates, &gate->link);
    http_exchange_on_gone(exchange, on_gone, gate);
    set_effect(gate, effect);
    if (effect && !effect->late)
        take_effect_in_time(gate);
    else
        callbacks->serve(gate, exchange, data);
}

void http_gate_enter(struct faults *faults, struct http_exchange *exchange, enum fault_point point,
                     const struct http_gate_callbacks *callbacks, void *data)
{
    g_autofree char *client = client_of(exchange);
    const struct effect *effect = faults_at(faults, &(struct fault_context){point, client, exchange});
    http_gate_apply(faults, exchange, point, effect, callbacks, data);
}

void http_gate_strike(struct http_gate *gate, const struct effect *effect)
{
    set_effect(gate, effect);
    if (effect->kind != EFFECT_PASS)
        timer_start(gate->faults->env.loop, &gate->timer, effect->delay_ms, take_effect, gate);
}

void http_gate_reply(struct http_gate *gate, unsigned status, const char *content_type, GString *body)
{
    gate->callbacks = NULL;
    if (!gate->effect) {
        answer(gate, status, content_type, body);
        return;
    }
    gate->status = status;
    gate->content_type = content_type;
    gate->body = body;
    if (!timer_running(&gate->timer))
        take_effect_in_time(gate);
}

bool http_gate_replaces_reply(const struct http_gate *gate)
{
    return gate->effect && gate->effect->kind != EFFECT_PASS;
}
