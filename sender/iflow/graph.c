/* From the arrows of a diagram to nested lists of steps.
 *
 * A walk goes on until it comes to its `stop`, where an outer list takes over, or to an element that ends it,
 * for which it writes an `end` step. Any choice of a stop is therefore right. A good one only saves writing
 * the steps after it once for each branch. */
#include "sender/flow/steps.h"
#include "sender/iflow/translation.h"

/* What a walk through the part of a split, or the branch of a multicast, has come to. */
struct split_part {
    const struct element *gather;
    bool ends_elsewhere; /* some path ends at an end event, or at a second Gather */
};

struct walk {
    struct translation *translation;
    const struct element *stop;
    struct split_part *part; /* or NULL */
    int depth;
};

enum { MAX_DEPTH = 100 };

static struct node *walk_from(struct walk walk, const struct element *element);

static const struct element *target_of(const struct element *element, unsigned index)
{
    return index < element->out->len ? ((const struct element *)element->out->pdata[index])->target : NULL;
}

static bool has_activity(const struct element *element, const char *activity)
{
    return element_says(element, "activityType", activity);
}

static struct step_draft draft_of(struct walk walk, const struct element *element, const char *type,
                                  struct node *steps)
{
    return (struct step_draft){
        .translation = walk.translation, .element = element, .type = type, .steps = steps};
}

static void append_all(struct node *steps, const struct node *more)
{
    node_foreach (more, entry)
        node_append(steps, node_ref(entry->value));
}

static void append_end(struct node *steps, const struct element *element, const char *how)
{
    g_autoptr(json_t) end = json_pack("{ss}", "end", how);
    node_append(steps, node_from_json(end, element->at));
}

/* Steps without branches. */

static bool draft_sends(const struct step_draft *draft)
{
    bool sends = false;
    node_foreach (draft->steps, entry)
        sends |= step_sends(entry->value);
    return sends;
}

/* An answer follows a call that sends, and takes the place of any other step. */
static void apply_stub(struct step_draft *draft, const struct node *stub)
{
    bool is_kept = draft_sends(draft) && !draft->refusal && !node_is(stub, NODE_LIST);
    g_clear_pointer(&draft->refusal, g_free);
    g_free(draft->runs);
    draft->runs = g_strdup(is_kept ? "a call, which a stub answers" : "a stub");
    if (!is_kept) {
        node_unref(draft->steps);
        draft->steps = node_new(NODE_LIST, stub);
    }
    if (node_is(stub, NODE_LIST)) {
        append_all(draft->steps, stub);
        return;
    }
    struct node *answer = node_new(NODE_MAP, stub);
    node_put(answer, "set", node_ref(stub));
    if (!is_kept)
        node_put(answer, "name", node_new_scalar(draft->element->name, true, stub));
    node_append(draft->steps, answer);
}

static GHashTable *reached_from(const struct element *start)
{
    GHashTable *reached = g_hash_table_new(NULL, NULL);
    GQueue waiting = G_QUEUE_INIT;
    for (const struct element *element = start; element; element = g_queue_pop_head(&waiting))
        for (unsigned i = 0, is_new = g_hash_table_add(reached, (void *)element);
             is_new && i < element->out->len; i++)
            g_queue_push_tail(&waiting, (void *)target_of(element, i));
    return reached;
}

/* Whether a router and another receiver, or a process that may have one, come after a call. */
static bool is_routed_to_receiver(struct translation *translation, const struct element *call)
{
    g_autoptr(GHashTable) reached = reached_from(target_of(call, 0));
    unsigned count = 0;
    g_autofree void **later = g_hash_table_get_keys_as_array(reached, &count);
    translation->budget -= (int)count / 8;
    bool has_router = false, has_receiver = false;
    for (unsigned i = 0; i < count; i++) {
        const struct element *element = later[i], *channel = element_channel(element);
        has_router |= element_is(element, "exclusiveGateway");
        has_receiver |= has_activity(element, "ProcessCallElement") ||
                        (channel && !element_says(channel, "ComponentType", "Mail"));
    }
    return has_router && has_receiver;
}

