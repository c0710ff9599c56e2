#include "sim/soql/selection.h"

#include "base/jw.h"
#include "sim/soql/comparison.h"

enum { MAX_COLUMNS = 2000, MAX_ROWS_WITH_ALL_FIELDS = 200 };

/* Starts a column, whose SQL the caller appends, and returns its number. */
static int add_column(struct soql_selection *selection)
{
    if (selection->column_count > 0)
        g_string_append_c(selection->sql, ',');
    return selection->column_count++;
}

static void open_record(struct soql_selection *selection, struct soql_table *table,
                        struct soql_record *record)
{
    struct soql_compiler *compiler = selection->scope->compiler;
    GString *opening = g_string_sized_new(120);
    g_string_append(opening, "{\"attributes\":{\"type\":\"");
    g_string_append(opening, table->object->name);
    g_string_append(opening, "\",\"url\":\"/services/data/v");
    jw_append_integer(opening, compiler->caller->version);
    g_string_append(opening, ".0/sobjects/");
    g_string_append(opening, table->object->name);
    g_string_append_c(opening, '/');
    record->object = table->object;
    record->opening_length = opening->len;
    record->opening = soql_tree_keep(compiler->tree, g_string_free(opening, FALSE));
    record->id_column = add_column(selection);
    soql_write_column(selection->sql, table, "Id");
    table->record = record;
}

void soql_selection_begin(struct soql_selection *selection, struct soql_record *record, bool aggregated)
{
    if (!aggregated) {
        open_record(selection, &selection->scope->table, record);
        return;
    }
    record->opening = "{\"attributes\":{\"type\":\"AggregateResult\"}";
    record->opening_length = strlen(record->opening);
    selection->scope->table.record = record;
}

/* Returns NULL with an error if the record has that name already. Names never need escaping in JSON. */
static struct soql_output *add_output(struct soql_selection *selection, struct soql_record *record,
                                      const char *name, size_t at)
{
    struct soql_scope *scope = selection->scope;
    if (selection->column_count >= MAX_COLUMNS) {
        sf_refuse(scope->compiler->error, SF_QUERY_TOO_COMPLICATED);
        return NULL;
    }
    struct soql_output **tail = &record->outputs;
    for (; *tail; tail = &(*tail)->next) {
        if (g_ascii_strcasecmp((*tail)->name, name) == 0) {
            soql_refuse(scope, SF_INVALID_FIELD, at,
                        record->object ? "duplicate field selected: %s" : "duplicate alias: %s", name);
            return NULL;
        }
    }
    struct soql_output *output = *tail = soql_new(scope, struct soql_output);
    output->name = name;
    output->key_length = strlen(name) + strlen(",\"\":");
    char *key = soql_tree_allocate(scope->compiler->tree, output->key_length + 1);
    stpcpy(stpcpy(stpcpy(key, ",\""), name), "\":");
    output->key = key;
    return output;
}

/* A parent's record is nested where the first of its fields was selected. */
static struct soql_record *record_of(struct soql_selection *selection, struct soql_table *table, size_t at)
{
    if (table->has_typeof) {
        soql_refuse(selection->scope, SF_MALFORMED_QUERY, at,
                    "a relationship in TYPEOF cannot also be selected outside it");
        return NULL;
    }
    if (table->record)
        return table->record;
    struct soql_record *child = record_of(selection, table->child, at);
    struct soql_output *output = child ? add_output(selection, child, table->lookup->relationship, at) : NULL;
    if (!output)
        return NULL;
    output->type = SOQL_OUTPUT_PARENT;
    output->field = table->lookup;
    output->parent = soql_new(selection->scope, struct soql_record);
    open_record(selection, table, output->parent);
    return output->parent;
}

static void select_members(struct soql_selection *selection, const struct soql_operand *operand)
{
    for (size_t i = 0; i < operand->field->member_count; i++) {
        const struct field *member = operand->field->members[i];
        add_column(selection);
        if (soql_may_read(selection->scope->compiler, operand->table->object, member))
            soql_write_column(selection->sql, operand->table, member->name);
        else
            g_string_append(selection->sql, "NULL");
    }
}

static bool select_operand(struct soql_selection *selection, struct soql_record *record, const char *name,
                           const struct soql_operand *operand, size_t at)
{
    struct soql_output *output = record ? add_output(selection, record, name, at) : NULL;
    if (!output)
        return false;
    output->field = operand->field;
    output->function = operand->function;
    output->value_type = operand->type;
    output->column = selection->column_count;
    bool is_formattable = !soql_is_textual(operand->kind) && operand->kind != SOQL_BOOLEAN;
    if (!field_is_stored(operand->field) && operand->function == SOQL_PLAIN) {
        output->type = SOQL_OUTPUT_COMPOUND;
        select_members(selection, operand);
    } else if (record->object && operand->field == record->object->id) {
        output->column = record->id_column;
    } else if (operand->term && operand->term->is_formatted && is_formattable) {
        add_column(selection);
        soql_write_operand(g_string_append(selection->sql, "soql_format("), operand);
        g_string_append_printf(selection->sql, ",%d,%d)", operand->type,
                               operand->type == FIELD_INTEGER ? 0 : operand->field->scale);
        output->value_type = FIELD_TEXT;
    } else {
        add_column(selection);
        soql_write_operand(selection->sql, operand);
    }
    return true;
}

