#include "sender/flow/flow.h"

#include "sender/flow/exec.h"
#include "sender/flow/message_log.h"
#include "sender/flow/plan.h"
#include "sender/flow/queues.h"
#include "sender/flow/script.h"

#include <inttypes.h>

struct flow *flow_new(const struct flow_plan *plan, const struct flow_env *env, GError **error)
{
    if (!plan_check_env(plan, env, error))
        return NULL;
    struct flow *flow = g_new0(struct flow, 1);
    flow->plan = plan;
    flow->env = *env;
    flow->children = g_ptr_array_new_with_free_func(exec_child_free);
    int64_t trace_ms = node_duration_ms(plan->root, "trace", -1);
    flow->trace_until_ms = trace_ms < 0 ? INT64_MAX : loop_elapsed_ms(env->loop) + trace_ms;
    if (message_log_open(flow, error) && queues_open(flow, error))
        return flow;
    flow_free(flow);
    return NULL;
}

void flow_free(struct flow *flow)
{
    if (!flow)
        return;
    while (flow->runs.head)
        run_free(flow->runs.head->data);
    g_clear_pointer(&flow->queues, g_ptr_array_unref);
    g_ptr_array_unref(flow->children);
    script_host_free(flow->script_host);
    g_free(flow);
}

struct flow_run *flow_accept(struct flow *flow, const struct flow_message *message, void *user,
                             GError **error)
{
    char id[MESSAGE_ID_SIZE];
    g_snprintf(id, sizeof id, "m%" PRId64 "-%" PRId64, flow->generation, ++flow->accepted);
    struct content content;
    content_init(&content, message->content_type, message->body, message->body_size, message->headers);
    struct flow_run *run = run_new(flow, id, message->channel, &content);
    run->key = g_strdup(message->key);
    run->user = user;
    if (message->redelivered || !flow->plan->acts || message_log_write(run, LOG_RUNNING, NULL, error))
        return run;
    run_free(run);
    return NULL;
}

const char *flow_run_id(const struct flow_run *run)
{
    return run->id;
}

void flow_start(struct flow_run *run, flow_done_fn *done)
{
    g_assert(!run->done);
    run->done = done;
    run->on_end = message_log_finish;
    run_enter_flow(run);
    run_resume(run);
}

void flow_abandon(struct flow *flow, const void *user)
{
    for (GList *link = flow->runs.head; link;) {
        struct flow_run *run = link->data;
        link = link->next;
        if (run->user == user) {
            message_log_cut_short(run);
            run_free(run);
        }
    }
}
