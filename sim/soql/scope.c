#include "sim/soql/scope.h"

#include "base/jw.h"
#include "sim/auth/auth.h"
#include "sim/records/records.h"
#include "sim/soql/functions.h"

enum { MAX_PATH_DEPTH = 5 };

#define KIND(name) (1U << SOQL_##name)
#define ANY_KIND (~0U)
#define ORDERED_KINDS (~(KIND(BOOLEAN) | KIND(MULTI_PICKLIST)))
#define DATE_KINDS (KIND(DATE) | KIND(DATETIME))
#define DATE_PART(format) "CAST(strftime('" format "',", "/1000.0,'unixepoch') AS INTEGER)"

/* The SQL that goes round a column. A `type` of FIELD_ID stands for the column's own. */
static const struct sql_function {
    const char *before, *after;
    unsigned kinds;
    enum field_type type;
} functions[] = {
    [SOQL_PLAIN] = {"", "", ANY_KIND},
    [SOQL_COUNT] = {"count(", ")", ANY_KIND, FIELD_INTEGER},
    [SOQL_COUNT_DISTINCT] = {"count(DISTINCT ", ")", ANY_KIND, FIELD_INTEGER},
    [SOQL_SUM] = {"soql_sum(", ")", KIND(NUMBER)},
    [SOQL_AVG] = {"soql_avg(", ")", KIND(NUMBER), FIELD_NUMBER},
    [SOQL_MIN] = {"min(", ")", ORDERED_KINDS},
    [SOQL_MAX] = {"max(", ")", ORDERED_KINDS},
    [SOQL_FIELDS] = {"", "", 0},
    [SOQL_TO_LABEL] = {"", "", KIND(TEXT) | KIND(MULTI_PICKLIST)},
    [SOQL_CONVERT_CURRENCY] = {"", "", KIND(NUMBER)},
    [SOQL_DISTANCE] = {"", "", ANY_KIND, FIELD_NUMBER},
    [SOQL_GROUPING] = {"", "", ANY_KIND, FIELD_INTEGER},
    [SOQL_FISCAL_YEAR] = {DATE_PART("%Y"), DATE_KINDS, FIELD_INTEGER},
    [SOQL_FISCAL_QUARTER] = {"((2+" DATE_PART("%m") ")/3)", DATE_KINDS, FIELD_INTEGER},
    [SOQL_FISCAL_MONTH] = {DATE_PART("%m"), DATE_KINDS, FIELD_INTEGER},
    [SOQL_WEEK_IN_MONTH] = {"((6+" DATE_PART("%d") ")/7)", DATE_KINDS, FIELD_INTEGER},
    [SOQL_WEEK_IN_YEAR] = {"((6+" DATE_PART("%j") ")/7)", DATE_KINDS, FIELD_INTEGER},
    [SOQL_CALENDAR_YEAR] = {DATE_PART("%Y"), DATE_KINDS, FIELD_INTEGER},
    [SOQL_CALENDAR_QUARTER] = {"((2+" DATE_PART("%m") ")/3)", DATE_KINDS, FIELD_INTEGER},
    [SOQL_CALENDAR_MONTH] = {DATE_PART("%m"), DATE_KINDS, FIELD_INTEGER},
    [SOQL_DAY_IN_MONTH] = {DATE_PART("%d"), DATE_KINDS, FIELD_INTEGER},
    [SOQL_DAY_IN_WEEK] = {"(1+" DATE_PART("%w") ")", DATE_KINDS, FIELD_INTEGER},
    [SOQL_DAY_IN_YEAR] = {DATE_PART("%j"), DATE_KINDS, FIELD_INTEGER},
    [SOQL_DAY_ONLY] = {"(1000*strftime('%s',", "/1000.0,'unixepoch','start of day'))", KIND(DATETIME),
                       FIELD_DATE},
    [SOQL_HOUR_IN_DAY] = {DATE_PART("%H"), KIND(DATETIME), FIELD_INTEGER},
};

/* What a user may not read does not exist for that user: the errors are those of an unknown name. */
bool soql_may_read(const struct soql_compiler *compiler, const struct object *object,
                   const struct field *field)
{
    const struct auth_user *user = compiler->caller->user;
    if (!user || !user->restrictions)
        return true;
    return auth_can(user, object->name, AUTH_READ) &&
           (!field || auth_can_field(user, object->name, field->name, AUTH_READ));
}

