/* JSON uploads. A part is made of the roots as they were written. */
#include "base/jw.h"
#include "sender/receiver/upload.h"
#include "wire/upload_roots.h"

struct root {
    const char *text;
    size_t length;
};

struct reader {
    GArray *roots;
    size_t taken;
};

static void add_root(json_t *root, const char *text, size_t length, void *roots)
{
    g_array_append_vals(roots, &(struct root){text, length}, 1);
}

static void *json_open(const char *text, size_t size, const char *object, size_t *roots, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct root));
    if (!upload_roots_each(text, size, object, add_root, found, error))
        return NULL;
    *roots = found->len;
    return g_memdup2(&(struct reader){g_steal_pointer(&found)}, sizeof(struct reader));
}

static void json_next(void *data, size_t count, GString *out)
{
    struct reader *reader = data;
    jw_array(out);
    for (; count > 0; count--) {
        const struct root *root = &g_array_index(reader->roots, struct root, reader->taken++);
        jw_raw(out, root->text, root->length);
    }
    jw_array_end(out);
}

static void json_close(void *data)
{
    struct reader *reader = data;
    g_array_unref(reader->roots);
    g_free(reader);
}

const struct upload_format upload_json = {"JSON", "application/json", json_open, json_next, json_close};

const struct upload_format *upload_format_of(const char *text, size_t size)
{
    return upload_is_json(text, size) ? &upload_json : &upload_xml;
}
