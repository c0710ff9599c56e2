#include "sender/flow/exec.h"

#include "base/json_text.h"
#include "sender/flow/scope.h"
#include "wire/entry.h"

struct exec_child {
    const struct node *command;
    struct line_child *process;
};

bool exec_check(struct flow_plan *plan, const struct node *command, GError **error)
{
    if (node_count(command) == 0)
        return node_fail(command, error, "`exec` needs a command, such as [node, transform.js]");
    node_foreach (command, entry)
        if (!node_is(entry->value, NODE_SCALAR))
            return node_fail(entry->value, error, "an argument cannot be null; put it in quotes");
    plan->exec = plan->exec ? plan->exec : command;
    return true;
}

void exec_child_free(void *data)
{
    struct exec_child *child = data;
    line_child_free(child->process);
    g_free(child);
}

static struct line_child *child_for(struct flow *flow, const struct node *command)
{
    for (unsigned i = 0; i < flow->children->len; i++) {
        const struct exec_child *child = flow->children->pdata[i];
        if (child->command == command)
            return child->process;
    }
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    node_foreach (command, entry)
        g_strv_builder_add(arguments, entry->value->text);
    struct exec_child child = {
        command, line_child_new(flow->env.loop, g_strv_builder_end(arguments), plan_folder_of(command))};
    g_ptr_array_add(flow->children, g_memdup2(&child, sizeof child));
    return child.process;
}

/* An error is text, or `{code, text}`. */
static void raise_error(struct flow_run *run, const json_t *error)
{
    const char *code = json_text(error, "code");
    const char *text = json_string_value(json_is_object(error) ? json_object_get(error, "text") : error);
    run_raise(run, code ? code : "EXEC_REJECTED", "%s", text ? text : "the command refused the message");
}

static bool is_answer(const json_t *answer, const char *id)
{
    const char *answered = json_text(answer, "id");
    return answered ? g_str_equal(answered, id)
                    : json_object_get(answer, "body") || json_object_get(answer, "headers") ||
                          json_object_get(answer, "properties") || json_object_get(answer, "error");
}

static void journal_logs(const struct flow_run *run, const json_t *logs)
{
    for (size_t i = 0; i < json_array_size(logs); i++) {
        const json_t *log = json_array_get(logs, i), *body = json_object_get(log, "body");
        const char *form = json_text(log, "form"), *name = json_text(log, "name");
        GString *out = run_journal(run, ENTRY_SCRIPT_LOG);
        jw_put_string(out, "step", run->step);
        jw_put_string(out, "form", form ? form : "output");
        jw_put_string(out, "name", name ? name : "log");
        content_journal_body(json_is_string(body) ? json_string_value(body) : "", json_string_length(body),
                             out);
        run_journal_end(run);
    }
}

static void take_changes(struct flow_run *run, const json_t *answer)
{
    const char *encoded = json_text(answer, "bodyBase64");
    if (encoded) {
        size_t size;
        guchar *bytes = g_base64_decode(encoded, &size);
        content_set_body(&run->content, run->content.type, g_bytes_new_take(bytes, size));
    }
    content_change(&run->content, json_text(answer, "contentType"), json_object_get(answer, "body"),
                   json_object_get(answer, "headers"));
    run_set_properties(run, json_object_get(answer, "properties"));
}

static void on_answer(struct line_child *child, const char *line, const char *trouble, void *user)
{
    struct flow_run *run = user;
    json_error_t why = {0};
    g_autoptr(json_t) answer =
        line ? json_read(line, strlen(line), JSON_MAX_VALUES, JSON_ALLOW_NUL, &why) : NULL;
    const json_t *error = json_object_get(answer, "error");
    journal_logs(run, json_object_get(answer, "logs"));
    if (trouble) {
        run_raise(run, "EXEC_FAILED", "%s", trouble);
    } else if (json_was_too_large(&why)) {
        run_raise(run, "EXEC_FAILED", "the command's answer has %s", why.text);
    } else if (!is_answer(answer, run->id)) {
        line_child_restart(child);
        run_raise(run, "EXEC_FAILED",
                  "the command must answer each message with one line of JSON that has its "
                  "`id`, or `body`, `headers` or `error`; it can log to standard error");
    } else if (error && !json_is_null(error)) {
        raise_error(run, error);
    } else {
        take_changes(run, answer);
    }
    run_resume(run);
}

GString *exec_begin_question(struct flow_run *run)
{
    const char *headers = content_headers_text(&run->content);
    g_autoptr(json_t) error = scope_error(run);
    GString *line = g_string_new(NULL);
    jw_object(line);
    jw_put_string(line, "id", run->id);
    jw_put_string(line, "channel", run->channel);
    jw_put_string(line, "contentType", run->content.type);
    jw_put_raw(line, "headers", headers, strlen(headers));
    if (run->properties)
        jw_put_json(line, "properties", run->properties);
    else
        jw_put_raw(line, "properties", "{}", 2);
    if (error)
        jw_put_json(line, "caught", error);
    return line;
}

void exec_ask(struct flow_run *run, struct line_child *child, GString *line)
{
    jw_object_end(line);
    g_string_append_c(line, '\n');
    run_await(run, line_child_cancel, line_child_ask(child, line, on_answer, run));
}

void exec_take(struct flow_run *run, const struct node *command)
{
    const json_t *body = scope_body(run, &run->content);
    if (!body)
        return;
    GString *line = exec_begin_question(run);
    jw_put_json(line, "body", body);
    exec_ask(run, child_for(run->flow, command), line);
}