const struct object *soql_find_object(struct soql_compiler *compiler, const struct soql_select *select)
{
    const struct object *object = meta_object(compiler->meta, select->object);
    if (object && soql_may_read(compiler, object, NULL))
        return object;
    soql_fail_no_object(compiler->error, compiler->tree->text, select->object_at, select->object);
    return NULL;
}

void soql_need(struct soql_compiler *compiler, const struct object *object, const struct field *field)
{
    struct soql_need *need = soql_tree_allocate(compiler->tree, sizeof *need);
    *need = (struct soql_need){.next = compiler->needs, .object = object, .field = field};
    compiler->needs = need;
}

static struct soql_table table_of(struct soql_compiler *compiler, const struct object *object)
{
    soql_need(compiler, object, NULL);
    const struct auth_user *user = compiler->caller->user;
    return (struct soql_table){
        .object = object, .number = compiler->table_count++, .reader_id = user ? user->id : ""};
}

struct soql_scope soql_scope_of(struct soql_compiler *compiler, const struct soql_select *select,
                                const struct object *object, GArray *parameters)
{
    return (struct soql_scope){.compiler = compiler,
                               .select = select,
                               .table = table_of(compiler, object),
                               .parameters = parameters};
}

/* Returns NULL if `child` has no such relationship. */
static struct soql_table *join(struct soql_scope *scope, struct soql_table *child, const char *relationship)
{
    struct soql_compiler *compiler = scope->compiler;
    const struct field *lookup = object_relationship(child->object, relationship);
    const struct object *parent = lookup ? meta_parent(compiler->meta, lookup) : NULL;
    if (!parent || !soql_may_read(compiler, child->object, lookup) || !soql_may_read(compiler, parent, NULL))
        return NULL;
    struct soql_table **place = &scope->table.next;
    while (*place && ((*place)->child != child || (*place)->lookup != lookup))
        place = &(*place)->next;
    if (!*place) {
        *place = soql_new(scope, struct soql_table);
        **place = table_of(compiler, parent);
        soql_need(compiler, parent, parent->id);
        (*place)->child = child;
        (*place)->lookup = lookup;
    }
    return *place;
}

/* Whether `path` has several segments, of which the first is `name`, which may be NULL. */
static bool starts_at(const char *path, const char *name)
{
    return name && g_ascii_strncasecmp(name, path, strlen(name)) == 0 && path[strlen(name)] == '.';
}

/* A new path from the scope's own object, without its name or any alias. An alias can be made of earlier
 * ones. */
static char *plain_path(const struct soql_scope *scope, const char *written)
{
    GString *path = g_string_new(written);
    for (const struct soql_item *parent = scope->select->parents; parent; parent = parent->next)
        if (starts_at(path->str, parent->alias))
            g_string_prepend(g_string_erase(path, 0, (gssize)strlen(parent->alias)), parent->term.path);
    if (starts_at(path->str, scope->select->alias) || starts_at(path->str, scope->table.object->name))
        g_string_erase(path, 0, (gssize)strcspn(path->str, ".") + 1);
    return g_string_free(path, false);
}

struct soql_operand soql_operand_of(struct soql_table *table, const struct field *field)
{
    return (struct soql_operand){
        .table = table, .field = field, .type = field->type, .kind = soql_kind_of(field)};
}

/* Returns the field at the end of the path and moves `table` to its table; or NULL with an error. */
static const struct field *follow_path(struct soql_scope *scope, const struct soql_term *term,
                                       struct soql_table **table)
{
    const struct soql_compiler *compiler = scope->compiler;
    g_autofree char *path = plain_path(scope, term->path);
    const char *name = path;
    for (int depth = 1; strchr(name, '.'); depth++) {
        g_autofree char *relationship = g_strndup(name, strcspn(name, "."));
        if (depth > MAX_PATH_DEPTH) {
            soql_refuse(
                scope, SF_MALFORMED_QUERY, term->at,
                "cannot query foreign key relationships more than 5 levels away from the root SObject");
            return NULL;
        }
        *table = join(scope, *table, relationship);
        if (!*table) {
            soql_fail_no_relationship(compiler->error, compiler->tree->text, term->at, relationship,
                                      "field path");
            return NULL;
        }
        name += strlen(relationship) + 1;
    }
    const struct object *object = (*table)->object;
    const struct field *field = object_field(object, name);
    if (field && soql_may_read(compiler, object, field))
        return field;
    soql_fail_no_column(compiler->error, compiler->tree->text, term->at, name, object->name);
    return NULL;
}