static bool lists_few_ids(const struct soql_condition *condition)
{
    if (condition->op == SOQL_AND || condition->op == SOQL_OR) {
        for (const struct soql_condition *operand = condition->operands; operand; operand = operand->next)
            if (lists_few_ids(operand) == (condition->op == SOQL_AND))
                return condition->op == SOQL_AND;
        return condition->op == SOQL_OR;
    }
    int count = 0;
    for (const struct soql_literal *literal = condition->literals; literal; literal = literal->next)
        count++;
    bool lists_few = (condition->op == SOQL_EQUAL || condition->op == SOQL_IN) && count > 0 &&
                     count <= MAX_ROWS_WITH_ALL_FIELDS;
    return lists_few && condition->term.function == SOQL_PLAIN &&
           g_ascii_strcasecmp(condition->term.path, "Id") == 0;
}

static bool is_bounded(const struct soql_select *select)
{
    bool has_low_limit = select->limit >= 0 && select->limit <= MAX_ROWS_WITH_ALL_FIELDS;
    return has_low_limit || (select->where && lists_few_ids(select->where));
}

static bool select_field_set(struct soql_selection *selection, const struct soql_term *term)
{
    struct soql_scope *scope = selection->scope;
    struct soql_table *table = &scope->table;
    bool all = g_ascii_strcasecmp(term->path, "ALL") == 0;
    bool custom = all || g_ascii_strcasecmp(term->path, "CUSTOM") == 0;
    bool standard = all || g_ascii_strcasecmp(term->path, "STANDARD") == 0;
    if ((!custom && !standard) || !table->record->object)
        return soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "unexpected token: '%s'", term->path);
    if (custom && !is_bounded(scope->select))
        return sf_fail(scope->compiler->error, SF_MALFORMED_QUERY,
                       "The SOQL FIELDS function must have a LIMIT of at most %d", MAX_ROWS_WITH_ALL_FIELDS);
    for (size_t i = 0; i < table->object->field_count; i++) {
        const struct field *field = table->object->fields[i];
        struct soql_operand operand = soql_operand_of(table, field);
        if ((field->flags & FIELD_CUSTOM ? custom : standard) &&
            soql_may_read(scope->compiler, table->object, field) &&
            !select_operand(selection, table->record, field->name, &operand, term->at))
            return false;
    }
    return true;
}

static bool select_aggregated(struct soql_selection *selection, const struct soql_item *item,
                              const struct soql_operand *operand, bool computed)
{
    struct soql_scope *scope = selection->scope;
    if (!soql_require_grouped(scope, &item->term, operand))
        return false;
    const char *name = item->alias ? item->alias : operand->field->name;
    if (computed && !item->alias)
        name =
            soql_tree_keep(scope->compiler->tree, g_strdup_printf("expr%d", selection->expression_count++));
    return select_operand(selection, scope->table.record, name, operand, item->term.at);
}

bool soql_select_term(struct soql_selection *selection, const struct soql_item *item)
{
    struct soql_scope *scope = selection->scope;
    const struct soql_term *term = &item->term;
    struct soql_operand operand = {0};
    if (term->function == SOQL_FIELDS)
        return select_field_set(selection, term);
    if (!soql_resolve(scope, term, &operand))
        return false;
    bool computed = soql_needs_groups(term->function);
    if (computed || !scope->table.record->object)
        return select_aggregated(selection, item, &operand, computed);
    if (item->alias && term->function == SOQL_PLAIN && !term->is_formatted)
        return soql_refuse(scope, SF_MALFORMED_QUERY, term->at,
                           "only aggregate expressions use field aliasing");
    return select_operand(selection, record_of(selection, operand.table, term->at),
                          item->alias ? item->alias : operand.field->name, &operand, term->at);
}

bool soql_select_children(struct soql_selection *selection, const struct soql_item *item,
                          const struct field *lookup, struct soql_plan *children)
{
    struct soql_output *output =
        add_output(selection, selection->scope->table.record, lookup->child_relationship, item->term.at);
    if (!output)
        return false;
    output->type = SOQL_OUTPUT_CHILDREN;
    output->field = lookup;
    output->children = children;
    return true;
}

static struct soql_term term_under(struct soql_scope *scope, const struct soql_term *relationship,
                                   const char *path)
{
    return (struct soql_term){
        .path = soql_tree_keep(scope->compiler->tree, g_strconcat(relationship->path, ".", path, NULL)),
        .at = relationship->at};
}

struct soql_output *soql_select_typeof(struct soql_selection *selection, const struct soql_item *item)
{
    struct soql_scope *scope = selection->scope;
    struct soql_term id = term_under(scope, &item->term, "Id");
    struct soql_operand operand = {0};
    if (!soql_resolve(scope, &id, &operand))
        return NULL;
    struct soql_table *table = operand.table;
    if (!scope->table.record->object || !table->lookup || !field_is_polymorphic(table->lookup) ||
        table->record) {
        soql_refuse(scope, SF_MALFORMED_QUERY, id.at,
                    "TYPEOF takes a polymorphic relationship that is not selected elsewhere, in a query "
                    "without aggregates");
        return NULL;
    }
    if (!record_of(selection, table, id.at))
        return NULL;
    struct soql_output *output = table->child->record->outputs;
    while (output->parent != table->record)
        output = output->next;
    const struct soql_select *last = item->branches;
    while (last->next)
        last = last->next;
    output->has_else = !last->object;
    for (const struct soql_item *field = output->has_else ? last->items : NULL; field; field = field->next)
        if (!soql_select_term(
                selection, &(struct soql_item){.term = term_under(scope, &item->term,
                                                                  field->term.path ? field->term.path : "")}))
            return NULL;
    table->has_typeof = true;
    return output;
}
