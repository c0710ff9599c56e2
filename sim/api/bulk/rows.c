#include "sim/api/bulk/rows.h"

#include "base/json_text.h"
#include "base/xml_stream.h"
#include "sim/api/rest/resources.h"

/* An empty cell leaves its field as it is, and this empties it. */
#define NULL_CELL BULK_NULL

/* What a column of CSV sets: a field, or a lookup by a key of its parent, as in `Account.Ext__c`. */
struct bulk_column {
    const struct field *field;
    const struct object *parent;
    const struct field *parent_key;
};

static bool read_column(const struct rows *rows, const char *heading, struct bulk_column *column,
                        GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(heading));
    char *dot = strchr(name, '.');
    if (dot) {
        *dot = '\0';
        column->parent = records_parent(rows->caller.org->records, rows->object, name, &column->field);
        column->parent_key = column->parent ? object_field(column->parent, dot + 1) : NULL;
    } else {
        column->field = object_field(rows->object, name);
    }
    bool exists = column->field && rest_can_read(&rows->caller, rows->object, column->field) &&
                  (!dot || column->parent_key);
    if (!exists)
        return sf_fail(error, SF_INVALIDBATCH, "Field name not found : %s", heading);
    return !dot || column->parent_key->flags & FIELD_ID_LOOKUP ||
           sf_fail(error, SF_INVALIDBATCH,
                   "Field name provided, %s is not an External ID or indexed field for %s",
                   column->parent_key->name, column->parent->name);
}

static bool read_header(struct rows *rows, GError **error)
{
    guint count = rows->csv.cells->len;
    rows->columns = g_array_set_size(g_array_new(false, true, sizeof(struct bulk_column)), count);
    struct bulk_column *columns = (struct bulk_column *)rows->columns->data;
    for (guint i = 0; i < count; i++) {
        if (!read_column(rows, csv_cell(&rows->csv, i)->text, &columns[i], error))
            return false;
        for (guint earlier = 0; earlier < i; earlier++)
            if (columns[earlier].field == columns[i].field &&
                columns[earlier].parent_key == columns[i].parent_key)
                return sf_fail(error, SF_INVALIDBATCH, "Duplicate field name : %s",
                               csv_cell(&rows->csv, i)->text);
    }
    bool deletes = rows->job->operation == BULK_DELETE || rows->job->operation == BULK_HARD_DELETE;
    bool has_only_ids = count == 0 || (count == 1 && columns[0].field == rows->object->id);
    return !deletes || has_only_ids ||
           sf_fail(error, SF_INVALIDBATCH, "The '%s' batch must contain only ids",
                   bulk_operations[rows->job->operation]);
}

static void start_csv(struct rows *rows, const char *text)
{
    csv_clear(&rows->csv);
    csv_init(&rows->csv, "batch", text, rows->job->delimiter);
    rows->csv.is_strict = true;
}

/* A first reading counts the rows and finds any broken one, so that a batch fails before it has written. */
static bool open_csv(struct rows *rows, const GString *request, GError **error)
{
    const struct job *job = rows->job;
    const char *end = csv_row_end(request->str, request->str + request->len);
    bool has_line_end = end > request->str && end[-1] == '\n';
    bool has_crlf = has_line_end && end - request->str > 1 && end[-2] == '\r';
    if (!job->is_classic && has_line_end && has_crlf != job->uses_crlf)
        return sf_fail(error, SF_CLIENTINPUTERROR,
                       "LineEnding is invalid on user data. Current LineEnding setting is %s",
                       job->uses_crlf ? "CRLF" : "LF");
    g_autoptr(GError) cause = NULL;
    start_csv(rows, request->str);
    if (csv_next(&rows->csv, &cause) && !read_header(rows, error))
        return false;
    while (!cause && csv_next(&rows->csv, &cause) && rows->csv.cells->len > 0)
        rows->count++;
    if (cause)
        return sf_fail(error, SF_INVALIDBATCH, "Failed to parse CSV. %s", cause->message);
    start_csv(rows, request->str);
    return csv_next(&rows->csv, error);
}

static json_t *json_of_sobject(xmlNode *sobject)
{
    json_t *record = json_object();
    for (xmlNode *field = xmlFirstElementChild(sobject); field; field = xmlNextElementSibling(field)) {
        xmlNode *parent = xmlFirstElementChild(field);
        const char *name = (const char *)field->name;
        g_autofree char *text = xml_element_text(field);
        if (parent)
            json_object_set_new(record, name, json_of_sobject(parent));
        else if (xml_is_nil(field))
            json_object_set_new(record, name, json_null());
        else if (*text && !g_str_equal(name, "type"))
            json_object_set_new(record, name, json_string(text));
    }
    return record;
}