bool soql_check_parents(struct soql_scope *scope)
{
    for (const struct soql_item *parent = scope->select->parents; parent; parent = parent->next) {
        g_autofree char *id = g_strconcat(parent->term.path, ".Id", NULL);
        struct soql_table *table = &scope->table;
        if (!follow_path(scope, &(struct soql_term){.path = id, .at = parent->term.at}, &table))
            return false;
    }
    return true;
}

static bool is_comparable(const struct field *field)
{
    return field_is_stored(field) && field->type != FIELD_LONG_TEXT && field->type != FIELD_RICH_TEXT &&
           field->type != FIELD_BLOB;
}

static bool suits_function(const struct soql_term *term, const struct soql_operand *operand)
{
    if (term->function == SOQL_DISTANCE)
        return compound_member(operand->field, "Latitude") != NULL;
    return is_comparable(operand->field) && (term->is_local ? KIND(DATETIME) : ANY_KIND) &
                                                functions[term->function].kinds & (1U << operand->kind);
}

static bool resolve_term(struct soql_scope *scope, const struct soql_term *term, struct soql_operand *operand)
{
    if (!term->path) {
        soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "COUNT() must be the only element selected");
        return false;
    }
    struct soql_table *table = &scope->table;
    const struct field *field = follow_path(scope, term, &table);
    if (!field)
        return false;
    *operand = soql_operand_of(table, field);
    const struct auth_user *user = scope->compiler->caller->user;
    operand->term = term;
    operand->time_zone = user && user->time_zone ? user->time_zone : "UTC";
    if (term->function == SOQL_PLAIN)
        return true;
    const struct sql_function *function = &functions[term->function];
    if (!suits_function(term, operand)) {
        g_autofree char *name = g_ascii_strup(soql_function_name(term->function), -1);
        return soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "field %s does not support %s %s",
                           operand->field->name,
                           soql_is_aggregate(term->function) ? "aggregate operator" : "the function", name);
    }
    operand->function = term->function;
    if (function->type != FIELD_ID) {
        operand->type = function->type;
        operand->kind = function->type == FIELD_DATE ? SOQL_DATE : SOQL_NUMBER;
    }
    return true;
}

static enum soql_function computation(enum soql_function function)
{
    return function == SOQL_TO_LABEL || function == SOQL_GROUPING ? SOQL_PLAIN : function;
}

/* The bit of the term of GROUP BY that the operand repeats, or 0. Those terms have been resolved before. */
static unsigned group_bit(struct soql_scope *scope, const struct soql_operand *operand)
{
    unsigned bit = 1;
    for (const struct soql_item *item = scope->select->group_by; item;
         item = item->next, bit = MAX(bit << 1, bit)) {
        struct soql_operand grouped = {0};
        bool is_same_field = resolve_term(scope, &item->term, &grouped) && grouped.table == operand->table &&
                             grouped.field == operand->field;
        if (is_same_field && computation(grouped.function) == computation(operand->function) &&
            item->term.is_local == operand->term->is_local)
            return bit;
    }
    return 0;
}

bool soql_resolve(struct soql_scope *scope, const struct soql_term *term, struct soql_operand *operand)
{
    if (!resolve_term(scope, term, operand))
        return false;
    if (term->function == SOQL_GROUPING && !scope->select->subtotals)
        return soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "GROUPING needs GROUP BY ROLLUP or CUBE");
    operand->is_rolled_up = scope->rolled_up && scope->rolled_up & group_bit(scope, operand);
    return true;
}

