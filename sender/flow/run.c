#include "sender/flow/run.h"

#include "sender/flow/plan.h"
#include "sender/flow/script.h"
#include "sender/flow/steps.h"
#include "sender/flow/unsent.h"
#include "wire/entry.h"

struct input {
    const struct node *process;
    struct content content;
};

static void input_clear(void *data)
{
    content_clear(&((struct input *)data)->content);
}

static void frame_clear(void *data)
{
    struct frame *frame = data;
    if (frame->enclosure)
        frame->enclosure->free(frame->enclosure);
}

void run_error_clear(struct run_error *error)
{
    g_free(error->code);
    g_free(error->text);
    g_free(error->reply);
    *error = (struct run_error){0};
}

void run_error_copy(struct run_error *to, const struct run_error *from)
{
    run_error_clear(to);
    *to = (struct run_error){.code = g_strdup(from->code),
                             .text = g_strdup(from->text),
                             .status = from->status,
                             .reply = g_strdup(from->reply),
                             .step = from->step};
}

struct flow_run *run_new(struct flow *flow, const char *id, const char *channel, struct content *content)
{
    struct flow_run *run = g_new0(struct flow_run, 1);
    run->link.data = run;
    run->flow = flow;
    g_strlcpy(run->id, id, sizeof run->id);
    run->channel = g_strdup(channel);
    run->original = *content;
    content_copy(&run->content, content);
    run->frames = g_array_sized_new(false, false, sizeof(struct frame), 4);
    g_array_set_clear_func(run->frames, frame_clear);
    g_queue_push_tail_link(&flow->runs, &run->link);
    return run;
}

/* Parts the run from its flow, which may then go first. */
static void run_detach(struct flow_run *run)
{
    if (run->cancel)
        run->cancel(run->awaited);
    script_forget_run(run);
    g_queue_unlink(&run->flow->runs, &run->link);
}

static void run_release(struct flow_run *run)
{
    content_clear(&run->original);
    content_clear(&run->content);
    g_array_unref(run->frames);
    g_clear_pointer(&run->inputs, g_array_unref);
    g_clear_pointer(&run->owed.body, g_bytes_unref);
    run_error_clear(&run->error);
    json_decref(run->properties);
    g_free(run->channel);
    g_free(run->key);
    g_free(run->queue);
    g_free(run);
}

void run_free(struct flow_run *run)
{
    run_detach(run);
    run_release(run);
}

static struct frame *frame_at(const struct flow_run *run, unsigned index)
{
    return &g_array_index(run->frames, struct frame, index);
}

static struct frame *top_frame(const struct flow_run *run)
{
    return frame_at(run, run->frames->len - 1);
}

static void push(struct flow_run *run, struct frame frame)
{
    g_array_append_val(run->frames, frame);
}

static struct frame pop(struct flow_run *run)
{
    struct frame top = *top_frame(run);
    g_array_set_size(run->frames, run->frames->len - 1);
    return top;
}

static struct content *input_of(const struct flow_run *run, const struct node *process)
{
    for (unsigned i = 0; run->inputs && i < run->inputs->len; i++) {
        struct input *input = &g_array_index(run->inputs, struct input, i);
        if (input->process == process)
            return &input->content;
    }
    return NULL;
}

struct content *run_input_of(const struct flow_run *run, const char *process)
{
    return process ? input_of(run, plan_process(run->flow->plan, process)) : NULL;
}

static void remember_input(struct flow_run *run, const struct node *process)
{
    if (!run->inputs) {
        run->inputs = g_array_new(false, false, sizeof(struct input));
        g_array_set_clear_func(run->inputs, input_clear);
    }
    if (!input_of(run, process))
        g_array_append_vals(run->inputs, &(struct input){process}, 1);
    struct content *input = input_of(run, process);
    content_clear(input);
    content_copy(input, &run->content);
}

static bool is_inside(const struct flow_run *run, const struct node *process)
{
    for (unsigned i = 0; i < run->frames->len; i++)
        if (frame_at(run, i)->process == process)
            return true;
    return false;
}

void run_set_properties(struct flow_run *run, json_t *changes)
{
    if (json_object_size(changes) == 0)
        return;
    json_t *changed = content_changed_names(run->properties, changes, false);
    json_decref(run->properties);
    run->properties = changed;
}

void run_enclose(struct flow_run *run, struct enclosure *enclosure)
{
    push(run, (struct frame){.kind = FRAME_ENCLOSURE, .enclosure = enclosure});
}

/* Keeps a caller's properties from a process that has its own. */
struct set_aside {
    struct enclosure base;
    json_t *properties;
};

