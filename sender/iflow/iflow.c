#include "sender/iflow/translation.h"

enum { MAX_WALKED = 200000 };

bool iflow_is_export(const char *path)
{
    g_autofree char *small = g_ascii_strdown(path, -1);
    g_autofree char *resources = g_build_filename(path, "src", "main", "resources", NULL);
    return g_str_has_suffix(small, ".zip") || g_file_test(resources, G_FILE_TEST_IS_DIR);
}

char *name_of_process(const struct translation *translation, const struct element *process)
{
    unsigned index = 0;
    g_ptr_array_find(translation->models, process->model, &index);
    return g_strdelimit(g_strdup_printf("%u.%s", index + 1, process->id), "$", '_');
}

static const struct element *child_of(const struct element *parent, const char *tag)
{
    for (unsigned i = 0; parent && i < parent->model->elements->len; i++) {
        const struct element *element = parent->model->elements->pdata[i];
        if (element->parent == parent && element_is(element, tag))
            return element;
    }
    return NULL;
}

/* A process's start event, or NULL. */
static const struct element *start_event_of(const struct element *process)
{
    return child_of(process, "startEvent");
}

/* Reading. */

static bool read_exports(struct translation *translation, const struct node *paths, GError **error)
{
    for (unsigned i = 0; i < (paths->kind == NODE_LIST ? paths->count : 1); i++) {
        const struct node *name = paths->kind == NODE_LIST ? node_at(paths, i) : paths;
        if (!node_is(name, NODE_SCALAR))
            return node_fail(name, error, "expected the path of an exported zip file or folder");
        g_autofree char *path = node_path(name, error);
        g_autoptr(GError) why = NULL;
        if (!path)
            return false;
        if (!archive_read(path, translation->artifacts, &why))
            return node_fail(name, error, "%s", why->message);
    }
    return true;
}

static bool read_models(struct translation *translation, const struct node *parameters, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, true);
    for (unsigned i = 0; i < translation->artifacts->len; i++) {
        const struct artifact *artifact = translation->artifacts->pdata[i];
        if (!artifact->model)
            continue;
        struct model *model = model_read(artifact, parameters, error);
        if (!model)
            return false;
        g_ptr_array_add(translation->models, model);
        for (void *at = json_object_iter(model->parameters); at;
             at = json_object_iter_next(model->parameters, at))
            g_ptr_array_add(known, (void *)json_object_iter_key(at));
    }
    node_foreach (parameters, entry)
        if (!g_ptr_array_find_with_equal_func(known, entry->key->text, g_str_equal, NULL))
            return node_fail_unknown(entry->key, error, "parameter", entry->key->text,
                                     (const char *const *)known->pdata);
    return true;
}

/* Processes. */

/* How a process starts. The first of the highest kind is the flow's own. */
enum start_kind { BY_CALL, BY_OTHER_IFLOW, BY_ITSELF, BY_SALESFORCE };

static enum start_kind beginning_of(const struct element *process)
{
    const struct element *start = start_event_of(process), *channel = start ? element_channel(start) : NULL;
    if (element_says(process, "processType", "directCall") || !start)
        return BY_CALL;
    if (element_says(channel, "ComponentType", "ProcessDirect") ||
        element_says(channel, "ComponentType", "JMS"))
        return BY_OTHER_IFLOW;
    return channel_is_salesforce(channel) ? BY_SALESFORCE : BY_ITSELF;
}

static struct node *main_steps_of(struct translation *translation, const struct element *process)
{
    const struct element *start = start_event_of(process);
    g_autoptr(Node) steps = translate_from(translation, start);
    if (!element_says(element_channel(start), "ComponentType", "JMS"))
        return g_steal_pointer(&steps);
    g_autoptr(json_t) unpack = json_pack("[{s{sss{sn}}}]", "set", "properties",
                                         "${headers." JMS_PROPERTIES "?}", "headers", JMS_PROPERTIES);
    struct node *all = node_from_json(unpack, start->at);
    node_foreach (steps, entry)
        node_append(all, node_ref(entry->value));
    return all;
}