bool soql_resolve_comparable(struct soql_scope *scope, const struct soql_term *term, const char *verb,
                             struct soql_operand *operand)
{
    if (!soql_resolve(scope, term, operand))
        return false;
    return is_comparable(operand->field) || term->function == SOQL_DISTANCE ||
           soql_refuse(scope, SF_INVALID_FIELD, term->at, "field '%s' can not be %s in a query call",
                       operand->field->name, verb);
}

bool soql_require_grouped(struct soql_scope *scope, const struct soql_term *term,
                          const struct soql_operand *operand)
{
    return soql_is_aggregate(operand->function) || group_bit(scope, operand) ||
           soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "Field must be grouped or aggregated: %s",
                       operand->field->name);
}

void soql_want_index(const struct soql_scope *scope, const struct soql_operand *operand)
{
    if (operand->function != SOQL_PLAIN || operand->kind == SOQL_BOOLEAN)
        return;
    soql_need(scope->compiler, operand->table->object, operand->field);
    for (const struct soql_table *table = operand->table; table->child; table = table->child)
        soql_need(scope->compiler, table->child->object, table->lookup);
}

void soql_write_table(GString *sql, const struct soql_table *table)
{
    g_string_append_c(sql, 't');
    jw_append_integer(sql, table->number);
}

static void write_quoted(GString *sql, char before, const char *name)
{
    g_string_append_c(sql, before);
    g_string_append_c(sql, '"');
    jw_append(sql, name, strlen(name));
    g_string_append_c(sql, '"');
}

/* The parent of a polymorphic lookup is no table, and a formula field is no column: the store works both out.
 */
/* NOLINTNEXTLINE(misc-no-recursion): a path has at most five steps. */
void soql_write_column(GString *sql, const struct soql_table *table, const char *name)
{
    const struct field *field = object_field(table->object, name);
    bool is_polymorphic = table->object == meta_name_object();
    bool is_worked_out = field && (field->formula || field->type == FIELD_BLOB);
    if (!is_polymorphic && !is_worked_out) {
        soql_write_table(sql, table);
        write_quoted(sql, '.', name);
        return;
    }
    g_string_append(sql, is_polymorphic ? RECORDS_NAME_FIELD_OF "(" : RECORDS_FIELD_OF "(");
    soql_write_column(sql, is_polymorphic ? table->child : table,
                      is_polymorphic ? table->lookup->name : "Id");
    g_string_append_printf(sql, ",'%s','%s')%s", name, table->reader_id,
                           soql_kind_of(field) == SOQL_TEXT ? " COLLATE " RECORDS_COLLATION : "");
}

/* For names from the org's definition, which are not the query's words. */
static void write_text(GString *sql, const char *text)
{
    char *quoted = sqlite3_mprintf("%Q", text);
    g_string_append(sql, quoted);
    sqlite3_free(quoted);
}

static bool has_own_order(const struct soql_operand *operand)
{
    return operand->field->type == FIELD_PICKLIST && operand->field->values && operand->field->values[0];
}

/* A picklist's value behind its place in the list, in four digits. Values that are not listed come last. */
static void write_ranked(GString *sql, const struct soql_operand *operand)
{
    g_string_append(sql, "(CASE ");
    soql_write_column(sql, operand->table, operand->field->name);
    for (int rank = 0; operand->field->values[rank] && rank < 9999; rank++) {
        write_text(g_string_append(sql, " WHEN "), operand->field->values[rank]);
        g_string_append_printf(sql, " THEN '%04d'", rank);
    }
    g_string_append(sql, " ELSE '9999' END||");
    soql_write_column(sql, operand->table, operand->field->name);
    g_string_append(sql, ") COLLATE " RECORDS_COLLATION);
}

static void write_label(GString *sql, const struct soql_operand *operand)
{
    g_autofree char *pairs = g_strjoinv(SOQL_LABEL_BREAK, (char **)operand->field->value_labels);
    soql_write_column(g_string_append(sql, "soql_label("), operand->table, operand->field->name);
    g_string_append_printf(sql, ",%d,", operand->field->type == FIELD_MULTI_PICKLIST);
    write_text(sql, pairs);
    g_string_append(sql, ") COLLATE " RECORDS_COLLATION);
}

