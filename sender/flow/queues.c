#include "sender/flow/queues.h"

#include "base/instant.h"
#include "sender/flow/message_log.h"
#include "sender/flow/scope.h"
#include "sender/state.h"
#include "wire/entry.h"

#include <inttypes.h>

#define DEFAULT_MAX_BYTES (INT64_C(10) << 30)

enum { DEFAULT_MAX_RETRIES = 5 };

const struct shape queue_shape = {
    SHAPE_RECORD, "flow queue",
    .keys = SHAPE_KEYS(
        {"call", &shape_text,
         "The process that a retry runs. By default it runs the flow's steps, without `onError`."},
        {"consumer", &shape_boolean,
         "Makes it a queue between two processes: it stores the message as it is, even after an error, and "
         "the first try comes at once and is no retry."},
        {"maxRetries", &shape_positive, "5 by default."},
        {"retryInterval", &shape_duration, "The wait before the first retry; 1m by default."},
        {"exponentialBackoff", &shape_boolean, "Whether each failure doubles the wait. True by default."},
        {"maxRetryInterval", &shape_duration, "The ceiling of that doubling; 60m by default."},
        {"maxBytes", &shape_positive, "How much the waiting bodies may hold; 10 GiB by default."},
        {"onExhausted", &flow_steps_shape,
         "Runs after the last retry has failed. The message then stays in the message log as a dead "
         "letter."})};

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS flow_queued (id TEXT NOT NULL, queue TEXT NOT NULL, error TEXT,"
    " retries INTEGER NOT NULL, due INTEGER NOT NULL, channel TEXT NOT NULL, process TEXT,"
    " type TEXT NOT NULL, headers TEXT NOT NULL, body BLOB NOT NULL)";

struct queue {
    struct flow *flow;
    const char *name;
    const struct node *definition;
    int64_t bytes;
    GQueue waiting; /* entries whose timers run */
    GQueue due;     /* entries that wait their turn; the first is being tried while `busy` */
    bool busy;
    char *process; /* that of the retry under way */
    struct timer turn;
};

struct queue_entry {
    GList link;
    struct queue *queue;
    int64_t row;
    int64_t bytes;
    struct timer timer;
};

bool queue_check(struct flow_plan *plan, const struct node *definition, GError **error)
{
    const struct node *call = node_get(definition, "call");
    if (node_duration_ms(definition, "retryInterval", 1) <= 0)
        return node_fail(node_get(definition, "retryInterval"), error, "`retryInterval` must be above zero");
    return (node_is(call, NODE_NULL) || plan_check_call(plan, call, error)) &&
           plan_check_steps(plan, node_get(definition, "onExhausted"), error);
}

static bool has_consumer(const struct queue *queue)
{
    return node_boolean(queue->definition, "consumer", false);
}

static int64_t wait_after(const struct queue *queue, int64_t retries)
{
    if (has_consumer(queue) && retries-- == 0)
        return 0;
    int64_t wait_ms = node_duration_ms(queue->definition, "retryInterval", MINUTES(1));
    if (!node_boolean(queue->definition, "exponentialBackoff", true))
        return wait_ms;
    int64_t ceiling_ms = MAX(wait_ms, node_duration_ms(queue->definition, "maxRetryInterval", MINUTES(60)));
    for (; retries > 0 && wait_ms < ceiling_ms; retries--)
        wait_ms *= 2;
    return MIN(wait_ms, ceiling_ms);
}

static void journal_queue(const struct flow_run *run, const char *kind, const struct queue *queue,
                          int64_t retries)
{
    GString *out = run_journal(run, kind);
    jw_put_string(out, "queue", queue->name);
    jw_put_integer(out, "retries", retries);
    run_journal_end(run);
}

static void take_turn(void *data);

static void call_next(struct queue *queue)
{
    if (!queue->busy && queue->due.head)
        timer_start(queue->flow->env.loop, &queue->turn, 0, take_turn, queue);
}

static void on_due(void *data)
{
    struct queue_entry *entry = data;
    g_queue_unlink(&entry->queue->waiting, &entry->link);
    g_queue_push_tail_link(&entry->queue->due, &entry->link);
    call_next(entry->queue);
}

static void schedule(struct queue *queue, int64_t row, int64_t bytes, int64_t wait_ms)
{
    struct queue_entry *entry = g_new(struct queue_entry, 1);
    *entry = (struct queue_entry){.link = {entry}, .queue = queue, .row = row, .bytes = bytes};
    queue->bytes += bytes;
    g_queue_push_tail_link(&queue->waiting, &entry->link);
    timer_start(queue->flow->env.loop, &entry->timer, wait_ms, on_due, entry);
}

static struct queue_entry *current_entry(const struct queue *queue)
{
    return queue->due.head->data;
}

static void end_turn(struct queue *queue, struct flow_run *run)
{
    g_assert(queue->busy);
    struct queue_entry *entry = g_queue_pop_head_link(&queue->due)->data;
    queue->bytes -= entry->bytes;
    queue->busy = false;
    g_clear_pointer(&queue->process, g_free);
    g_free(entry);
    run_free(run);
    call_next(queue);
}

static void delete_current(const struct queue *queue)
{
    struct state *state = queue->flow->env.state;
    sqlite3_stmt *delete = state_statement(state, "DELETE FROM flow_queued WHERE rowid = ?");
    sqlite3_bind_int64(delete, 1, current_entry(queue)->row);
    state_write(state, delete, NULL);
}

static void bury(struct flow_run *run)
{
    struct queue *queue = run->user;
    struct flow *flow = run->flow;
    run->failing = true;
    state_begin(flow->env.state);
    message_log_write(run, LOG_DEAD_LETTERED, queue->process, NULL);
    delete_current(queue);
    state_commit(flow->env.state, NULL);
    journal_queue(run, ENTRY_DEAD_LETTERED, queue, run->retries);
    run_journal_finished(run, "failed");
    end_turn(queue, run);
}

static void postpone(struct queue *queue, const struct flow_run *run)
{
    const struct flow_env *env = &queue->flow->env;
    const struct queue_entry *entry = current_entry(queue);
    int64_t wait_ms = wait_after(queue, run->retries);
    sqlite3_stmt *update =
        state_statement(env->state, "UPDATE flow_queued SET error = ?, retries = ?, due = ? WHERE rowid = ?");
    sqlite3_bind_text(update, 1, run->error.text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(update, 2, run->retries);
    sqlite3_bind_int64(update, 3, loop_calendar_ms(env->loop) + wait_ms);
    sqlite3_bind_int64(update, 4, entry->row);
    state_write(env->state, update, NULL);
    schedule(queue, entry->row, entry->bytes, wait_ms);
}

/* `onExhausted` sees the message as it was queued, whatever the last retry made of it. */
static void give_up(struct queue *queue, struct flow_run *run)
{
    content_set_body(&run->content, run->original.type, g_bytes_ref(run->original.body));
    run->on_end = bury;
    run_enter_handler(run, node_get(queue->definition, "onExhausted"));
    run_resume(run);
}

static void on_retry_end(struct flow_run *run)
{
    struct queue *queue = run->user;
    if (!run->failing) {
        struct state *state = run->flow->env.state;
        state_begin(state);
        if (run_is_swallowed(run))
            message_log_write(run, LOG_HANDLED, queue->process, NULL);
        delete_current(queue);
        state_commit(state, NULL);
        journal_queue(run, ENTRY_DEQUEUED, queue, run->retries);
        run_journal_finished(run, "completed");
        end_turn(queue, run);
        return;
    }
    run_journal_finished(run, "retry");
    if (run->retries - has_consumer(queue) >=
        node_integer(queue->definition, "maxRetries", DEFAULT_MAX_RETRIES)) {
        give_up(queue, run);
        return;
    }
    postpone(queue, run);
    journal_queue(run, ENTRY_QUEUED, queue, run->retries);
    end_turn(queue, run);
}

/* A state that has failed stops the sender, and the message stays where it is. */
static void take_turn(void *data)
{
    struct queue *queue = data;
    g_assert(!queue->busy && queue->due.head);
    struct state *state = queue->flow->env.state;
    sqlite3_stmt *row = state_statement(
        state, "SELECT id, channel, process, retries, type, headers, body FROM flow_queued WHERE rowid = ?");
    sqlite3_bind_int64(row, 1, current_entry(queue)->row);
    if (state_failure(state) || !state_need_row(state, row, NULL))
        return;
    struct content content;
    content_of_row(&content, row, 4);
    struct flow_run *run = run_new(queue->flow, sqlite_text(row, 0), sqlite_text(row, 1), &content);
    queue->process = g_strdup(sqlite_text(row, 2));
    run->retries = sqlite3_column_int64(row, 3) + 1;
    sqlite3_reset(row);

    queue->busy = true;
    run->queue = g_strdup(queue->name);
    run->user = queue;
    run->on_end = on_retry_end;
    int64_t retries = run->retries - has_consumer(queue);
    content_set_header(&run->content, "SAPJMSRetries", retries > 0 ? json_integer(retries) : NULL);
    run_enter_process(run, queue->process);
    run_resume(run);
}

static struct queue *find_queue(const struct flow *flow, const char *name)
{
    for (unsigned i = 0; i < flow->queues->len; i++) {
        struct queue *queue = flow->queues->pdata[i];
        if (g_str_equal(queue->name, name))
            return queue;
    }
    return NULL;
}

static void store(struct queue *queue, struct flow_run *run, const char *process, struct content *content)
{
    const struct flow_env *env = &run->flow->env;
    int64_t bytes = (int64_t)g_bytes_get_size(content->body);
    int64_t max_bytes = node_integer(queue->definition, "maxBytes", DEFAULT_MAX_BYTES);
    if (bytes > max_bytes - queue->bytes) {
        run_raise(run, "QUEUE_FULL", "the queue %s may hold %" PRId64 " bytes", queue->name, max_bytes);
        return;
    }
    int64_t wait_ms = wait_after(queue, 0);
    sqlite3_stmt *insert =
        state_statement(env->state, "INSERT INTO flow_queued VALUES (?,?,?,0,?,?,?,?,?,?)");
    sqlite3_bind_text(insert, 1, run->id, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, queue->name, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 3, run->error.text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 4, loop_calendar_ms(env->loop) + wait_ms);
    sqlite3_bind_text(insert, 5, run->channel, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 6, process, -1, SQLITE_STATIC);
    content_bind(content, insert, 7);
    g_autoptr(GError) error = NULL;
    if (!state_write_durably(env->state, insert, &error)) {
        run_raise(run, "QUEUE_UNWRITABLE", "%s", error->message);
        return;
    }
    schedule(queue, sqlite3_last_insert_rowid(state_db(env->state)), bytes, wait_ms);
    run_note_delivered(run, content);
    journal_queue(run, ENTRY_QUEUED, queue, 0);
}

void queue_enqueue(struct flow_run *run, const struct node *name)
{
    struct queue *queue = find_queue(run->flow, name->text);
    bool after_error = run_is_handling(run);
    if (g_strcmp0(run->queue, queue->name) == 0) {
        if (!after_error)
            run_raise(run, "STILL_QUEUED", "the retry put the message back in %s", queue->name);
        run->failing = true;
        return;
    }
    const struct node *call = node_get(queue->definition, "call");
    g_autofree char *process = node_is(call, NODE_SCALAR) ? scope_text(run, call) : NULL;
    if (run->failing)
        return;
    struct content *content =
        after_error && !has_consumer(queue) ? run_input_of(run, process) : &run->content;
    store(queue, run, process, content ? content : &run->original);
}

static void free_entries(GQueue *entries)
{
    while (entries->head) {
        struct queue_entry *entry = g_queue_pop_head_link(entries)->data;
        timer_stop(&entry->timer);
        g_free(entry);
    }
}

static void queue_free(void *data)
{
    struct queue *queue = data;
    timer_stop(&queue->turn);
    free_entries(&queue->waiting);
    free_entries(&queue->due);
    g_free(queue->process);
    g_free(queue);
}

static bool resume(struct flow *flow, sqlite3_stmt *row, GError **error)
{
    struct queue *queue = find_queue(flow, sqlite_text(row, 1));
    if (!queue)
        return node_fail(flow->plan->root, error,
                         "messages are waiting in the queue \"%s\", which this flow does not have",
                         sqlite_text(row, 1));
    int64_t left_ms = sqlite3_column_int64(row, 2) - loop_calendar_ms(flow->env.loop);
    int64_t wait_ms = wait_after(queue, sqlite3_column_int64(row, 3));
    schedule(queue, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 4), CLAMP(left_ms, 0, wait_ms));
    return true;
}

bool queues_open(struct flow *flow, GError **error)
{
    flow->queues = g_ptr_array_new_with_free_func(queue_free);
    node_foreach (node_get(flow->plan->root, "queues"), entry) {
        struct queue queue = {.flow = flow, .name = entry->key->text, .definition = entry->value};
        g_ptr_array_add(flow->queues, g_memdup2(&queue, sizeof queue));
    }
    if (flow->queues->len == 0 && !state_has_table(flow->env.state, "flow_queued"))
        return true;
    if (!state_define(flow->env.state, schema, error))
        return false;

    sqlite3_stmt *row = state_statement(
        flow->env.state,
        "SELECT rowid, queue, due, retries, length(body) FROM flow_queued ORDER BY due, rowid");
    bool resumed = true;
    while (resumed && state_next_row(flow->env.state, row))
        resumed = resume(flow, row, error);
    sqlite3_reset(row);
    return resumed;
}

void queues_each(struct state *state, void (*visit)(const struct queued_message *message, void *data),
                 void *data)
{
    if (!state_has_table(state, "flow_queued"))
        return;
    sqlite3_stmt *row =
        state_statement(state, "SELECT id, queue, error, due FROM flow_queued ORDER BY rowid");
    while (state_next_row(state, row))
        visit(&(struct queued_message){.id = sqlite_text(row, 0),
                                       .queue = sqlite_text(row, 1),
                                       .error = sqlite_text(row, 2),
                                       .due_ms = sqlite3_column_int64(row, 3)},
              data);
    sqlite3_reset(row);
}
