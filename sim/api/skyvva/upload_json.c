/* Reads an upload from JSON: an array of roots, or the roots under the object's name at any depth of
 * wrappers. Children are under their object's name, as an array or as one record. */
#include "base/json_text.h"
#include "sim/api/skyvva/upload.h"

#include "base/jw.h"
#include "sim/errors.h"

static bool read_records(struct upload *upload, const struct mapping *level, json_t *records, GError **error);

static void read_field(struct upload *upload, const char *name, const json_t *value)
{
    if (json_is_object(value) || json_is_array(value)) {
        upload_mark(upload, MARK_STRUCTURE, name, "");
    } else if (json_is_string(value) || json_is_null(value)) {
        upload_mark(upload, MARK_FIELD, name, json_is_null(value) ? "" : json_string_value(value));
    } else {
        g_autofree char *text = jw_dump(value);
        upload_mark(upload, MARK_FIELD, name, text);
    }
}

static bool read_record(struct upload *upload, const struct mapping *level, json_t *fields, GError **error)
{
    if (!json_is_object(fields))
        return sf_fail(error, SF_JSON_PARSER_ERROR, "Each %s must be a JSON object", level->object->name);
    upload_open(upload, level);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (fields, name, value) {
        const struct mapping *child = mapping_child(level, name);
        if (child && !read_records(upload, child, value, error))
            return false;
        if (!child && !g_str_equal(name, "attributes"))
            read_field(upload, name, value);
    }
    upload_mark(upload, MARK_CLOSE, "", "");
    return true;
}

static bool read_records(struct upload *upload, const struct mapping *level, json_t *records, GError **error)
{
    if (!json_is_array(records))
        return json_is_null(records) || read_record(upload, level, records, error);
    for (size_t i = 0; i < json_array_size(records); i++)
        if (!read_record(upload, level, json_array_get(records, i), error))
            return false;
    return true;
}

static bool holds_roots(const struct object *object, const char *name, const json_t *value)
{
    return g_ascii_strcasecmp(name, object->name) == 0 ||
           (json_is_array(value) && g_ascii_strcasecmp(name, object->plural_label) == 0);
}

static bool read_wrapper(struct upload *upload, const struct mapping *root, json_t *wrapper, GError **error)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (wrapper, name, value) {
        if (!(holds_roots(root->object, name, value) ? read_records : read_wrapper)(upload, root, value,
                                                                                    error))
            return false;
    }
    return true;
}

bool upload_read_json(struct upload *upload, const struct mapping *root, const char *body, size_t length,
                      GError **error)
{
    size_t mark = g_str_has_prefix(body, "\xEF\xBB\xBF") ? 3 : 0;
    json_error_t problem;
    g_autoptr(json_t) json =
        json_read(body + mark, length - mark, JSON_MAX_VALUES, JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        return sf_fail(error, SF_JSON_PARSER_ERROR, "Invalid JSON at line %d, column %d: %s", problem.line,
                       problem.column, problem.text);
    return (json_is_array(json) ? read_records : read_wrapper)(upload, root, json, error);
}
