/* Checks a PushTopic's query, which may use only a small part of SOQL, and works out what it watches. */
#include "sim/soql/lexer.h"
#include "sim/streaming/internal.h"

static bool refuse(GError **error, const char *text)
{
    return sf_fail(error, SF_INVALID_FIELD, "%s", text);
}

static bool is_negation(const struct soql_condition *condition, void *data)
{
    return condition->op == SOQL_NOT;
}

static bool is_join(const struct soql_condition *condition, void *data)
{
    return condition->subselect != NULL;
}

/* By its token, since the parser does not know the clause. */
static bool has_typeof(const char *query)
{
    struct soql_token token = soql_scan(query);
    while (token.type != SOQL_TOKEN_END && !soql_token_is(token, "TYPEOF"))
        token = soql_scan(token.start + token.length);
    return token.type != SOQL_TOKEN_END;
}

static bool check_clauses(const struct soql_select *select, GError **error)
{
    const struct {
        bool present;
        const char *text;
    } clauses[] = {
        {soql_condition_any(select->where, is_join, NULL), "semi/anti join sub-selects are not supported"},
        {soql_select_aggregates(select), "Aggregate queries are not supported"},
        {select->is_mine, "'USING SCOPE' clause is not allowed"},
        {select->limit >= 0, "'LIMIT' is not allowed"},
        {select->order_by != NULL, "'ORDER BY' clause is not allowed"},
        {select->offset >= 0, "'OFFSET' clause is not allowed"},
        {soql_condition_any(select->where, is_negation, NULL), "'NOT' is not supported"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) {
        if (clauses[i].present)
            return refuse(error, clauses[i].text);
    }
    return true;
}

/* A path may start with the object's name or alias, but lead to no other object. */
static const struct field *find_field(const struct push_topic *topic, const char *path, GError **error)
{
    const char *dot = strchr(path, '.');
    const char *own = topic->tree->select->alias ? topic->tree->select->alias : topic->object->name;
    if (dot && (size_t)(dot - path) == strlen(own) && g_ascii_strncasecmp(path, own, strlen(own)) == 0)
        path = dot + 1;
    if (strchr(path, '.')) {
        refuse(error, "relationships are not supported");
        return NULL;
    }
    const struct field *field = object_field(topic->object, path);
    if (!field) {
        sf_fail(error, SF_INVALID_FIELD, "No such column '%s' on entity '%s'", path, topic->object->name);
        sf_blame(error, path);
    }
    return field;
}

static bool read_selected(struct push_topic *topic, GError **error)
{
    for (const struct soql_item *item = topic->tree->select->items; item; item = item->next) {
        if (item->subselect)
            return refuse(error, "relationships are not supported");
        if (item->term.function != SOQL_PLAIN || item->term.is_formatted)
            return refuse(error, "functions are not supported");
        const struct field *field = find_field(topic, item->term.path, error);
        if (!field)
            return false;
        if (g_ptr_array_find(topic->selected, field, NULL))
            return sf_fail(error, SF_INVALID_FIELD, "duplicate field selected: %s", field->name);
        g_ptr_array_add(topic->selected, (void *)field);
    }
    return g_ptr_array_find(topic->selected, topic->object->id, NULL) ||
           refuse(error, "The Id field must be in the SELECT clause");
}

static bool describe(const char *path, struct soql_column *column, void *data, GError **error)
{
    struct push_topic *topic = data;
    const struct field *field = find_field(topic, path, error);
    if (!field)
        return false;
    if (field->formula && field->flags & FIELD_CUSTOM)
        return refuse(error, "formula fields are not supported in the WHERE clause");
    if (!field_is_stored(field) || field->formula || field->type == FIELD_LONG_TEXT ||
        field->type == FIELD_RICH_TEXT)
        return sf_fail(error, SF_INVALID_FIELD, "field '%s' can not be filtered in a query call",
                       field->name);
    g_ptr_array_add(topic->filtered, (void *)field);
    *column = (struct soql_column){soql_kind_of(field), field};
    return true;
}

static void watch(struct push_topic *topic, const struct field *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(fields[i]->flags & FIELD_SYSTEM))
            g_ptr_array_add(topic->watched, (void *)fields[i]);
    }
}

static bool read_rules(struct push_topic *topic, const struct record *record, GError **error)
{
    static const char *const switches[] = {
        [CHANGE_CREATE] = "NotifyForOperationCreate",
        [CHANGE_UPDATE] = "NotifyForOperationUpdate",
        [CHANGE_DELETE] = "NotifyForOperationDelete",
        [CHANGE_UNDELETE] = "NotifyForOperationUndelete",
    };
    for (size_t kind = 0; kind < G_N_ELEMENTS(switches); kind++)
        topic->notifies[kind] = record_flag(record, "IsActive") && record_flag(record, switches[kind]);

    const char *mode = record_text(record, "NotifyForFields");
    if (g_strcmp0(mode, "All") == 0) {
        watch(topic, topic->object->fields, topic->object->field_count);
        return true;
    }
    bool by_select = g_strcmp0(mode, "Where") != 0;
    bool by_where = g_strcmp0(mode, "Select") != 0;
    if (by_select)
        watch(topic, (const struct field *const *)topic->selected->pdata, topic->selected->len);
    if (by_where)
        watch(topic, (const struct field *const *)topic->filtered->pdata, topic->filtered->len);
    bool names_more = by_select && topic->selected->len > 1;
    for (guint i = 0; by_where && i < topic->filtered->len; i++)
        names_more |= topic->filtered->pdata[i] != topic->object->id;
    return names_more ||
           sf_fail(error, SF_INVALID_FIELD,
                   "NotifyForFields is %s, so the query must have a field other than Id to watch",
                   mode ? mode : "Referenced");
}

static bool read_query(struct push_topic *topic, const struct meta *meta, const char *query, GError **error)
{
    if (has_typeof(query))
        return refuse(error, "'TYPEOF' clause is not allowed");
    topic->tree = soql_parse(query, error);
    if (!topic->tree || !check_clauses(topic->tree->select, error))
        return false;
    const struct soql_select *select = topic->tree->select;
    topic->object = meta_object(meta, select->object);
    if (!topic->object || !(topic->object->flags & OBJECT_PUSH_TOPICS))
        return sf_fail(error, SF_INVALID_FIELD, "'%s' is not supported", select->object);
    if (!read_selected(topic, error))
        return false;
    topic->predicate =
        soql_predicate_new(topic->tree, select->where, topic->object->name, describe, topic, error);
    return topic->predicate != NULL;
}

struct push_topic *push_topic_new(const struct meta *meta, const struct record *record, GError **error)
{
    struct push_topic *topic = g_new(struct push_topic, 1);
    *topic = (struct push_topic){
        .selected = g_ptr_array_new(), .filtered = g_ptr_array_new(), .watched = g_ptr_array_new()};
    if (read_query(topic, meta, record_text(record, "Query"), error) && read_rules(topic, record, error))
        return topic;
    push_topic_free(topic);
    return NULL;
}

void push_topic_free(struct push_topic *topic)
{
    g_ptr_array_unref(topic->watched);
    g_ptr_array_unref(topic->filtered);
    g_ptr_array_unref(topic->selected);
    g_clear_pointer(&topic->predicate, soql_predicate_free);
    g_clear_pointer(&topic->tree, soql_tree_free);
    g_free(topic);
}