static const struct node *steps_of(struct walk walk, const struct element *element)
{
    struct translation *translation = walk.translation;
    if (g_hash_table_contains(translation->steps, element))
        return g_hash_table_lookup(translation->steps, element);
    struct step_draft draft = draft_of(walk, element, "End Message", node_new(NODE_LIST, element->at));
    const struct node *stub = draft_stub(&draft);
    json_t *missing = json_object_get(translation->result->report, "missing");
    size_t missed = json_array_size(missing);
    (element_is(element, "endEvent") ? translate_call : translate_activity)(&draft);
    if (stub) {
        json_array_remove(missing, missed);
        apply_stub(&draft, stub);
    }
    if (has_activity(element, "ExternalCall") && !node_is(stub, NODE_LIST) && draft_sends(&draft) &&
        is_routed_to_receiver(translation, element))
        translation_tell(translation, "notes",
                         "\"%s\" counts as a delivery even if a router then leaves out the later receivers. "
                         "If it only looks something up, give it a list under `stubs`.",
                         element->name);
    draft_finish(&draft);
    g_hash_table_insert(translation->steps, (void *)element, draft.steps);
    return draft.steps;
}

/* Routers. */

static unsigned count_reaching(const GPtrArray *reaches, const struct element *element)
{
    unsigned count = 0;
    for (unsigned i = 0; i < reaches->len; i++)
        count += g_hash_table_contains(reaches->pdata[i], element);
    return count;
}

/* The nearest of the elements that the most branches come to, or NULL if no two meet. */
static const struct element *meeting_of(struct translation *translation, const struct element *router)
{
    g_autoptr(GPtrArray) reaches = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (unsigned i = 0; i < router->out->len && translation->budget > 0; i++) {
        g_ptr_array_add(reaches, reached_from(target_of(router, i)));
        translation->budget -= (int)g_hash_table_size(reaches->pdata[i]) / 8;
    }
    const struct element *best = NULL;
    unsigned most = 1;
    g_autoptr(GHashTable) after_best = NULL;
    for (unsigned i = 0; i < router->model->elements->len && translation->budget > 0; i++) {
        const struct element *element = router->model->elements->pdata[i];
        unsigned count = count_reaching(reaches, element);
        if (count < MAX(most, 2) || (count == most && g_hash_table_contains(after_best, element)))
            continue;
        best = element;
        most = count;
        g_clear_pointer(&after_best, g_hash_table_unref);
        after_best = reached_from(best);
        translation->budget -= (int)g_hash_table_size(after_best) / 8;
    }
    return best;
}

static bool is_default(const struct element *router, const struct element *arrow)
{
    return g_str_equal(element_get(router, "@default"), arrow->id);
}

static const struct element *add_router(struct walk walk, const struct element *router, struct node *steps)
{
    g_autoptr(Node) own = node_new(NODE_LIST, router->at);
    g_autoptr(GPtrArray) arrows = g_ptr_array_new();
    struct step_draft draft = draft_of(walk, router, "Router", own);
    json_t *branches = json_array();
    for (int defaults = 0; defaults <= 1; defaults++) {
        for (unsigned i = 0; i < router->out->len; i++) {
            const struct element *arrow = router->out->pdata[i];
            if (is_default(router, arrow) != defaults)
                continue;
            g_ptr_array_add(arrows, (void *)arrow);
            json_array_append_new(branches, json_pack("{ssso*}", "name", arrow->name, "when",
                                                      defaults ? NULL : condition_of(arrow)));
        }
    }
    const struct node *route = node_get(draft_add(&draft, "{so}", "route", branches), "route");
    draft_finish(&draft);
    const struct element *meeting = meeting_of(walk.translation, router);
    walk.stop = meeting ? meeting : walk.stop;
    for (unsigned i = 0; i < arrows->len; i++) {
        const struct element *arrow = arrows->pdata[i];
        bool throws = is_default(router, arrow) && element_flag(router, "throwException", false);
        struct node *branch = throws ? node_new(NODE_LIST, router->at) : walk_from(walk, arrow->target);
        if (throws)
            append_end(branch, router, "error");
        node_put((struct node *)node_at(route, i), "steps", branch);
    }
    append_all(steps, own);
    return walk.stop;
}

/* Splitters and multicasts. */