/* A new mapping with `steps`, and `onError` if it has an exception subprocess. */
static struct node *translate_process(struct translation *translation, const struct element *process)
{
    const struct element *subprocess = child_of(process, "subProcess"),
                         *on_error = start_event_of(subprocess);
    struct node *result = node_new(NODE_MAP, process->at);
    struct step_draft draft = {.translation = translation, .element = process, .type = "Process"};
    if (!start_event_of(process)) {
        draft_refuse(&draft, "it has no start event");
        draft_finish(&draft);
        return result;
    }
    node_put(result, "steps", main_steps_of(translation, process));
    if (on_error) {
        draft_finish(&(struct step_draft){
            .translation = translation, .element = subprocess, .type = "Exception Subprocess"});
        node_put(result, "onError", translate_from(translation, on_error));
    }
    return result;
}

/* A flow has one beginning, so a second must be named in `stubs` to be left out. */
static void leave_out(struct translation *translation, const struct element *start,
                      const struct element *main)
{
    if (start->model != main->model) {
        translation_tell(translation, "notes", "%s is not started.", start->model->artifact->name);
        return;
    }
    struct step_draft draft = {.translation = translation,
                               .element = start,
                               .type = "Start",
                               .runs = g_strdup("left out by a stub")};
    if (!draft_stub(&draft))
        draft_refuse(&draft, "orgsim starts only \"%s\" of the iFlow's processes", main->name);
    draft_finish(&draft);
}

static void add_namespaces(struct translation *translation, const struct element *collaboration)
{
    struct node *namespaces = (struct node *)node_get(translation->result->flow, "namespaces");
    g_auto(GStrv) declarations = g_strsplit(element_get(collaboration, "namespaceMapping"), ";", 0);
    for (char **each = declarations; *each; each++) {
        g_auto(GStrv) parts = g_regex_split_simple("^\\s*xmlns:([^=]+)=\"?([^\"]*)\"?\\s*$", *each, 0, 0);
        if (g_strv_length(parts) < 3)
            continue;
        const char *earlier = node_text(namespaces, parts[1], NULL);
        if (!earlier)
            node_put(namespaces, parts[1], node_new_scalar(parts[2], true, collaboration->at));
        else if (!g_str_equal(earlier, parts[2]))
            translation_tell(translation, "notUnderstood", "the second meaning of the prefix %s", parts[1]);
    }
}

static GPtrArray *all_elements(const struct translation *translation)
{
    GPtrArray *all = g_ptr_array_new();
    for (unsigned i = 0; i < translation->models->len; i++)
        g_ptr_array_extend(all, ((const struct model *)translation->models->pdata[i])->elements, NULL, NULL);
    return all;
}

static const struct element *find_main(const GPtrArray *elements)
{
    const struct element *main = NULL;
    enum start_kind best = BY_CALL;
    for (unsigned i = 0; i < elements->len; i++) {
        const struct element *element = elements->pdata[i];
        enum start_kind beginning = element_is(element, "process") ? beginning_of(element) : BY_CALL;
        /* The first export is the one under test, unless Salesforce starts another. */
        bool may_be_main = !main || element->model == main->model || beginning == BY_SALESFORCE;
        if (may_be_main && beginning > best) {
            main = element;
            best = beginning;
        }
    }
    return main;
}

static void add_process(struct translation *translation, const struct element *process,
                        const struct element *main)
{
    struct node *flow = translation->result->flow;
    enum start_kind beginning = beginning_of(process);
    if (process != main && beginning >= BY_ITSELF) {
        leave_out(translation, start_event_of(process), main);
        return;
    }
    g_autoptr(Node) translated = translate_process(translation, process);
    node_foreach (process == main ? translated : NULL, entry)
        node_put(flow, entry->key->text, node_ref(entry->value));
    if (beginning >= BY_ITSELF)
        return;
    g_autofree char *name = name_of_process(translation, process);
    node_put(translated, "ownProperties",
             node_new_scalar(beginning == BY_CALL ? "false" : "true", false, process->at));
    node_put((struct node *)node_get(flow, "processes"), name, g_steal_pointer(&translated));
}