static bool open_xml(struct rows *rows, const GString *request, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const char *start = request->str + strspn(request->str, " \t\r\n");
    g_autoptr(xmlDoc) document = xml_read_tree(start, strlen(start), (struct xml_options){0}, &cause);
    if (!document)
        return sf_fail(error, SF_INVALIDBATCH, "Failed to parse XML. %s", cause->message);
    rows->list = json_array();
    for (xmlNode *each = xmlFirstElementChild(xmlDocGetRootElement(document)); each;
         each = xmlNextElementSibling(each))
        json_array_append_new(rows->list, json_of_sobject(each));
    rows->count = json_array_size(rows->list);
    return true;
}

static bool open_json(struct rows *rows, const GString *request, GError **error)
{
    json_error_t why;
    rows->list = json_read(request->str, request->len, JSON_MAX_VALUES, 0, &why);
    rows->count = json_array_size(rows->list);
    g_autofree char *cause =
        rows->list ? g_strdup("An array of records was expected") : g_utf8_make_valid(why.text, -1);
    return json_is_array(rows->list) || sf_fail(error, SF_INVALIDBATCH, "Failed to parse JSON. %s", cause);
}

bool rows_open(struct rows *rows, const struct job *job, const GString *request, GError **error)
{
    static bool (*const openers[])(struct rows *, const GString *, GError **) = {
        [BULK_CSV] = open_csv, [BULK_JSON] = open_json, [BULK_XML] = open_xml};
    rows->job = job;
    rows->caller = (struct api_request){.org = job->bulk->org, .user = job->user, .version = job->version};
    rows->object = rest_need_object(&rows->caller, job->object, NULL);
    if (!rows->object || (job->key && !object_field(rows->object, job->key)))
        return sf_fail(error, SF_INVALIDBATCH, "Unable to find %s", rows->object ? job->key : job->object);
    if (!g_utf8_validate_len(request->str, request->len, NULL))
        return sf_fail(error, SF_INVALIDBATCH, "The data is not valid UTF-8");
    if (!openers[job->format](rows, request, error))
        return false;
    return rows->count <= BULK_BATCH_RECORDS ||
           sf_fail(error, SF_INVALIDBATCH, "Records limit of %d exceeded", BULK_BATCH_RECORDS);
}

void rows_clear(struct rows *rows)
{
    csv_clear(&rows->csv);
    json_decref(rows->list);
    g_clear_pointer(&rows->columns, g_array_unref);
}

static bool parse_cell(struct record *record, const struct field *field, const char *text, guint index,
                       GError **error)
{
    if (record_parse(record, field, strcmp(text, NULL_CELL) == 0 ? NULL : text, error))
        return true;
    if (g_error_matches(*error, SF_ERROR, SF_JSON_PARSER_ERROR)) {
        g_clear_error(error);
        sf_fail(error, SF_INVALID_FIELD,
                "Failed to deserialize field at col %u. Due to, '%s' is not a valid value for the type %s",
                index, text, field_types[field->type].soap_type);
        sf_blame(error, field->name);
    }
    return false;
}

static bool read_cell(const struct rows *rows, struct record *record, guint index, GError **error)
{
    const struct bulk_column *column = &g_array_index(rows->columns, struct bulk_column, index);
    const char *text = csv_cell(&rows->csv, index)->text;
    if (!*text)
        return true;
    if (!rest_check_field(&rows->caller, rows->object, column->field, error))
        return false;
    if (!column->parent)
        return parse_cell(record, column->field, text, index, error);
    g_autoptr(Record) parent = record_new(column->parent);
    return parse_cell(parent, column->parent_key, text, index, error) &&
           records_link(rows->caller.org->records, record, column->field, parent, column->parent_key, error);
}

struct record *rows_take(struct rows *rows, GError **error)
{
    g_assert(rows->taken < rows->count);
    size_t index = rows->taken++;
    if (!rows->columns)
        return rest_read_record(&rows->caller, rows->object, json_array_get(rows->list, index), error);
    csv_next(&rows->csv, NULL);
    if (rows->csv.cells->len != rows->columns->len) {
        sf_fail(error, SF_INVALID_FIELD, "The row has %u values, but the header has %u", rows->csv.cells->len,
                rows->columns->len);
        return NULL;
    }
    g_autoptr(Record) record = record_new(rows->object);
    for (guint i = 0; i < rows->columns->len; i++)
        if (!read_cell(rows, record, i, error))
            return NULL;
    return g_steal_pointer(&record);
}
