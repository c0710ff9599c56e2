#include "sender/flow/flow.h"
#include "sender/iflow/translation.h"

json_t *literal_value(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "${", "$${", 0);
    return json_string(escaped->str);
}

json_t *simple_expression(const char *text)
{
    return json_pack("{ss}", "$simple", text);
}

json_t *xpath_expression(const char *key, const char *text)
{
    /* The designer escapes the quotes of an XPath once more than XML asks for. */
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "&apos;", "'", 0);
    g_string_replace(plain, "&quot;", "\"", 0);
    return json_pack("{ss}", key, plain->str);
}

json_t *condition_of(const struct element *element)
{
    const char *text = element_get(element, "@condition");
    bool is_simple = *element_get(element, "expressionType") ? !element_says(element, "expressionType", "XML")
                                                             : strstr(text, "${") != NULL;
    return is_simple ? simple_expression(text) : xpath_expression("$xpath", text);
}

void draft_refuse(struct step_draft *draft, const char *format, ...)
{
    if (draft->refusal)
        return;
    va_list arguments;
    va_start(arguments, format);
    draft->refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* The engine's own check decides what it can run. */
static void try_loading(struct step_draft *draft, const json_t *step)
{
    g_autoptr(json_t) flow = json_pack("{s[O]}", "steps", step);
    g_autoptr(Node) alone = node_from_json(flow, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) spelled = flow_spell(alone, &error);
    if (spelled)
        flow_plan_free(flow_plan_new(spelled, &error));
    if (error)
        draft_refuse(draft, "%s", error->message);
}

struct node *draft_add(struct step_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) step = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    g_assert(step);
    if (!json_object_get(step, "call") && !json_object_get(step, "enqueue"))
        try_loading(draft, step);
    if (node_count(draft->steps) == 0)
        json_object_set_new(step, "name", json_string(draft->element->name));
    struct node *node = node_from_json(step, draft->element->at);
    node_append(draft->steps, node);
    return node;
}

const struct node *draft_stub(struct step_draft *draft)
{
    const struct element *element = draft->element, *channel = element_channel(element);
    const char *names[] = {element->id, element->name,
                           channel && channel->source == element ? channel->target->name : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++) {
        const struct node *key = node_key(draft->translation->stubs, names[i]);
        if (key) {
            g_hash_table_add(draft->translation->stubs_used, (void *)key);
            return node_get(draft->translation->stubs, names[i]);
        }
    }
    return NULL;
}

void draft_finish(struct step_draft *draft)
{
    struct translation *translation = draft->translation;
    const struct element *element = draft->element;
    g_autofree char *refusal = g_steal_pointer(&draft->refusal);
    g_autofree char *runs = g_steal_pointer(&draft->runs);
    if (!g_hash_table_add(translation->reported, (void *)element) && !refusal)
        return;
    json_t *list = json_object_get(translation->result->report, refusal ? "unsupported" : "steps");
    g_autoptr(json_t) line =
        json_pack("{ss ss ss ss so*}", "name", element->name, "type", draft->type, "id", element->id, "iflow",
                  element->model->artifact->name, refusal ? "reason" : "runs",
                  refusal || runs ? json_string_nocheck(refusal ? refusal : runs) : NULL);
    for (size_t i = 0; refusal && i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), line))
            return;
    json_array_append(list, line);
}

void translation_tell(struct translation *translation, const char *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) line = json_vsprintf(format, arguments);
    va_end(arguments);
    json_t *lines = json_object_get(translation->result->report, list);
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (json_equal(json_array_get(lines, i), line))
            return;
    json_array_append(lines, line);
}