static json_t *gather_of(struct step_draft *draft, const struct element *gather)
{
    static const struct {
        const char *algorithm, *as;
    } ways[] = {{"concatenate-strategy", "text"},
                {"xpath-merge-strategy", "xml"},
                {"sap-identical-multi-mapping", "multimap"},
                {"sap-pi-multi-mapping", "multimap-each"}};
    const char *from = element_get(gather, "sourceXPath"), *into = element_get(gather, "targetXPath");
    for (size_t i = 0; gather && i < G_N_ELEMENTS(ways); i++) {
        bool by_path = g_str_equal(ways[i].as, "xml");
        if (element_says(gather, "aggregationAlgorithm", ways[i].algorithm))
            return json_pack("{ss ss* ss*}", "as", ways[i].as, "from", by_path && *from ? from : NULL, "into",
                             by_path && *into ? into : NULL);
    }
    if (gather)
        draft_refuse(draft, "orgsim cannot gather by \"%s\"", element_get(gather, "aggregationAlgorithm"));
    return NULL;
}

static struct node *draft_split(struct step_draft *draft, const struct element *gather)
{
    const struct element *splitter = draft->element;
    bool is_general = element_says(splitter, "splitType", "GeneralSplitter");
    bool by_line = element_says(splitter, "exprType", "Line Break"),
         by_token = element_says(splitter, "exprType", "Token");
    const char *token = element_get(splitter, "tokenValue");
    if (!is_general && !element_says(splitter, "splitType", "IteratingSplitter") &&
        !element_says(splitter, "splitType", "Camel"))
        draft_refuse(draft, "orgsim has only the general and the iterating splitter");
    else if (by_token && *token == '<')
        draft_refuse(draft, "orgsim does not split at an XML token");
    else if (by_line && is_general)
        draft_refuse(draft, "orgsim does not repeat the first line in each part");
    if (element_flag(splitter, "ParallelProcessing", false))
        draft->runs = g_strdup("one part after the other");
    return draft_add(draft, "{s{ss si sb sb s[] so*}}", "split", by_line || by_token ? "separator" : "xpath",
                     by_line    ? "\n"
                     : by_token ? token
                                : element_get(splitter, "splitExprValue"),
                     "group", element_number(splitter, "grouping", 1), "envelope", is_general, "stopOnError",
                     element_flag(splitter, "StopOnExecution", true), "steps", "gather",
                     gather_of(draft, gather));
}

/* What follows the parts. Without a Gather, they have gone to the end of the process. */
static const struct element *after_parts(const struct element *opener, const struct split_part *part,
                                         struct node *steps)
{
    if (!part->gather)
        append_end(steps, opener, "completed");
    return part->gather ? target_of(part->gather, 0) : NULL;
}

static const struct element *add_splitter(struct walk walk, const struct element *splitter,
                                          struct node *steps)
{
    struct split_part part = {0};
    struct walk inner = {.translation = walk.translation, .part = &part, .depth = walk.depth};
    struct node *each = walk_from(inner, target_of(splitter, 0));
    g_autoptr(Node) own = node_new(NODE_LIST, splitter->at);
    struct step_draft draft = draft_of(walk, splitter, "Splitter", own);
    node_put((struct node *)node_get(draft_split(&draft, part.gather), "split"), "steps", each);
    draft_finish(&draft);
    append_all(steps, own);
    return after_parts(splitter, &part, steps);
}

/* A sequential multicast has a table of its arrows, in their order. */
static const struct element *branch_of(const struct element *multicast, const json_t *order, unsigned index)
{
    for (size_t i = 0; i < json_array_size(order); i++) {
        const json_t *row = json_array_get(order, i);
        const char *rank = json_text(row, "0"), *id = json_text(row, "1");
        const struct element *arrow = id ? g_hash_table_lookup(multicast->model->by_id, id) : NULL;
        if (arrow && arrow->source == multicast && rank && g_ascii_strtoull(rank, NULL, 10) == index + 1)
            return arrow->target;
    }
    return target_of(multicast, index);
}

