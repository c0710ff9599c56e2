/* Reads an upload from JSON: the roots that upload_roots_each() finds.
 * Children are under their object's name, as an array or as one record. */
#include "base/json_text.h"
#include "sim/api/skyvva/upload.h"

#include "base/jw.h"
#include "sim/errors.h"
#include "wire/upload_roots.h"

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

struct json_upload {
    struct upload *upload;
    const struct mapping *root;
    GError *refusal; /* the first */
};

static void read_root(json_t *root, const char *text, size_t length, void *data)
{
    struct json_upload *reading = data;
    if (!reading->refusal)
        read_record(reading->upload, reading->root, root, &reading->refusal);
}

bool upload_read_json(struct upload *upload, const struct mapping *root, const char *body, size_t length,
                      GError **error)
{
    size_t mark = g_str_has_prefix(body, "\xEF\xBB\xBF") ? 3 : 0;
    if (json_exceeds(body + mark, length - mark, JSON_MAX_VALUES))
        return sf_fail(error, SF_JSON_PARSER_ERROR, "Invalid JSON: more than the limit of %d values",
                       JSON_MAX_VALUES);
    struct json_upload reading = {upload, root};
    g_autoptr(GError) broken = NULL;
    upload_roots_each(body, length, root->object->name, read_root, &reading, &broken);
    if (reading.refusal) {
        g_propagate_error(error, reading.refusal);
        return false;
    }
    return !broken || sf_fail(error, SF_JSON_PARSER_ERROR, "Invalid %s", broken->message);
}