static const struct node *give_back(struct flow_run *run, struct enclosure *enclosure)
{
    json_decref(run->properties);
    run->properties = json_incref(((struct set_aside *)enclosure)->properties);
    return NULL;
}

static void set_aside_free(struct enclosure *enclosure)
{
    json_decref(((struct set_aside *)enclosure)->properties);
    g_free(enclosure);
}

static void set_properties_aside(struct flow_run *run)
{
    struct set_aside kept = {{.next = give_back, .free = set_aside_free}, g_steal_pointer(&run->properties)};
    run_enclose(run, g_memdup2(&kept, sizeof kept));
}

void run_enter_flow(struct flow_run *run)
{
    const struct flow_plan *plan = run->flow->plan;
    push(run, (struct frame){FRAME_PROCESS, plan->steps, .on_error = plan->on_error});
}

void run_enter_process(struct flow_run *run, const char *process)
{
    if (!process) {
        push(run, (struct frame){FRAME_PROCESS, run->flow->plan->steps});
        return;
    }
    const struct node *found = plan_process(run->flow->plan, process);
    if (!found) {
        run_raise(run, "UNKNOWN_PROCESS", "the flow has no process \"%s\"", process);
    } else if (is_inside(run, found)) {
        run_raise(run, "RECURSIVE_CALL", "the process \"%s\" calls itself", process);
    } else {
        remember_input(run, found);
        if (node_is(found, NODE_MAP) && node_boolean(found, "ownProperties", false))
            set_properties_aside(run);
        push(run, (struct frame){.kind = FRAME_PROCESS,
                                 .steps = process_steps(found),
                                 .next = 0,
                                 .on_error = process_on_error(found),
                                 .process = found});
    }
}

void run_enter_branch(struct flow_run *run, const struct node *steps)
{
    push(run, (struct frame){FRAME_BRANCH, steps, .refusals = run->unsent.refusals});
}

void run_enter_handler(struct flow_run *run, const struct node *steps)
{
    push(run, (struct frame){FRAME_HANDLER, steps});
    run->failing = false;
}

void run_leave(struct flow_run *run)
{
    while (top_frame(run)->kind == FRAME_BRANCH)
        pop(run);
    top_frame(run)->next = node_count(top_frame(run)->steps);
}

bool run_is_handling(const struct flow_run *run)
{
    for (unsigned i = 0; i < run->frames->len; i++)
        if (frame_at(run, i)->kind == FRAME_HANDLER)
            return true;
    return false;
}

void run_raise(struct flow_run *run, const char *code, const char *format, ...)
{
    GString *text = g_string_new(code);
    va_list arguments;
    va_start(arguments, format);
    g_string_append(text, ": ");
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    if (run_is_handling(run))
        g_string_append_printf(text, " (while handling %s)", run->error.text);

    struct run_error error = {g_strdup(code), g_string_free(text, false), .step = run->step};
    run_error_clear(&run->error);
    run->error = error;
    run->failing = true;
    unsent_note_error(run);

    /* A mail that fails takes nothing back from a receiver or a queue. */
    bool is_side_issue = run->delivered && g_str_equal(error.code, "MAIL_FAILED");
    bool is_send = run->step_node && step_sends(run->step_node) && !run_is_handling(run);
    bool is_first_send = is_send && !run->owed.by_send;
    if (is_first_send || (!run->owed.body && !is_side_issue)) {
        g_clear_pointer(&run->owed.body, g_bytes_unref);
        run->owed.body = g_bytes_ref(run->content.body);
        run->owed.object = run->object;
        run->owed.by_send = is_send;
    }
}

void run_note_delivered(struct flow_run *run, const struct content *content)
{
    if (run->unsent.lost_part && run_is_handling(run) && g_bytes_equal(content->body, run->original.body))
        run->unsent.lost_part = false;
    bool is_sent_anyway = step_sends(run->step_node) && !run_is_handling(run) && !run->unsent.fallback;
    if (!is_sent_anyway)
        run->unsent.skipped = NULL;
    run->delivered = true;
    run->owed.by_send = false;
    g_clear_pointer(&run->owed.body, g_bytes_unref);
}

static bool sends_what_is_owed(const struct flow_run *run)
{
    if (run->object)
        return g_strcmp0(run->object, run->owed.object) == 0;
    bool is_original = run_is_handling(run) && g_bytes_equal(run->content.body, run->original.body);
    return is_original || (run->owed.body && g_bytes_equal(run->content.body, run->owed.body));
}