static bool check_stubs_used(const struct translation *translation, const GPtrArray *elements, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (unsigned i = 0; i < elements->len; i++) {
        const struct element *element = elements->pdata[i];
        if (element_is(element, "callActivity") || element_is(element, "serviceTask"))
            g_ptr_array_add(names, element->name);
    }
    node_foreach (translation->stubs, entry)
        if (!g_hash_table_contains(translation->stubs_used, entry->key))
            return node_fail_unknown(entry->key, error, "step or receiver to stub", entry->key->text,
                                     (const char *const *)names->pdata);
    return true;
}

static bool translate(struct translation *translation, const struct node *paths, GError **error)
{
    g_autoptr(GPtrArray) elements = all_elements(translation);
    const struct element *main = find_main(elements);
    if (!main)
        return node_fail(paths, error, "the export has no integration process with a start event");
    struct iflow *result = translation->result;
    g_autoptr(json_t) empty = json_pack("{s{}s{}s{}}", "processes", "queues", "namespaces");
    result->flow = node_from_json(empty, main->at);
    result->report = json_pack("{ss s[] s[] s[] s[] s[]}", "name", main->model->artifact->name, "steps",
                               "unsupported", "missing", "notUnderstood", "notes");
    translate_sender(translation, start_event_of(main));
    add_process(translation, main, main);
    for (unsigned i = 0; i < elements->len; i++) {
        const struct element *element = elements->pdata[i];
        bool is_sender = element_is(element, "messageFlow") && element->target == start_event_of(main);
        if (element_is(element, "collaboration"))
            add_namespaces(translation, element);
        else if (element_is(element, "process") && element != main)
            add_process(translation, element, main);
        else if (is_sender && element != element_channel(element->target))
            translation_tell(translation, "notUnderstood", "a second sender channel, %s", element->name);
    }
    return check_stubs_used(translation, elements, error);
}

struct iflow *iflow_translate(const struct node *flow, GError **error)
{
    g_autoptr(Iflow) result = g_new0(struct iflow, 1);
    g_autoptr(GPtrArray) artifacts = artifact_list_new();
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)model_free);
    g_autoptr(GHashTable) stubs_used = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) steps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)node_unref);
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    struct translation translation = {.result = result,
                                      .artifacts = artifacts,
                                      .models = models,
                                      .stubs = node_get(flow, "stubs"),
                                      .stubs_used = stubs_used,
                                      .steps = steps,
                                      .reported = reported,
                                      .budget = MAX_WALKED};
    const struct node *paths = node_get(flow, "iflow");
    bool is_translated = read_exports(&translation, paths, error) &&
                         read_models(&translation, node_get(flow, "parameters"), error) &&
                         translate(&translation, paths, error);
    return is_translated ? g_steal_pointer(&result) : NULL;
}

void iflow_free(struct iflow *iflow)
{
    node_unref(iflow->flow);
    node_unref(iflow->sender);
    json_decref(iflow->report);
    g_free(iflow);
}

bool iflow_check_whole(const struct iflow *iflow, const struct node *at, GError **error)
{
    const json_t *unsupported = json_object_get(iflow->report, "unsupported"),
                 *missing = json_object_get(iflow->report, "missing");
    g_autoptr(GString) why = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(unsupported); i++) {
        const json_t *step = json_array_get(unsupported, i);
        g_string_append_printf(why, "\n  \"%s\" (%s): %s", json_text(step, "name"), json_text(step, "type"),
                               json_text(step, "reason"));
    }
    for (size_t i = 0; i < json_array_size(missing); i++)
        g_string_append_printf(why, "\n  the script collection %s is not listed under `iflow`",
                               json_string_value(json_array_get(missing, i)));
    return why->len == 0 || node_fail(at, error,
                                      "the iFlow cannot run as it is. Under `stubs`, a step's name can give "
                                      "it other steps or an answer:%s",
                                      why->str);
}
