#include "conformance/control/batch.h"

struct step_batch {
    struct batches *batches;
    GList link;
    struct http_exchange *exchange;
    struct node *steps;
    unsigned index; /* of the step in hand */
    struct step_progress progress;
    struct timer timer;
    GString *reply;
    size_t settled; /* the length of `reply` without the step in hand */
};

static void batch_free(void *data)
{
    struct step_batch *batch = data;
    g_queue_unlink(&batch->batches->under_way, &batch->link);
    timer_stop(&batch->timer);
    act_clear(&batch->progress.act);
    node_unref(batch->steps);
    if (batch->reply)
        g_string_free(batch->reply, TRUE);
    g_free(batch);
}

/* `failure` is NULL if every step has passed. */
static void finish(struct step_batch *batch, const char *failure)
{
    GString *reply = g_string_truncate(g_steal_pointer(&batch->reply), batch->settled);
    jw_array_end(reply);
    if (failure) {
        jw_put_string(reply, "error", failure);
        jw_put_integer(reply, "step", batch->index);
    }
    jw_object_end(reply);
    http_exchange_reply(batch->exchange, failure ? 409 : 200, "application/json", reply);
    batch_free(batch);
}

static struct loop *loop_of(const struct step_batch *batch)
{
    return batch->batches->context->world->loop;
}

static void begin_step(void *data);

static void end_step(struct step_batch *batch)
{
    recorder_after(batch->batches->recorder, batch->progress.step, batch->reply->str + batch->settled);
    act_clear(&batch->progress.act);
    batch->settled = batch->reply->len;
    if (++batch->index == batch->steps->count)
        finish(batch, NULL);
    else
        timer_start(loop_of(batch), &batch->timer, 0, begin_step, batch);
}

static void look(void *data)
{
    struct step_batch *batch = data;
    g_autoptr(GError) error = NULL;
    enum step_state state = step_look(&batch->progress, &error);
    if (state == STEP_WAITING)
        timer_start(loop_of(batch), &batch->timer, MIN(batch->progress.pause_ms, batch->progress.left_ms),
                    look, batch);
    else if (state == STEP_PASSED)
        end_step(batch);
    else
        finish(batch, error->message);
}

static void begin_step(void *data)
{
    struct step_batch *batch = data;
    const struct node *step = node_at(batch->steps, batch->index);
    g_autoptr(GError) error = NULL;
    recorder_before(batch->batches->recorder, step);
    if (step_start(batch->batches->context, step, batch->reply, &batch->progress, &error))
        look(batch);
    else
        finish(batch, error->message);
}

void batch_start(struct batches *batches, struct http_exchange *exchange, const struct node *steps)
{
    struct step_batch *batch = g_new(struct step_batch, 1);
    *batch = (struct step_batch){
        batches, {batch}, exchange, node_ref(steps), .reply = g_string_new("{\"results\":[")};
    batch->settled = batch->reply->len;
    g_queue_push_tail_link(&batches->under_way, &batch->link);
    http_exchange_on_gone(exchange, batch_free, batch);
    if (steps->count == 0)
        finish(batch, NULL);
    else
        begin_step(batch);
}

void batches_abort(struct batches *batches, const char *why)
{
    while (batches->under_way.head)
        finish(batches->under_way.head->data, why);
}