/* A handler may as well send an alert or write a log record, which delivers nothing. Nor does a later step
 * that the flow would have taken anyway make up for a send that failed. */
void run_note_sent(struct flow_run *run)
{
    unsent_note_accepted(run);
    bool may_send_anything = !run_is_handling(run) && (!run->owed.by_send || run->unsent.fallback);
    if (may_send_anything || sends_what_is_owed(run))
        run_note_delivered(run, &run->content);
}

bool run_is_swallowed(const struct flow_run *run)
{
    return !run->failing && (run->owed.body || run->unsent.lost_part || run->unsent.skipped);
}

void run_await(struct flow_run *run, GDestroyNotify cancel, void *awaited)
{
    run->cancel = cancel;
    run->awaited = awaited;
}

/* An `onError` takes the place of the steps that it guarded. */
static void end_frame(struct flow_run *run)
{
    struct frame *top = top_frame(run);
    const struct node *again = top->enclosure ? top->enclosure->next(run, top->enclosure) : NULL;
    if (again) {
        top->steps = again;
        top->next = 0;
        return;
    }
    struct frame left = pop(run);
    if (run->failing && left.on_error) {
        run_enter_handler(run, left.on_error);
        top_frame(run)->process = left.process;
    }
}

static const struct node *next_step(struct flow_run *run)
{
    while (run->frames->len > 0) {
        struct frame *top = top_frame(run);
        if (!run->failing && top->next < node_count(top->steps))
            return node_at(top->steps, top->next++);
        end_frame(run);
    }
    return NULL;
}

static void take_step(struct flow_run *run, const struct node *step)
{
    const struct step_kind *kind = step_kind_of(step);
    const char *name = node_text(step, "name", NULL);
    run->step = name ? name : kind->key.name;
    run->step_node = step;
    run->object = NULL;
    if (run->was_handling != run_is_handling(run)) {
        run->was_handling = !run->was_handling;
        jw_put_boolean(run_journal(run, ENTRY_HANDLING), "inside", run->was_handling);
        run_journal_end(run);
    }
    if (name && loop_elapsed_ms(run->flow->env.loop) < run->flow->trace_until_ms) {
        GString *out = run_journal(run, ENTRY_STEPPED);
        jw_put_string(out, "step", name);
        content_journal(&run->content, out);
        run_journal_end(run);
    }
    if (kind->acts && step_sends(step))
        unsent_note_send(run);
    kind->take(run, node_get(step, kind->key.name));
}

void run_resume(struct flow_run *run)
{
    run->cancel = NULL;
    while (!run->cancel) {
        const struct node *step = next_step(run);
        if (!step) {
            run->on_end(run);
            return;
        }
        take_step(run, step);
    }
}

GString *run_journal(const struct flow_run *run, const char *kind)
{
    GString *out = journal_begin(run->flow->env.journal, kind);
    jw_put_string(out, "message", run->id);
    return out;
}

void run_journal_end(const struct flow_run *run)
{
    journal_end(run->flow->env.journal);
}

void run_journal_finished(const struct flow_run *run, const char *status)
{
    GString *out = run_journal(run, ENTRY_FINISHED);
    jw_put_string(out, "channel", run->channel);
    jw_put_string(out, "status", status);
    if (run->error.code) {
        jw_put_boolean(out, "handled", !run->failing);
        if (run_is_swallowed(run))
            jw_put_boolean(out, "undelivered", true);
        jw_put_object(out, "error");
        jw_put_string(out, "code", run->error.code);
        jw_put_string(out, "text", run->error.text);
        jw_put_optional(out, "step", run->error.step);
        jw_object_end(out);
    }
    run_journal_end(run);
}

void run_journal_write(const struct flow_run *run)
{
    GString *out = run_journal(run, run->failing ? ENTRY_REJECTED : ENTRY_ACCEPTED);
    jw_put_string(out, "step", run->step);
    jw_put_string(out, "object", run->writes);
    jw_put_integer(out, "hash", run->written);
    jw_put_optional(out, "code", run->failing ? run->error.code : NULL);
    run_journal_end(run);
}

void run_conclude(struct flow_run *run)
{
    struct flow_outcome outcome = {
        .message_id = run->id,
        .completed = !run->failing,
        .kept = run->failing || run_is_swallowed(run),
        .code = run->failing ? run->error.code : NULL,
        .error = run->failing ? run->error.text : NULL,
        .content_type = run->content.type,
    };
    outcome.body = content_bytes(&run->content, &outcome.body_size);
    run_journal_finished(run, run->failing ? "failed" : "completed");
    run_detach(run);
    run->done(&outcome, run->user);
    run_release(run);
}
