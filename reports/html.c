/* Users' text never enters the markup: results are JSON with `<` escaped, and journals are deflated and in
 * base64, which also keeps a report on 100,000 events small. A journal is packed in blocks, so that the page
 * unpacks only what it shows. */
#include "reports/html.h"

#include "base/jw.h"
#include "base/text.h"
#include "reports/console.h"
#include "wire/entry.h"

#include <zlib.h>

enum { BLOCK_BYTES = 1 << 20 }; /* a block ends with the line that passes this */

/* In an order that defines each name before it is used. */
static const char *const modules[] = {"/dom.js",         "/entries.js",         "/list.js",
                                      "/axis.js",        "/fates.js",           "/timeline.js",
                                      "/report_data.js", "/report_scenario.js", "/report_overview.js",
                                      "/report.js"};

static void append_script(GString *page)
{
    g_string_append(page, "<script type=\"module\">\n");
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        g_auto(GStrv) lines = g_strsplit(console_find(modules[i])->bytes, "\n", -1);
        for (char **line = lines; *line; line++)
            if (!g_str_has_prefix(*line, "import "))
                g_string_append_printf(page, "%s\n", *line);
    }
    g_string_append(page, "</script>\n");
}

static void append_json(GString *page, const char *id, const json_t *value)
{
    g_autofree char *json = jw_dump(value);
    g_string_append_printf(page, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *c = json; *c; c++)
        jw_append(page, *c == '<' ? "\\u003c" : c, *c == '<' ? 6 : 1);
    g_string_append(page, "</script>\n");
}

static void append_deflated(GString *page, const char *bytes, size_t length)
{
    uLong packed_length = compressBound(length);
    g_autofree Bytef *packed = g_malloc(packed_length);
    compress2(packed, &packed_length, (const Bytef *)bytes, length, Z_BEST_SPEED);
    g_autofree char *text = g_base64_encode(packed, packed_length);
    g_string_append(page, text);
}

/* The length of the block with which `bytes` begins. */
static size_t measure_block(const char *bytes, size_t length, size_t *lines)
{
    size_t taken = 0;
    for (*lines = 0; taken < MIN(length, BLOCK_BYTES); ++*lines) {
        const char *newline = memchr(bytes + taken, '\n', length - taken);
        taken = newline ? (size_t)(newline + 1 - bytes) : length;
    }
    return taken;
}

static bool append_packed(GString *page, const char *folder, const json_t *scenario, const char *key,
                          size_t index, GError **error)
{
    const char *name = json_string_value(json_object_get(scenario, key));
    if (!name)
        return true;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;

    const char *bytes = g_mapped_file_get_contents(file);
    size_t length = g_mapped_file_get_length(file);
    for (size_t at = 0, lines, size; at < length; at += size) {
        size = measure_block(bytes + at, length - at, &lines);
        g_string_append_printf(page, "<script type=\"text/plain\" data-%s=\"%zu\" data-lines=\"%zu\">", key,
                               index, lines);
        append_deflated(page, bytes + at, size);
        g_string_append(page, "</script>\n");
    }
    return true;
}

bool html_report_write(const char *folder, GError **error)
{
    g_autofree char *source = g_build_filename(folder, "results.json", NULL);
    g_autofree char *path = g_build_filename(folder, "index.html", NULL);
    json_error_t cause;
    g_autoptr(json_t) results = json_load_file(source, JSON_ALLOW_NUL, &cause);
    if (!results)
        return fail(error, FAIL_HARNESS, "%s: %s", source, cause.text);

    g_autoptr(GString) page = g_string_new(console_find("/report.html")->bytes);
    g_string_append_printf(page, "<style>\n%s</style>\n", console_find("/style.css")->bytes);
    g_autoptr(json_t) kinds = entry_describe_kinds();
    append_json(page, "results", results);
    append_json(page, "kinds", kinds);
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(results, "scenarios"), index, scenario)
        if (!append_packed(page, folder, scenario, "journal", index, error) ||
            !append_packed(page, folder, scenario, "events", index, error))
            return false;
    append_script(page);
    return text_save(path, page->str, page->len, error);
}