static const struct element *add_multicast(struct walk walk, const struct element *multicast,
                                           struct node *steps)
{
    struct split_part part = {0};
    struct walk inner = {.translation = walk.translation, .part = &part, .depth = walk.depth};
    g_autoptr(json_t) order = element_table(multicast, "routingSequenceTable");
    struct node *branches = node_new(NODE_LIST, multicast->at);
    for (unsigned i = 0; i < multicast->out->len; i++)
        node_append(branches, walk_from(inner, branch_of(multicast, order, i)));
    g_autoptr(Node) own = node_new(NODE_LIST, multicast->at);
    struct step_draft draft = draft_of(walk, multicast, "Multicast", own);
    if (part.gather && part.ends_elsewhere)
        draft_refuse(&draft, "only some of its branches are gathered");
    draft.runs = g_strdup("one branch after the other");
    struct node *step =
        draft_add(&draft, "{s{s[]so*}}", "multicast", "branches", "gather", gather_of(&draft, part.gather));
    node_put((struct node *)node_get(step, "multicast"), "branches", branches);
    draft_finish(&draft);
    append_all(steps, own);
    return after_parts(multicast, &part, steps);
}

static void end_at_gather(struct walk walk, const struct element *gather, struct node *steps)
{
    struct step_draft draft = draft_of(walk, gather, "Gather", NULL);
    if (!walk.part)
        draft_refuse(&draft, "no splitter or multicast comes before it in its process");
    else if (walk.part->gather && walk.part->gather != gather)
        draft_refuse(&draft, "the parts of one split go to several Gather steps");
    else
        walk.part->gather = gather;
    draft_finish(&draft);
    append_end(steps, gather, "completed");
}

static bool is_in_local_process(const struct element *event)
{
    return element_says(event->parent, "processType", "directCall");
}

/* A terminated message counts as completed, and the caller of a local process that escalates goes on. */
static bool ends_normally(const struct element *event)
{
    if (element_says(event, "@event", "escalation"))
        return is_in_local_process(event);
    return !*element_get(event, "@event") || element_says(event, "@event", "message") ||
           element_says(event, "@event", "terminate");
}

static void end_at_event(struct walk walk, const struct element *event, struct node *steps)
{
    bool is_normal = ends_normally(event);
    if (element_says(event, "@event", "terminate") && is_in_local_process(event)) {
        struct step_draft draft = draft_of(walk, event, "Terminate Message", NULL);
        draft_refuse(&draft, "orgsim cannot end the whole message from a local process");
        draft_finish(&draft);
    }
    if (element_channel(event))
        append_all(steps, steps_of(walk, event));
    if (walk.part)
        walk.part->ends_elsewhere = true;
    append_end(steps, event, is_normal ? "completed" : "error");
    if (!is_normal)
        node_put((struct node *)node_at(steps, steps->count - 1), "name",
                 node_new_scalar(event->name, true, event->at));
}

/* Appends the steps of one element, and gives the next; or NULL if the walk has ended. */
static const struct element *add_element(struct walk walk, const struct element *element, struct node *steps)
{
    struct step_draft whole = draft_of(walk, element, element->tag, NULL);
    if (--walk.translation->budget < 0 || walk.depth > MAX_DEPTH) {
        walk.translation->budget = 0;
        whole.element = element->parent ? element->parent : element;
        whole.type = "Process";
        draft_refuse(&whole, "its arrows go round in a circle, or branch too often");
    } else if (element_is(element, "endEvent")) {
        end_at_event(walk, element, steps);
        return NULL;
    } else if (element->out->len == 0) {
        draft_refuse(&whole, "no arrow leaves it");
    } else if (element_is(element, "exclusiveGateway")) {
        return add_router(walk, element, steps);
    } else if (element_is(element, "parallelGateway") && !has_activity(element, "Join")) {
        return add_multicast(walk, element, steps);
    } else if (element->out->len > 1) {
        draft_refuse(&whole, "several arrows leave it");
    } else if (has_activity(element, "Splitter") && !draft_stub(&whole)) {
        return add_splitter(walk, element, steps);
    } else if (has_activity(element, "Gather") && !draft_stub(&whole)) {
        end_at_gather(walk, element, steps);
        return walk.part ? NULL : target_of(element, 0);
    } else {
        bool only_leads_on = element_is(element, "startEvent") || has_activity(element, "Join");
        append_all(steps, only_leads_on ? NULL : steps_of(walk, element));
        return target_of(element, 0);
    }
    draft_finish(&whole);
    return NULL;
}

static struct node *walk_from(struct walk walk, const struct element *element)
{
    struct node *steps = node_new(NODE_LIST, element->at);
    walk.depth++;
    while (element && element != walk.stop)
        element = add_element(walk, element, steps);
    return steps;
}

struct node *translate_from(struct translation *translation, const struct element *start)
{
    return walk_from((struct walk){.translation = translation}, start);
}
