#include "wire/entry.h"

#include "base/json_text.h"
#include "base/jw.h"
#include "base/template.h"

#define ENTRY(constant, kind, ...) const char constant[] = kind;
#include "wire/entry.def"
#undef ENTRY

#define ENTRY(constant, ...) constant,
const char *const entry_kinds[] = {
#include "wire/entry.def"
    NULL};
#undef ENTRY

#define ENTRY(constant, ...) {__VA_ARGS__},
static const struct entry_kind {
    const char *kind, *lane, *fields, *sentences, *meaning;
} table[] = {
#include "wire/entry.def"
    {.fields = "", .sentences = "${kind}"}};
#undef ENTRY

/* The last row stands for any kind that is not known. */
static const struct entry_kind *find_kind(const char *kind)
{
    const struct entry_kind *row = table;
    while (row->kind && g_strcmp0(row->kind, kind) != 0)
        row++;
    return row;
}

char **entry_fields(const char *kind)
{
    char **fields = g_strsplit(find_kind(kind)->fields, " ", -1);
    for (char **field = fields; *field; field++)
        (*field)[strcspn(*field, "?(")] = '\0';
    return fields;
}

char **entry_field_words(const char *kind, const char *field)
{
    g_autofree char *fields = g_strconcat(" ", find_kind(kind)->fields, NULL);
    g_autofree char *opening = g_strdup_printf(" %s(", field);
    const char *found = strstr(fields, opening);
    const char *first = found ? found + strlen(opening) : "";
    g_autofree char *words = g_strndup(first, strcspn(first, ")"));
    return g_strsplit(words, ",", -1);
}

static void append_counted(GString *out, const json_t *value, const char *noun)
{
    size_t count = (size_t)json_integer_value(value) + json_array_size(value) + json_object_size(value);
    g_string_append_printf(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* `true` adds nothing, so that it can choose a sentence. Null, false and a bare 0 are no value. */
static bool append_field(const char *name, const struct node *at, GString *out, void *entry, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ":", 2);
    const json_t *value = template_path(entry, parts[0]);
    const char *noun = parts[1];
    bool is_bare_zero = !noun && json_is_integer(value) && json_integer_value(value) == 0;
    if (!value || json_is_null(value) || json_is_false(value) || is_bare_zero)
        return false;
    if (noun) {
        append_counted(out, value, noun);
    } else if (!json_is_true(value)) {
        g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : jw_dump(value);
        g_string_append(out, text);
    }
    return true;
}

char *entry_sentence(const json_t *entry)
{
    g_auto(GStrv) sentences = g_strsplit(find_kind(json_text(entry, "kind"))->sentences, "|", -1);
    GString *out = g_string_new(NULL);
    for (char **sentence = sentences; *sentence; sentence++) {
        struct node template = {NODE_SCALAR, .text = *sentence};
        if (template_expand(&template, append_field, (void *)entry, g_string_truncate(out, 0), NULL))
            break;
    }
    return g_string_free(out, false);
}

json_t *entry_describe_kinds(void)
{
    json_t *kinds = json_object();
    for (const struct entry_kind *row = table; row->kind; row++)
        json_object_set_new(kinds, row->kind,
                            json_pack("{ssss}", "lane", row->lane, "sentences", row->sentences));
    return kinds;
}

void entry_write_reference(GString *out)
{
    g_string_append(
        out,
        "\n## Journal entries\n\nEvery entry has `seq`, `at` (the calendar), `ms` (timer time) and `kind`. A "
        "field with `?` may be missing.\n`event` is the org's own number for an event, which rises by one "
        "and is never reused. `replayId` is decimal text.\n`topic` is a Salesforce channel. `channel` is "
        "one of the sender's channels, which the org knows as `client`.\n`message` is the ID of one run of "
        "a flow.\n\n| Kind | Fields | Meaning |\n|---|---|---|\n");
    for (const struct entry_kind *row = table; row->kind; row++) {
        g_autoptr(GString) fields = g_string_new(row->fields);
        g_string_replace(fields, ",", ",\n", 0);
        g_string_replace(fields, " ", "; ", 0);
        g_string_replace(fields, "(", " (", 0);
        g_string_append_printf(out, "| `%s` | %s | %s |\n", row->kind, g_strdelimit(fields->str, "\n", ' '),
                               row->meaning);
    }
}