static void write_distance(GString *sql, const struct soql_operand *operand)
{
    const struct soql_term *term = operand->term;
    g_string_append_printf(sql, "(%.3f*soql_angle(%.9f,%.9f,", term->earth_radius, term->latitude,
                           term->longitude);
    soql_write_column(sql, operand->table, compound_member(operand->field, "Latitude")->name);
    soql_write_column(g_string_append_c(sql, ','), operand->table,
                      compound_member(operand->field, "Longitude")->name);
    g_string_append(sql, "))");
}

static void write_call(GString *sql, const struct soql_operand *operand)
{
    /* The checkbox of a missing parent is false. */
    bool outer_checkbox = operand->kind == SOQL_BOOLEAN && operand->table->child;
    bool is_formatted_time = operand->term && operand->term->is_formatted && operand->type == FIELD_DATE_TIME;
    bool is_local = is_formatted_time || (operand->term && operand->term->is_local);
    const struct sql_function *function = &functions[operand->function];
    g_string_append(sql, outer_checkbox ? "ifnull(" : function->before);
    soql_write_column(g_string_append(sql, is_local ? "soql_local(" : ""), operand->table,
                      operand->field->name);
    if (is_local) {
        write_text(g_string_append_c(sql, ','), operand->time_zone);
        g_string_append_c(sql, ')');
    }
    g_string_append(sql, outer_checkbox ? ",0)" : function->after);
}

void soql_write_operand(GString *sql, const struct soql_operand *operand)
{
    bool is_extreme = operand->function == SOQL_MIN || operand->function == SOQL_MAX;
    if (operand->function == SOQL_GROUPING) {
        g_string_append(sql,
                        operand->is_rolled_up ? "(0+1)" : "(0+0)"); /* a bare number would name a column */
    } else if (operand->is_rolled_up) {
        g_string_append(sql, "NULL");
    } else if (operand->function == SOQL_DISTANCE) {
        write_distance(sql, operand);
    } else if (operand->function == SOQL_TO_LABEL && operand->field->value_labels) {
        write_label(sql, operand);
    } else if (is_extreme && has_own_order(operand)) {
        write_ranked(g_string_append(g_string_append(sql, "substr("), functions[operand->function].before),
                     operand);
        g_string_append(sql, "),5)");
    } else {
        write_call(sql, operand);
    }
    if (soql_is_aggregate(operand->function) && operand->kind == SOQL_TEXT)
        g_string_append(sql, " COLLATE " RECORDS_COLLATION);
}

void soql_write_sort_key(GString *sql, const struct soql_operand *operand)
{
    if (has_own_order(operand) && computation(operand->function) == SOQL_PLAIN &&
        operand->kind == SOQL_TEXT && !operand->is_rolled_up)
        write_ranked(sql, operand);
    else
        soql_write_operand(sql, operand);
}

void soql_write_parameter(struct soql_scope *scope, GString *sql, struct value value)
{
    g_string_append_c(sql, '?');
    g_array_append_val(scope->parameters, value);
}

static void write_source(GString *sql, const char *keyword, const struct soql_table *table)
{
    g_string_append(sql, keyword);
    write_quoted(sql, ' ', table->object->name);
    soql_write_table(sql, table);
}

static void write_visibility(const struct soql_scope *scope, GString *sql, const struct soql_table *table)
{
    if (scope->compiler->caller->with_deleted) {
        g_string_append_c(sql, '1');
        return;
    }
    soql_write_column(sql, table, "IsDeleted");
    g_string_append(sql, "=0");
}

void soql_write_from(const struct soql_scope *scope, GString *sql)
{
    write_source(sql, " FROM", &scope->table);
    for (const struct soql_table *parent = scope->table.next; parent; parent = parent->next) {
        if (parent->object == meta_name_object())
            continue;
        write_source(sql, " LEFT JOIN", parent);
        g_string_append(sql, " ON ");
        soql_write_column(sql, parent, "Id");
        g_string_append_c(sql, '=');
        soql_write_column(sql, parent->child, parent->lookup->name);
        g_string_append(sql, " AND ");
        write_visibility(scope, sql, parent);
    }
    g_string_append(sql, " WHERE ");
    write_visibility(scope, sql, &scope->table);
}
